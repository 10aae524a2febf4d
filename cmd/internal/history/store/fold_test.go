package store

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/host/proc"
)

func told(t *testing.T, dir state.Dir) string {
	t.Helper()
	var all []string
	must(t, (&Stream{Dir: dir}).Read(func(events []Event) error {
		for _, event := range events {
			all = append(all, event.Rule+event.Status)
		}
		return nil
	}))
	return strings.Join(all, " ")
}

func TestTheHistoryIsTheSameWheneverItIsFolded(t *testing.T) {
	for seed := range uint64(4) {
		log, random := session.Log{Dir: state.Dir(t.TempDir()), Instance: "w"}, rand.New(rand.NewPCG(seed, 0))
		var want []string
		for turn := range 20 {
			id := strconv.Itoa(turn)
			want = append(want, "running", "rule"+id, "completed")
			// Two entries may deliver one Stop.
			for _, kind := range []session.Kind{hookkit.UserPromptSubmit, session.Blocked, hookkit.Stop, hookkit.Stop} {
				event := session.Event{Kind: kind, Time: time.Now(), Key: id, Report: outcome.Outcome{PromptID: id}}
				switch kind {
				case session.Blocked:
					event.Entry = &journal.Record{Kind: journal.Block, Rule: "rule" + id}
				case hookkit.Stop:
					event.Report.Status = outcome.Completed
				}
				if must(t, log.Append(event)); random.IntN(16) < int(seed) {
					told(t, log.Dir)
				}
			}
		}
		if got := told(t, log.Dir); got != strings.Join(want, " ") {
			t.Errorf("seed %d: got %s", seed, got)
		}
		if runs, err := Runs(log.Dir, time.Time{}, nil); err != nil || len(runs) != 1 || len(runs[0].Blocks) != 20 {
			t.Errorf("seed %d: got %d runs, %v", seed, len(runs), err)
		}
	}
}

func TestASlowHookDoesNotHaveTheLastWord(t *testing.T) {
	log := session.Log{Dir: state.Dir(t.TempDir()), Instance: "w"}
	happen := func(began time.Duration, event session.Event) {
		event.Time, event.Tick = time.Now(), session.Tick{Boot: "a", Uptime: began}
		must(t, log.Append(event))
		told(t, log.Dir)
	}
	happen(1, session.Event{Kind: hookkit.UserPromptSubmit})
	happen(3, session.Event{Kind: hookkit.Stop, Report: outcome.Outcome{Status: outcome.Completed}})
	happen(2, session.Event{Kind: session.Abstained, Subject: "s", Request: &session.Request{}})
	if got := told(t, log.Dir); got != "running completed" {
		t.Errorf("got %s", got)
	}
}

func TestClientsThatShareANameAreOneRunEach(t *testing.T) {
	log, now := session.Log{Dir: state.Dir(t.TempDir()), Instance: "w"}, time.Now()
	for i := range 200 {
		event := session.Event{Kind: session.Blocked, Time: now.Add(time.Duration(i))}
		if event.Client = (proc.ID{PID: 1 + i%2, Start: "0"}); i < 2 {
			event.Kind = hookkit.SessionStart
		}
		must(t, log.Append(event))
	}
	runs, err := Runs(log.Dir, time.Time{}, nil)
	if err != nil || len(runs) != 2 || runs[0].State.Blocks != 99 || runs[1].State.Blocks != 99 {
		t.Errorf("got %d runs, %v", len(runs), err)
	}
}
