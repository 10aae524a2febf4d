package sh

import (
	"slices"
	"strings"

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
		sc.Stdout = sc.Stdout.Discarding()
	}
	a.Gap("a loop that keeps changing its directory or variables")
	return all
}

// A loop gathers the states that jump in it.
type loop struct {
	broken, continued states
	outer             *loop
}

// looping runs a loop, and joins in the states that break out of it.
func (a *analyzer) looping(sc scope, run func(scope) states) flow {
	sc.loop = &loop{outer: sc.loop}
	ended := run(sc)
	return either(a.union(ended, sc.loop.broken))
}

// pass runs a loop's body once, and joins in the states that continue.
func (a *analyzer) pass(sc scope, in states, body func(scope, states) states) states {
	sc.loop.continued, sc.Conditional = nil, true
	end := body(sc, in)
	return a.union(end, sc.loop.continued)
}

func (a *analyzer) whileLoop(sc scope, in states, node *syntax.WhileClause) states {
	body := func(sc scope, in states) states {
		test := sc
		test.tested = true
		condition := a.list(test, in, node.Cond)
		if node.Until {
			condition.ok, condition.failed = condition.failed, condition.ok
		}
		return a.union(a.after(a.branch(sc, condition.ok, in, node.Do)), condition.failed)
	}
	if sc.Origin != nil {
		left, open := a.decidedLoop(sc, in, node)
		if len(open) == 0 {
			return left
		}
		in = open
	}
	lines := a.linesRead(sc, node)
	if len(lines) == 0 {
		return a.repeat(sc, in, body)
	}
	for _, line := range lines {
		if sc.Stdin = line; line.Known() {
			in = a.union(a.pass(sc, in, body), in)
		} else {
			in = a.repeat(sc, in, body)
		}
	}
	return in
}

// linesRead returns the lines of a loop that reads its input, when the script supplies several.
// One with a hole stands for any number.
func (a *analyzer) linesRead(sc scope, node *syntax.WhileClause) []Word {
	if a.Env.Exact || !strings.Contains(sc.Stdin.TrimRight("\n").Text, "\n") || !callsRead(node) {
		return nil
	}
	a.SpendBytes(len(sc.Stdin.Text))
	const mostLines = 256
	lines := sc.Stdin.Fields("\n")
	if len(lines) > mostLines {
		return append(lines[:mostLines], word.Derived("input", lines[mostLines:]...))
	}
	return lines
}

func callsRead(loop *syntax.WhileClause) (found bool) {
	syntax.Walk(loop, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		found = found || ok && len(call.Args) > 0 && call.Args[0].Lit() == "read"
		return !found
	})
	return found
}

func (a *analyzer) forLoop(sc scope, st *state, node *syntax.ForClause) states {
	e := a.expander(sc, st)
	body := func(sc scope, in states) states { return a.after(a.list(sc, in, node.Do)) }
	words, overWords := node.Loop.(*syntax.WordIter)
	if !overWords {
		if counted, ok := node.Loop.(*syntax.CStyleLoop); ok {
			e.arithmetic(counted.Init, counted.Cond, counted.Post)
		}
		return a.repeat(sc, states{e.state}, body)
	}

	items := e.lookup("@")
	if words.InPos.IsValid() {
		items = e.fields(words.Items...)
	}
	current, mayFinish := states{e.state}, true
	if len(items) == 0 {
		// The body is judged all the same.
		items = splitting(word.Derived("$"+words.Name.Value), "")
	}
	for _, item := range items {
		withItem := func(sc scope, in states) states {
			return body(sc, a.changed(flow{ok: in}, func(st *state) *state {
				e := a.expander(sc, st)
				e.assign(words.Name.Value, item.NonEmpty())
				return e.state
			}).ok)
		}
		if item.Splits || item.Wild() || node.Select {
			current = a.repeat(sc, current, withItem)
		} else if next := a.pass(sc, current, withItem); len(next) > 0 {
			current = next
		} else {
			mayFinish = false // the later items are judged all the same
		}
	}
	if !mayFinish {
		return nil
	}
	return current
}
