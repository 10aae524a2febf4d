// Package getopt parses any tool's command line from a description of its options.
package getopt

import (
	"math/bits"
	"slices"
	"strings"
)

// A Word is a command-line argument.
type Word[W any] interface {
	// Value is the argument's text.
	Value() string
	// Tail is the argument from a byte offset on.
	Tail(offset int) W
}

// An Option is one option as it was given.
type Option[W any] struct {
	Name     string // as spelled
	Value    W
	HasValue bool
	Detached bool // the value is a word of its own
	Flag     bool // the grammar gives it no value
	// Understood means that it is spelled out, and stands in the Options of a grammar.
	Understood bool

	names   string // every name of the option, joined by "|"
	negated bool
}

// Is reports whether the option goes by any of the names, which spaces separate.
func (o Option[W]) Is(names string) bool {
	for name := ""; names != ""; {
		if name, names, _ = strings.Cut(names, " "); hasName(o.names, name) {
			return true
		}
	}
	return false
}

// Same reports whether two options are one, by whichever of its names, and both on or both off.
func (o Option[W]) Same(other Option[W]) bool {
	return o.negated == other.negated && (o.names == other.names || hasName(o.names, other.Name))
}

// Args is a parsed command line. Its methods take the names of options, separated by spaces.
type Args[W Word[W]] struct {
	Options  []Option[W]
	Operands []W
	// DashDash is how many operands stand before "--", or -1 without one.
	DashDash int
}

// Parse splits words into options and operands. An option that is not listed takes no value.
func Parse[W Word[W]](grammar Grammar, words []W) Args[W] { return ParseWith(grammar, words, &Guess{}) }

// ParseWith lets guess decide which of the options that are not listed take a value.
func ParseWith[W Word[W]](grammar Grammar, words []W, guess *Guess) Args[W] {
	p := parser[W]{grammar: grammar, guess: guess, rest: words, args: Args[W]{DashDash: -1}}
	if grammar.Syntax&Slashed != 0 {
		return p.slashed()
	}
	for len(p.rest) > 0 {
		word := p.rest[0]
		text := word.Value()
		isOption := len(text) > 1 && text[0] == '-' && (grammar.Syntax&Cmdlet == 0 || IsParameter(text))
		if !isOption && grammar.Syntax&InOrder != 0 {
			break
		}
		p.rest = p.rest[1:]
		switch {
		case !isOption:
			p.args.Operands = append(p.args.Operands, word)
		case text == "--":
			p.args.DashDash = len(p.args.Operands)
			return p.finish()
		case grammar.Syntax&Cmdlet != 0:
			p.parameter(word)
		case text[1] == '-' || grammar.Syntax&SingleDash != 0:
			p.long(word)
		default:
			p.cluster(word)
		}
	}
	return p.finish()
}

type parser[W Word[W]] struct {
	grammar Grammar
	guess   *Guess
	rest    []W
	args    Args[W]
}

func (p *parser[W]) finish() Args[W] {
	if p.args.Operands == nil {
		p.args.Operands = p.rest[:len(p.rest):len(p.rest)]
	} else {
		p.args.Operands = append(p.args.Operands, p.rest...)
	}
	return p.args
}

func (p *parser[W]) long(word W) {
	name, _, attached := strings.Cut(word.Value(), "=")
	found := p.grammar.findLong(name)
	option := optionOf[W](found, name)
	if positive, isNegative := strings.CutPrefix(name, "--no-"); isNegative && !found.listed {
		if opposite := p.grammar.findLong("--" + positive); opposite.listed {
			found, option.names, option.negated = entry{listed: true}, opposite.names, true
		}
	}
	switch {
	case attached:
		option.Value, option.HasValue = word.Tail(len(name)+1), true
		option.negated = option.negated || option.Flag && option.Value.Value() == "false"
		found.values--
	case !found.listed && p.takesNext():
		found.values = 1
	}
	p.add(option, found.values)
}

func (p *parser[W]) cluster(word W) {
	text := word.Value()
	for i := 1; i < len(text); i++ {
		name, isLast := "-"+text[i:i+1], i+1 == len(text)
		found := p.grammar.find(name)
		if !found.listed && isLast && p.takesNext() {
			found.values = 1
		} else if !found.listed && !isLast {
			found.optional = p.guess.takes()
		}
		option := optionOf[W](found, name)
		if found.takesValue() && !isLast {
			option.Value, option.HasValue = word.Tail(i+1), true
			p.add(option, found.values-1)
			return
		}
		p.add(option, found.values)
	}
}

