package sh

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/word"
)

// arithmetic judges the substitutions in expressions and makes a number of
// each variable that they assign. It keeps its own stack, since a+b+c+… is a
// tree as deep as it is long.
func (e *expander) arithmetic(pending ...syntax.ArithmExpr) {
	pending = append([]syntax.ArithmExpr(nil), pending...)
	for len(pending) > 0 {
		e.spend(1)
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
		e.gap("an assignment to an array element")
		e.arithmetic(target)
		return
	}
	if readsFirst {
		e.arithmetic(target)
	}
	e.state = e.assign(e.state, w.Lit(), word.Digits("$"+w.Lit()))
}

// operand judges a value that bash evaluates as arithmetic. Bash follows a
// name to its value and expands what it finds, so text can run a command.
func (e *expander) operand(value Word) {
	if syntax.ValidName(value.Text) {
		value = e.scalar(value.Text)
	}
	if strings.ContainsAny(value.Text, "$`") {
		e.document(e.refer(value))
	}
	if !value.Numeric() {
		e.gap("arithmetic on a value that may not be a number")
	}
}

// test judges the words of [[ … ]], and returns those that it compares or looks up as files.
func (e *expander) test(root syntax.TestExpr) (words []Word) {
	value := func(node syntax.TestExpr) Word {
		w, _ := node.(*syntax.Word)
		return e.text(w)
	}
	for pending := []syntax.TestExpr{root}; len(pending) > 0; pending = pending[1:] {
		e.spend(1)
		switch node := pending[0].(type) {
		case *syntax.BinaryTest:
			if word.Listed("-eq -ne -le -ge -lt -gt", node.Op.String()) {
				e.operand(value(node.X))
				e.operand(value(node.Y))
			} else {
				pending = append(pending, node.X, node.Y)
			}
		case *syntax.UnaryTest:
			if node.Op == syntax.TsFdTerm && e.scope.zsh {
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
