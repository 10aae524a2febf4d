package rules

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/arbiter"
	"example.com/hookkit/rules/internal/arbiter/permission"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/self"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/policy"
	"example.com/hookkit/rules/internal/word"
)

// A Decision is the arbiter's answer.
type Decision struct {
	// Allow approves the call. Otherwise it is left to a person.
	Allow  bool
	Reason string
	// Shape names the part that is left to a person by its launcher, program and verbs, as in "uv run pytest".
	// It is empty when no one part is the cause.
	Shape string
	// NarrowestRule is an allow rule for that part, and WidestRule the most that it may be widened to.
	// Both are empty where a rule would run arbitrary code.
	NarrowestRule, WidestRule string
	// Readable is an entry for arbiter.readable, when the part reads in another of the user's projects.
	Readable string
}

// ArbiterOptions is what the arbiter knows beside the policy and Claude Code's settings files.
type ArbiterOptions struct {
	// Work asks for work mode and Safe for safe mode, in the place of the policy's. Neither undoes its "off".
	Work, Safe bool
	// AutoUntil is the end of a grant.
	AutoUntil time.Time
	// Waived means that a person has let this very call past the guard. Neither the guard's rules
	// nor the client's protected paths then hold it back; the user's own rules and patterns still do.
	Waived bool
	// These come from a --settings file, which a hook cannot find by itself.
	Allow, Ask, Deny, AdditionalDirectories []string
	// SkippedScopes are those of user, project and local that the client's --setting-sources leaves out.
	SkippedScopes []string
}

// SetMode takes the value of an --arbiter flag.
func (o *ArbiterOptions) SetMode(mode string) error {
	if o.Work, o.Safe = mode == "work", mode == "safe"; !o.Work && !o.Safe {
		return fmt.Errorf("the arbiter's mode is safe or work, not %q", mode)
	}
	return nil
}

// Arbitrate decides whether a tool call can run without a dialog. It approves
// what it understood whole and found read-only or allowed by the user, in work mode
// also everyday work, and under a grant all but the exceptions. Any doubt or error leaves the call to a person.
func (p *Policy) Arbitrate(event *hookkit.Event, options ArbiterOptions) Decision {
	a, err := p.examine(event, options)
	return p.decide(a, err, options)
}

func (p *Policy) decide(a *arbiter.Examination, err error, options ArbiterOptions) Decision {
	if err == nil {
		err = a.Exception()
	}
	if err != nil {
		return abstention(a, err)
	}
	reason, err := a.Safe()
	isWorkSet := options.Work || p.settings.ArbiterWork
	wantsWork := isWorkSet && !options.Safe
	if err != nil && wantsWork && !p.settings.WorkIsBarred && !a.Planning {
		reason, err = a.Work()
	}
	switch {
	case err == nil:
		return Decision{Allow: true, Reason: reason}
	case wantsWork && p.settings.WorkIsBarred, !options.AutoUntil.IsZero() && p.stack.Locks(policy.KeyMode):
		err = fmt.Errorf("%s is locked by %s, and %w", policy.KeyMode, p.stack.Organisation().Path, err)
	case options.AutoUntil.IsZero():
	case !time.Now().Before(options.AutoUntil):
		err = fmt.Errorf("%w, and the grant has expired", err)
	case a.Planning:
		err = fmt.Errorf("%w, and this is plan mode", err)
	default:
		return Decision{Allow: true, Reason: "a grant, until " + options.AutoUntil.UTC().Format(time.RFC3339)}
	}
	return abstention(a, err)
}

// abstention leaves a call to a person. The examination is nil when it did not get that far.
func abstention(a *arbiter.Examination, why error) Decision {
	decision := Decision{Reason: oneLine(why.Error(), 300)}
	if a != nil {
		cause := a.Cause()
		decision.Shape = oneLine(cause.Shape, 100)
		decision.NarrowestRule, decision.WidestRule = cause.Narrowest, cause.Widest
		decision.Readable = a.OtherProject()
	}
	return decision
}

func (p *Policy) examine(event *hookkit.Event, options ArbiterOptions) (*arbiter.Examination, error) {
	tool := event.Tool
	switch {
	case p.Err() != nil:
		return nil, fmt.Errorf("the policy is broken: %w", p.Err())
	case p.settings.ArbiterOff:
		return nil, errors.New("the policy turns the arbiter off")
	case tool.Name == "", word.Listed("Bash Monitor PowerShell", tool.Name) && tool.Command == "":
		return nil, errors.New("the request has no tool or no command")
	case word.Listed("AskUserQuestion ExitPlanMode", tool.Name):
		return nil, fmt.Errorf("%s is always left to a person", tool.Name)
	case tool.OutsideSandbox:
		return nil, errors.New("it asks to leave the sandbox")
	}
	// Hooks run side by side, so the guard's verdict is not known here.
	j, err := p.judge(event, options.Waived)
	if err != nil {
		return nil, err
	}
	j.objectToLosses()
	if err := j.holdToLocks(event); err != nil {
		return nil, err
	}
	if j.verdict.Action == Block || j.verdict.Action == Ask {
		return nil, fmt.Errorf("the guard's rule %s stops it", j.verdict.Rule)
	}
	r := arbiter.Request{Likely: j.call.Script, Tool: tool, Policy: &p.settings, Waived: options.Waived}
	r.Planning = event.PermissionMode == "plan"
	r.ConcernsHooks = func(e effect.Effect, t place.Target) bool { return self.Concerns(j.call, e, t) }
	const mostWords = 5000
	words := 0
	for _, cmd := range j.call.Commands {
		if cmd.Origin == nil {
			words += 1 + len(cmd.Args)
		}
	}
	if words > mostWords {
		return nil, errors.New("the command has over 5,000 words")
	}
	if r.Exact, err = p.analyze(event, true); err != nil {
		return nil, err
	}
	if p.stack.Locks(policy.KeyAllow) {
		options.Allow = nil
	}
	given := permission.Given{
		Allow: slices.Concat(options.Allow, p.settings.Allow), Hold: slices.Concat(options.Ask, options.Deny),
		Dirs: options.AdditionalDirectories, SkippedScopes: options.SkippedScopes,
	}
	if r.Permissions, err = permission.Load(r.Exact.Places.Facts, p.places.Project, p.places.Dir, given); err != nil {
		return nil, err
	}
	return arbiter.Examine(r), nil
}
