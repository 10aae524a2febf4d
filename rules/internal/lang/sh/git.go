package sh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// A GitCall is a git command line, split at the subcommand.
type GitCall struct {
	Global     word.Args
	Subcommand string
	Args       []Word
	// Dir is where git works, after -C and --work-tree.
	Dir Word
	// Relocated means that the repository is not the one that Dir lies in.
	Relocated bool
}

// ParseGit reads git's own options.
func ParseGit(cmd *Command) GitCall {
	global := word.ParseLeading(`-C= -c= --config-env= --git-dir= --work-tree= --namespace= --exec-path=? --attr-source= -p|--paginate -P|--no-pager
		--no-optional-locks --literal-pathspecs --no-replace-objects -v|--version -h|--help`, cmd.Args)
	call := GitCall{Global: global, Subcommand: global.Operand(0), Args: global.After(1), Dir: cmd.Dir}
	for _, dir := range global.Values("-C", "--work-tree") {
		call.Dir = word.Under(call.Dir, dir)
	}
	call.Relocated = global.Has("--git-dir", "--work-tree") || cmd.Exported("GIT_DIR").Text != "" || cmd.Exported("GIT_WORK_TREE").Text != ""
	return call
}

// Config returns the value that -c gives a setting.
func (g GitCall) Config(name string) (value Word, ok bool) {
	for _, setting := range g.Global.Values("-c") {
		if key, _, found := strings.Cut(setting.Text, "="); found && strings.EqualFold(key, name) {
			value, ok = setting.Tail(len(key)+1), true
		}
	}
	return value, ok
}

// git follows the commands that git runs for its caller.
func (a *analyzer) git(sc scope, st *state, cmd *Command) {
	call := ParseGit(cmd)
	there := st.in(cleanDirectory(call.Dir))
	alias, aliased := call.Config("alias." + call.Subcommand)
	switch {
	case aliased && strings.HasPrefix(alias.Text, "!"):
		a.childShell(sc, there, word.Join(" ", alias.Tail(1), word.Literal(`"$@"`)), append([]Word{cmd.Program}, call.Args...))
	case aliased:
		a.launch(sc, there, slices.Concat([]Word{cmd.Program}, alias.Fields(defaultIFS), call.Args))
	case call.Subcommand == "submodule":
		if args := word.ParseLeading("", call.Args); args.Operand(0) == "foreach" {
			inSubmodule := there.in(word.Derived("each submodule").NonEmpty())
			if argv := word.ParseLeading("", args.After(1)).Operands; len(argv) == 1 {
				a.childShell(sc, inSubmodule, argv[0], nil)
			} else {
				a.launch(sc, inSubmodule, argv)
			}
		}
	case call.Subcommand == "rebase":
		for _, code := range word.ParseArgs("-x|--exec= --onto= -s= -X=", call.Args).Values("-x") {
			a.childShell(sc, there, code, nil)
		}
	case call.Subcommand == "bisect" && len(call.Args) > 1 && call.Args[0].Text == "run":
		a.launch(sc, there, call.Args[1:])
	}
}
