//go:build unix && !linux && !darwin

package proc

import (
	"errors"
	"syscall"
)

// Find knows only whether a pid is in use on these systems.
func Find(pid int) (Info, bool) {
	return Info{ID: ID{PID: pid}}, pid > 0 && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}

// Args cannot read a command line on these systems.
func Args(int) []string { return nil }

// Environ cannot read an environment on these systems.
func Environ(int) []string { return nil }

func pids() ([]int, error) { return nil, errors.New("this system does not list its processes") }
