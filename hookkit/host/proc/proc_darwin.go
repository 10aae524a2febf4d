package proc

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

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
	name := unix.ByteSliceToString(info.Proc.P_comm[:]) // of the file that ran, cut to 16 bytes
	return Info{ID: ID{PID: pid, Start: start}, Parent: int(info.Eproc.Ppid), Name: name}, true
}

// Args returns a process's command line, or nil.
func Args(pid int) []string {
	args, _ := startBlock(pid)
	return args
}

// Environ returns the environment with which a process started, or nil.
func Environ(pid int) []string {
	_, environment := startBlock(pid)
	return environment
}

func startBlock(pid int) (args, environment []string) {
	// The block holds the count, the program's path, padding, the arguments and the environment.
	block, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(block) < 4 {
		return nil, nil
	}
	_, rest, _ := strings.Cut(string(block[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count := min(len(words), int(binary.NativeEndian.Uint32(block)))
	args, environment = words[:count], words[count:]
	// After an empty string come those that the kernel passes to the loader.
	if end := slices.Index(environment, ""); end >= 0 {
		environment = environment[:end]
	}
	return args, environment
}

func pids() (found []int, err error) {
	infos, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range infos {
		found = append(found, int(infos[i].Proc.P_pid))
	}
	return found, err
}
