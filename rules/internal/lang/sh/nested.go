package sh

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/word"
)

// source parses and runs shell source in the current shell.
func (a *analyzer) source(sc scope, in states, text string) flow {
	a.enter()
	defer a.leave()
	result := either(in)
	if sc.firstLine = 0; sc.atStart {
		sc.firstLine, sc.atStart = sc.line, false
	}
	for _, unit := range a.parse(text, sc.zsh) {
		sc.text = unit.text
		if next := a.after(result); len(next) > 0 {
			in = next
		}
		result = a.list(sc, in, unit.stmts)
	}
	return result
}

// nested runs a word as source. Its holes stay holes.
func (a *analyzer) nested(sc scope, in states, code Word) flow {
	if !code.Known() {
		a.gap("code that is only known when it runs")
	}
	text := validUTF8(a.refer(code))
	a.spendOnCode(sc, text)
	return a.source(sc, in, text)
}

// childShell runs code in a new shell. The parameters start with $0.
func (a *analyzer) childShell(sc scope, st *state, code Word, params []Word) {
	child := st.child(params[min(1, len(params)):])
	if len(params) > 0 {
		child = child.set("0", params[0])
	}
	sc.parent.Wraps = true
	sc.function, sc.tested = nil, false
	a.subshell(sc, func(sc scope) flow { return a.nested(sc, states{child}, code) })
}

// refer returns a word's text with each hole as a reference that survives parsing.
func (a *analyzer) refer(w Word) string {
	if w.Known() {
		return w.Marked()
	}
	var text strings.Builder
	for i, piece := range strings.Split(w.Marked(), word.HoleMark) {
		if i > 0 {
			text.WriteString(holeRef + strconv.Itoa(len(a.holes)) + holeRef)
			a.holes = append(a.holes, w.Holes[i-1])
		}
		text.WriteString(piece)
	}
	return text.String()
}

// restore turns text that has been through the parser back into a word.
func (a *analyzer) restore(text string) Word {
	text = strings.ReplaceAll(text, returnMark, "\r")
	if !strings.Contains(text, holeRef) {
		return word.FromMarked(text, nil)
	}
	var holes []*word.Hole
	pieces := strings.Split(text, holeRef)
	for i := 1; i < len(pieces); i += 2 {
		if index, err := strconv.Atoi(pieces[i]); err == nil && index >= 0 && index < len(a.holes) {
			pieces[i], holes = word.HoleMark, append(holes, a.holes[index])
		}
	}
	return word.FromMarked(strings.Join(pieces, ""), holes)
}

// document expands text as a heredoc's body. It serves the places where the
// parser sees quoted text and bash sees substitutions.
func (e *expander) document(text string) Word {
	if !strings.ContainsAny(text, "$`") {
		return e.restore(text)
	}
	e.gap("an expansion inside quoted text")
	e.enter()
	defer e.leave()
	e.spend(stepsPerParse)
	e.spendOnCode(e.scope, text)
	inner := *e
	inner.scope.text = text
	body, err := syntax.NewParser().Document(metered(text))
	if err != nil || body == nil {
		e.subshell(e.scope, func(sc scope) flow { return e.source(sc, states{e.state}, scannable(text)) })
		return word.Derived(text)
	}
	return inner.join(body.Parts, inHeredoc)
}

func (a *analyzer) sourceFile(sc scope, st *state, cmd *Command) flow {
	operands := word.ParseLeading("", cmd.Args).Operands
	if len(operands) == 0 {
		return either(states{st})
	}
	inner := st
	if len(operands) > 1 {
		inner = st.set("@", operands[1:]...)
	}
	unread := *st
	unread.presumesSet = true
	result := either(states{&unread})
	origins := a.env.Open(cmd, operands[0])
	if code, ok := a.Content(cmd, operands[0]); ok && len(origins) == 0 {
		sc.stdin = Word{}
		return a.merge(a.nested(sc, states{inner}, code), flow{failed: states{st}})
	}
	for _, origin := range origins {
		a.within(sc, origin, func(sc scope) {
			// A return ends the file, as it would a function.
			sc.function = &frame{caller: sc.function}
			ended := a.after(a.source(sc, states{inner}, a.withoutMarks(origin.Text)))
			result = either(a.union(ended, sc.function.returned))
		})
	}
	return result
}
