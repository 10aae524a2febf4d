//go:build bench

package bench

import (
	"fmt"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/hookkit"
)

// fleetOf returns a machine after so many runs, four to a name, each with a block and a changed file.
func fleetOf(t *testing.T, runs int) *testbed.Bed {
	bed := testbed.New(t)
	dir, transcript := state.Dir(bed.State("")), testbed.Root("fixtures", "transcripts", "transcript.jsonl")
	for i := range runs {
		log, run := session.Log{Dir: dir, Instance: fmt.Sprint("w", i/4)}, session.Run{ID: fmt.Sprint("run", i)}
		happen := func(kind session.Kind, status outcome.Status) {
			said := outcome.Outcome{Status: status, Instance: log.Instance, TranscriptPath: transcript}
			event := session.Event{Kind: kind, Time: time.Now(), Run: run, Report: said, Task: "Fix the build"}
			switch kind {
			case session.Blocked:
				event.Entry = &journal.Record{Kind: journal.Block, Rule: "git.force-push", Command: "git push -f"}
			case session.Closed:
				event.Result = []byte(`{"version":1,"changes":{"files":[{"path":"src/main.go","change":"modified"}]}}`)
			}
			bed.Must(log.Append(event))
		}
		happen(session.Launched, "")
		for _, kind := range []session.Kind{hookkit.SessionStart, hookkit.UserPromptSubmit, session.Blocked} {
			happen(kind, "")
		}
		happen(session.Closed, outcome.Completed)
	}
	bed.Hookgen("report", "--json").Want(0, fmt.Sprintf(`"totals":{"runs":%d,`, runs))
	return bed
}

func TestReport(t *testing.T) {
	var trials []trial
	for _, runs := range []int{1000, 10_000} {
		trials = append(trials, trial{
			name: fmt.Sprintf("`hookgen report --json`, %d runs", runs), bed: fleetOf(t, runs),
			argv: []string{"hookgen", "report", "--json"}, input: always(""),
		})
	}
	table(5, trials[0], trials[1:]...)
}
