package snippet

import (
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// A value is a string or a list of strings. It has no words when it is no text at all.
type value struct {
	words    []string
	keyword  string // the name of a keyword argument
	readFrom string // the file whose content it is
}

func str(text string) value { return value{words: []string{text}} }

const standardInput = "/dev/stdin"

func content(file string) value { return value{words: []string{unknown}, readFrom: file} }

func (v value) text() string {
	if len(v.words) == 0 {
		return unknown
	}
	return v.words[0]
}

// A reader evaluates the expressions that build a path or a command from literals.
type reader struct {
	language  Language
	tokens    []token
	position  int
	work      int
	depth     int
	end       int // of the expression being read, so that nested calls cost linear time
	variables map[string]value
	steps     []Step
}

func (r *reader) peek(ahead int) token {
	const longestExpression = 400
	if r.work++; r.depth == 0 {
		r.end = r.position + longestExpression
	}
	if i := r.position + ahead; i < min(len(r.tokens), r.end) {
		return r.tokens[i]
	}
	return token{}
}

func (r *reader) take(symbols string) bool {
	found := r.peek(0).is(symbols)
	if found {
		r.position++
	}
	return found
}

// arguments reads a call's arguments. Ruby and Perl need no brackets around them.
func (r *reader) arguments() []value {
	if r.take("(") {
		return r.list(true)
	}
	if r.language == Ruby || r.language == Perl {
		return r.list(false)
	}
	return nil
}

func (r *reader) list(bracketed bool) []value {
	r.peek(0)
	r.depth++
	defer func() { r.depth-- }()
	var values []value
	for r.peek(0) != (token{}) && !r.take(")]}") && (bracketed || !r.peek(0).is(";\n")) {
		switch {
		case r.take("{"):
			values = append(values, keywordsOnly(r.list(true))...)
		case r.peek(0).kind == name && r.peek(1).is("=:") && !r.peek(2).is(":"):
			keyword := r.peek(0).value
			r.position += 2
			values = append(values, value{words: r.expression().words, keyword: strings.TrimPrefix(strings.TrimPrefix(keyword, "args"), "path")})
		case r.peek(0).kind == symbol && !r.peek(0).is("[("):
			r.position++
		default:
			values = append(values, r.expression())
		}
	}
	return values
}

func keywordsOnly(values []value) []value {
	var kept []value
	for _, v := range values {
		if v.keyword != "" {
			kept = append(kept, v)
		}
	}
	return kept
}

func (r *reader) expression() value {
	const longestText = 64 << 10
	result := r.term()
	for len(result.text()) < longestText {
		switch {
		case r.take("+"), r.peek(0).kind == text, (r.language == Perl || r.language == PHP) && r.take("."):
			if next := r.term(); len(result.words) > 1 {
				result = value{words: append(result.words[:len(result.words):len(result.words)], next.text())}
			} else {
				result = str(result.text() + next.text())
			}
		case r.take("/"):
			result = str(result.text() + "/" + r.term().text())
		default:
			return result
		}
	}
	return str(unknown)
}

func (r *reader) term() value {
	result := str(unknown)
	switch t := r.peek(0); {
	case t.kind == text || t.kind == backticks:
		r.position++
		result = str(t.value)
	case r.take("[("):
		result.words = nil
		for _, item := range r.list(true) {
			result.words = append(result.words, item.text())
		}
	case t.kind == name:
		r.position++
		if assigned, ok := r.variables[t.value]; ok {
			result = assigned
		}
		result = r.apply(t.value, result)
	}
	for r.peek(0).is(".") && r.peek(1).kind == name && r.language != Perl && r.language != PHP {
		r.position += 2
		result = r.apply(r.tokens[r.position-1].value, result)
	}
	return result
}

// apply evaluates a name, with its arguments or index, on the value before the dot.
func (r *reader) apply(function string, receiver value) value {
	var texts []string
	if r.take("([") || function == "$ENV" && r.take("{") {
		if r.peek(0).value == "HOME" {
			r.tokens[r.position].kind = text
		}
		for _, arg := range r.list(true) {
			texts = append(texts, arg.text())
		}
	}
	subject := receiver.text()
	if len(texts) > 0 {
		subject = strings.Join(texts, "/")
	}
	switch {
	case word.Listed("home homedir HOME", function), word.Listed("environ getenv get fetch ENV $ENV env", function) && subject == "HOME":
		return str(Home)
	case receiver.readFrom != "" && word.Listed("read readlines toString strip trim", function):
		return receiver
	case word.Listed("stdin STDIN $stdin ARGF", function):
		return content(standardInput)
	case function == "read_text":
		return content(receiver.text())
	case word.Listed("open read readFileSync file_get_contents", function) && len(texts) > 0:
		return content(texts[0])
	case word.Listed("getcwd cwd pwd", function):
		return str(".")
	case word.Listed("expanduser expand_path glob", function):
		if subject == "~" || strings.HasPrefix(subject, "~/") {
			subject = Home + subject[1:]
		}
		return str(subject)
	case function == "expandvars":
		return str(strings.ReplaceAll(subject, "$HOME", Home))
	case function == "split" && len(texts) <= 1 && strings.TrimSpace(subject) == "":
		return receiver
	case word.Listed("Path str join resolve abspath realpath normpath split to_s", function):
		return str(subject)
	}
	if _, isVariable := r.variables[function]; isVariable && texts == nil {
		return receiver
	}
	return str(unknown)
}
