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
	"strings"
	"sync"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/machine"
)

func absolute(name string) string {
	if path.IsAbs(name) {
		return name
	}
	dir, _ := os.Getwd()
	return path.Join(cmp.Or(dir, "/"), name)
}

// newCall analyses a tool call. For a tool that runs no shell, the script is empty.
func (p *Policy) newCall(event *hookkit.Event, exact bool) (*rule.Call, error) {
	facts, dir := machine.Local(), path.Clean(absolute(event.CWD))
	call := &rule.Call{Tool: event.Tool, Places: p.places.From(facts, dir), Policy: &p.settings}
	call.Own = sync.OnceValue(func() rule.OwnFiles { return p.ownFiles(facts) })
	call.Places.Writable = p.settings.Writable
	var err error
	call.Script, err = sh.Analyze(event.Tool.ShellCommand(), sh.Env{
		Dir: dir, Lookup: facts.LookupEnv, Exact: exact,
		Zsh: strings.HasPrefix(path.Base(machine.Getenv(facts, "SHELL")), "zsh"),
		Worktree: func(dir string) string {
			if repo := gitrepo.Find(facts, machine.RealPath(facts, dir)); repo != nil {
				return repo.Root
			}
			return ""
		},
	})
	return call, err
}
