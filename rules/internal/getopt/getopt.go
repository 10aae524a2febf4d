// Package getopt parses any tool's command line from a description of its options.
package getopt

import (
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
		isOption := len(text) > 1 && text[0] == '-' && (grammar.Syntax&Cmdlet == 0 || isParameter(text))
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

// Text returns the text of [Args.Last], or "".
func (a Args[W]) Text(names string) string {
	if value, ok := a.Last(names); ok {
		return value.Value()
	}
	return ""
}

// Operand returns the text of operand i, or "".
func (a Args[W]) Operand(i int) string {
	if i < len(a.Operands) {
		return a.Operands[i].Value()
	}
	return ""
}

// After returns the operands that follow the first n.
func (a Args[W]) After(n int) []W { return a.Operands[min(n, len(a.Operands)):] }
