package task

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// tokens is what is left of a justfile's line. A string keeps its quotes.
type tokens []string

func (t tokens) at(i int) string {
	if i < len(t) {
		return t[i]
	}
	return ""
}

func (t *tokens) next() string {
	token := t.at(0)
	*t = (*t)[min(1, len(*t)):]
	return token
}

func (t *tokens) take(token string) bool { return t.at(0) == token && t.next() != "" }

// tokenize reads a line, which brackets, strings and backslashes may carry on, and returns its length.
func tokenize(text string) (line tokens, end int) {
	for depth := 0; end < len(text); {
		rest := text[end:]
		length := 1
		switch c := rest[0]; {
		case c == '\n' && depth <= 0:
			return line, end + 1
		case c == '\n', c == ' ', c == '\t':
		case c == '\\':
			length = min(2, len(rest))
		case c == '#':
			comment, _, _ := strings.Cut(rest, "\n")
			length = len(comment)
		default:
			length = tokenLength(rest)
			line = append(line, rest[:length])
			depth += strings.Count("([{", rest[:1]) - strings.Count(")]}", rest[:1])
		}
		end += length
	}
	return line, end
}

func tokenLength(text string) int {
	if quote := quoteOf(text); quote != "" {
		for i := len(quote); i < len(text); i++ {
			if strings.HasPrefix(text[i:], quote) {
				return i + len(quote)
			} else if text[i] == '\\' && quote[0] == '"' {
				i++
			}
		}
		return len(text)
	}
	if length := nameLength(text, "_-"); length > 0 {
		for strings.HasPrefix(text[length:], "::") {
			length += 2 + nameLength(text[length+2:], "_-")
		}
		return length
	}
	if len(text) > 1 && slices.Contains([]string{":=", "==", "!=", "=~", "&&", "||"}, text[:2]) {
		return 2
	}
	return 1
}

func quoteOf(text string) string {
	for _, quote := range [...]string{`"""`, "'''", "```", `"`, "'", "`"} {
		if strings.HasPrefix(text, quote) {
			return quote
		}
	}
	return ""
}

func unquoteJust(token string) string {
	quote := quoteOf(token)
	if quote == `"` {
		text, _ := unquoteYAML(token)
		return text
	}
	return strings.TrimSuffix(strings.TrimPrefix(token, quote), quote)
}

// A justScope evaluates expressions in a recipe or in an assignment.
type justScope struct {
	*justfile
	at     Definition
	params map[string]string
}

func (e *justScope) variable(name string) string {
	if value, isParameter := e.params[name]; isParameter {
		return value
	}
	v := e.vars[name]
	if v == nil {
		return Unknown
	}
	if e.used = append(e.used, v.at); !v.isEvaluated {
		v.value, v.isEvaluated = Unknown, true // for one that refers to itself
		expression := v.expression
		v.value = (&justScope{justfile: e.justfile, at: v.at}).expression(&expression)
	}
	return v.value
}

func (e *justScope) expression(t *tokens) string {
	value := ""
	if t.at(0) != "/" {
		value = e.term(t)
	}
	for {
		switch e.spend(len(value)); {
		case t.take("+"):
			value += e.term(t)
		case t.take("/"):
			value += "/" + e.term(t)
		case t.take("||"):
			value = cmp.Or(value, e.term(t))
		default:
			return value
		}
	}
}

func (e *justScope) term(t *tokens) string {
	e.enter()
	defer e.leave()
	switch token := t.next(); {
	case token == "(", token == "{":
		defer t.next()
		return e.expression(t)
	case token == "if":
		return e.conditional(t)
	case strings.HasPrefix(token, "`"):
		return e.capture(e.at, e.dir, unquoteJust(token))
	case quoteOf(token) != "":
		return unquoteJust(token)
	case e.isFunction(token) && t.take("("):
		var args tokens
		for len(*t) > 0 && !t.take(")") {
			args = append(args, e.expression(t))
			t.take(",")
		}
		return e.call(token, args)
	default:
		return e.variable(token)
	}
}

func (e *justScope) isFunction(name string) bool {
	_, isParameter := e.params[name]
	return !isParameter && e.vars[name] == nil
}

func (e *justScope) conditional(t *tokens) string {
	left, operator, right := e.expression(t), t.next(), e.expression(t)
	then := e.term(t)
	t.take("else")
	otherwise := e.term(t)
	switch {
	case !isKnown(left + right), operator != "==" && operator != "!=":
		return Unknown
	case (left == right) == (operator == "=="):
		return then
	}
	return otherwise
}

func (e *justScope) call(function string, args tokens) string {
	switch strings.Replace(function, "_directory", "_dir", 1) {
	case "justfile_dir", "source_dir":
		return path.Dir(e.at.File)
	case "justfile":
		return e.at.File
	case "invocation_dir", "invocation_dir_native":
		return e.Dir
	case "just_executable":
		return "just"
	case "home_dir":
		return e.call("env", tokens{"HOME"})
	case "env", "env_var", "env_var_or_default":
		if value, isSet := e.Host.Getenv(args.at(0)); isSet {
			return value
		} else if len(args) > 1 {
			return args[1]
		}
	case "quote":
		return quoted(args.at(0))
	case "join":
		return path.Join(args...)
	case "absolute_path":
		return under(e.dir, args.at(0))
	case "shell":
		return e.capture(e.at, e.dir, args.at(0))
	}
	return Unknown
}
