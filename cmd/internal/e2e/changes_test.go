//go:build e2e

package e2e

import "testing"

func TestRunsThatMustChangeSomething(t *testing.T) {
	for name, test := range map[string]struct {
		command string
		extra   []string
		code    int
	}{
		"edit":              {command: "echo more >> notes.txt"},
		"read":              {command: "cat notes.txt", code: 23},
		"other worktree":    {command: "echo x > ../project-worker2/a", code: 23},
		"client's worktree": {command: "echo x > a", extra: []string{"--worktree", "fresh"}},
		"idle in worktree":  {command: "ls", extra: []string{"--worktree", "fresh"}, code: 23},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, bash(test.command), say("Done."))
			args := append(s.runArgs("--template", "unattended", "--require-changes"), "-p", "Do the task.")
			s.Hookgen(append(args, test.extra...)...).Want(test.code)
			s.outcome().Want(test.code)
		})
	}
}

func TestBlockedWriteInTerminalIsNoWork(t *testing.T) {
	s := newScene(t, bash("echo x > .claude/worktrees/w3/a"), say("Done."))
	p := s.openRun("--template", "unattended", "--require-changes", "--exit-on-stop")
	p.await("the end of the run", func() bool { return s.Read("~/exit-code") != "" })
	s.outcome().Want(23, "no_work")
	s.wantTold("role.other-worktree")
}
