// Package filter reads the programs of sed, awk, jq and yq. Each check accepts a program only
// if it surely does nothing but turn its input into output, and otherwise says what else it may do.
package filter

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/word"
)

var (
	errUnclearRegexp = errors.New("a regular expression could end in two places")
	errAwkOutput     = errors.New("the awk program could write a file or run a command")
)

// skipDelimited returns what follows the closing delimiter of a regular expression or a replacement.
func skipDelimited(text string, delimiter byte, isRegexp bool) (string, error) {
	inBrackets := false
	for i := 0; i < len(text) && text[i] != '\n'; i++ {
		switch c := text[i]; {
		case c == delimiter && inBrackets:
			// Implementations differ on whether this ends it.
			return "", errUnclearRegexp
		case c == delimiter:
			return text[i+1:], nil
		case c == '\\' && (!inBrackets || i+1 < len(text) && text[i+1] != ']'):
			i++
		case c == '[' && inBrackets && strings.HasPrefix(text[i:], "[:") && strings.Contains(text[i:], ":]"):
			class := text[i : i+strings.Index(text[i:], ":]")]
			if strings.IndexByte(class[1:], delimiter) >= 0 {
				return "", errUnclearRegexp
			}
			i += len(class) + 1
		case c == '[' && isRegexp && !inBrackets:
			inBrackets = true
			i += len(text[i+1:]) - len(strings.TrimPrefix(strings.TrimPrefix(text[i+1:], "^"), "]"))
		case c == ']':
			inBrackets = false
		}
	}
	return "", errUnclearRegexp
}

// An OpenError says which files a program opens by their names, beside its input.
type OpenError struct{ Files []File }

// A File is a name in a program, and what happens to that file.
type File struct {
	Name string
	Kind effect.Kind
}

func (*OpenError) Error() string { return "the program reads or writes a file that it names" }

// or returns the error itself if it names a file, and otherwise another.
func (e *OpenError) or(other error) error {
	if len(e.Files) > 0 {
		return e
	}
	return other
}

// CheckSed accepts the commands that only transform the stream.
func CheckSed(script string) (err error) {
	var opened OpenError
	for script != "" && err == nil {
		c := script[0]
		script = script[1:]
		switch {
		case strings.IndexByte(" \t\n;{}!,$~+0123456789IMpPdDnNgGhHxlqQz=F", c) >= 0:
		case c == '/':
			script, err = skipDelimited(script, c, true)
		case c == '\\' && script != "":
			script, err = skipDelimited(script[1:], script[0], true)
		case (c == 's' || c == 'y') && script != "" && script[0] != '\\':
			delimiter := script[0]
			if script, err = skipDelimited(script[1:], delimiter, c == 's'); err == nil {
				script, err = skipDelimited(script, delimiter, false)
			}
			script = strings.TrimLeft(script, "gpiImM0123456789 \t")
		case strings.IndexByte(":btT", c) >= 0:
			script = strings.TrimLeft(script, " ")
			script = script[strings.IndexAny(script+";", "; \t\n}"):]
		case strings.IndexByte("#aic", c) >= 0:
			// Their text runs to the end of the line. A continued line is read as commands, which is the safe side.
			_, script, _ = strings.Cut(script, "\n")
		case strings.IndexByte("wWrR", c) >= 0:
			name, rest, _ := strings.Cut(script, "\n")
			file := File{strings.TrimLeft(name, " \t"), effect.Overwrite}
			if c == 'r' || c == 'R' {
				file.Kind = effect.Print
			}
			opened.Files, script = append(opened.Files, file), rest
		default:
			err = fmt.Errorf("the sed command %q could run a program", c)
		}
	}
	return opened.or(err)
}

// CheckAwk accepts a program that neither runs a command nor opens a file.
func CheckAwk(code string) error { return cmp.Or(checkAwkRedirects(code), checkAwkWords(code)) }

// checkAwkWords looks in all of the text, so that no trick of quoting hides a word.
func checkAwkWords(code string) error {
	joined := strings.Join(strings.Fields(strings.ReplaceAll(code, "\\\n", "")), "")
	for _, word := range []string{"system(", "getline", "ENVIRON", "ARGV", "ARGC", "SYMTAB", "@load", "@include"} {
		if strings.Contains(joined, word) {
			name := strings.TrimSuffix(word, "(")
			return fmt.Errorf("%s in an awk program could run a command or read elsewhere", name)
		}
	}
	return nil
}

func checkAwkRedirects(code string) (err error) {
	var opened OpenError
	previous, depth, printDepth := byte(';'), 0, -1
	for code != "" && err == nil {
		c, rest := code[0], code[1:]
		switch {
		case c == ' ' || c == '\t', c == '\n' && strings.IndexByte(",&|?:", previous) >= 0:
			c = previous
		case c == '\\':
			c, rest = previous, strings.TrimPrefix(rest, "\n")
		case c == '#':
			c, rest = previous, rest[strings.IndexByte(rest+"\n", '\n'):]
		case c == '"':
			rest, err = skipDelimited(rest, c, false)
		case c == '/' && strings.IndexByte(";\n{}(,!~&|=?:<>[*%^", previous) >= 0:
			rest, err = skipDelimited(rest, c, true)
			c = '"'
		case c == '/' && strings.IndexByte(")+-/", previous) >= 0:
			// Division or not, there must be nothing that the two readings disagree on.
			if between, _, found := strings.Cut(rest, "/"); found && strings.ContainsAny(between, "\"#(;}") {
				err = errUnclearRegexp
			}
		case c == '|' && strings.HasPrefix(rest, "|"):
			rest = rest[1:]
		case c == '>' && printDepth >= depth:
			rest, err = opened.redirect(rest)
		case c == '|', c == '@':
			err = errAwkOutput
		case c == '(':
			depth++
		case c == ')':
			depth--
		case (c == ';' || c == '\n' || c == '}') && depth <= printDepth:
			printDepth = -1
		case leadingWord(code) != "":
			w := leadingWord(code)
			if rest = code[len(w):]; w == "print" || w == "printf" {
				printDepth = depth
			}
			if word.Listed("print printf return else in do case", w) {
				c = '('
			}
		}
		previous, code = c, rest
	}
	return opened.or(err)
}

