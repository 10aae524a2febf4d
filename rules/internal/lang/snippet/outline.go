package snippet

import "strings"

// A span is the tokens from one position up to another.
type span struct{ from, to int }

// A definition is a function, a method or a class.
type definition struct {
	name             string // empty for a function that runs where it stands, as a callback does
	parameters, body span
	outer            *definition
	isClass          bool
	isMember         bool // it is reached after a dot
	isDecorated      bool

	members   []*definition
	variables map[string]value // of its latest run
	runs      []string         // the arguments of each
	isRunning bool
}

// isImplied reports whether a method runs when its class is used, though nothing names it.
func (d *definition) isImplied() bool {
	switch d.name {
	case "constructor", "initialize", "run", "call":
		return true
	}
	return strings.HasPrefix(d.name, "__")
}

func (r *reader) at(i int) token {
	if i < 0 || i >= len(r.tokens) {
		return token{}
	}
	return r.tokens[i]
}

// after returns the position behind a token, or behind all that a bracket holds.
func (r *reader) after(i int) int { return max(i, int(r.at(i).partner)) + 1 }

// within returns what the bracket at a position holds.
func (r *reader) within(i int) span { return span{i + 1, r.after(i) - 1} }

// find returns the position of the next of some symbols outside brackets, or of the end of the enclosing ones.
func (r *reader) find(i int, symbols string) int {
	for ; i < len(r.tokens) && !r.tokens[i].is(symbols) && !r.tokens[i].is(")]}"); i = r.after(i) {
		r.work++
	}
	return i
}

func (r *reader) startsLine(i int) bool { return i == 0 || r.at(i-1).is("\n") }

// indentedEnd returns the end of the lines that are indented below the one at a position.
func (r *reader) indentedEnd(i int) int {
	end := i
	for end < len(r.tokens) && (!r.tokens[end].is("\n") || r.at(end+1).indent > r.tokens[i].indent) {
		end++
	}
	r.work += (end - i) / 8
	return end
}

// outline finds the definitions.
func (r *reader) outline() {
	outer := &r.program
	for i := 0; i < len(r.tokens) && !r.isExhausted(); i++ {
		d := r.definitionAt(i)
		if d == nil {
			continue
		}
		for outer.outer != nil && outer.body.to <= i {
			outer = outer.outer
		}
		d.outer, d.isMember = outer, d.isMember || outer.isClass
		r.starting[i], outer.members, outer = d, append(outer.members, d), d
		if d.name != "" {
			r.named[d.name] = append(r.named[d.name], d)
		}
		i = max(i, d.body.from-1)
	}
}

func (r *reader) definitionAt(i int) *definition {
	t := r.tokens[i]
	switch {
	case t.kind != name && !t.is("("), r.at(i - 1).is("."):
		return nil
	case r.language == Python || r.language == Ruby:
		return r.indentedDefinition(i)
	case t.value == "class" && r.at(i+1).kind == name:
		return &definition{name: r.at(i + 1).value, isClass: true, body: span{i + 2, r.after(r.find(i, "{;"))}}
	case t.value == "function", t.value == "sub" && r.language == Perl:
		return r.keywordFunction(i)
	case r.language != JavaScript:
		return nil
	case r.at(r.after(i)).spells("=>"):
		d, body := &definition{parameters: span{i, i + 1}}, r.after(i)+1
		if t.is("(") {
			d.parameters = r.within(i)
		}
		if r.at(body).is("\n") {
			body++
		}
		d.body = span{body, r.find(body, ",;\n")}
		return r.nameByAssignment(d, i)
	case t.inside == '{' && r.at(i+1).is("(") && r.at(r.after(i+1)).is("{"):
		if t.kind == name && !t.isName("if for while switch catch with await") {
			body := r.within(r.after(i + 1))
			return &definition{name: t.value, isMember: true, parameters: r.within(i + 1), body: body}
		}
	}
	return nil
}

func (r *reader) indentedDefinition(i int) *definition {
	isClass := r.tokens[i].value == "class" && r.language == Python
	if r.tokens[i].value != "def" && !isClass {
		return nil
	}
	named := i + 1
	if r.at(named + 1).is(".") {
		named += 2 // def self.name
	}
	d := &definition{name: r.at(named).value, isClass: isClass, body: span{named + 1, r.indentedEnd(i)}}
	if r.at(named+1).is("!?") && r.language == Ruby {
		d.body.from++
	}
	if r.at(d.body.from).is("(") && !isClass {
		d.parameters, d.body.from = r.within(d.body.from), r.after(d.body.from)
	}
	for j, lineEnd := i, r.find(i, "\n"); r.language == Ruby && j < lineEnd; j++ {
		if r.tokens[j].spells("end") {
			d.body.to = j
			break
		}
	}
	for j := i - 1; j >= 0 && r.tokens[j].line >= r.tokens[i].line-1 && j > i-longestExpression; j-- {
		d.isDecorated = d.isDecorated || r.tokens[j].is("@") && r.startsLine(j)
	}
	return d
}

func (r *reader) keywordFunction(i int) *definition {
	d, open := &definition{}, r.find(i, "{;")
	if !r.at(open).is("{") {
		return nil
	}
	if parameters := r.find(i, "({"); parameters < open {
		d.parameters = r.within(parameters)
	}
	d.body = r.within(open)
	isOperand := r.tokens[i].inside == '(' || r.tokens[i].inside == '['
	if r.at(i+1).kind == name && !isOperand {
		d.name = r.at(i + 1).value
	}
	return r.nameByAssignment(d, i)
}

// nameByAssignment names the function at a position after the variable or the property that gets it.
func (r *reader) nameByAssignment(d *definition, i int) *definition {
	if r.at(i - 1).spells("async") {
		i--
	}
	isHandler := r.at(i-1).is(":") && strings.HasPrefix(r.at(i-2).value, "on")
	if r.at(i-1).is("=:") && r.at(i-2).kind == name && !isHandler {
		d.name, d.isMember = r.at(i-2).value, r.at(i-1).is(":") || r.at(i-3).is(".")
	}
	return d
}

// A link is one name of a chain such as a.b(c).d, with its arguments if it is called.
type link struct {
	name      string
	position  int
	isCalled  bool
	arguments span
}

// chainBefore returns the links that lead to the name at a position, from the first on.
func (r *reader) chainBefore(i int) []link {
	const longest = 12
	var chain []link
	for r.at(i-1).is(".") && len(chain) < longest {
		var l link
		for i -= 2; r.at(i).is(")]") && int(r.at(i).partner) < i; i = int(r.at(i).partner) - 1 {
			l.isCalled, l.arguments = true, r.within(int(r.at(i).partner))
		}
		if r.at(i).kind != name || r.at(i).isName("await return") {
			return append([]link{{position: i + 1}}, chain...)
		}
		l.name, l.position = r.at(i).value, i
		chain = append([]link{l}, chain...)
	}
	return chain
}

// receiverOf evaluates what stands before the dot of the name at a position.
func (r *reader) receiverOf(i int) value {
	if chain := r.chainBefore(i); len(chain) > 0 {
		return r.evaluate(span{chain[0].position, i - 1})
	}
	return str(Unknown)
}

// spelling returns tokens as they are written, without white space, and with a quote for each string.
func (r *reader) spelling(s span) string {
	const longest = 40
	var spelled strings.Builder
	for i := s.from; i < min(s.to, s.from+longest); i++ {
		if t := r.at(i); t.kind == text {
			spelled.WriteByte('"')
		} else if !t.is("\n") {
			spelled.WriteString(t.value)
		}
	}
	return spelled.String()
}
