package sh

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/word"
)

// braces returns the words that brace expansion makes of one.
func (e *expander) braces(w *syntax.Word) [][]syntax.WordPart {
	opening := 0
	for _, part := range w.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			opening += strings.Count(lit.Value, "{")
		}
	}
	if opening == 0 {
		return [][]syntax.WordPart{w.Parts}
	}
	// SplitBraces is quadratic, and changes the word that it is given.
	e.Spend(opening * opening / 4)
	split := &syntax.Word{Parts: slices.Clone(w.Parts)}
	syntax.SplitBraces(split)
	words := e.alternatives(split.Parts)
	for i, parts := range words {
		words[i] = joinLiterals(parts)
	}
	return words
}

func (e *expander) alternatives(parts []syntax.WordPart) [][]syntax.WordPart {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		choices := [][]syntax.WordPart{{part}}
		if brace, ok := part.(*syntax.BraceExp); ok {
			choices = e.choices(brace)
		}
		var longer [][]syntax.WordPart
		for _, start := range words {
			for _, choice := range choices {
				e.Spend(1 + (len(start)+len(choice))/4)
				longer = append(longer, slices.Concat(start, choice))
			}
		}
		words = longer
	}
	return words
}

func (e *expander) choices(brace *syntax.BraceExp) [][]syntax.WordPart {
	var choices [][]syntax.WordPart
	if !brace.Sequence {
		for _, element := range brace.Elems {
			choices = append(choices, e.alternatives(element.Parts)...)
		}
		return choices
	}
	if len(brace.Elems) > 2 {
		e.Gap("a sequence with a step")
	}
	for _, item := range e.sequence(brace.Elems[0].Lit(), brace.Elems[1].Lit()) {
		choices = append(choices, []syntax.WordPart{&syntax.Lit{Value: item}})
	}
	return choices
}

// sequence expands {from..to}. It ignores a step, which only leaves items out.
func (e *expander) sequence(from, to string) []string {
	const mostNumbers = 16
	first, err := strconv.ParseInt(from, 10, 32)
	last, lastErr := strconv.ParseInt(to, 10, 32)
	format := func(n int64) string { return strconv.FormatInt(n, 10) }
	// A padded number, as in {01..10}, becomes a hole.
	arePlain := err == nil && lastErr == nil && format(first) == from && format(last) == to
	switch {
	case err != nil && len(from) == 1 && len(to) == 1:
		first, last = int64(from[0]), int64(to[0])
		format = func(n int64) string { return `\` + string(rune(n)) }
	case !arePlain || max(first-last, last-first) >= mostNumbers:
		return []string{e.Encode(word.Digits("{" + from + ".." + to + "}"))}
	}
	var items []string
	for n := min(first, last); n <= max(first, last); n++ {
		items = append(items, format(n))
	}
	if first > last {
		slices.Reverse(items)
	}
	return items
}

// joinLiterals makes one literal of neighbours, so that a ~ or a wildcard is seen whole.
func joinLiterals(parts []syntax.WordPart) []syntax.WordPart {
	var joined []syntax.WordPart
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			joined = append(joined, &syntax.Lit{Value: text.String()})
			text.Reset()
		}
	}
	for _, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			text.WriteString(lit.Value)
			continue
		}
		flush()
		joined = append(joined, part)
	}
	flush()
	return joined
}
