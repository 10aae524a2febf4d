//go:build !linux

package proc

import (
	"strconv"
	"time"
)

// startTime converts nanoseconds since 1970.
func startTime(start string) time.Time {
	nanoseconds, err := strconv.ParseInt(start, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(0, nanoseconds)
}

// Only Linux lets a process adopt orphans.
func becomeReaper() bool { return false }

func collectChildren([]int) {}
