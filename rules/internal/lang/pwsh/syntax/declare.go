package syntax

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
