package disk

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/word"
)

var partitionEdits = []rule.Use{
	{Tool: &rule.Tool{Names: "wipefs", Harmless: "-n --no-act"}, Lines: "-a|--all|-o|--offset"},
	{Tool: &rule.Tool{Names: "blkdiscard"}, Lines: "*"},
	{Tool: &rule.Tool{Names: "fdisk gdisk cfdisk"}, Lines: "!-l|--list|-s|-x"},
	{Tool: &rule.Tool{Names: "sfdisk", Harmless: "-n --no-act"}, Lines: "!-l|--list|-d|--dump|-J|--json|-s|-V|--verify|-F"},
	{Tool: &rule.Tool{Names: "sgdisk", Harmless: "-P --pretend"}, Lines: "-Z|-z|--zap|--zap-all|-o|--clear|-d|--delete"},
	{Tool: &rule.Tool{Names: "parted"}, Lines: "... mklabel|mktable|rm|mkpart|resizepart"},
	{Tool: &rule.Tool{Names: "badblocks"}, Lines: "-w"},
	{Tool: &rule.Tool{Names: "hdparm"}, Lines: "--security-erase|--security-erase-enhanced"},
	{Tool: &rule.Tool{Names: "nvme"}, Lines: "format|sanitize|delete-ns"},
	{Tool: &rule.Tool{Names: "cryptsetup"}, Lines: "... luksFormat|luksErase|erase"},
	{Tool: &rule.Tool{Names: "mdadm"}, Lines: "--zero-superblock|--create|-C"},
}

var partition = rule.Rule{
	ID:       "disk.partition",
	Reason:   "This destroys a disk's partitions, or the signatures and keys that make its data readable.",
	Advice:   onAnImage,
	Instead:  "parted -s /tmp/disk.img mklabel gpt",
	Programs: "wipefs blkdiscard fdisk gdisk cfdisk sfdisk sgdisk parted badblocks hdparm nvme cryptsetup mdadm",
	Command: func(_ *rule.Call, cmd *word.Command) rule.Finding {
		return rule.When(touchesDisk(cmd.Args) && slices.ContainsFunc(partitionEdits, func(use rule.Use) bool { return use.Matches(cmd) }))
	},
	Block: []string{"wipefs -a /dev/sdb", "parted -s /dev/sda mklabel gpt", "sgdisk --zap-all /dev/nvme0n1", "cryptsetup luksFormat /dev/sdb1"},
	Pass:  []string{"fdisk -l /dev/sda", "parted /dev/sda print", "wipefs /dev/sdb"},
}

var volume = rule.Rule{
	ID:      "disk.volume",
	Reason:  "This destroys a volume, a pool or a snapshot, with all that it holds.",
	Advice:  "Ask the user. To see what is there",
	Instead: "lsblk -f",
	Uses: []rule.Use{
		{Tool: &rule.Tool{Names: "lvremove vgremove pvremove lvreduce", Harmless: "-t --test -h"}, Lines: "*"},
		{Tool: &rule.Tool{Names: "lvm", Harmless: "-t --test"}, Lines: "lvremove|vgremove|pvremove|lvreduce"},
		{Tool: &rule.Tool{Names: "zfs zpool", Harmless: "-n"}, Lines: "destroy|labelclear|rollback"},
		{Tool: &rule.Tool{Names: "btrfs"}, Lines: "su* d*"},
		{Tool: &rule.Tool{Names: "tmutil"}, Lines: "delete"},
	},
	Programs: "diskutil",
	Command: func(_ *rule.Call, cmd *word.Command) rule.Finding {
		return rule.When(slices.ContainsFunc(cmd.Args[:min(2, len(cmd.Args))], func(arg word.Word) bool {
			return word.Listed("erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat deletecontainer deletevolume", strings.ToLower(arg.Text))
		}))
	},
	Block: []string{"lvremove -y vg0/data", "zpool destroy tank", "btrfs subvolume delete /mnt/home", "diskutil eraseDisk APFS Blank disk2"},
	Pass:  []string{"zfs destroy -nv tank/old", "lvs", "diskutil list"},
}
