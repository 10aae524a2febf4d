package syntax

import (
	"strconv"
	"strings"
)

// statements reads up to the closer, which it leaves.
func (p *parser) statements(closer rune) []Node {
	if p.broken {
		return nil
	}
	defer p.commas(true)()
	var list []Node
	for c := p.separators(); c != closer && c != eof; c = p.separators() {
		statement := p.statement()
		list = append(list, statement)
		// A trailing & runs the statement as a job, and ends it.
		if c := p.space(); !p.eat('&') && !endsCommand(c) && !endsInBrace(statement) {
			p.fail("unexpected " + strconv.QuoteRune(c))
		}
		if p.broken {
			p.resume(closer)
		}
	}
	return list
}

// endsInBrace reports whether another statement may follow with no separator.
func endsInBrace(statement Node) bool {
	switch statement := statement.(type) {
	case *Assign:
		return endsInBrace(statement.Value)
	case *If, *Foreach, *Loop, *Switch, *Try, *Function, *Class:
		return true
	}
	return false
}

func (p *parser) blockUntil(closer rune) *Block {
	block := &Block{Statements: p.statements(closer)}
	p.expect(closer)
	return block
}

func (p *parser) block() *Block {
	p.expect('{')
	return p.blockUntil('}')
}

func (p *parser) statement() Node {
	p.enter()
	defer p.leave()
	start := p.pos
	if hasLabel := p.eat(':') && p.word() != ""; hasLabel {
		p.lines()
	}
	switch keyword := p.word(); keyword {
	case "if":
		return p.ifStatement()
	case "foreach":
		return p.foreach()
	case "for":
		return p.forLoop()
	case "while":
		return &Loop{Cond: p.parenthesized(), Body: p.block()}
	case "do":
		return p.doLoop()
	case "switch":
		return p.switchStatement()
	case "try":
		return p.try()
	case "trap":
		return &Try{Body: &Block{}, Catches: []*Block{p.handler()}}
	case "function", "filter":
		return p.function(keyword == "filter")
	case "class", "enum":
		return p.class()
	case "return", "throw", "exit", "break", "continue":
		jump := &Jump{Keyword: keyword}
		if c := p.space(); c == '&' || !endsCommand(c) {
			jump.Value = p.jumpValue(keyword)
		}
		return jump
	}
	p.pos = start
	return p.chain()
}

func (p *parser) jumpValue(keyword string) Node {
	if takesLabel := keyword == "break" || keyword == "continue"; takesLabel {
		return p.nameOr(p.unary)
	}
	return p.chain()
}

func (p *parser) ifStatement() Node {
	first := &If{Cond: p.parenthesized(), Then: p.block()}
	last := first
	for links := 1; p.keyword("elseif"); links++ {
		p.link(links)
		next := &If{Cond: p.parenthesized(), Then: p.block()}
		last.Else, last = next, next
	}
	if p.keyword("else") {
		last.Else = p.block()
	}
	return first
}

func (p *parser) declaredVariable() *Variable {
	if p.lines(); !p.atVariable() {
		p.fail("expected a variable")
	}
	return p.variable()
}

func (p *parser) foreach() Node {
	p.expect('(')
	loop := &Foreach{Var: p.declaredVariable()}
	if p.lines(); !strings.EqualFold(p.while(inName), "in") {
		p.fail("expected in")
	}
	p.lines()
	loop.In = p.chain()
	p.expect(')')
	loop.Body = p.block()
	return loop
}

func (p *parser) forLoop() Node {
	loop := &Loop{}
	p.expect('(')
	for _, part := range []*Node{&loop.Init, &loop.Cond, &loop.Step} {
		if c := p.lines(); c != ';' && c != ')' {
			*part = p.chain()
		}
		p.space()
		p.eat(';')
	}
	p.expect(')')
	loop.Body = p.block()
	return loop
}

func (p *parser) doLoop() Node {
	loop := &Loop{Body: p.block(), BodyFirst: true}
	switch {
	case p.keyword("while"):
		loop.Cond = p.parenthesized()
	case p.keyword("until"):
		loop.Cond = &Unary{Op: "-not", Value: blockOf(p.parenthesized())}
	default:
		p.fail("expected while or until")
	}
	return loop
}

func (p *parser) switchStatement() Node {
	statement := &Switch{}
	for p.lines() == '-' {
		option := p.switchOption()
		statement.Options = append(statement.Options, option)
		if option == "file" {
			p.lines()
			statement.Value = p.operand()
		}
	}
	if statement.Value == nil {
		statement.Value = p.parenthesized()
	}
	p.expect('{')
	for c := p.separators(); c != '}' && c != eof; c = p.separators() {
		var clause Case
		if !p.keyword("default") {
			clause.Match = p.operand()
		}
		clause.Body = p.block()
		statement.Cases = append(statement.Cases, clause)
	}
	p.expect('}')
	return statement
}

