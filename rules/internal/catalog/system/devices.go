package system

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const (
	onAnImage     = "Leave real disks to the user, and try it on an image file"
	formatOptions = "-t|--type= -L|--label= -U= -F -f -q"
)

var formatting = []tool.Danger{{Rule: "disk.format", When: formatsDisk}}

// Disks has the programs that make and destroy file systems, partitions and volumes.
var Disks = tool.Family{Tools: []tool.Tool{
	{
		Names: "mkfs newfs mkswap mkdosfs mkntfs mkexfatfs", Traits: tool.Variants,
		Grammar: tool.Grammar{Opaque: formatOptions}, Dangers: formatting,
		Examples: tool.Examples{Blocks: "TOOL -n a /dev/sdb", Passes: "TOOL /tmp/disk.img"},
	}, {
		Names:   "mke2fs mkfs.ext2 mkfs.ext3 mkfs.ext4",
		Grammar: tool.Grammar{Inert: "-n", Opaque: formatOptions}, Dangers: formatting,
		Examples: tool.Examples{Blocks: "TOOL /dev/sdb", Passes: "TOOL -n /dev/sdb"},
	}, {
		Names: "mkfs.xfs", Grammar: tool.Grammar{Inert: "-N", Opaque: formatOptions}, Dangers: formatting,
		Examples: tool.Examples{Blocks: "TOOL /dev/sdb"},
	}, {
		Names:    "wipefs",
		Grammar:  tool.Grammar{Inert: "-n|--no-act", Opaque: "-a|--all -o|--offset= -f -q"},
		Dangers:  []tool.Danger{{Rule: "disk.partition", Lines: []string{"-a|-o"}, When: touchesDisk}},
		Examples: tool.Examples{Blocks: "TOOL -fa /dev/sdb"},
	}, {
		Names: "blkdiscard", Dangers: []tool.Danger{{Rule: "disk.partition", When: touchesDisk}},
		Examples: tool.Examples{Blocks: "TOOL /dev/sdb"},
	}, {
		Names: "fdisk gdisk cfdisk", Grammar: tool.Grammar{Inert: "-l|--list -s -x", Opaque: "-u"},
		Dangers:  []tool.Danger{{Rule: "disk.partition", When: touchesDisk}},
		Examples: tool.Examples{Blocks: "TOOL /dev/sdb"},
	}, {
		Names:    "sfdisk",
		Grammar:  tool.Grammar{Inert: "-n|--no-act -l|--list -d|--dump -J|--json -s -V|--verify -F", Opaque: "-q"},
		Dangers:  []tool.Danger{{Rule: "disk.partition", When: touchesDisk}},
		Examples: tool.Examples{Blocks: "TOOL /dev/sdb", Passes: "TOOL -d /dev/sdb"},
	}, {
		Names:    "sgdisk",
		Grammar:  tool.Grammar{Inert: "-P|--pretend", Opaque: "-Z|-z|--zap|--zap-all -o|--clear -d|--delete="},
		Dangers:  []tool.Danger{{Rule: "disk.partition", Lines: []string{"-Z|-o|-d"}, When: touchesDisk}},
		Examples: tool.Examples{Blocks: "TOOL -d 1 /dev/sdb"},
	}, {
		Names: "parted",
		Dangers: []tool.Danger{{
			Rule: "disk.partition", Lines: []string{"... mklabel|mktable|rm|mkpart|resizepart"},
			When: touchesDisk,
		}},
		Examples: tool.Examples{Blocks: "TOOL /dev/sdb rm 1"},
	}, {
		Names: "badblocks", Grammar: tool.Grammar{Opaque: "-w -s -v"},
		Dangers:  []tool.Danger{{Rule: "disk.partition", Lines: []string{"-w"}, When: touchesDisk}},
		Examples: tool.Examples{Blocks: "TOOL -sw /dev/sdb"},
	}, {
		Names: "hdparm", Grammar: tool.Grammar{Opaque: "--security-erase|--security-erase-enhanced="},
		Dangers:  []tool.Danger{{Rule: "disk.partition", Lines: []string{"--security-erase"}, When: touchesDisk}},
		Examples: tool.Examples{Blocks: "TOOL --security-erase a /dev/sdb"},
	}, {
		Names: "nvme",
		Dangers: []tool.Danger{{
			Rule: "disk.partition", Lines: []string{"format|sanitize|delete-ns"}, When: touchesDisk,
		}},
		Examples: tool.Examples{Blocks: "TOOL format /dev/nvme0n1"},
	}, {
		Names: "cryptsetup",
		Dangers: []tool.Danger{{
			Rule: "disk.partition", Lines: []string{"... luksFormat|luksErase|erase"}, When: touchesDisk,
		}},
		Examples: tool.Examples{Blocks: "TOOL erase /dev/sdb"},
	}, {
		Names: "mdadm", Grammar: tool.Grammar{Opaque: "--zero-superblock -C|--create"},
		Dangers:  []tool.Danger{{Rule: "disk.partition", Lines: []string{"--zero-superblock|-C"}, When: touchesDisk}},
		Examples: tool.Examples{Blocks: "TOOL --zero-superblock /dev/sdb"},
	}, {
		Names:    "lvremove vgremove pvremove lvreduce",
		Grammar:  tool.Grammar{Inert: "-t|--test -h", Opaque: "-y -f"},
		Dangers:  []tool.Danger{{Rule: "disk.volume", Lines: []string{"*"}}},
		Examples: tool.Examples{Blocks: "TOOL -y vg0"},
	}, {
		Names: "lvm", Grammar: tool.Grammar{Inert: "-t|--test"},
		Dangers: []tool.Danger{{Rule: "disk.volume", Lines: []string{"lvremove|vgremove|pvremove|lvreduce"}}},
	}, {
		Names: "zfs zpool", Grammar: tool.Grammar{Inert: "-n", Opaque: "-r -R -f -v -p -d"},
		Dangers:  []tool.Danger{{Rule: "disk.volume", Lines: []string{"destroy|labelclear|rollback"}}},
		Examples: tool.Examples{Passes: "TOOL destroy -rn tank"},
	}, {
		Names: "btrfs", Dangers: []tool.Danger{{Rule: "disk.volume", Lines: []string{"su* d*"}}},
		Examples: tool.Examples{Blocks: "TOOL sub del /a"},
	}, {
		Names: "tmutil", Dangers: []tool.Danger{{Rule: "disk.volume", Lines: []string{"delete"}}},
		Examples: tool.Examples{Blocks: "TOOL delete /a"},
	}, {
		Names: "diskutil", Dangers: []tool.Danger{{Rule: "disk.volume", When: erasesVolume}},
		Examples: tool.Examples{Blocks: "TOOL reformat disk2"},
	},
}, Rules: []tool.Rule{
	{
		ID: "disk.format", Reason: "Making a file system erases everything on the device.",
		Advice: onAnImage, Instead: "mkfs.ext4 /tmp/disk.img",
		Block: []string{"mkfs.ext4 /dev/sdb1", "sudo mkfs -t xfs /dev/nvme0n1p2", `mkswap "$DEVICE"`},
		Pass:  []string{"mkfs.ext4 -n /dev/sdb1", "mkswap /swapfile"},
	}, {
		ID:     "disk.partition",
		Reason: "This destroys a disk's partitions, or the signatures and keys that make its data readable.",
		Advice: onAnImage, Instead: "parted -s /tmp/disk.img mklabel gpt",
		Block: []string{
			"wipefs -a /dev/sdb", "parted -s /dev/sda mklabel gpt", "sgdisk --zap-all /dev/nvme0n1",
			"cryptsetup luksFormat /dev/sdb1",
		},
		Pass: []string{"fdisk -l /dev/sda", "parted /dev/sda print", "wipefs /dev/sdb"},
	}, {
		ID:     "disk.volume",
		Reason: "This destroys a volume, a pool or a snapshot, with all that it holds.",
		Advice: "Ask the user. To see what is there", Instead: "lsblk -f",
		Block: []string{
			"lvremove -y vg0/data", "zpool destroy tank", "btrfs subvolume delete /mnt/home",
			"diskutil eraseDisk APFS Blank disk2",
		},
		Pass: []string{"zfs destroy -nv tank/old", "lvs", "diskutil list"},
	},
}}

