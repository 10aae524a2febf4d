package sh

import (
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// An output gathers what commands print, for a pipe, a substitution or a file.
type output struct {
	pieces []Word
	// blurred means that the pieces are one likely outcome, not the only one.
	blurred bool
}

func (o *output) write(sc scope, text Word) {
	if text.Text != "" {
		o.pieces = append(o.pieces, text)
		o.blurred = o.blurred || sc.conditional
	}
}

func (o *output) blur() {
	if o != nil {
		o.blurred = true
	}
}

func (o *output) size() int {
	if o == nil {
		return 0
	}
	return len(o.pieces)
}

// discarding returns an output for an alternative that o will not show.
func (o *output) discarding() *output {
	if o == nil {
		return nil
	}
	return &output{}
}

func (a *analyzer) collect(o *output, source string, withErrors bool) Word {
	if len(o.pieces) > 1 {
		for _, piece := range o.pieces {
			a.spendBytes(len(piece.Text))
		}
	}
	text := word.Join("", o.pieces...)
	text.Splits = false
	if o.blurred || withErrors {
		return a.likely(text, source)
	}
	return text
}

// builtinOutput writes what a builtin prints, and reports false for any other command.
func (a *analyzer) builtinOutput(sc scope, cmd *Command) bool {
	var text Word
	switch {
	case !cmd.Is("true false : test [ echo printf pwd"):
		return false
	case sc.stdout == nil:
		return true
	case cmd.Name == "echo":
		text = a.echo(cmd.Args)
	case cmd.Name == "printf":
		text = a.printf(word.ParseLeading("", cmd.Args).Operands)
	case cmd.Name == "pwd":
		text = line(cmd.Dir)
	}
	sc.stdout.write(sc, text)
	return true
}

func line(text Word) Word { return word.Join("", text, word.Literal("\n")) }

func isEchoOption(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "neE") == ""
}

func (a *analyzer) echo(args []Word) Word {
	flags := ""
	for len(args) > 0 && isEchoOption(args[0].Text) {
		flags, args = flags+args[0].Text, args[1:]
	}
	text := word.Join(" ", args...)
	if strings.Contains(text.Text, `\`) {
		// Shells differ on whether echo reads escapes.
		if strings.Contains(flags, "e") {
			text = word.FromMarked(decodeEscapes(text.Marked()), text.Holes)
		}
		text = a.likely(text, "$(echo …)")
	}
	if strings.Contains(flags, "n") {
		return text
	}
	return line(text)
}

func (a *analyzer) printf(args []Word) Word {
	if len(args) == 0 || !args[0].Known() {
		return word.Derived("$(printf …)", args...)
	}
	format, values := decodeEscapes(args[0].Text), args[1:]
	exact := !strings.Contains(strings.ReplaceAll(args[0].Text, `\n`, ""), `\`)
	var pieces []Word
	// The format is used again for as long as it takes some of the values.
	for again := true; again; {
		unused := len(values)
		a.spendBytes(len(format))
		for rest := format; ; {
			before, after, found := strings.Cut(rest, "%")
			pieces = append(pieces, word.Literal(before))
			verb := strings.TrimLeft(after, "-+ #0123456789.")
			if a.spend(1); !found || verb == "" {
				break
			}
			rest, exact = verb[1:], exact && after[0] == 's'
			if verb[0] == '%' {
				pieces = append(pieces, word.Literal("%"))
			} else if len(values) > 0 {
				value := values[0]
				if verb[0] == 'b' {
					value = word.FromMarked(decodeEscapes(value.Marked()), value.Holes)
				}
				pieces, values = append(pieces, value), values[1:]
			}
		}
		again = len(values) > 0 && len(values) < unused
	}
	if !exact {
		return a.likely(word.Join("", pieces...), "$(printf …)")
	}
	return word.Join("", pieces...)
}
