package lock

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// Try locks the file until it is closed. Windows locks are mandatory, so it
// locks a byte far beyond the end, which no read or write touches.
func Try(file *os.File, exclusive bool) bool {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	err := windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0,
		&windows.Overlapped{OffsetHigh: math.MaxInt32})
	return !errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}
