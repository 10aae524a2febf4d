package rules

import (
	"slices"
	"strings"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/fs"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/loss"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/policy"
	"example.com/hookkit/rules/internal/word"
)

// A judgement gathers what the rules find in one call.
type judgement struct {
	policy    *Policy
	call      *rule.Call
	verdict   Verdict
	losses    loss.Plan
	byProgram map[string][]activeRule
	// nobodyToAsk turns "ask" into "block", and waived turns every rule off.
	nobodyToAsk, waived bool
}

func (p *Policy) judge(event *hookkit.Event, waived bool) (*judgement, error) {
	call, err := p.newCall(event, false)
	if err != nil {
		return nil, err
	}
	j := &judgement{policy: p, call: call, verdict: Verdict{Action: Pass}, waived: waived, byProgram: map[string][]activeRule{}}
	j.nobodyToAsk = p.options.Unattended || word.Listed("bypassPermissions dontAsk", event.PermissionMode) ||
		machine.Getenv(call.Places.Facts, "CLAUDE_CODE_SESSION_ATTENDED") == "0"
	for _, e := range effect.OfTool(event.Tool, call.Places.Dir, call.Places.Home) {
		j.effect(e)
	}
	for _, cmd := range call.Script.Commands {
		if j.command(cmd); j.verdict.Action == Block {
			break
		} else if call.Exhausted() {
			return nil, sh.ErrWork
		}
	}
	return j, nil
}

func (j *judgement) command(cmd *word.Command) {
	if !j.call.Possible(cmd) {
		return
	}
	if rule.AsksForHelp(cmd) {
		// Only its redirects have any effect.
		cmd = &word.Command{Source: cmd.Source, Dir: cmd.Dir, Remote: cmd.Remote, Redirects: cmd.Redirects}
	}
	for _, r := range j.concerned(cmd.Name) {
		j.add(r.Rule, r.action, cmd, r.Judge(j.call, cmd))
	}
	for _, e := range effect.Of(cmd) {
		if !j.call.Exhausted() {
			j.effect(e)
		}
	}
}

type activeRule struct {
	*rule.Rule
	action Action
}

// concerned returns the rules about a program. A long script runs few programs many times.
func (j *judgement) concerned(program string) []activeRule {
	list, known := j.byProgram[program]
	if !known {
		j.call.Spend(10)
		for r, action := range j.policy.rules() {
			if r.Concerns(program) {
				list = append(list, activeRule{r, action})
			}
		}
		j.byProgram[program] = list
	}
	return list
}

func (j *judgement) effect(e effect.Effect) {
	if !e.Kind.Writes() {
		j.call.Spend(4)
		for r, action := range j.policy.rules() {
			if r.Read != nil {
				j.add(r, action, e.Command, r.Read(j.call, e))
			}
		}
		return
	}
	j.call.Spend(100)
	for _, target := range e.Targets(j.call.Places) {
		for r, action := range j.policy.rules() {
			if r.File != nil {
				j.add(r, action, e.Command, r.File(j.call, e, target))
			}
		}
		j.call.Note(e, target)
		j.losses.Add(j.call, e, target)
	}
}

// add keeps the first finding of the strictest action.
func (j *judgement) add(r *rule.Rule, action Action, cmd *word.Command, finding rule.Finding) {
	if !finding.Matched || j.waived {
		return
	}
	if action = j.policy.action(r.ID, action); action == Ask && j.nobodyToAsk {
		action = Block
	}
	if action != Off && policy.Strictness(string(action)) > policy.Strictness(string(j.verdict.Action)) {
		j.verdict = Verdict{
			Action: action, Rule: r.ID, Part: offendingPart(cmd),
			Reason: strings.TrimSpace(r.Reason + " " + finding.Detail), Advice: strings.Trim(r.Advice+": "+r.Instead, ": "),
		}
	}
}

// meetsDenyEntry follows the client, whose deny rules see through wrappers but not into nested scripts.
func (j *judgement) meetsDenyEntry() bool {
	entries := j.policy.DenyEntries()
	return slices.ContainsFunc(j.call.Script.Commands, func(cmd *word.Command) bool {
		for outer := cmd.Parent; outer != nil; outer = outer.Parent {
			if !outer.Is("sudo env command timeout nice nohup setsid exec xargs function") {
				return false
			}
		}
		entry := "Bash(" + cmd.Name + ":*)"
		if cmd.Name == "kill" && len(cmd.Args) > 0 {
			entry = "Bash(kill " + cmd.Args[0].Text + ":*)"
		}
		return slices.Contains(entries, entry)
	})
}

// offendingPart prefers the command that the agent wrote to one that was derived from it.
func offendingPart(cmd *word.Command) string {
	if cmd.Name == "" && cmd.Program.Text != "" && cmd.Parent != nil && cmd.Source != cmd.Parent.Source {
		return cmd.Parent.Source + ", which runs " + cmd.Program.String()
	}
	return cmd.Source
}

// planRescue lists the files to copy. It objects when the deleted ones are too many, or the policy wants no rescue.
func (j *judgement) planRescue() {
	files, tooMany := j.losses.Files(j.call)
	var deleted []string
	var rescue []RescueFile
	for _, file := range files {
		if file.MayBeDeleted {
			deleted = append(deleted, j.call.Places.Show(file.Path))
		}
		rescue = append(rescue, RescueFile{Path: file.Path, Required: file.Deleted})
	}
	uncommitted := fs.Rules[slices.IndexFunc(fs.Rules, func(r *rule.Rule) bool { return r.ID == fs.Uncommitted })]
	switch {
	case deleted != nil && j.policy.settings.BlockUncommitted:
		j.add(uncommitted, Block, j.losses.Deleter, rule.Because(`The policy has uncommitted = "block". At risk: `+rule.Some(deleted)+"."))
	case tooMany != nil:
		j.add(uncommitted, Block, j.losses.Deleter, rule.Because("No copy can be kept: "+tooMany.Error()+"."))
	case deleted != nil:
		failed := *j
		failed.add(uncommitted, Block, j.losses.Deleter, rule.When(true))
		j.verdict.unrescued = &failed.verdict
	}
	if j.verdict.Action != Block {
		j.verdict.Rescue = rescue
	}
}
