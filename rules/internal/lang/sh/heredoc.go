package sh

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/word"
)

func (e *expander) heredoc(node *syntax.Redirect) Word {
	if node.Hdoc == nil {
		return Word{}
	}
	var body Word
	if _, quoted := heredocDelimiter(node.Word); quoted {
		body = e.Decode(node.Hdoc.Lit())
		e.SpendBytes(len(body.Text) / interp.BulkDiscount)
	} else {
		body = e.join(node.Hdoc.Parts, inHeredoc)
	}
	if node.Op == syntax.DashHdoc {
		lines := strings.SplitAfter(body.Marked(), "\n")
		e.Spend(len(lines) / interp.ItemsPerStep)
		for i, line := range lines {
			lines[i] = strings.TrimLeft(line, "\t")
		}
		body = word.FromMarked(strings.Join(lines, ""), body.Holes)
	}
	return body
}

// heredocDelimiter returns the line that ends a heredoc, and whether its body is taken literally.
func heredocDelimiter(word *syntax.Word) (delimiter string, quoted bool) {
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			delimiter += strings.ReplaceAll(part.Value, `\`, "")
			quoted = quoted || strings.Contains(part.Value, `\`)
		case *syntax.SglQuoted:
			delimiter, quoted = delimiter+part.Value, true
		case *syntax.DblQuoted:
			delimiter, quoted = delimiter+(&syntax.Word{Parts: part.Parts}).Lit(), true
		}
	}
	return delimiter, quoted
}

// parseAroundBody spares the parser, which goes rune by rune, most of a long
// heredoc in which nothing expands. It guesses from the text where the body
// lies, parses with only the start of it, and puts the rest back once the tree
// confirms the guess. After any other result the caller parses all of the source.
func (a *analyzer) parseAroundBody(source string, language syntax.LangVariant) (unit, bool) {
	const kept = 2 << 10
	delimiter, start, end := guessBody(source)
	if end-start < 2*kept {
		return unit{}, false
	}
	cut := start + kept + strings.IndexByte(source[start+kept:], '\n') + 1
	parsed := a.attempt(source[:cut]+source[end:], language)
	if _, misread := patchContinuations(parsed); misread {
		return unit{}, false
	}
	confirmed := false
	walk(parsed.stmts, func(node syntax.Node) {
		redirect, ok := node.(*syntax.Redirect)
		if !ok || redirect.Op != syntax.Hdoc || redirect.Hdoc == nil || len(redirect.Hdoc.Parts) != 1 {
			return
		}
		body, isText := redirect.Hdoc.Parts[0].(*syntax.Lit)
		found, quoted := heredocDelimiter(redirect.Word)
		if isText && int(body.Pos().Offset()) == start && body.Value == source[start:cut] && found == delimiter &&
			(quoted || !strings.ContainsAny(source[start:end], "$`\\")) {
			body.Value, confirmed = source[start:end], true
		}
	})
	a.SpendBytes(end - start)
	return parsed.unit, confirmed
}

// guessBody returns where the first heredoc's body seems to lie, or an empty stretch.
func guessBody(source string) (delimiter string, start, end int) {
	before, after, _ := strings.Cut(source, "<<")
	line, rest, _ := strings.Cut(after, "\n")
	words := strings.Fields(line)
	// Between backquotes, a backquote in the body would end the substitution.
	if len(words) == 0 || strings.Contains(before, "`") {
		return "", 0, 0
	}
	delimiter, start = strings.Trim(words[0], `'"`), len(source)-len(rest)
	for line := range strings.Lines(rest) {
		if strings.TrimSuffix(line, "\n") == delimiter {
			return delimiter, start, start + end
		}
		end += len(line)
	}
	return "", 0, 0
}
