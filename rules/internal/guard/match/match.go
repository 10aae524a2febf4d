// Package match holds a policy's patterns against commands and the calls of named tools.
//
// A rule's pattern matches loosely, so that no spelling escapes it. An exception's matches exactly.
package match

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/policy"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Command reports whether a command fits a rule's pattern, word by word or as its tool reads both.
func Command(p *policy.Pattern, script *tool.Script, cmd *word.Command) bool {
	prefix, legacy := strings.CutSuffix(p.Command, ":*")
	if legacy && !strings.HasSuffix(prefix, " ") && matchesPattern(script, prefix+" *", cmd) {
		return true
	}
	return matchesPattern(script, p.Command, cmd)
}

func matchesPattern(script *tool.Script, pattern string, cmd *word.Command) bool {
	if first := pattern[:strings.IndexFunc(pattern+" ", unicode.IsSpace)]; !isSetting(first) && !isProgram(first, cmd) {
		return false
	}
	words, _ := policy.SplitWords(pattern)
	settings, words := cutSettings(words)
	if len(words) == 0 {
		return false
	}
	setsForAnother := settings != nil && !isProgram(words[0], cmd)
	if setsForAnother || !hasSettings(settings, cmd, fitsLoosely) {
		return false
	}
	if words[0] == "*" || strings.HasSuffix(words[len(words)-1], "*") {
		words = append(words, "*")
	}
	args := fromHome(words[1:], script.Places.Home)
	return matchesInOrder(words[1:], cmd.Args) ||
		comparison{script: script, cmd: cmd, open: slices.Contains(args, "*")}.matches(args)
}

func isProgram(pattern string, cmd *word.Command) bool {
	return cmd.Name != "" && word.MatchText(strings.ToLower(path.Base(strings.Trim(pattern, `'"`))), cmd.Name)
}

func isSetting(text string) bool { return strings.Index(text, "=") > 0 }

// cutSettings parts the NAME=value words that lead a pattern from the command.
func cutSettings(words []string) (settings, command []string) {
	for len(words) > 0 && isSetting(words[0]) {
		settings, words = append(settings, words[0]), words[1:]
	}
	return settings, words
}

func hasSettings(settings []string, cmd *word.Command, fits func(string, word.Word) bool) bool {
	return !slices.ContainsFunc(settings, func(setting string) bool {
		name, pattern, _ := strings.Cut(setting, "=")
		value := cmd.Exported(name)
		return value.Text == "" || !fits(strings.Trim(pattern, `'"`), value)
	})
}

// fromHome expands a leading ~, as the shell has in the command.
func fromHome(words []string, home string) []string {
	words = slices.Clone(words)
	for i, w := range words {
		if strings.HasPrefix(w+"/", "~/") {
			words[i] = home + w[1:]
		}
	}
	return words
}

// matchesInOrder needs no grammar. It may skip options before the subcommand, as in git -C dir push.
func matchesInOrder(pattern []string, args []word.Word) bool {
	const mostSkipped = 16
	isOption := func(i int) bool { return i >= 0 && strings.HasPrefix(args[i].Text, "-") }
	isValue := func(i int) bool { return isOption(i-1) && !strings.Contains(args[i-1].Text, "=") }
	for start := 0; !matchWords(pattern, args[start:], fitsLoosely); start++ {
		if start == min(len(args), mostSkipped) || !isOption(start) && !isValue(start) {
			return false
		}
	}
	return true
}

// matchWords backtracks only to the latest *, which is enough and stays quadratic at worst.
func matchWords(pattern []string, args []word.Word, fits func(string, word.Word) bool) bool {
	p, a, star, resume := 0, 0, -1, 0
	for a < len(args) || p < len(pattern) {
		switch {
		case p < len(pattern) && pattern[p] == "*":
			star, resume, p = p, a, p+1
		case p < len(pattern) && a < len(args) && fits(pattern[p], args[a]):
			p, a = p+1, a+1
		case star >= 0 && resume < len(args):
			resume++
			p, a = star+1, resume
		default:
			return false
		}
	}
	return true
}

// CommandExactly reports whether a command, or one that runs it, is just what an exception names.
func CommandExactly(p *policy.Pattern, script *tool.Script, cmd *word.Command) bool {
	words, _ := policy.SplitWords(p.Command)
	for ; cmd != nil && len(words) > 0; cmd = cmd.Parent {
		if script.Spend(2); cmd.Remote == nil && isPipeline(script, words, cmd) {
			return true
		}
	}
	return false
}

