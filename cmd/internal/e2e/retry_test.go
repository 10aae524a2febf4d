//go:build e2e

package e2e

import (
	"regexp"
	"strings"
	"testing"
)

func (s *scene) wantOneSessionWithOnePrompt() {
	s.T.Helper()
	prompts := s.Run("", "sh", "-c",
		`cat ~/.claude/projects/*/*.jsonl | grep -c '"role":"user","content":"Do the task'`).Stdout
	sessions := s.Run("", "sh", "-c", "ls ~/.claude/projects/*/*.jsonl").Stdout
	if prompts != "1\n" || strings.Count(sessions, "\n") != 1 {
		s.T.Errorf("the prompt was sent %s times, in:\n%s", prompts, sessions)
	}
}

func TestRetriesResumeTheSession(t *testing.T) {
	for name, extra := range map[string][]string{
		"stdin":      {"-p", "--session-id", "7c1f1f0e-5c1b-4b57-9d0e-0123456789ab"},
		"a worktree": {"-p", "-w", "tree"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, fail(529), fail(429), bash("touch a"), say("Done."))
			s.Run("Do the task.", "hookgen", append(s.runArgs("--retries", "3", "--retry-delay", "10ms"), extra...)...).
				Want(0, "Done.")
			s.outcome().Want(0, `"attempts":3`)
			s.wantOneSessionWithOnePrompt()
		})
	}
}

func TestRetriesLeaveMaxTurns(t *testing.T) {
	s := newScene(t, bash("touch .git/a"))
	s.Hookgen(append(s.runArgs("--retries", "3"), "-p", "Do the task.", "--max-turns", "1")...).Want(4, "were refused")
	s.outcome().Want(4, `"attempts":1`)
}

func TestRetriesAndVerifyInATerminal(t *testing.T) {
	s := newScene(t, fail(529), say("First."), bash("touch ok"), say("Mended."))
	s.openRun("--retries", "1", "--retry-delay", "10ms", "--verify", "test -e ok", "--verify-retries", "1")
	s.wait("--json").Want(0, "Mended.", `"attempts":3`)
	s.wantOneSessionWithOnePrompt()
}

func TestResumeByHookgenAndByThePrintedCommand(t *testing.T) {
	s := newScene(t, say("First."), say("Second."), bash("touch a"), say("Third."))
	p := s.openRun("--exit-on-stop")
	p.await("the end of the run", func() bool { return s.Read("~/exit-code") != "" })
	printed := regexp.MustCompile(`claude .*--resume .*`).FindString(p.tmux("capture-pane", "-p", "-J").Stdout)
	if !strings.Contains(printed, "--settings") {
		printed += " --settings " + s.State("launch") + "/*/settings.json"
	}
	s.Run("", "sh", "-c", printed+" -p More.").Want(0, "Second.")
	s.Hookgen("status", "w").Want(0, "Second.")
	s.Hookgen("resume", "w", "--", "-p").Want(0, "Third.")
	s.outcome().Want(0, `"denied":0`, "Third.")
	s.wantOneSessionWithOnePrompt()
}
