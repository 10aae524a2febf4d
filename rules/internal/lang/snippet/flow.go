package snippet

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// run reads the statements of a span, and the functions that they name.
func (r *reader) run(s span) {
	for i := s.from; i < min(s.to, len(r.tokens)) && !r.isExhausted(); {
		r.work++
		if d := r.starting[i]; d != nil {
			if d.name == "" || d.isDecorated && r.isGiven(d.name) {
				r.enter(d, nil)
			}
			i = max(i+1, d.body.to)
		} else if r.tokens[i].kind == name {
			i = max(i+1, r.statement(i))
		} else {
			i++
		}
	}
}

// statement reads what the name at a position starts. It returns where to go on, if it has dealt with more than that.
func (r *reader) statement(i int) int {
	r.position, r.line = i+1, int(r.tokens[i].line)
	next, isMember := r.at(i+1), r.at(i-1).is(".")
	switch spelled := r.tokens[i].value; {
	case spelled == "exports" && next.is("="), spelled == "export" && next.is("{"):
		if r.starting[i+2] == nil {
			return r.find(i, ";\n") // to export a function is not to call it
		}
	case next.is("=") || next.spells("+="):
		r.assignment(i)
	case next.is(":") && (r.at(i-1).is("{,") || r.startsLine(i)):
		r.annotated(i)
	case isMember:
		r.call(i)
	case spelled == "if", spelled == "elif", spelled == "elsif", spelled == "elseif":
		return r.branch(i)
	case spelled == "switch", spelled == "match" && r.startsLine(i):
		r.switchesOnArguments = r.expression().fromArguments
	case spelled == "case":
		return r.label(i)
	case spelled == "for", spelled == "foreach":
		return r.loop(i)
	case spelled == "as" && r.language == Python:
		r.alias(i)
	case spelled == "global":
		r.globals = append(r.globals, next.value)
	case isDeclaration(spelled) && next.is("([{"):
		r.unpack(r.within(i+1), r.after(i+1)+1)
	default:
		r.call(i)
	}
	return 0
}

// call reads the use of a name, which is the program's own function or else a library's.
func (r *reader) call(i int) {
	isMember, isOwn := r.at(i-1).is("."), false
	for _, d := range r.named[r.tokens[i].value] {
		r.work++
		if r.canMean(d, isMember) {
			r.position, isOwn = i+1, !isMember
			r.enter(d, r.arguments())
		}
	}
	if r.position, r.line = i+1, int(r.tokens[i].line); !isOwn {
		r.libraryCall(i)
	}
}

func (r *reader) canMean(d *definition, isMember bool) bool {
	switch {
	case r.language == Ruby || r.language == Perl:
		return true
	case d.outer.isClass && len(d.outer.runs) == 0:
		return false
	case isMember:
		return d.isMember
	}
	holder := r.holderOf(d.name)
	return !d.isMember && (holder == nil || holder == d.outer)
}

// enter runs a definition with variables of its own, once for each list of arguments.
func (r *reader) enter(d *definition, args []value) {
	const mostRuns, deepest = 64, 64
	var key strings.Builder
	for _, arg := range args {
		key.WriteString(strings.Join(arg.words, "\x00") + "\x00")
	}
	// A second run adds little, so it gets only work that is to spare.
	isEnough := len(d.runs) >= mostRuns || len(d.runs) > 0 && r.work > maxWork/4
	if d.isRunning || isEnough || r.calls >= deepest || slices.Contains(d.runs, key.String()) {
		return
	}
	caller := r.scope
	d.runs, d.variables, d.isRunning = append(d.runs, key.String()), map[string]value{}, true
	r.scope, r.calls = d, r.calls+1
	r.bindParameters(d, args)
	r.run(d.body)
	for _, member := range d.members {
		if d.isClass && member.isImplied() {
			r.enter(member, args)
		}
	}
	r.scope, r.calls, d.isRunning = caller, r.calls-1, false
}

func (r *reader) bindParameters(d *definition, args []value) {
	r.forget(d.parameters)
	positional := slices.DeleteFunc(slices.Clone(args), func(arg value) bool { return arg.keyword != "" })
	for i := d.parameters.from; i < d.parameters.to; i = r.find(i, ",") + 1 {
		parameter := r.at(i)
		if parameter.isName("self cls") {
			continue
		} else if parameter.kind != name {
			return
		}
		if named, ok := keyword(args, parameter.value); ok {
			named.keyword = ""
			d.variables[parameter.value] = named
		} else if len(positional) > 0 {
			d.variables[parameter.value], positional = positional[0], positional[1:]
		}
	}
}

// forget makes the names in a span local variables whose values are not known.
func (r *reader) forget(s span) {
	for i := s.from; i < s.to; i++ {
		if r.work++; r.at(i).kind == name && !r.at(i-1).is(".:=") {
			r.scope.variables[r.at(i).value] = str(Unknown)
		}
	}
}

