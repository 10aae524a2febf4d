package session

import (
	"testing"
	"time"
)

func TestWaitingAddsUpPastTheKeptPhases(t *testing.T) {
	var s State
	at := time.Unix(1e9, 0)
	for range 100 {
		s.Apply(Event{Kind: Abstained, Time: at, Subject: "s", Request: &Request{ID: "r"}})
		s.Apply(Event{Kind: Settled, Time: at.Add(time.Second), Key: "r", Detail: ByDeny})
		at = at.Add(time.Minute)
	}
	if a := s.Account; a.Waited != 100*time.Second || a.Answers != 100 || a.Refusals != 100 || len(a.Phases) > 32 {
		t.Errorf("got %+v", a)
	}
}
