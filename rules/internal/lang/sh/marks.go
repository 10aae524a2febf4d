package sh

import (
	"strings"
	"unicode/utf8"
)

// The interpreter hides these from the parser, beside the marks of package word.
const (
	holeRef    = "\x02" // surrounds a hole's index in nested source
	returnMark = "\x03" // a carriage return
)

func validUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
