//go:build linux || darwin

package session

import (
	"time"

	"golang.org/x/sys/unix"
)

// uptime uses the raw clock, which is the finer one on macOS.
func uptime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC_RAW, &now)
	return time.Duration(now.Nano())
}