// isPipeline matches the last stage of a pattern against cmd, and those before it against what feeds cmd.
func isPipeline(script *tool.Script, words []string, cmd *word.Command) bool {
	last := len(words)
	for last > 0 && words[last-1] != "|" {
		last--
	}
	if !isExactly(script, words[last:], cmd) {
		return false
	}
	feeders := cmd.Stdin.Producers()
	return last == 0 || len(feeders) == 1 && isPipeline(script, words[:last-1], feeders[0])
}

func isExactly(script *tool.Script, words []string, cmd *word.Command) bool {
	settings, words := cutSettings(words)
	if len(words) == 0 || !isProgram(words[0], cmd) {
		return false
	}
	words = fromHome(words, script.Places.Home)
	if !isInFolder(script, words[0], cmd) || !hasSettings(settings, cmd, fitsStrictly) {
		return false
	}
	c := comparison{script: script, cmd: cmd, strict: true, open: slices.Contains(words[1:], "*")}
	isUnnamed := func(arg word.Word) bool {
		return !fitsStrictly("*", arg) && !slices.ContainsFunc(words, func(w string) bool { return c.fits(w, arg) })
	}
	if slices.ContainsFunc(cmd.Args, isUnnamed) || isAimedElsewhere(script, settings, cmd) {
		return false
	}
	return matchWords(words[1:], cmd.Args, c.fits) || c.matches(words[1:])
}

// isInFolder holds a program that the pattern gives by a path to that path, which may start in the project.
func isInFolder(script *tool.Script, program string, cmd *word.Command) bool {
	if !strings.Contains(program, "/") {
		return true
	}
	file := cmd.Path(cmd.Program)
	if !path.IsAbs(program) {
		program = script.Places.Checkout(path.Clean(file.Text)) + "/" + program
	}
	return file.Known() && word.MatchText(path.Clean(program), path.Clean(file.Text))
}

// isAimedElsewhere reports whether the call gives cmd a variable that picks its target, and the pattern does not.
func isAimedElsewhere(script *tool.Script, settings []string, cmd *word.Command) bool {
	const aiming = "HOST PORT URL URI DSN DATABASE SERVICE ENV PROFILE CONTEXT CONFIG PROJECT REGION WORKSPACE GIT_DIR"
	script.Spend(len(script.Call.Source) / 16)
	separates := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for name := range strings.FieldsFuncSeq(script.Call.Source, separates) {
		if cmd.Exported(name).Text == "" {
			continue
		}
		isInName := func(part string) bool { return strings.Contains(name, part) }
		aims := slices.ContainsFunc(strings.Fields(aiming), isInName)
		if aims && !slices.ContainsFunc(settings, func(s string) bool { return strings.HasPrefix(s, name+"=") }) {
			return true
		}
	}
	return false
}

// CallExactly reports whether a call names the pattern's tool, with just its arguments if it has any.
func CallExactly(p *policy.Pattern, name, input string) bool {
	return Call(p, name, input) && (p.Input == nil || lists(p, nil, gjson.Parse(input)))
}

// Call reports whether a call names the pattern's tool, and has its arguments among others.
func Call(p *policy.Pattern, name, input string) bool {
	if p.Tool == "" || name == "" || !word.MatchText(p.Tool, name) {
		return false
	}
	return !slices.ContainsFunc(p.Input, func(a policy.Argument) bool { return !isIn(a, gjson.Parse(input)) })
}

// isIn takes a list for each of its items.
func isIn(a policy.Argument, value gjson.Result) bool {
	switch {
	case len(a.Keys) == 0 && a.Value == "*":
		return value.Exists()
	case value.IsArray():
		return slices.ContainsFunc(value.Array(), func(item gjson.Result) bool { return isIn(a, item) })
	case len(a.Keys) > 0:
		return isIn(policy.Argument{Keys: a.Keys[1:], Value: a.Value}, value.Get(gjson.Escape(a.Keys[0])))
	}
	return value.Exists() && word.MatchText(a.Value, value.String())
}

// lists reports whether all that a value holds fits one of the pattern's arguments.
func lists(p *policy.Pattern, keys []string, value gjson.Result) bool {
	i := slices.IndexFunc(p.Input, func(a policy.Argument) bool { return slices.Equal(a.Keys, keys) })
	switch {
	case i >= 0 && p.Input[i].Value == "*":
		return true
	case !value.IsArray() && !value.IsObject():
		return i >= 0 && fitsStrictly(p.Input[i].Value, word.Literal(value.String()))
	}
	all := true
	value.ForEach(func(key, item gjson.Result) bool {
		if value.IsArray() {
			all = lists(p, keys, item)
		} else {
			all = lists(p, append(slices.Clip(keys), key.Str), item)
		}
		return all
	})
	return all
}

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
	case c.open && c.script.Use(c.cmd).Tool.Is(tool.TakesGoals):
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
