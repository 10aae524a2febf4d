package syntax

import (
	"slices"
	"strings"
	"unicode"
)

// atExpression tells an expression from a command, or from the end of one.
func (p *parser) atExpression() bool {
	start := p.pos
	defer func() { p.pos = start }()
	switch c := p.peek(); c {
	case '$':
		return p.atVariable() || p.ahead(1) == '('
	case '!':
		return !startsName(p.ahead(1))
	case '-':
		return p.unaryOperator() != ""
	default:
		return isOneOf(c, `({['"@,+`) || p.number() != "" && !isOneOf(p.peek(), "?:")
	}
}

func (p *parser) expression() Node {
	cond := p.binary(1)
	if p.space() != '?' || p.at("??") {
		return cond
	}
	p.enter()
	defer p.leave()
	p.next()
	p.lines()
	then := p.expression()
	p.expect(':')
	p.lines()
	return &If{Cond: cond, Then: blockOf(then), Else: blockOf(p.expression())}
}

func blockOf(node Node) *Block { return &Block{Statements: []Node{node}} }

func arrayOf(elements []Node) Node {
	if len(elements) == 1 {
		return elements[0]
	}
	return &Array{Elements: elements}
}

// precedence is 0 for what is no binary operator.
func precedence(op string) int {
	switch op {
	case "-and", "-or", "-xor":
		return 1
	case "-band", "-bor", "-bxor":
		return 2
	case "-is", "-isnot", "-as", "-join", "-shl", "-shr", "-in":
		return 3
	case "??":
		return 4
	case "+", "-":
		return 5
	case "*", "/", "%":
		return 6
	case "-f":
		return 7
	case "..":
		return 8
	}
	for _, prefix := range []string{"-", "-i", "-c"} {
		switch strings.TrimPrefix(op, prefix) {
		case "eq", "ne", "ge", "gt", "le", "lt", "like", "notlike", "match", "notmatch", "replace", "contains",
			"notcontains", "in", "notin", "split":
			return 3
		}
	}
	return 0
}

// dashWord consumes a dash and the letters after it.
func (p *parser) dashWord() string {
	p.next()
	return "-" + strings.ToLower(p.while(unicode.IsLetter))
}

func (p *parser) binaryOperator() string {
	if p.peek() == '-' && unicode.IsLetter(p.ahead(1)) {
		return p.dashWord()
	}
	op := p.eatAny("??", "..", "+", "-", "*", "/", "%")
	if assignsOrRedirects := p.peek() == '=' || p.peek() == '>'; assignsOrRedirects {
		return ""
	}
	return op
}

func (p *parser) binary(lowest int) Node {
	left := p.array()
	for links := 1; !endsCommand(p.space()); links++ {
		start := p.pos
		op := p.binaryOperator()
		if precedence(op) < lowest {
			p.pos = start
			break
		}
		p.link(links)
		p.lines()
		left = &Binary{Left: left, Op: op, Right: p.binary(precedence(op) + 1)}
	}
	return left
}

func (p *parser) array() Node {
	elements := []Node{p.unary()}
	for !p.noComma && p.space() == ',' {
		p.next()
		p.lines()
		elements = append(elements, p.unary())
	}
	return arrayOf(elements)
}

func (p *parser) unaryOperator() string {
	if p.eat('!') {
		return "-not"
	}
	if p.peek() != '-' || !unicode.IsLetter(p.ahead(1)) {
		return p.eatAny("++", "--", "+", "-", ",")
	}
	start := p.pos
	if op := p.dashWord(); op == "-not" || op == "-bnot" || op == "-split" || op == "-join" {
		return op
	}
	p.pos = start
	return ""
}

func (p *parser) unary() Node {
	p.enter()
	defer p.leave()
	if op := p.unaryOperator(); op != "" {
		if p.lines(); op == "," {
			return &Array{Elements: []Node{p.unary()}}
		}
		return &Unary{Op: op, Value: p.unary()}
	}
	if p.peek() == '[' {
		return p.typed()
	}
	value := p.postfix(p.primary(), false)
	p.space()
	if op := p.eatAny("++", "--"); op != "" {
		return &Unary{Op: op, Value: value}
	}
	return value
}

// typed reads what starts with a type or an attribute.
func (p *parser) typed() Node {
	name := p.typeName()
	if name == "" {
		p.lines()
		return p.unary()
	}
	if p.space() != ',' && p.atExpression() && !p.at("+=") && !p.at("-=") {
		return &Cast{Type: name, Value: p.unary()}
	}
	return p.postfix(&Type{Name: name}, false)
}

func inTypeName(c rune) bool { return inName(c) || isOneOf(c, ".`+#\\") }

// typeName reads `[Name]`. For an attribute, `[Name(…)]`, it returns "".
func (p *parser) typeName() string {
	p.next()
	p.lines()
	start := p.pos
	if p.while(inTypeName) == "" {
		p.fail("expected a type")
	}
	if p.space() == '(' {
		p.list(p.attributeArgument)
		p.expect(']')
		return ""
	}
	open := 1
	p.while(func(c rune) bool {
		switch c {
		case '[':
			open++
		case ']':
			open--
		}
		return open > 0 && (inTypeName(c) || isOneOf(c, "[], \t="))
	})
	name := strings.ToLower(strings.TrimSpace(p.src[start:p.pos]))
	p.expect(']')
	return strings.TrimPrefix(name, "system.")
}

