//go:build unix

package appendlog

import (
	"errors"
	"os"
	"syscall"
)

// tryLock locks the file until it is closed. A file system without locks counts as success.
func tryLock(file *os.File, exclusive bool) bool {
	how := syscall.LOCK_SH
	if exclusive {
		how = syscall.LOCK_EX
	}
	return !errors.Is(syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
