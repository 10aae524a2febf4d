package sh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// elsewhere returns the scope and the state of a fresh shell on a remote side.
func elsewhere(sc scope, remote *word.Remote, dir Word) (scope, *state) {
	sc.remote = remote
	return sc, (&state{dir: dir}).set("@")
}

// onHost runs words as sshd does: joined, by the remote user's shell.
func (a *analyzer) onHost(sc scope, host Word, words []Word) {
	sc, st := elsewhere(sc, &word.Remote{Name: host.String()}, word.Literal(word.RemoteHome))
	if len(words) == 0 {
		a.runFile(sc, st, word.Literal("-"), nil)
	} else {
		a.childShell(sc, st, word.Join(" ", words...), nil)
	}
}

func (a *analyzer) ssh(sc scope, cmd *Command) {
	const options = "-B= -b= -c= -D= -E= -e= -F= -I= -i= -J= -L= -l= -m= -O= -o= -P= -p= -Q= -R= -S= -W= -w="
	if args := word.ParseLeading(options, cmd.Args); len(args.Operands) > 0 && !args.Has("-G") {
		a.onHost(sc, args.Operands[0], word.ParseLeading(options, args.After(1)).Operands)
	}
}

// hostedShell follows the cloud tools that take a remote command as an option.
func (a *analyzer) hostedShell(sc scope, cmd *Command) {
	args := cmd.Parse("-c|-C|--command=")
	if cmd.Name == "gh" {
		args = cmd.Parse("") // here -c names the codespace
	}
	if !slices.ContainsFunc(args.Operands, func(word Word) bool { return word.Text == "ssh" }) {
		return
	}
	if code, ok := args.Last("-c"); ok {
		a.onHost(sc, cmd.Program, []Word{code})
	} else if args.DashDash >= 0 {
		a.onHost(sc, cmd.Program, args.After(args.DashDash))
	}
}

// virtualMachine follows `lxc exec NAME -- CMD` and its kin.
func (a *analyzer) virtualMachine(sc scope, cmd *Command) {
	verb := word.ParseLeading("", cmd.Args)
	if args := word.ParseLeading("", verb.After(1)); word.Listed("exec shell", verb.Operand(0)) && len(args.Operands) > 0 {
		sc, st := elsewhere(sc, &word.Remote{Name: args.Operands[0].String()}, word.Literal(word.RemoteHome))
		a.launch(sc, st, word.ParseLeading("--env= --cwd= --user=", args.After(1)).Operands)
	}
}

// ansible follows an ad hoc command.
func (a *analyzer) ansible(sc scope, cmd *Command) {
	args := cmd.Parse("-m|--module-name= -a|--args= -C|--check -i|--inventory= -u|--user= -l|--limit= -e|--extra-vars= -f|--forks=")
	module := strings.TrimPrefix(args.Text("-m"), "ansible.builtin.")
	if code, ok := args.Last("-a"); ok && len(args.Operands) > 0 && !args.Has("-C") && (module == "" || word.Listed("shell command raw", module)) {
		a.onHost(sc, args.Operands[0], []Word{code})
	}
}
