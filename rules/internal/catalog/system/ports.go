package system

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/rules/internal/catalog/code"
	"example.com/hookkit/rules/internal/catalog/text"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// A portSearch is the sockets whose processes a command finds.
type portSearch struct {
	ports []portRange
	// digits is for a search in a listing's text, where :300 also finds port 3000,
	// and 300 alone any port or pid with it.
	digits     string
	afterColon bool

	peers     bool // it also finds the clients of those ports
	listening bool
	protocol  string // tcp or udp, or empty for both
}

type portRange struct{ first, last int }

func (s portSearch) isNarrow() bool { return s.ports != nil || s.digits != "" }

func (s portSearch) finds(socket proc.Socket) bool {
	isListener := socket.Listening || socket.UDP && socket.PeerPort == 0
	otherProtocol := "udp"
	if socket.UDP {
		otherProtocol = "tcp"
	}
	if s.protocol == otherProtocol || s.listening && !isListener {
		return false
	}
	if s.digits != "" && !s.afterColon && slices.ContainsFunc(socket.PIDs, s.findsNumber) {
		return true
	}
	return s.findsNumber(socket.Port) || s.peers && s.findsNumber(socket.PeerPort)
}

func (s portSearch) findsNumber(n int) bool {
	switch {
	case s.digits == "":
		return slices.ContainsFunc(s.ports, func(r portRange) bool { return r.first <= n && n <= r.last })
	case s.afterColon:
		return strings.HasPrefix(strconv.Itoa(n), s.digits)
	}
	return strings.Contains(strconv.Itoa(n), s.digits)
}

// addPorts reads a list such as 80,3000-3010.
func (s *portSearch) addPorts(list string) bool {
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, err := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		if err != nil || lastErr != nil {
			return false
		}
		s.ports = append(s.ports, portRange{first, last})
	}
	return true
}

// searchedPorts returns what a program looks for, and false if that is anything but sockets.
func searchedPorts(u *tool.Use) (portSearch, bool) {
	switch {
	case u.Remote != nil || !word.Join("", u.Args...).Known():
		return portSearch{}, false
	case u.Is("lsof"):
		return lsofPorts(u)
	case u.Is("fuser"):
		return fuserPorts(u)
	case u.Is("ss netstat"):
		return socketListPorts(u)
	case u.Is("get-nettcpconnection get-netudpendpoint"):
		return connectionPorts(u)
	case u.Is(portKillers):
		return killerPorts(u)
	}
	return portSearch{}, false
}

func lsofPorts(u *tool.Use) (portSearch, bool) {
	s := portSearch{peers: true}
	// Without -a, each selection adds processes.
	ok := u.Has("-i") && (u.Has("-a") || !u.Has("-p -u -c -d -g -U"))
	onlyTCP, everyPort := true, false
	for _, selection := range slices.Concat(u.Values("-i -s"), u.Operands) {
		text := strings.ToLower(selection.Text)
		colon := strings.LastIndexByte(text, ':')
		switch {
		case text == "":
		case text == "tcp:listen":
			s.listening = true
		case word.Listed("tcp udp 4 6 4tcp 6tcp", text):
			everyPort = true
		default:
			ok = ok && colon >= 0 && s.addPorts(text[colon+1:])
			onlyTCP = onlyTCP && strings.Contains(text, "tcp")
		}
	}
	addresses := slices.DeleteFunc(slices.Concat(u.Values("-i"), u.Operands), func(w word.Word) bool {
		return w.Text == "" || strings.EqualFold(w.Text, "tcp:listen")
	})
	isOther := func(o getopt.Option[word.Word]) bool { return !o.Is("-i") }
	if everyPort || len(slices.DeleteFunc(slices.Clone(u.Options), isOther)) > len(addresses) {
		s.ports = nil
	} else if onlyTCP {
		s.protocol = "tcp"
	}
	return s, ok
}

// dropSignal takes out fuser's -9 or -TERM, which no grammar of options fits.
func dropSignal(args []word.Word) []word.Word {
	return slices.DeleteFunc(slices.Clone(args), func(arg word.Word) bool {
		signal, isOption := strings.CutPrefix(arg.Text, "-")
		return isOption && word.Listed("1 2 3 9 15 HUP INT QUIT KILL TERM", strings.TrimPrefix(signal, "SIG"))
	})
}

