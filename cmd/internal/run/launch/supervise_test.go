package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// begunRun returns the record of a run under -p whose turn has begun.
func begunRun(t *testing.T) *Record {
	t.Helper()
	record := NewRecord(session.Log{Dir: state.Dir(t.TempDir()), Instance: "w"}, session.Run{Print: true})
	must(t, record.Open())
	fire(t, record, hookkit.UserPromptSubmit, "")
	return record
}

func fire(t *testing.T, record *Record, kind session.Kind, status outcome.Status) {
	t.Helper()
	report := outcome.Outcome{Event: string(kind), Status: status, SessionID: "s"}
	must(t, record.Log.Append(session.Event{Kind: kind, Time: time.Now(), Run: record.Run, Report: report}))
}

func TestOnlySilenceCountsAsAStall(t *testing.T) {
	for name, c := range map[string]struct {
		status            outcome.Status
		openCall, appends string
		hasTerminal       bool
		stalls            bool
	}{
		"silence":         {status: outcome.Running, stalls: true},
		"a long call":     {status: outcome.Running, openCall: "t2"},
		"a refused call":  {status: outcome.Running, openCall: "t1", stalls: true},
		"a long answer":   {status: outcome.Running, appends: "\n"},
		"background work": {status: outcome.Background},
		"a question":      {status: outcome.Waiting},
		"an idle prompt":  {status: outcome.Completed, hasTerminal: true},
		"no exit with -p": {status: outcome.Completed, stalls: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			path, text := filepath.Join(t.TempDir(), "t.jsonl"), `{"tool_use_id":"t1"}`+"\n"
			s := session.State{OpenCalls: strings.Fields(c.openCall), Run: session.Run{Print: !c.hasTerminal}}
			view := session.View{Outcome: outcome.Outcome{Status: c.status, TranscriptPath: path}}
			var watch stallWatch
			must(t, os.WriteFile(path, []byte(text), 0o600))
			watch.quietFor(s, view, 1)
			time.Sleep(time.Hour)
			must(t, os.WriteFile(path, []byte(text+c.appends), 0o600))
			if quiet := watch.quietFor(s, view, 1); (quiet == time.Hour) != c.stalls {
				t.Errorf("%s: quiet for %v", name, quiet)
			}
		})
	}
}

func TestATimeoutKeepsThePendingQuestion(t *testing.T) {
	view := session.View{Outcome: outcome.Outcome{Status: outcome.Waiting, Message: "May I go on?"}}
	got := new(supervisor).timedOut(view, outcome.Deadline, "Too late.")
	if got.Status != outcome.Timeout || got.Message != "Too late. It was waiting for an answer to: May I go on?" {
		t.Errorf("got %+v", got)
	}
}

func TestAFailureHookMayOutliveTheClientForAWhile(t *testing.T) {
	for delay, want := range map[time.Duration]outcome.Status{
		lateHook / 2: outcome.RateLimited, 2 * lateHook: outcome.Running,
	} {
		synctest.Test(t, func(t *testing.T) {
			s := supervisor{record: begunRun(t)}
			hook := time.AfterFunc(delay, func() { fire(t, s.record, hookkit.StopFailure, outcome.RateLimited) })
			defer hook.Stop()
			if got := s.awaitFailure().Status; got != want {
				t.Errorf("after %v: got %s", delay, got)
			}
		})
	}
}

func TestALiveRunHoldsItsName(t *testing.T) {
	first := begunRun(t)
	second := NewRecord(first.Log, session.Run{})
	if err := second.Open(); err == nil {
		t.Error("two runs have one name")
	}
	must(t, first.Close(outcome.Outcome{Status: outcome.Completed}, ""))
	must(t, second.Open())
}

func TestWhichOutcomesGetAnotherAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := func(d time.Duration) time.Time { return time.Now().Add(d) }
		for name, c := range map[string]struct {
			last    outcome.Outcome
			retried int
			want    time.Time
		}{
			"an overload":    {outcome.Outcome{Status: outcome.Retryable}, 0, in(time.Minute)},
			"its third time": {outcome.Outcome{Status: outcome.Retryable}, 2, in(4 * time.Minute)},
			"its ninth time": {outcome.Outcome{Status: outcome.Retryable}, 8, in(15 * time.Minute)},
			"the last one":   {outcome.Outcome{Status: outcome.Retryable}, 9, time.Time{}},
			"a near reset":   {outcome.Outcome{Status: outcome.RateLimited, ResetsAt: in(time.Hour)}, 0, in(time.Hour)},
			"a far reset":    {outcome.Outcome{Status: outcome.RateLimited, ResetsAt: in(3 * time.Hour)}, 0, time.Time{}},
			"a failure":      {outcome.Outcome{Status: outcome.Failed}, 0, time.Time{}},
		} {
			job := Job{Record: begunRun(t), Retries: Retries{9, time.Minute, 2 * time.Hour}, Warn: func(string) {}}
			job.last, job.retried, job.last.SessionID = c.last, c.retried, "s"
			var got time.Time
			if next := job.nextTurn(); next != nil {
				got = next.at
			}
			if !got.Equal(c.want) {
				t.Errorf("%s: the next attempt is at %v", name, got)
			}
		}
	})
}

func TestTheTimeoutEndsAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		job := Job{Record: begunRun(t), Limits: Limits{Timeout: time.Hour}, started: time.Now()}
		if !job.pause(turn{at: time.Now().Add(time.Minute)}) || time.Since(job.started).Round(time.Second) != time.Minute {
			t.Errorf("a short pause took %v, and gave %+v", time.Since(job.started), job.last)
		}
		if job.pause(turn{at: time.Now().Add(2 * time.Hour)}) || time.Since(job.started) != time.Hour {
			t.Errorf("a long pause ended after %v", time.Since(job.started))
		}
		if job.last.Status != outcome.Timeout || job.last.Reason != outcome.Deadline {
			t.Errorf("got %+v", job.last)
		}
	})
}
