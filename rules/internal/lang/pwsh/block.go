package pwsh

import (
	"maps"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
	"example.com/hookkit/rules/internal/word"
)

// An invocation is what a command, a function or a script block is given.
type invocation struct {
	args  []argument
	input value
}

// A runner runs a script block in some scope.
type runner func(reader, *syntax.ScriptBlock, invocation)

// A call is a script block that is running.
type call struct {
	block  *syntax.ScriptBlock
	caller *call
}

// runHere runs a block in the current scope, as a dot does.
func (r reader) runHere(block *syntax.ScriptBlock, in invocation) {
	r.enclosed(func(r reader) { r.enter(block, in) })
}

// runApart runs a block in a scope of its own, as & does.
func (r reader) runApart(block *syntax.ScriptBlock, in invocation) {
	changes := r.trial(func(r reader) { r.enter(block, in) })
	maps.DeleteFunc(changes, func(_ string, c change) bool { return !c.lasting })
	r.join(changes)
}

func (r reader) enter(block *syntax.ScriptBlock, in invocation) {
	// A second round sees what the first has passed on.
	const mostRounds = 2
	rounds := 0
	for active := r.calls; active != nil; active = active.caller {
		if active.block == block {
			rounds++
		}
	}
	if rounds >= mostRounds {
		r.shell.Gap("a function that calls itself")
		return
	}
	r.calls, r.testing, r.mustSucceed = &call{block, r.calls}, false, false
	r.shell.Nest(func() {
		rest := r.declare(block.Params, in)
		isPreview := func(arg argument) bool { return strings.EqualFold(arg.name, "-WhatIf") && !arg.attached }
		if slices.ContainsFunc(rest, isPreview) && obeysWhatIf(block) {
			r.shell.Gap("a script that is run with -WhatIf")
			return
		}
		r.with("args", asList(rest), func() { r.with("input", in.input, func() { r.stages(block, in.input) }) })
	})
}

func obeysWhatIf(block *syntax.ScriptBlock) bool {
	return strings.Contains(strings.ToLower(block.Source), "supportsshouldprocess")
}

func (r reader) stages(block *syntax.ScriptBlock, input value) {
	r.statements(block.Begin)
	if len(input.items) == 0 {
		r.statements(block.Process)
	} else if block.Process != nil {
		r.forEachInput(input, func(r reader) { r.statements(block.Process) })
	}
	r.statements(block.End)
}

// declare sets a block's parameters, and returns the arguments that are left.
func (r reader) declare(params []syntax.Param, in invocation) []argument {
	signature := make([]parameter, len(params))
	for i, param := range params {
		signature[i] = parameter{name: strings.ToLower(param.Name), isSwitch: param.Type == "switch"}
	}
	r.shell.Spend(len(params) * len(in.args))
	given, rest := bind(signature, in.args)
	for i, param := range params {
		v, isGiven := given[signature[i].name]
		switch {
		case isGiven:
		case param.Default != nil:
			v = r.evaluate(param.Default)
		case signature[i].isSwitch:
			v = boolean(false)
		case in.input.items != nil:
			v = something("$"+param.Name, in.input)
		default:
			v = text(word.Unknown(word.Hole{Kind: word.Unset, Source: "$" + param.Name}))
		}
		if param.Type != "" {
			v = r.cast(param.Type, v)
		}
		// Attributes, which are not read, may bind the arguments in another way.
		r.assignVariable(&syntax.Variable{Name: param.Name}, r.likely(v))
	}
	return rest
}

// runBlocksIn runs the script blocks that something unknown is given, which may call them with each input.
func (r reader) runBlocksIn(v, input value) {
	for _, it := range v.items {
		r.shell.Spend(1)
		for _, e := range it.entries {
			r.shell.Nest(func() { r.runBlocksIn(e.value, input) })
		}
		if it.block == nil {
			continue
		}
		each := input
		if len(each.items) == 0 {
			each = something("$_")
		}
		var unseen invocation
		for _, param := range it.block.Params {
			unseen.args = append(unseen.args, argument{value: something("$" + param.Name)})
		}
		r.perhaps(func(r reader) {
			r.capture(func(r reader) { r.forEachInput(each, func(r reader) { r.runHere(it.block, unseen) }) })
		})
	}
}

// A parameter is one that a function declares, or one of a cmdlet that the reader runs by itself.
type parameter struct {
	name      string // in lower case
	isSwitch  bool
	namedOnly bool
}

// bind gives the arguments to the parameters, by name or by a prefix of it and then by position.
func bind(signature []parameter, args []argument) (given map[string]value, rest []argument) {
	given = map[string]value{}
	var unnamed []argument
	for i := 0; i < len(args); i++ {
		arg := args[i]
		param, found := findParameter(signature, arg.name)
		switch {
		case !found:
			unnamed = append(unnamed, arg)
		case arg.attached:
			given[param.name] = arg.value
		case param.isSwitch:
			given[param.name] = boolean(true)
		case i+1 < len(args):
			i++
			given[param.name] = args[i].value
		}
	}
	for _, arg := range unnamed {
		free := slices.IndexFunc(signature, func(p parameter) bool {
			_, isGiven := given[p.name]
			return !isGiven && !p.isSwitch && !p.namedOnly
		})
		if arg.name != "" || free < 0 {
			rest = append(rest, arg)
		} else {
			given[signature[free].name] = arg.value
		}
	}
	return given, rest
}

func findParameter(signature []parameter, written string) (found parameter, ok bool) {
	name := strings.ToLower(strings.TrimPrefix(written, "-"))
	for _, param := range signature {
		if param.name == name {
			return param, true
		}
		if !ok && name != "" && strings.HasPrefix(param.name, name) {
			found, ok = param, true
		}
	}
	return found, ok
}

// signatureOf reads a list in which "name" may be given by position, "-name=" only by name, and "-name" is a switch.
func signatureOf(list string) (signature []parameter) {
	for field := range strings.FieldsSeq(list) {
		isNamed := field[0] == '-'
		isSwitch := isNamed && !strings.HasSuffix(field, "=")
		signature = append(signature, parameter{strings.Trim(field, "-="), isSwitch, isNamed})
	}
	return signature
}

// parameters binds a cmdlet's arguments, and returns the operands that are left.
func (r reader) parameters(list string, args []argument) (given map[string]value, operands value) {
	given, rest := bind(signatureOf(list+" -erroraction= -ea="), args)
	if slices.ContainsFunc(rest, func(arg argument) bool { return arg.name != "" }) {
		r.shell.Gap("a parameter that is not known")
	}
	return given, asList(rest)
}

// asList returns arguments as $args holds them.
func asList(args []argument) value {
	list := value{shape: array}
	for _, arg := range args {
		if arg.name != "" {
			list.items = append(list.items, item{Word: word.Literal(arg.name), kind: parameterName})
		}
		list.items = append(list.items, arg.value.items...)
	}
	return list
}

// firstGiven returns the value of a parameter that has several names.
func firstGiven(given map[string]value, names string) (value, bool) {
	for name := range strings.FieldsSeq(names) {
		if v, ok := given[name]; ok {
			return v, true
		}
	}
	return value{}, false
}
