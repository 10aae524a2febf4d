package policy

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

type option = getopt.Option[word.Word]

// A comparison holds a pattern's arguments against a command's, as their tool reads both.
type comparison struct {
	script *tool.Script
	cmd    *word.Command
	// strict is for an exception, and open means that the pattern allows options which it does not name.
	strict, open bool
}

func (c comparison) matches(pattern []string) bool {
	args := make([]word.Word, len(pattern))
	for i, text := range pattern {
		args[i] = word.Literal(text)
	}
	lines := c.script.Lines(c.cmd, c.cmd.Args)
	for _, want := range c.script.Lines(c.cmd, args) {
		for _, given := range lines {
			c.script.Spend(1 + len(pattern)*len(c.cmd.Args)/16)
			if c.options(want, given) && c.operands(want, given) {
				return true
			}
		}
	}
	return false
}

func (c comparison) fits(pattern string, arg word.Word) bool {
	if c.strict {
		return fitsStrictly(pattern, arg)
	}
	return fitsLoosely(pattern, arg)
}

func (c comparison) isSame(want, given option) bool {
	switch {
	case !given.Same(want) && !word.MatchText(want.Name, given.Name):
		return false
	case want.HasValue:
		return given.HasValue && c.fits(want.Value.Text, given.Value)
	}
	return !c.strict || !given.HasValue
}

func (c comparison) options(want, given tool.Line) bool {
	for _, wanted := range want.Options {
		if !slices.ContainsFunc(given.Options, func(o option) bool { return c.isSame(wanted, o) }) {
			return false
		}
	}
	for i, o := range given.Options {
		isFree := c.open || !c.strict && i < given.Global
		if !isFree && !slices.ContainsFunc(want.Options, func(wanted option) bool { return c.isSame(wanted, o) }) {
			return false
		}
	}
	return true
}

func (c comparison) operands(want, given tool.Line) bool {
	var pattern, anywhere []string
	for _, operand := range want.Operands {
		text := operand.Text
		if floats := !c.strict && text != "*" && strings.HasPrefix(text, "*"); floats && c.open {
			anywhere, text = append(anywhere, text), "*"
		}
		pattern = append(pattern, text)
	}
	for _, text := range anywhere {
		if !c.occurs(text, given) {
			return false
		}
	}
	switch {
	case c.strict:
		return (want.DashDash < 0) == (given.DashDash < 0) && matchWords(pattern, given.Operands, c.fits)
	case c.open && tool.TakesGoals(c.cmd):
		return !slices.ContainsFunc(pattern, func(goal string) bool { return goal != "*" && !c.isAmong(goal, given) })
	}
	return matchWords(pattern, given.Operands, c.fits)
}

func (c comparison) isAmong(pattern string, given tool.Line) bool {
	return slices.ContainsFunc(given.Operands, func(operand word.Word) bool { return c.fits(pattern, operand) })
}

// occurs reports whether a pattern fits an operand, or an option that holds no prose.
func (c comparison) occurs(pattern string, given tool.Line) bool {
	return c.isAmong(pattern, given) || slices.ContainsFunc(given.Options, func(o option) bool {
		return !o.Is(tool.ProseOptions) && (word.MatchText(pattern, o.Name) || o.HasValue && c.fits(pattern, o.Value))
	})
}

func fitsLoosely(pattern string, arg word.Word) bool { return word.MatchText(pattern, arg.Text) }

// fitsStrictly lets no wildcard stand for an unknown word, a way out of a folder or one more statement.
func fitsStrictly(pattern string, arg word.Word) bool {
	if !arg.Known() {
		return pattern == arg.String()
	}
	addsNo := func(text string) bool { return strings.Count(arg.Text, text) <= strings.Count(pattern, text) }
	return word.MatchText(pattern, arg.Text) && addsNo("..") && addsNo(";") && addsNo("\n")
}
