// Package proc reads this computer's processes and sockets. It identifies a process by pid and
// start time, since pids are reused. It is not part of the public API.
package proc

import (
	"fmt"
	"os"
	"time"
)

// An ID names one process for good. The zero value names none.
type ID struct {
	PID int `json:"pid"`
	// Start is opaque, and empty when the system did not tell.
	Start string `json:"start,omitempty"`
}

// Info describes a live process.
type Info struct {
	ID
	Parent int
	Name   string
}

// Identify returns the ID of the process that has a pid now.
func Identify(pid int) ID {
	info, _ := Find(pid)
	return ID{PID: pid, Start: info.Start}
}

// Dead reports whether the process is known to have ended.
func (id ID) Dead() bool {
	if id.PID <= 0 {
		return false
	}
	info, alive := Find(id.PID)
	return !alive || id.Start != "" && info.Start != id.Start
}

// Signal signals this very process, and never a later one with its pid.
func (id ID) Signal(signal os.Signal) error {
	// Where the system has handles, the one taken here keeps the check true until the signal.
	handle, err := os.FindProcess(id.PID)
	if err != nil {
		return err
	}
	defer func() { _ = handle.Release() }()
	if id.Start == "" {
		return fmt.Errorf("process %d cannot be told from a later one with its pid", id.PID)
	}
	if id.Dead() {
		return os.ErrProcessDone
	}
	return handle.Signal(signal)
}

// All returns the live processes.
func All() ([]Info, error) {
	var live []Info
	found, err := pids()
	for _, pid := range found {
		if info, alive := Find(pid); alive {
			live = append(live, info)
		}
	}
	return live, err
}

// Ancestors returns the process with a pid and those above it, nearest first.
func Ancestors(pid int) []Info {
	const deepest = 64
	var line []Info
	for info, alive := Find(pid); alive && len(line) < deepest; info, alive = Find(info.Parent) {
		line = append(line, info)
	}
	return line
}

// StartTime returns when the process started, or the zero time.
func (id ID) StartTime() time.Time { return startTime(id.Start) }

// A Socket is one end of a TCP or UDP connection, or a listener.
type Socket struct {
	UDP, Listening bool
	// Host is the address of this end, in no canonical form. It may be "*".
	Host           string
	Port, PeerPort int
	UID            int
	// PIDs is empty when its owner cannot be seen.
	PIDs []int
}

// A Network is the sockets of a machine.
type Network struct {
	Sockets []Socket
	// Partial means that the sockets of other users are left out.
	Partial bool
}
