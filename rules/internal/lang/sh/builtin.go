package sh

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/word"
)

// builtin runs the builtins that change the shell's state or run code.
func (a *analyzer) builtin(sc scope, st *state, cmd *Command) (result flow, isBuiltin bool) {
	e := a.expander(sc, st)
	if sc.Zsh {
		e.evaluateOperands(cmd)
	}
	switch cmd.Program.Text {
	case "cd", "pushd", "popd":
		return a.changeDirectory(sc, st, cmd), true
	case "eval":
		cmd.Wraps = true
		code := word.Join(" ", word.ParseLeading("", cmd.Args).Operands...)
		return a.nested(sc, states{st}, code), true
	case "source", ".":
		return a.sourceFile(sc, st, cmd), true
	case "exit", "return", "break", "continue":
		a.jump(sc, st, cmd)
		return flow{}, true
	case "trap":
		args := word.ParseLeading("-l -p", cmd.Args)
		if len(args.Operands) > 1 && len(args.Options) == 0 && args.Operand(0) != "-" {
			*sc.traps = append(*sc.traps, trap{args.Operands[0], sc.Position})
		}
	case "set":
		e.set(cmd.Args)
	case "shopt":
		e.shopt(word.ParseArgs("-s -u", cmd.Args))
	case "coproc":
		// The parser knows the keyword only in bash.
		a.Gap("a coprocess")
		a.subshell(sc, func(sc scope) flow { return a.launch(sc, st, cmd.Args) })
	case "print":
		if !sc.Zsh {
			return flow{}, false
		}
		e.print(cmd)
	case "shift":
		e.shift(cmd.Args)
	case "unset":
		e.unset(cmd)
	case "read", "mapfile", "readarray":
		e.read(cmd)
	case "getopts":
		if len(cmd.Args) > 1 {
			params := slices.Concat(cmd.Args[2:], e.lookup("@"))
			e.assign(cmd.Args[1].Text, word.Derived("$"+cmd.Args[1].String()).NonEmpty())
			e.assign("OPTARG", word.Derived("$OPTARG", params...).NonEmpty())
		}
	case "alias":
		for _, arg := range cmd.Args {
			if name, _, found := strings.Cut(arg.Text, "="); found {
				e.state = e.state.set(functionKey(name), arg.Tail(len(name)+1))
			}
		}
	case "printf":
		args := word.ParseLeading("-v=", cmd.Args)
		if !args.Has("-v") {
			return flow{}, false
		}
		if sc.Zsh && e.variable(args.Text("-v")).isList {
			a.Gap(elementGap)
		}
		e.assign(args.Text("-v"), a.printf(args.Operands))
	default:
		if !word.Listed(declarations, cmd.Program.Text) {
			return flow{}, false
		}
		e.declare(cmd.Program.Text, e.declared(cmd.Args))
	}
	return either(states{e.state}), true
}

func (a *analyzer) jump(sc scope, st *state, cmd *Command) {
	sc.Stdout.MarkUncertain()
	target, levels := sc.loop, count(cmd.Args)
	for ; levels > 1 && target != nil && target.outer != nil; levels-- {
		target = target.outer
	}
	switch keyword := cmd.Name; {
	case keyword == "exit":
	case keyword == "return" && sc.function != nil:
		sc.function.returned = a.union(sc.function.returned, states{st})
	case keyword == "return" || target == nil:
		a.Gap(keyword + " outside its place")
	case keyword == "break":
		target.broken = a.union(target.broken, states{st})
	default:
		target.continued = a.union(target.continued, states{st})
	}
	if levels < 0 && cmd.Is("break continue") {
		a.Gap("a jump out of an unknown number of loops")
	}
}

// count returns the number that shift, break or continue is given, or -1 if it is not known.
func count(args []Word) int {
	if len(args) == 0 {
		return 1
	} else if n, err := strconv.Atoi(args[0].Text); err == nil {
		return n
	}
	return -1
}

