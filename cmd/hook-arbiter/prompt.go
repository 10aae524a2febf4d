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
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules"
)

const nobodyIsThere = "Nobody is there to answer this request, so it is refused. Do not ask again. " +
	"Go on without it if you can; otherwise stop, and say what you need."

// prompt deals with a request that is not approved, as --on-prompt says.
func (a *arbiter) prompt(event *hookkit.Event, policy *rules.Policy, left journal.Record) hookkit.Reply {
	abstention := a.Decision(session.Abstained, event, left)
	request := session.NewRequest(event.Tool, hookenv.Subject(event.Tool), left.Reason)
	switch {
	case !a.prompting.IsSet():
		if session.Attended() {
			abstention.Request = request
		}
		a.Track(event, abstention)
		return hookkit.Reply{}
	case a.prompting.Patience() == 0:
		_ = a.yield(event, policy)       // another hook may yet allow it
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
	hold.OnRecord = func() { a.publish(hold.Log) }
	hold.IsGranted = func() bool {
		if a.takeGrant(event, policy) && time.Now().Before(a.options.AutoUntil) {
			a.options.Waived = a.waived
			granted = a.decide(event, a.load(event))
		}
		return granted.Allow
	}
	var reply hookkit.Reply
	var record journal.Record
	how := session.ByLeaving
	switch ending, given := hold.Wait(ctx); ending {
	case answer.Answered:
		record = journal.Record{Kind: journal.Answer, Reason: given.Describe(*abstention.Request)}
		if how, reply = session.ByDeny, given.Reply(event.Tool); given.Allow {
			how = session.ByAllow
		}
	case answer.Granted:
		record = journal.Record{Kind: journal.Allow, Reason: granted.Reason}
		how, reply = session.ByGrant, hookkit.Allow(granted.Reason)
	case answer.TimedOut:
		record = journal.Record{Kind: journal.Deny, Reason: "nobody answered within " + hold.Patience.String()}
		how, reply = session.ByTimeout, hookkit.Deny(nobodyIsThere)
	case answer.Overtaken:
		how = session.ByDialog
	case answer.Dropped:
	}
	settled := a.Decision(session.Settled, event, record)
	settled.Time, settled.Key, settled.Detail = time.Now().UTC(), abstention.Request.ID, how
	settled.Tick = session.Tick{} // now, and not when this hook began
	a.Track(event, settled)
	// Otherwise the turn may be ending, and the recorder must have the last word.
	if how != session.ByLeaving {
		a.publish(hold.Log)
	}
	return reply
}

// publish brings the outcome files up to date, since no event of the client's tells the recorder of a hold.
func (a *arbiter) publish(log session.Log) {
	if state, err := log.Read(); err == nil && state.Outcome.Status.Unfinished() {
		_ = log.Publish(state.Recorded(), a.out)
	}
}
