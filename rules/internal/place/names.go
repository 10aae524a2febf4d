package place

import (
	"path"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

func hasPart(name, names, suffixes string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if word.Listed(names, part) || word.Listed(suffixes, path.Ext(part)) {
			return true
		}
	}
	return false
}

// IsStartUpFile reports whether a shell or git reads a file of this name in home whenever it
// starts.
func IsStartUpFile(name string) bool {
	return word.Listed(`.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc
		.zshenv .zprofile .zlogin .zlogout .config/fish/config.fish .gitconfig
		.config/powershell/Microsoft.PowerShell_profile.ps1
		Documents/PowerShell/Microsoft.PowerShell_profile.ps1
		Documents/WindowsPowerShell/Microsoft.PowerShell_profile.ps1`, name)
}

const (
	diskPrefixes = `sd hd vd xvd nvme mmcblk disk rdisk mapper/ dm- md loop nbd rbd zd zvol/ mtd
		block/ root ada da dasd pmem mem kmem ` + Unnamed + " " + word.HoleMark
	otherDeviceFolders = `fd pts shm tcp udp mqueue hugepages input snd dri bus net usb serial
		char cpu`
)

// IsDisk reports whether a path names a block device. It goes by name, since
// the command may run where the device exists and the hook does not.
func IsDisk(name string) bool {
	device, ok := strings.CutPrefix(name, "/dev/")
	if !ok {
		return false
	}
	for prefix := range strings.FieldsSeq(diskPrefixes) {
		if strings.HasPrefix(device, prefix) {
			return true
		}
	}
	// A logical volume is /dev/GROUP/NAME.
	dir, _, nested := strings.Cut(device, "/")
	return nested && !word.Listed(otherDeviceFolders, dir)
}
