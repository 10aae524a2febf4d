package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/arbiter/permission"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/readonly"
	"example.com/hookkit/rules/internal/word"
)

// A Decision is the arbiter's answer.
type Decision struct {
	// Allow approves the call. Otherwise it is left to a person.
	Allow  bool
	Reason string
}

// ArbiterOptions is what the arbiter knows beside the policy and Claude Code's settings files.
type ArbiterOptions struct {
	// AutoUntil is the end of a grant of auto mode.
	AutoUntil time.Time
	// These come from a --settings file, which a hook cannot find by itself.
	Allow, Ask, Deny, AdditionalDirectories []string
	// SkippedScopes are those of user, project and local that the client's --setting-sources leaves out.
	SkippedScopes []string
}

// Arbitrate decides whether a tool call can run without a dialog. It approves
// what it understood whole and found read-only or allowed by the user, and
// under a grant all but the exceptions. Any doubt or error leaves the call to a person.
func (p *Policy) Arbitrate(event *hookkit.Event, options ArbiterOptions) Decision {
	a, err := p.newArbitration(event, options)
	if err == nil {
		err = a.exception()
	}
	if err != nil {
		return Decision{Reason: oneLine(err.Error(), 300)}
	}
	reason, err := a.safe()
	switch {
	case err == nil:
		return Decision{Allow: true, Reason: reason}
	case options.AutoUntil.IsZero():
	case !time.Now().Before(options.AutoUntil):
		err = fmt.Errorf("%w, and the grant of auto mode has expired", err)
	case a.planning:
		err = fmt.Errorf("%w, and this is plan mode", err)
	default:
		return Decision{Allow: true, Reason: "auto mode, until " + options.AutoUntil.UTC().Format(time.RFC3339)}
	}
	return Decision{Reason: oneLine(err.Error(), 300)}
}

// An arbitration is the examination of one request.
type arbitration struct {
	policy *Policy
	// likely is the call as the guard reads it, and exact has a hole for every guess.
	likely, exact *rule.Call
	permissions   permission.Set
	heldReads     permission.PathRules
	planning      bool
}

func (p *Policy) newArbitration(event *hookkit.Event, options ArbiterOptions) (*arbitration, error) {
	tool := event.Tool
	switch {
	case p.Err() != nil:
		return nil, fmt.Errorf("the policy is broken: %w", p.Err())
	case p.settings.ArbiterOff:
		return nil, errors.New("the policy turns the arbiter off")
	case tool.Name == "" || word.Listed("Bash Monitor", tool.Name) && tool.Command == "":
		return nil, errors.New("the request has no tool or no command")
	case word.Listed("AskUserQuestion ExitPlanMode PowerShell", tool.Name):
		return nil, fmt.Errorf("%s is always left to a person", tool.Name)
	case tool.OutsideSandbox:
		return nil, errors.New("it asks to leave the sandbox")
	}
	// Hooks run side by side, so the guard's verdict is not known here.
	j, err := p.judge(event, false)
	if err != nil {
		return nil, err
	}
	if j.planRescue(); j.verdict.Action == Block || j.verdict.Action == Ask {
		return nil, fmt.Errorf("the guard's rule %s stops it", j.verdict.Rule)
	}
	a := &arbitration{policy: p, likely: j.call, planning: event.PermissionMode == "plan"}
	const mostWords = 5000
	words := 0
	for _, cmd := range j.call.Script.Commands {
		words += 1 + len(cmd.Args)
	}
	if words > mostWords {
		return nil, errors.New("the command has over 5,000 words")
	}
	if a.exact, err = p.newCall(event, true); err != nil {
		return nil, err
	}
	given := permission.Given{
		Allow: slices.Concat(options.Allow, p.settings.Allow), Hold: slices.Concat(options.Ask, options.Deny),
		Dirs: options.AdditionalDirectories, SkippedScopes: options.SkippedScopes,
	}
	if a.permissions, err = permission.Load(a.exact.Places.Facts, p.Project(), p.places.Dir, given); err != nil {
		return nil, err
	}
	a.heldReads = a.permissions.Hold.Paths(a.exact.Places, "Read")
	return a, nil
}

// safe returns why the call is safe, or why it is not.
func (a *arbitration) safe() (reason string, err error) {
	places, script := a.exact.Places, a.exact.Script
	allowedReads := a.permissions.Allow.Paths(places, "Read")
	checker := &readonly.Checker{Call: a.exact, Withheld: a.heldReads.Covering, Readable: func(name string) bool {
		return machine.Within(places.Project, name) || places.Checkout(name) != "" || places.IsTemp(name) || allowedReads.Covering(name) != "" ||
			slices.ContainsFunc(a.permissions.Dirs, func(dir string) bool { return dir != "" && machine.Within(places.Pattern(dir).Base, name) })
	}}
	if a.exact.Tool.ShellCommand() == "" {
		return a.safeTool(checker)
	}
	if len(script.Gaps) > 0 {
		return "", fmt.Errorf("it has %s, which is not followed", script.Gaps[0])
	}
	if err := checker.Variables(); err != nil {
		return "", err
	}
	reason = "every part is read-only"
	approved := map[*word.Command]bool{}
	for _, cmd := range script.Commands {
		if !a.exact.Possible(cmd) {
			continue
		}
		if err := checker.Redirects(cmd); err != nil {
			return "", err
		}
		// A rule such as Bash(uv run pytest *) covers what that runs; Bash(xargs *) does not.
		if approved[cmd] = approved[cmd.Parent] && !readonly.IsWrapper(cmd.Parent); approved[cmd] || cmd.Program.Text == "" && len(cmd.Args) == 0 {
			continue
		}
		objection := checker.Command(cmd)
		if objection == nil {
			continue
		}
		allowedBy := a.permissions.Allow.Approving(cmd)
		if allowedBy == "" || a.planning || cmd.Remote != nil || checker.Directory(cmd) != nil {
			return "", objection
		}
		approved[cmd], reason = true, "every part is read-only or allowed, as by "+allowedBy
	}
	return reason, nil
}

func (a *arbitration) safeTool(checker *readonly.Checker) (reason string, err error) {
	if err = checker.Tool(); err == nil {
		return "it only reads, where the agent may read", nil
	}
	tool, places := a.exact.Tool, a.exact.Places
	allowedBy := a.permissions.Allow.ForTool(tool, false)
	if word.Listed(editTools, tool.Name) {
		allowedBy = cmp.Or(allowedBy, a.permissions.Allow.Paths(places, "Edit").Covering(a.toolPath()))
	}
	if allowedBy == "" || a.planning {
		return "", err
	}
	return "allowed by " + allowedBy, nil
}

const editTools = "Edit Write MultiEdit NotebookEdit"

func (a *arbitration) toolPath() string {
	places := a.exact.Places
	return machine.RealPath(places.Facts, word.Under(word.Literal(places.Dir), word.Literal(a.exact.Tool.Path)).Text)
}
