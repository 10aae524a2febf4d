package sh

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/word"
)

// builtin runs the builtins that change the shell's state or run code.
func (a *analyzer) builtin(sc scope, st *state, cmd *Command) (result flow, isBuiltin bool) {
	here := states{st}
	if sc.zsh {
		a.expander(sc, st).evaluateOperands(cmd)
	}
	switch cmd.Program.Text {
	case "cd", "pushd", "popd":
		return a.changeDirectory(sc, st, cmd), true
	case "eval":
		cmd.Wraps = true
		return a.nested(sc, here, word.Join(" ", word.ParseLeading("", cmd.Args).Operands...)), true
	case "source", ".":
		return a.sourceFile(sc, st, cmd), true
	case "exit", "return", "break", "continue":
		a.jump(sc, st, cmd.Name)
		return flow{}, true
	case "trap":
		args := word.ParseLeading("-l -p", cmd.Args)
		if len(args.Operands) > 1 && len(args.Options) == 0 && args.Operand(0) != "-" {
			*sc.traps = append(*sc.traps, trap{args.Operands[0], sc.position})
		}
	case "set":
		if st = setOptions(st, cmd.Args); len(cmd.Args) == 0 {
			listVariables(sc)
		}
	case "shopt":
		args := word.ParseArgs("-s -u", cmd.Args)
		if args.Has("-s -u") && slices.ContainsFunc(args.Operands, word.Literal("globstar").Equal) {
			next := *st
			next.globstar, st = args.Has("-s"), &next
		}
	case "coproc":
		// The parser knows the keyword only in bash.
		a.gap("a coprocess")
		a.subshell(sc, func(sc scope) flow { return a.launch(sc, st, cmd.Args) })
	case "print":
		if !sc.zsh {
			return flow{}, false
		}
		st = a.print(sc, st, cmd)
	case "shift":
		st = a.shift(sc, st, cmd)
	case "unset":
		st = a.unset(st, cmd)
	case "read", "mapfile", "readarray":
		st = a.read(sc, st, cmd)
	case "alias":
		for _, arg := range cmd.Args {
			if name, _, found := strings.Cut(arg.Text, "="); found {
				st = st.set(functionKey(name), arg.Tail(len(name)+1))
			}
		}
	case "printf":
		args := word.ParseLeading("-v=", cmd.Args)
		if !args.Has("-v") {
			return flow{}, false
		}
		st = a.assign(st, args.Text("-v"), a.printf(args.Operands))
	default:
		return flow{}, false
	}
	return either(states{st}), true
}

func (a *analyzer) jump(sc scope, st *state, keyword string) {
	sc.stdout.blur()
	switch {
	case keyword == "return" && sc.function != nil:
		sc.function.returned = a.union(sc.function.returned, states{st})
	case (keyword == "break" || keyword == "continue") && sc.loopExits != nil:
		*sc.loopExits = a.union(*sc.loopExits, states{st})
	case keyword != "exit":
		a.gap(keyword + " outside its place")
	}
}

func setOptions(st *state, args []Word) *state {
	next := *st
	for i := 0; i < len(args); i++ {
		text := args[i].Text
		if text == "--" {
			return next.set("@", args[i+1:]...)
		}
		if !strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "+") {
			return next.set("@", args[i:]...)
		}
		name := ""
		if strings.HasSuffix(text, "o") && i+1 < len(args) {
			i++
			name = args[i].Text
		}
		if strings.Contains(text, "e") || name == "errexit" {
			next.errexit = text[0] == '-'
		}
		if strings.Contains(text, "u") || name == "nounset" {
			next.presumesSet = text[0] == '-'
		}
		if strings.Contains(text, "a") || name == "allexport" {
			next.allexport = text[0] == '-'
		}
	}
	return &next
}

func (a *analyzer) shift(sc scope, st *state, cmd *Command) *state {
	count := 1
	if len(cmd.Args) > 0 {
		count, _ = strconv.Atoi(cmd.Args[0].Text)
	}
	params := a.expander(sc, st).lookup("@")
	for ; count > 0 && len(params) > 0 && !params[0].Splits; count-- {
		params = params[1:]
	}
	return st.set("@", params...)
}

func (a *analyzer) unset(st *state, cmd *Command) *state {
	args := word.ParseLeading("-f -v", cmd.Args)
	for _, name := range args.Operands {
		if args.Has("-f") {
			st = st.set(functionKey(name.Text))
		} else {
			st = a.assign(st, name.Text)
		}
	}
	return st
}

// ReadOptions are the options of read and mapfile.
const ReadOptions = "-r -s -e -a= -d= -i= -n= -N= -p= -t=? -u= -O= -C= -c="

func (a *analyzer) read(sc scope, st *state, cmd *Command) *state {
	args := word.ParseLeading(ReadOptions, cmd.Args)
	names := slices.Concat(args.Values("-a"), args.Operands)
	if len(names) == 0 {
		names = []Word{word.Literal("REPLY")}
	}
	if args.Has("-u") {
		sc.stdin = a.inputOn(sc, args.Text("-u"))
	}
	a.spendOn(sc.stdin)
	input := sc.stdin.TrimRight("\n")
	stopsEarly := args.Has("-n -N") || args.Text("-d") != ""
	wholeLine := len(names) == 1 && !stopsEarly
	fillsArray := cmd.Name != "read" || args.Has("-a -A")
	for _, name := range names {
		if !syntax.ValidName(name.Text) {
			a.gap("a computed variable name")
		}
		value := word.Derived("$"+name.Text, input).NonEmpty()
		if wholeLine && input.Only() != nil {
			value = input.NonEmpty()
		} else if wholeLine && input.Text != "" {
			line, _, _ := strings.Cut(input.Text, "\n")
			value = a.likely(input.Slice(0, len(line)), "$"+name.Text)
		}
		value.Splits = fillsArray && !value.Known()
		st = a.assign(st, name.Text, value)
	}
	return st
}