func (e *expander) set(args []Word) {
	if len(args) == 0 {
		listVariables(e.scope)
	} else if len(args) > 1 && args[0].Text == "-A" && e.scope.Zsh {
		e.apply(assignment{name: args[1].Text, values: args[2:], isList: true})
		return
	}
	next := *e.state
	for ; len(args) > 0 && args[0].Text != "--" && isOption(args[0].Text); args = args[1:] {
		letters, name := args[0].Text, ""
		if strings.HasSuffix(letters, "o") && len(args) > 1 {
			args, name = args[1:], args[1].Text
		}
		turn := func(option *bool, letter, long string) {
			if strings.Contains(letters, letter) || name == long {
				*option = letters[0] == '-'
			}
		}
		turn(&next.errexit, "e", "errexit")
		turn(&next.presumesSet, "u", "nounset")
		turn(&next.allexport, "a", "allexport")
	}
	if e.state = &next; len(args) > 0 && args[0].Text == "--" {
		e.state = next.set("@", args[1:]...)
	} else if len(args) > 0 {
		e.state = next.set("@", args...)
	}
}

func (e *expander) shopt(args word.Args) {
	next := *e.state
	known := map[string]*bool{"globstar": &next.globstar, "lastpipe": &next.lastpipe}
	for name, option := range known {
		if args.Has("-s -u") && slices.ContainsFunc(args.Operands, word.Literal(name).Equal) {
			*option = args.Has("-s")
		}
	}
	e.state = &next
}

// shift drops parameters. It drops none if there are too few.
func (e *expander) shift(args []Word) {
	params, n := e.lookup("@"), count(args)
	for ; n > 0 && len(params) > 0 && !params[0].Splits; n-- {
		params = params[1:]
	}
	if mayBeAny := n > 0 && len(params) > 0 && e.Env.Exact; n < 0 || mayBeAny {
		params = splitting(word.Derived("$@", params...), "")
	}
	if n <= 0 || len(params) > 0 {
		e.state = e.state.set("@", params...)
	}
}

func (e *expander) read(cmd *Command) {
	args := word.ParseLeading("-r -s -e -A -a= -d= -i= -n= -N= -p= -t=? -u= -O= -C= -c=", cmd.Args)
	names, stdin := slices.Concat(args.Values("-a"), args.Operands), e.scope.Stdin
	if len(names) == 0 && cmd.Name == "read" {
		names = []Word{word.Literal("REPLY")}
	} else if len(names) == 0 {
		names = []Word{word.Literal("MAPFILE")}
	}
	if args.Has("-u") {
		stdin = e.inputOn(e.scope, args.Text("-u"))
	}
	e.SpendOn(stdin)
	input := stdin.TrimRight("\n")
	if cmd.Name == "read" && e.followsARead(cmd, input) {
		input = word.Derived("a later line", input)
	}
	stopsEarly := args.Has("-n -N") || args.Text("-d") != ""
	wholeLine := len(names) == 1 && !stopsEarly
	fillsArray := cmd.Name != "read" || args.Has("-a -A")
	for _, name := range names {
		if !syntax.ValidName(name.Text) {
			e.Gap("a computed variable name")
		}
		value := word.Derived("$"+name.Text, input).NonEmpty()
		if wholeLine && input.Only() != nil {
			value = input.NonEmpty()
		} else if wholeLine && input.Text != "" {
			value = e.Likely(input, "$"+name.Text)
		}
		separators, set := e.separators(), parseAssignment(name)
		line := trimBlanks(word.UpTo(value, "\n"), separators)
		switch set.isList = fillsArray; {
		case cmd.Name != "read":
			set.values = splitting(value, "\n")
		case fillsArray:
			set.values = splitting(line, separators)
		case args.Has("-r"):
			set.values[0] = line
		default:
			set.values[0] = word.FromMarked(unescape(line.Marked(), inAssignment), line.Holes)
		}
		e.apply(set)
	}
}

// followsARead reports whether another read has taken the first of an input's lines.
func (a *analyzer) followsARead(cmd *Command, input Word) bool {
	hasOwnInput := strings.Contains(cmd.Source, "<")
	if hasOwnInput || !strings.Contains(input.Text, "\n") {
		return false
	}
	if a.firstReads == nil {
		a.firstReads = map[string]string{}
	}
	a.firstReads[input.Text] = cmp.Or(a.firstReads[input.Text], cmd.Source)
	return a.firstReads[input.Text] != cmd.Source
}

