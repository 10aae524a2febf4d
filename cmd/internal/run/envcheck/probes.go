package envcheck

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

func homeEntries() Probe {
	home, err := os.UserHomeDir()
	if err != nil {
		return probe(nil, nil, err)
	}
	entries, err := os.ReadDir(home)
	var names []string
	for _, entry := range entries {
		// The client's temporary files and backups come and go all the time.
		if name := entry.Name(); !strings.HasPrefix(name, ".claude.json.") {
			names = append(names, strings.ToValidUTF8(name, "?"))
		}
	}
	return probe(names, nil, err)
}

// ask runs a probe's program, and returns its output and its complaint.
func ask(program string, args ...string) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Stderr, command.WaitDelay = &complaint, time.Second
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w %s", program, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(output), complaint.String(), err
}

func tmuxSessions() ([]string, func(string) []int, error) {
	names, complaint, err := ask("tmux", "list-sessions", "-F", "#{session_name}")
	noSocket := strings.Contains(complaint, "error connecting") && strings.Contains(complaint, "No such file")
	noServer := noSocket || strings.Contains(complaint, "no server running")
	if noServer || errors.Is(err, exec.ErrNotFound) {
		return nil, nil, nil
	}
	panes := func(session string) (pids []int) {
		listing, _, _ := ask("tmux", "list-panes", "-s", "-t", "="+session+":", "-F", "#{pane_pid}")
		for field := range strings.FieldsSeq(listing) {
			pid, _ := strconv.Atoi(field)
			pids = append(pids, pid)
		}
		return pids
	}
	return strings.FieldsFunc(names, func(r rune) bool { return r == '\n' }), panes, err
}
