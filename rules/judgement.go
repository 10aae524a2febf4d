package rules

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/loss"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/policy"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// A judgement gathers what the rules find in one call.
type judgement struct {
	policy  *Policy
	call    *rule.Call
	verdict Verdict
	losses  loss.Plan
	scope   loss.Scope
	tool    hookkit.Tool
	// offence is what the verdict is about.
	offence tool.Offence
	// excepted holds the exceptions that have been used, and deleters the commands that may need one.
	excepted []Exception
	deleters []*word.Command
	// nobodyToAsk turns "ask" into "block", and waived turns every rule off.
	nobodyToAsk, waived bool
}

func (p *Policy) judge(event *hookkit.Event, waived bool) (*judgement, error) {
	script, err := p.analyze(event, false)
	if err != nil {
		return nil, err
	}
	call := &rule.Call{Script: script, Policy: &p.settings, Sessions: p.options.Sessions}
	call.Unattended, call.Clients = p.options.Unattended, p.options.Clients
	call.Own = sync.OnceValue(func() rule.OwnFiles { return p.ownFiles(script.Places) })
	j := &judgement{policy: p, call: call, verdict: Verdict{Action: Pass}, waived: waived, tool: event.Tool}
	j.nobodyToAsk = p.options.Unattended || word.Listed("bypassPermissions dontAsk", event.PermissionMode) ||
		machine.Getenv(call.Places.Facts, "CLAUDE_CODE_SESSION_ATTENDED") == "0"
	if j.scope.Doubt(call.Call.Doubt); isOpaqueTool(call.Call) {
		j.scope.Doubt(errors.New("what " + call.Call.Name + " writes is not known"))
	}
	j.namedCall(j.tool, &word.Command{Source: j.tool.Name})
	for _, cmd := range call.Commands {
		// Scripts may use up half of the work, so that none can get the call that runs it refused.
		if cmd.Origin != nil && call.HalfExhausted() {
			continue
		}
		if j.command(cmd); j.verdict.Action == Block {
			break
		} else if call.Exhausted() {
			return nil, sh.ErrWork
		}
	}
	j.verdict.Part = withToolName(call.Call, j.verdict.Part)
	for _, e := range call.Discarded {
		j.losses.Add(call, e, place.Target{Path: e.File.Text, Zone: place.InProject})
	}
	return j, nil
}

// namedCall applies the own rules that are about a tool and its input.
func (j *judgement) namedCall(t hookkit.Tool, cmd *word.Command) {
	for i := range j.policy.own {
		if own := &j.policy.own[i]; own.defined.MatchesCall(t.Name, t.Input) {
			j.add(&own.Text, Action(own.defined.Action), cmd, rule.When(true))
		}
	}
}

// patchedFile applies the own rules about Write and Edit to a file that a patch changes.
func (j *judgement) patchedFile(e effect.Effect, target place.Target) {
	if len(j.policy.own) == 0 {
		return
	}
	parent := e.Command.Parent
	isShellPatch := parent != nil && j.call.Use(parent).AppliesPatch()
	if j.tool.Name == "apply_patch" || isShellPatch {
		operation, _ := j.call.OperationOf(e.Command)
		j.namedCall(asFileTool(operation, machine.Native(target.Path)), e.Command)
	}
}

func (j *judgement) ownRules(cmd *word.Command) {
	j.call.Spend(len(j.policy.own) / 8)
	runs := func(use *tool.Use) bool { return !use.AsksForHelp() }
	for i := range j.policy.own {
		if own := &j.policy.own[i]; own.defined.Matches(j.call.Script, cmd) {
			j.add(&own.Text, Action(own.defined.Action), cmd, rule.When(slices.ContainsFunc(j.call.Uses(cmd), runs)))
		}
	}
}

func (j *judgement) command(cmd *word.Command) {
	if !j.call.Possible(cmd) {
		return
	}
	j.ownRules(cmd)
	for _, use := range j.call.Uses(cmd) {
		j.call.Spend(1)
		for r, action := range j.policy.checks() {
			fits := r.Program == "" || r.Program == cmd.Name
			if r.Command != nil && fits && !use.AsksForHelp() {
				j.add(&r.Text, action, cmd, r.Command(j.call, use))
			}
		}
		effects := use.Effects()
		j.scope.AddCommand(use, effects)
		for _, harm := range effects.Harms {
			j.addNamed(harm.Rule, cmd, rule.Because(harm.Detail))
		}
		for _, e := range effects.Files {
			if e.Kind >= effect.Print && !j.call.Exhausted() {
				j.effect(e)
			}
		}
	}
}

func (j *judgement) effect(e effect.Effect) {
	if !e.Kind.Writes() {
		j.call.Spend(4)
		for r, action := range j.policy.checks() {
			if r.Read != nil {
				j.add(&r.Text, action, e.Command, r.Read(j.call, e).About(e.File))
			}
		}
		return
	}
	j.call.Spend(100)
	for _, target := range j.call.Targets(e) {
		for r, action := range j.policy.checks() {
			if r.File == nil {
				continue
			}
			if finding := r.File(j.call, e, target); finding.Matched && !j.isFarFetched(e, target) {
				j.add(&r.Text, action, e.Command, finding.About(e.File))
			}
		}
		j.patchedFile(e, target)
		j.scope.AddTarget(j.call.Places, e, target)
		j.call.Note(e, target)
		j.noteDeleter(e, target.Path)
		if !j.isLeftToCheckpoint(e, target) {
			j.losses.Add(j.call, e, target)
		}
	}
}

// isLeftToCheckpoint holds for all that a script does but deleting sources, which spares every build a run of git.
func (j *judgement) isLeftToCheckpoint(e effect.Effect, target place.Target) bool {
	if e.Command.Origin == nil {
		return false
	}
	return e.Kind != effect.Delete || place.BuildOutput(j.call.Places.Show(target.Path))
}

func (j *judgement) addNamed(id string, cmd *word.Command, finding rule.Finding) {
	j.call.Spend(4)
	for r, action := range j.policy.rules() {
		if r.ID == id {
			j.add(r, action, cmd, finding)
		}
	}
}

// add keeps the first finding of the strictest action.
func (j *judgement) add(r *rule.Text, action Action, cmd *word.Command, finding rule.Finding) {
	if !finding.Matched || j.waived {
		return
	}
	if action = j.policy.action(r.ID, action); action == Ask && j.nobodyToAsk {
		action = Block
	}
	isStricter := policy.Strictness(string(action)) > policy.Strictness(string(j.verdict.Action))
	if action != Off && isStricter && !j.isLeftToTheTeam(r.ID, cmd) && !j.isExcepted(r.ID, cmd, finding.File) {
		j.offence = tool.Offence{Rule: r, Command: cmd, File: finding.File, Instead: finding.Instead}
		j.verdict = Verdict{
			Action: action, Rule: r.ID, Part: offendingPart(cmd), Chain: chain(j.call.Places, cmd),
			Reason: strings.TrimSpace(r.Reason + " " + finding.Detail), Advice: j.policy.plainAdvice(r),
		}
	}
}

// offendingPart prefers the command that the agent wrote to one that was derived from it.
func offendingPart(cmd *word.Command) string {
	if cmd.Name == "" && cmd.Program.Text != "" && cmd.Parent != nil && cmd.Source != cmd.Parent.Source {
		return cmd.Parent.Source + ", which runs " + cmd.Program.String()
	}
	return cmd.Source
}
