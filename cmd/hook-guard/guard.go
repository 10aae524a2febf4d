package main

import (
	"fmt"
	"strings"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/setup/locate"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules"
)

func (g *guard) handle(event *hookkit.Event) (hookkit.Reply, error) {
	if event.Name != "" && event.Name != hookkit.PreToolUse && event.Name != hookkit.PreSkillShellCommand {
		return hookkit.Reply{}, nil
	}
	if g.StandsAside(event) {
		return g.keepLocks(event)
	}
	g.NameCall(event)
	policy := g.load(event)
	verdict, err := policy.Guard(event)
	if err != nil {
		g.Record(event, journal.Record{Kind: journal.Block, Reason: err.Error()})
		return hookkit.Reply{}, err
	}
	mayBeLifted := verdict.Action == rules.Block && verdict.LockedBy == ""
	if mayBeLifted && consent.UseOnce(g.Dir(), event, hookenv.Entry(event)) {
		g.Record(event, journal.Record{
			Kind: journal.Allow, Rule: verdict.Rule, Reason: "a person let it through once",
			Code: consent.OnceCode(event),
		})
		verdict = policy.Waive(event)
	}
	unsaved := ""
	if verdict.Action != rules.Block && event.SessionID != hookenv.TrialSession {
		verdict, unsaved = g.rescue(event, policy, verdict)
	}
	if verdict.Action != rules.Block {
		g.foresee(event, verdict.Outside)
	}
	reply := g.answer(event, verdict).WithWarning(unsaved)
	if g.Bad != nil {
		reply = reply.WithWarning(fmt.Sprintf("hook-guard: %v. It judges by the built-in rules only.", g.Bad))
	}
	if err := policy.Err(); err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		const broken = "Hookkit's policy is broken, so only what tightens the built-in rules applies. "
		reply = reply.WithWarning(broken + first)
	}
	// The client shows no warning beside a block, so the notice waits for the next call.
	if verdict.Action != rules.Block && event.SessionID != hookenv.TrialSession {
		if notice := consent.UntoldLapse(g.Dir(), policy, event.SessionID); notice != "" {
			g.Record(event, journal.Record{Kind: journal.Warn, Reason: notice})
			reply = reply.WithWarning(notice)
		}
	}
	return reply, nil
}

// foresee logs what a call will do beyond this machine if it runs, for the report.
func (g *guard) foresee(event *hookkit.Event, actions []rules.OutsideAction) {
	const longest = 200
	for _, action := range actions {
		foreseen := g.Event(session.Foreseen, event)
		foreseen.Action = &session.Action{
			Kind: action.Kind, Own: action.Own,
			Command: secret.Redact(action.Part, longest), Target: secret.Redact(action.Target, longest),
		}
		if !g.IsEcho(event, "outside", action.Part, action.Target) {
			g.Track(event, foreseen)
		}
	}
}

// leastOptions load only the built-in rules and the organisation's policy.
func (g *guard) leastOptions(event *hookkit.Event) rules.Options {
	return rules.Options{
		ProjectDir: g.ProjectDir(event), Unattended: g.unattended, Sessions: g.sessions(event),
		SkipRescue: true, SkipUserPolicy: true, SkipProjectPolicy: true,
	}
}

func (g *guard) load(event *hookkit.Event) *rules.Policy {
	options := g.leastOptions(event)
	if g.Bad == nil {
		options.PolicyFile, options.Role, options.Instance = g.Policy, g.Role, g.Instance
		options.SkipUserPolicy, options.SkipProjectPolicy = false, false
	}
	if g.Bad != nil && g.Role != "" {
		// A role that the organisation defines needs none of the layers that are left out.
		inRole := options
		inRole.Role, inRole.Instance = g.Role, g.Instance
		if policy := consent.Load(g.Dir(), inRole); policy.RoleErr() == nil {
			return policy
		}
	}
	return consent.Load(g.Dir(), options)
}

func (g *guard) answer(event *hookkit.Event, verdict rules.Verdict) hookkit.Reply {
	if verdict.Action == rules.Pass {
		return hookkit.Reply{}
	}
	record := journal.Record{Kind: journal.Kind(verdict.Action), Rule: verdict.Rule, Reason: verdict.Reason}
	if advice, command, isHookgens := strings.Cut(verdict.Advice, ": hookgen "); isHookgens {
		verdict.Advice = advice + ": " + locate.Hookgen() + " " + command
	}
	message := verdict.Message()
	deniedAnyway := verdict.Denied && g.OtherClient() == "" // by Claude Code's permissions.deny
	if verdict.LockedBy != "" {
		message = lockedMessage(verdict)
	} else if verdict.Action == rules.Block && !deniedAnyway && event.SessionID != hookenv.TrialSession {
		if code, err := consent.OfferOnce(g.Dir(), event, verdict.Rule); err == nil {
			record.Code = code
			message += "\nA person can let it through once: " + g.Dir().Hookgen("allow-once", code)
		}
	}
	g.Record(event, record)
	switch verdict.Action {
	case rules.Warn:
		return hookkit.Reply{}.WithWarning(message)
	case rules.Ask:
		return hookkit.Ask(message)
	default:
	}
	return hookkit.Block(message)
}
