package batch

import (
	"strings"

	"example.com/hookkit/rules/internal/word"
)

const (
	blanks     = " \t"
	delimiters = " \t,;="
)

// A node is a command, or several that are joined.
type node struct {
	kind kind
	line int
	// text is a simple command without its redirects, the last word of an if's condition, or a for's set.
	text      string
	redirects []redirect
	// head is the rest of the condition, or what stands between for and in.
	head []string
	// parts are the commands that are joined, an if's two branches, or a for's body.
	parts []*node
}

type kind uint8

// The first kinds are the operators, from the loosest to the tightest.
const (
	sequence kind = iota
	orElse
	andThen
	pipeline
	simple
	condition
	loop
)

var operators = [...]string{sequence: "&", orElse: "||", andThen: "&&", pipeline: "|"}

type redirect struct {
	access word.Access
	file   string
	stdout bool
}

// A parser reads one statement. As in cmd, each line is expanded when it is reached, and so before any of a block runs.
type parser struct {
	lines  []string
	next   int // the first line that has not been read
	rest   string
	blocks int // how many are open
	expand func(string) string
	nest   func(func())
}

func (p *parser) nextLine() bool {
	if p.next >= len(p.lines) {
		return false
	}
	p.rest = p.expand(p.lines[p.next])
	p.next++
	return true
}

func (p *parser) take(prefix string) bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(p.rest, blanks), prefix)
	if found {
		p.rest = rest
	}
	return found
}

// keyword takes a word in any letter case.
func (p *parser) keyword(name string) bool {
	rest := strings.TrimLeft(p.rest, blanks)
	if len(rest) < len(name) || !strings.EqualFold(rest[:len(name)], name) {
		return false
	}
	if rest = rest[len(name):]; rest != "" && !strings.ContainsAny(rest[:1], " \t(/") {
		return false
	}
	p.rest = rest
	return true
}

// joined reads commands with the operator of a kind between them.
func (p *parser) joined(level kind) *node {
	if level == simple {
		return p.command()
	}
	first := p.joined(level + 1)
	parts := []*node{first}
	for p.takeOperator(level) {
		parts = append(parts, p.joined(level+1))
	}
	if len(parts) == 1 {
		return first
	}
	return &node{kind: level, parts: parts}
}

func (p *parser) takeOperator(level kind) bool {
	isOr := strings.HasPrefix(strings.TrimLeft(p.rest, blanks), "||")
	return (level != pipeline || !isOr) && p.take(operators[level])
}

func (p *parser) command() *node {
	p.rest = strings.TrimLeft(p.rest, delimiters+"@")
	n := &node{kind: simple, line: p.next - 1}
	switch {
	case p.keyword("rem"), p.take(":"):
		p.rest = ""
	case p.take("("):
		p.nest(func() { p.block(n) })
	case p.keyword("if"):
		p.nest(func() { p.condition(n) })
	case p.keyword("for"):
		p.nest(func() { p.loop(n) })
	default:
		p.simple(n)
	}
	return n
}

func (p *parser) block(n *node) {
	n.kind = sequence
	p.blocks++
	for !p.take(")") && (strings.TrimLeft(p.rest, blanks) != "" || p.nextLine()) {
		n.parts = append(n.parts, p.joined(sequence))
	}
	p.blocks--
	for more := true; more; {
		more = p.redirect(n)
	}
}

func (p *parser) condition(n *node) {
	n.kind = condition
	p.keyword("/i")
	if p.keyword("not") {
		n.head = append(n.head, "not")
	}
	n.head = append(n.head, p.token())
	if !word.Listed("exist defined errorlevel cmdextversion", strings.ToLower(n.head[len(n.head)-1])) {
		if p.take("==") {
			n.head = append(n.head, "equ")
		} else {
			n.head = append(n.head, p.token())
		}
	}
	n.text = p.token()
	n.parts = []*node{p.joined(sequence), {kind: sequence}}
	if p.keyword("else") {
		n.parts[1] = p.joined(sequence)
	}
}

func (p *parser) loop(n *node) {
	n.kind = loop
	for !p.keyword("in") {
		token := p.token()
		if token == "" {
			break
		}
		n.head = append(n.head, token)
	}
	if p.take("(") {
		var set strings.Builder
		for p.scan(&set, ")"); !p.take(")") && p.nextLine(); p.scan(&set, ")") {
			set.WriteByte(' ')
		}
		n.text = strings.TrimSpace(set.String())
	}
	p.keyword("do")
	n.parts = []*node{p.joined(sequence)}
}

func (p *parser) simple(n *node) {
	var text strings.Builder
	for more := true; more; more = p.redirect(n) {
		p.scan(&text, p.stops())
	}
	n.text = strings.TrimLeft(text.String(), blanks)
}

func (p *parser) stops() string {
	if p.blocks > 0 {
		return "&|<>)"
	}
	return "&|<>"
}

func (p *parser) token() string {
	var text strings.Builder
	p.rest = strings.TrimLeft(p.rest, delimiters)
	p.scan(&text, delimiters+p.stops())
	return text.String()
}

// scan copies text up to a stop that is neither quoted nor escaped. It keeps the quotes and drops the carets.
func (p *parser) scan(text *strings.Builder, stops string) {
	for quoted, previous := false, byte(' '); p.rest != ""; {
		c := p.rest[0]
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case strings.IndexByte(stops, c) >= 0:
			return
		case previous == ' ' && isDigit(c) && strings.HasPrefix(p.rest[1:], ">") && strings.Contains(stops, ">"):
			return
		case c == '^':
			if p.rest = p.rest[1:]; p.rest == "" {
				p.nextLine()
			}
			if p.rest == "" {
				return
			}
			c = p.rest[0]
		}
		text.WriteByte(c)
		previous, p.rest = c, p.rest[1:]
	}
}

func (p *parser) redirect(n *node) bool {
	start, stream := p.rest, byte('1')
	if p.rest = strings.TrimLeft(p.rest, blanks); p.rest != "" && isDigit(p.rest[0]) {
		stream, p.rest = p.rest[0], p.rest[1:]
	}
	r := redirect{access: word.Overwrite, stdout: stream == '1'}
	switch {
	case p.take(">&"), p.take("<&"):
		p.rest = strings.TrimLeft(p.rest, "0123456789")
		return true
	case p.take(">>"):
		r.access = word.Append
	case p.take("<"):
		r = redirect{access: word.Read}
	case !p.take(">"):
		p.rest = start
		return false
	}
	r.file = p.token()
	n.redirects = append(n.redirects, r)
	return true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func unquoted(text string) string { return strings.ReplaceAll(text, `"`, "") }
