// Command hook-arbiter is the PermissionRequest hook that approves what is safe.
package main

import (
	"flag"
	"sync"
	"time"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/hookenv/rival"
	"example.com/hookkit/cmd/internal/run/answer"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/version"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules"
)

type arbiter struct {
	hookenv.Flags
	options   rules.ArbiterOptions
	prompting answer.Prompting
	out       string
	// autoYes is what the flags grant.
	autoYes consent.Grant
	// waived means that a person has let this call past the guard.
	waived bool
	// mergedEvents are those on which the --settings file has other hooks.
	mergedEvents []string
	// yielded waits for those hooks only once.
	yielded func() error
}

func main() {
	hookenv.TuneRuntime()
	var a arbiter
	a.Main(hookkit.Hook{
		Name:       "hook-arbiter",
		Version:    version.Version,
		Usage:      "A Claude Code PermissionRequest hook. It approves a request or leaves it to a person.",
		Flags:      a.declare,
		BadFlag:    a.Reject,
		Timeout:    hookenv.Watchdog,
		AlwaysJSON: true,
		Handle:     a.handle,
	})
}

func (a *arbiter) declare(set *flag.FlagSet) {
	a.Declare(set)
	set.Func("arbiter", "the `MODE`, safe or work, in the place of the policy's", a.options.SetMode)
	set.Func("auto-until", "approve all but the exceptions until `TIME` (RFC 3339)", func(text string) (err error) {
		a.autoYes.Until, err = time.Parse(time.RFC3339, text)
		return err
	})
	set.StringVar(&a.autoYes.AutoYes, "auto-id", "", "the `ID` by which hookgen revoke ends that --auto-until")
	set.Func("on-prompt", "`wait` for hookgen answer on a request that is not approved, or deny it",
		a.prompting.SetMode)
	set.Func("prompt-timeout", "wait for an answer, and deny after a `DURATION`", a.prompting.SetTimeout)
	set.StringVar(&a.out, "out", "", "keep the recorder's outcome `FILE` true while a request is held")
	list := func(name, usage string, values *[]string) {
		set.Func(name, usage, func(text string) error {
			*values = append(*values, text)
			return nil
		})
	}
	list("allow", "a permissions.allow `RULE` from the --settings file", &a.options.Allow)
	list("ask", "a permissions.ask `RULE`, likewise", &a.options.Ask)
	list("deny", "a permissions.deny `RULE`, likewise", &a.options.Deny)
	list("add-dir", "an additional `DIR`, likewise", &a.options.AdditionalDirectories)
	list("skip-scope", "a `SCOPE` that the client's --setting-sources leaves out", &a.options.SkippedScopes)
	list("other-hook", "an `EVENT` on which the --settings file has another hook", &a.mergedEvents)
}

func (a *arbiter) handle(event *hookkit.Event) (hookkit.Reply, error) {
	// Elsewhere an allow means more: it leaves Codex's sandbox, and overrides the user's rules in Copilot.
	if a.OtherClient() != "" {
		return hookkit.Reply{}, nil
	}
	isRequest := event.Name == hookkit.PermissionRequest || event.Name == hookkit.PreToolUse
	if a.Bad != nil || !isRequest || a.StandsAside(event) {
		return hookkit.Reply{}, nil
	}
	policy := a.load(event)
	a.takeGrant(event, policy)
	isGranted := time.Now().Before(a.options.AutoUntil)
	mayLetThrough := isGranted || a.prompting.Patience() > 0
	a.waived = mayLetThrough && consent.FollowOnce(a.Dir(), event)
	a.options.Waived = a.waived && isGranted
	decision := a.decide(event, policy)
	if decision.Allow {
		approval := journal.Record{Kind: journal.Allow, Reason: decision.Reason}
		a.Track(event, a.Decision(session.Approved, event, approval))
		return hookkit.Allow(decision.Reason), nil
	}
	left := journal.Record{Kind: journal.Abstain, Reason: decision.Reason, Shape: decision.Shape}
	var reply hookkit.Reply
	// On PreToolUse, no decision does not yet mean a dialog or a denial.
	if event.Name == hookkit.PermissionRequest {
		reply = a.prompt(event, policy, left)
	} else {
		a.Record(event, left)
	}
	if notice := consent.UntoldLapse(a.Dir(), policy, event.SessionID); notice != "" {
		a.Record(event, journal.Record{Kind: journal.Warn, Reason: notice})
		return reply.WithWarning(notice), nil
	}
	return reply, nil
}

// decide approves only what the user's other hooks have had their say on.
func (a *arbiter) decide(event *hookkit.Event, policy *rules.Policy) rules.Decision {
	decision := policy.Arbitrate(event, a.options)
	if !decision.Allow || event.SessionID == hookenv.TrialSession {
		return decision
	}
	if err := a.yield(event, policy); err != nil {
		return rules.Decision{Reason: err.Error()}
	}
	return decision
}

func (a *arbiter) yield(event *hookkit.Event, policy *rules.Policy) error {
	if a.yielded == nil {
		call := rival.Call{
			Event: event, Project: a.ProjectDir(event), Policy: policy,
			MergedEvents: a.mergedEvents,
			Matches: func(rule string) bool {
				options := a.options
				options.Ask = []string{rule}
				return !policy.Arbitrate(event, options).Allow
			},
		}
		a.yielded = sync.OnceValue(call.Yield)
	}
	return a.yielded()
}

func (a *arbiter) load(event *hookkit.Event) *rules.Policy {
	return consent.Load(a.Dir(), rules.Options{
		ProjectDir: a.ProjectDir(event), PolicyFile: a.Policy, Role: a.Role, Instance: a.Instance,
	})
}

// takeGrant reports whether the grant's end has moved since the last look.
func (a *arbiter) takeGrant(event *hookkit.Event, policy *rules.Policy) bool {
	agent, before := consent.GrantIn(policy), a.options.AutoUntil
	agent.Instance, agent.AutoYes, agent.Until = a.Log(event).Instance, a.autoYes.AutoYes, a.autoYes.Until
	a.options.AutoUntil = consent.GrantedUntil(a.Dir(), agent)
	return !a.options.AutoUntil.Equal(before)
}
