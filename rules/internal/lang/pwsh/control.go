package pwsh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
)

func (r reader) statements(list []syntax.Node) {
	for _, node := range list {
		if r.region.ended {
			return
		}
		r.run(node)
	}
}

// run runs a statement, which writes its output.
func (r reader) run(node syntax.Node) {
	r.shell.Spend(1)
	if !r.control(node) {
		r.write(r.evaluate(node))
	}
}

// control runs a statement that is no expression, and reports false for any other.
func (r reader) control(node syntax.Node) bool {
	switch node := node.(type) {
	case nil:
	case *syntax.Block:
		r.statements(node.Statements)
	case *syntax.Assign:
		r.assignment(node)
	case *syntax.Pipeline:
		r.at(node.Source, node.Offset).pipeline(node.Stages)
	case *syntax.Chain:
		r.chain(node)
	case *syntax.If:
		r.branch(node)
	case *syntax.Foreach:
		r.forEach(r.evaluate(node.In), func(r reader, it value) {
			r.assignVariable(node.Var, it)
			r.run(node.Body)
		})
	case *syntax.Loop:
		r.loop(node)
	case *syntax.Switch:
		r.cases(node)
	case *syntax.Try:
		r.try(node)
	case *syntax.Jump:
		r.run(node.Value)
		r.region.ended = r.decides()
	case *syntax.Function:
		r.shell.Gap(interp.FunctionGap)
		name := strings.ToLower(node.Name[strings.LastIndex(node.Name, ":")+1:])
		r.set("function:"+name, r.evaluate(node.Body))
	case *syntax.Class:
		r.class(node)
	default:
		return false
	}
	return true
}

// decides reports whether code that cannot be reached is left out. As in sh, that is only done in a file.
func (r reader) decides() bool { return r.file != "" && !r.shell.Exact() }

func (r reader) condition(node syntax.Node) (holds, certain bool) {
	r.testing = true
	holds, certain = r.evaluate(node).truth()
	return holds, certain && r.decides()
}

func (r reader) chain(node *syntax.Chain) {
	left := r
	left.mustSucceed = true
	left.run(node.Left)
	if node.Op == "&&" && !r.shell.Exact() {
		r.run(node.Right)
	} else {
		r.perhaps(func(r reader) { r.run(node.Right) })
	}
}

func (r reader) branch(node *syntax.If) {
	switch holds, certain := r.condition(node.Cond); {
	case !certain:
		r.anyOf(node.Then, node.Else)
	case holds:
		r.run(node.Then)
	default:
		r.run(node.Else)
	}
}

// anyOf runs one of several statements.
func (r reader) anyOf(branches ...syntax.Node) {
	var outcomes []map[string]change
	var written []value
	inner := r
	inner.shell = r.shell.Perhaps()
	for _, branch := range branches {
		outcomes = append(outcomes, inner.trial(func(r reader) {
			if r.out == nil {
				r.run(branch)
			} else if v := r.capture(func(r reader) { r.run(branch) }); v.items != nil {
				written = append(written, v)
			}
		}))
	}
	if r.join(outcomes...); written != nil {
		r.write(r.likely(r.either(written...)))
	}
}

func (r reader) loop(node *syntax.Loop) {
	r.run(node.Init)
	r.repeatedly(func(r reader) {
		if !node.BodyFirst {
			r.condition(node.Cond)
		}
		r.enclosed(func(r reader) { r.run(node.Body) })
		r.evaluate(node.Step)
		if node.BodyFirst {
			r.condition(node.Cond)
		}
	})
}

func (r reader) cases(node *syntax.Switch) {
	subject := r.evaluate(node.Value)
	if slices.Contains(node.Options, "file") {
		subject = r.result("get-content", r.fromHome(subject.word().Globbing("*?")))
	}
	if len(subject.items) == 0 {
		subject = literal("")
	}
	r.forEachInput(subject, func(r reader) {
		matched := false
		for _, clause := range node.Cases {
			it, pattern := r.variables["_"], r.evaluate(clause.Match)
			r.runBlocksIn(pattern, it)
			isPlain := node.Options == nil && it.known() && pattern.known() && pattern.only().kind == plain
			switch {
			case clause.Match == nil && matched:
			case clause.Match == nil || !isPlain || !r.decides():
				r.perhaps(func(r reader) { r.run(clause.Body) })
			case it.name() == pattern.name():
				matched = true
				r.run(clause.Body)
			}
		}
	})
}

func (r reader) try(node *syntax.Try) {
	if isTrap := len(node.Body.Statements) == 0; isTrap {
		r.shell.Gap("a trap")
	}
	r.enclosed(func(r reader) { r.run(node.Body) })
	for _, handler := range node.Catches {
		r.perhaps(func(r reader) { r.with("_", something("$_"), func() { r.run(handler) }) })
	}
	if node.Finally != nil {
		r.run(node.Finally)
	}
}

// class runs every method once, since calls of them are not followed.
func (r reader) class(node *syntax.Class) {
	r.shell.Gap("a class")
	for _, member := range node.Members {
		if method, isMethod := member.(*syntax.Function); isMethod {
			member = method.Body
		}
		r.runBlocksIn(r.evaluate(member), value{})
	}
}
