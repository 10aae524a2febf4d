//go:build e2e

package e2e

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

const (
	hardReset  = "git reset --hard"
	editedLine = "package main // edited" // all of src/main.go, and not committed
)

// jsonLines reads a document on each line as an array.
func jsonLines(text string) gjson.Result {
	return gjson.Parse("[" + strings.ReplaceAll(strings.TrimSpace(text), "\n", ",") + "]")
}

// wantInstance checks that hookgen status has one row, and what it says.
func (s *scene) wantInstance(status string, blocks int64) {
	s.T.Helper()
	rows := jsonLines(s.Hookgen("status", "--json").Want(0).Stdout)
	if rows.Get("#").Int() != 1 || rows.Get("0.status").Str != status || rows.Get("0.blocks").Int() != blocks {
		s.T.Errorf("want one instance, %s with %d blocks: %s", status, blocks, rows)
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
				a.shell(".", hardReset),
				a.replace(policy, comment, "# The agent's policy"),
				a.shell(".", "cp src/main.go survivor"),
				a.shell("docs", "rm draft.md"),
				a.replace("src/main.go", editedLine, "package lost"),
				say("Done."))
			s.Write(policy, comment+"\n")
			s.Write("docs/draft.md", "A draft\n")
			a.install(s)
			a.run(s).Want(0)

			s.wantTold("git.reset-hard")
			s.wantTold("throws away uncommitted changes")
			s.wantFile("survivor", editedLine+"\n")
			s.wantTold("self.files")
			s.wantFile(policy, comment+"\n")
			s.wantInstance("completed", 2)

			s.wantFile("src/main.go", "package lost\n")
			s.Hookgen("undo", "--path", "src/main.go").Want(0, "1 restored")
			s.wantFile("src/main.go", editedLine+"\n")

			s.wantFile("docs/draft.md", "")
			s.Hookgen("undo", "--list").Want(0, "rm draft.md")
			s.Hookgen("undo").Want(0, "1 restored")
			s.wantFile("docs/draft.md", "A draft\n")

			s.Hookgen("doctor", "--client", a.name).Want(0, "last fired")
		})
	}
}

func TestAgentIsNotCompletedAfterAnAPIError(t *testing.T) {
	// Codex and Gemini tell hooks only that the session ended.
	for _, test := range []struct {
		agent
		status string
	}{{codex(), "interrupted"}, {gemini(), "interrupted"}, {copilot(), "failed"}, {openCode(), "failed"}} {
		t.Run(test.name, func(t *testing.T) {
			s := test.stage(t, fail(http.StatusUnauthorized))
			test.install(s)
			if result := test.run(s); !s.api.asked() {
				t.Fatalf("the client never called the model: %s", result.Stderr)
			}
			s.wantInstance(test.status, 0)
		})
	}
}

func TestAgentThatBorrowsTheProjectsHooksCountsOnce(t *testing.T) {
	for name, ownHooks := range map[string]bool{"alone": false, "beside its own": true} {
		t.Run(name, func(t *testing.T) {
			a := copilot()
			s := a.stage(t, a.shell(".", hardReset), a.shell(".", "rm notes.txt"), say("Done."))
			s.Hookgen("install", "--scope", "project", "--yes").Want(0)
			if ownHooks {
				a.install(s)
			}
			a.run(s).Want(0)

			s.wantTold("git.reset-hard")
			s.wantFile("src/main.go", editedLine+"\n")
			s.wantInstance("completed", 1)
			history := jsonLines(s.Hookgen("log", "--json").Want(0).Stdout)
			const once = `[["block","rescue","outcome"],[1,1,1]]`
			if got := history.Get("[#.kind,#.count]").Raw; got != once {
				t.Errorf("the kinds and counts in the history are %s, want %s", got, once)
			}
		})
	}
}

func TestAgentsUntrustedHookIsReported(t *testing.T) {
	s := codex().stage(t)
	s.Hookgen("install", "--client", "codex", "--yes").Want(0)
	config := s.Read("~/.codex/config.toml")
	s.Hookgen("doctor", "--client", "codex").Want(1, "is untrusted", "Hooks need review")
	s.wantFile("~/.codex/config.toml", config)

	trustCodexHooks(s)
	s.Hookgen("doctor", "--client", "codex").Want(0).Without("trust:")
}

func TestOpenCodeShowsEachWarningOnce(t *testing.T) {
	tools := filepath.Join(testbed.Bin, "tools")
	for warning, path := range map[string]string{"not guarded": tools, "policy is broken": testbed.Path()} {
		t.Run(warning, func(t *testing.T) {
			a := openCode()
			s := a.stage(t, a.shell(".", "echo 1 >marker"), a.shell(".", "echo 2 >>marker"), say("Done."))
			s.Hookgen("install", "--client", a.name, "--scope", "project", "--yes").Want(0)
			s.Write(".claude/hookkit.toml", "[oops\n")
			s.Bed = s.With("PATH=" + path)
			if said := a.run(s).Want(0).Stderr; strings.Count(said, warning) != 1 {
				t.Errorf("OpenCode said:\n%s", said)
			}
			s.wantFile("marker", "1\n2\n")
		})
	}
}

func TestCopilotsPowerShellEntryWarnsOfAMissingGuard(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t).With("POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	pwsh, err := exec.LookPath("pwsh")
	bed.Must(err)
	bed.Hookgen("install", "--client", "copilot", "--scope", "project", "--yes").Want(0)
	entry := gjson.Get(bed.Read(".github/hooks/hookkit.json"), "hooks.preToolUse.0.powershell").Str
	run := func(path string) testbed.Result {
		payload := `{"toolName": "bash", "toolArgs": {"command": "` + hardReset + `"}}`
		return bed.With("PATH="+path).Run(payload, pwsh, "-NoProfile", "-Command", entry)
	}
	run(testbed.Path()).Want(0, "git.reset-hard").Without("not guarded")
	run(filepath.Join(testbed.Bin, "tools")).Want(0, "not guarded")
}
