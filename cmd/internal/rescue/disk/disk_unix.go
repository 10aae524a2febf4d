//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// Detached starts a process that outlives this one's session and process group.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// A Folder is an open one, which spares the kernel the path of each file in it.
type Folder int

// OpenFolder opens a folder that is no link.
func OpenFolder(path string) (Folder, error) {
	descriptor, err := openFolder(path, unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC)
	return Folder(descriptor), err
}

// Close closes the folder.
func (f Folder) Close() { _ = unix.Close(int(f)) }

// Lstat describes the file at a path.
func Lstat(path string) (Info, error) { return Folder(unix.AT_FDCWD).Lstat(path) }

// Lstat describes a file in the folder.
func (f Folder) Lstat(name string) (Info, error) {
	var raw unix.Stat_t
	var err error = unix.EINTR
	for errors.Is(err, unix.EINTR) { // on a network's file system, a signal must not hide a file
		err = statIn(f, name, &raw)
	}
	if err != nil {
		return Info{}, err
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
	const blockSize = 512
	return Info{
		Mode: mode, Size: raw.Size, Modified: raw.Mtim.Nano(), Changed: raw.Ctim.Nano(),
		Allocated: raw.Blocks * blockSize, Inode: raw.Ino,
		Links: uint64(raw.Nlink), //nolint:unconvert // it is narrower on other systems
	}, nil
}

// Free returns the bytes that a user can still write to the file system that holds a path.
func Free(path string) (int64, error) {
	var system unix.Statfs_t
	err := unix.Statfs(path, &system)
	return int64(system.Bavail) * int64(system.Bsize), err //nolint:unconvert // as above
}
