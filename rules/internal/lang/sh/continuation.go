package sh

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// patchContinuations mends the backslash-newlines that the parser reads
// differently from bash without any error.
func patchContinuations(parsed attempt) (string, bool) {
	if !strings.Contains(parsed.text, "\\\n") {
		return "", false
	}
	text := []byte(parsed.text)
	inWord := make([]bool, len(text))
	var joins []int
	walk(parsed.stmts, func(node syntax.Node) {
		switch node := node.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			for i := node.Pos().Offset(); i < min(node.End().Offset(), uint(len(text))); i++ {
				inWord[i] = true
			}
		case *syntax.Redirect:
			joins = append(joins, continuationsInHeredoc(parsed.text, node)...)
		}
	})
	if len(joins) == 0 {
		if blankCommentBackslashes(text, inWord); string(text) != parsed.text {
			return string(text), true
		}
	}
	for offset := 0; ; offset += len("$\\\n") {
		i := strings.Index(parsed.text[offset:], "$\\\n")
		if i < 0 {
			break
		}
		offset += i
		rest := strings.TrimLeft(parsed.text[offset+1:], "\\\n")
		if strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, "{") {
			joins = append(joins, offset+1)
		}
	}
	for _, offset := range joins {
		text[offset], text[offset+1] = 0, 0
	}
	return strings.ReplaceAll(string(text), "\x00", ""), len(joins) > 0
}

// blankCommentBackslashes makes each comment end at its newline, as it does for bash.
func blankCommentBackslashes(text []byte, inWord []bool) {
	startsWord := func(i int) bool { return i == 0 || strings.IndexByte(" \t\n;&|()`", text[i-1]) >= 0 }
	inComment := false
	for i, c := range text {
		switch {
		case c == '#' && !inWord[i] && startsWord(i):
			inComment = true
		case c == '\n':
			if inComment && text[i-1] == '\\' {
				text[i-1] = ' '
			}
			inComment = false
		}
	}
}

// continuationsInHeredoc returns the offsets of the backslash-newlines that
// matter in an unquoted body, which bash joins before all else: those in the line
// that ends it, and those that continue a comment inside a substitution.
func continuationsInHeredoc(text string, node *syntax.Redirect) []int {
	delimiter, quoted := heredocDelimiter(node.Word)
	if node.Hdoc == nil || quoted {
		return nil
	}
	offset := min(int(node.Hdoc.Pos().Offset()), len(text))
	for strings.HasSuffix(text[:offset], "\\\n") {
		offset -= len("\\\n")
	}
	var joins, inComments []int
	logical := ""
	expands := slices.ContainsFunc(node.Hdoc.Parts, func(part syntax.WordPart) bool {
		_, isText := part.(*syntax.Lit)
		return !isText
	})
	for line := range strings.Lines(text[offset:]) {
		offset += len(line)
		content := strings.TrimSuffix(line, "\n")
		if content != line && (len(content)-len(strings.TrimRight(content, `\`)))%2 == 1 {
			if joins = append(joins, offset-len("\\\n")); expands && strings.Contains(content, "#") {
				inComments = append(inComments, offset-len("\\\n"))
			}
			logical = (logical + content[:len(content)-1])[:min(len(logical)+len(content)-1, len(delimiter)+64)]
			continue
		}
		logical += content
		endsIndented := node.Op == syntax.DashHdoc && strings.TrimLeft(logical, "\t") == delimiter
		if logical == delimiter || endsIndented {
			return append(joins, inComments...)
		}
		joins, logical = nil, ""
	}
	return nil
}
