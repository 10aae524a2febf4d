package sh

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// XargsOptions are the options of GNU and BSD xargs.
const XargsOptions = `-0|--null -r|--no-run-if-empty -t|--verbose -x|--exit -a|--arg-file= -d|--delimiter= -E= -e|--eof=? -I|-J= -i|--replace=?
	-L= -l|--max-lines=? -n|--max-args= -P|--max-procs= -s|--max-chars= -R= -S=`

func (a *analyzer) xargs(sc scope, st *state, cmd *Command) {
	args := word.ParseLeading(XargsOptions, cmd.Args)
	if args.Has("--help", "--version") {
		return
	}
	template, input := args.Operands, sc.stdin
	if len(template) == 0 {
		template = []Word{word.Literal("echo")}
	}
	if file, ok := args.Last("-a"); ok {
		if input, ok = a.Content(cmd, file); !ok {
			input = word.Derived("<" + file.String())
		}
	}
	if slices.ContainsFunc([]byte(input.Text), func(c byte) bool { return c == '\'' || c == '"' || c == '\\' }) || args.Has("-d", "-0") && input.Known() {
		// xargs has quoting rules of its own.
		input = a.likely(input.Replace(`"`, Word{}).Replace("'", Word{}), "input")
	}
	placeholder := args.Text("-I", "-i")
	if placeholder == "" && args.Has("-i") {
		placeholder = "{}"
	}
	separators := defaultIFS
	if placeholder != "" || args.Has("-0", "-d") {
		separators = "\n" + args.Text("-d")[:min(1, len(args.Text("-d")))]
	}
	a.feed(sc, st, template, a.items(input, separators), placeholder)
}

func (a *analyzer) items(input Word, separators string) []Word {
	a.spend(len(input.Text) / 8)
	items := input.Fields(separators)
	for i, item := range items {
		items[i] = item.NonEmpty()
	}
	return items
}

// feed runs template with the items appended, or once for each in a placeholder's place.
func (a *analyzer) feed(sc scope, st *state, template, items []Word, placeholder string) {
	sc.stdin, sc.conditional = Word{}, true
	if placeholder == "" {
		for i := range items {
			items[i].Splits = !items[i].Known()
		}
		a.launch(sc, st, slices.Concat(template, items))
		return
	}
	if len(items) == 0 {
		items = []Word{word.Derived(placeholder).NonEmpty()}
	}
	for _, item := range items {
		argv := make([]Word, len(template))
		for i, w := range template {
			argv[i] = w.Replace(placeholder, item)
			a.spendBytes(len(argv[i].Text))
		}
		a.launch(sc, st, argv)
	}
}

// parallel follows GNU parallel, whose template is shell source.
func (a *analyzer) parallel(sc scope, st *state, cmd *Command) {
	args := word.ParseLeading(`-j|-P|--jobs= -n|-N|--max-args= -I= -a|--arg-file= -S|--sshlogin= -d|--delimiter= --colsep= --halt= --timeout= --joblog=
		--results= --delay= --retries= --dry-run|--dryrun`, cmd.Args)
	if args.Has("--dry-run", "--help", "--version") {
		return
	}
	isSeparator := func(w Word) bool { return strings.HasPrefix(w.Text, ":::") }
	template, items := args.Operands, a.items(sc.stdin, "\n")
	if i := slices.IndexFunc(template, isSeparator); i >= 0 {
		template, items = template[:i], slices.DeleteFunc(slices.Clone(template[i:]), isSeparator)
	}
	if len(items) == 0 {
		items = []Word{word.Derived("{}").NonEmpty()}
	}
	code, placeholder := word.Join(" ", template...), cmp.Or(args.Text("-I"), "{}")
	if !strings.Contains(code.Text, placeholder) {
		code = word.Join(" ", code, word.Literal(placeholder))
	}
	sc.stdin = Word{}
	for _, item := range items {
		if len(template) == 0 {
			a.childShell(sc, st, item, nil)
		} else {
			a.childShell(sc, st, code.Replace(placeholder, word.Literal(`"$1"`)), []Word{cmd.Program, item})
		}
	}
}

// FdExecStart returns where fd's own arguments end.
func FdExecStart(cmd *Command) int {
	if start := slices.IndexFunc(cmd.Args, func(arg Word) bool { return word.Listed("-x -X --exec --exec-batch", arg.Text) }); start >= 0 {
		return start
	}
	return len(cmd.Args)
}

// fd follows fd --exec.
func (a *analyzer) fd(sc scope, st *state, cmd *Command) {
	start := FdExecStart(cmd)
	if start == len(cmd.Args) {
		return
	}
	template, placeholder := cmd.Args[start+1:], ""
	if end := slices.IndexFunc(template, func(arg Word) bool { return arg.Text == ";" }); end >= 0 {
		template = template[:end]
	}
	if slices.ContainsFunc(template, func(arg Word) bool { return strings.Contains(arg.Text, "{}") }) {
		placeholder = "{}"
	}
	search := *cmd
	search.Args = cmd.Args[:start]
	found := word.Unknown(word.Hole{Kind: word.Output, Source: "{}", From: []*Command{&search}, NonEmpty: true})
	found.Splits = word.Listed("-X --exec-batch", cmd.Args[start].Text)
	a.feed(sc, st, template, []Word{found}, placeholder)
}