// holderOf returns the innermost definition that has a variable, or nil.
func (r *reader) holderOf(variable string) *definition {
	for d := r.scope; d != nil; d = d.outer {
		if _, has := d.variables[variable]; has {
			return d
		}
		r.work++
	}
	return nil
}

func isDeclaration(spelled string) bool { return word.Listed("const let var my", spelled) }

func (r *reader) assignment(i int) {
	variable, before := r.tokens[i].value, r.at(i-1)
	if r.tokens[i].inside == '(' && !isDeclaration(before.value) {
		return // a keyword argument
	}
	if before.is(",") && r.language != JavaScript {
		first := i
		for r.at(first-1).is(",") && r.at(first-2).kind == name {
			first -= 2
		}
		r.forget(span{first, i + 1})
		return
	}
	if before.is(":") && r.at(i-2).kind == name && !r.at(i-2).isName("else try finally") {
		return // it is the type of an annotated variable
	}
	r.position = i + 2
	assigned := r.expression()
	if r.at(i + 1).spells("+=") {
		assigned = concatenate(r.evaluate(span{i, i + 1}), assigned)
	}
	holder := r.scope
	switch reachesOut := r.language == JavaScript || r.language == Perl; {
	case before.is(".") && !r.at(i-2).isName("self this $this"):
		return
	case before.is(".") || r.scope.isClass:
		holder, variable = &r.program, "."+variable
	case slices.Contains(r.globals, variable):
		holder = &r.program
	case reachesOut && !isDeclaration(before.value) && r.holderOf(variable) != nil:
		holder = r.holderOf(variable)
	}
	holder.variables[variable] = assigned
}

// annotated reads `name: Type = value`. Any other name before a colon is a key.
func (r *reader) annotated(i int) {
	equals := r.find(i, "=,;\n")
	if r.startsLine(i) && r.at(equals).is("=") && !r.tokens[i].isName("else try finally") {
		r.position = equals + 1
		r.scope.variables[r.tokens[i].value] = r.expression()
	}
}

// unpack gives several variables the items of the value at a position.
func (r *reader) unpack(variables span, position int) {
	r.position = position
	list := r.expression()
	r.forget(variables)
	for i, index := variables.from, 0; i < variables.to; i, index = r.find(i, ",")+1, index+1 {
		if r.at(i).kind == name && r.at(variables.from-1).is("[(") && r.at(position-1).is("=") {
			r.scope.variables[r.at(i).value] = list.item(index)
		}
	}
}

// alias reads `with VALUE as name`.
func (r *reader) alias(i int) {
	start := i - 1
	if r.at(start).is(")") {
		start = int(r.at(start).partner) - 1
	} else if r.at(start-1).isName("import") || r.at(start-1).is(",.") {
		return
	}
	if chain := r.chainBefore(start); len(chain) > 0 {
		start = chain[0].position
	}
	r.scope.variables[r.at(i+1).value] = r.evaluate(span{start, i})
}

// block returns the head and the body of the compound statement at a position.
func (r *reader) block(i int) (head, body span) {
	switch {
	case r.language == Python && r.startsLine(i):
		colon := r.find(i, ":\n")
		return span{i + 1, colon}, span{colon + 1, r.indentedEnd(i)}
	case r.language == Ruby && r.startsLine(i):
		end := r.find(i, "\n")
		return span{i + 1, end}, span{end, r.indentedEnd(i)}
	case r.language == Python, r.language == Ruby, !r.at(i + 1).is("("):
		return span{}, span{}
	case r.at(r.after(i + 1)).is("{"):
		return r.within(i + 1), r.within(r.after(i + 1))
	}
	return r.within(i + 1), span{r.after(i + 1), r.find(i, ";\n")}
}

// loop runs a body once for each item of a short list, and returns its end. In any other loop the item is not known.
func (r *reader) loop(i int) int {
	const mostItems = 16
	head, body := r.block(i)
	in := i + 1
	for in < i+mostItems && !r.at(in).isName("in of as") && !r.at(in).is("=;\n") {
		in++
	}
	if r.at(in).spells("as") {
		r.forget(span{in + 1, head.to})
		return 0
	}
	list := r.evaluate(span{in + 1, head.to})
	r.forget(span{i + 1, in})
	isSimple := r.at(in).isName("in of") && !r.at(in-2).is(",") && r.at(in-1).kind == name
	if !isSimple || !list.isList || len(list.words) == 0 || len(list.words) > mostItems || r.work > maxWork/4 {
		return 0
	}
	r.run(span{in + 1, head.to})
	for index := range list.words {
		r.scope.variables[r.at(in-1).value] = list.item(index)
		r.run(body)
	}
	return body.to
}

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
	return word.MatchAny("constructor initialize run call __*", d.name)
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
