package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/run/answer"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules"
)

const nobodyIsThere = "Nobody is there to answer this request, so it is refused. Do not ask again. " +
	"Go on without it if you can; otherwise stop, and say what you need."

// prompt deals with a request that is not approved, as --on-prompt says.
func (a *arbiter) prompt(event *hookkit.Event, policy *rules.Policy, reason string) hookkit.Reply {
	abstention := a.Event(session.Abstained, event)
	request := session.NewRequest(event.Tool, hookenv.Subject(event.Tool), reason)
	switch {
	case !a.prompting.IsSet():
		if session.Attended() {
			abstention.Request = request
		}
		before := standing(a.Log(event))
		a.Track(event, abstention)
		if abstention.Request != nil && event.SessionID != hookenv.TrialSession {
			announce(a.Log(event), before, abstention)
		}
		return hookkit.Reply{}
	case a.prompting.Patience() == 0:
		abstention.Key += answer.NewID() // each refusal counts, of the same call too
		a.Track(event, abstention)
		a.Record(event, journal.Record{Kind: journal.Deny, Reason: "nobody is there to answer"})
		return hookkit.Deny(nobodyIsThere)
	case event.SessionID == hookenv.TrialSession:
		return hookkit.Reply{}
	}
	verdict, err := policy.Guard(event)
	if isLifted := a.waived && verdict.LockedBy == ""; err != nil {
		request.BlockedBy = "it could not check the call"
	} else if verdict.Action == rules.Block && !isLifted {
		request.BlockedBy = verdict.Rule
	}
	request.Headless, abstention.Request = !session.Attended(), request
	return hookkit.Await(func() hookkit.Reply { return a.hold(event, policy, abstention) })
}

func (a *arbiter) hold(event *hookkit.Event, policy *rules.Policy, abstention session.Event) hookkit.Reply {
	// The client sends SIGTERM when a person says no, and when it exits.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP, os.Interrupt)
	defer stop()
	var granted rules.Decision
	hold := answer.Hold{Log: a.Log(event), Abstention: abstention, Patience: a.prompting.Patience()}
	before := standing(hold.Log)
	hold.OnRecord = func() {
		a.publish(hold.Log)
		announce(hold.Log, before, abstention)
	}
	hold.IsGranted = func() bool {
		if a.takeGrant(event, policy) && time.Now().Before(a.options.AutoUntil) {
			a.options.Waived = a.waived
			granted = a.load(event).Arbitrate(event, a.options)
		}
		return granted.Allow
	}
	settle := func(how string) {
		settled := a.Event(session.Settled, event)
		settled.Time, settled.Key, settled.Detail = time.Now().UTC(), abstention.Request.ID, how
		settled.Tick = session.Tick{} // now, and not when this hook began
		before := standing(hold.Log)
		a.Track(event, settled)
		announce(hold.Log, before, settled)
		// Otherwise the turn may be ending, and the recorder must have the last word.
		if how != session.ByLeaving {
			a.publish(hold.Log)
		}
	}
	switch ending, given := hold.Wait(ctx); ending {
	case answer.Answered:
		a.Record(event, journal.Record{Kind: journal.Answer, Reason: given.Describe(*abstention.Request)})
		if given.Allow {
			settle(session.ByAllow)
		} else {
			settle(session.ByDeny)
		}
		return given.Reply(event.Tool)
	case answer.Granted:
		a.Record(event, journal.Record{Kind: journal.Allow, Reason: granted.Reason})
		settle(session.ByGrant)
		return hookkit.Allow(granted.Reason)
	case answer.TimedOut:
		a.Record(event, journal.Record{Kind: journal.Deny, Reason: "nobody answered within " + hold.Patience.String()})
		settle(session.ByTimeout)
		return hookkit.Deny(nobodyIsThere)
	case answer.Overtaken:
		settle(session.ByDialog)
	case answer.Dropped:
		settle(session.ByLeaving)
	}
	return hookkit.Reply{}
}

func standing(log session.Log) outcome.Status {
	state, _ := log.Read()
	return state.Standing()
}

// announce adds to the history what an event that is now in the log has brought about.
func announce(log session.Log, before outcome.Status, event session.Event) {
	state, _ := log.Read()
	if event.Request != nil {
		_ = log.AnnounceRequest(event, &state)
	}
	_ = log.Announce(before, &state)
}

// publish brings the outcome files up to date, since no event of the client's tells the recorder of a hold.
func (a *arbiter) publish(log session.Log) {
	if state, err := log.Read(); err == nil && state.Outcome.Status.Unfinished() {
		_ = log.Publish(state.Recorded(), a.out)
	}
}
