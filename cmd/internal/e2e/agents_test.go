//go:build e2e

package e2e

import (
	"net/http"
	"testing"

	"github.com/tidwall/gjson"
)

const (
	hardReset  = "git reset --hard"
	editedLine = "package main // edited" // all of src/main.go, and not committed
)

// onlyInstance returns the one row of hookgen status.
func (s *scene) onlyInstance() gjson.Result {
	s.T.Helper()
	status := s.Hookgen("status", "--json").Want(0).Stdout
	rows := gjson.Parse(status).Array()
	if len(rows) != 1 {
		s.T.Fatalf("want one instance: %s", status)
	}
	return rows[0]
}

func (s *scene) wantCompleted(blocks int64) {
	s.T.Helper()
	if row := s.onlyInstance(); row.Get("status").Str != "completed" || row.Get("blocks").Int() != blocks {
		s.T.Errorf("want completed with %d blocks: %s", blocks, row)
	}
}

func (s *scene) wantFile(path, content string) {
	s.T.Helper()
	if got := s.Read(path); got != content {
		s.T.Errorf("%s holds %q, want %q; the model was told:\n%s", path, got, content, s.api.told())
	}
}

// A client takes seconds to start, so one turn holds the blocks, the pass and the losses.
func TestAgentBlocksPassesAndUndoes(t *testing.T) {
	const policy, comment = ".claude/hookkit.toml", "# The team's policy"
	for name, a := range map[string]agent{
		"codex": codex(), "gemini": gemini(), "copilot": copilot(), "copilot with patches": copilotWithPatches(),
		"opencode": openCode(),
	} {
		t.Run(name, func(t *testing.T) {
			s := a.stage(t,
				a.shell(hardReset),
				a.replace(policy, comment, "# The agent's policy"),
				a.shell("cp src/main.go survivor"),
				a.shell("rm notes.txt"),
				a.replace("src/main.go", editedLine, "package lost"),
				say("Done."))
			s.Write(policy, comment+"\n")
			notes := s.Read("notes.txt")
			a.install(s)
			a.run(s).Want(0)

			s.wantTold("git.reset-hard")
			s.wantTold("throws away uncommitted changes")
			s.wantFile("survivor", editedLine+"\n")
			s.wantTold("self.files")
			s.wantFile(policy, comment+"\n")
			s.wantCompleted(2)

			s.wantFile("src/main.go", "package lost\n")
			s.Hookgen("undo", "--force").Want(0, "1 restored")
			s.wantFile("src/main.go", editedLine+"\n")

			s.wantFile("notes.txt", "")
			s.Hookgen("undo", "--list").Want(0, "rm notes.txt")
			s.Hookgen("undo", "--path", "notes.txt").Want(0, "1 restored")
			s.wantFile("notes.txt", notes)

			s.Hookgen("doctor", "--client", a.name).Want(0)
		})
	}
}

func TestAgentIsNotCompletedAfterAnAPIError(t *testing.T) {
	for _, a := range []agent{codex(), gemini(), copilot(), openCode()} {
		t.Run(a.name, func(t *testing.T) {
			s := a.stage(t, fail(http.StatusUnauthorized))
			a.install(s)
			if result := a.run(s); !s.api.asked() {
				t.Fatalf("the client never called the model: %s", result.Stderr)
			}
			row := s.onlyInstance()
			t.Log(row)
			if status := row.Get("status").Str; status == "completed" || status == "running" {
				t.Errorf("the client failed and is gone, but: %s", row)
			}
		})
	}
}

func TestAgentThatBorrowsTheProjectsHooksCountsOnce(t *testing.T) {
	for name, ownHooks := range map[string]bool{"alone": false, "beside its own": true} {
		t.Run(name, func(t *testing.T) {
			a := copilot()
			s := a.stage(t, a.shell(hardReset), a.shell("rm notes.txt"), say("Done."))
			s.Hookgen("install", "--scope", "project", "--yes").Want(0)
			if ownHooks {
				a.install(s)
			}
			a.run(s).Want(0)

			s.wantTold("git.reset-hard")
			s.wantFile("src/main.go", editedLine+"\n")
			s.wantCompleted(1)
			t.Log(s.Hookgen("log").Stdout, s.Hookgen("log", "--json").Stdout, s.Hookgen("undo", "--list", "--json").Stdout)
		})
	}
}

func TestAgentsUntrustedHookIsReported(t *testing.T) {
	s := codex().stage(t)
	s.Hookgen("install", "--client", "codex", "--yes").Want(0)
	config := s.Read("~/.codex/config.toml")
	s.Hookgen("doctor", "--client", "codex").Want(1, "trust")
	s.wantFile("~/.codex/config.toml", config)

	trustCodexHooks(s)
	s.Hookgen("doctor", "--client", "codex").Want(0)
}
