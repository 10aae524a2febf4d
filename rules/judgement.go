package rules

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/catalog/files"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/match"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/lang/interp"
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
	// hasNoCopy means that the rescue has failed, on which a committed script's leave rests.
	hasNoCopy bool
}

func (p *Policy) judge(event *hookkit.Event, waived bool) (*judgement, error) {
	script, err := p.analyze(event, false)
	if err != nil {
		return nil, err
	}
	call := &rule.Call{Script: script, Policy: &p.settings, Sessions: p.options.Sessions}
	call.Unattended, call.Clients = p.options.Unattended, p.options.Clients
	call.StateDir = machine.Inner(p.options.StateDir)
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
			return nil, interp.ErrWork
		}
	}
	j.verdict.Part = withToolName(call.Call, j.verdict.Part)
	for _, e := range call.Discarded {
		j.losses.Add(script, e, place.Target{Path: e.File.Text, Zone: place.InProject})
	}
	return j, nil
}

// namedCall applies the own rules that are about a tool and its input.
func (j *judgement) namedCall(t hookkit.Tool, cmd *word.Command) {
	for i := range j.policy.own {
		if own := &j.policy.own[i]; match.Call(&own.defined.Pattern, t.Name, t.Input) {
			j.add(&own.Text, cmd, rule.When(true))
		}
	}
}

// patchedFile applies the own rules about Write and Edit to a file that a patch changes.
func (j *judgement) patchedFile(e effect.Effect, target place.Target) {
	if len(j.policy.own) == 0 {
		return
	}
	parent := e.Command.Parent
	isShellPatch := parent != nil && files.AppliesPatch(j.call.Use(parent))
	if j.tool.Name == "apply_patch" || isShellPatch {
		operation, _ := j.call.OperationOf(e.Command)
		j.namedCall(asFileTool(operation, machine.Native(target.Path)), e.Command)
	}
}

func (j *judgement) ownRules(cmd *word.Command) {
	j.call.Spend(len(j.policy.own) / 8)
	runs := func(use *tool.Use) bool { return !use.AsksForHelp() }
	for i := range j.policy.own {
		if own := &j.policy.own[i]; match.Command(&own.defined.Pattern, j.call.Script, cmd) {
			j.add(&own.Text, cmd, rule.When(slices.ContainsFunc(j.call.Uses(cmd), runs)))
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
		for r := range checks {
			fits := r.Program == "" || r.Program == cmd.Name
			if r.Command != nil && fits && !use.AsksForHelp() {
				j.add(&r.Text, cmd, r.Command(j.call, use))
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
		for r := range checks {
			if r.Read != nil {
				j.add(&r.Text, e.Command, r.Read(j.call, e).About(e.File))
			}
		}
		return
	}
	j.call.Spend(100)
	for _, target := range j.call.Targets(e) {
		for r := range checks {
			if r.File == nil {
				continue
			}
			if finding := r.File(j.call, e, target); finding.Matched && !j.isFarFetched(e, target) {
				j.add(&r.Text, e.Command, finding.About(e.File))
			}
		}
		j.patchedFile(e, target)
		j.scope.AddTarget(j.call.Places, e, target)
		j.call.Note(e, target)
		j.noteDeleter(e, target.Path)
		j.losses.Add(j.call.Script, e, target)
	}
}

func (j *judgement) addNamed(id string, cmd *word.Command, finding rule.Finding) {
	j.call.Spend(4)
	for _, r := range j.policy.rules() {
		if r.ID == id {
			j.add(r, cmd, finding)
		}
	}
}

// add keeps the first finding of the strictest action.
func (j *judgement) add(r *rule.Text, cmd *word.Command, finding rule.Finding) {
	if !finding.Matched || j.waived {
		return
	}
	action := j.policy.action(r)
	if action == Ask && j.nobodyToAsk {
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

// leftToTheTeam are the rules that do not apply inside a committed script or task: they
// are about no loss of data, or about one that the checkpoint before the call restores.
const leftToTheTeam = `process.* secrets.* remote-exec.* role.write-fence fs.unknown-target fs.uncommitted
	git.clean git.discard git.reset-* git.no-verify git.branch-delete git.foreign-stash`

func (j *judgement) isLeftToTheTeam(id string, cmd *word.Command) bool {
	isInScript := cmd.Origin != nil && !j.hasNoCopy
	return isInScript && word.MatchAny(leftToTheTeam, id) && j.call.IsReviewed(cmd)
}

// isFarFetched reports whether a reviewed command harms a target only if some program prints nothing.
func (j *judgement) isFarFetched(e effect.Effect, target place.Target) bool {
	isUnset := func(hole *word.Hole) bool { return hole.Kind == word.Unset }
	holes := e.Command.Path(e.File).Holes
	return e.Command.Origin != nil && len(holes) > 0 && target.IfEmpty && !slices.ContainsFunc(holes, isUnset) &&
		j.call.IsReviewed(e.Command)
}

// chain returns the way to a command through scripts and tasks, such as `npm test → package.json:4 (pretest)`.
func chain(places *place.Map, cmd *word.Command) string {
	origin := cmd.Origin
	if origin == nil {
		return ""
	}
	step := places.Show(origin.File) + ":" + strconv.Itoa(cmd.Line)
	if origin.Task != "" {
		step += " (" + origin.Task + ")"
	}
	if origin.Caller.Origin == nil {
		return oneLine(origin.Caller.Source, 80) + " → " + step
	}
	return chain(places, origin.Caller) + " → " + step
}

// advise adds an alternative to a verdict: the first that can be built from the
// offending command's own words, and that this policy passes.
func (j *judgement) advise(event *hookkit.Event) {
	const mostBytes = 200
	if j.offence.Rule == nil || j.policy.isOwn(j.offence.Rule) {
		return
	}
	for line, advice := range j.call.Alternatives(j.offence) {
		if oneLine(line, mostBytes) != line {
			continue // a message would not show it as it is
		}
		trial := &hookkit.Event{CWD: event.CWD, Tool: hookkit.Tool{Name: "Bash", Command: line}}
		if event.Tool.Name == "PowerShell" {
			if trial.Tool.Name = event.Tool.Name; !suitsPowerShell(line, j.offence.Command) {
				continue
			}
		}
		if judged, err := j.policy.judge(trial, false); err == nil && judged.verdict.Action == Pass {
			j.verdict.Advice = advice + ": " + line
			return
		}
	}
}

// suitsPowerShell reports whether a line that was written for sh means the same in every PowerShell:
// it has only plain words, and starts the offender's own program, since another may not exist there.
func suitsPowerShell(line string, offender *word.Command) bool {
	return strings.HasPrefix(line, offender.Program.Text+" ") && !strings.ContainsAny(line, `&|;$"\~*?@,`)
}

// plainAdvice returns a rule's advice for when no command is built. An own rule's is its author's to word.
func (p *Policy) plainAdvice(r *rule.Text) string {
	if p.isOwn(r) {
		return strings.Trim(r.Advice+": "+r.Instead, ": ")
	}
	return tool.WithoutLeadIn(r.Advice)
}

func (p *Policy) isOwn(r *rule.Text) bool {
	for i := range p.own {
		if r == &p.own[i].Text {
			return true
		}
	}
	return false
}
