package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// A Pattern is what an own rule or an exception is about: a command, or a named tool with some of its input.
// In a command, a * that stands alone is any number of arguments, and one inside a word is any text.
type Pattern struct {
	Command, Tool string
	Input         []Argument
}

const patternKeys = "command tool input arguments"

func (r *reader) patternPart(p *Pattern, entry *node) {
	switch entry.key {
	case "command":
		p.Command = r.string(entry)
	case "tool":
		p.Tool = r.string(entry)
	default:
		p.Input = append(p.Input, r.arguments(entry, nil)...)
	}
}

// check says what is wrong with the pattern, if anything.
func (p *Pattern) check() string {
	switch _, closed := splitPattern(p.Command); {
	case p.Command != "" && p.Tool != "":
		return "takes a command or a tool, not both"
	case p.Input != nil && p.Tool == "":
		return `has an input, so it needs a tool, such as "mcp__tracker__delete_*"`
	case p.Command+p.Tool == "", !closed:
		return `needs a command pattern with matching quotes, such as "npm publish *", or a tool`
	}
	return ""
}

func (p *Pattern) String() string {
	text := p.Command + p.Tool
	for _, argument := range p.Input {
		text += fmt.Sprintf(" %s=%q", strings.Join(argument.Keys, "."), argument.Value)
	}
	return text
}

// Mentions reports whether a program or an option is one of the command's words.
func (p *Pattern) Mentions(name string) bool {
	return slices.ContainsFunc(strings.Fields(p.Command), func(w string) bool { return path.Base(w) == name })
}

// Matches reports whether a resolved command fits the rule's pattern: word by word, or as its tool reads both.
func (o *OwnRule) Matches(script *tool.Script, cmd *word.Command) bool {
	prefix, legacy := strings.CutSuffix(o.Command, ":*")
	if legacy && !strings.HasSuffix(prefix, " ") && matchesPattern(script, prefix+" *", cmd) {
		return true
	}
	return matchesPattern(script, o.Command, cmd)
}

func matchesPattern(script *tool.Script, pattern string, cmd *word.Command) bool {
	if first := pattern[:strings.IndexFunc(pattern+" ", unicode.IsSpace)]; !isSetting(first) && !isProgram(first, cmd) {
		return false
	}
	words, _ := splitPattern(pattern)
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

// splitPattern splits at spaces outside quotes, and reports whether every quote is closed.
func splitPattern(pattern string) (words []string, closed bool) {
	quote := rune(0)
	for word := range strings.FieldsFuncSeq(pattern, func(c rune) bool {
		if c == quote {
			quote = 0
		} else if quote == 0 && (c == '"' || c == '\'') {
			quote = c
		}
		return quote == 0 && unicode.IsSpace(c)
	}) {
		if len(word) > 1 && (word[0] == '"' || word[0] == '\'') && word[len(word)-1] == word[0] {
			word = word[1 : len(word)-1]
		}
		words = append(words, word)
	}
	return words, quote == 0
}
