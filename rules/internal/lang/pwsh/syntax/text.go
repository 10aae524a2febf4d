package syntax

import (
	"strconv"
	"strings"
)

// text collects the parts of a string or a bare word.
type text struct {
	parts   []Node
	literal strings.Builder
}

func (t *text) flush() {
	if t.literal.Len() > 0 {
		t.parts = append(t.parts, &String{Value: t.literal.String()})
		t.literal.Reset()
	}
}

func (t *text) add(part Node) {
	t.flush()
	t.parts = append(t.parts, part)
}

func (t *text) node(bare bool) Node {
	if t.parts == nil {
		return &String{Value: t.literal.String(), Bare: bare}
	}
	t.flush()
	return &Expandable{Parts: t.parts}
}

func isQuote(c rune) bool { return c == '\'' || c == '"' }

// bareWord reads an argument that starts without a quote.
func (p *parser) bareWord() Node {
	var t text
	bare := true
	for c := p.peek(); !endsWord(c); c = p.peek() {
		if isQuote(c) {
			p.quoted(&t)
			bare = false
		} else {
			p.piece(&t, '"', false)
		}
	}
	return t.node(bare)
}

func (p *parser) quoted(t *text) {
	quote := p.peek()
	p.next()
	for p.peek() != eof {
		if p.eat(quote) && p.peek() != quote {
			return
		}
		p.piece(t, quote, false)
	}
	p.fail("expected " + string(quote))
}

func (p *parser) hereString() Node {
	p.next()
	quote := p.peek()
	p.next()
	if p.while(isBlank); !isNewline(p.peek()) {
		return p.missing("a new line after the here-string's header")
	}
	var t text
	for header := p.pos; p.peek() != eof; {
		switch start := p.pos; {
		case !p.newline():
			p.piece(&t, quote, true)
		case p.eatAny(string(quote)+"@") != "":
			return t.node(false)
		case start != header:
			t.literal.WriteString(p.src[start:p.pos])
		}
	}
	return p.missing("the here-string's end")
}

// piece reads a character or, where the quote allows it, an escape or an expansion.
func (p *parser) piece(t *text, quote rune, inHereString bool) {
	switch expands := quote == '"'; {
	case expands && p.eat('`'):
		t.literal.WriteString(p.escape())
	case expands && p.at("$("):
		t.add(p.embedded(inHereString))
	case expands && p.atVariable():
		t.add(p.variable())
	default:
		t.literal.WriteString(p.next())
	}
}

func (p *parser) escape() string {
	if p.eatAny("u{") != "" {
		code, err := strconv.ParseUint(p.while(inName), 16, 21)
		if err != nil || !p.eat('}') {
			p.fail("expected a code point in `u{}")
		}
		return string(rune(code))
	}
	if i := strings.IndexRune("0abefnrtv", p.peek()); i >= 0 {
		p.next()
		return "\x00\a\b\x1b\f\n\r\t\v"[i : i+1]
	}
	if p.peek() == eof {
		return "`"
	}
	return p.next()
}

// embedded reads `$(…)` within text. PowerShell finds its end by counting parentheses, even quoted ones, and takes
// one level of escaping off its double quotes before it parses it.
func (p *parser) embedded(inHereString bool) Node {
	p.eatAny("$(")
	start := p.pos
	var code strings.Builder
	for open := 1; ; code.WriteString(p.next()) {
		switch c := p.peek(); {
		case c == eof:
			p.fail("expected )")
			return &Block{}
		case c == '(':
			open++
		case c == ')':
			open--
		case (c == '`' || c == '"') && !inHereString && p.ahead(1) == '"':
			p.next()
		}
		if open == 0 {
			break
		}
	}
	p.next()
	inner := parser{src: code.String(), depth: p.depth}
	// Each level reads its text again, so this kind of nesting counts for more.
	inner.depth += MaxNesting / 20
	block := &Block{Statements: inner.statements(eof)}
	block.Statements = append(inner.checks, block.Statements...)
	if inner.stopped || p.err == nil {
		p.err, p.errAt = inner.err, start+inner.errAt
		p.broken, p.stopped = inner.stopped, inner.stopped
	}
	return block
}

func inVariable(c rune) bool { return inName(c) || c == '?' }

func (p *parser) atVariable() bool {
	return p.peek() == '$' && (inVariable(p.ahead(1)) || isOneOf(p.ahead(1), "{$^:")) && !p.at("$::")
}

// variable reads `$name`, `${name}` or `@name`.
func (p *parser) variable() *Variable {
	p.next()
	var name strings.Builder
	switch {
	case isOneOf(p.peek(), "$^?"):
		name.WriteString(p.next())
	case p.eat('{'):
		for p.peek() != '}' && p.peek() != eof {
			if p.eat('`') {
				name.WriteString(p.escape())
			} else {
				name.WriteString(p.next())
			}
		}
		p.expect('}')
	default:
		for inVariable(p.peek()) || p.peek() == ':' && p.ahead(1) != ':' {
			name.WriteString(p.next())
		}
	}
	if scope, rest, found := strings.Cut(name.String(), ":"); found {
		return &Variable{Scope: strings.ToLower(scope), Name: rest}
	}
	return &Variable{Name: name.String()}
}
