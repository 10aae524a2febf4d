//go:build unix

package launch

import (
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"example.com/hookkit/cmd/internal/terminal"
)

// shelter keeps a hang-up from the client under nohup. That it inherits an ignored SIGHUP
// is not enough, since it installs a handler of its own.
func shelter(child *exec.Cmd) {
	if underNohup() && !terminal.Is(os.Stdin) {
		child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	}
}

// A relay passes on the signals that the client has not had already.
//
// Ctrl-C goes to the whole process group, and a signal does not say whom else it reached.
// So an idle witness stays in the group: if the signal has killed it, the client got it too.
type relay struct {
	client  *os.Process
	witness *exec.Cmd
	input   io.Closer
}

func (r *relay) open() {
	witness := exec.Command("/bin/sh", "-c", "ulimit -c 0; exec cat")
	witness.Env = []string{}
	if input, err := witness.StdinPipe(); err == nil && witness.Start() == nil {
		r.witness, r.input = witness, input
	}
}

// close reports whether a signal had ended the witness.
func (r *relay) close() bool {
	witness := r.witness
	if r.witness = nil; witness == nil {
		return false
	}
	_ = r.input.Close()
	_ = witness.Wait() // its ProcessState tells all
	return witness.ProcessState != nil && !witness.ProcessState.Exited()
}

func (r *relay) pass(received os.Signal) {
	reachedGroup := r.close()
	r.open()
	own, _ := unix.Getpgid(0)
	if group, _ := unix.Getpgid(r.client.Pid); !reachedGroup || group != own {
		_ = r.client.Signal(received)
	}
}

// children returns the pids that are waited for here.
func (r *relay) children() []int {
	if r.witness == nil {
		return []int{r.client.Pid}
	}
	return []int{r.client.Pid, r.witness.Process.Pid}
}
