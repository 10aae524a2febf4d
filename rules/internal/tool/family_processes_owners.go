package tool

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// Every child of the Bash tool carries these. The client's pid outlasts /clear, which starts a new session.
const sessionVariable, clientVariable = "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID"

// running is what runs on the machine. It is asked once, and only for a call that kills.
type running struct {
	network   func() (machine.Network, error)
	processes func() ([]machine.Process, error)
}

func (s *Script) now() *running {
	if facts := s.Places.Facts; s.running == nil {
		s.running = &running{sync.OnceValues(facts.Network), sync.OnceValues(func() ([]machine.Process, error) {
			return facts.Processes(sessionVariable, clientVariable)
		})}
	}
	return s.running
}

// started reports whether this session started a process.
func (s *Script) started(p machine.Process) bool {
	client := machine.Getenv(s.Places.Facts, clientVariable)
	ofSession := s.Call.Session != "" && p.Variables[sessionVariable] == s.Call.Session
	ofClient := client != "" && p.Variables[clientVariable] == client
	return (ofSession || ofClient) && strconv.Itoa(p.PID) != client
}

// killsOnPorts objects unless every process that the searches find is this session's own.
func (u *Use) killsOnPorts(searches ...portSearch) {
	if u.Remote != nil || u.Script.exact {
		u.harm(killByLookup, "")
	} else if stranger := u.Script.strangerOn(searches, u.isPrivileged()); stranger != "" {
		u.harm(killByLookup, stranger)
	}
}

func (u *Use) isPrivileged() bool {
	return slices.ContainsFunc(u.Script.Search(), func(cmd *Command) bool { return cmd.Is("sudo doas su") })
}

// strangerOn returns a sentence about a process that the searches find and this session did not start, or "".
func (s *Script) strangerOn(searches []portSearch, privileged bool) string {
	network, err := s.now().network()
	if err != nil || network.Partial && privileged {
		return "What uses the port could not be found out."
	}
	for _, socket := range network.Sockets {
		if !slices.ContainsFunc(searches, func(search portSearch) bool { return search.finds(socket) }) {
			continue
		}
		processes, _ := s.now().processes()
		if len(socket.PIDs) == 0 {
			return fmt.Sprintf("Port %d is held by a process that cannot be seen from here.", socket.Port)
		}
		for _, pid := range socket.PIDs {
			process := machine.Process{PID: pid, Name: "unknown"}
			if i := slices.IndexFunc(processes, func(p machine.Process) bool { return p.PID == pid }); i >= 0 {
				process = processes[i]
			}
			if !s.started(process) {
				return describeStranger(process, socket)
			}
		}
	}
	return ""
}

func describeStranger(p machine.Process, socket machine.Socket) string {
	who := fmt.Sprintf("This session did not start pid %d (%s), which", p.PID, p.Name)
	if socket.PeerPort == 0 {
		return fmt.Sprintf("%s listens on port %d. Use another port, or ask the user.", who, socket.Port)
	}
	return fmt.Sprintf("%s has a connection from port %d to port %d. With -sTCP:LISTEN, lsof leaves clients out.",
		who, socket.Port, socket.PeerPort)
}

// ownMatches returns a sentence with the pids of this session's processes that pkill, pgrep or killall would find.
func ownMatches(u *Use) string {
	args := word.ParseArgs("-f|--full -x|--exact -v|--inverse -u= -U= -P= -g= -t= -s|--signal=", u.Args)
	if u.Remote != nil || u.Script.exact || len(args.Operands) == 0 || args.Has("-v") {
		return ""
	}
	names := make([]string, len(args.Operands))
	for i, operand := range args.Operands {
		names[i] = operand.Text
	}
	source := strings.Join(names, "|")
	if args.Has("-x") || u.Is("killall pidof") {
		source = "^(" + source + ")$"
	}
	pattern, err := regexp.Compile(source)
	processes, listErr := u.Script.now().processes()
	if err != nil || listErr != nil || strings.Contains(source, word.HoleMark) {
		return ""
	}
	const mostNamed = 12
	var pids []string
	for _, p := range processes {
		matches := pattern.MatchString(p.Name) || args.Has("-f") && pattern.MatchString(p.Line)
		if matches && u.Script.started(p) && len(pids) < mostNamed {
			pids = append(pids, strconv.Itoa(p.PID))
		}
	}
	if pids == nil {
		return "No process that this session started matches."
	}
	return "To end the matches that this session started: kill " + strings.Join(pids, " ")
}

func killsByName(u *Use) error {
	if signalsName(u) {
		u.harm(killByName, ownMatches(u))
	}
	return nil
}

// killsFound judges a kill whose pids come from a search.
func killsFound(u *Use) error {
	pids := signalled(u)
	if !u.Script.upstreamHas(pids, searchesProcesses) {
		return nil
	}
	if searches, ok := u.Script.portSearches(pids); ok {
		u.killsOnPorts(searches...)
		return nil
	}
	detail := ""
	for _, cmd := range word.Upstream(pids...) {
		if cmd.Is("pgrep pidof") {
			detail = ownMatches(u.Script.Use(cmd))
		}
	}
	u.harm(killByLookup, detail)
	return nil
}

// killsUsers is for a program that itself finds and ends the users of a port, a file or a name.
func killsUsers(u *Use) error {
	if len(u.Args) == 0 || u.Is("fuser") && !u.Has("-k") {
		return nil
	}
	if search, ok := searchedPorts(u); ok && search.isNarrow() {
		u.killsOnPorts(search)
	} else {
		u.harm(killByLookup, "")
	}
	return nil
}