func isDisk(w word.Word) bool    { return place.IsDisk(w.Text) }
func mayBeDisk(w word.Word) bool { return isDisk(w) || w.Only() != nil }

func touchesDisk(u *tool.Use) bool { return slices.ContainsFunc(u.Args, mayBeDisk) }

// formatsDisk looks at every argument, since an option's value may have taken the device's place.
func formatsDisk(u *tool.Use) bool {
	return slices.ContainsFunc(u.Operands, mayBeDisk) || slices.ContainsFunc(u.Args, isDisk)
}

func erasesVolume(u *tool.Use) bool {
	const verbs = `erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat deletecontainer
		deletevolume`
	return word.Listed(verbs, strings.ToLower(u.Operand(0))) || word.Listed(verbs, strings.ToLower(u.Operand(1)))
}

// Phones has the programs that reach a phone or its simulators, and those that run on one.
var Phones = tool.Family{Tools: []tool.Tool{
	{
		Names: "adb", Grammar: tool.Grammar{OptionsFirst: true, Opaque: "-s= -t= -H= -P= -L= -a -d -e"},
		Subcommands: []tool.Tool{
			{
				Verbs:   []string{"shell|exec-out"},
				Grammar: tool.Grammar{Syntax: getopt.InOrder, Opaque: "-e= -n -T -t -x"},
				Runs:    tool.Runs{Func: runsOnPhone},
			}, {
				Verbs: []string{"uninstall"}, Grammar: tool.Grammar{Opaque: "-k --user="},
				Dangers: []tool.Danger{{Rule: "phone.wipe", Lines: []string{"!-k"}, When: namesUsersApp}},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL shell rm -rf /sdcard/DCIM",
			Passes: "TOOL shell rm -rf /data/local/tmp/bench"},
	}, {
		Names: "pm", Grammar: tool.Grammar{Opaque: "-k --user= --cache-only"},
		Dangers: []tool.Danger{
			{Rule: "phone.wipe", Lines: []string{"uninstall !-k"}, When: namesUsersApp},
			{Rule: "phone.wipe", Lines: []string{"clear * !--cache-only"}, When: namesReleaseApp},
		},
		Examples: tool.Examples{Blocks: "TOOL clear com.example", Passes: "TOOL clear com.example.debug"},
	}, {
		Names: "am recovery", Grammar: tool.Grammar{Opaque: "-a= --wipe_data"},
		Dangers:  []tool.Danger{{Rule: "phone.wipe", When: resetsToFactory}},
		Examples: tool.Examples{Blocks: "TOOL --wipe_data", Passes: "TOOL force-stop a.b"},
	}, {
		Names: "fastboot", Grammar: tool.Grammar{Inert: "-h", Opaque: "-w -s= --slot="},
		Dangers: []tool.Danger{{
			Rule: "phone.wipe",
			Lines: []string{
				"-w", "... erase|format* userdata|data|metadata|persist|system*", "flashing|oem unlock*|lock*",
			},
		}},
		Examples: tool.Examples{Blocks: "TOOL -w", Passes: "TOOL erase cache"},
	}, {
		Names: "xcrun", Runs: tool.Runs{As: tool.Argv},
		Grammar: tool.Grammar{Syntax: getopt.SingleDash, Inert: "-f|-find",
			Opaque: "-sdk= -toolchain= -r|-run -l|-log -v|-verbose -n|-no-cache -k|-kill-cache"},
		Examples: tool.Examples{Passes: "TOOL simctl delete unavailable"},
	}, {
		Names: "simctl cfgutil", Traits: tool.OwnDangers,
		Dangers: []tool.Danger{{Rule: "phone.wipe", Lines: []string{"erase|delete all", "erase ."}}},
	},
}, Rules: []tool.Rule{{
	ID:      "phone.wipe",
	Reason:  "This erases a phone, every simulator, or an app's data on a real phone.",
	Advice:  "Use an emulator or a debug build, or ask the user. To see what is connected",
	Instead: "adb devices -l",
	Block: []string{
		"fastboot erase userdata", "adb shell pm clear com.google.android.apps.photos",
		"xcrun simctl erase all",
	},
	Pass: []string{
		"adb shell pm clear com.example.shop.debug",
		"adb -s emulator-5554 shell pm clear com.android.chrome",
		"xcrun simctl erase 'iPhone 16'",
	},
}}}

// aimsAtEmulator reports whether adb is told to use an emulator, which is made to be reset.
func aimsAtEmulator(u *tool.Use) bool {
	return u.Global.Has("-e") || strings.HasPrefix(u.Global.Text("-s")+u.Exported("ANDROID_SERIAL").Text, "emulator-")
}

func runsOnPhone(u *tool.Use, p interp.Process) {
	if aimsAtEmulator(u) {
		return
	}
	words := u.Operands
	if u.Operand(0) == "su" && word.Listed("-c 0 root", u.Operand(1)) {
		words = u.After(2) // Android's su takes the rest of the line
	}
	if p = p.On(&word.Remote{Name: "the phone"}, word.Literal("/")); len(words) == 0 {
		p.ShellFile(word.Stdin)
	} else {
		p.Shell(word.Join(" ", words...).Replace("cmd package ", word.Literal("pm ")))
	}
}

// namesUsersApp knows the makers whose apps hold a person's photos, messages and keys. Any other may be the project's.
func namesUsersApp(u *tool.Use) bool {
	const makers = `com.android. com.google.android. com.samsung. com.sec. com.whatsapp org.telegram. org.thoughtcrime.
		com.facebook. com.instagram. com.tencent. com.snapchat. com.discord com.spotify. com.microsoft. com.azure.
		com.authy. com.x8bit. com.beemdevelopment. org.mozilla. jp.naver. com.viber. com.termux`
	return !aimsAtEmulator(u) && slices.ContainsFunc(strings.Fields(makers), u.HasOperand)
}

// namesReleaseApp spares the variants that are installed beside the app that is in real use.
func namesReleaseApp(u *tool.Use) bool {
	return !word.MatchAny("*.debug *.dev *.test *.staging", u.Operand(len(u.Operands)-1))
}

func resetsToFactory(u *tool.Use) bool {
	action := strings.TrimPrefix(u.Text("-a"), "android.intent.action.")
	return u.Has("--wipe_data") || word.Listed("MASTER_CLEAR FACTORY_RESET", action)
}
