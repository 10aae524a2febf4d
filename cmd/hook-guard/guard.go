package main

import (
	"fmt"
	"strings"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/rescue"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules"
)

func (g *guard) handle(event *hookkit.Event) (hookkit.Reply, error) {
	if event.Name != "" && event.Name != hookkit.PreToolUse && event.Name != hookkit.PreSkillShellCommand || g.StandsAside(event) {
		return hookkit.Reply{}, nil
	}
	policy := g.load(event)
	verdict, err := policy.Guard(event)
	if err != nil {
		g.Record(event, journal.Record{Kind: journal.Block, Reason: err.Error()})
		return hookkit.Reply{}, err
	}
	if verdict.Action == rules.Block && consent.UseOnce(g.Dir(), event) {
		g.Record(event, journal.Record{Kind: journal.Allow, Rule: verdict.Rule, Reason: "a person let it through once"})
		verdict = policy.Waive(event)
	}
	if len(verdict.Rescue) > 0 {
		verdict = g.rescue(event, policy.Project(), verdict)
	}
	reply := g.answer(event, verdict)
	if g.Bad != nil {
		reply = reply.WithWarning(fmt.Sprintf("hook-guard: %v. It judges by the built-in rules only.", g.Bad))
	}
	if err := policy.Err(); err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		reply = reply.WithWarning("Hookkit's policy is broken, so only what tightens the built-in rules applies. " + first)
	}
	return reply, nil
}

func (g *guard) load(event *hookkit.Event) *rules.Policy {
	options := rules.Options{ProjectDir: hookenv.ProjectDir(event), Unattended: g.unattended, SkipUserPolicy: true, SkipProjectPolicy: true}
	if g.Bad == nil {
		options.PolicyFile, options.Role, options.SkipUserPolicy, options.SkipProjectPolicy = g.Policy, g.Role, false, false
	}
	return consent.Load(g.Dir(), options)
}

// rescue copies what the call would destroy, and returns the verdict that then stands.
func (g *guard) rescue(event *hookkit.Event, project string, verdict rules.Verdict) rules.Verdict {
	saved, err := rescue.Save(g.Dir(), project, event.Tool.Command, verdict.Rescue)
	if err != nil {
		return verdict.Unrescued(err)
	}
	if saved != nil {
		g.Record(event, journal.Record{Kind: journal.Rescue, Reason: "hookgen undo " + saved.ID})
	}
	return verdict
}

func (g *guard) answer(event *hookkit.Event, verdict rules.Verdict) hookkit.Reply {
	if verdict.Action == rules.Pass {
		return hookkit.Reply{}
	}
	g.Record(event, journal.Record{Kind: journal.Kind(verdict.Action), Rule: verdict.Rule, Reason: verdict.Reason})
	message := verdict.Message()
	switch verdict.Action {
	case rules.Warn:
		return hookkit.Reply{}.WithWarning(message)
	case rules.Ask:
		return hookkit.Ask(message)
	default:
	}
	g.Track(event, g.Event(session.Blocked, event))
	if !verdict.Denied && event.SessionID != hookenv.TrialSession {
		if code, err := consent.OfferOnce(g.Dir(), event, verdict.Rule); err == nil {
			message += "\nA person can let it through once: hookgen allow-once " + code
		}
	}
	return hookkit.Block(message)
}
