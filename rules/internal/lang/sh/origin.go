package sh

import (
	"example.com/hookkit/rules/internal/word"
)

// What the files and tasks of one call may cost. Past either limit the rest is a gap, and no error.
const (
	maxOriginSteps = 150_000
	maxOriginDepth = 12
)

// UnreadGap is the gap for a file or a task that was too large or too deep to follow.
const UnreadGap = "a script or a task that is over the limits"

// A position is where in a file the interpreter stands.
type position struct {
	origin *word.Origin // nil for the call's own source
	line   int
	// firstLine is that of the source being run, or 0 when that is a string within the file.
	firstLine int
	// atStart means that the next source to be run is the file's own text.
	atStart bool
}

// within runs what a file or a task holds. It does not enter one that it is already in.
func (a *analyzer) within(sc scope, origin word.Origin, run func(scope)) {
	depth := 0
	for outer := sc.origin; outer != nil; outer, depth = outer.Caller.Origin, depth+1 {
		if outer.File == origin.File && outer.Task == origin.Task && outer.Line == origin.Line {
			return
		}
	}
	if depth >= maxOriginDepth || a.originSteps > maxOriginSteps {
		a.gap(UnreadGap)
		return
	}
	if sc.origin == nil {
		// The work is counted apart, so that no file can get the call that runs it refused.
		outer := a.budget
		a.steps = maxSteps - maxOriginSteps + a.originSteps
		defer func() {
			a.originSteps, a.budget = a.steps-(maxSteps-maxOriginSteps), outer
			switch cause := recover().(type) {
			case nil:
			case LimitError:
				a.gap(UnreadGap)
			default:
				panic(cause)
			}
		}()
	}
	origin.Caller = sc.parent
	sc.position = position{origin: &origin, line: origin.Line, atStart: true}
	run(sc)
}

// Within runs what a file or a task holds. Its commands name it as their origin, and count their lines from its start.
func (p Process) Within(origin word.Origin, run func(Process)) {
	p.a.within(p.scope, origin, func(sc scope) {
		p.scope = sc
		run(p)
	})
}

// AtLine returns the process for what stands a number of lines below the start of its origin's text.
func (p Process) AtLine(offset int) Process {
	if p.scope.atStart {
		p.scope.line = p.scope.origin.Line + offset
	}
	return p
}

// Gap notes something that could not be followed.
func (p Process) Gap(what string) { p.a.gap(what) }
