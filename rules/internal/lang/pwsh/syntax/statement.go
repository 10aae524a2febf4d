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
