package sh

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/word"
)

// assign sets a variable and lists the assignment. A variable that came from
// the environment stays exported.
func (a *analyzer) assign(st *state, name string, values ...Word) *state {
	st = st.set(name, values...)
	if _, inherited := a.env.Lookup(name); inherited && len(values) == 1 {
		st = st.export(name, values[0])
	}
	a.spend(4)
	if a.env.Zsh {
		evaluated := word.Listed(zshIntegers, name) && !word.Join("", values...).Numeric()
		if evaluated || word.Listed(zshTables, name) {
			a.gap("an assignment that zsh acts on")
		}
	}
	a.Assignments = append(a.Assignments, Assignment{name, word.Join(" ", values...), st.get(name).exported})
	return st
}

func (a *analyzer) export(st *state, name string, value Word) *state {
	return a.assign(st.export(name, value), name, value)
}

// exportWords applies the NAME=value words that lead a wrapper's operands, and returns the others.
func (a *analyzer) exportWords(st *state, words []Word) (*state, []Word) {
	for ; len(words) > 0; words = words[1:] {
		name, _, found := strings.Cut(words[0].Text, "=")
		if hole := words[0].Only(); hole != nil && words[0].Splits && len(words) > 1 {
			// As in `env $(cat .env) cmd`.
			a.gap("an unknown environment")
			continue
		}
		if !found || name == "" || strings.Contains(name, "/") {
			break
		}
		st = a.export(st, name, words[0].Tail(len(name)+1))
	}
	return st, words
}

func (e *expander) assignment(node *syntax.Assign, exported bool) {
	if node.Name == nil {
		return
	}
	name := node.Name.Value
	var values []Word
	if node.Array != nil {
		for _, element := range node.Array.Elems {
			e.arithmetic(element.Index)
			if element.Value != nil {
				values = append(values, e.fields(element.Value)...)
			}
		}
	} else {
		values = []Word{e.text(node.Value)}
	}
	switch old := e.state.get(name); {
	case node.Index != nil:
		e.gap("an assignment to an array element")
		e.arithmetic(node.Index)
		fallthrough
	case node.Append && node.Array != nil:
		if old != nil {
			e.spend(len(old.values))
			values = slices.Concat(old.values, values)
		}
	case node.Append:
		values = []Word{word.Join("", e.scalar(name), values[0])}
		e.spendBytes(len(values[0].Text))
	}
	if exported && len(values) == 1 {
		e.state = e.export(e.state, name, values[0])
	} else {
		e.state = e.assign(e.state, name, values...)
	}
}

// declare runs export, local, declare, readonly and typeset.
func (e *expander) declare(node *syntax.DeclClause) {
	variant := node.Variant.Value
	flags, named := "", false
	for _, arg := range node.Args {
		if arg.Name == nil {
			words := e.fields(arg.Value)
			if len(words) == 1 && strings.HasPrefix(words[0].Text, "-") {
				flags += words[0].Text[1:]
				continue
			}
			e.gap("a computed variable name")
			e.state, _ = e.exportWords(e.state, words)
			continue
		}
		name := arg.Name.Value
		named = true
		exported := variant == "export" || strings.Contains(flags, "x")
		if e.scope.function != nil && word.Listed("local declare typeset", variant) && !strings.Contains(flags, "g") {
			e.scope.function.locals = append(e.scope.function.locals, name)
		}
		switch function := e.state.get(functionKey(name)); {
		case strings.Contains(flags, "f") && function != nil:
			shared := *function
			shared.exported = true
			e.state = e.state.bind(functionKey(name), &shared)
		case !arg.Naked:
			e.assignment(arg, exported)
		case exported:
			e.state = e.export(e.state, name, e.scalar(name))
		default:
			e.arithmetic(arg.Index)
		}
	}
	if !named && !strings.ContainsAny(flags, "fF") {
		listVariables(e.scope)
	}
	if !named || strings.Trim(flags, "xa") != "" || variant == "readonly" {
		// It prints the environment, or gives a variable behaviour of its own.
		e.gap("a declaration with attributes, or with no name")
	}
}
