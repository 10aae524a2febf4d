package syntax

import (
	"strconv"
	"strings"
)

// chain reads pipelines joined by && and ||, or an assignment.
func (p *parser) chain() Node {
	left := p.pipeline()
	for links := 1; ; links++ {
		p.space()
		op := p.eatAny("&&", "||")
		if op == "" {
			return left
		}
		p.link(links)
		p.lines()
		left = &Chain{Left: left, Op: op, Right: p.pipeline()}
	}
}

func (p *parser) pipeline() Node {
	start := p.pos
	var first Stage
	if p.atExpression() {
		first.Node = p.expression()
		p.space()
		if op := p.eatAny("=", "+=", "-=", "*=", "/=", "%=", "??="); op != "" {
			p.lines()
			return &Assign{Target: first.Node, Op: op, Value: p.statement()}
		}
		for p.redirect(&first) {
			p.space()
		}
	} else {
		first = p.command()
	}
	stages := []Stage{first}
	for p.pipe() {
		p.lines()
		stages = append(stages, p.command())
	}
	if _, isCommand := first.Node.(*Command); !isCommand && len(stages) == 1 && first.Redirects == nil {
		return first.Node
	}
	return &Pipeline{Stages: stages, Source: strings.TrimSpace(p.src[start:p.pos]), Offset: start}
}

// pipe consumes a `|`, which may start a later line.
func (p *parser) pipe() bool {
	start := p.pos
	if p.lines() == '|' && !p.at("||") {
		return p.eat('|')
	}
	if !p.broken {
		p.pos = start
	}
	return false
}

func (p *parser) command() Stage {
	start := p.pos
	command := &Command{Offset: start}
	stage := Stage{Node: command}
	dotSources := p.peek() == '.' && (endsWord(p.ahead(1)) || isOneOf(p.ahead(1), `$"'`))
	switch {
	case p.peek() == '&' || dotSources:
		command.Operator = p.next()
		p.space()
		command.Name = p.operand()
	case endsWord(p.peek()):
		command.Name = p.missing("a command")
	default:
		command.Name = p.bareWord()
	}
	end, operandsOnly := p.pos, false
	for ; !endsCommand(p.space()); end = p.pos {
		if !p.redirect(&stage) {
			arg := p.argument(operandsOnly)
			operandsOnly = operandsOnly || arg.Parameter == "--"
			command.Args = append(command.Args, arg)
		}
	}
	command.Source = p.src[start:end]
	return stage
}

func (p *parser) redirect(stage *Stage) bool {
	redirect := Redirect{Stream: '1'}
	if isOneOf(p.peek(), "123456*") && p.ahead(1) == '>' {
		redirect.Stream = p.next()[0]
	}
	if !p.eat('>') {
		return false
	}
	if redirect.Append = p.eat('>'); p.eatAny("&1", "&2") == "" {
		p.space()
		redirect.To = p.operand()
	}
	stage.Redirects = append(stage.Redirects, redirect)
	return true
}

func (p *parser) argument(operandsOnly bool) Arg {
	start := p.pos
	switch c, after := p.peek(), p.ahead(1); {
	case p.at("--%") && endsWord(p.ahead(3)):
		return Arg{Value: p.verbatim(), Verbatim: true}
	case c == '@' && inVariable(after):
		if variable := p.variable(); endsWord(p.peek()) {
			return Arg{Value: variable, Splat: true}
		}
	case c != '-' || operandsOnly:
	case after == '-' && endsWord(p.ahead(2)):
		return Arg{Parameter: p.eatAny("--")}
	case startsName(after) || after == '?':
		p.next()
		name := "-" + p.while(func(c rune) bool { return !endsWord(c) && !isOneOf(c, `.[:'"`) })
		if p.eat(':') {
			p.space()
			return Arg{Parameter: name, Value: p.operands()}
		}
		if !isQuote(p.peek()) {
			return Arg{Parameter: name}
		}
	}
	p.pos = start
	return Arg{Value: p.operands()}
}

// verbatim reads `--%` and what it covers.
func (p *parser) verbatim() Node {
	p.eatAny("--%")
	quoted := false
	value := p.while(func(c rune) bool {
		quoted = quoted != (c == '"')
		isOperator := c == '|' || p.at("&&")
		return !isNewline(c) && (quoted || !isOperator)
	})
	return &String{Value: strings.TrimSpace(value)}
}

// operands reads an operand, or several that commas make an array of.
func (p *parser) operands() Node {
	elements := []Node{p.operand()}
	for end := p.pos; ; end = p.pos {
		if p.space() != ',' {
			if !p.broken {
				p.pos = end
			}
			return arrayOf(elements)
		}
		p.next()
		p.lines()
		elements = append(elements, p.operand())
	}
}

func (p *parser) operand() Node {
	switch c := p.peek(); {
	case p.atVariable():
		start := p.pos
		variable := p.variable()
		if c := p.peek(); endsWord(c) || c == '.' || c == '[' || p.at("::") {
			return p.postfix(variable, true)
		}
		p.pos = start
	case isOneOf(c, `({'"`), p.at("$("), c == '@' && isOneOf(p.ahead(1), `({'"`):
		return p.postfix(p.primary(), true)
	case endsWord(c) || c == '<' || c == '>':
		return p.missing("an argument")
	}
	return p.bareWord()
}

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
