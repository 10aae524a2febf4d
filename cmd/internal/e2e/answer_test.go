//go:build e2e

package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

var whichDatabase = use("AskUserQuestion", `{"questions": [{"question": "Which database?", "header": "Database",
	"multiSelect": false,
	"options": [{"label": "SQLite", "description": "Embedded"}, {"label": "Postgres", "description": "Server"}]}]}`)

// awaitHeld waits until the instance w holds a request that mentions a text.
func (s *scene) awaitHeld(text string) {
	s.T.Helper()
	var status string
	if !eventually(func() bool {
		status = s.Hookgen("status", "w", "--json").Stdout
		return gjson.Get(status, "request.id").Exists() && strings.Contains(gjson.Get(status, "request").Raw, text)
	}) {
		s.T.Fatalf("no request about %q was held: %s\n%s", text, status, s.api.told())
	}
}

func (s *scene) wantMade(name string, made bool) {
	s.T.Helper()
	if _, err := os.Stat(s.Path(name)); made != (err == nil) {
		s.T.Errorf("%s should exist: %v, but: %v", name, made, err)
	}
}

func TestAnswerUnderPrint(t *testing.T) {
	s := newScene(t, bash("touch a"), bash("touch b"), bash("touch c"), say("Done."))
	run := s.Command("hookgen", "run", "--instance", "w", "--on-prompt", "wait", "--timeout", "2m",
		"--outcome", s.Path("~/outcome.json"), "--", "claude", "--permission-mode", "default", "-p", "Do the task.")
	s.Must(run.Start())
	s.awaitHeld("touch a")
	if !eventually(func() bool { return s.outcome().Code == 10 }) {
		t.Error("the outcome file never said waiting")
	}
	s.Hookgen("answer", "w", "--allow").Want(0)
	s.awaitHeld("touch b")
	s.Hookgen("answer", "w", "--deny", "Leave b alone").Want(0)
	s.awaitHeld("touch c")
	s.Hookgen("grant").Want(0)
	s.Must(run.Wait())
	s.wantMade("a", true)
	s.wantMade("b", false)
	s.wantMade("c", true)
	s.wantTold("Leave b alone")
	s.Hookgen("status", "w", "--json").Want(0, `"denied":1`)
}

func TestAnswerNeverComes(t *testing.T) {
	s := newScene(t, bash("touch .git/a"), say("Done."))
	// This is longer than the hook's usual timeout and its watchdog.
	s.Hookgen(append(s.runArgs("--prompt-timeout", "11s"), "-p", "Do the task.")...).Want(0)
	s.wantTold("Nobody is there")
	s.outcome().Want(0, `"denied":1`)
}

func TestAnswerRacesTheDialog(t *testing.T) {
	s := newScene(t, whichDatabase, bash("touch .git/a; until test -e go-on; do sleep 0.1; done"), say("Done."))
	p := s.openRun("--on-prompt", "wait")
	s.awaitHeld("Which database?")
	p.awaitText("Embedded")
	s.Hookgen("answer", "w", "2").Want(0)
	s.awaitHeld("touch .git/a")
	s.wantTold("Postgres")
	p.awaitText("Do you want to proceed?")
	p.await("the answer to be taken", func() bool {
		p.tmux("send-keys", "Enter")
		return !strings.Contains(p.screen(), "Do you want to proceed?")
	})
	p.await("the hold to end", func() bool { left, _ := os.ReadDir(s.State("requests")); return len(left) == 0 })
	s.Hookgen("answer", "w", "--deny", "Too late").Want(1)
	s.Write("go-on", "")
	s.wait().Want(0)
}

func TestAnswerPlan(t *testing.T) {
	plan := use("ExitPlanMode", `{}`)
	// The first call fails and names the plan's file, which is written while the question waits.
	s := newScene(t, use("ExitPlanMode", `{"plan": "None yet"}`), whichDatabase, plan, plan, say("Done."))
	s.Bed = s.With("ENABLE_TOOL_SEARCH=false")
	p := s.open("hookgen", "run", "--instance", "w", "--on-prompt", "wait", "--",
		"claude", "--permission-mode", "plan", "Plan it.")
	s.awaitHeld("Which database?")
	s.Write(regexp.MustCompile(`/\S+/plans/\S+\.md`).FindString(s.api.told()), "# Add a cache\n")
	s.Hookgen("answer", "w", "--text", "Flat files").Want(0)
	s.awaitHeld("Add a cache")
	s.wantTold("Flat files")
	s.Hookgen("answer", "w", "--deny", "Add tests too").Want(0)
	s.awaitHeld("ExitPlanMode")
	s.Hookgen("answer", "w", "--allow").Want(0)
	p.awaitText("Done.")
	s.wantTold("Add tests too")
	s.wantTold("approved")
}

func TestAnswerHidesNoSubagentsDialog(t *testing.T) {
	s := newScene(t, use("Agent", `{"description": "Subtask", "prompt": "Do it.", "run_in_background": true}`),
		say("Started."))
	s.api.subagent = []step{bash("touch .git/a"), bash("touch .git/b"), say("Subtask finished.")}
	p := s.openRun("--on-prompt", "wait")
	s.awaitHeld("touch .git/a")
	s.Hookgen("answer", "w", "--allow").Want(0)
	p.awaitText("Do you want to proceed?")
	s.wantMade(".git/a", true)
	s.wait().Want(10, "touch .git/b")
}
