package effect

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

func (l *list) find() {
	find := sh.ParseFind(l.command.Args)
	if find.Has("-delete") {
		l.addLike(Effect{Kind: Delete, Recursive: true, reach: found}, find.Roots[0])
	}
	for _, p := range find.Primaries {
		if word.Listed("-fprint -fprint0 -fprintf -fls", p.Name) && len(p.Args) > 0 {
			l.add(Overwrite, p.Args[0])
		}
	}
}

func (l *list) chmod() {
	args := l.command.Parse("-R|--recursive --reference=")
	// A mode such as -x reads as an option.
	modeIsOption := slices.ContainsFunc(l.command.Args, func(arg word.Word) bool {
		return len(arg.Text) > 1 && arg.Text[0] == '-' && strings.Trim(arg.Text[1:], "rwxXst") == ""
	})
	files := args.Operands
	if !modeIsOption && !args.Has("--reference") {
		files = args.After(1)
	}
	l.addLike(Effect{Kind: Permissions, Recursive: args.Has("-R")}, files...)
}

func (l *list) dd() {
	var input, output word.Word
	for _, arg := range l.command.Args {
		if strings.HasPrefix(arg.Text, "if=") {
			input = arg.Tail(len("if="))
		} else if strings.HasPrefix(arg.Text, "of=") {
			output = arg.Tail(len("of="))
		}
	}
	switch {
	case output.Text == "":
		l.add(Print, input)
	case word.Listed("/dev/null /dev/zero /dev/random /dev/urandom", input.Text):
		l.add(Empty, output)
	default:
		l.addLike(Effect{Kind: Copy, Other: output}, input)
		l.add(Overwrite, output)
	}
}

func (l *list) tar() {
	words := l.command.Args
	if len(words) > 0 && !strings.HasPrefix(words[0].Text, "-") {
		// In the old form the letters come in any order, and only f's value matters here.
		letters := strings.ReplaceAll(words[0].Text, "f", "") + strings.Repeat("f", min(1, strings.Count(words[0].Text, "f")))
		words = append([]word.Word{word.Literal("-" + letters)}, words[1:]...)
	}
	args := word.ParseArgs("-c|--create -x|--extract -r|--append -f|--file= -C|--directory= --exclude= -T= -X= --remove-files -O|--to-stdout", words)
	dir, hasDir := args.Last("-C")
	if !hasDir {
		dir = word.Literal(".")
	}
	if args.Has("-x") && !args.Has("-O") {
		l.add(Create, dir)
	}
	if !args.Has("-c", "-r") {
		return
	}
	archive, _ := args.Last("-f")
	l.add(Overwrite, archive)
	for _, file := range args.Operands {
		l.addLike(Effect{Kind: Copy, Recursive: true, Other: archive}, word.Under(dir, file))
		if args.Has("--remove-files") {
			l.addLike(Effect{Kind: Move, Recursive: true, Other: archive}, word.Under(dir, file))
		}
	}
}

func (l *list) download() {
	l.add(Overwrite, sh.Downloads(l.command)...)
	if l.command.Name == "wget" {
		l.add(Copy, l.command.Parse(sh.WgetOptions).Values("--post-file", "--body-file")...)
		return
	}
	args := l.command.Parse(sh.CurlOptions)
	l.add(Copy, args.Values("-T")...)
	for _, data := range args.Values("-d", "--data-binary", "--data-urlencode", "--json", "-F") {
		if at := strings.IndexAny(data.Text, "@<"); at == 0 || at > 0 && data.Text[at-1] == '=' {
			name, _, _ := strings.Cut(data.Text, ";")
			l.add(Copy, data.Slice(min(at+1, len(name)), len(name)))
		}
	}
}
