package word

import (
	"strings"
)

// Listed reports whether name is in a list separated by white space.
func Listed(list, name string) bool {
	for offset := 0; name != ""; {
		i := strings.Index(list[offset:], name)
		if i < 0 {
			return false
		}
		start, end := offset+i, offset+i+len(name)
		if (start == 0 || list[start-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return !strings.ContainsAny(name, " \t\n")
		}
		offset = start + 1
	}
	return false
}

// MatchAny reports whether text fits one of the [MatchText] patterns in a list separated by white space.
func MatchAny(patterns, text string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if MatchText(pattern, text) {
			return true
		}
	}
	return false
}

// MatchText reports whether text fits a pattern in which only * is special.
func MatchText(pattern, text string) bool {
	first, pattern, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return first == text
	}
	text, ok := strings.CutPrefix(text, first)
	for ok {
		var piece string
		if piece, pattern, hasStar = strings.Cut(pattern, "*"); !hasStar {
			return strings.HasSuffix(text, piece)
		}
		_, text, ok = strings.Cut(text, piece)
	}
	return false
}

// Samples returns names that a glob matches: one for each member of its bracket
// expressions, as far as a few dozen go. A pattern itself is often not such a name.
func Samples(pattern string) []string {
	const mostSamples = 64
	samples := []string{""}
	for pattern != "" {
		choices, width := pattern[:1], 1
		end := strings.IndexByte(pattern[min(2, len(pattern)):], ']') + 2
		switch c := pattern[0]; {
		case c == '*' || c == '?':
			choices = "x"
		case c == '\\' && len(pattern) > 1:
			choices, width = pattern[1:2], 2
		case c == '[' && strings.HasPrefix(pattern, "[[:") && strings.Contains(pattern, ":]]"):
			choices, width = "x0X ", strings.Index(pattern, ":]]")+len(":]]")
		case c == '[' && end > 1 && strings.ContainsAny(pattern[1:2], "!^"):
			choices, width = "x0_", end+1
		case c == '[' && end > 1:
			choices, width = pattern[1:end], end+1
		}
		var longer []string
		for _, sample := range samples {
			for i := 0; i < len(choices) && len(longer) < mostSamples; i++ {
				longer = append(longer, sample+choices[i:i+1])
			}
		}
		samples, pattern = longer, pattern[width:]
	}
	return samples
}

// Quote returns sh source for one word that is exactly this text.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
