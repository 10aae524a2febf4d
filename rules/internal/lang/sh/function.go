package sh

import "mvdan.cc/sh/v3/syntax"

// A frame is one call of a function.
type frame struct {
	name     string
	caller   *frame
	locals   []string
	returned states
}

// FunctionGap is the one gap that hides no command, since every call of the function is followed.
const FunctionGap = "a function definition"

func functionKey(name string) string { return name + "()" }

func (a *analyzer) define(sc scope, st *state, node *syntax.FuncDecl) flow {
	a.gap(FunctionGap)
	names := node.Names
	if node.Name != nil {
		names = []*syntax.Lit{node.Name}
	}
	if len(names) == 0 {
		// zsh runs a function without a name at once.
		return a.statement(sc, states{st}, node.Body)
	}
	for _, name := range names {
		function := &variable{body: node.Body, text: sc.text, at: sc.position, shell: st.shell}
		st = st.bind(functionKey(name.Value), function)
	}
	return flow{ok: states{st}}
}

func (a *analyzer) callFunction(sc scope, st *state, cmd *Command, function *variable) flow {
	name := cmd.Program.Text
	// The name no longer says what runs, so no rule should match it.
	cmd.Name, cmd.Wraps = "function", true
	for active := sc.function; active != nil; active = active.caller {
		if active.name == name {
			cmd.Forks = sc.concurrent
			return either(states{st})
		}
	}
	a.enter()
	defer a.leave()
	call := &frame{name: name, caller: sc.function, locals: []string{"@"}}
	sc.function, sc.text, sc.parent, sc.concurrent = call, function.text, cmd, false
	sc.position = function.at
	result := a.withTraps(sc, func(sc scope) flow {
		result := a.statement(sc, states{st.set("@", cmd.Args...)}, function.body)
		return a.merge(result, either(call.returned))
	})
	restore := func(after states) (restored states) {
		for _, inner := range after {
			for _, local := range call.locals {
				inner = inner.bind(local, st.vars.find(local))
			}
			restored = a.union(restored, states{inner})
		}
		return restored
	}
	return flow{restore(result.ok), restore(result.failed)}
}
