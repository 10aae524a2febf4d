package sh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// ParseTmux returns tmux's own options, and the commands that ";" separates.
func ParseTmux(cmd *Command) (global word.Args, commands [][]Word) {
	global = word.ParseLeading("-L= -S= -f= -c= -T=", cmd.Args)
	for rest := global.Operands; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(w Word) bool { return w.Text == ";" })
		if end < 0 {
			end = len(rest)
		}
		if end > 0 {
			commands = append(commands, rest[:end])
		}
		rest = rest[min(end+1, len(rest)):]
	}
	return global, commands
}

// tmux follows the command of a new pane, and a line that is typed into one and entered.
func (a *analyzer) tmux(sc scope, st *state, cmd *Command) {
	_, commands := ParseTmux(cmd)
	sc.stdin, sc.stdout = Word{}, nil
	for _, words := range commands {
		args := word.ParseLeading("-s= -t= -n= -c= -e= -x= -y= -F= -p= -N=", words[1:])
		here := st
		if dir, ok := args.Last("-c"); ok {
			here = st.in(cleanDirectory(cmd.Path(dir)))
		}
		switch verb, operands := words[0].Text, args.Operands; {
		case len(operands) == 0:
		case strings.HasPrefix(verb, "send") && word.Listed("Enter C-m", operands[len(operands)-1].Text):
			a.childShell(sc, st.in(word.Derived("the pane's directory").NonEmpty()), word.Join("", operands[:len(operands)-1]...), nil)
		case !word.Listed("new new-session neww new-window splitw split-window respawn-pane run run-shell", verb):
		case len(operands) == 1:
			a.childShell(sc, here, operands[0], nil)
		default:
			a.launch(sc, here, operands)
		}
	}
}
