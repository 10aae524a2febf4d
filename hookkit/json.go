package hookkit

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/tidwall/gjson"
)

const (
	jsonSpace = " \t\r\n"
	// scalarCharacters spell numbers, true, false and null.
	scalarCharacters = "0123456789+-.Eaeflnrstu"
)

// A jsonReader checks and decodes JSON in a single pass. A payload can be megabytes in one string, and with a
// library's passes over it, reading took a third of the guard's time.
type jsonReader struct {
	rest  string
	depth int
	// err is the first mistake. Nothing is left to read after it.
	err error
}

func (r *jsonReader) fail(err error) {
	if r.rest = ""; r.err == nil {
		r.err = err
	}
}

// sees skips white space, and reports whether the rest starts with a sign.
func (r *jsonReader) sees(sign string) bool {
	r.rest = strings.TrimLeft(r.rest, jsonSpace)
	return strings.HasPrefix(r.rest, sign)
}

// takes is sees, and moves past the sign.
func (r *jsonReader) takes(sign string) (found bool) {
	if found = r.sees(sign); found {
		r.rest = r.rest[len(sign):]
	}
	return found
}

func (r *jsonReader) expect(sign string) {
	if !r.takes(sign) {
		r.fail(ErrInvalid)
	}
}

// members reads any value and returns it as JSON. For an object it calls read, which must take the key's value.
func (r *jsonReader) members(read func(key string)) string {
	isObject := r.sees("{")
	start := r.rest
	switch {
	case isObject:
		r.list("{", "}", func() {
			key := r.quoted(true)
			r.expect(":")
			read(key)
		})
	case r.sees("["):
		r.list("[", "]", func() { r.raw() })
	case r.sees(`"`):
		r.quoted(false)
	default:
		r.rest = strings.TrimLeft(r.rest, scalarCharacters)
		if !gjson.Valid(start[:len(start)-len(r.rest)]) {
			r.fail(ErrInvalid)
		}
	}
	return start[:len(start)-len(r.rest)]
}

// raw reads any value and returns it as JSON.
func (r *jsonReader) raw() string { return r.members(func(string) { r.raw() }) }

// text reads any value, and returns "" for all but a string.
func (r *jsonReader) text() string {
	if r.sees(`"`) {
		return r.quoted(true)
	}
	r.raw()
	return ""
}

func (r *jsonReader) list(opening, closing string, readItem func()) {
	if r.depth++; r.depth > maxPayloadDepth {
		r.fail(errTooDeep)
	}
	if r.expect(opening); !r.takes(closing) {
		for more := true; more; more = r.takes(",") {
			readItem()
		}
		r.expect(closing)
	}
	r.depth--
}

// quoted reads a string, whose text it returns if asked to decode it.
func (r *jsonReader) quoted(decode bool) string {
	r.expect(`"`)
	var text strings.Builder
	for rest := r.rest; ; {
		plain := rest[:plainLength(rest)]
		if rest = rest[len(plain):]; strings.HasPrefix(rest, `"`) {
			if r.rest = rest[1:]; text.Len() == 0 {
				return plain
			}
			text.WriteString(plain)
			return text.String()
		}
		char, size := unescape(rest)
		if size == 0 {
			r.fail(ErrInvalid)
			return ""
		}
		if rest = rest[size:]; decode {
			if text.Len() == 0 {
				text.Grow(quotedLength(r.rest))
			}
			text.WriteString(plain)
			text.WriteRune(char)
		}
	}
}

// plainLength counts the leading bytes that stand for themselves in a string.
func plainLength(text string) int {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == '"' || c == '\\' {
			return i
		}
	}
	return len(text)
}

// quotedLength guesses where a string ends: at the first quote that follows no backslash.
func quotedLength(text string) int {
	for end := 0; ; end++ {
		i := strings.IndexByte(text[end:], '"')
		if end += i; i < 0 || end == 0 || text[end-1] != '\\' {
			return max(end, 0)
		}
	}
}

// unescape decodes the escape at the start of text. The size is 0 when there is none.
func unescape(text string) (char rune, size int) {
	if len(text) < 2 || text[0] != '\\' {
		return 0, 0
	}
	switch text[1] {
	case '"', '\\', '/':
		return rune(text[1]), 2
	case 'b':
		return '\b', 2
	case 'f':
		return '\f', 2
	case 'n':
		return '\n', 2
	case 'r':
		return '\r', 2
	case 't':
		return '\t', 2
	}
	char, size = codeUnit(text)
	if utf16.IsSurrogate(char) {
		second, more := codeUnit(text[size:])
		if char = utf16.DecodeRune(char, second); char != unicode.ReplacementChar {
			size += more
		}
	}
	return char, size
}

func codeUnit(text string) (unit rune, size int) {
	const length = len(`\u0000`)
	if len(text) >= length && strings.HasPrefix(text, `\u`) {
		if number, err := strconv.ParseUint(text[2:length], 16, 16); err == nil {
			return rune(number), length
		}
	}
	return 0, 0
}
