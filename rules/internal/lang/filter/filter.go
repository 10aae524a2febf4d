// Package filter reads the programs of sed, awk, jq and yq. Each check accepts a program only
// if it surely does nothing but turn its input into output, and otherwise says what else it may do.
package filter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

var errUnclearRegexp = errors.New("a regular expression could end in two places")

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

// CheckSed accepts the commands that only transform the stream.
func CheckSed(script string) (err error) {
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
		default:
			return fmt.Errorf("the sed command %q could write, read a file or run a program", c)
		}
	}
	return err
}

// CheckAwk accepts a program that neither runs a command nor opens a file.
func CheckAwk(code string) error { return cmp.Or(checkAwkWords(code), checkAwkRedirects(code)) }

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
		case c == '|', c == '@', c == '>' && printDepth >= depth:
			return errors.New("the awk program could write a file or run a command")
		case c == '(':
			depth++
		case c == ')':
			depth--
		case (c == ';' || c == '\n' || c == '}') && depth <= printDepth:
			printDepth = -1
		case isWordByte(c):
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
	return err
}

func isWordByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// leadingWord ends a number at its first letter, as awk does in 1print.
func leadingWord(text string) string {
	end := 1
	for end < len(text) && isWordByte(text[end]) && (text[0] > '9' || text[end] <= '9') {
		end++
	}
	return text[:end]
}

// CheckJq accepts a jq or yq program that reads neither the environment nor another file.
func CheckJq(query string) error {
	for i := 0; i < len(query); i++ {
		if !isWordByte(query[i]) {
			continue
		}
		w := leadingWord(query[i:])
		rest := strings.TrimLeft(query[i+len(w):], " ")
		isKey := strings.HasPrefix(rest, ":") && i > 0 && strings.IndexByte("{, ", query[i-1]) >= 0
		isField := isKey || strings.HasSuffix(query[:i], ".")
		loads := strings.HasPrefix(w, "load") || strings.HasSuffix(w, "load")
		calls := strings.HasPrefix(rest, "(") && (loads || word.Listed("eval system", w))
		if calls || !isField && word.Listed("env ENV strenv envsubst import include modulemeta", w) {
			return fmt.Errorf("%s in a query reads the environment or another file", w)
		}
		i += len(w) - 1
	}
	return nil
}

// CheckYq covers what yq allows beyond jq: an operator needs no parentheses and no space after it,
// and a bare key is an expression.
func CheckYq(query string) error {
	readers := strings.Fields("load strload str_load xmlload xml_load envsubst strenv")
	for i := 0; i < len(query); i++ {
		if !isWordByte(query[i]) {
			continue
		}
		word := leadingWord(query[i:])
		isField := strings.HasSuffix(query[:i], ".") && !strings.HasSuffix(query[:i], "..")
		reads := slices.ContainsFunc(readers, func(name string) bool { return strings.HasPrefix(word, name) })
		// As the first word, eval is the subcommand.
		if !isField && (reads || word == "eval" && i > 0) {
			return fmt.Errorf("%s in a query reads the environment or another file", word)
		}
		i += len(word) - 1
	}
	return nil
}