// redirect notes the file after awk's >, if that is a plain string, and returns the rest.
func (e *OpenError) redirect(code string) (string, error) {
	kind := effect.Overwrite
	if strings.HasPrefix(code, ">") {
		kind, code = effect.Append, code[1:]
	}
	if code = strings.TrimLeft(code, " "); !strings.HasPrefix(code, `"`) {
		return "", errAwkOutput
	}
	e.Files = append(e.Files, File{strings.SplitN(code, `"`, 3)[1], kind})
	return code, nil
}

// leadingWord ends a number at its first letter, as awk does in 1print.
func leadingWord(text string) string {
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	return text[:cmp.Or(digits, word.NameLength(text, "_"))]
}

// checkQuery objects to the first word of a query that reads elsewhere, given the text around it.
func checkQuery(query string, reads func(before, w, after string) bool) error {
	for i := 0; i < len(query); {
		w := leadingWord(query[i:])
		if w != "" && reads(query[:i], w, query[i+len(w):]) {
			return fmt.Errorf("%s in a query reads the environment or another file", w)
		}
		i += max(1, len(w))
	}
	return nil
}

// CheckJq accepts a jq or yq program that reads neither the environment nor another file.
func CheckJq(query string) error {
	return checkQuery(query, func(before, w, after string) bool {
		after = strings.TrimLeft(after, " ")
		startsEntry := before != "" && strings.ContainsAny(before[len(before)-1:], "{, ")
		isField := startsEntry && strings.HasPrefix(after, ":") || strings.HasSuffix(before, ".")
		calls := strings.HasPrefix(after, "(") && word.MatchAny("load* *load eval system", w)
		reads := !isField && word.Listed("env ENV strenv envsubst import include modulemeta", w)
		return calls || reads
	})
}

// CheckYq covers what yq allows beyond jq: an operator needs no parentheses and no space after it,
// and a bare key is an expression.
func CheckYq(query string) error {
	return checkQuery(query, func(before, w, _ string) bool {
		isField := strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "..")
		reads := word.MatchAny("load* strload* str_load* xmlload* xml_load* envsubst* strenv*", w)
		evaluates := w == "eval" && before != "" // as the first word, it is the subcommand
		return !isField && (reads || evaluates)
	})
}

var errPerl = errors.New("the Perl program may do more than substitute")

// CheckPerl accepts a list of substitutions that evaluate no code.
func CheckPerl(code string) error {
	for {
		if code = strings.TrimLeft(code, " \t\n;"); code == "" {
			return nil
		}
		if len(code) < len("s///") || code[0] != 's' || strings.IndexByte("/|#!,~", code[1]) < 0 {
			return errPerl
		}
		delimiter := code[1]
		replacement, isPlain := skipPerlText(code[2:], delimiter)
		flags, isAlsoPlain := skipPerlText(replacement, delimiter)
		code = strings.TrimLeft(strings.TrimLeft(flags, "gims"), " \t\n")
		if !isPlain || !isAlsoPlain || code != "" && code[0] != ';' {
			return errPerl
		}
	}
}

// skipPerlText returns what follows a pattern or a replacement that interpolates nothing but its groups.
func skipPerlText(text string, delimiter byte) (rest string, isPlain bool) {
	for i := 0; i < len(text); i++ {
		switch c, after := text[i], text[i+1:]; {
		case c == delimiter:
			return after, true
		case c == '\\':
			// \c swallows a backslash, and the others load code by name.
			if i++; after == "" || strings.IndexByte("cpPN", after[0]) >= 0 {
				return "", false
			}
		case c == '@', c == '{' && i > 0 && strings.IndexByte("?*", text[i-1]) >= 0,
			c == '$' && !isPerlGroup(after, delimiter):
			return "", false
		}
	}
	return "", false
}

// isPerlGroup reports whether a $ before the text is an anchor, or a group with no subscript, which would be code.
func isPerlGroup(text string, delimiter byte) bool {
	const digits = "0123456789"
	rest := strings.TrimLeft(text, digits)
	switch {
	case text == "":
		return false
	case text[0] == delimiter:
		return true
	case text[0] == '&', text[0] == ')':
		rest = text[1:]
	case text[0] == '{':
		var isClosed bool
		if rest, isClosed = strings.CutPrefix(strings.TrimLeft(text[1:], digits), "}"); !isClosed {
			return false
		}
	case rest == text:
		return false
	}
	return !strings.HasPrefix(rest, "[") && !strings.HasPrefix(rest, "{") && !strings.HasPrefix(rest, "->")
}