func fuserPorts(u *tool.Use) (s portSearch, ok bool) {
	for i, operand := range u.Operands {
		port, protocol, named := strings.Cut(operand.Text, "/")
		if !named {
			protocol = u.Text("-n")
		}
		if !word.Listed("tcp udp", protocol) || strings.Contains(port, ",") || !s.addPorts(port) {
			return s, false
		}
		if i > 0 && protocol != s.protocol {
			protocol = ""
		}
		s.protocol = protocol
	}
	return s, true
}

// socketListPorts reads ss and netstat, of which only ss has a filter of its own.
func socketListPorts(u *tool.Use) (portSearch, bool) {
	s := portSearch{listening: u.Has("-l") && !u.Has("-a"), peers: true}
	if u.Has("-t") && !u.Has("-u") {
		s.protocol = "tcp"
	}
	filter := word.Join(" ", u.Operands...).Fields(" ()=:")
	filter = slices.DeleteFunc(filter, func(w word.Word) bool { return w.Text == "eq" })
	if len(filter) == 2 && word.Listed("sport src", filter[0].Text) {
		s.peers = false
		return s, s.addPorts(filter[1].Text)
	}
	return s, true
}

func killerPorts(u *tool.Use) (portSearch, bool) {
	s := portSearch{listening: true}
	for _, operand := range slices.Concat(u.Operands, u.Values("--port")) {
		// To fkill, a bare number is a pid.
		port, marked := strings.CutPrefix(operand.Text, ":")
		if u.Is("fkill fkill-cli") && !marked || !s.addPorts(port) {
			return s, false
		}
	}
	return s, true
}

// narrow applies what a grep or an awk program selects from a listing of sockets.
func (s *portSearch) narrow(u *tool.Use) {
	pattern := u.Operand(0)
	if u.Is(code.Awks) && strings.HasPrefix(pattern, "/") {
		var action string
		pattern, action, _ = strings.Cut(pattern[1:], "/")
		if strings.Count(action, "{") > 1 || strings.Contains(action, "||") {
			return
		}
	} else if !u.Is(text.GrepNames) || len(u.Operands) != 1 || u.Has("-v -e -f -A -B -C") {
		return
	}
	if strings.EqualFold(pattern, "listen") {
		s.listening = true
	}
	number, afterColon := strings.CutPrefix(pattern, ":")
	digits := number[:len(number)-len(strings.TrimLeft(number, "0123456789"))]
	ending := number[len(digits):]
	isWhole := u.Has("-w") || ending == " " || word.Listed(`\b \s \> [[:space:]] $`, ending)
	switch {
	case s.isNarrow(), digits == "", strings.Contains(ending, "|"), strings.IndexAny(ending, "?*{") == 0:
	case isWhole && afterColon:
		s.addPorts(digits)
	default:
		s.digits, s.afterColon = digits, afterColon
	}
}

// portSearches returns the searches whose pids reach the words. It reports false if any pid is found in another way.
func portSearches(s *tool.Script, pids []word.Word) (searches []portSearch, ok bool) {
	upstream := word.Upstream(pids...)
	for _, cmd := range upstream {
		u := s.Use(cmd)
		if !searchesProcesses(u) {
			const filters = text.GrepNames + " " + code.Awks + " sed cut head tail sort uniq tr cat xargs " +
				"get-process select-object sort-object where-object get-unique"
			if !u.Is(filters) {
				return nil, false // it may turn a pid into another, as ps -o ppid= does
			}
			continue
		}
		search, ok := searchedPorts(u)
		for next := onlyReader(cmd, upstream); next != nil; next = onlyReader(next, upstream) {
			search.narrow(s.Use(next))
		}
		if !ok || !search.isNarrow() {
			return nil, false
		}
		searches = append(searches, search)
	}
	return searches, true
}

// onlyReader returns the one command among some that a command's output is piped into, or nil.
func onlyReader(cmd *word.Command, among []*word.Command) *word.Command {
	readers := slices.DeleteFunc(slices.Clone(cmd.Readers), func(reader *word.Command) bool {
		return !slices.Contains(among, reader)
	})
	if len(readers) != 1 || slices.Index(among, readers[0]) >= slices.Index(among, cmd) {
		return nil
	}
	return readers[0]
}

func connectionPorts(u *tool.Use) (portSearch, bool) {
	s := portSearch{protocol: "udp", listening: strings.EqualFold(u.Text("-State"), "listen")}
	if u.Is("get-nettcpconnection") {
		s.protocol = "tcp"
	}
	return s, s.addPorts(word.Join(",", u.Values("-LocalPort")...).Text)
}

