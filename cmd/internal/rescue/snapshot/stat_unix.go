//go:build unix

package snapshot

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// lstat describes a file in an open folder, which spares the kernel the path and the heap a FileInfo.
// With no folder the name is absolute.
func lstat(folder *os.File, name string) (stat, error) {
	descriptor := unix.AT_FDCWD
	if folder != nil {
		descriptor = int(folder.Fd())
	}
	var raw unix.Stat_t
	if err := unix.Fstatat(descriptor, name, &raw, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return stat{}, err
	}
	mode := fs.FileMode(raw.Mode & 0o777)
	switch raw.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
		if raw.Mode&unix.S_ISGID != 0 {
			mode |= fs.ModeSetgid
		}
		if raw.Mode&unix.S_ISVTX != 0 {
			mode |= fs.ModeSticky
		}
	case unix.S_IFLNK:
		mode = fs.ModeSymlink | 0o777
	default:
		mode |= fs.ModeIrregular
	}
	return stat{mode: mode, size: raw.Size, modified: raw.Mtim.Nano(), changed: raw.Ctim.Nano(), inode: raw.Ino}, nil
}
