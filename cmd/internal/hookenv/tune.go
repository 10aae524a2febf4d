package hookenv

import (
	"runtime/debug"
	"time"
)

// TuneRuntime suits Go's runtime to a process that analyses one command and exits.
func TuneRuntime() {
	// A hook that is still at work by then has a huge input, and most of what it allocates stays in use.
	time.AfterFunc(20*time.Millisecond, func() {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(320 << 20)
	})
}
