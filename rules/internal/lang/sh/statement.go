package sh

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/word"
)

// list runs statements one after another.
func (a *analyzer) list(sc scope, in states, stmts []*syntax.Stmt) flow {
	result := flow{ok: in}
	for _, stmt := range stmts {
		next := a.after(result)
		if len(next) > 0 {
			in = next
		}
		result = a.reach(sc, next, in, stmt)
		_, isList := stmt.Cmd.(*syntax.BinaryCmd)
		mayFail := sc.tested || isList || stmt.Negated
		if !mayFail && len(in) > 0 && in[0].errexit {
			result = exitOnFailure(stmt, result)
		}
	}
	return result
}

// reach runs stmt. In the call's own source, code that seems unreachable is still judged,
// from the states in fallback, but has no effect on what follows.
func (a *analyzer) reach(sc scope, in, fallback states, stmt *syntax.Stmt) flow {
	if len(in) > 0 {
		return a.statement(sc, in, stmt)
	}
	if sc.stdout = nil; sc.origin == nil {
		a.statement(sc, fallback, stmt)
	}
	return flow{}
}

func (a *analyzer) branch(sc scope, in, fallback states, stmts []*syntax.Stmt) flow {
	sc.conditional = true
	if len(in) > 0 {
		return a.list(sc, in, stmts)
	}
	if sc.stdout = nil; sc.origin == nil {
		a.list(sc, fallback, stmts)
	}
	return flow{}
}

func (a *analyzer) statement(sc scope, in states, stmt *syntax.Stmt) flow {
	a.spend(1)
	a.lastAlive = in
	if sc.firstLine > 0 {
		sc.line = sc.firstLine + int(stmt.Pos().Line()) - 1
	}
	background := stmt.Background || stmt.Coprocess || stmt.Disown
	sc.concurrent = sc.concurrent || background
	sc.tested = sc.tested || stmt.Negated

	if sc.zsh {
		printInput(stmt)
	}

	var result flow
	switch call, isCall := stmt.Cmd.(*syntax.CallExpr); {
	case isCall:
		result = a.inEach(sc, in, func(sc scope, st *state) flow { return a.call(sc, st, stmt, call) })
	case len(stmt.Redirs) > 0:
		result = a.inEach(sc, in, func(sc scope, st *state) flow { return a.redirectedCompound(sc, st, stmt) })
	default:
		result = a.compound(sc, in, stmt.Cmd)
	}
	switch {
	case background:
		return either(in)
	case stmt.Negated:
		return flow{ok: result.failed, failed: result.ok}
	}
	return result
}

// inEach runs once for each state. Only the likeliest run writes output.
func (a *analyzer) inEach(sc scope, in states, run func(scope, *state) flow) flow {
	var result flow
	if len(in) > 1 {
		sc.stdout.blur()
	}
	for _, st := range in {
		result = a.merge(result, run(sc, st))
		sc.stdout = sc.stdout.discarding()
	}
	return result
}

func (a *analyzer) compound(sc scope, in states, node syntax.Command) flow {
	switch node := node.(type) {
	case nil:
	case *syntax.Block:
		return a.list(sc, in, node.Stmts)
	case *syntax.Subshell:
		a.subshell(sc, func(sc scope) flow { return a.list(sc, in, node.Stmts) })
	case *syntax.BinaryCmd:
		if isPipe(node) {
			return a.inEach(sc, in, func(sc scope, st *state) flow { return a.pipeline(sc, st, node) })
		}
		return a.andOr(sc, in, node)
	case *syntax.IfClause:
		return a.ifClause(sc, in, node)
	case *syntax.CaseClause:
		if sc.origin != nil {
			return a.inEach(sc, in, func(sc scope, st *state) flow { return a.decidedCase(sc, st, node) })
		}
		return a.caseClause(sc, in, node)
	case *syntax.WhileClause:
		return a.whileLoop(sc, in, node)
	case *syntax.ForClause:
		return a.inEach(sc, in, func(sc scope, st *state) flow { return a.forLoop(sc, st, node) })
	case *syntax.TimeClause:
		return a.timed(sc, in, node.Stmt)
	case *syntax.CoprocClause:
		a.gap("a coprocess")
		a.subshell(sc, func(sc scope) flow { return a.statement(sc, in, node.Stmt) })
	case *syntax.FuncDecl:
		return a.inEach(sc, in, func(sc scope, st *state) flow { return a.define(sc, st, node) })
	default:
		return a.inEach(sc, in, func(sc scope, st *state) flow { return a.evaluate(sc, st, node) })
	}
	return either(in)
}

