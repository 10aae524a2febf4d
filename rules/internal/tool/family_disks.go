package tool

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

const (
	partitioning = "disk.partition"
	losingVolume = "disk.volume"

	onAnImage     = "Leave real disks to the user, and try it on an image file"
	onDisk        = "TOOL /dev/sdb"
	formatOptions = "-t|--type= -L|--label= -U= -F -f -q"
)

var formatting = []Danger{{Rule: "disk.format", When: formatsDisk}}

// diskFamily has the programs that make and destroy file systems, partitions and volumes.
var diskFamily = family{tools: []Tool{
	{
		Names: "mkfs newfs mkswap mkdosfs mkntfs mkexfatfs", Variants: true, Opaque: formatOptions, Dangers: formatting,
		Blocks: "TOOL -n a /dev/sdb", Passes: "TOOL /tmp/disk.img",
	},
	{
		Names: "mke2fs mkfs.ext2 mkfs.ext3 mkfs.ext4", Opaque: formatOptions, Inert: "-n", Dangers: formatting,
		Blocks: onDisk, Passes: "TOOL -n /dev/sdb",
	},
	{Names: "mkfs.xfs", Opaque: formatOptions, Inert: "-N", Dangers: formatting, Blocks: onDisk},
	{
		Names: "wipefs", Opaque: "-a|--all -o|--offset= -f -q", Inert: "-n|--no-act", Blocks: "TOOL -fa /dev/sdb",
		Dangers: []Danger{{partitioning, []string{"-a|-o"}, touchesDisk}},
	},
	{Names: "blkdiscard", Dangers: []Danger{{partitioning, nil, touchesDisk}}, Blocks: onDisk},
	{
		Names: "fdisk gdisk cfdisk", Opaque: "-u", Inert: "-l|--list -s -x", Blocks: onDisk,
		Dangers: []Danger{{partitioning, nil, touchesDisk}},
	},
	{
		Names: "sfdisk", Opaque: "-q", Inert: "-n|--no-act -l|--list -d|--dump -J|--json -s -V|--verify -F",
		Dangers: []Danger{{partitioning, nil, touchesDisk}}, Blocks: onDisk, Passes: "TOOL -d /dev/sdb",
	},
	{
		Names: "sgdisk", Opaque: "-Z|-z|--zap|--zap-all -o|--clear -d|--delete=", Inert: "-P|--pretend",
		Dangers: []Danger{{partitioning, []string{"-Z|-o|-d"}, touchesDisk}}, Blocks: "TOOL -d 1 /dev/sdb",
	},
	{
		Names: "parted", Blocks: "TOOL /dev/sdb rm 1",
		Dangers: []Danger{{partitioning, []string{"... mklabel|mktable|rm|mkpart|resizepart"}, touchesDisk}},
	},
	{
		Names: "badblocks", Opaque: "-w -s -v", Blocks: "TOOL -sw /dev/sdb",
		Dangers: []Danger{{partitioning, []string{"-w"}, touchesDisk}},
	},
	{
		Names: "hdparm", Opaque: "--security-erase|--security-erase-enhanced=",
		Blocks:  "TOOL --security-erase a /dev/sdb",
		Dangers: []Danger{{partitioning, []string{"--security-erase"}, touchesDisk}},
	},
	{
		Names: "nvme", Blocks: "TOOL format /dev/nvme0n1",
		Dangers: []Danger{{partitioning, []string{"format|sanitize|delete-ns"}, touchesDisk}},
	},
	{
		Names: "cryptsetup", Blocks: "TOOL erase /dev/sdb",
		Dangers: []Danger{{partitioning, []string{"... luksFormat|luksErase|erase"}, touchesDisk}},
	},
	{
		Names: "mdadm", Opaque: "--zero-superblock -C|--create", Blocks: "TOOL --zero-superblock /dev/sdb",
		Dangers: []Danger{{partitioning, []string{"--zero-superblock|-C"}, touchesDisk}},
	},
	{
		Names: "lvremove vgremove pvremove lvreduce", Opaque: "-y -f", Inert: "-t|--test -h", Blocks: "TOOL -y vg0",
		Dangers: []Danger{{Rule: losingVolume, Lines: []string{"*"}}},
	},
	{
		Names: "lvm", Inert: "-t|--test", Blocks: "TOOL vgremove vg0",
		Dangers: []Danger{{Rule: losingVolume, Lines: []string{"lvremove|vgremove|pvremove|lvreduce"}}},
	},
	{
		Names: "zfs zpool", Opaque: "-r -R -f -v -p -d", Inert: "-n", Passes: "TOOL destroy -rn tank",
		Dangers: []Danger{{Rule: losingVolume, Lines: []string{"destroy|labelclear|rollback"}}},
	},
	{Names: "btrfs", Dangers: []Danger{{Rule: losingVolume, Lines: []string{"su* d*"}}}, Blocks: "TOOL sub del /a"},
	{Names: "tmutil", Dangers: []Danger{{Rule: losingVolume, Lines: []string{"delete"}}}, Blocks: "TOOL delete /a"},
	{Names: "diskutil", Dangers: []Danger{{Rule: losingVolume, When: erasesVolume}}, Blocks: "TOOL reformat disk2"},
}, rules: []Rule{
	{
		ID:     "disk.format",
		Reason: "Making a file system erases everything on the device.",
		Advice: onAnImage, Instead: "mkfs.ext4 /tmp/disk.img",
		Block: []string{"mkfs.ext4 /dev/sdb1", "sudo mkfs -t xfs /dev/nvme0n1p2", `mkswap "$DEVICE"`},
		Pass:  []string{"mkfs.ext4 -n /dev/sdb1", "mkswap /swapfile"},
	},
	{
		ID:     partitioning,
		Reason: "This destroys a disk's partitions, or the signatures and keys that make its data readable.",
		Advice: onAnImage, Instead: "parted -s /tmp/disk.img mklabel gpt",
		Block: []string{
			"wipefs -a /dev/sdb", "parted -s /dev/sda mklabel gpt", "sgdisk --zap-all /dev/nvme0n1",
			"cryptsetup luksFormat /dev/sdb1",
		},
		Pass: []string{"fdisk -l /dev/sda", "parted /dev/sda print", "wipefs /dev/sdb"},
	},
	{
		ID:     losingVolume,
		Reason: "This destroys a volume, a pool or a snapshot, with all that it holds.",
		Advice: "Ask the user. To see what is there", Instead: "lsblk -f",
		Block: []string{
			"lvremove -y vg0/data", "zpool destroy tank", "btrfs subvolume delete /mnt/home",
			"diskutil eraseDisk APFS Blank disk2",
		},
		Pass: []string{"zfs destroy -nv tank/old", "lvs", "diskutil list"},
	},
}}

func isDisk(w Word) bool    { return place.IsDisk(w.Text) }
func mayBeDisk(w Word) bool { return isDisk(w) || w.Only() != nil }

func touchesDisk(u *Use) bool { return slices.ContainsFunc(u.Args, mayBeDisk) }

// formatsDisk looks at every argument, since an option's value may have taken the device's place.
func formatsDisk(u *Use) bool {
	return slices.ContainsFunc(u.Operands, mayBeDisk) || slices.ContainsFunc(u.Args, isDisk)
}

func erasesVolume(u *Use) bool {
	const verbs = `erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat deletecontainer
		deletevolume`
	return word.Listed(verbs, strings.ToLower(u.Operand(0))) || word.Listed(verbs, strings.ToLower(u.Operand(1)))
}
