package sh

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/word"
)

// An assignment is NAME=value or one of its kin, expanded and not yet made.
type assignment struct {
	name, index string
	values      []Word
	isList      bool
	appends     bool
	isNaked     bool // a name alone, as a declaration takes it
}

func (e *expander) expandAssignment(node *syntax.Assign) assignment {
	set := assignment{name: node.Name.Value, appends: node.Append, isNaked: node.Naked}
	if node.Index != nil {
		e.arithmetic(node.Index)
		set.index = e.nodeText(node.Index)
	}
	if set.isList = node.Array != nil; !set.isList {
		set.values = []Word{e.assignedText(node.Value)}
		return set
	}
	for _, element := range node.Array.Elems {
		if e.arithmetic(element.Index); element.Index != nil {
			e.Gap(elementGap)
		}
		if element.Value != nil {
			set.values = append(set.values, e.fields(element.Value)...)
		}
	}
	return set
}

// assignedText expands the right side of an assignment, where a ~ counts after a colon too.
func (e *expander) assignedText(w *syntax.Word) Word {
	if w == nil {
		return Word{}
	}
	var pieces []Word
	piece := &syntax.Word{}
	for _, part := range w.Parts {
		for lit, ok := part.(*syntax.Lit); ok; lit, ok = part.(*syntax.Lit) {
			before, after, found := strings.Cut(lit.Value, ":~")
			if !found || strings.HasSuffix(before, `\`) {
				break
			}
			piece.Parts = append(piece.Parts, &syntax.Lit{Value: before})
			pieces, piece = append(pieces, e.text(piece)), &syntax.Word{}
			part = &syntax.Lit{Value: "~" + after}
		}
		piece.Parts = append(piece.Parts, part)
	}
	return word.Join(":", append(pieces, e.text(piece))...)
}

// parseAssignment reads an argument that has been expanded already.
func parseAssignment(w Word) assignment {
	target, _, assigns := strings.Cut(w.Text, "=")
	set := assignment{values: []Word{w.Tail(min(len(target)+1, len(w.Text)))}, isNaked: !assigns}
	target, set.appends = strings.CutSuffix(target, "+")
	set.name, set.index, _ = strings.Cut(strings.TrimSuffix(target, "]"), "[")
	return set
}

// assign sets a variable, or an element of one, that a builtin or an expansion names.
func (e *expander) assign(target string, value Word) {
	set := parseAssignment(word.Literal(target))
	set.values = []Word{value}
	e.apply(set)
}

const elementGap = "an assignment to an array element"

// apply makes an assignment.
func (e *expander) apply(set assignment) {
	name := e.state.referent(set.name)
	v := e.variable(name)
	if v.has(readOnly) {
		return
	}
	addsItem := set.isList || e.scope.Zsh && v.isList && set.index == ""
	e.Spend(len(v.values) / interp.ItemsPerStep)
	switch {
	case set.appends && addsItem:
		v.values, v.isList = slices.Concat(v.values, set.values), true
	case set.isList:
		v.values, v.isList = set.values, true
	default:
		e.setElement(&v, name, set)
	}
	if v.isList && e.scope.Zsh {
		v.exported = false
	}
	e.store(name, v)
}

// setElement gives one value to a variable. Without an index, bash takes an array's first
// element to be meant, and zsh replaces the array.
func (e *expander) setElement(v *variable, name string, set assignment) {
	i, isPlaced := 0, true
	if set.index != "" {
		e.Gap(elementGap)
		number, err := strconv.Atoi(set.index)
		if i = number; e.scope.Zsh {
			i--
		}
		isPlaced, v.isList = err == nil && 0 <= i && i <= len(v.values), true
	}
	value := set.values[0]
	if set.appends {
		value = word.Join("", append(e.element(e.lookup(name), i), value)...)
		e.SpendBytes(len(value.Text))
	}
	switch value = e.converted(v, value); {
	case set.index == "" && (e.scope.Zsh || !v.isList):
		v.values, v.isList = []Word{value}, false
	case !isPlaced:
		v.values = append(slices.Clip(v.values), value)
	case i < len(v.values) && !v.values[i].Splits && !v.values[i].Wild():
		v.values = slices.Replace(slices.Clone(v.values), i, i+1, value)
	default:
		v.values = slices.Insert(slices.Clone(v.values), i, value)
	}
}

// converted returns a value as a variable's attributes change it.
func (e *expander) converted(v *variable, value Word) Word {
	switch {
	case v.has(integer):
		e.operand(value)
		return word.Digits(value.String())
	case v.has(upperCase):
		return word.FromMarked(strings.ToUpper(value.Marked()), value.Holes)
	case v.has(lowerCase):
		return word.FromMarked(strings.ToLower(value.Marked()), value.Holes)
	}
	return value
}

// variable returns a copy of a variable, to be changed and stored.
// One that came from the environment stays exported.
func (e *expander) variable(name string) variable {
	v := variable{shell: e.state.shell}
	if old := e.state.get(name); old != nil && old.shell == v.shell {
		v = *old
	} else if old != nil {
		v.values, v.exported = old.values, true
	} else {
		_, v.exported = e.inherited(name)
	}
	v.exported = v.exported || e.state.allexport
	return v
}

// store binds a variable, and lists the assignment.
func (e *expander) store(name string, v variable) {
	e.Spend(4)
	value := word.Join(" ", v.values...)
	if e.scope.Zsh {
		evaluated := word.Listed(zshIntegers, name) && !value.Numeric()
		if evaluated || word.Listed(zshTables, name) {
			e.Gap("an assignment that zsh acts on")
		}
	}
	e.state = e.state.bind(name, &v)
	listed := interp.Assignment{Name: name, Value: value, Exported: v.exported}
	e.Assignments = append(e.Assignments, listed)
}

// export passes a value to the commands that follow, whatever the variable was before.
func (e *expander) export(name string, value Word) {
	e.store(name, variable{values: []Word{value}, exported: true, shell: e.state.shell})
}

// declarations are the builtins that take assignments as arguments. The last two are zsh's.
const declarations = "export local declare typeset readonly integer float"

// declaration expands all the arguments of export and its kin before it assigns any.
func (e *expander) declaration(node *syntax.DeclClause) {
	var sets []assignment
	for _, arg := range node.Args {
		if arg.Name == nil {
			sets = append(sets, e.declared(e.fields(arg.Value))...)
			continue
		}
		if arg.Value != nil && len(e.braces(arg.Value)) > 1 {
			e.Gap("braces in a declaration")
		}
		set := e.expandAssignment(arg)
		if set.isList && !e.scope.Zsh {
			// Only an array is assigned by bash as it is expanded.
			e.declare(node.Variant.Value, append(slices.Clip(sets[:countOptions(sets)]), set))
			set = assignment{name: set.name, isNaked: true}
		}
		sets = append(sets, set)
	}
	e.declare(node.Variant.Value, sets)
}

// declared reads the options and the assignments among a declaration's expanded arguments.
func (e *expander) declared(args []Word) (sets []assignment) {
	for _, arg := range args {
		if !isOption(arg.Text) {
			e.Gap("a computed variable name")
		}
		sets = append(sets, parseAssignment(arg))
	}
	return sets
}

func isOption(arg string) bool { return strings.IndexAny(arg, "-+") == 0 }

func countOptions(sets []assignment) (n int) {
	for n < len(sets) && isOption(sets[n].name) {
		n++
	}
	return n
}

func (e *expander) declare(builtin string, sets []assignment) {
	var on, off string
	for _, option := range sets[:countOptions(sets)] {
		if letters := strings.Trim(option.name, "-+"); option.name[0] == '-' {
			on += letters
		} else {
			off += letters
		}
	}
	if sets = sets[countOptions(sets):]; len(sets) == 0 && !strings.ContainsAny(on, "fF") {
		listVariables(e.scope)
	}
	isPlain := off == "" && (on == "" || builtin != "export" && strings.Trim(on, "xa") == "")
	if len(sets) == 0 || !isPlain || builtin == "readonly" {
		// It prints the environment, or gives a variable behaviour of its own.
		e.Gap("a declaration with attributes, or with no name")
	}
	inFunction := e.scope.function != nil
	if builtin == "local" && !inFunction && !e.scope.Zsh {
		return // bash refuses
	}
	if builtin == "export" && strings.Contains(on, "n") {
		on, off = "g", "x"
	} else {
		on += e.impliedOptions(builtin, on)
	}
	for _, set := range sets {
		function := e.state.get(functionKey(set.name))
		if function != nil && strings.Contains(on, "f") {
			shared := *function
			shared.exported = true
			e.state = e.state.bind(functionKey(set.name), &shared)
		} else if syntax.ValidName(set.name) {
			if inFunction && !strings.Contains(on, "g") {
				e.localize(set.name)
			}
			e.declareOne(set, on, off)
		}
	}
}

// impliedOptions returns those with which declare would do the same as another builtin.
func (e *expander) impliedOptions(builtin, given string) string {
	switch {
	case builtin == "export":
		return "gx"
	case builtin == "readonly" && e.scope.Zsh:
		return "r"
	case builtin == "readonly":
		return "gr"
	case builtin == "integer" || builtin == "float":
		return "i"
	case builtin != "local" && e.scope.Zsh && strings.Contains(given, "x"):
		return "g"
	}
	return ""
}

// declareOne makes an assignment, and turns the variable's attributes on and off.
func (e *expander) declareOne(set assignment, on, off string) {
	if set.isNaked && on+off == "" {
		return
	}
	v := e.variable(set.name)
	if set.isNaked && e.state.get(set.name) == nil {
		v.values = e.lookup(set.name)
	}
	v.isList = v.isList || strings.ContainsAny(on, "aA")
	v.exported = (v.exported || strings.Contains(on, "x")) && !strings.Contains(off, "x")
	v.attributes = v.attributes&^attributesOf(off) | attributesOf(on)&^(readOnly|reference)
	if !set.isNaked {
		e.state = e.state.bind(set.name, new(v))
		e.apply(set)
		v = *e.state.get(set.name)
	}
	v.attributes |= attributesOf(on) // these two would have refused or diverted the value
	e.store(set.name, v)
}

// localize hides a variable until the running function returns.
func (e *expander) localize(name string) {
	call, outer := e.scope.function, e.variable(name)
	if outer.owner != call && !outer.has(readOnly) {
		call.locals = append(call.locals, name)
		local := variable{shell: outer.shell, owner: call, hidden: e.state.vars.find(name)}
		local.exported = outer.exported && !e.scope.Zsh
		e.state = e.state.bind(name, &local)
	}
}

func (e *expander) unset(cmd *Command) {
	args := word.ParseLeading("-f -v -n", cmd.Args)
	for _, operand := range args.Operands {
		target := parseAssignment(operand)
		if !args.Has("-n") {
			target.name = e.state.referent(target.name)
		}
		switch old := e.variable(target.name); {
		case args.Has("-f"):
			e.state = e.state.set(functionKey(target.name))
		case !syntax.ValidName(operand.Text):
			e.Gap("a computed variable name")
		case !old.has(readOnly):
			e.store(target.name, variable{shell: old.shell, owner: old.owner, hidden: old.hidden})
		}
	}
}
