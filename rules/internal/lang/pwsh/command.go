package pwsh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

// pipeline runs each stage to its end before the next.
func (r reader) pipeline(stages []syntax.Stage) {
	run := func(r reader) {
		var input value
		for _, stage := range stages[:len(stages)-1] {
			input = r.capture(func(r reader) { r.stage(stage, input) })
		}
		r.stage(stages[len(stages)-1], input)
	}
	if len(stages) > 1 && r.shell.Exact() {
		r.repeatedly(run) // the real stages take turns, so each sees what a later one sets
	} else {
		run(r)
	}
}

func (r reader) stage(stage syntax.Stage, input value) {
	node, isCommand := stage.Node.(*syntax.Command)
	if !isCommand {
		r.redirected(r.redirects(stage.Redirects), func(r reader) { r.run(stage.Node) })
		return
	}
	r = r.at(node.Source, node.Offset)
	programs := r.evaluate(node.Name)
	if programs.shape == array {
		programs = text(programs.word())
	}
	in := invocation{r.arguments(node.Args, word.ProgramName(programs.word())), input}
	redirects, run := r.redirects(stage.Redirects), runner(reader.runApart)
	if node.Operator == "." {
		run = reader.runHere
	}
	for _, program := range programs.items {
		r.command(program, in, redirects, run)
	}
}

func (r reader) command(program item, in invocation, redirects []word.Redirect, run runner) {
	targets := single(program)
	if alias, isAlias := r.variables["alias:"+targets.name()]; isAlias {
		targets = alias
	}
	name := resolve(targets.word().Text, in)
	if function, isFunction := r.variables["function:"+name]; isFunction && function.shape == choice {
		targets.items = slices.Concat(function.items, targets.items) // it may not have been defined
	} else if isFunction {
		targets = function
	} else if function, isFunction = r.variables["function:"+targets.name()]; isFunction {
		// A function is found after a built-in alias of its name, which only Windows may have. Both count.
		for _, it := range function.items {
			r.command(it, in, redirects, run)
		}
	}
	for _, target := range targets.items {
		switch own := builtin(name); {
		case target.block != nil:
			r.redirected(redirects, func(r reader) { run(r, target.block, in) })
		case own != nil:
			r.note(name, in)
			r.redirected(redirects, func(r reader) { own(r, in) })
		case IsFile(name):
			r.redirected(redirects, func(r reader) { r.script(r.fromHome(target.Word), in, run) })
		case isCmdlet(name):
			r.cmdlet(name, in, redirects)
		default:
			r.program(r.fromHome(target.Word), in, redirects)
		}
	}
}

// note tells the arbiter of a cmdlet that the reader runs by itself, since a rule of the user's may name it.
func (r reader) note(name string, in invocation) {
	if r.shell.Exact() {
		r.shell.Note(r.source, append([]word.Word{word.Literal(name)}, r.cmdletWords(in.args)...))
	}
}

// script lists a script file as a program that nothing describes, and runs its text.
func (r reader) script(file word.Word, in invocation, run runner) {
	r.follow(append([]word.Word{file}, r.programWords(in.args)...), value{}, func(p sh.Process) {
		r.readFile(p, p.Inner(file), in, run)
	})
}

// follow lists a command whose work the reader goes on with.
func (r reader) follow(argv []word.Word, input value, run func(sh.Process)) {
	r.out = nil // what it writes reaches the sink by itself
	r.invoke(sh.Invocation{Argv: argv, Runs: func(p sh.Process) {
		run(p)
		p.Wraps = false
	}}, input)
}

func (r reader) program(program word.Word, in invocation, redirects []word.Redirect) {
	for _, args := range r.variants(in.args) {
		argv := append([]word.Word{program}, r.programWords(args)...)
		r.invoke(sh.Invocation{Argv: argv, Redirects: redirects}, in.input)
	}
}

// shapers use a script block only to compute a column or a key.
const shapers = "select-object sort-object group-object measure-object format-table format-list format-wide"

func (r reader) cmdlet(name string, in invocation, redirects []word.Redirect) {
	args := slices.Clone(in.args)
	if name == "mkdir" {
		name, args = "new-item", append(args, argument{name: "-ItemType", value: literal("Directory"), attached: true})
	}
	r.borrowed = r.borrowed || word.Listed("import-module set-item", name)
	for i, arg := range args {
		r.runBlocksIn(arg.value, in.input)
		args[i].value.items = slices.Clone(arg.value.items)
		for j, it := range arg.value.items {
			if isFollowed(it) && word.Listed(shapers, name) {
				args[i].value.items[j] = item{Word: word.Literal("computed")}
			}
		}
	}
	for _, args := range r.variants(args) {
		argv := append([]word.Word{word.Literal(name)}, r.cmdletWords(args)...)
		r.invoke(sh.Invocation{Argv: argv, Redirects: redirects}, in.input)
	}
}

// isFollowed reports whether an item is a script block, or a table that holds nothing else that is unknown.
func isFollowed(it item) bool {
	isUnknown := func(e entry) bool { return !e.value.known() && e.value.only().block == nil }
	isKnownTable := it.kind == table && !slices.ContainsFunc(it.entries, isUnknown)
	return it.block != nil || isKnownTable
}

// result returns what a command writes.
func (r reader) result(name string, args ...word.Word) value {
	argv := append([]word.Word{word.Literal(name)}, args...)
	return r.capture(func(r reader) { r.invoke(sh.Invocation{Argv: argv}, value{}) })
}

// invoke hands a command to the shell, in each place where the script may stand.
func (r reader) invoke(in sh.Invocation, input value) {
	if in.Source = r.source; in.Source == "" {
		in.Source = word.Join(" ", in.Argv...).String()
	}
	r.weigh(input)
	shell, _ := r.shell.Reading(input.stream()).Exporting(r.environment())
	for _, dir := range r.variables[locationKey].words() {
		here, run := shell.In(dir), func(p sh.Process) { p.Invoke(in) }
		switch {
		case r.out == nil:
			run(here)
		case neverSilent(in.Argv[0].Text):
			r.write(lines(here.Capture(run)).each(word.Word.NonEmpty))
		default:
			r.write(lines(here.Capture(run)))
		}
	}
}

func neverSilent(name string) bool {
	return strings.HasPrefix(name, "new-") || word.Listed("get-date get-random read-host", name)
}
