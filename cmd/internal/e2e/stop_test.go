//go:build e2e

package e2e

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"example.com/hookkit/hookkit/host/proc"
)

func TestReasons(t *testing.T) {
	const watch, denyTouch = "--stall-timeout=6s", `{"permissions": {"deny": ["Bash(touch:*)"]}}`
	subtask := use("Agent", `{"description": "Subtask", "prompt": "Do it.", "run_in_background": false}`)
	for name, test := range map[string]struct {
		steps        []step
		flags, extra []string
		code         int
		holds        string
	}{
		"max turns": {[]step{bash("true")}, nil, []string{"--max-turns=2", "--max-budget-usd=5"}, 4, "max_turns"},
		"budget": {
			[]step{bash("true")}, nil, []string{"--max-turns=9", "--max-budget-usd=0.0001"}, 4, "max_budget",
		},
		"refused call":  {[]step{bash("touch a"), hang}, []string{watch, "--inline", denyTouch}, nil, 124, "stalled"},
		"hung subagent": {[]step{subtask}, []string{watch}, nil, 124, "stalled"},
		"long call":     {[]step{bash("sleep 9"), say("Done.")}, []string{watch}, nil, 0, "Done."},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, test.steps...)
			s.api.subagent = []step{hang}
			args := append(s.runArgs(append(test.flags, "--timeout=60s")...), "--output-format=json", "Do the task.")
			s.Hookgen(append(args, test.extra...)...).Want(test.code)
			s.outcome().Want(test.code, test.holds)
		})
	}
}

func TestNohupRunIsReaped(t *testing.T) {
	const work = "sleep 60 >/dev/null 2>&1 & echo $! >left; until test -e go; do sleep 0.1; done"
	s := newScene(t, bash("sh work.sh"), say("Done."))
	s.Write("work.sh", work)
	args := append(s.runArgs("--reap", "--timeout=60s", "--inline", allowBash), "-p", "Do the task.")
	run := s.Command("sh", append([]string{"-c", `trap '' HUP; exec hookgen "$@"`, "sh"}, args...)...)
	run.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	s.Must(run.Start())
	eventually(func() bool { return s.Read("left") != "" })
	pid, err := strconv.Atoi(strings.TrimSpace(s.Read("left")))
	s.Must(err)
	left := proc.Identify(pid)
	s.Must(syscall.Kill(-run.Process.Pid, syscall.SIGHUP))
	s.Write("go", "")
	if err := run.Wait(); err != nil || !left.Dead() {
		t.Errorf("run ended with %v, and what it left has ended: %v", err, left.Dead())
	}
}

func (p *pane) wantEnd(code int, holds ...string) {
	p.T.Helper()
	p.await("the end of the run", func() bool { return p.Read("~/exit-code") == strconv.Itoa(code)+"\n" })
	p.outcome().Want(code, holds...)
}

func TestStopAtADialog(t *testing.T) {
	s := newScene(t, bash("touch .git/a"))
	p := s.openRun("--stall-timeout=1m")
	p.awaitText("Do you want to proceed?")
	s.Hookgen("stop", "w").Want(0)
	p.wantEnd(4, `"reason":"stopped"`)
}

func TestADialogIsNoStall(t *testing.T) {
	newScene(t, bash("touch .git/a")).
		openRun("--stall-timeout=6s", "--timeout=20s").wantEnd(124, "deadline", "touch .git/a")
}

func TestStallInATerminal(t *testing.T) {
	newScene(t, hang).openRun("--stall-timeout=3s").wantEnd(124, "stalled")
}

func TestTrustDialogIsNamed(t *testing.T) {
	s := newScene(t, say("Done."))
	s.Write("~/elsewhere/file", "")
	argv := []string{"sh", "-c", `cd ~/elsewhere && exec hookgen "$@"`, "sh"}
	p := s.open(append(argv, s.runArgs("--start-timeout=10s")...)...)
	p.awaitText("trust this folder")
	s.Hookgen("status", "w").Want(21, "does not trust")
	p.wantEnd(21, "folder-trust dialog")
}
