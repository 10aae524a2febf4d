package sh

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/word"
)

// repeat runs one pass of a loop until it reaches no new state. The guard has
// seen enough after two passes; a loop that still changes is a gap.
func (a *analyzer) repeat(sc scope, in states, pass func(scope, states) states) states {
	const mostPasses = 2
	all := in
	for range mostPasses {
		var fresh states
		for _, st := range a.pass(sc, in, pass) {
			if !slices.ContainsFunc(all, func(known *state) bool { return a.same(known, st) }) {
				fresh = append(fresh, st)
			} else {
				all = all.sureOnlyOf(st)
			}
		}
		if len(fresh) == 0 {
			return all
		}
		all, in = a.union(fresh, all), fresh
		sc.stdout = sc.stdout.discarding()
	}
	a.gap("a loop that keeps changing its directory or variables")
	return all
}

// pass runs a loop's body once, and joins in the states that break or continue.
func (a *analyzer) pass(sc scope, in states, body func(scope, states) states) states {
	var exits states
	sc.loopExits, sc.conditional = &exits, true
	end := body(sc, in)
	return a.union(end, exits)
}

func (a *analyzer) whileLoop(sc scope, in states, node *syntax.WhileClause) flow {
	body := func(sc scope, in states) states {
		test := sc
		test.tested = true
		condition := a.list(test, in, node.Cond)
		if node.Until {
			condition.ok, condition.failed = condition.failed, condition.ok
		}
		return a.union(a.after(a.branch(sc, condition.ok, in, node.Do)), condition.failed)
	}
	if sc.origin != nil {
		left, open := a.decidedLoop(sc, in, node)
		if len(open) == 0 {
			return either(left)
		}
		in = a.union(open, left)
	}
	const mostLines = 256
	if lines := a.linesRead(sc, node); len(lines) > 0 && len(lines) <= mostLines {
		for _, line := range lines {
			sc.stdin = line
			in = a.union(a.pass(sc, in, body), in)
		}
		return either(in)
	}
	return either(a.repeat(sc, in, body))
}

// linesRead returns the lines that a `while read` loop gets, when the script supplies them.
func (a *analyzer) linesRead(sc scope, node *syntax.WhileClause) []Word {
	if len(node.Cond) == 0 || a.env.Exact || !sc.stdin.Known() {
		return nil
	}
	if call, ok := node.Cond[0].Cmd.(*syntax.CallExpr); !ok || len(call.Args) == 0 || call.Args[0].Lit() != "read" {
		return nil
	}
	a.spendBytes(len(sc.stdin.Text))
	return sc.stdin.Fields("\n")
}

func (a *analyzer) forLoop(sc scope, st *state, node *syntax.ForClause) flow {
	e := a.expander(sc, st)
	body := func(sc scope, in states) states { return a.after(a.list(sc, in, node.Do)) }
	loop, overWords := node.Loop.(*syntax.WordIter)
	if !overWords {
		if counted, ok := node.Loop.(*syntax.CStyleLoop); ok {
			e.arithmetic(counted.Init, counted.Cond, counted.Post)
		}
		return either(a.repeat(sc, states{e.state}, body))
	}

	items := e.lookup("@")
	if loop.InPos.IsValid() {
		items = e.fields(loop.Items...)
	}
	if len(items) == 0 {
		items = []Word{word.Derived("$" + loop.Name.Value)}
	}
	current, left := states{e.state}, states(nil)
	for _, item := range items {
		withItem := func(sc scope, in states) states {
			var bound states
			for _, st := range in {
				bound = a.union(bound, states{a.assign(st, loop.Name.Value, item.NonEmpty())})
			}
			return body(sc, bound)
		}
		if item.Splits || item.Wild() || node.Select {
			current = a.repeat(sc, current, withItem)
		} else if next := a.pass(sc, current, withItem); len(next) > 0 {
			current = next
		}
		if a.env.Exact {
			// A break may leave the loop after any item.
			left = a.union(left, current)
		}
	}
	return either(a.union(current, left))
}
