//go:build unix

package compose

import (
	"os/exec"
	"syscall"
)

// endWithChildren makes a time-out end the program's own children too.
func endWithChildren(program *exec.Cmd) {
	program.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	program.Cancel = func() error { return syscall.Kill(-program.Process.Pid, syscall.SIGKILL) }
}
