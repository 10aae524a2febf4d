package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const eof rune = -1

// plain turns typographic quotes and dashes into the ones that they stand for.
func plain(c rune) rune {
	switch c {
	case '‘', '’', '‚', '‛':
		return '\''
	case '“', '”', '„':
		return '"'
	case '–', '—', '―':
		return '-'
	}
	return c
}

func isOneOf(c rune, set string) bool { return c != eof && strings.ContainsRune(set, c) }
func isNewline(c rune) bool           { return c == '\n' || c == '\r' }
func isBlank(c rune) bool             { return unicode.IsSpace(c) && !isNewline(c) }
func isDigit(c rune) bool             { return '0' <= c && c <= '9' }
func startsName(c rune) bool          { return c == '_' || unicode.IsLetter(c) }
func inName(c rune) bool              { return startsName(c) || unicode.IsDigit(c) }
func endsWord(c rune) bool            { return c == eof || unicode.IsSpace(c) || isOneOf(c, "&(),;{|}") }
func endsCommand(c rune) bool         { return c == eof || isOneOf(c, "\r\n;)}|&") }

func (p *parser) rest() string {
	if p.broken {
		return ""
	}
	return p.src[p.pos:]
}

// ahead returns the plain form of the character after the next n.
func (p *parser) ahead(n int) rune {
	for _, c := range p.rest() {
		if n == 0 {
			return plain(c)
		}
		n--
	}
	return eof
}

func (p *parser) peek() rune { return p.ahead(0) }

// next consumes a character and returns it as written.
func (p *parser) next() string {
	_, size := utf8.DecodeRuneInString(p.rest())
	p.pos += size
	return p.src[p.pos-size : p.pos]
}

func (p *parser) eat(c rune) bool {
	if p.peek() != c {
		return false
	}
	p.next()
	return true
}

func (p *parser) at(text string) bool {
	for i, c := range text {
		if p.ahead(i) != c {
			return false
		}
	}
	return true
}

// eatAny consumes and returns the first of the texts that stands here, or "".
func (p *parser) eatAny(texts ...string) string {
	for _, text := range texts {
		if p.at(text) {
			for range text {
				p.next()
			}
			return text
		}
	}
	return ""
}

func (p *parser) while(wanted func(rune) bool) string {
	start := p.pos
	for c := p.peek(); c != eof && wanted(c); c = p.peek() {
		p.next()
	}
	return p.src[start:p.pos]
}

func (p *parser) newline() bool { return isNewline(p.peek()) && p.eatAny("\r\n", "\n", "\r") != "" }

// space skips blanks, comments and line continuations, and returns the character after them.
func (p *parser) space() rune {
	for {
		switch c := p.peek(); {
		case isBlank(c):
			p.next()
		case c == '`' && unicode.IsSpace(p.ahead(1)):
			p.next()
			p.newline()
		case c == '#':
			p.while(func(c rune) bool { return !isNewline(c) })
		case c == '<' && p.ahead(1) == '#':
			_, after, closed := strings.Cut(p.rest()[2:], "#>")
			if p.pos = len(p.src) - len(after); !closed {
				p.fail("expected #>")
			}
		default:
			return c
		}
	}
}

// lines is space that also skips line ends.
func (p *parser) lines() rune {
	for isNewline(p.space()) {
		p.next()
	}
	return p.peek()
}

// separators is lines that also skips semicolons.
func (p *parser) separators() rune {
	for p.lines() == ';' {
		p.next()
	}
	return p.peek()
}

// word consumes a name that is a whole word and returns it in lower case. If none stands here it returns "".
func (p *parser) word() string {
	start := p.pos
	if name := p.while(inName); endsWord(p.peek()) {
		return strings.ToLower(name)
	}
	p.pos = start
	return ""
}

// keyword consumes the keyword if it comes next, on this line or a later one.
func (p *parser) keyword(name string) bool {
	if p.broken {
		return false
	}
	start := p.pos
	if p.lines(); p.word() == name {
		return true
	}
	p.pos = start
	return false
}