// evaluate handles the statements that only expand words and set variables.
func (a *analyzer) evaluate(sc scope, st *state, node syntax.Command) flow {
	e := a.expander(sc, st)
	switch node := node.(type) {
	case *syntax.DeclClause:
		e.declare(node)
	case *syntax.TestClause:
		words := e.test(node.X)
		if unary, ok := node.X.(*syntax.UnaryTest); ok && word.Listed("-z -n -d", unary.Op.String()) {
			words = slices.Insert(words, 0, word.Literal(unary.Op.String()))
		}
		cmd := a.emit(sc, e.state, append([]Word{word.Literal("[[")}, words...))
		cmd.Source = e.nodeText(node)
		result := noteFilled(cmd, noteSuccess(sc, cmd, either(states{e.state})))
		if sc.origin == nil {
			return result
		}
		return decided(result, e.decideClause(node.X, 0))
	case *syntax.ArithmCmd:
		e.arithmetic(node.X)
	case *syntax.LetClause:
		e.arithmetic(node.Exprs...)
	default:
		a.gap("an unknown kind of statement")
	}
	return either(states{e.state})
}

func isPipe(node *syntax.BinaryCmd) bool { return node.Op == syntax.Pipe || node.Op == syntax.PipeAll }

// chain flattens a left-leaning run of operators of one class, without recursion.
func chain(node *syntax.BinaryCmd) (first *syntax.Stmt, links []*syntax.BinaryCmd) {
	for {
		links = append(links, node)
		left, isBinary := node.X.Cmd.(*syntax.BinaryCmd)
		if !isBinary || isPipe(left) != isPipe(node) || node.X.Negated || len(node.X.Redirs) > 0 {
			slices.Reverse(links)
			return node.X, links
		}
		node = left
	}
}

func (a *analyzer) andOr(sc scope, in states, node *syntax.BinaryCmd) flow {
	first, links := chain(node)
	sc.tested = true
	before := sc.stdout.size()
	result := a.statement(sc, in, first)
	sc.conditional = true
	for _, link := range links {
		if link.Op == syntax.AndStmt {
			right := a.reach(sc, result.ok, in, link.Y)
			result = flow{right.ok, a.union(right.failed, result.failed)}
			continue
		}
		fallback := sc
		if sc.captured && sc.stdout.size() > before {
			// $(a || b) is a's output or b's, not both.
			sc.stdout.blur()
			fallback.stdout = sc.stdout.discarding()
		}
		right := a.reach(fallback, result.failed, in, link.Y)
		result = flow{a.union(result.ok, right.ok), right.failed}
	}
	return result
}

func (a *analyzer) pipeline(sc scope, st *state, node *syntax.BinaryCmd) flow {
	stage, links := chain(node)
	in, last := states{st}, sc.stdout
	sc.concurrent = true
	run := func(sc scope) flow { return a.statement(sc, in, stage) }
	for _, link := range links {
		a.spend(stepsPerCommand)
		sc.stdout = &output{}
		a.subshell(sc, run)
		sc.stdin, stage = a.collect(sc.stdout, "input", link.Op == syntax.PipeAll), link.Y
	}
	sc.stdout = last
	if sc.zsh {
		// The last stage runs in the current shell.
		return either(a.after(run(sc)))
	}
	a.subshell(sc, run)
	return either(in)
}

func (a *analyzer) ifClause(sc scope, in states, node *syntax.IfClause) flow {
	var result flow
	rest := in
	for ; node != nil; node = node.Else {
		if len(node.Cond) == 0 {
			return a.merge(result, a.branch(sc, rest, in, node.Then))
		}
		test := sc
		test.tested = true
		condition := a.branch(test, rest, in, node.Cond)
		result = a.merge(result, a.branch(sc, condition.ok, in, node.Then))
		rest = condition.failed
	}
	return a.merge(result, flow{ok: rest})
}

func (a *analyzer) caseClause(sc scope, in states, node *syntax.CaseClause) flow {
	in = a.inEach(sc, in, func(sc scope, st *state) flow {
		e := a.expander(sc, st)
		e.text(node.Word)
		for _, item := range node.Items {
			for _, pattern := range item.Patterns {
				e.text(pattern)
			}
		}
		return flow{ok: states{e.state}}
	}).ok
	var result flow
	matchesAll := func(pattern *syntax.Word) bool { return pattern.Lit() == "*" }
	entry, exhaustive := in, false
	for _, item := range node.Items {
		body := a.branch(sc, entry, in, item.Stmts)
		result, entry = a.merge(result, body), in
		if item.Op != syntax.Break {
			entry = a.union(in, a.after(body))
		}
		exhaustive = exhaustive || slices.ContainsFunc(item.Patterns, matchesAll)
	}
	if exhaustive {
		return result
	}
	return a.merge(result, flow{ok: in})
}

// timed drops the "--" that bash allows after time and the parser takes for the program.
func (a *analyzer) timed(sc scope, in states, stmt *syntax.Stmt) flow {
	if stmt == nil {
		return either(in)
	}
	first := stmt
	for node, ok := first.Cmd.(*syntax.BinaryCmd); ok; node, ok = first.Cmd.(*syntax.BinaryCmd) {
		first = node.X
	}
	if call, ok := first.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "--" {
		// env takes the assignments that may follow.
		word := call.Args[0]
		word.Parts = []syntax.WordPart{&syntax.Lit{ValuePos: word.Pos(), ValueEnd: word.End(), Value: "env"}}
	}
	return a.statement(sc, in, stmt)
}
