//go:build unix

package proc

import (
	"os/exec"
	"syscall"
)

// EndWithChildren makes a time-out end the program's own children too.
func EndWithChildren(program *exec.Cmd) {
	program.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	program.Cancel = func() error { return syscall.Kill(-program.Process.Pid, syscall.SIGKILL) }
}
