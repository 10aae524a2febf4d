package rules

import (
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
)

// Forecast is [Policy.Arbitrate] for a call of the past. It also estimates whether Claude Code,
// with the user's rules and without the arbiter, would have asked for permission.
func (p *Policy) Forecast(event *hookkit.Event, options ArbiterOptions) (_ Decision, asks bool) {
	a, err := p.examine(event, options)
	decision := p.decide(a, err, options)
	if err != nil {
		return decision, event.Tool.Source() != ""
	}
	return decision, a.ClientAsks(event.PermissionMode == "acceptEdits")
}

// Frozen returns a policy for judging many calls while no file changes: it asks git and the file
// system each question once. It is not for concurrent use.
func (p *Policy) Frozen() *Policy {
	frozen := *p
	frozen.located = map[string]rule.OwnFiles{}
	shared := frozenFacts{Facts: machine.Remembering(p.machine()), fresh: p.machine}
	shared.git, shared.dirs = memo[string]{}, memo[[]fs.DirEntry]{}
	frozen.machine = func() machine.Facts { return shared }
	return &frozen
}

type frozenFacts struct {
	machine.Facts
	// fresh gives each run of git its own limit on time.
	fresh func() machine.Facts
	git   memo[string]
	dirs  memo[[]fs.DirEntry]
}

func (f frozenFacts) Git(dir string, args ...string) (string, error) {
	run := func() (string, error) { return f.fresh().Git(dir, args...) }
	return f.git.get(fmt.Sprintf("%q %q", dir, args), run)
}

func (f frozenFacts) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := f.dirs.get(dir, func() ([]fs.DirEntry, error) { return f.Facts.ReadDir(dir) })
	return slices.Clone(entries), err
}

// A memo keeps a bounded number of answers.
type memo[T any] map[string]func() (T, error)

func (m memo[T]) get(question string, ask func() (T, error)) (T, error) {
	const mostAnswers = 5000
	if m[question] == nil {
		if len(m) == mostAnswers {
			clear(m)
		}
		m[question] = sync.OnceValues(ask)
	}
	return m[question]()
}
