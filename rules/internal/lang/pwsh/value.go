package pwsh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
	"example.com/hookkit/rules/internal/word"
)

// mostChoices limits the values that one variable or one command is followed with.
const mostChoices = 16

// A value is what an expression gives. The zero value is $null. It is never changed.
type value struct {
	items []item
	shape shape
}

type shape uint8

const (
	scalar shape = iota
	array
	choice // any one of the items
)

// An item is one object. One that is a hole may stand for any number of them.
type item struct {
	word.Word
	kind    kind
	block   *syntax.ScriptBlock
	entries []entry
	from    *cut // set for the fields of a file's line
}

type kind uint8

const (
	plain kind = iota // a string, or whatever a hole holds
	number
	truth
	table
	typeName
	parameterName // -Name in $args, which splatting makes a parameter again
)

type entry struct {
	key   string
	value value
}

func single(it item) value    { return value{items: []item{it}} }
func text(w word.Word) value  { return single(item{Word: w}) }
func literal(s string) value  { return text(word.Literal(s)) }
func digits(why string) value { return single(item{Word: word.Digits(why), kind: number}) }

func boolean(holds bool) value {
	if holds {
		return single(item{Word: word.Literal("True"), kind: truth})
	}
	return single(item{Word: word.Literal("False"), kind: truth})
}

// lines returns what a program prints as the objects that PowerShell makes of it.
func lines(output word.Word) value { return listOf(output.Fields("\r\n")) }

func listOf(words []word.Word) (v value) {
	for _, w := range words {
		v.items = append(v.items, item{Word: w})
	}
	if len(words) > 1 {
		v.shape = array
	}
	return v
}

// unknown returns a value that is computed from others when the script runs.
func unknown(source string, inputs ...value) value {
	var words []word.Word
	for _, input := range inputs {
		words = append(words, input.words()...)
	}
	return text(word.Derived(source, words...))
}

// something is [unknown] for a value that is not empty.
func something(source string, inputs ...value) value {
	return unknown(source, inputs...).each(word.Word.NonEmpty)
}

func (v value) words() []word.Word {
	words := make([]word.Word, len(v.items))
	for i, it := range v.items {
		words[i] = it.Word
	}
	return words
}

// word returns the value as one string.
func (v value) word() word.Word {
	if v.shape == choice {
		return word.Derived(v.items[0].String(), v.words()...).NonEmpty()
	}
	return word.Join(" ", v.words()...)
}

// stream returns the value as a program's input.
func (v value) stream() word.Word { return word.Join("\n", append(v.words(), word.Word{})...) }

// name returns the value as a name whose letter case does not count.
func (v value) name() string { return strings.ToLower(v.word().Text) }

func (v value) known() bool {
	return v.shape != choice && !slices.ContainsFunc(v.items, func(it item) bool { return !it.Known() })
}

// only returns the value's one item, or the zero item.
func (v value) only() item {
	if len(v.items) != 1 {
		return item{}
	}
	return v.items[0]
}

// each changes the text of every item.
func (v value) each(change func(word.Word) word.Word) value {
	v.items = slices.Clone(v.items)
	for i, it := range v.items {
		v.items[i].Word = change(it.Word)
	}
	return v
}

// choices returns the values that this one may turn out to be.
func (v value) choices() []value {
	if v.shape != choice {
		return []value{v}
	}
	all := make([]value, len(v.items))
	for i, it := range v.items {
		all[i] = single(it)
	}
	return all
}

// truth reports how a condition takes the value, if that is certain.
func (v value) truth() (holds, certain bool) {
	if !v.known() || len(v.items) != 1 {
		return len(v.items) > 0, v.known()
	}
	it := v.items[0]
	isZero := it.kind != plain && word.Listed("False 0", it.Text)
	return it.Text != "" && !isZero, true
}

func (it item) isBlank() bool {
	hole := it.Only()
	isUnset := hole != nil && hole.Kind == word.Unset && hole.Secret == ""
	return it.Text == "" || isUnset
}

// either returns a value that is one of several. It leaves out the blank ones, which mostly wait to be replaced.
func (r reader) either(values ...value) value {
	if len(values) == 1 {
		return values[0]
	}
	var all value
	for _, v := range values {
		r.shell.Spend(len(v.items))
		if v.shape == array {
			all.shape = array
		}
		for _, it := range v.items {
			isSame := func(other item) bool {
				return it.Equal(other.Word) && it.block == other.block && it.kind != table
			}
			if !it.isBlank() && !slices.ContainsFunc(all.items[:min(len(all.items), mostChoices)], isSame) {
				all.items = append(all.items, it)
			}
		}
	}
	switch {
	case len(all.items) == 0:
		return unknown(r.source)
	case all.shape == array:
	case len(all.items) > mostChoices:
		all = value{append(all.items[:mostChoices-1], something(r.source, all).items...), choice}
	case len(all.items) > 1:
		all.shape = choice
	}
	return all
}

// likely returns a value that is a good guess, or a hole when the reading must be exact.
func (r reader) likely(v value) value {
	if r.shell.Exact() {
		return unknown(r.source, v)
	}
	return v
}

// combine applies an operation to each choice of two values.
func (r reader) combine(left, right value, operation func(left, right value) value) value {
	var results []value
	for _, l := range left.choices() {
		for _, other := range right.choices() {
			result := operation(l, other)
			r.weigh(result)
			results = append(results, result)
		}
	}
	return r.either(results...)
}

// weigh counts a value's size against the limit on work.
func (r reader) weigh(v value) {
	for _, it := range v.items {
		r.shell.Spend(1 + len(it.Holes) + len(it.Text)/64)
	}
}

func (r reader) concatenate(left, right value) value {
	return r.combine(left, right, func(left, right value) value {
		return text(word.Join("", left.word(), right.word()))
	})
}
