//go:build e2e

package e2e

import (
	"math"
	"testing"

	"github.com/tidwall/gjson"
)

func TestReportCountsSubagents(t *testing.T) {
	const tokensPerAnswer = 110
	s := newScene(t, use("Agent", `{"description": "Subtask", "prompt": "Do it.", "run_in_background": false}`),
		say("Done."))
	s.api.subagent = []step{bash("echo x > new.txt"), say("Subtask finished.")}
	args := append(s.runArgs("--template", "unattended"), "-p", "Do the task.\nIn full.", "--output-format", "json")
	billed := gjson.Get(s.Hookgen(args...).Want(0).Stdout, "total_cost_usd").Float()
	s.Hookgen("status", "--json", "w").Want(0, `"tokens":440`)
	s.Hookgen("resume", "w").Want(0)

	runs := gjson.Get(s.Hookgen("report", "--json").Want(0).Stdout, "runs").Array()
	if len(runs) != 2 || billed == 0 {
		t.Fatalf("the client billed %v, and the runs are %v", billed, runs)
	}
	for i, answers := range []int64{4, 1} {
		cost := billed / 4 * float64(answers)
		if runs[i].Get("tokens").Int() != answers*tokensPerAnswer ||
			math.Abs(runs[i].Get("cost_usd").Float()-cost) > 1e-9 {
			t.Errorf("want %d answers for $%v, got %s", answers, cost, runs[i])
		}
	}
	if got := runs[0].Get("[task,files_changed]").Raw; got != `["Do the task.",["new.txt"]]` {
		t.Errorf("the first run has %s", got)
	}
}
