//go:build !unix

package launch

import (
	"os"
	"os/exec"
)

func shelter(*exec.Cmd) {}

// A relay passes every signal on, where there are no process groups.
type relay struct{ client *os.Process }

func (*relay) open() {}

func (*relay) close() bool { return false }

func (r *relay) pass(received os.Signal) { _ = r.client.Signal(received) }

func (r *relay) children() []int { return []int{r.client.Pid} }
