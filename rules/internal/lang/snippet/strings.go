package snippet

import "strings"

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
func bracedLength(code string) int {
	depth := 0
	for i := range len(code) {
		switch code[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(code)
}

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
		case hasSigils && rest[0] == '$' && isNameByte(rest[1]):
			length := 1
			for length < len(rest) && isNameByte(rest[length]) {
				length++
			}
			if strings.IndexAny(rest[length:min(length+1, len(rest))], "[{") == 0 {
				length += strings.IndexAny(rest[length:], "]}") + 1
			}
			return value[:i], rest[:length], rest[length:]
		}
	}
	return value, "", ""
}
