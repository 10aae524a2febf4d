package session

import (
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/run/process"
)

// How a held request was settled. It is the Detail of a Settled event, whose Key is the request's id.
const (
	ByAllow   = "allow"
	ByDeny    = "deny"
	ByGrant   = "grant"
	ByTimeout = "timeout"
	ByDialog  = "dialog"
	// ByLeaving hands it back to the client, which goes on showing its dialog if it has one.
	ByLeaving = "leaving"
)

func (s *State) settleRequest(e Event) {
	s.Waits = slices.Clone(s.Waits)
	if i := slices.IndexFunc(s.Waits, func(wait Request) bool { return wait.ID == e.Key }); i >= 0 {
		if s.Waits[i].letGo(); e.Detail != ByLeaving || s.Waits[i].Headless {
			s.Waits = slices.Delete(s.Waits, i, i+1)
		}
	}
	switch e.Detail {
	case ByDeny, ByTimeout:
		s.Outcome.Denied++
	case ByGrant:
		s.Approvals++
	}
	if e.isAnswer() {
		s.Answered = remember(s.Answered, e.Key)
	}
}

// isAnswer reports whether a person has settled a held request from outside.
func (e Event) isAnswer() bool {
	return e.Kind == Settled && (e.Detail == ByAllow || e.Detail == ByDeny)
}

func (r *Request) letGo() { r.ID, r.Holder, r.Subagent = "", process.ID{}, false }

// AnsweredAt reports whether the client has gone back to work since the request, as after a person's answer.
func (r Request) AnsweredAt(client ClientFile) bool {
	mayHaveNoDialog := r.Headless || r.Subagent
	changedSince := time.UnixMilli(client.StatusUpdatedAt).After(r.Since.Add(time.Second))
	return !mayHaveNoDialog && client.Status == "busy" && changedSince
}

// openRequests returns those that still need a person: the held ones, and then those with only a dialog.
func (s *State) openRequests(client ClientFile, now time.Time) []Request {
	var held, dialogs []Request
	for _, wait := range s.Waits {
		if wait.Holder.Dead() {
			wait.letGo()
		}
		mayBeShowing := wait.Confirmed || client.Status == "waiting" || now.Sub(wait.Since) < unconfirmedWait
		switch {
		case wait.AnsweredAt(client):
		case wait.ID != "":
			held = append(held, wait)
		case !wait.Headless && mayBeShowing:
			dialogs = append(dialogs, wait)
		}
	}
	return append(held, dialogs...)
}
