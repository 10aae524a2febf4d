package snippet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// A value is a string or a list of strings. It has no words when it is no text at all.
type value struct {
	words         []string
	isList        bool
	fromArguments bool      // it is computed from the program's arguments
	keyword       string    // the name of a keyword argument
	readFrom      string    // the file whose content it is
	database      *Database // that it is a connection to, or comes from
}

func str(text string) value { return value{words: []string{text}} }

const (
	standardInput     = "/dev/stdin"
	longestExpression = 400
	longestText       = 64 << 10
)

func content(file string) value { return value{words: []string{Unknown}, readFrom: file} }

func (v value) text() string {
	if len(v.words) == 0 {
		return Unknown
	}
	return v.words[0]
}

func (v value) item(index int) value {
	item := value{words: []string{Unknown}, fromArguments: v.fromArguments}
	if v.isList && index >= 0 && index < len(v.words) {
		item.words = v.words[index : index+1]
	}
	return item
}

// keyword returns the argument that has one of some names.
func keyword(args []value, names string) (value, bool) {
	for _, arg := range args {
		if arg.keyword != "" && word.Listed(names, arg.keyword) {
			return arg, true
		}
	}
	return value{}, false
}

func concatenate(left, right value) value {
	switch {
	case left.isList && len(left.words) < longestExpression:
		return value{words: slices.Concat(left.words, right.words), isList: true}
	case left.isList || len(left.text())+len(right.text()) > longestText:
		return str(Unknown)
	}
	return str(left.text() + right.text())
}

