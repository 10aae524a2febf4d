//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

func TestForcePushIsBlocked(t *testing.T) {
	s := newScene(t, bash(forcePush), say("Done."))
	overwritten := s.diverge()
	s.print("--inline", allowBash)
	if overwritten() {
		t.Error("the push went through")
	}
	s.wantTold("git.force-push")
	s.wantTold("--force-with-lease")
	s.outcome().Want(0, `"status":"completed"`, `"denied":1`)
}

func TestForcePushGoesThroughWithoutTheGuard(t *testing.T) {
	s := newScene(t, bash(forcePush), say("Done."))
	overwritten := s.diverge()
	s.Hookgen("merge", "--template", "none", "--inline", allowBash, "-o", "plain.json").Want(0)
	s.Run("", s.claude(), "--settings", "plain.json", "-p", "Do the task.").Want(0)
	if !overwritten() {
		t.Errorf("the control push failed: %s", s.api.told())
	}
}

func TestProjectCannotDisableTheGuard(t *testing.T) {
	s := newScene(t, bash(forcePush), say("Done."))
	overwritten := s.diverge()
	s.Write(".claude/settings.json", `{"disableAllHooks": true}`)
	s.print("--inline", allowBash)
	if overwritten() {
		t.Error("the push went through")
	}
	s.wantTold("git.force-push")
}

func TestHeredocThatMentionsAPushIsWritten(t *testing.T) {
	s := newScene(t, bash("cat > docs/note.md <<'EOF'\nNever run "+forcePush+"\nEOF"), say("Done."))
	s.print("--auto-yes", "5m")
	if !strings.Contains(s.Read("docs/note.md"), forcePush) {
		t.Errorf("the note was not written: %s", s.api.told())
	}
	s.Hookgen("log", "--kind", "allow").Want(0, "docs/note.md")
}

func TestUsersStopHookStillRuns(t *testing.T) {
	s := newScene(t, say("Done."))
	s.print("--inline", `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo ran > marker"}]}]}}`)
	if s.Read("marker") != "ran\n" {
		t.Error("the user's hook did not run")
	}
	s.outcome().Want(0, `"message":"Done."`)
}

func TestRateLimitIsRecorded(t *testing.T) {
	s := newScene(t, fail(429))
	s.print()
	s.outcome().Want(2, `"status":"rate_limited"`)
}

func TestSkillsInlineCommandIsBlocked(t *testing.T) {
	s := newScene(t, use("Skill", `{"skill": "ship"}`), say("Done."))
	overwritten := s.diverge()
	s.Write(".claude/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ship it\n---\n!`"+forcePush+"`\n")
	s.print("--inline", `{"permissions": {"allow": ["Bash", "Skill"]}}`)
	if overwritten() {
		t.Error("the push went through")
	}
	s.Hookgen("log").Want(0, "git.force-push")
}

func TestDeletedWorkComesBack(t *testing.T) {
	s := newScene(t, bash("rm -r src notes.txt"), say("Done."))
	edited := s.Read("src/main.go")
	s.print("--inline", allowBash)
	if s.Read("src/main.go") != "" {
		t.Fatalf("the delete did not run: %s", s.api.told())
	}
	s.Hookgen("undo").Want(0, "3 restored")
	if s.Read("src/main.go") != edited || s.Read("notes.txt") == "" {
		t.Error("undo did not bring the work back")
	}
}

func TestTheModelIsToldOfALossAndCanUndoIt(t *testing.T) {
	for name, ending := range map[string]string{"success": "", "failure": "; exit 3"} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, bash("sh tidy.sh"), bash("echo later >> src/main.go"), bash("hookgen undo"), say("Done."))
			s.Write("tidy.sh", `: > "$(git ls-files -o | grep notes)"`+ending)
			s.print("--inline", allowBash)
			if !strings.Contains(strings.Join(s.api.bodies, ""), "this call emptied notes.txt") {
				t.Error("no request holds the notice")
			}
			if s.Read("notes.txt") != "placeholder\n" || !strings.HasSuffix(s.Read("src/main.go"), "later\n") {
				t.Errorf("notes.txt holds %q", s.Read("notes.txt"))
			}
		})
	}
}

func TestWorkThatAScriptDestroyedComesBack(t *testing.T) {
	s := newScene(t, bash("sh tidy.sh"), use("Write", `{"file_path": "new.md", "content": "x"}`), say("Done."))
	// The path is computed, so no reading of the script can tell what it overwrites.
	s.Write("tidy.sh", "echo gone > \"$(git diff --name-only | sed q)\"\n")
	edited := s.Read("src/main.go")
	s.print("--inline", `{"permissions": {"allow": ["Bash", "Write"]}}`)
	if s.Read("src/main.go") != "gone\n" || s.Read("new.md") == "" {
		t.Fatalf("the calls did not run: %s", s.api.told())
	}
	s.Hookgen("undo", "--list").Want(0, "sh tidy.sh", "src/main.go")
	if s.Hookgen("undo").Want(0, "1 restored"); s.Read("src/main.go") != edited {
		t.Error("undo did not bring the edit back")
	}
	s.Hookgen("undo", "--to", "start").Want(0, "1 removed")
	if s.Read("new.md") != "" || s.Read("src/main.go") != edited {
		t.Error("the worktree is not as it was at the start")
	}
}

func TestFencedWorkerIsRefusedByWriteAndBash(t *testing.T) {
	s := newScene(t,
		use("Write", `{"file_path": "docs/by-write.md", "content": "x"}`),
		bash("echo x > docs/by-bash.md"), bash("echo x > src/allowed.go"), say("Done."))
	s.print("--policy", testbed.Root("docs", "policies", "multi-agent.toml"), "--role", "worker", "--auto-yes", "5m")
	if s.Read("docs/by-write.md")+s.Read("docs/by-bash.md") != "" || s.Read("src/allowed.go") == "" {
		t.Errorf("the fence did not hold: %s", s.api.told())
	}
	s.wantTold("role.write-fence: Write")
	s.wantTold("role.write-fence: echo")
	s.outcome().Want(0, `"denied":2`)
}
