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
