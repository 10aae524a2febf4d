package filter

import (
	"errors"
	"strings"
)

var errPerl = errors.New("the Perl program may do more than substitute")

// CheckPerl accepts a list of substitutions that evaluate no code.
func CheckPerl(code string) error {
	for {
		if code = strings.TrimLeft(code, " \t\n;"); code == "" {
			return nil
		}
		if len(code) < len("s///") || code[0] != 's' || strings.IndexByte("/|#!,~", code[1]) < 0 {
			return errPerl
		}
		delimiter := code[1]
		replacement, isPlain := skipPerlText(code[2:], delimiter)
		flags, isAlsoPlain := skipPerlText(replacement, delimiter)
		code = strings.TrimLeft(strings.TrimLeft(flags, "gims"), " \t\n")
		if !isPlain || !isAlsoPlain || code != "" && code[0] != ';' {
			return errPerl
		}
	}
}

// skipPerlText returns what follows a pattern or a replacement that interpolates nothing but its groups.
func skipPerlText(text string, delimiter byte) (rest string, isPlain bool) {
	for i := 0; i < len(text); i++ {
		switch c, after := text[i], text[i+1:]; {
		case c == delimiter:
			return after, true
		case c == '\\':
			// \c swallows a backslash, and the others load code by name.
			if i++; after == "" || strings.IndexByte("cpPN", after[0]) >= 0 {
				return "", false
			}
		case c == '@', c == '{' && i > 0 && strings.IndexByte("?*", text[i-1]) >= 0,
			c == '$' && !isPerlGroup(after, delimiter):
			return "", false
		}
	}
	return "", false
}

// isPerlGroup reports whether a $ before the text is an anchor, or a group with no subscript, which would be code.
func isPerlGroup(text string, delimiter byte) bool {
	const digits = "0123456789"
	rest := strings.TrimLeft(text, digits)
	switch {
	case text == "":
		return false
	case text[0] == delimiter:
		return true
	case text[0] == '&', text[0] == ')':
		rest = text[1:]
	case text[0] == '{':
		var isClosed bool
		if rest, isClosed = strings.CutPrefix(strings.TrimLeft(text[1:], digits), "}"); !isClosed {
			return false
		}
	case rest == text:
		return false
	}
	return !strings.HasPrefix(rest, "[") && !strings.HasPrefix(rest, "{") && !strings.HasPrefix(rest, "->")
}
