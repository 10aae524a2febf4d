// Package rules judges Claude Code's tool calls.
//
// [Load] gives the [Policy] for a project. [Policy.Guard] says whether a call
// destroys something, and [Policy.Arbitrate] whether it can run without a
// dialog. Neither changes anything, takes a lock or runs a repository's code.
// They look at files and ask git only about a command that is already suspect.
package rules

import (
	"cmp"
	"fmt"
	"os"
	"path"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/catalog"
	"example.com/hookkit/rules/internal/loss"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/tool"
)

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
	return catalog.All.Analyze(call, places, exact)
}

// Guard judges a tool call. It fails for a command that is over the limits on
// nesting or work, and when an unattended agent's policy cannot be read. A
// guard should block then.
func (p *Policy) Guard(event *hookkit.Event) (Verdict, error) {
	for _, layer := range p.stack.Layers {
		if layer.Unparsable && p.options.Unattended && event.Tool.Name != "" {
			return Verdict{}, fmt.Errorf("nobody is there to see that the policy is broken: %w", layer.Problems[0])
		}
	}
	j, err := p.judge(event, false)
	if err != nil {
		return Verdict{}, err
	}
	j.planKeeping()
	if err := j.holdToLocks(event); err != nil {
		return Verdict{}, err
	}
	j.advise(event)
	j.verdict.Excepted = j.excepted
	j.verdict.Denied = j.verdict.Action == Block && event.Tool.Name != "PowerShell" && p.meetsDenyEntry(j.call.Commands)
	return j.verdict, nil
}

// Waive returns the verdict for a call that a person lets through. It passes, with as much rescue as fits,
// unless a rule that the organisation locks stops it.
func (p *Policy) Waive(event *hookkit.Event) Verdict {
	j, err := p.judge(event, true)
	if err == nil {
		j.planKeeping()
		err = j.holdToLocks(event)
	}
	switch {
	case err == nil:
		return j.verdict
	case len(p.stack.Locked()) > 0:
		return Verdict{Action: Block, Reason: err.Error(), LockedBy: p.stack.Organisation().Path}
	}
	return p.unread(event, err)
}

// unread passes a call that could not be analysed, and so may change anything.
func (p *Policy) unread(event *hookkit.Event, cause error) Verdict {
	places := p.places.From(p.machine(), absolute(event.CWD))
	v := Verdict{Action: Pass, Worktree: machine.Native(loss.Worktree(places))}
	if v.Worktree != "" {
		v.Checkpoints, v.CheckpointReason = []string{v.Worktree}, cause.Error()
	}
	return v
}

// A Command is one that a tool call would run, with its variables and wrappers resolved.
type Command struct {
	// Args starts with the program. A part that is not known stands as it was written.
	Args   []string `json:"args"`
	Dir    string   `json:"dir"`
	Remote string   `json:"remote,omitempty"`
	// From is the way to a command that stands in a script or a task.
	From string `json:"from,omitempty"`
}

// Resolve returns the commands in a tool call, and what the analysis could not follow.
func (p *Policy) Resolve(event *hookkit.Event) (commands []Command, gaps []string, err error) {
	script, err := p.analyze(event, false)
	if err != nil {
		return nil, nil, err
	}
	for _, cmd := range script.Commands {
		if cmd.Program.Text == "" || !script.Possible(cmd) {
			continue
		}
		resolved := Command{Args: []string{cmd.Program.String()}, Dir: cmd.Dir.String()}
		resolved.From = chain(script.Places, cmd)
		for _, arg := range cmd.Args {
			resolved.Args = append(resolved.Args, arg.String())
		}
		if cmd.Remote != nil {
			resolved.Remote = cmd.Remote.Name
		}
		commands = append(commands, resolved)
	}
	return commands, script.Gaps, nil
}
