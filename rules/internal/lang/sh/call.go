package sh

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/word"
)

// call runs a simple command.
func (a *analyzer) call(sc scope, st *state, stmt *syntax.Stmt, node *syntax.CallExpr) flow {
	if len(node.Args) > 0 {
		if glob, ok := node.Args[0].Parts[0].(*syntax.ExtGlob); ok && glob.Op == syntax.GlobExcept {
			// Without extglob, bash reads !(cmd) as a negated subshell.
			a.gap("!(…) as a command")
			a.subshell(sc, func(sc scope) flow { return a.source(sc, states{st}, glob.Pattern.Value) })
		}
	}
	e := a.expander(sc, st)
	argv := e.fields(node.Args...)
	if last := len(argv) - 1; last >= 0 && strings.HasSuffix(argv[last].Text, "\r") {
		// The author of a CRLF script means the word without it.
		argv[last] = argv[last].TrimRight("\r")
	}
	plumbing := e.redirect(stmt.Redirs)
	outer := e.state
	for _, assignment := range node.Assigns {
		e.assignment(assignment, len(argv) > 0)
	}
	if len(argv) == 0 && len(stmt.Redirs) == 0 {
		return either(states{e.state})
	}

	cmd := a.emit(plumbing.scope, e.state, argv)
	cmd.Source, cmd.Redirects = a.statementText(sc, stmt), plumbing.redirects
	result := either(states{e.state})
	if len(argv) > 0 {
		result = a.dispatch(plumbing.scope, e.state, cmd)
	}
	a.finishRedirects(cmd, plumbing)
	if result = noteFilled(cmd, noteSuccess(sc, cmd, result)); sc.origin != nil {
		result = decided(result, e.status(cmd))
	}
	if len(argv) == 0 || len(node.Assigns) == 0 {
		return result
	}
	return flow{a.unassign(result.ok, node.Assigns, outer), a.unassign(result.failed, node.Assigns, outer)}
}

// unassign takes back the assignments that stood before a command.
func (a *analyzer) unassign(after states, assignments []*syntax.Assign, outer *state) states {
	var restored states
	for _, st := range after {
		for _, assignment := range assignments {
			if assignment.Name != nil {
				st = st.bind(assignment.Name.Value, outer.vars.find(assignment.Name.Value))
			}
		}
		restored = a.union(restored, states{st})
	}
	return restored
}

func (a *analyzer) emit(sc scope, st *state, argv []Word) *Command {
	a.spend(stepsPerCommand)
	a.spendOn(st.dir)
	cmd := &Command{
		Dir: st.dir, FailedCDs: st.failedCDs, Succeeded: st.succeeded, Remote: sc.remote,
		Stdin: sc.stdin, Captured: sc.captured, Parent: sc.parent, Environ: st, Origin: sc.origin, Line: sc.line,
		Diverted: sc.stdout != nil,
	}
	if len(argv) > 0 {
		cmd.Name, cmd.Program, cmd.Args = word.ProgramName(argv[0]), argv[0], argv[1:]
	}
	// Every command of a block gets the same input, so look only at its end.
	input := strings.TrimRight(sc.stdin.Text, "\n")
	a.spend((len(sc.stdin.Text) - len(input)) / bytesPerStep)
	if input == word.HoleMark {
		for _, producer := range sc.stdin.Holes[0].From {
			producer.Readers = append(producer.Readers, cmd)
		}
	}
	a.Commands = append(a.Commands, cmd)
	return cmd
}

// dispatch runs a command that the shell looks up itself, so it may be a function.
func (a *analyzer) dispatch(sc scope, st *state, cmd *Command) flow {
	if st.vars != nil {
		if defined := st.get(functionKey(cmd.Program.Text)); defined != nil && defined.body != nil {
			return a.callFunction(sc, st, cmd, defined)
		} else if defined != nil && len(defined.values) > 0 {
			// Whether an alias is in force depends on the shell, so both readings count.
			aliased := st.set(functionKey(cmd.Program.Text)).set("@", cmd.Args...)
			a.nested(sc, states{aliased}, word.Join(" ", defined.values[0], word.Literal(`"$@"`)))
		}
	}
	return a.execute(sc, st, cmd)
}

// execute runs a builtin or a program.
func (a *analyzer) execute(sc scope, st *state, cmd *Command) flow {
	sc.parent = cmd
	if result, isBuiltin := a.builtin(sc, st, cmd); isBuiltin {
		return result
	}
	if argv, sameShell := behindModifier(cmd); len(argv) > 0 {
		if result := a.launch(sc, st, argv); sameShell {
			return result
		}
		return either(states{st})
	}
	if cmd.Program.Splits && cmd.Program.Only() != nil && a.nesting < maxNesting/2 {
		// As in `$SUDO rm`, the word may vanish.
		a.launch(sc, st, cmd.Args)
		cmd.Wraps = false
	}
	if !a.builtinOutput(sc, cmd) {
		a.env.Run(Process{Command: cmd, a: a, scope: sc, state: st})
	}
	return either(states{st})
}

// behindModifier returns the command that follows one of the shell's own modifiers,
// and whether it may be a builtin that changes this shell.
func behindModifier(cmd *Command) (argv []Word, sameShell bool) {
	switch cmd.Name {
	case "command", "builtin", "noglob", "nocorrect", "exec":
		if args := word.ParseLeading("-p -v -V -a= -c -l", cmd.Args); !args.Has("-v -V") {
			return args.Operands, cmd.Name != "exec"
		}
	case "repeat":
		return cmd.Args[min(1, len(cmd.Args)):], false
	}
	return nil, false
}

// launch runs argv on behalf of sc.parent.
func (a *analyzer) launch(sc scope, st *state, argv []Word) flow {
	if len(argv) == 0 {
		return either(states{st})
	}
	a.enter()
	defer a.leave()
	a.spend(len(argv))
	sc.parent.Wraps = true
	cmd := a.emit(sc, st, argv)
	cmd.Source, cmd.Backslashes = sc.parent.Source, sc.parent.Backslashes
	return a.execute(sc, st, cmd)
}

// statementText returns a statement as written, without its heredoc bodies.
func (a *analyzer) statementText(sc scope, stmt *syntax.Stmt) string {
	end := stmt.Pos()
	if stmt.Cmd != nil {
		end = stmt.Cmd.End()
	}
	for _, redirect := range stmt.Redirs {
		if redirect.Word != nil && redirect.Word.End().After(end) {
			end = redirect.Word.End()
		}
	}
	return a.asWritten(sc, stmt.Pos(), end)
}

// asWritten returns the start of the source between two positions.
func (a *analyzer) asWritten(sc scope, from, to syntax.Pos) string {
	const longest = 1024
	end := min(int(to.Offset()), int(from.Offset())+longest, len(sc.text))
	return a.restore(sc.text[min(int(from.Offset()), end):end]).String()
}
