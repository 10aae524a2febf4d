//go:build unix

package install

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

func isWriteDenied(path string) bool {
	err := unix.Access(path, unix.W_OK)
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EROFS)
}

// isSudoInAnotherHome reports whether sudo has kept the caller's HOME, as it does on macOS.
func isSudoInAnotherHome(path string) bool {
	var info unix.Stat_t
	isSudo := os.Geteuid() == 0 && os.Getenv("SUDO_USER") != ""
	return isSudo && unix.Stat(nearestExisting(path), &info) == nil && info.Uid != 0
}