// trimBlanks drops the white space around a text, as far as it is among the separators.
func trimBlanks(text Word, separators string) Word {
	isBlank := func(r rune) bool { return strings.ContainsRune(separators, r) && r <= ' ' }
	end := len(strings.TrimRightFunc(text.Text, isBlank))
	return text.Slice(end-len(strings.TrimLeftFunc(text.Text[:end], isBlank)), end)
}

// splitting returns the fields of a text, each of which stands for any number if it has a hole.
func splitting(text Word, separators string) []Word {
	fields := text.Fields(separators)
	for i := range fields {
		fields[i].Splits = !fields[i].Known()
	}
	return fields
}

// changeDirectory runs cd, pushd and popd.
func (a *analyzer) changeDirectory(sc scope, st *state, cmd *Command) flow {
	e := a.expander(sc, st)
	args := word.ParseLeading("-L -P -e -n", cmd.Args)
	var stack []Word
	if v := st.get("DIRSTACK"); v != nil {
		stack = v.values
	}
	var target Word
	onlyStacks := cmd.Name == "pushd" && (len(args.Operands) == 0 || args.Has("-n"))
	switch {
	case cmd.Name == "popd" && len(stack) > 0:
		return flow{ok: states{st.in(stack[0]).set("DIRSTACK", stack[1:]...)}}
	case cmd.Name == "popd" || onlyStacks:
		a.Gap("an unusual use of the directory stack")
		return either(states{st})
	case len(args.Operands) == 0:
		return flow{ok: states{st.in(e.scalar("HOME")).set("OLDPWD", st.dir)}}
	case args.Operand(0) == "-":
		sc.Stdout.MarkUncertain()
		return flow{ok: states{st.in(e.scalar("OLDPWD").NonEmpty()).set("OLDPWD", st.dir)}}
	default:
		target = args.Operands[0]
	}
	if args.Has("-P") {
		a.Gap("cd -P")
	}

	dir := cmd.Path(target.NonEmpty()).Cleaned()
	moved := st.in(dir).set("OLDPWD", st.dir)
	if cmd.Name == "pushd" {
		sc.Stdout.MarkUncertain()
		a.Spend(len(stack))
		moved = moved.set("DIRSTACK", slices.Concat([]Word{st.dir}, stack)...)
	}
	a.SpendBytes(len(dir.Text))
	result := flow{ok: states{moved}}
	if hole := target.Only(); hole != nil && !hole.NonEmpty {
		// An empty argument stays put, and a missing one goes home.
		result.ok = append(result.ok, st)
		if target.Splits && hole.Kind == word.Unset {
			result.ok = append(result.ok, st.in(e.scalar("HOME")))
		}
	}
	switch made, touched := a.Made(cmd, target); {
	case touched && !made:
		result.failed = states{st}
	case !touched:
		stayed := *st
		stayed.failedCDs = append(slices.Clip(st.failedCDs), dir.Text)
		result.failed = states{&stayed}
	}
	return result
}

// builtinOutput writes what a builtin prints, and reports false for any other command.
func (a *analyzer) builtinOutput(sc scope, cmd *Command) bool {
	var text Word
	switch {
	case !cmd.Is("true false : test [ echo printf pwd"):
		return false
	case sc.Stdout == nil:
		return true
	case cmd.Name == "echo":
		text = a.echo(cmd.Args)
	case cmd.Name == "printf":
		text = a.printf(word.ParseLeading("", cmd.Args).Operands)
	case cmd.Name == "pwd":
		text = word.Line(cmd.Dir)
	}
	sc.Print(text)
	return true
}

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
		text = a.Likely(text, "$(echo …)")
	}
	if strings.Contains(flags, "n") {
		return text
	}
	return word.Line(text)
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
		a.SpendBytes(len(format))
		for rest := format; ; {
			before, after, found := strings.Cut(rest, "%")
			pieces = append(pieces, word.Literal(before))
			verb := strings.TrimLeft(after, "-+ #0123456789.")
			if a.Spend(1); !found || verb == "" {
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
		return a.Likely(word.Join("", pieces...), "$(printf …)")
	}
	return word.Join("", pieces...)
}

// listVariables writes what set and export print when they are given no name.
func listVariables(sc scope) {
	sc.Print(word.Line(word.Unknown(word.Hole{Kind: word.Variables, Source: "$(set)"})))
}
