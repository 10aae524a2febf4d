package session

import (
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/run/process"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit"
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

func TestClientsThatShareANameAreOneRunEach(t *testing.T) {
	log := Log{Dir: state.Dir(t.TempDir()), Instance: "w"}
	for i := range 200 {
		event := Event{Kind: Blocked, Time: time.Unix(1e9+int64(i), 0), Client: process.ID{PID: 1 + i%2, Start: "0"}}
		if i < 2 {
			event.Kind = hookkit.SessionStart
		}
		if err := log.Append(event); err != nil {
			t.Fatal(err)
		}
	}
	runs, err := Runs(log.Dir, time.Time{})
	if err != nil || len(runs) != 2 || runs[0].Blocks != 99 || runs[1].Blocks != 99 {
		t.Errorf("got %d runs, %v", len(runs), err)
	}
}
