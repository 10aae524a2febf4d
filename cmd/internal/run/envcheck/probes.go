package envcheck

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/hookkit/host/proc"
)

const probeTimeout = 10 * time.Second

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
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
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

// listeners returns the addresses on which the user listens for TCP.
func listeners() ([]string, func(string) []int, error) {
	network, err := proc.Sockets(probeTimeout)
	owners := map[string][]int{}
	for _, socket := range network.Sockets {
		if socket.Listening && socket.UID == os.Getuid() {
			address := socket.Host + ":" + strconv.Itoa(socket.Port)
			if parsed, err := netip.ParseAddrPort(address); err == nil {
				address = parsed.String()
			}
			owners[address] = append(owners[address], socket.PIDs...)
		}
	}
	return slices.Collect(maps.Keys(owners)), func(address string) []int { return owners[address] }, err
}
