package snippet

import (
	"cmp"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

type tokenKind uint8

const (
	nothing  tokenKind = iota
	symbol             // every way to reach a member is spelled ".", and every concatenation "+"
	operator           // a symbol of several characters
	name
	text
)

// backticks is the name of the call that stands for a string which the language runs as a shell command.
const backticks = "`"

type token struct {
	value        string
	line, indent int32
	// partner is the position of a bracket's other half, or its own if there is none.
	partner int32
	kind    tokenKind
	inside  byte // the innermost open bracket
}

func (t token) is(symbols string) bool { return t.kind == symbol && strings.Contains(symbols, t.value) }

func (t token) isName(names string) bool { return t.kind == name && word.Listed(names, t.value) }

// spells reports whether the token is a piece of code, and no string, with this text.
func (t token) spells(code string) bool { return t.kind != text && t.value == code }

// A lexer tells code from strings, comments and regular expressions, and no more.
type lexer struct {
	language     Language
	rest         string
	tokens       []token
	open         []int32
	line, indent int32
	nesting      int // of strings in the expressions of strings
	// afterHeredoc is where the code goes on when the line that starts a heredoc ends.
	afterHeredoc *string
}

func tokenize(language Language, code string) []token {
	l := lexer{language: language, rest: code, tokens: make([]token, 0, min(len(code)/6, maxWork))}
	for l.rest != "" && len(l.tokens) <= maxWork {
		before := l.rest
		l.next()
		l.line += int32(strings.Count(before[:max(0, len(before)-len(l.rest))], "\n"))
	}
	return l.tokens
}

func (l *lexer) emit(kind tokenKind, value string) {
	position := int32(len(l.tokens))
	t := token{kind: kind, value: value, line: l.line, indent: l.indent, partner: position}
	if last := len(l.open) - 1; last >= 0 && t.is(")]}") {
		t.partner, l.tokens[l.open[last]].partner, l.open = l.open[last], position, l.open[:last]
	}
	if t.inside = l.inside(); t.is("([{") {
		l.open = append(l.open, position)
	}
	l.tokens = append(l.tokens, t)
}

func (l *lexer) inside() byte {
	if len(l.open) == 0 {
		return 0
	}
	return l.tokens[l.open[len(l.open)-1]].value[0]
}

func (l *lexer) skipPast(end string) { _, l.rest, _ = strings.Cut(l.rest, end) }

func (l *lexer) next() {
	c := l.rest[0]
	slashComments := l.language == JavaScript || l.language == PHP
	switch {
	case c == ' ' || c == '\t' || c == '\r':
		l.rest = l.rest[1:]
	case c == '\n':
		l.endLine()
	case strings.HasPrefix(l.rest, "\\\n"), strings.HasPrefix(l.rest, "$#"):
		l.rest = l.rest[2:]
	case nameLength(l.rest[:1]) > 0:
		l.word()
	case c == '#' && l.language != JavaScript, slashComments && strings.HasPrefix(l.rest, "//"):
		comment, _, _ := strings.Cut(l.rest, "\n")
		l.rest = l.rest[len(comment):]
	case slashComments && strings.HasPrefix(l.rest, "/*"):
		l.skipPast("*/")
	case c == '`' && l.language != JavaScript && l.language != Python:
		l.command(l.quoted())
	case c == '"' && l.language != Python && l.language != JavaScript, c == '`':
		l.interpolate(l.quoted())
	case c == '"' || c == '\'':
		l.emit(text, l.quoted())
	case c == '%' && l.atPercentString():
		l.rest = l.rest[1:]
		l.word()
	case c == '/' && l.language != Python && l.language != PHP && l.expectsValue():
		l.regexp()
	case c == '<' && l.heredoc():
	default:
		l.punctuation()
	}
}

func (l *lexer) atPercentString() bool {
	return l.language == Ruby && l.expectsValue() && len(l.rest) > 2 && strings.ContainsAny(l.rest[1:2], "xqQw")
}

// endLine emits a newline only where it can end a statement.
func (l *lexer) endLine() {
	if l.rest = l.rest[1:]; l.afterHeredoc != nil && len(*l.afterHeredoc) <= len(l.rest) {
		l.rest = *l.afterHeredoc
	}
	l.afterHeredoc = nil
	switch {
	case l.language == Ruby && strings.HasPrefix(l.rest, "=begin"):
		l.skipPast("\n=end")
	case l.language == Perl && strings.HasPrefix(l.rest, "=") && nameLength(l.rest[1:]) > 0:
		l.skipPast("\n=cut")
	}
	code := strings.TrimLeft(l.rest, " \t")
	isBracketed := l.inside() != 0 && (l.inside() != '{' || l.language == Python)
	leadsWithOperator := l.language != Python && code != "" && strings.ContainsAny(code[:1], ".+")
	if isBracketed || leadsWithOperator || strings.HasPrefix(code, "->") {
		return
	}
	if n := len(l.tokens); n > 0 && !l.tokens[n-1].is("\n+=") {
		l.emit(symbol, "\n")
	}
	l.indent = int32(len(l.rest) - len(code))
}

func (l *lexer) punctuation() {
	dotJoins := l.language == Perl || l.language == PHP
	kind, value, length := symbol, l.rest[:1], 1
	switch pair := l.rest[:min(2, len(l.rest))]; pair {
	case "->", "::", "?.", "&.":
		value, length = ".", 2
	case "==", "!=":
		kind, value, length = operator, pair, 1+len(l.rest[1:])-len(strings.TrimLeft(l.rest[1:], "="))
	case "=>", "=~", "+=", "<=", ">=", "&&", "||", "??":
		kind, value, length = operator, pair, 2
	case ".=":
		kind, value, length = operator, "+=", 2
	default:
		if value == "." && dotJoins {
			value = "+"
		}
	}
	l.emit(kind, value)
	l.rest = l.rest[length:]
}

// regexp skips a literal, in whose classes a slash needs no escape.
func (l *lexer) regexp() {
	end, inClass := 1, false
	for ; end < len(l.rest) && l.rest[end] != '\n'; end++ {
		c := l.rest[end]
		if c == '/' && !inClass {
			end++
			break
		}
		switch c {
		case '\\':
			end++
		case '[', ']':
			inClass = c == '['
		}
	}
	l.rest = l.rest[min(end, len(l.rest)):]
	l.emit(name, "regexp")
}

func nameLength(code string) int { return word.NameLength(code, "_$") }

func (l *lexer) expectsValue() bool {
	if len(l.tokens) == 0 {
		return true
	}
	last := l.tokens[len(l.tokens)-1]
	if last.kind == symbol {
		return !last.is(")]}")
	}
	return last.isName("if unless return and or not split puts print")
}

func (l *lexer) word() {
	spelled := l.rest[:nameLength(l.rest)]
	l.rest = l.rest[len(spelled):]
	opens := func(delimiters string) bool { return l.rest != "" && strings.Contains(delimiters, l.rest[:1]) }
	followsPercent := l.language == Ruby && len(spelled) == 1 && l.expectsValue()
	quoteLike := opens("/|!{([#~") && (l.language == Perl || followsPercent)
	switch {
	case l.language == Python && opens(`"'`) && word.Listed("f rf fr", strings.ToLower(spelled)):
		l.interpolate(l.quoted())
	case l.language == Python && opens(`"'`) && word.Listed("r b u rb br", strings.ToLower(spelled)):
		l.emit(text, l.quoted())
	case quoteLike && word.Listed("qx x", spelled):
		l.command(l.quoted())
	case quoteLike && word.Listed("qq Q", spelled):
		l.interpolate(l.quoted())
	case quoteLike && word.Listed("q qw w", spelled):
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
	case spelled == "__END__", spelled == "__DATA__":
		l.rest = ""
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
	oneLine := len(opening) == 1 && opening != "`" && (l.language == Python || l.language == JavaScript)
	var value strings.Builder
	rest := l.rest[len(opening):]
	for ; rest != "" && !strings.HasPrefix(rest, closing) && (!oneLine || rest[0] != '\n'); rest = rest[1:] {
		if opening == "`" && strings.HasPrefix(rest, "${") {
			length := bracedLength(rest) // which may hold a template of its own
			value.WriteString(rest[:length-1])
			rest = rest[length-1:]
		}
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

// bracedLength returns the length of a text up to the brace that closes its first one.
func bracedLength(code string) int { return cmp.Or(word.Closing(code, "{}")+1, len(code)) }

// heredoc reads the string that <<TAG starts in Ruby, Perl and PHP, and reports whether there is one.
func (l *lexer) heredoc() bool {
	if l.language == Python || l.language == JavaScript || !strings.HasPrefix(l.rest, "<<") {
		return false
	}
	start := strings.TrimLeft(l.rest[:min(len(l.rest), 6)], `<~-'"`)
	opening := l.rest[:min(len(l.rest), 6)-len(start)]
	after := strings.TrimLeft(l.rest[len(opening):], "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")
	tag := l.rest[len(opening) : len(l.rest)-len(after)]
	_, body, hasBody := strings.Cut(after, "\n")
	if tag == "" || !hasBody {
		return false
	}
	length := 0
	for line := range strings.Lines(body) {
		if end, ends := strings.CutPrefix(strings.TrimSpace(line), tag); ends && strings.Trim(end, ");,") == "" {
			break
		}
		length += len(line)
	}
	if strings.HasSuffix(opening, "'") {
		l.emit(text, body[:length])
	} else {
		l.interpolate(body[:length])
	}
	rest := body[length:]
	l.rest, l.afterHeredoc = strings.TrimLeft(after, `'"`), &rest
	return true
}

func (l *lexer) command(source string) {
	l.emit(name, backticks)
	l.emit(symbol, "(")
	l.interpolate(source)
	l.emit(symbol, ")")
}

// interpolate emits a string as the sum of its pieces and of the expressions between them.
func (l *lexer) interpolate(value string) {
	const deepest = 8
	for {
		before, expression, after := l.cutExpression(value)
		if l.emit(text, before); expression == "" {
			return
		}
		l.emit(symbol, "+")
		l.emit(symbol, "(")
		rest, open := l.rest, len(l.open)
		for l.rest, l.nesting = expression, l.nesting+1; l.rest != "" && l.nesting < deepest; {
			l.next()
		}
		l.rest, l.nesting, value = rest, l.nesting-1, after
		l.open = l.open[:min(open, len(l.open))]
		l.emit(symbol, ")")
		l.emit(symbol, "+")
	}
}

// cutExpression finds the first expression in a string.
func (l *lexer) cutExpression(value string) (before, expression, after string) {
	opening := [...]string{Python: "{", JavaScript: "${", Ruby: "#{", Perl: "${", PHP: "{$"}[l.language]
	hasSigils := l.language == Perl || l.language == PHP
	for i := 0; i < len(value)-1; i++ {
		switch rest := value[i:]; {
		case rest[0] == '\\', l.language == Python && strings.HasPrefix(rest, "{{"):
			i++
		case strings.HasPrefix(rest, opening):
			length := bracedLength(rest)
			return value[:i], " " + strings.TrimSuffix(rest[strings.Index(opening, "{")+1:length], "}"), rest[length:]
		case hasSigils && rest[0] == '$' && nameLength(rest) > 1:
			length := nameLength(rest)
			if strings.IndexAny(rest[length:min(length+1, len(rest))], "[{") == 0 {
				length += strings.IndexAny(rest[length:], "]}") + 1
			}
			return value[:i], rest[:length], rest[length:]
		}
	}
	return value, "", ""
}
