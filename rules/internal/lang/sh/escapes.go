package sh

import (
	"strconv"
	"strings"

	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/word"
)

// unescape removes the backslashes that quote in this context, and marks the
// wildcards of a bare word.
func unescape(text string, context quoting) string {
	if !strings.ContainsAny(text, `\*?[`) {
		return text
	}
	quotable := "$`\\"
	if context == inDoubleQuotes {
		quotable += `"`
	}
	canQuote := func(c byte) bool { return context <= inAssignment || strings.IndexByte(quotable, c) >= 0 }
	var plain strings.Builder
	plain.Grow(len(text))
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && text[i+1] == '\n':
			i++
			continue
		case c == '\\' && i+1 < len(text) && canQuote(text[i+1]):
			i++
		case context == bare && isWildcard(text, i):
			plain.WriteString(word.WildMark)
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

func isWildcard(text string, i int) bool {
	if i > 0 && text[i-1] == word.WildMark[0] {
		return false
	}
	return text[i] == '*' || text[i] == '?' || text[i] == '[' && text != "["
}

// decodeEscapes reads the escapes of $'…', printf and echo -e.
func decodeEscapes(text string) string {
	const letters, meanings = `abeEfnrtv\'"?`, "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		plain.WriteString(before)
		if !found {
			return plain.String()
		}
		text = after
		if i := strings.Index(letters, text[:min(1, len(text))]); i >= 0 && text != "" {
			plain.WriteByte(meanings[i])
			text = text[1:]
		} else if decoded, width := decodeNumber(text); width > 0 {
			plain.WriteString(decoded)
			text = text[width:]
		} else {
			plain.WriteByte('\\')
		}
	}
}

// decodeNumber reads \x41, \u0041 or \101 from just after the backslash.
func decodeNumber(text string) (decoded string, width int) {
	if text == "" {
		return "", 0
	}
	start, most, base, digits := 1, 0, 16, "0123456789abcdefABCDEF"
	switch text[0] {
	case 'x':
		most = 2
	case 'u':
		most = 4
	case 'U':
		most = 8
	default:
		start, most, base, digits = 0, 3, 8, "01234567"
	}
	end := start
	for end < len(text) && end-start < most && strings.IndexByte(digits, text[end]) >= 0 {
		end++
	}
	code, err := strconv.ParseInt(text[start:end], base, 32)
	if most <= 3 {
		code &= 0xFF
	}
	switch {
	case err != nil:
		return "", 0
	case code == 0:
		// NUL only ever separates items, as a line does.
		return "\n", end
	case code <= int64(interp.ReturnMark[0]):
		return "\uFFFD", end
	case most > 3:
		return string(rune(code)), end
	}
	return string([]byte{byte(code)}), end
}
