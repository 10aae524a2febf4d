//go:build linux && (amd64 || arm64)

package disk

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A checkpoint of a large tree does little else than stat, and takes a seventh less when Go's
// scheduler is not told of each call. Such a call holds on to its processor, so one is added for
// the watchdog, in case a disk hangs. For a small tree that would cost more than it saves.
const manyFolders = 200

var foldersOpened atomic.Int64

func openFolder(path string, flags int) (int, error) {
	if foldersOpened.Add(1) == manyFolders {
		runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), Workers()+1))
	}
	return unix.Open(path, flags|unix.O_PATH, 0)
}

func statIn(folder Folder, name string, raw *unix.Stat_t) error {
	var terminated [unix.NAME_MAX + 1]byte
	if foldersOpened.Load() <= manyFolders || folder == unix.AT_FDCWD || len(name) > unix.NAME_MAX {
		return unix.Fstatat(int(folder), name, raw, unix.AT_SYMLINK_NOFOLLOW)
	}
	copy(terminated[:], name)
	_, _, errno := unix.RawSyscall6(unix.SYS_NEWFSTATAT,
		uintptr(folder), uintptr(unsafe.Pointer(&terminated)), uintptr(unsafe.Pointer(raw)),
		unix.AT_SYMLINK_NOFOLLOW, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