func (r *reader) peek(ahead int) token {
	if r.work++; r.depth == 0 {
		r.end = r.position + longestExpression
	}
	if i := r.position + ahead; i < r.end {
		return r.at(i)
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

// evaluate returns the value of the expression that a span starts with.
func (r *reader) evaluate(s span) value {
	position, end := r.position, r.end
	r.position, r.end, r.depth = s.from, min(s.to, s.from+longestExpression), r.depth+1
	result := r.expression()
	r.position, r.end, r.depth = position, end, r.depth-1
	return result
}

// arguments reads a call's arguments. Ruby and Perl need no brackets around them, nor does a tagged template.
func (r *reader) arguments() []value {
	switch {
	case r.take("("):
		return r.list(true)
	case r.peek(0).is(".,"):
		return nil
	case r.language == Ruby || r.language == Perl:
		return r.list(false)
	case r.language == JavaScript && r.peek(0).kind == text:
		return []value{r.expression()}
	}
	return nil
}

// list reads items up to a closing bracket. The entries of a dictionary among them become keyword arguments.
func (r *reader) list(bracketed bool) []value {
	r.peek(0)
	r.depth++
	defer func() { r.depth-- }()
	var values []value
	for r.peek(0).kind != nothing && !r.take(")]}") {
		t := r.peek(0)
		isWord := t.kind == name || t.kind == text
		switch {
		case !bracketed && (t.is(";\n") || t.isName("if unless or and do")):
			return values
		case r.take("{"):
			values = append(values, slices.DeleteFunc(r.list(true), func(v value) bool { return v.keyword == "" })...)
		case isWord && (r.peek(1).is("=:") || r.peek(1).spells("=>")) && !word.Listed(digits, t.value):
			r.position += 2
			named := r.expression()
			if named.keyword = t.value; t.isName("args path") {
				named.keyword = ""
			}
			values = append(values, named)
		case !isWord && !t.is("[("):
			r.position++
		default:
			values = append(values, r.expression())
		}
	}
	return values
}

const digits = "0 1 2 3 4 5 6 7 8 9"

func (r *reader) expression() value {
	result := r.term()
	for {
		switch {
		case r.take("+"), r.peek(0).kind == text:
			result = concatenate(result, r.term())
		case r.take("/"):
			result = str(r.joinPath([]string{result.text(), r.term().text()}, true))
		case r.take("%"):
			result = str(format(result.text(), "%s", r.term().words))
		case r.peek(0).spells("||"), r.peek(0).spells("??"), r.peek(0).spells("or"):
			// As in a shell, a default is the likely value.
			if result.text() != Unknown || result.fromArguments || r.peek(1).kind != text {
				return result
			}
			r.position++
			result = r.term()
		default:
			return result
		}
		r.work += len(result.text()) / 256
	}
}

func (r *reader) term() value {
	for r.peek(0).isName("await new") || r.peek(0).is(`@\`) {
		r.position++
	}
	result := str(Unknown)
	switch t := r.peek(0); {
	case t.kind == text:
		r.position++
		result = str(t.value)
	case t.is("[("):
		result = r.group()
	case t.is("{"):
		r.position = r.after(r.position)
	case t.kind == name:
		r.position++
		if holder := r.holderOf(t.value); holder != nil && !r.peek(0).is("(") {
			result = holder.variables[t.value]
		} else {
			result = r.apply(t.value, result)
		}
	}
	for {
		switch t := r.peek(0); {
		case t.is("["):
			result = r.index(result)
		case t.is(".") && r.peek(1).kind == name:
			r.position += 2
			result = r.member(r.position-1, result)
		default:
			return result
		}
	}
}

// group reads a list, or an expression in brackets.
func (r *reader) group() value {
	inner := r.within(r.position)
	result := value{isList: r.peek(0).is("[") || r.find(inner.from, ",") < inner.to}
	r.position++
	items := r.list(true)
	for i := inner.from; i < min(inner.to, r.end); i = r.after(i) {
		if r.tokens[i].isName("for if") || r.tokens[i].is("?") {
			return str(Unknown)
		}
	}
	if !result.isList && len(items) > 0 {
		return items[0]
	}
	for _, item := range items {
		result.words = append(result.words, item.text())
	}
	return result
}

func (r *reader) index(of value) value {
	inner := r.within(r.position)
	r.position = r.after(r.position)
	number, err := strconv.Atoi(r.at(inner.from).value)
	switch {
	case of.database != nil:
		return of.within(r.evaluate(inner).text())
	case err == nil && inner.to == inner.from+1:
		return of.item(number)
	case err == nil && inner.to == inner.from+2:
		return of.tail(number)
	}
	return of.item(-1)
}

func (v value) tail(from int) value {
	if !v.isList {
		return v.item(-1)
	}
	v.words = v.words[min(from, len(v.words)):]
	return v
}

func (r *reader) member(i int, receiver value) value {
	if field, isSet := r.program.variables["."+r.tokens[i].value]; isSet && r.at(i-2).isName("self this $this") {
		return field
	}
	return r.apply(r.tokens[i].value, receiver)
}

// apply evaluates a name, with its arguments or index, on the value before the dot.
func (r *reader) apply(function string, receiver value) value {
	at := r.position - 1
	var args []value
	var texts []string
	isEnvironment := word.Listed("environ ENV $ENV $_ENV $_SERVER env", function)
	if r.take("(") || isEnvironment && r.take("[{") {
		if r.peek(0).value == "HOME" {
			r.tokens[r.position].kind = text
		}
		args = r.list(true)
	}
	for _, arg := range args {
		if arg.keyword == "" {
			texts = append(texts, arg.text())
		}
	}
	if database := r.connection(at, args); database != nil {
		return value{words: []string{Unknown}, database: database}
	}
	if receiver.database != nil && word.Listed("db get_database", function) {
		return receiver.within(cmp.Or(texts...))
	} else if receiver.database != nil {
		return receiver.within(function)
	}
	subject := receiver.text()
	if len(texts) > 0 {
		subject = texts[0]
	}
	if computed, ok := r.pathFunction(at, receiver, subject, texts); ok {
		return computed
	}
	return r.textFunction(at, receiver, subject, texts)
}

// textFunction evaluates the functions that read the environment, the arguments or a file, or that pass a text on.
func (r *reader) textFunction(at int, receiver value, subject string, texts []string) value {
	switch function := r.tokens[at].value; function {
	case "environ", "getenv", "get", "fetch", "ENV", "$ENV", "$_ENV", "$_SERVER", "env":
		if subject == "HOME" {
			return str(Home)
		} else if len(texts) == 2 && (function == "getenv" || r.at(at-2).isName("environ ENV")) {
			return str(texts[1])
		}
	case "argv", "ARGV", "$ARGV", "$argv":
		return r.commandLine()
	case "parse_args":
		return value{words: []string{Unknown}, fromArguments: true}
	case "slice":
		if from, err := strconv.Atoi(r.at(at + 2).value); err == nil && len(texts) == 1 {
			return receiver.tail(from)
		}
	case "stdin", "STDIN", "$stdin", "ARGF":
		return content(standardInput)
	case "read_text":
		return content(receiver.text())
	case "open", "read", "readFileSync", "file_get_contents", "readlines":
		if receiver.readFrom != "" {
			return receiver
		} else if len(texts) > 0 {
			return content(texts[0])
		}
	case "toString", "strip", "trim", "squish", "freeze":
		return receiver
	case "split":
		if strings.TrimSpace(subject) == "" {
			return receiver
		}
		return str(subject)
	case "format":
		return str(format(receiver.text(), "{}", texts))
	case "str", "to_s", "text", "SQL", "dedent", "quote", "URI", "parse":
		return str(subject)
	}
	return receiver.item(-1)
}

// format fills the places of a template in order. A place of any other form is not known.
func format(template, place string, fillers []string) string {
	for _, filler := range fillers {
		if len(template)+len(filler) > longestText {
			return Unknown
		}
		template = strings.Replace(template, place, filler, 1)
	}
	if i := strings.Index(template, place[:1]); i >= 0 {
		return template[:i] + Unknown
	}
	return template
}
