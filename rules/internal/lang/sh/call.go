package sh

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/word"
)

// call runs a simple command.
func (a *analyzer) call(sc scope, st *state, stmt *syntax.Stmt, node *syntax.CallExpr) flow {
	if len(node.Args) > 0 {
		if glob, ok := node.Args[0].Parts[0].(*syntax.ExtGlob); ok && glob.Op == syntax.GlobExcept {
			// Without extglob, bash reads !(cmd) as a negated subshell.
			a.Gap("!(…) as a command")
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
	for _, written := range node.Assigns {
		set := e.expandAssignment(written)
		if e.apply(set); len(argv) > 0 {
			e.export(set.name, e.scalar(set.name))
		}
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
	a.StoreOutput(cmd, plumbing.scope.Stdout)
	if result = noteFilled(cmd, noteSuccess(sc, cmd, result)); sc.Origin != nil {
		result = decided(result, e.status(cmd))
	}
	if len(argv) == 0 || len(node.Assigns) == 0 {
		return result
	}
	// The assignments that stood before the command end with it.
	return a.changed(result, func(st *state) *state {
		for _, written := range node.Assigns {
			st = st.bind(written.Name.Value, outer.vars.find(written.Name.Value))
		}
		return st
	})
}

func (a *analyzer) emit(sc scope, st *state, argv []Word) *Command {
	return a.List(sc.Scope, st.newCommand(), argv)
}

// dispatch runs a command that the shell looks up itself, so it may be a function.
func (a *analyzer) dispatch(sc scope, st *state, cmd *Command) flow {
	if st.vars != nil {
		defined := st.get(functionKey(cmd.Program.Text))
		if defined != nil && defined.function != nil {
			return a.callFunction(sc, st, cmd, defined.function)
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
	sc.Parent = cmd
	if result, isBuiltin := a.builtin(sc, st, cmd); isBuiltin {
		return result
	}
	if argv, sameShell := behindModifier(cmd, sc.Zsh); len(argv) > 0 {
		if result := a.launch(sc, st, argv); sameShell {
			return result
		}
		return either(states{st})
	}
	if cmd.Program.Splits && cmd.Program.Only() != nil && a.IsShallow() {
		// As in `$SUDO rm`, the word may vanish.
		a.launch(sc, st, cmd.Args)
		cmd.Wraps = false
	}
	if !a.builtinOutput(sc, cmd) {
		a.Env.Run(a.NewProcess(cmd, sc.Scope, shell{a, st}))
	}
	return either(states{st})
}

// behindModifier returns the command that follows one of the shell's own modifiers,
// and whether it may be a builtin that changes this shell.
func behindModifier(cmd *Command, zsh bool) (argv []Word, sameShell bool) {
	switch cmd.Name {
	case "command", "builtin", "noglob", "nocorrect", "exec":
		if args := word.ParseLeading("-p -v -V -a= -c -l", cmd.Args); !args.Has("-v -V") {
			onlyFindsPrograms := cmd.Name == "exec" || cmd.Name == "command" && zsh
			return args.Operands, !onlyFindsPrograms
		}
	case "repeat":
		return cmd.Args[min(1, len(cmd.Args)):], false
	}
	return nil, false
}

// launch runs argv on behalf of sc.Parent.
func (a *analyzer) launch(sc scope, st *state, argv []Word) flow {
	if len(argv) == 0 {
		return either(states{st})
	}
	a.Enter()
	defer a.Leave()
	a.Spend(len(argv))
	sc.Parent.Wraps = true
	cmd := a.emit(sc, st, argv)
	cmd.Source, cmd.Backslashes = sc.Parent.Source, sc.Parent.Backslashes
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
	return a.Decode(sc.text[min(int(from.Offset()), end):end]).String()
}

// A frame is one call of a function.
type frame struct {
	name     string
	caller   *frame
	locals   []string
	returned states
}

// A function is a definition, and where it stands.
type function struct {
	body *syntax.Stmt
	text string // the source that body refers to
	at   interp.Position
}

func functionKey(name string) string { return name + "()" }

func (a *analyzer) define(sc scope, st *state, node *syntax.FuncDecl) flow {
	a.Gap(interp.FunctionGap)
	names := node.Names
	if node.Name != nil {
		names = []*syntax.Lit{node.Name}
	}
	defined := &function{node.Body, sc.text, sc.Position}
	if len(names) == 0 {
		// zsh runs a function without a name at once.
		return a.runFunction(sc, st, "", defined, nil)
	}
	for _, name := range names {
		st = st.bind(functionKey(name.Value), &variable{function: defined, shell: st.shell})
	}
	return flow{ok: states{st}}
}

func (a *analyzer) callFunction(sc scope, st *state, cmd *Command, called *function) flow {
	name := cmd.Program.Text
	// The name no longer says what runs, so no rule should match it.
	cmd.Name, cmd.Wraps = "function", true
	for active := sc.function; active != nil; active = active.caller {
		if active.name == name {
			cmd.Forks = sc.concurrent
			return either(states{st})
		}
	}
	sc.Parent = cmd
	return a.runFunction(sc, st, name, called, cmd.Args)
}

func (a *analyzer) runFunction(sc scope, st *state, name string, f *function, args []Word) flow {
	a.Enter()
	defer a.Leave()
	call := &frame{name: name, caller: sc.function}
	sc.function, sc.text, sc.Position, sc.concurrent = call, f.text, f.at, false
	result := a.withTraps(sc, func(sc scope) flow {
		result := a.statement(sc, states{st.set("@", args...)}, f.body)
		return a.merge(result, either(call.returned))
	})
	return a.changed(result, func(inner *state) *state {
		for _, name := range call.locals {
			if v := inner.vars.find(name); v != nil && v.owner == call {
				inner = inner.bind(name, v.hidden)
			}
		}
		return inner.bind("@", st.vars.find("@"))
	})
}

// subshell runs code whose changes do not outlive it, and then its traps.
func (a *analyzer) subshell(sc scope, run func(scope) flow) {
	sc.loop = nil
	if sc.function != nil {
		sc.function = &frame{name: sc.function.name, caller: sc.function}
	}
	a.withTraps(sc, run)
}

// A trap is code that runs when its shell ends.
type trap struct {
	code Word
	at   interp.Position
}

func (a *analyzer) withTraps(sc scope, run func(scope) flow) flow {
	var traps []trap
	sc.traps = &traps
	result := run(sc)
	if len(traps) == 0 {
		return result
	}
	end := a.after(result)
	if len(end) == 0 {
		end = a.lastAlive
	}
	end = end.sureOnlyOf(&state{})    // a trap runs however far the script got
	for i := 0; i < len(traps); i++ { //nolint:intrange // a trap may set another
		sc.Position = traps[i].at
		a.nested(sc, end, traps[i].code)
	}
	return result
}

// plumbing is a statement's redirects, resolved.
type plumbing struct {
	scope     scope
	redirects []word.Redirect
}

func (e *expander) redirect(nodes []*syntax.Redirect) plumbing {
	p := plumbing{scope: e.scope}
	for _, node := range nodes {
		descriptor := ""
		if node.N != nil {
			descriptor = node.N.Value
		}
		if strings.HasPrefix(descriptor, "{") {
			e.Gap("a redirect that sets a variable")
		}
		switch node.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			p.input(descriptor, e.heredoc(node))
		case syntax.WordHdoc:
			p.input(descriptor, word.Line(e.text(node.Word)))
		default:
			for _, file := range e.fields(node.Word) {
				e.redirectFile(&p, node.Op, descriptor, file)
			}
		}
	}
	return p
}

// printInput makes a cat of a statement that only redirects its input, as in $(<file), and anywhere in zsh.
func printInput(stmt *syntax.Stmt) {
	isInput := func(node *syntax.Redirect) bool { return node.Op.String()[0] == '<' }
	if stmt.Cmd == nil && slices.ContainsFunc(stmt.Redirs, isInput) {
		cat := &syntax.Lit{ValuePos: stmt.Pos(), ValueEnd: stmt.Pos(), Value: "cat"}
		stmt.Cmd = &syntax.CallExpr{Args: []*syntax.Word{{Parts: []syntax.WordPart{cat}}}}
	}
}

func (p *plumbing) input(descriptor string, content Word) {
	if descriptor == "" || descriptor == "0" {
		p.scope.Stdin = content
		return
	}
	// Loops read from another descriptor to keep stdin free.
	const mostInputs = 16
	if len(p.scope.inputs) < mostInputs {
		inputs := map[string]Word{}
		maps.Copy(inputs, p.scope.inputs)
		inputs[descriptor], p.scope.inputs = content, inputs
	}
}

// inputOn returns what a command reads from a descriptor.
func (a *analyzer) inputOn(sc scope, descriptor string) Word {
	if content, ok := sc.inputs[descriptor]; ok {
		a.SpendOn(content)
		return a.Likely(content, "input")
	}
	a.SpendOn(sc.Stdin)
	return word.Derived("input", sc.Stdin)
}

func (e *expander) redirectFile(p *plumbing, op syntax.RedirOperator, descriptor string, file Word) {
	e.SpendOn(e.state.dir)
	mayCopy := op == syntax.DplIn || op == syntax.DplOut
	isCopy := mayCopy && word.IsDigits(file.Text, "-")
	switch stdout := descriptor == "" || descriptor == "1"; {
	case isCopy && op == syntax.DplIn:
		p.input(descriptor, e.inputOn(p.scope, file.Text))
	case isCopy:
		// Error text may now be mixed in, or the output may go elsewhere.
		p.scope.Stdout.MarkUncertain()
		if stdout && file.Text != "1" {
			p.scope.Stdout = nil
		}
	case op == syntax.RdrIn || op == syntax.DplIn:
		p.redirects = append(p.redirects, word.Redirect{Access: word.Read, File: file})
		content, ok := e.Content(&Command{Dir: e.state.dir, Remote: e.scope.Remote, Stdin: p.scope.Stdin}, file)
		if !ok && file.Text != "/dev/null" {
			content = word.Derived("<" + file.String())
		}
		p.input(descriptor, content)
	case op == syntax.RdrInOut:
		p.redirects = append(p.redirects,
			word.Redirect{Access: word.Read, File: file}, word.Redirect{Access: word.Append, File: file})
		p.input(descriptor, word.Derived("<"+file.String()))
	default:
		access := word.Overwrite
		if op == syntax.AppOut || op == syntax.AppAll || op == syntax.AppClob || op == syntax.AppAllClob {
			access = word.Append
		}
		p.redirects = append(p.redirects, word.Redirect{Access: access, File: file, Stdout: stdout})
		if stdout {
			p.scope.Stdout.MarkUncertain()
			p.scope.Stdout = &interp.Output{}
		}
	}
}

func (a *analyzer) redirectedCompound(sc scope, st *state, stmt *syntax.Stmt) flow {
	e := a.expander(sc, st)
	p := e.redirect(stmt.Redirs)
	if len(p.redirects) == 0 {
		return a.compound(p.scope, states{e.state}, stmt.Cmd)
	}
	cmd := a.emit(sc, e.state, nil)
	cmd.Source, cmd.Redirects = a.statementText(sc, stmt), p.redirects
	if hole := p.scope.Stdin.Only(); hole != nil && len(hole.From) == 0 && strings.HasPrefix(hole.Source, "<") {
		// What comes from a file comes from the redirect that names it.
		p.scope.Stdin = word.Unknown(word.Hole{Source: hole.Source, From: []*Command{cmd}})
	}
	result := a.compound(p.scope, states{e.state}, stmt.Cmd)
	a.StoreOutput(cmd, p.scope.Stdout)
	return result
}
