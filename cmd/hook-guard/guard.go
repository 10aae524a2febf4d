package main

import (
	"cmp"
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
	changesFiles := len(verdict.Rescue)+len(verdict.Changes)+len(verdict.Checkpoints) > 0
	if changesFiles && event.SessionID != hookenv.TrialSession {
		verdict = g.rescue(event, policy, verdict)
	}
	reply := g.answer(event, verdict)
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

// leastOptions load only the built-in rules and the organisation's policy.
func (g *guard) leastOptions(event *hookkit.Event) rules.Options {
	return rules.Options{
		ProjectDir: g.ProjectDir(event), Unattended: g.unattended, Sessions: g.sessions(event),
		SkipUserPolicy: true, SkipProjectPolicy: true,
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

func (g *guard) sessions(event *hookkit.Event) rules.Sessions {
	return rescue.Sessions{Shelf: rescue.Shelf{Dir: g.Dir()}, Agent: func() rescue.Agent { return g.agent(event) }}
}

func (g *guard) agent(event *hookkit.Event) rescue.Agent {
	agent := rescue.Agent{Instance: g.Log(event).Instance, Session: event.SessionID, Prompt: event.PromptID, Run: g.Run}
	if agent.Client = g.Process(); g.OtherClient() != "" {
		// Where turns have no ids, a person may have edited between any two calls.
		agent.Prompt = cmp.Or(agent.Prompt, event.Tool.UseID)
	}
	return agent
}

// rescue keeps what the call may change, and returns the verdict that then stands.
func (g *guard) rescue(event *hookkit.Event, policy *rules.Policy, verdict rules.Verdict) rules.Verdict {
	// The client waits for the entry that keeps these same files, and obeys it if that fails.
	mayEcho := g.OtherClient() != ""
	if mayEcho && g.IsEcho(event, "keep", fmt.Sprint(verdict.Rescue, verdict.Changes, verdict.Checkpoints)) {
		return verdict
	}
	command := rescue.Describe(event.Tool, verdict)
	call := rescue.Record{Project: policy.Project(), Agent: g.agent(event), Command: command}
	saved, err := rescue.ShelfOf(g.Dir(), policy).Before(verdict, call)
	if err != nil {
		return verdict.Unrescued(err)
	}
	if saved.Foreseen {
		g.Record(event, journal.Record{Kind: journal.Rescue, Reason: "hookgen undo " + saved.ID})
	}
	return verdict
}

func (g *guard) answer(event *hookkit.Event, verdict rules.Verdict) hookkit.Reply {
	if verdict.Action == rules.Pass {
		return hookkit.Reply{}
	}
	record := journal.Record{Kind: journal.Kind(verdict.Action), Rule: verdict.Rule, Reason: verdict.Reason}
	message := verdict.Message()
	deniedAnyway := verdict.Denied && g.OtherClient() == "" // by Claude Code's permissions.deny
	if verdict.LockedBy != "" {
		message = lockedMessage(verdict)
	} else if verdict.Action == rules.Block && !deniedAnyway && event.SessionID != hookenv.TrialSession {
		if code, err := consent.OfferOnce(g.Dir(), event, verdict.Rule); err == nil {
			record.Code = code
			message += "\nA person can let it through once: hookgen allow-once " + code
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
	g.Track(event, g.Event(session.Blocked, event))
	return hookkit.Block(message)
}
