package pwsh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

// An edit of a file's lines is listed as a command, as sed would be, so that the guard can tell whether a secret
// in them is left.

// LineEditor is the name of that command. Its operands are a regular expression and what replaces each match.
const LineEditor = "[string]::replace"

// A cut is what a list was split from.
type cut struct {
	text      word.Word
	separator string // a regular expression
}

// holdsLines reports whether a value is the lines of a file, each by itself.
func holdsLines(v value) bool {
	hole := v.only().Only()
	if hole == nil || hole.Kind != word.Output {
		return false
	}
	joinsLines := func(arg word.Word) bool {
		parameter := strings.ToLower(arg.Text)
		return strings.HasPrefix(parameter, "-ra") || strings.HasPrefix(parameter, "-del")
	}
	const lineByLine = "get-content cat where-object select-string select-object sort-object " + LineEditor
	return !slices.ContainsFunc(word.Upstream(v.word()), func(cmd *word.Command) bool {
		return !cmd.Is(lineByLine) || slices.ContainsFunc(cmd.Args, joinsLines)
	})
}

func (r reader) editLines(lines value, pattern, with string) value {
	argv := []word.Word{word.Literal(LineEditor), word.Literal(pattern), word.Literal(with)}
	return r.capture(func(r reader) { r.invoke(sh.Invocation{Argv: argv}, lines) })
}

// splitUnknown returns the fields of a text that is not known. The arguments are a separator and perhaps a limit.
func (r reader) splitUnknown(of, args value, asPattern func(string) string) value {
	fields := unknown(r.source, of, args)
	words := args.words()
	isPlainSplit := len(words) == 1 || len(words) == 2 && words[1].Text == "2"
	if isPlainSplit && args.known() && !r.shell.Exact() && holdsLines(of) {
		fields.items[0].from = &cut{of.word(), asPattern(words[0].Text)}
	}
	return fields
}

func (r reader) firstField(from *cut) value {
	return r.editLines(text(from.text), "(?:"+from.separator+").*", "")
}
