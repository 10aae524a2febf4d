// Package rules judges Claude Code's tool calls.
//
// [Load] gives the [Policy] for a project. [Policy.Guard] says whether a call
// destroys something, and [Policy.Arbitrate] whether it can run without a
// dialog. Neither changes anything, takes a lock or runs a repository's code.
// They look at files and ask git only about a command that is already suspect.
package rules

import (
	"cmp"
	"os"
	"path"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
)

// UsuallyBuilt reports whether a folder's name is one that tools give to dependencies, caches and
// a build's output. People use some of these names too, so it is only a reason to ask git.
func UsuallyBuilt(name string) bool { return place.BuildOutput(name) }

func absolute(name string) string {
	if name = machine.Inner(name); path.IsAbs(name) {
		return name
	}
	dir, _ := os.Getwd()
	return path.Join(cmp.Or(machine.Inner(dir), "/"), name)
}

// analyze resolves a tool call, with fresh facts.
func (p *Policy) analyze(event *hookkit.Event, exact bool) (*tool.Script, error) {
	call := neutralCall(event)
	if exact && event.Tool.Source() == "" {
		call.Source = "" // a command that only stands for a tool must not get it approved
	}
	if exact && call.Operation != nil {
		call.Operation, call.Files = nil, nil // nor must a guess from its name
	}
	places := p.places.From(p.machine(), call.Dir)
	places.Writable = p.settings.Writable
	return tool.Analyze(call, places, exact)
}
