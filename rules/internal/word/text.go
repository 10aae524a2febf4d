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
