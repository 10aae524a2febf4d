package rules

import (
	"fmt"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/loss"
	"example.com/hookkit/rules/internal/machine"
)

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
