package sh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// The methods here serve the readers of other shell languages. Such a reader keeps its own variables
// and control flow, and hands each command to a Process, so that one list and one budget cover a call.

// An Invocation is one command of another shell language.
type Invocation struct {
	Source    string // as written
	Argv      []Word
	Redirects []word.Redirect
	// Runs, if set, says what it runs and prints, in the place of [Env.Run].
	Runs func(Process)
}

// Invoke lists a command and follows what it runs. It is never taken for one of sh's builtins or functions.
func (p Process) Invoke(in Invocation) *Command {
	plumbed := plumbing{scope: p.scope, redirects: in.Redirects}
	for _, redirect := range in.Redirects {
		if redirect.Stdout {
			p.scope.stdout.blur()
			plumbed.scope.stdout = &output{}
		}
	}
	if p.scope.parent != nil {
		p.scope.parent.Wraps = true
	}
	p.a.spend(len(in.Argv) + len(p.scope.stdin.Holes))
	cmd := p.a.emit(plumbed.scope, p.state, in.Argv)
	cmd.Source, cmd.Redirects, cmd.Backslashes = in.Source, in.Redirects, true
	// A pipeline of objects may mix the output of several commands.
	for _, producer := range cmd.Stdin.Producers() {
		if last := len(producer.Readers) - 1; last < 0 || producer.Readers[last] != cmd {
			producer.Readers = append(producer.Readers, cmd)
		}
	}
	if inner := plumbed.scope; len(in.Argv) > 0 {
		inner.parent = cmd
		if in.Runs == nil {
			in.Runs = p.a.env.Run
		}
		in.Runs(Process{Command: cmd, a: p.a, scope: inner, state: p.state})
	}
	p.a.finishRedirects(cmd, plumbed)
	return cmd
}

// Note adds a builtin to [Script.Noted].
func (p Process) Note(source string, argv []Word) {
	p.a.spend(stepsPerCommand + len(argv))
	p.a.Noted = append(p.a.Noted, &Command{Name: argv[0].Text, Program: argv[0], Args: argv[1:], Source: source})
}

// Directory returns where the process's children start.
func (p Process) Directory() Word { return p.state.dir }

// Reading returns the process for children that get this input.
func (p Process) Reading(stdin Word) Process {
	p.scope.stdin = stdin
	return p
}

// Perhaps returns the process for children that may be skipped or repeated.
func (p Process) Perhaps() Process {
	p.scope.conditional = true
	return p
}

// Piped returns what run prints for the next command of a pipeline.
func (p Process) Piped(run func(Process)) Word {
	p.scope.stdout, p.scope.conditional = &output{}, false
	run(p)
	return p.a.collect(p.scope.stdout, "input", false)
}

// Capture returns what run prints into a value.
func (p Process) Capture(run func(Process)) Word {
	p.scope.captured = true
	return p.Piped(run)
}

// Nest counts one level against the limit on nesting, for as long as run takes.
func (p Process) Nest(run func()) {
	p.a.enter()
	defer p.a.leave()
	run()
}

// Exact reports whether a value that is only likely must be a hole.
func (p Process) Exact() bool { return p.a.env.Exact }

// AtFileStart reports whether the source that is about to run is the text of a file.
func (p Process) AtFileStart() bool { return p.scope.atStart }

// HasDirectory reports whether a directory will be there. On a remote side, it is taken to be.
func (p Process) HasDirectory(dir Word) bool {
	here := &Command{Dir: p.state.dir, Remote: p.scope.remote}
	if exists, isMarked := p.a.made[keyOf(here, dir)]; isMarked {
		return exists
	}
	return here.Remote != nil || p.a.env.IsDir(here.Path(dir).Text)
}

// Inherit returns a variable of the environment as [Process.Getenv] finds it, or a hole if it is a secret or unset.
func (p Process) Inherit(name, source string) Word {
	upper := strings.ToUpper(name)
	if p.a.spend(len(p.a.Inherited) / 16); !slices.Contains(p.a.Inherited, upper) {
		p.a.Inherited = append(p.a.Inherited, upper)
	}
	if hole, isSecret := p.a.expander(p.scope, p.state).secretVariable(upper); isSecret {
		return hole
	}
	if value, isSet := p.Getenv(name); isSet {
		return value
	}
	return word.Unknown(word.Hole{Kind: word.Unset, Source: source})
}

// Misread notes that the real shell may read the source differently.
func (p Process) Misread(what string) { p.a.misread(what) }