func (p *parser) attributeArgument() {
	if startsName(p.peek()) {
		p.while(inName)
		if p.lines(); !p.eat('=') {
			return
		}
		p.lines()
	}
	if check, isScript := p.expression().(*ScriptBlock); isScript {
		p.checks = append(p.checks, &Block{Statements: slices.Concat(check.Begin, check.Process, check.End)})
	}
}

// list reads items between parentheses and commas.
func (p *parser) list(item func()) {
	defer p.commas(false)()
	p.expect('(')
	for more := p.lines() != ')'; more; more = p.eat(',') {
		p.lines()
		item()
		p.lines()
	}
	p.expect(')')
}

// commas says whether commas make arrays, until the function that it returns is called.
func (p *parser) commas(makeArrays bool) (restore func()) {
	before := p.noComma
	p.noComma = !makeArrays
	return func() { p.noComma = before }
}

func (p *parser) primary() Node {
	switch c := p.peek(); {
	case p.atVariable():
		return p.variable()
	case isQuote(c):
		var t text
		p.quoted(&t)
		return t.node(false)
	case c == '(':
		return blockOf(p.parenthesized())
	case c == '{':
		return p.scriptBlock()
	case p.eatAny("$(") != "":
		return p.blockUntil(')')
	case p.eatAny("@(") != "":
		return &Unary{Op: "@", Value: p.blockUntil(')')}
	case p.eatAny("@{") != "":
		return p.hashtable()
	case c == '@' && isQuote(p.ahead(1)):
		return p.hereString()
	}
	if number := p.number(); number != "" {
		return &Number{Text: number}
	}
	return p.missing("an expression")
}

func (p *parser) parenthesized() Node {
	defer p.commas(true)()
	p.expect('(')
	p.lines()
	p.enter()
	defer p.leave()
	inner := p.chain()
	p.space()
	p.eat('&')
	p.expect(')')
	return inner
}

// number consumes a number, unless it is only the start of a word such as 7z.
func (p *parser) number() string {
	start := p.pos
	if p.eatAny("0x", "0X", "0b", "0B") != "" {
		p.while(func(c rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, c) })
	} else {
		digits := p.while(isDigit)
		if !p.at("..") && p.eat('.') {
			digits += p.while(isDigit)
		}
		if digits == "" {
			p.pos = start
			return ""
		}
		if p.eatAny("e+", "e-", "e", "E+", "E-", "E") != "" {
			p.while(isDigit)
		}
	}
	suffix := strings.ToLower(p.while(unicode.IsLetter))
	if n := len(suffix) - 2; n >= 0 && suffix[n+1] == 'b' && isOneOf(rune(suffix[n]), "kmgtp") {
		suffix = suffix[:n]
	}
	switch suffix {
	case "", "d", "l", "n", "s", "u", "y", "ul", "us", "uy":
		if c := p.peek(); endsWord(c) || isOneOf(c, "!#%*+-./<=>]?:") {
			return p.src[start:p.pos]
		}
	}
	p.pos = start
	return ""
}

func (p *parser) hashtable() Node {
	defer p.commas(true)()
	table := &Hashtable{}
	for c := p.separators(); c != '}' && c != eof; c = p.separators() {
		key := p.nameOr(p.unary)
		p.expect('=')
		p.lines()
		table.Entries = append(table.Entries, Entry{Key: key, Value: p.statement()})
	}
	p.expect('}')
	return table
}

func (p *parser) nameOr(other func() Node) Node {
	if startsName(p.peek()) {
		return &String{Value: p.while(inName), Bare: true}
	}
	return other()
}

// postfix reads the members and indexes that touch a value.
func (p *parser) postfix(value Node, inCommand bool) Node {
	for links := 1; ; links++ {
		p.link(links)
		start := p.pos
		op := p.eatAny("..", ".", "?.", "::", "[", "?[")
		switch isBare := p.peek() == eof || unicode.IsSpace(p.peek()); {
		case op == "[" || op == "?[":
			value = &Index{Of: value, At: p.index()}
		case op == "", op == "..", inCommand && isBare:
			p.pos = start
			return value
		default:
			value = p.member(value, op == "::")
		}
	}
}

func (p *parser) index() Node {
	defer p.commas(true)()
	p.lines()
	at := p.expression()
	p.expect(']')
	return at
}

func (p *parser) member(of Node, static bool) Node {
	p.lines()
	member := &Member{Of: of, Static: static, Name: p.nameOr(p.primary)}
	if isGeneric := p.peek() == '[' && startsName(p.ahead(1)); isGeneric {
		p.enter()
		p.typeName()
		p.leave()
	}
	switch p.peek() {
	case '(':
		member.Call = true
		p.list(func() { member.Args = append(member.Args, p.expression()) })
	case '{':
		member.Call, member.Args = true, []Node{p.scriptBlock()}
	}
	return member
}
