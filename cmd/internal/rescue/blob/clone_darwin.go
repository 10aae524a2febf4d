package blob

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// clone uses APFS's shared blocks. A clone starts with its source's mode and times.
func clone(from, to string) bool {
	if unix.Clonefile(from, to, unix.CLONE_NOFOLLOW) != nil {
		return false
	}
	_ = os.Chmod(to, 0o600)
	_ = os.Chtimes(to, time.Now(), time.Now())
	return true
}
