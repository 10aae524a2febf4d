package rules

import (
	"fmt"

	"example.com/hookkit/hookkit"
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
	if j.verdict.Action != Block && event.Tool.ShellCommand() != "" {
		j.planRescue()
	}
	j.verdict.Checkpoints = append(j.verdict.Checkpoints, j.call.Removed...)
	j.verdict.Denied = j.verdict.Action == Block && p.meetsDenyEntry(j.call.Commands)
	return j.verdict, nil
}

// Waive returns the verdict for a call that a person lets through. It passes, with as much rescue as fits.
func (p *Policy) Waive(event *hookkit.Event) Verdict {
	j, err := p.judge(event, true)
	if err != nil {
		return Verdict{Action: Pass}
	}
	j.planRescue()
	j.verdict.Checkpoints = append(j.verdict.Checkpoints, j.call.Removed...)
	return j.verdict
}
