package process

import (
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Find reports false for a process that has ended, reaped or not.
func Find(pid int) (Info, bool) {
	const zombie = 5 // SZOMB in sys/proc.h
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || pid <= 0 || int(info.Proc.P_pid) != pid || info.Proc.P_stat == zombie {
		return Info{}, false
	}
	start := strconv.FormatInt(info.Proc.P_starttime.Nano(), 10)
	return Info{
		ID: ID{PID: pid, Start: start}, Parent: int(info.Eproc.Ppid), Name: unix.ByteSliceToString(info.Proc.P_comm[:]),
	}, true
}

func startTime(start string) time.Time {
	nanoseconds, err := strconv.ParseInt(start, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(0, nanoseconds)
}

// Args returns a process's command line, or nil.
func Args(pid int) []string {
	// The block holds the count, the program's path, padding, the arguments and the environment.
	block, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(block) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(block[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(len(words), int(binary.NativeEndian.Uint32(block)))]
}
