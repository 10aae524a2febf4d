//go:build !linux && !darwin

package process

import (
	"os"
	"time"
)

// Find knows only whether a pid is in use on these systems.
func Find(pid int) (Info, bool) {
	found, err := os.FindProcess(pid)
	if err != nil || pid <= 0 {
		return Info{}, false
	}
	_ = found.Release()
	return Info{ID: ID{PID: pid}}, true
}

func startTime(string) time.Time { return time.Time{} }

// Args cannot read a command line on these systems.
func Args(int) []string { return nil }
