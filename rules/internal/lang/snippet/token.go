package snippet

import (
	"strings"

	"example.com/hookkit/rules/internal/word"
)

type tokenKind uint8

const (
	symbol tokenKind = iota
	name
	text
	backticks // a string that the language runs as a shell command
)

type token struct {
	kind  tokenKind
	value string
}

func (t token) is(symbols string) bool {
	return t.kind == symbol && t.value != "" && strings.Contains(symbols, t.value)
}

// A lexer tells code from strings, comments and regular expressions, and no more.
type lexer struct {
	language Language
	rest     string
	tokens   []token
}

func tokenize(language Language, code string) []token {
	l := lexer{language: language, rest: code}
	for l.rest != "" && len(l.tokens) <= maxWork {
		l.next()
	}
	return l.tokens
}

func (l *lexer) emit(kind tokenKind, value string) { l.tokens = append(l.tokens, token{kind, value}) }

func (l *lexer) skipPast(end string) { _, l.rest, _ = strings.Cut(l.rest, end) }

func (l *lexer) next() {
	c := l.rest[0]
	slashComments := l.language == JavaScript || l.language == PHP
	switch {
	case c == ' ' || c == '\t' || c == '\r':
		l.rest = l.rest[1:]
	case c == '#' && l.language != JavaScript, slashComments && strings.HasPrefix(l.rest, "//"):
		l.skipPast("\n")
		l.emit(symbol, "\n")
	case slashComments && strings.HasPrefix(l.rest, "/*"):
		l.skipPast("*/")
	case c == '`' && l.language != JavaScript && l.language != Python:
		l.emit(backticks, l.interpolate(l.quoted()))
	case c == '"' && l.language != Python && l.language != JavaScript, c == '`':
		l.emit(text, l.interpolate(l.quoted()))
	case c == '"' || c == '\'':
		l.emit(text, l.quoted())
	case c == '%' && l.language == Ruby && l.expectsValue() && len(l.rest) > 2 && strings.ContainsAny(l.rest[1:2], "xqQw"):
		l.rest = l.rest[1:]
		l.word()
	case c == '/' && l.language != Python && l.language != PHP && l.expectsValue():
		l.quoted()
		l.emit(name, "regexp")
	case isNameByte(c):
		l.word()
	default:
		l.emit(symbol, l.rest[:1])
		l.rest = l.rest[1:]
	}
}

func isNameByte(c byte) bool {
	return c == '_' || c == '$' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func (l *lexer) expectsValue() bool {
	if len(l.tokens) == 0 {
		return true
	}
	last := l.tokens[len(l.tokens)-1]
	return last.kind == symbol && !last.is(")]}") || last.kind == name && word.Listed("if unless return and or not split puts print", last.value)
}

func (l *lexer) word() {
	end := 0
	for end < len(l.rest) && isNameByte(l.rest[end]) {
		end++
	}
	spelled := l.rest[:end]
	l.rest = l.rest[end:]
	opens := func(delimiters string) bool { return l.rest != "" && strings.Contains(delimiters, l.rest[:1]) }
	quoteLike := opens("/|!{([#~") && (l.language == Perl || l.language == Ruby && len(spelled) == 1 && l.expectsValue())
	switch {
	case l.language == Python && opens(`"'`) && word.Listed("f rf fr", strings.ToLower(spelled)):
		l.emit(text, l.interpolate(l.quoted()))
	case l.language == Python && opens(`"'`) && word.Listed("r b u rb br", strings.ToLower(spelled)):
		l.emit(text, l.quoted())
	case quoteLike && word.Listed("qx x", spelled):
		l.emit(backticks, l.interpolate(l.quoted()))
	case quoteLike && word.Listed("q qq qw Q w", spelled):
		l.emit(text, l.quoted())
	case quoteLike && l.language == Perl && word.Listed("m qr s tr y", spelled):
		delimiter := l.rest[:1]
		l.quoted()
		if spelled != "m" && spelled != "qr" && l.rest != "" {
			if !strings.ContainsAny(delimiter, "{([") {
				l.rest = delimiter + l.rest
			}
			l.quoted()
		}
		l.emit(name, "regexp")
	default:
		l.emit(name, spelled)
	}
}

// quoted reads a string from its opening delimiter.
func (l *lexer) quoted() string {
	opening := l.rest[:1]
	if triple := strings.Repeat(opening, 3); l.language == Python && strings.HasPrefix(l.rest, triple) {
		opening = triple
	}
	closing := opening
	if i := strings.Index("{([", opening); i >= 0 {
		closing = "})]"[i : i+1]
	}
	// Ending at the line's end keeps one misread quote from turning all later code into text.
	oneLine := len(opening) == 1 && opening != "`" && (l.language == Python || l.language == JavaScript || opening == "/")
	var value strings.Builder
	rest := l.rest[len(opening):]
	for ; rest != "" && !strings.HasPrefix(rest, closing) && (!oneLine || rest[0] != '\n'); rest = rest[1:] {
		c := rest[0]
		if c == '\\' && len(rest) > 1 {
			rest = rest[1:]
			if c = rest[0]; c == 'n' {
				c = '\n'
			} else if !strings.Contains(`\'"`+closing, rest[:1]) {
				value.WriteByte('\\')
			}
		}
		value.WriteByte(c)
	}
	l.rest = strings.TrimPrefix(rest, closing)
	return value.String()
}

// interpolate replaces the expressions inside a string by home or by unknown.
func (l *lexer) interpolate(value string) string {
	opening := map[Language]string{Python: "{", JavaScript: "${", Ruby: "#{", Perl: "$ENV{", PHP: "{$"}[l.language]
	var result strings.Builder
	for {
		before, after, found := strings.Cut(value, opening)
		expression, rest, closed := strings.Cut(after, "}")
		if !found || !closed {
			return result.String() + value
		}
		result.WriteString(before)
		if value = rest; strings.Contains(strings.ToLower(expression), "home") {
			result.WriteString(Home)
		} else {
			result.WriteString(unknown)
		}
	}
}
