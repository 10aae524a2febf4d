package session_test

import (
	"strconv"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit"
)

func event(kind session.Kind, prompt string, status outcome.Status) session.Event {
	report := outcome.Outcome{SessionID: "s", PromptID: prompt, Event: string(kind), Status: status}
	return session.Event{Kind: kind, Report: report}
}

func TestEventsBecomeStatuses(t *testing.T) {
	first, second := event(hookkit.UserPromptSubmit, "1", ""), event(hookkit.UserPromptSubmit, "2", "")
	stop, end := event(hookkit.Stop, "1", outcome.Completed), event(hookkit.SessionEnd, "1", "")
	subagentStop, asked, shown := stop, event(session.Abstained, "1", ""), event(hookkit.Notification, "1", "")
	subagentStop.Subagent, asked.Request, shown.Detail = true, &session.Request{Tool: "Bash"}, "permission_prompt"
	tool := event(hookkit.PostToolUse, "1", "")
	for name, c := range map[string]struct {
		events []session.Event
		want   outcome.Status
	}{
		"a turn ends":            {[]session.Event{first, stop, end}, outcome.Completed},
		"no Stop":                {[]session.Event{first, end}, outcome.Interrupted},
		"a subagent's Stop":      {[]session.Event{first, subagentStop}, outcome.Running},
		"a late Stop":            {[]session.Event{first, second, stop}, outcome.Running},
		"a repeated prompt":      {[]session.Event{first, stop, first}, outcome.Completed},
		"work after a Stop":      {[]session.Event{first, stop, tool}, outcome.Running},
		"a dialog":               {[]session.Event{first, asked, shown}, outcome.Waiting},
		"a dialog gets answered": {[]session.Event{first, asked, shown, tool}, outcome.Running},
	} {
		var s session.State
		for i, e := range c.events {
			e.Time = time.Unix(int64(i), 0)
			e.Report.RecordedAt = e.Time
			s.Apply(e)
		}
		if got := s.Recorded().Status; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestALongLogCountsEachBlockOnce(t *testing.T) {
	const blocks = 100
	log := session.Log{Dir: state.Dir(t.TempDir()), Instance: "../a/b"}
	for i := range 2 * blocks {
		e := event(session.Blocked, "1", "")
		e.Key, e.Time = strconv.Itoa(i/2), time.Unix(int64(i), 0)
		if err := log.Append(e); err != nil {
			t.Fatal(err)
		}
	}
	all, err := session.All(log.Dir)
	if err != nil || len(all) != 1 || all[0].Blocks != blocks || all[0].Outcome.Instance != log.Instance {
		t.Errorf("got %+v, %v", all, err)
	}
}
