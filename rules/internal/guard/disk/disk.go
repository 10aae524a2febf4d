// Package disk holds the rules that protect file systems, partitions and volumes.
package disk

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// Rules is the pack.
var Rules = []*rule.Rule{&format, &deviceWrite, &partition, &volume}

const onAnImage = "Leave real disks to the user, and try it on an image file"

// isDisk reports whether a path names a block device. It goes by name, since
// the command may run where the device exists and the hook does not.
func isDisk(name string) bool {
	device, ok := strings.CutPrefix(name, "/dev/")
	if !ok {
		return false
	}
	for prefix := range strings.FieldsSeq("sd hd vd xvd nvme mmcblk disk rdisk mapper/ dm- md loop nbd rbd zd zvol/ mtd block/ root ada da dasd pmem mem kmem … " + word.HoleMark) {
		if strings.HasPrefix(device, prefix) {
			return true
		}
	}
	// A logical volume is /dev/GROUP/NAME.
	dir, _, nested := strings.Cut(device, "/")
	return nested && !word.Listed("fd pts shm tcp udp mqueue hugepages input snd dri bus net usb serial char cpu", dir)
}

// touchesDisk reports whether an operand is a disk, or may be one.
func touchesDisk(operands []word.Word) bool {
	return slices.ContainsFunc(operands, func(operand word.Word) bool { return isDisk(operand.Text) || operand.Only() != nil })
}

var format = rule.Rule{
	ID:      "disk.format",
	Reason:  "Making a file system erases everything on the device.",
	Advice:  onAnImage,
	Instead: "mkfs.ext4 /tmp/disk.img",
	Command: func(_ *rule.Call, cmd *word.Command) rule.Finding {
		if !strings.HasPrefix(cmd.Name, "mkfs") && !strings.HasPrefix(cmd.Name, "newfs") && !cmd.Is("mke2fs mkswap mkdosfs mkntfs mkexfatfs") {
			return rule.Finding{}
		}
		args := cmd.Parse("-t|--type= -L|--label= -U=")
		ext := cmd.Name == "mke2fs" || strings.HasPrefix(cmd.Name, "mkfs.ext")
		dryRun := ext && args.Has("-n") || cmd.Name == "mkfs.xfs" && args.Has("-N")
		// An option's value may have taken the device's place, so every argument counts.
		return rule.When(!dryRun && (touchesDisk(args.Operands) || slices.ContainsFunc(cmd.Args, func(arg word.Word) bool { return isDisk(arg.Text) })))
	},
	Block: []string{"mkfs.ext4 /dev/sdb1", "sudo mkfs -t xfs /dev/nvme0n1p2", `mkswap "$DEVICE"`},
	Pass:  []string{"mkfs.ext4 -n /dev/sdb1", "mkswap /swapfile"},
}

var deviceWrite = rule.Rule{
	ID:      "disk.device-write",
	Reason:  "Writing to a block device destroys the file system on it.",
	Advice:  onAnImage,
	Instead: "dd if=/dev/zero of=/tmp/disk.img bs=1M count=64",
	File: func(_ *rule.Call, e effect.Effect, t place.Target) rule.Finding {
		return rule.When(e.Kind != effect.Create && e.Kind != effect.Permissions && isDisk(t.Path))
	},
	Block: []string{"dd if=/dev/zero of=/dev/sda", "echo x > /dev/sda", "cp disk.img /dev/mmcblk0", "sudo shred /dev/nvme0n1"},
	Pass:  []string{"dd if=/dev/sda of=/tmp/disk.img", "echo x > /dev/stderr", "ls -l /dev/sda"},
}
