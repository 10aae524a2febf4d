//go:build unix

package lock

import (
	"errors"
	"os"
	"syscall"
)

// Try locks the file until it is closed. A file system without locks counts as success.
func Try(file *os.File, exclusive bool) bool {
	how := syscall.LOCK_SH
	if exclusive {
		how = syscall.LOCK_EX
	}
	return !errors.Is(syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