// killsOnPorts holds unless every process that the searches find is this session's own.
func killsOnPorts(u *tool.Use, searches ...portSearch) bool {
	if u.Remote != nil || u.Script.Exact {
		return true
	}
	stranger := strangerOn(u.Script, searches, isPrivileged(u))
	return stranger != "" && u.Because(stranger)
}

func isPrivileged(u *tool.Use) bool {
	return slices.ContainsFunc(u.Script.Search(), func(cmd *word.Command) bool { return cmd.Is("sudo doas su") })
}

// strangerOn returns a sentence about a process that the searches find and this session did not start, or "".
func strangerOn(s *tool.Script, searches []portSearch, privileged bool) string {
	network, err := s.Network()
	if err != nil || network.Partial && privileged {
		return "What uses the port could not be found out."
	}
	for _, socket := range network.Sockets {
		if !slices.ContainsFunc(searches, func(search portSearch) bool { return search.finds(socket) }) {
			continue
		}
		processes, _ := s.Processes()
		if len(socket.PIDs) == 0 {
			return fmt.Sprintf("Port %d is held by a process that cannot be seen from here.", socket.Port)
		}
		for _, pid := range socket.PIDs {
			process := machine.Process{PID: pid, Name: "unknown"}
			if i := slices.IndexFunc(processes, func(p machine.Process) bool { return p.PID == pid }); i >= 0 {
				process = processes[i]
			}
			if !s.Started(process) {
				return describeStranger(process, socket)
			}
		}
	}
	return ""
}

func describeStranger(p machine.Process, socket proc.Socket) string {
	who := fmt.Sprintf("This session did not start pid %d (%s), which", p.PID, p.Name)
	if socket.PeerPort == 0 {
		return fmt.Sprintf("%s listens on port %d. Use another port, or ask the user.", who, socket.Port)
	}
	return fmt.Sprintf("%s has a connection from port %d to port %d. With -sTCP:LISTEN, lsof leaves clients out.",
		who, socket.Port, socket.PeerPort)
}

// ownMatches returns a sentence with the pids of this session's processes that pkill, pgrep or killall would find.
func ownMatches(u *tool.Use) string {
	args := word.ParseArgs("-f|--full -x|--exact -v|--inverse -u= -U= -P= -g= -t= -s|--signal=", u.Args)
	if u.Remote != nil || u.Script.Exact || len(args.Operands) == 0 || args.Has("-v") {
		return ""
	}
	source := strings.Join(word.Texts(args.Operands), "|")
	if args.Has("-x") || u.Is("killall pidof") {
		source = "^(" + source + ")$"
	}
	pattern, err := regexp.Compile(source)
	processes, listErr := u.Script.Processes()
	if err != nil || listErr != nil || strings.Contains(source, word.HoleMark) {
		return ""
	}
	const mostNamed = 12
	var pids []string
	for _, p := range processes {
		matches := pattern.MatchString(p.Name) || args.Has("-f") && pattern.MatchString(p.Line)
		if matches && u.Script.Started(p) && len(pids) < mostNamed {
			pids = append(pids, strconv.Itoa(p.PID))
		}
	}
	if pids == nil {
		return "No process that this session started matches."
	}
	return "To end the matches that this session started: kill " + strings.Join(pids, " ")
}

func killsByName(u *tool.Use) bool { return signalsName(u) && u.Because(ownMatches(u)) }

// KillsFound judges a kill whose pids come from a search.
func KillsFound(u *tool.Use) bool {
	pids := signalled(u)
	if !u.Script.UpstreamHas(pids, searchesProcesses) {
		return false
	}
	if searches, ok := portSearches(u.Script, pids); ok {
		return killsOnPorts(u, searches...)
	}
	detail := ""
	for _, cmd := range word.Upstream(pids...) {
		if cmd.Is("pgrep pidof") {
			detail = ownMatches(u.Script.Use(cmd))
		}
	}
	return u.Because(detail)
}

// killsUsers is for a program that itself finds and ends the users of a port, a file or a name.
func killsUsers(u *tool.Use) bool {
	if len(u.Args) == 0 || u.Is("fuser") && !u.Has("-k") {
		return false
	}
	search, ok := searchedPorts(u)
	return !ok || !search.isNarrow() || killsOnPorts(u, search)
}
