package proc

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Find reports false for a process that has ended, reaped or not.
func Find(pid int) (Info, bool) {
	stat := ReadProc(strconv.Itoa(pid) + "/stat")
	// The program's name may hold anything, so the fields are counted from its closing bracket.
	const state, parent, start = 0, 1, 19
	end := strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[end+1:])
	if len(fields) <= start || fields[state] == "Z" || fields[state] == "X" {
		return Info{}, false
	}
	parentPID, _ := strconv.Atoi(fields[parent])
	_, name, _ := strings.Cut(stat[:end], "(")
	return Info{ID: ID{PID: pid, Start: fields[start]}, Parent: parentPID, Name: name}, true
}

// startTime converts clock ticks since boot.
func startTime(start string) time.Time {
	const tick = 10 * time.Millisecond // USER_HZ is 100 on every architecture that Go supports
	ticks, err := strconv.ParseInt(start, 10, 64)
	uptime, _ := os.ReadFile("/proc/uptime")
	seconds, _, _ := strings.Cut(string(uptime), " ")
	sinceBoot, uptimeErr := time.ParseDuration(seconds + "s")
	if err != nil || uptimeErr != nil {
		return time.Time{}
	}
	return time.Now().Add(time.Duration(ticks)*tick - sinceBoot)
}

// Args returns a process's command line, or nil.
func Args(pid int) []string { return readList(pid, "cmdline") }

// Environ returns the environment with which a process started, or nil.
func Environ(pid int) []string { return readList(pid, "environ") }

func readList(pid int, name string) []string {
	list, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name)
	if err != nil {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(list), "\x00"), "\x00")
}

// ReadProc returns the first kilobyte of a file in /proc, or "". It takes a third of the system
// calls of os.ReadFile.
func ReadProc(name string) string {
	fd, err := syscall.Open("/proc/"+name, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	var text [1 << 10]byte
	n, _ := syscall.Read(fd, text[:])
	_ = syscall.Close(fd)
	return string(text[:max(n, 0)])
}

func pids() (found []int, err error) {
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			found = append(found, pid)
		}
	}
	return found, err
}

func becomeReaper() bool { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil }

func collectChildren(except []int) {
	all, _ := pids()
	for _, pid := range all {
		if !slices.Contains(except, pid) {
			_, _ = unix.Wait4(pid, nil, unix.WNOHANG, nil) // it touches only a child that has ended
		}
	}
}
