package process

import (
	"strings"

	"golang.org/x/sys/unix"
)

func pids() []int {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	found := make([]int, len(infos))
	for i := range infos {
		found[i] = int(infos[i].Proc.P_pid)
	}
	return found
}

// environment also holds the arguments, which the system keeps in the same block.
func environment(pid int) []string {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return strings.Split(string(data), "\x00")
}

func becomeReaper() bool { return false }

func collectChildren([]int) {}