// takesNext guesses whether an unlisted option takes the next word. Of the words with a dash, only --help
// is ever doubted: it would turn every rule off, where another option is far more likely to be one.
func (p *parser[W]) takesNext() bool {
	if len(p.rest) == 0 {
		return false
	}
	next := p.rest[0].Value()
	return (!strings.HasPrefix(next, "-") || next == "--help") && p.guess.takes()
}

func optionOf[W any](found entry, name string) Option[W] {
	return Option[W]{Name: name, names: found.names, Understood: found.understood, Flag: !found.takesValue()}
}

func (p *parser[W]) add(option Option[W], values int) {
	for ; values > 0 && len(p.rest) > 0; values-- {
		option.Value, option.HasValue, option.Detached, p.rest = p.rest[0], true, true, p.rest[1:]
	}
	p.args.Options = append(p.args.Options, option)
}

// Has reports whether any of the named options is on. A later --no- form turns
// an option off, and so does =false on one that takes no value.
func (a Args[W]) Has(names string) bool {
	for name := ""; names != "" && len(a.Options) > 0; {
		name, names, _ = strings.Cut(names, " ")
		on := false
		for _, option := range a.Options {
			if hasName(option.names, name) {
				on = !option.negated
			}
		}
		if on {
			return true
		}
	}
	return false
}

// Values returns the values of the named options, in order.
func (a Args[W]) Values(names string) []W {
	var values []W
	for _, option := range a.Options {
		if option.HasValue && option.Is(names) {
			values = append(values, option.Value)
		}
	}
	return values
}

// Last returns the value that the named options were given last.
func (a Args[W]) Last(names string) (value W, ok bool) {
	if values := a.Values(names); len(values) > 0 {
		return values[len(values)-1], true
	}
	return value, false
}

// Value returns the value of [Args.Last], or the empty word.
func (a Args[W]) Value(names string) W {
	value, _ := a.Last(names)
	return value
}

// Text returns the text of [Args.Value].
func (a Args[W]) Text(names string) string { return a.Value(names).Value() }

// HasOnly reports whether every option that is given is among the named ones.
func (a Args[W]) HasOnly(names string) bool {
	return !slices.ContainsFunc(a.Options, func(o Option[W]) bool { return !o.Is(names) })
}

// At returns operand i, or the empty word.
func (a Args[W]) At(i int) (operand W) {
	if i < len(a.Operands) {
		operand = a.Operands[i]
	}
	return operand
}

// Operand returns the text of [Args.At].
func (a Args[W]) Operand(i int) string { return a.At(i).Value() }

// After returns the operands that follow the first n.
func (a Args[W]) After(n int) []W { return a.Operands[min(n, len(a.Operands)):] }

// AroundDashes returns the operands before "--" and those after it.
func (a Args[W]) AroundDashes() (before, after []W) {
	if a.DashDash < 0 {
		return a.Operands, nil
	}
	return a.Operands[:a.DashDash], a.After(a.DashDash)
}

// A Guess decides, for each unlisted option in turn, whether it takes a value. In the zero Guess none does.
type Guess struct {
	greedy   bool
	declined uint64 // by turn, the options that take no value though the guess is greedy
	asked    int
	taken    bool
}

func (g *Guess) takes() bool {
	takes := g.greedy && g.declined>>g.asked&1 == 0
	g.asked, g.taken = g.asked+1, g.taken || takes
	return takes
}

// Readings returns what read makes of a command line under each guess that
// matters. In the first, no unlisted option has a value. In the second all have
// one, and then come the readings with one exception, with two, and so on.
func Readings[R any](read func(*Guess) R) []R {
	const mostGuesses = 48
	var first Guess
	readings := []R{read(&first)}
	if first.asked == 0 {
		return readings
	}
	queue := []uint64{0}
	for i := 0; i < len(queue); i++ { // the queue grows
		guess := Guess{greedy: true, declined: queue[i]}
		if reading := read(&guess); guess.taken {
			readings = append(readings, reading)
		}
		for turn := bits.Len64(queue[i]); turn < guess.asked && len(queue) < mostGuesses; turn++ {
			queue = append(queue, queue[i]|1<<turn)
		}
	}
	return readings
}

