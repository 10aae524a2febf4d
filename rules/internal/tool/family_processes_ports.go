package tool

import (
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/rules/internal/machine"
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

func (s portSearch) finds(socket machine.Socket) bool {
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
func searchedPorts(u *Use) (portSearch, bool) {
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

func lsofPorts(u *Use) (portSearch, bool) {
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
	addresses := slices.DeleteFunc(slices.Concat(u.Values("-i"), u.Operands), func(w Word) bool {
		return w.Text == "" || strings.EqualFold(w.Text, "tcp:listen")
	})
	if everyPort || u.count("-i") > len(addresses) {
		s.ports = nil
	} else if onlyTCP {
		s.protocol = "tcp"
	}
	return s, ok
}

func (u *Use) count(option string) (n int) {
	for _, given := range u.Options {
		if given.Is(option) {
			n++
		}
	}
	return n
}

// dropSignal takes out fuser's -9 or -TERM, which no grammar of options fits.
func dropSignal(args []Word) []Word {
	return slices.DeleteFunc(slices.Clone(args), func(arg Word) bool {
		signal, isOption := strings.CutPrefix(arg.Text, "-")
		return isOption && word.Listed("1 2 3 9 15 HUP INT QUIT KILL TERM", strings.TrimPrefix(signal, "SIG"))
	})
}

func fuserPorts(u *Use) (s portSearch, ok bool) {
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
func socketListPorts(u *Use) (portSearch, bool) {
	s := portSearch{listening: u.Has("-l") && !u.Has("-a"), peers: true}
	if u.Has("-t") && !u.Has("-u") {
		s.protocol = "tcp"
	}
	filter := word.Join(" ", u.Operands...).Fields(" ()=:")
	filter = slices.DeleteFunc(filter, func(w Word) bool { return w.Text == "eq" })
	if len(filter) == 2 && word.Listed("sport src", filter[0].Text) {
		s.peers = false
		return s, s.addPorts(filter[1].Text)
	}
	return s, true
}

func killerPorts(u *Use) (portSearch, bool) {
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
func (s *portSearch) narrow(u *Use) {
	pattern := u.Operand(0)
	if u.Is(awks) && strings.HasPrefix(pattern, "/") {
		var action string
		pattern, action, _ = strings.Cut(pattern[1:], "/")
		if strings.Count(action, "{") > 1 || strings.Contains(action, "||") {
			return
		}
	} else if !u.Is(grepNames) || len(u.Operands) != 1 || u.Has("-v -e -f -A -B -C") {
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
func (s *Script) portSearches(pids []Word) (searches []portSearch, ok bool) {
	upstream := word.Upstream(pids...)
	for _, cmd := range upstream {
		u := s.Use(cmd)
		if !searchesProcesses(u) {
			const filters = grepNames + " " + awks + " sed cut head tail sort uniq tr cat xargs get-process "
			if !u.Is(filters + objectFilters) {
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
func onlyReader(cmd *Command, among []*Command) *Command {
	readers := slices.DeleteFunc(slices.Clone(cmd.Readers), func(reader *Command) bool {
		return !slices.Contains(among, reader)
	})
	if len(readers) != 1 || slices.Index(among, readers[0]) >= slices.Index(among, cmd) {
		return nil
	}
	return readers[0]
}