func (p *parser) switchOption() string {
	written := p.dashWord()[1:]
	for _, option := range []string{"regex", "wildcard", "exact", "casesensitive", "file"} {
		if strings.HasPrefix(option, written) {
			return option
		}
	}
	p.fail("expected an option of switch")
	return ""
}

func (p *parser) try() Node {
	statement := &Try{Body: p.block()}
	for p.keyword("catch") {
		statement.Catches = append(statement.Catches, p.handler())
	}
	if p.keyword("finally") {
		statement.Finally = p.block()
	} else if statement.Catches == nil {
		p.fail("expected catch or finally")
	}
	return statement
}

// handler reads what follows catch or trap.
func (p *parser) handler() *Block {
	for p.lines() == '[' {
		p.typeName()
		p.lines()
		p.eat(',')
	}
	return p.block()
}

func (p *parser) scriptBlock() *ScriptBlock {
	p.enter()
	defer p.leave()
	p.expect('{')
	script := p.script('}')
	p.expect('}')
	return script
}

func (p *parser) script(closer rune) *ScriptBlock {
	start, outerChecks := p.pos, p.checks
	p.checks = nil
	script := &ScriptBlock{}
	for p.keyword("using") {
		p.while(func(c rune) bool { return c != ';' && !isNewline(c) })
		p.separators()
	}
	for p.atAttribute() {
		p.typeName()
	}
	if p.opens("param", '(') {
		script.Params = p.params()
	}
	for named := true; named; {
		switch p.separators(); {
		case p.opens("begin", '{') || p.opens("dynamicparam", '{'):
			script.Begin = append(script.Begin, p.block().Statements...)
		case p.opens("process", '{'):
			script.Process = append(script.Process, p.block().Statements...)
		case p.opens("end", '{') || p.opens("clean", '{'):
			script.End = append(script.End, p.block().Statements...)
		default:
			named = false
		}
	}
	script.End = append(script.End, p.statements(closer)...)
	script.Begin, p.checks = append(p.checks, script.Begin...), outerChecks
	script.Source = p.src[start:p.pos]
	return script
}

// opens consumes the keyword if the bracket follows it. Otherwise the word is a command's name.
func (p *parser) opens(keyword string, bracket rune) bool {
	start := p.pos
	if p.keyword(keyword) && p.lines() == bracket {
		return true
	}
	if !p.broken {
		p.pos = start
	}
	return false
}

func (p *parser) atAttribute() bool {
	if p.lines() != '[' {
		return false
	}
	start := p.pos
	defer func() { p.pos = start }()
	p.next()
	p.while(isBlank)
	p.while(inTypeName)
	p.while(isBlank)
	return p.peek() == '('
}

// types reads the types and attributes before a declared name, and returns the last type.
func (p *parser) types() (last string) {
	for p.lines() == '[' {
		if name := p.typeName(); name != "" {
			last = name
		}
	}
	return last
}

func (p *parser) params() (params []Param) {
	p.list(func() {
		param := Param{Type: p.types(), Name: p.declaredVariable().Name}
		if p.lines(); p.eat('=') {
			p.lines()
			param.Default = p.expression()
		}
		params = append(params, param)
	})
	return params
}

func (p *parser) function(isFilter bool) Node {
	p.lines()
	function := &Function{Name: p.while(func(c rune) bool { return !endsWord(c) })}
	if function.Name == "" {
		p.fail("expected a name")
	}
	var params []Param
	if p.lines() == '(' {
		params = p.params()
	}
	body := p.scriptBlock()
	body.Params = append(params, body.Params...)
	if isFilter && body.Process == nil {
		body.Process, body.End = body.End, nil
	}
	function.Body = body
	return function
}

func (p *parser) class() Node {
	class := &Class{}
	p.while(func(c rune) bool { return inTypeName(c) || isOneOf(c, ":,[] \t") })
	p.expect('{')
	for c := p.separators(); c != '}' && c != eof; c = p.separators() {
		// Types, modifiers, the names of properties and the labels of an enum are all passed over alike.
		switch {
		case c == '[':
			p.typeName()
		case p.atVariable():
			p.variable()
		case p.eat('='):
			p.lines()
			class.Members = append(class.Members, p.expression())
		case startsName(c):
			if name := p.while(inName); p.space() == '(' {
				class.Members = append(class.Members, p.method(name))
			}
		default:
			p.fail("expected a member")
		}
	}
	p.expect('}')
	return class
}

func (p *parser) method(name string) Node {
	params := p.params()
	var baseArgs []Node
	if p.lines(); p.eat(':') && p.keyword("base") {
		p.list(func() { baseArgs = append(baseArgs, p.expression()) })
	}
	body := p.scriptBlock()
	body.Params, body.Begin = params, append(baseArgs, body.Begin...)
	return &Function{Name: name, Body: body}
}
