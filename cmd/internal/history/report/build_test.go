package report

import (
	"testing"

	"example.com/hookkit/cmd/internal/run/launch"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
)

func TestARunResumedWithNoPromptKeepsItsTask(t *testing.T) {
	b := builder{named: map[string][]int{}}
	for i, run := range []struct{ session, prompt, want string }{
		{"a", "Fix it", "Fix it"},
		{"a", launch.ContinuePrompt, "Fix it"},
		{"a", "Test it", "Test it"},
		{"b", launch.ContinuePrompt, launch.ContinuePrompt},
	} {
		b.addRun(&session.Story{State: session.State{
			Outcome: outcome.Outcome{Instance: "w", SessionID: run.session}, Account: session.Account{Task: run.prompt},
		}})
		if got := b.Runs[i].Task; got != run.want {
			t.Errorf("run %d has the task %q, want %q", i, got, run.want)
		}
	}
}
