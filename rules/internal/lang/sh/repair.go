package sh

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/word"
)

// repair tries the patches for what bash runs and the parser rejects, and
// keeps the first that gets the parser further.
func (a *analyzer) repair(failed attempt) (attempt, bool) {
	if failed.language == syntax.LangZsh && a.repairs <= leastRepairs {
		if next := a.attempt(longForms(failed.text), failed.language); !next.failed {
			return next, true
		}
	}
	// The parser may have read on past EOF) and stumbled over what it took for the body.
	if split, ok := splitTerminator(failed.text[:failed.offset], ""); ok {
		next := a.attempt(split+failed.text[failed.offset:], failed.language)
		if !next.failed || next.offset > failed.offset+1 {
			return next, true
		}
	}
	patches := []struct{ old, with string }{
		{"((", "( ("}, // ((a) ; b) and $((a) | b) are subshells
		{"${", "$_{"}, // a bad ${…} fails only when it is expanded
	}
	for _, patch := range patches {
		const nearestTried = 3
		end := min(failed.offset+len("$(("), len(failed.text))
		for range nearestTried {
			if end = strings.LastIndex(failed.text[:end], patch.old); end < 0 {
				break
			}
			next := a.attempt(failed.text[:end]+patch.with+failed.text[end+len(patch.old):], failed.language)
			if !next.failed || next.offset > failed.offset+len(patch.with) {
				return next, true
			}
		}
	}
	return failed, false
}

// closeHeredoc ends a heredoc that the parser found no end of. If bash finds
// none either, the body is returned too, to be judged as commands.
func closeHeredoc(failed attempt) (closed, body string, ok bool) {
	quoted, unclosed := strings.CutPrefix(failed.message, "unclosed here-document ")
	delimiter, err := strconv.Unquote(quoted)
	if !unclosed || err != nil {
		return "", "", false
	}
	text := failed.text
	start := len(text)
	if i := strings.IndexByte(text[failed.offset:], '\n'); i >= 0 {
		start = failed.offset + i + 1
	}
	if split, ok := splitTerminator(text[start:], delimiter); ok {
		return text[:start] + split, "", true
	}
	if strings.HasSuffix(text, "\n\n"+delimiter+"\n") {
		return "", "", false
	}
	return text + "\n\n" + delimiter + "\n", text[start:], true
}

// splitTerminator moves a substitution's closing bracket off the line that ends
// a heredoc, where bash accepts it. With no delimiter it follows each one in turn.
func splitTerminator(text, delimiter string) (string, bool) {
	offset, open := 0, delimiter
	for line := range strings.Lines(text) {
		offset += len(line)
		rest, found := strings.CutPrefix(strings.TrimLeft(line, "\t"), open)
		_, operand, opens := strings.Cut(line, "<<")
		switch after := strings.TrimLeft(rest, " "); {
		case open == "" && opens:
			open, _, _ = strings.Cut(strings.TrimSpace(strings.TrimPrefix(operand, "-")), " ")
		case open == "" || !found:
		case strings.HasPrefix(after, ")") || strings.HasPrefix(after, "`"):
			return text[:offset-len(rest)] + "\n" + text[offset-len(rest):], true
		case rest == "\n":
			open = delimiter
		}
	}
	return "", false
}

// blankToken removes the quote, bracket or keyword that the parser stopped at.
// A plain word is never at fault, so for one it removes the nearest of those before it.
func blankToken(text string, offset int) (string, bool) {
	isLetter := func(i int) bool { return i >= 0 && i < len(text) && text[i] >= 'a' && text[i] <= 'z' }
	for start := min(offset, len(text)-1); start >= 0; start-- {
		end := start
		for !isLetter(start-1) && isLetter(end) {
			end++
		}
		switch c := text[start]; {
		case word.Listed(reservedWords, text[start:end]):
			return text[:start] + " " + text[end:], true
		case strings.IndexByte("();&|`", c) >= 0:
			return text[:start] + "\n" + text[start+1:], true
		case strings.IndexByte(`'"{}[]<>$=`, c) >= 0:
			return text[:start] + " " + text[start+1:], true
		}
	}
	return text, false
}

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
