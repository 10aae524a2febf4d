package sh

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/word"
)

// In a file, conditions are decided where their words are known, and only what can run is followed. In
// the call's own source every branch is judged, since the agent wrote each for this very moment.

// truth is ordered so that "and" is min and "or" is max.
type truth uint8

const (
	no truth = iota
	maybe
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// decided keeps the side of a flow that a condition's value allows.
func decided(result flow, value truth) flow {
	switch value {
	case yes:
		return flow{ok: result.ok}
	case no:
		return flow{failed: result.failed}
	default:
		return result
	}
}

// status returns whether a command succeeds, as far as its words tell.
func (e *expander) status(cmd *Command) truth {
	switch args := cmd.Args; cmd.Name {
	case "true", ":":
		return yes
	case "false":
		return no
	case "[":
		return decideTest(args[:max(0, len(args)-1)])
	case "test":
		return decideTest(args)
	case "getopts":
		mayBeOption := func(arg Word) bool { return !arg.Known() || strings.HasPrefix(arg.Text, "-") }
		if len(args) == 2 && !slices.ContainsFunc(e.lookup("@"), mayBeOption) {
			return no
		}
	}
	return maybe
}

func decideTest(args []Word) truth {
	texts := word.Texts(args)
	if i := slices.Index(texts, "-o"); i > 0 && len(args) > 3 {
		return max(decideTest(args[:i]), decideTest(args[i+1:]))
	}
	if i := slices.Index(texts, "-a"); i > 0 && len(args) > 3 {
		return min(decideTest(args[:i]), decideTest(args[i+1:]))
	}
	switch {
	case len(args) == 3 && args[0].Text != "!":
		return compare(args[0], args[1].Text, args[2])
	case len(args) > 1 && args[0].Text == "!":
		return yes - decideTest(args[1:])
	case len(args) == 2 && args[0].Text == "-z":
		return yes - isNonEmpty(args[1])
	case len(args) == 2 && args[0].Text == "-n", len(args) == 1:
		return isNonEmpty(args[len(args)-1])
	case len(args) == 0:
		return no
	}
	return maybe
}

func isNonEmpty(w Word) truth {
	if w.Known() || strings.Trim(w.Text, word.HoleMark) != "" {
		return truthOf(w.Text != "")
	}
	return maybe
}

func compare(left Word, operator string, right Word) truth {
	switch operator {
	case "=", "==":
		return matches(left, right)
	case "!=":
		return yes - matches(left, right)
	}
	x, err := strconv.Atoi(left.Text)
	y, otherErr := strconv.Atoi(right.Text)
	orders := map[string]string{"-eq": "=", "-ne": "<>", "-lt": "<", "-le": "<=", "-gt": ">", "-ge": ">="}[operator]
	if err != nil || otherErr != nil || orders == "" {
		return maybe
	}
	return truthOf(strings.Contains(orders, "<=>"[cmp.Compare(x, y)+1:][:1]))
}

// matches takes a variable that nothing set to have none of the values that a script tests it for.
func matches(subject, pattern Word) truth {
	if hole := subject.Only(); hole != nil && hole.Kind == word.Unset && pattern.Exact() && pattern.Text != "" {
		return no
	}
	if !subject.Exact() || !pattern.Known() || strings.Contains(pattern.Text, "[:") {
		return maybe
	}
	// In these patterns a star matches a slash too.
	glob := strings.ReplaceAll(pattern.Pattern(), "[!", "[^")
	glob = strings.ReplaceAll(glob, "/", interp.ReturnMark)
	matched, err := path.Match(glob, strings.ReplaceAll(subject.Text, "/", interp.ReturnMark))
	if err != nil {
		return maybe
	}
	return truthOf(matched)
}

// decideClause evaluates [[ … ]]. It expands no word that runs a command, since those have been run already.
func (e *expander) decideClause(node syntax.TestExpr, depth int) truth {
	const deepest = 32
	value := func(node syntax.TestExpr) Word {
		if w, ok := node.(*syntax.Word); ok && !strings.ContainsAny(e.nodeText(w), "(`") {
			return e.text(w)
		}
		return word.Derived("…")
	}
	switch node := node.(type) {
	case *syntax.Word:
		return isNonEmpty(value(node))
	case *syntax.ParenTest:
		return e.decideClause(node.X, depth+1)
	case *syntax.UnaryTest:
		if node.Op == syntax.TsNot {
			return yes - e.decideClause(node.X, depth+1)
		}
		return decideTest([]Word{word.Literal(node.Op.String()), value(node.X)})
	case *syntax.BinaryTest:
		right := value(node.Y)
		switch {
		case depth > deepest:
			return maybe
		case node.Op == syntax.AndTest:
			return min(e.decideClause(node.X, depth+1), e.decideClause(node.Y, depth+1))
		case node.Op == syntax.OrTest:
			return max(e.decideClause(node.X, depth+1), e.decideClause(node.Y, depth+1))
		case right.Known():
			pattern, _ := node.Y.(*syntax.Word)
			right = e.pattern(pattern)
		}
		return compare(value(node.X), node.Op.String(), right)
	}
	return maybe
}

// caseClause runs the items that the subject may match.
func (a *analyzer) caseClause(sc scope, st *state, node *syntax.CaseClause) (result flow) {
	e := a.expander(sc, st)
	subject, isMatched := e.text(node.Word), false
	var fallen states
	for _, item := range node.Items {
		match := no
		for _, pattern := range item.Patterns {
			if glob := e.pattern(pattern); pattern.Lit() == "*" {
				match = yes
			} else if sc.Origin == nil {
				match = max(match, maybe)
			} else {
				match = max(match, matches(subject, glob))
			}
		}
		if match != no && !isMatched {
			fallen = a.union(fallen, states{e.state})
		}
		body := a.branch(sc, fallen, states{e.state}, item.Stmts)
		if result, fallen = a.merge(result, body), nil; item.Op != syntax.Break {
			fallen = a.after(body)
		} else if match == yes {
			isMatched = true
		}
	}
	if isMatched {
		return result
	}
	return a.merge(result, flow{ok: states{e.state}})
}

// decidedLoop runs a while loop for as long as its condition is known, as when a script shifts through
// its arguments. It returns the states in which the loop has ended, or else those from which it
// goes on.
func (a *analyzer) decidedLoop(sc scope, in states, node *syntax.WhileClause) (left, open states) {
	const mostPasses = 32
	test := sc
	test.tested = true
	for pass := 0; pass < mostPasses && len(in) == 1 && !node.Until; pass++ {
		before, listed := in[0], len(a.Commands)
		condition := a.list(test, in, node.Cond)
		if len(condition.ok) == 0 {
			return condition.failed, nil
		}
		if len(condition.failed) > 0 {
			a.Commands = a.Commands[:listed] // the loop will run its condition again
			break
		}
		in = a.pass(sc, condition.ok, func(sc scope, in states) states {
			return a.after(a.list(sc, in, node.Do))
		})
		if len(in) == 1 && a.same(in[0], before) {
			return in, nil
		}
	}
	return nil, in
}

// arithmetic judges the substitutions in expressions and makes a number of
// each variable that they assign. It keeps its own stack, since a+b+c+… is a
// tree as deep as it is long.
func (e *expander) arithmetic(pending ...syntax.ArithmExpr) {
	pending = append([]syntax.ArithmExpr(nil), pending...)
	for len(pending) > 0 {
		e.Spend(1)
		node := pending[0]
		pending = pending[1:]
		switch node := node.(type) {
		case *syntax.BinaryArithm:
			op := node.Op.String()
			if strings.HasSuffix(op, "=") && !word.Listed("== != <= >=", op) {
				e.arithmetic(node.Y)
				e.countWith(node.X, node.Op != syntax.Assgn)
			} else {
				pending = append(pending, node.X, node.Y)
			}
		case *syntax.UnaryArithm:
			if node.Op == syntax.Inc || node.Op == syntax.Dec {
				e.countWith(node.X, true)
			} else {
				pending = append(pending, node.X)
			}
		case *syntax.ParenArithm:
			pending = append(pending, node.X)
		case *syntax.FlagsArithm:
			pending = append(pending, node.X)
		case *syntax.Word:
			e.operand(e.text(node))
		}
	}
}

func (e *expander) countWith(target syntax.ArithmExpr, readsFirst bool) {
	w, ok := target.(*syntax.Word)
	if !ok || !syntax.ValidName(w.Lit()) {
		e.Gap(elementGap)
		e.arithmetic(target)
		return
	}
	if readsFirst {
		e.arithmetic(target)
	}
	if v := e.variable(w.Lit()); e.scope.Zsh && (len(v.values) == 0 || v.isList) {
		v.attributes |= integer // so zsh evaluates whatever it is given later
		e.state = e.state.bind(w.Lit(), &v)
	}
	e.assign(w.Lit(), word.Digits("$"+w.Lit()))
}

// operand judges a value that bash evaluates as arithmetic. Bash follows a
// name to its value and expands what it finds, so text can run a command.
func (e *expander) operand(value Word) {
	if syntax.ValidName(value.Text) {
		value = e.scalar(value.Text)
	}
	if strings.ContainsAny(value.Text, "$`") {
		e.document(e.Encode(value))
	}
	if !value.Numeric() {
		e.Gap("arithmetic on a value that may not be a number")
	}
}

// test judges the words of [[ … ]], and returns those that it compares or looks up as files.
func (e *expander) test(root syntax.TestExpr) (words []Word) {
	value := func(node syntax.TestExpr) Word {
		w, _ := node.(*syntax.Word)
		return e.text(w)
	}
	for pending := []syntax.TestExpr{root}; len(pending) > 0; pending = pending[1:] {
		e.Spend(1)
		switch node := pending[0].(type) {
		case *syntax.BinaryTest:
			if word.Listed("-eq -ne -le -ge -lt -gt", node.Op.String()) {
				e.operand(value(node.X))
				e.operand(value(node.Y))
			} else {
				pending = append(pending, node.X, node.Y)
			}
		case *syntax.UnaryTest:
			if node.Op == syntax.TsFdTerm && e.scope.Zsh {
				e.operand(value(node.X))
			} else if node.Op != syntax.TsVarSet {
				pending = append(pending, node.X)
			} else if name := value(node.X); !syntax.ValidName(name.Text) {
				e.operand(name)
			}
		case *syntax.ParenTest:
			pending = append(pending, node.X)
		case *syntax.Word:
			words = append(words, e.text(node))
		}
	}
	return words
}
