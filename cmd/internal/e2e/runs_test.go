//go:build e2e

package e2e

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/testbed"
)

var (
	hang = step{hangs: true}
	// A Stop hook that takes its time, and makes the turn go on once.
	blocksOnce = `{"hooks": {"Stop": [{"hooks": [{"type": "command",
		"command": "sleep 1; test -e went-on || { touch went-on; echo More. >&2; exit 2; }"}]}]}}`
)

func inBackground(command string) step {
	return use("Bash", `{"command": "`+command+`", "run_in_background": true}`)
}

// runArgs returns the arguments of hookgen run for the instance w. The client's follow.
func (s *scene) runArgs(flags ...string) []string {
	run := []string{"run", "--instance", "w", "--outcome", s.Path("~/outcome.json"), "--auto-yes", "5m"}
	return append(append(run, flags...), "--", "claude")
}

func TestPrintRuns(t *testing.T) {
	for name, test := range map[string]struct {
		steps        []step
		flags, extra []string
		code         int
		holds        string
	}{
		"normal end": {steps: []step{bash("touch a"), say("Done.")}, holds: `"message":"Done."`},
		"429":        {steps: []step{fail(429)}, code: 2, holds: `"error":"rate_limit"`},
		"529":        {steps: []step{fail(529)}, code: 3, holds: "retryable"},
		"401":        {steps: []step{fail(401)}, code: 1, holds: "authentication_failed"},
		"max turns": {
			steps: []step{bash("touch a")}, extra: []string{"--max-turns", "2"}, code: 4, holds: "interrupted",
		},
		"timeout": {steps: []step{hang}, flags: []string{"--timeout", "4s"}, code: 124, holds: "timeout"},
		"blocking Stop hook": {
			steps: []step{say("First."), fail(529)}, flags: []string{"--inline", blocksOnce}, code: 3,
			holds: "retryable",
		},
		"background work": {
			steps: []step{inBackground("sleep 2"), say("Waiting."), say("All done.")}, holds: "All done.",
		},
		"refused request": {steps: []step{bash("touch .git/a"), say("Done.")}, holds: `"denied":1`},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, test.steps...)
			s.Hookgen(append(append(s.runArgs(test.flags...), "-p", "Do the task."), test.extra...)...).Want(test.code)
			s.outcome().Want(test.code, test.holds)
			s.Hookgen("status", "w").Want(test.code)
		})
	}
}

func TestSubagentsErrorIsNotTheRuns(t *testing.T) {
	s := newScene(t, use("Agent", `{"description": "Subtask", "prompt": "Do it.", "run_in_background": false}`),
		say("Done."))
	s.api.subagent = []step{fail(429)}
	s.Hookgen(append(s.runArgs(), "-p", "Do the task.")...).Want(0, "Done.")
	s.wantTold("429")
}

func TestSignals(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newScene(t, hang)
			run := s.Command("hookgen", append(s.runArgs(), "-p", "Do the task.")...)
			s.Must(run.Start())
			if !eventually(s.api.asked) {
				t.Error("the client never asked the model")
			}
			target := run.Process.Pid
			state, _ := (session.Log{Dir: state.Dir(s.State("")), Instance: "w"}).Read()
			if signal == syscall.SIGKILL && state.Client.PID > 0 {
				target = state.Client.PID
			}
			s.Must(syscall.Kill(target, signal))
			if _ = run.Wait(); run.ProcessState.ExitCode() != 4 {
				t.Errorf("run ended with %v", run.ProcessState)
			}
			s.outcome().Want(4, "interrupted")
		})
	}
}

func (s *scene) openRun(flags ...string) *pane {
	return s.open(append(append([]string{"hookgen"}, s.runArgs(flags...)...), "Do the task.")...)
}

func (s *scene) wait(flags ...string) testbed.Result {
	return s.Hookgen(append([]string{"wait", "w", "--timeout", "90s", "--grace", "5s"}, flags...)...)
}

func TestExitOnStop(t *testing.T) {
	for name, test := range map[string]struct {
		steps []step
		flags []string
		last  string
	}{
		"blocking Stop hook": {[]step{say("First."), say("Second.")}, []string{"--inline", blocksOnce}, "Second."},
		"background work":    {[]step{inBackground("sleep 2"), say("Waiting."), say("All done.")}, nil, "All done."},
		"dev server": {
			[]step{inBackground("sleep 60"), say("Serving.")}, []string{"--background", "ignore"}, "Serving.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, test.steps...)
			p := s.openRun(append(test.flags, "--exit-on-stop")...)
			p.await("the end of the run", func() bool { return s.Read("~/exit-code") != "" })
			if code := s.Read("~/exit-code"); code != "0\n" {
				t.Errorf("run exited %s", code)
			}
			s.outcome().Want(0, test.last)
		})
	}
}

func TestDialogIsWaiting(t *testing.T) {
	s := newScene(t, bash("touch .git/a"), say("Done."))
	p := s.openRun()
	s.wait().Want(10, "touch .git/a", "Claude Code protects")
	p.awaitText("Do you want to proceed?")
	p.await("the answer to be taken", func() bool {
		p.tmux("send-keys", "Enter")
		return !strings.Contains(p.screen(), "Do you want to proceed?")
	})
	s.wait("--on-prompt", "wait").Want(0)
}

func TestQuestionIsWaitingUntilEscape(t *testing.T) {
	s := newScene(t, whichDatabase, say("Done."))
	p := s.openRun()
	s.wait().Want(10, "Which database?", "SQLite: Embedded")
	p.awaitText("Embedded")
	p.await("the question to close", func() bool {
		p.tmux("send-keys", "Escape")
		return s.Hookgen("status", "w").Code != 10
	})
	s.wait("--on-prompt", "wait").Want(4)
}

func TestClearKeepsTheInstance(t *testing.T) {
	s := newScene(t, say("First."), bash("hookgen whoami --json > who.json"), say("Second."))
	p := s.openRun()
	session := func(result testbed.Result) string { return gjson.Get(result.Stdout, "session_id").Str }
	first := session(s.wait("--json").Want(0, "First."))
	p.enter("/clear")
	p.await("a new session", func() bool { return session(s.Hookgen("status", "w", "--json")) != first })
	s.Hookgen("status", "w").Want(0)
	p.enter("Go on.")
	p.awaitText("Second.")
	second := session(s.wait("--json").Want(0, "Second."))
	if who := s.Read("who.json"); !strings.Contains(who, second+".jsonl") {
		t.Errorf("whoami did not follow /clear to %s: %s", second, who)
	}
	s.Hookgen("status", "--json").Want(0, `"tokens":220`)
}

func TestRetryScript(t *testing.T) {
	s := newScene(t, fail(529), say("Done."))
	s.With("PAUSE=0").Run("", testbed.Root("scripts", "run-with-retry.sh"), "--fix it").Want(0, "trying again", "Done.")
}

func TestFleetScript(t *testing.T) {
	s := newScene(t, say("Done.")).confinable()
	tasks := s.Write("~/tasks.txt", "Fix the build; it's $(touch oops);\nWrite the docs\n")
	s.Run("", testbed.Root("scripts", "fleet.sh"), tasks).Want(0, "w1: completed", "w2: completed")
	s.Hookgen("status", "w2").Want(0, "project-w2")
	if _, err := os.Stat(s.Path("../project-w1/oops")); err == nil {
		t.Error("a task's text ran as code")
	}
}
