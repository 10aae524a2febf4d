package policy

import (
	"path"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/word"
)

// Matches reports whether a resolved command fits the rule's pattern. A * that
// stands alone is any number of arguments, and one inside a word is any text.
// Options before the subcommand, as in git -C dir push, may be skipped.
func (o *OwnRule) Matches(cmd *word.Command) bool {
	if prefix, legacy := strings.CutSuffix(o.Command, ":*"); legacy && !strings.HasSuffix(prefix, " ") {
		return (&OwnRule{Command: prefix + " *"}).Matches(cmd) || matchesPattern(o.Command, cmd)
	}
	return matchesPattern(o.Command, cmd)
}

func matchesPattern(pattern string, cmd *word.Command) bool {
	program := pattern[:strings.IndexFunc(pattern+" ", unicode.IsSpace)]
	if cmd.Name == "" || !word.MatchText(strings.ToLower(path.Base(strings.Trim(program, `'"`))), cmd.Name) {
		return false
	}
	words, _ := splitPattern(pattern)
	if words[0] == "*" || strings.HasSuffix(words[len(words)-1], "*") {
		words = append(words, "*")
	}
	const mostSkipped = 16
	isOption := func(i int) bool { return i >= 0 && strings.HasPrefix(cmd.Args[i].Text, "-") }
	for start := 0; !matchWords(words[1:], cmd.Args[start:]); start++ {
		if start == min(len(cmd.Args), mostSkipped) || !isOption(start) && (!isOption(start-1) || strings.Contains(cmd.Args[start-1].Text, "=")) {
			return false
		}
	}
	return true
}

// matchWords backtracks only to the latest *, which is enough and stays quadratic at worst.
func matchWords(pattern []string, args []word.Word) bool {
	p, a, star, resume := 0, 0, -1, 0
	for a < len(args) || p < len(pattern) {
		switch {
		case p < len(pattern) && pattern[p] == "*":
			star, resume, p = p, a, p+1
		case p < len(pattern) && a < len(args) && word.MatchText(pattern[p], args[a].Text):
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
