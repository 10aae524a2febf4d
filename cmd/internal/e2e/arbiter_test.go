//go:build e2e

package e2e

import (
	"os"
	"testing"
)

func TestReadRunsWithoutADialogAndWriteShowsOne(t *testing.T) {
	// The client would ask about this read by itself, as the log shows.
	s := newScene(t, bash(`for f in $(git ls-files '*.mod'); do awk '/^module/ {print $2}' "$f"; done`),
		bash("touch marker"), say("Done."))
	s.Hookgen("merge", "-o", s.Path("~/merged.json")).Want(0)
	p := s.open("claude", "--settings", s.Path("~/merged.json"), "--permission-mode", "default", "Do the task.")
	p.await("the read's result", func() bool { return s.api.told() != "" })
	p.awaitText("touch marker")
	p.awaitText("Do you want to proceed?")
	s.wantTold("example.com/project")
	s.Hookgen("log", "--kind", "allow").Want(0, "git ls-files").Without("touch")
	if _, err := os.Stat(s.Path("marker")); err == nil {
		t.Error("the write ran without an answer")
	}
}

func TestArbiterOnPreToolUseServesDontAskMode(t *testing.T) {
	s := newScene(t, bash(`awk '/^module/ {print $2}' go.mod`), say("Done."))
	s.Write("~/s.json", `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "hook-arbiter"}]}]}}`)
	s.Run("", s.claude(), "--settings", s.Path("~/s.json"), "--permission-mode", "dontAsk", "-p", "Do the task.").
		Want(0)
	s.wantTold("example.com/project")
}
