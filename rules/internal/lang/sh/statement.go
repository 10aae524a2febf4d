package sh

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/lang/interp"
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
	if sc.Stdout = nil; sc.Origin == nil {
		a.statement(sc, fallback, stmt)
	}
	return flow{}
}

func (a *analyzer) branch(sc scope, in, fallback states, stmts []*syntax.Stmt) flow {
	sc.Conditional = true
	if len(in) > 0 {
		return a.list(sc, in, stmts)
	}
	if sc.Stdout = nil; sc.Origin == nil {
		a.list(sc, fallback, stmts)
	}
	return flow{}
}

func (a *analyzer) statement(sc scope, in states, stmt *syntax.Stmt) flow {
	a.Spend(1)
	a.lastAlive = in
	if sc.FirstLine > 0 {
		sc.Line = sc.FirstLine + int(stmt.Pos().Line()) - 1
	}
	background := stmt.Background || stmt.Coprocess || stmt.Disown
	sc.concurrent = sc.concurrent || background
	sc.tested = sc.tested || stmt.Negated

	if sc.Zsh {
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
		sc.Stdout.MarkUncertain()
	}
	for _, st := range in {
		result = a.merge(result, run(sc, st))
		sc.Stdout = sc.Stdout.Discarding()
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
		return a.inEach(sc, in, func(sc scope, st *state) flow {
			return a.caseClause(sc, st, node)
		})
	case *syntax.WhileClause:
		return a.looping(sc, func(sc scope) states { return a.whileLoop(sc, in, node) })
	case *syntax.ForClause:
		return a.inEach(sc, in, func(sc scope, st *state) flow {
			return a.looping(sc, func(sc scope) states { return a.forLoop(sc, st, node) })
		})
	case *syntax.TimeClause:
		return a.timed(sc, in, node.Stmt)
	case *syntax.CoprocClause:
		a.Gap("a coprocess")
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
		e.declaration(node)
	case *syntax.TestClause:
		words := e.test(node.X)
		if unary, ok := node.X.(*syntax.UnaryTest); ok && word.Listed("-z -n -d", unary.Op.String()) {
			words = slices.Insert(words, 0, word.Literal(unary.Op.String()))
		}
		cmd := a.emit(sc, e.state, word.Argv("[[", words...))
		cmd.Source = e.nodeText(node)
		result := noteFilled(cmd, noteSuccess(sc, cmd, either(states{e.state})))
		if sc.Origin == nil {
			return result
		}
		return decided(result, e.decideClause(node.X, 0))
	case *syntax.ArithmCmd:
		e.arithmetic(node.X)
	case *syntax.LetClause:
		e.arithmetic(node.Exprs...)
	default:
		a.Gap("an unknown kind of statement")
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
	before := sc.Stdout.Size()
	result := a.statement(sc, in, first)
	sc.Conditional = true
	for _, link := range links {
		if link.Op == syntax.AndStmt {
			right := a.reach(sc, result.ok, in, link.Y)
			result = flow{right.ok, a.union(right.failed, result.failed)}
			continue
		}
		fallback := sc
		if sc.Captured && sc.Stdout.Size() > before {
			// $(a || b) is a's output or b's, not both.
			sc.Stdout.MarkUncertain()
			fallback.Stdout = sc.Stdout.Discarding()
		}
		right := a.reach(fallback, result.failed, in, link.Y)
		result = flow{a.union(result.ok, right.ok), right.failed}
	}
	return result
}

func (a *analyzer) pipeline(sc scope, st *state, node *syntax.BinaryCmd) flow {
	stage, links := chain(node)
	in, last := states{st}, sc.Scope
	// Whether or not the pipeline runs, each stage gets all that the one before it prints.
	sc.concurrent, sc.Conditional = true, false
	run := func(sc scope) flow { return a.statement(sc, in, stage) }
	for _, link := range links {
		a.Spend(interp.StepsPerCommand)
		sc.Stdout = &interp.Output{}
		a.subshell(sc, run)
		if link.Op == syntax.PipeAll {
			sc.Stdout.MarkUncertain()
		}
		sc.Stdin, stage = a.Collect(sc.Stdout, "input"), link.Y
	}
	sc.Stdout, sc.Conditional = last.Stdout, last.Conditional
	if sc.Zsh || st.lastpipe {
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

// A state lists the commands that have succeeded on every way to it, and the values that are not empty. Such
// lists never keep two states apart: where ways meet, only what both are sure of is left.

// noteSuccess adds a command to the states that follow its success, if anything depends on its status.
func noteSuccess(sc scope, cmd *Command, result flow) flow {
	// A substitution does not inherit set -e.
	endsScript := len(result.ok) > 0 && result.ok[0].errexit && !sc.Captured
	if sc.tested || endsScript {
		result.ok = result.ok.each(func(st *state) { st.succeeded = noted(st.succeeded, cmd) })
	}
	return result
}

// each returns the states with a change to a copy of each.
func (all states) each(change func(*state)) (changed states) {
	for _, st := range all {
		changed = append(changed, new(*st))
		change(changed[len(changed)-1])
	}
	return changed
}

// noted returns a list with one more item, unless it is full.
func noted[T any](list []T, item T) []T {
	const mostNoted = 64
	return append(slices.Clip(list), item)[:min(len(list)+1, mostNoted)]
}

// exitOnFailure applies set -e. The shell goes on after a compound whose failure comes from a test inside it.
func exitOnFailure(stmt *syntax.Stmt, result flow) flow {
	if _, isSimple := stmt.Cmd.(*syntax.CallExpr); !isSimple {
		if len(result.ok) == 0 {
			return flow{ok: result.failed}
		}
		for _, st := range result.failed {
			result.ok = result.ok.sureOnlyOf(st)
		}
	}
	return flow{ok: result.ok}
}

// noteFilled notes what a test such as `-z "$X"` or `! -d "$X"` proves, on the side where X is not empty.
func noteFilled(cmd *Command, result flow) flow {
	if !cmd.Is("test [ [[") {
		return result
	}
	args, side, otherSide := cmd.Args, &result.ok, &result.failed
	if cmd.Name == "[" && len(args) > 0 {
		args = args[:len(args)-1]
	}
	if len(args) > 0 && args[0].Text == "!" {
		args, side, otherSide = args[1:], otherSide, side
	}
	if len(args) != 2 || args[1].Only() == nil {
		return result
	}
	// Unquoted, an empty value leaves the operator alone, which is true.
	if args[0].Text == "-z" {
		side = otherSide
	} else if !word.Listed("-n -d", args[0].Text) || args[1].Splits {
		return result
	}
	*side = side.each(func(st *state) { st.filled = noted(st.filled, args[1]) })
	return result
}

// sureOnlyOf returns the state with only what another is sure of too.
func (s *state) sureOnlyOf(other *state) *state {
	succeeded := sharedStart(s.succeeded, other.succeeded, func(a, b *Command) bool { return a == b })
	filled := sharedStart(s.filled, other.filled, Word.Equal)
	if len(succeeded) == len(s.succeeded) && len(filled) == len(s.filled) {
		return s
	}
	next := *s
	next.succeeded, next.filled = succeeded, filled
	return &next
}

func sharedStart[T any](a, b []T, equal func(T, T) bool) []T {
	shared := 0
	for shared < min(len(a), len(b)) && equal(a[shared], b[shared]) {
		shared++
	}
	return a[:shared]
}

func (all states) sureOnlyOf(other *state) states {
	return all.each(func(st *state) { *st = *st.sureOnlyOf(other) })
}