// A Grammar describes a tool's options.
//
// Its lists hold entries that are separated by white space. One entry joins an
// option's names with "|" and ends in what it takes:
//
//	-f|--force     nothing
//	-o|--output=   a value, attached or in the next word
//	--color=?      a value only when it is attached
//	--arg==        two values; the second is kept
//
// They are searched as text, so a table of them costs a hook nothing at start-up.
type Grammar struct {
	// Options lists the options that are understood, and Opaque those of which only the syntax is.
	Options string
	Opaque  [2]string
	Syntax  Syntax
	// More is searched for an option that this grammar lacks.
	More *Grammar
}

// A Syntax is a set of habits that a tool has in reading its options.
type Syntax uint8

// The habits.
const (
	InOrder     Syntax = 1 << iota // the first operand ends the options, as for a wrapper
	Abbreviated                    // a unique prefix of a long option will do
	SingleDash                     // -name is one option, not a cluster, and stands for --name too
	Numeric                        // -20 is an option
	Cmdlet                         // PowerShell's -Name:value, in any case or cut short, and its common parameters
	Slashed                        // /Name and /name:value are options, which the grammar spells -name
)

// GNU is the syntax of the programs that use getopt_long.
const GNU = Abbreviated

// An entry is one option of a grammar, or stands in for one that is not listed.
type entry struct {
	names              string
	values             int
	optional           bool
	listed, understood bool
}

func (e entry) takesValue() bool { return e.values > 0 || e.optional }

func parseEntry(field string) entry {
	names, takes, _ := strings.Cut(field, "=")
	if takes == "?" {
		return entry{names: names, optional: true, listed: true}
	}
	return entry{names: names, values: len(field) - len(names), listed: true}
}

func hasName(names, name string) bool {
	for names != "" {
		var first string
		if first, names, _ = strings.Cut(names, "|"); first == name {
			return true
		}
	}
	return false
}

// Lists reports whether the grammar has an option of this name.
func (g *Grammar) Lists(name string) bool { return g.find(g.spelling(name)).listed }

func (g *Grammar) find(name string) entry {
	for layer := g; layer != nil; layer = layer.More {
		if found, ok := search(layer.Options, name); ok {
			found.understood = true
			return found
		}
		for _, list := range layer.Opaque {
			if found, ok := search(list, name); ok {
				return found
			}
		}
	}
	isNumber := g.Syntax&Numeric != 0 && strings.Trim(name, "-0123456789") == ""
	return entry{names: name, listed: isNumber, understood: isNumber}
}

// search looks only at the entries in which the name's text occurs.
func search(list, name string) (entry, bool) {
	for {
		i := strings.Index(list, name)
		if i < 0 {
			return entry{}, false
		}
		start, end := i, i
		for start > 0 && list[start-1] > ' ' {
			start--
		}
		for end < len(list) && list[end] > ' ' {
			end++
		}
		if found := parseEntry(list[start:end]); hasName(found.names, name) {
			return found, true
		}
		list = list[end:]
	}
}

func (g *Grammar) findLong(name string) entry {
	name = g.spelling(name)
	found := g.find(name)
	if found.listed || g.Syntax&Abbreviated == 0 || len(name) <= len("--") {
		return found
	}
	var matches []entry
	for layer := g; layer != nil; layer = layer.More {
		for _, list := range [...]string{layer.Options, layer.Opaque[0], layer.Opaque[1]} {
			for field := range strings.FieldsSeq(list) {
				fits := strings.HasPrefix(field, name) || strings.Contains(field, "|"+name)
				if match := parseEntry(field); fits && (matches == nil || matches[0] != match) {
					matches = append(matches, match)
				}
			}
		}
	}
	if len(matches) == 1 {
		return matches[0]
	}
	return found
}

// spelling drops the second dash for a tool that treats -name and --name alike.
func (g *Grammar) spelling(name string) string {
	if g.Syntax&SingleDash != 0 && strings.HasPrefix(name, "--") {
		return name[1:]
	}
	return name
}
