package syntax

import "strings"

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
