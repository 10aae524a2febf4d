package sh

import (
	"strconv"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

// secretVariable returns the hole for an inherited variable that holds a secret. Its value stays
// out of the analysis, so that it can be followed to where it is printed, and gets into no message.
func (e *expander) secretVariable(name string) (Word, bool) {
	if e.env.Exact || !secret.HoldsValue(name) {
		return Word{}, false
	}
	hole := word.Hole{Kind: word.Unset, Source: "$" + name, Secret: name}
	if value, _ := e.inherited(name); value != "" && e.scope.remote == nil {
		hole.Kind, hole.NonEmpty = word.Opaque, true
	}
	return word.Unknown(hole), true
}

// sliced returns the hole for ${name:offset:length}. Only a short part of a secret is masked.
func sliced(slice *syntax.Slice, source string, values []Word) Word {
	const longestMasked = 24
	part := word.Derived(source, values...)
	number := func(node syntax.ArithmExpr) (int, bool) {
		w, ok := node.(*syntax.Word)
		if !ok {
			return 0, false
		}
		n, err := strconv.Atoi(w.Lit())
		return n, err == nil
	}
	length, _ := number(slice.Length)
	_, fromStart := number(slice.Offset)
	toEnd := slice.Length == nil && fromStart
	if hole := word.Join("", values...).Only(); hole != nil && (toEnd || length > longestMasked) {
		part.Holes[0].Secret = hole.Secret
	} else if 0 < length && length <= longestMasked {
		return word.Derived(source) // nor does it show the file that the secret was read from
	}
	return part
}

// listVariables writes what set and export print when they are given no name.
func listVariables(sc scope) {
	if sc.stdout != nil {
		sc.stdout.write(sc, line(word.Unknown(word.Hole{Kind: word.Variables, Source: "$(set)"})))
	}
}
