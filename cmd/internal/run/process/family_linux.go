package process

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func pids() []int {
	entries, _ := os.ReadDir("/proc")
	var found []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			found = append(found, pid)
		}
	}
	return found
}

func environment(pid int) []string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return strings.Split(string(data), "\x00")
}

func becomeReaper() bool { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil }

func collectChildren(except []int) {
	for _, pid := range pids() {
		if !slices.Contains(except, pid) {
			_, _ = unix.Wait4(pid, nil, unix.WNOHANG, nil) // it touches only a child that has ended
		}
	}
}
