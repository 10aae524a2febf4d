package launch

import (
	"fmt"
	"strings"

	"example.com/hookkit/cmd/internal/terminal"
)

// reap ends the processes that the run has left behind, and names them.
func (j *Job) reap() {
	var names []string
	for _, member := range j.Record.family.End(killAfter) {
		names = append(names, fmt.Sprintf("%s (%d)", member.Name, member.PID))
	}
	if len(names) > 0 {
		j.Warn("ended what the run left behind: " + terminal.Clip(terminal.Safe(strings.Join(names, ", ")), 400))
	}
}
