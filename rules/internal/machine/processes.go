package machine

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Process is a program that is running.
type Process struct {
	PID        int
	Name, Line string
	// Variables holds those of its environment that were asked for, if it may be read.
	Variables map[string]string
}

// A Socket is one end of a TCP or UDP connection, or a listener.
type Socket struct {
	UDP, Listening bool
	Port, PeerPort int
	// PIDs is empty when its owner cannot be seen.
	PIDs []int
}

// A Network is the sockets of a machine.
type Network struct {
	Sockets []Socket
	// Partial means that the sockets of other users are left out.
	Partial bool
}

func (l *local) Network() (Network, error) {
	if runtime.GOOS == "linux" {
		return procNetwork(l)
	}
	listing, err := outputOf("lsof", "-nPw", "-i", "-FpPnT")
	if exit := new(exec.ExitError); errors.As(err, &exit) && exit.ExitCode() == 1 && len(exit.Stderr) == 0 {
		err = nil // it found nothing
	}
	return Network{Sockets: parseLsof(listing), Partial: os.Geteuid() != 0}, err
}

func (l *local) Processes(variables ...string) (processes []Process, err error) {
	if runtime.GOOS == "linux" {
		processes, err = procProcesses(l, variables)
	} else {
		processes, err = psProcesses(variables)
	}
	return slices.DeleteFunc(processes, func(p Process) bool { return p.PID == os.Getpid() }), err
}

func outputOf(program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = 200 * time.Millisecond
	stdout, err := cmd.Output()
	return string(stdout), err
}

// parseLsof reads lines that each start with the letter of a field.
func parseLsof(listing string) (sockets []Socket) {
	pid := 0
	for line := range strings.Lines(listing) {
		field, value, last := line[0], strings.TrimSpace(line[1:]), len(sockets)-1
		switch {
		case field == 'p':
			pid, _ = strconv.Atoi(value)
		case field == 'P':
			sockets = append(sockets, Socket{UDP: value == "UDP", PIDs: []int{pid}})
		case field == 'n' && last >= 0:
			own, peer, _ := strings.Cut(value, "->")
			sockets[last].Port, sockets[last].PeerPort = portOf(own, 10), portOf(peer, 10)
		case field == 'T' && last >= 0 && value == "ST=LISTEN":
			sockets[last].Listening = true
		}
	}
	return sockets
}

func portOf(address string, base int) int {
	port, _ := strconv.ParseUint(address[strings.LastIndexByte(address, ':')+1:], base, 16)
	return int(port)
}

func psProcesses(variables []string) ([]Process, error) {
	plain, err := outputOf("ps", "-axww", "-o", "pid=,command=")
	if err != nil {
		return nil, err
	}
	withEnvironments, err := outputOf("ps", "-axwwE", "-o", "pid=,command=")
	return parsePs(plain, withEnvironments, variables), err
}

// parsePs needs both listings, since nothing marks where the arguments end and the environment starts.
func parsePs(plain, withEnvironments string, variables []string) (processes []Process) {
	longer := map[string]string{}
	for row := range strings.Lines(withEnvironments) {
		id, line, _ := strings.Cut(strings.TrimSpace(row), " ")
		longer[id] = line
	}
	for row := range strings.Lines(plain) {
		id, line, _ := strings.Cut(strings.TrimSpace(row), " ")
		program, _, _ := strings.Cut(line, " ")
		if pid, err := strconv.Atoi(id); err == nil {
			environment := strings.Fields(strings.TrimPrefix(longer[id], line))
			processes = append(processes, Process{pid, path.Base(program), line, pick(environment, variables)})
		}
	}
	return processes
}

func pick(environment, names []string) map[string]string {
	picked := map[string]string{}
	for _, entry := range environment {
		if name, value, _ := strings.Cut(entry, "="); slices.Contains(names, name) {
			picked[name] = value
		}
	}
	return picked
}
