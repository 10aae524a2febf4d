package sh

import (
	"cmp"
	"encoding/base64"
	"path"
	"slices"
	"strconv"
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

// printed returns what a command writes to stdout, as far as its arguments tell.
func (a *analyzer) printed(cmd *Command) Word {
	switch cmd.Name {
	case "true", "false", ":", "test", "[", "sleep", "mkdir":
		return Word{}
	case "echo":
		return a.echo(cmd.Args)
	case "printf":
		return a.printf(word.ParseLeading("", cmd.Args).Operands)
	case "pwd":
		return line(cmd.Dir)
	case "tee":
		return cmd.Stdin
	case "mktemp":
		return line(a.likely(a.mktemp(cmd), cmd.Source))
	}
	if text, ok := a.computed(cmd); ok {
		return text
	}
	hole := word.Hole{Kind: word.Output, Source: "$(" + cmd.Source + ")", From: []*Command{cmd}}
	if countsOnly(cmd) {
		hole.Kind, hole.NonEmpty = word.Number, true
	}
	return line(word.Unknown(hole))
}

func line(text Word) Word { return word.Join("", text, word.Literal("\n")) }

func countsOnly(cmd *Command) bool {
	switch cmd.Name {
	case "seq", "nproc":
		return !slices.ContainsFunc(cmd.Args, func(arg Word) bool { return !arg.Numeric() })
	case "wc":
		args := cmd.Parse("-l -c -w -m")
		return len(args.Operands) == 0 && len(args.Options) == 1 && args.Options[0].Known
	case "date":
		return len(cmd.Args) == 1 && cmd.Args[0].Text == "+%s"
	}
	return false
}

// computed covers the programs whose output follows from their arguments only sometimes.
func (a *analyzer) computed(cmd *Command) (Word, bool) {
	switch cmd.Name {
	case "cat":
		return a.cat(cmd)
	case "base64":
		if cmd.Parse("-d|-D|--decode").Has("-d") && cmd.Stdin.Known() {
			decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(cmd.Stdin.Text))
			return a.likely(word.Literal(a.withoutMarks(string(decoded))), cmd.Source), err == nil && len(decoded) > 0
		}
	case "git":
		if len(cmd.Args) == 2 && cmd.Args[0].Text == "rev-parse" && cmd.Args[1].Text == "--show-toplevel" && cmd.Remote == nil && cmd.Dir.Exact() {
			root := a.env.Worktree(cmd.Dir.Text)
			return line(word.Literal(root)), root != ""
		}
	case "dirname", "basename", "realpath", "readlink", "which", "command":
		return a.pathPrinted(cmd)
	}
	return Word{}, false
}

func (a *analyzer) cat(cmd *Command) (Word, bool) {
	if len(cmd.Args) == 0 {
		// Unknown input is better told by the cat that reads it.
		return cmd.Stdin, cmd.Stdin.Text != "" && len(cmd.Redirects) == 0 || cmd.Stdin.Only() == nil || len(cmd.Stdin.Producers()) > 0
	}
	contents := make([]Word, len(cmd.Args))
	for i, file := range cmd.Args {
		var ok bool
		if contents[i], ok = a.Content(cmd, file); !ok {
			return Word{}, false
		}
		a.spendBytes(len(contents[i].Text))
	}
	return word.Join("", contents...), true
}

func (a *analyzer) pathPrinted(cmd *Command) (Word, bool) {
	args := cmd.Parse("")
	if len(args.Operands) != 1 || !args.Operands[0].Exact() {
		return Word{}, false
	}
	operand := args.Operands[0]
	switch cmd.Name {
	case "dirname":
		dir, _ := path.Split(strings.TrimRight(operand.Text, "/"))
		return line(word.Literal(cmp.Or(strings.TrimRight(dir, "/"), operand.Text[:len(operand.Text)-len(strings.TrimLeft(operand.Text, "/"))], "."))), len(args.Options) == 0
	case "basename":
		return line(word.Literal(path.Base(operand.Text))), len(args.Options) == 0 && operand.Text != ""
	case "which", "command":
		return line(a.likely(word.Literal("/usr/bin/"+operand.Text), cmd.Source)), true
	}
	return line(a.likely(cmd.Path(operand), cmd.Source)), cmd.Name == "realpath" || args.Has("-f", "-e", "-m")
}

func (a *analyzer) echo(args []Word) Word {
	flags := ""
	for len(args) > 0 && len(args[0].Text) > 1 && args[0].Text[0] == '-' && strings.Trim(args[0].Text[1:], "neE") == "" {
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
	for unused := len(values) + 1; len(pieces) == 0 || len(values) > 0 && len(values) < unused; {
		unused = len(values)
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
	}
	if !exact {
		return a.likely(word.Join("", pieces...), "$(printf …)")
	}
	return word.Join("", pieces...)
}

// mktemp invents the name, which is as good as the real one for judging.
func (a *analyzer) mktemp(cmd *Command) Word {
	args := cmd.Parse("-d|--directory -t -p= --tmpdir=? --suffix=")
	a.temps++
	name := word.Literal("tmp." + strconv.Itoa(a.temps) + "XXXXXX")
	if len(args.Operands) > 0 {
		name = args.Operands[0]
	}
	if dir, ok := args.Last("-p", "--tmpdir"); ok {
		name = word.Join("/", dir, name)
	} else if len(args.Operands) == 0 || args.Has("-t", "--tmpdir") {
		name = word.Join("/", word.Literal("/tmp"), name)
	}
	a.markDirectory(cmd, name, true)
	return name
}
