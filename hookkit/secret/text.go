package secret

import (
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/hookkit/host/wordlist"
)

func isDigit(c byte) bool   { return '0' <= c && c <= '9' }
func isSmall(c byte) bool   { return 'a' <= c && c <= 'z' }
func isCapital(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool  { return isSmall(c | ('a' - 'A')) }

// isWordByte knows letters, digits and -._ by a set of bits, since it sees every byte of an output.
func isWordByte(c byte) bool { return wordBytes[c>>6]>>(c&63)&1 != 0 }

var wordBytes = [4]uint64{
	(1<<10-1)<<'0' | 1<<'-' | 1<<'.',
	(1<<26-1)<<('A'-64) | (1<<26-1)<<('a'-64) | 1<<('_'-64),
}

func isUpper(text string) bool  { return strings.ToUpper(text) == text }
func isOutsideName(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
func isOutsideWord(r rune) bool { return r > unicode.MaxASCII || !isLetter(byte(r)) }

func lengthOfWord(text string) (n int) {
	for n < len(text) && isWordByte(text[n]) {
		n++
	}
	return n
}

// lengthBefore returns how much of text comes before any of a set of characters.
func lengthBefore(text, set string) int {
	if i := strings.IndexAny(text, set); i >= 0 {
		return i
	}
	return len(text)
}

// stopsAt reports whether text is empty, or starts with one of a set of characters.
func stopsAt(text, set string) bool { return text == "" || strings.IndexByte(set, text[0]) >= 0 }

func anyListed(list string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return wordlist.Has(list, word) })
}

func containsListed(list, text string) bool {
	for part := range strings.FieldsSeq(list) {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// A span is where a secret lies in a text, and what it is called.
type span struct {
	start, end int
	name       string
}

// A cursor reads a text, and notes where its secrets are.
type cursor struct {
	text    string
	at      int
	secrets []span
}

func (c *cursor) rest() string { return c.text[c.at:] }

func (c *cursor) hide(secret span) {
	if secret.start < secret.end {
		c.secrets = append(c.secrets, secret)
	}
}

func (c *cursor) skip(set string) { c.at = len(c.text) - len(strings.TrimLeft(c.rest(), set)) }

// take is skip that returns what it has passed.
func (c *cursor) take(set string) string {
	start := c.at
	c.skip(set)
	return c.text[start:c.at]
}

// follows reports whether the byte before an offset is one of a set.
func (c *cursor) follows(at int, set string) bool {
	return at > 0 && strings.IndexByte(set, c.text[at-1]) >= 0
}

// skipAny passes the first of the prefixes that comes next, in either case.
func (c *cursor) skipAny(prefixes ...string) bool {
	for _, prefix := range prefixes {
		rest := c.rest()
		if len(rest) >= len(prefix) && strings.EqualFold(rest[:len(prefix)], prefix) {
			c.at += len(prefix)
			return true
		}
	}
	return false
}
