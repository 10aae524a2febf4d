package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

// A dialect is a sample of a client's shell call, and the form in which that client takes a block.
type dialect struct {
	sample           string
	code             int
	decision, reason string
}

const nestedDecision = "hookSpecificOutput.permissionDecision"

var dialects = []dialect{
	{"codex-PreToolUse-Bash", 2, nestedDecision, nestedDecision + "Reason"},
	{"gemini-BeforeTool-shell", 0, "decision", "reason"},
	{"copilot-camel-preToolUse-bash", 0, "permissionDecision", "permissionDecisionReason"},
	{"copilot-pascal-PreToolUse-Bash", 0, "permissionDecision", "permissionDecisionReason"},
	{"opencode-before-bash", 2, nestedDecision, nestedDecision + "Reason"},
	{"cursor-preToolUse-Shell", 0, "permission", "agent_message"},
	{"cursor-beforeShellExecution", 0, "permission", "agent_message"},
}

// clientSample returns a payload from fixtures/clients, with each old text replaced by the new one after it.
func clientSample(bed *testbed.Bed, name string, oldNew ...string) string {
	paths, _ := filepath.Glob(testbed.Root("fixtures", "clients", "*", name+".json"))
	data, err := os.ReadFile(strings.Join(paths, ""))
	bed.Must(err)
	return bed.Rehome(strings.NewReplacer(oldNew...).Replace(string(data)))
}

func (d dialect) guard(bed *testbed.Bed, command string, flags ...string) testbed.Result {
	return bed.Run(clientSample(bed, d.sample, "touch m1", command), "hook-guard", flags...)
}

func (d dialect) wantBlock(t *testing.T, result testbed.Result, text string) {
	t.Helper()
	reply := gjson.Parse(result.Want(d.code).Stdout)
	if reply.Get(d.decision).Str != "deny" || !strings.Contains(reply.Get(d.reason).Str, text) {
		t.Fatalf("want a block with %q, got %s", text, result.Stdout)
	}
}

func (d dialect) wantPass(t *testing.T, result testbed.Result) {
	t.Helper()
	want := ""
	if strings.HasPrefix(d.sample, "cursor-preToolUse") {
		want = `{"permission":"allow"}` + "\n"
	} else if strings.HasPrefix(d.sample, "cursor") {
		want = "{}\n"
	}
	if result.Want(0).Stdout != want {
		t.Fatalf("want a pass, got %q", result.Stdout)
	}
}

func allowOnceFor(bed *testbed.Bed, block testbed.Result) {
	code := regexp.MustCompile(`allow-once (\w+)`).FindStringSubmatch(block.Want(block.Code, "allow-once").Stdout)
	bed.Hookgen("allow-once", code[1]).Want(0)
}

func TestEveryClientsSamplesGetTheirAnswer(t *testing.T) {
	t.Parallel()
	testbed.New(t).Hookgen("test", testbed.Root("fixtures", "clients")).Want(0)
}

func TestEveryClientIsGuardedInItsOwnForm(t *testing.T) {
	t.Parallel()
	for _, d := range dialects {
		t.Run(d.sample, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t)
			name, _, _ := strings.Cut(d.sample, "-")
			d.wantPass(t, d.guard(bed, "git status"))
			d.wantBlock(t, d.guard(bed, "git reset --hard", "--client", name), "Hookkit rule git.")
			d.wantBlock(t, d.guard(bed, strings.Repeat("x", 17<<20)), "could not check")
			bed.Hookgen("log", "--json").Want(0, `"client":"`+name+`"`)

			allowOnceFor(bed, d.guard(bed, "git reset --hard"))
			d.wantPass(t, d.guard(bed, "git reset --hard"))
			d.wantBlock(t, d.guard(bed, "git reset --hard"), "Hookkit rule git.")
			edited := bed.Read("src/main.go")
			bed.Must(os.Remove(bed.Path("src/main.go")))
			bed.Hookgen("undo").Want(0)
			if got := bed.Read("src/main.go"); got != edited {
				t.Errorf("undo left %q", got)
			}

			bed.Write("ask.toml", `guard.rules = { "process.kill-by-name" = "ask" }`)
			if asked := d.guard(bed, "pkill node", "--policy", "ask.toml"); name == "copilot" {
				asked.Want(0, `"permissionDecision":"ask"`)
			} else {
				d.wantBlock(t, asked, "allow-once")
			}

			// It was started by a Claude Code that a hookgen run covers.
			bed.Must(os.Symlink("1", bed.Path("client")))
			nested := bed.With("HOOKKIT_RUN="+bed.Project, "CLAUDE_PID=1")
			d.wantBlock(t, d.guard(nested, "pkill node"), "Hookkit rule process.")

			bed.Run(clientSample(bed, d.sample, "touch m1", "git status"), "hook-arbiter").Want(0, "{}")
		})
	}
}

func TestOtherClientsFileToolsAreGuarded(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	for _, name := range []string{
		"gemini-BeforeTool-read_file", "gemini-BeforeTool-replace", "gemini-BeforeTool-write_file",
		"copilot-camel-preToolUse-create", "copilot-camel-preToolUse-edit", "copilot-pascal-PreToolUse-Read",
		"copilot-pascal-PreToolUse-Edit", "copilot-pascal-PreToolUse-Write", "opencode-before-edit",
		"opencode-before-write", "codex-PreToolUse-apply_patch", "copilot-camel-preToolUse-apply_patch",
		"copilot-pascal-PreToolUse-apply_patch", "opencode-before-apply_patch",
	} {
		const key = "../.ssh/id_ed25519"
		result := bed.Run(clientSample(bed, name, "file.txt", key, "new.txt", key), "hook-guard")
		result.Want(result.Code, `"deny"`)
	}
	inFolder := func(dir string) testbed.Result {
		payload := clientSample(bed, "gemini-BeforeTool-shell-dir_path", "touch m1", "rm -rf Documents", "src", dir)
		return bed.Run(payload, "hook-guard")
	}
	inFolder("..").Want(0, `"deny"`)
	inFolder("build").Silent()
}

func TestOnlyAnUnknownToolGetsACheckpoint(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	for _, tool := range []string{"list_directory", "novel_tool"} {
		bed.Run(clientSample(bed, "gemini-BeforeTool-read_file", "read_file", tool), "hook-guard").Silent()
		if _, err := os.Stat(bed.State("undo/logs")); (err == nil) != (tool == "novel_tool") {
			t.Errorf("checkpoints after %s: %v", tool, err)
		}
	}
}

func TestABorrowedEntryCountsOnceAndStillJudges(t *testing.T) {
	t.Parallel()
	for _, pair := range [][2]dialect{{dialects[2], dialects[3]}, {dialects[5], dialects[6]}} {
		bed := testbed.New(t)
		both := func(command string) (own, borrowed testbed.Result) {
			name, _, _ := strings.Cut(pair[0].sample, "-")
			own = pair[0].guard(bed, command, "--client", name)
			payload := clientSample(bed, pair[1].sample, "touch m1", command,
				"f559f6ef-129a-4669-8f51-bb264352b913", "fd6948a5-f36c-4b40-a96c-99e71a5fbded")
			return own, bed.Run(payload, "hook-guard")
		}
		own, borrowed := both("git reset --hard")
		pair[0].wantBlock(t, own, "git.")
		pair[1].wantBlock(t, borrowed, "git.")
		bed.Hookgen("log", "--json").Want(0, `"block"`).Without(`"count":2`)
		if status := bed.Hookgen("status", "--json").Stdout; !strings.Contains(status, `"blocks":1`) {
			t.Errorf("status: %s", status)
		}

		allowOnceFor(bed, own)
		own, borrowed = both("git reset --hard")
		pair[0].wantPass(t, own)
		pair[1].wantPass(t, borrowed)
		own, borrowed = both("git reset --hard")
		pair[0].wantBlock(t, own, "git.")
		pair[1].wantBlock(t, borrowed, "git.")
	}
}

func TestOtherClientsTurnsEndAsTheirEventsProve(t *testing.T) {
	t.Parallel()
	const prompt = `{"hook_event_name":"chat.message","input":{"sessionID":"s"},"prompt":"go"}`
	for _, c := range []struct {
		events []string
		status string
		code   int
	}{
		{[]string{"codex-SessionStart", "codex-Stop", "codex-SessionEnd"}, "completed", 0},
		{[]string{"codex-SessionStart", "codex-SessionEnd"}, "interrupted", 4},
		{[]string{"gemini-AfterAgent", "gemini-SessionEnd"}, "completed", 0},
		{[]string{"copilot-camel-agentStop", "copilot-camel-sessionEnd-error"}, "failed", 1},
		{
			[]string{"opencode-event-session.error", "opencode-event-session.idle", "opencode-event-session.idle"},
			"failed", 1,
		},
		{[]string{"opencode-event-session.error", "prompt", "opencode-event-session.idle"}, "completed", 0},
	} {
		bed := testbed.New(t)
		for _, name := range c.events {
			payload := prompt
			if name != "prompt" {
				payload = clientSample(bed, name)
			}
			bed.Run(payload, "hook-recorder", "--instance", "w").Silent()
		}
		name, _, _ := strings.Cut(c.events[0], "-")
		texts := []string{`"status":"` + c.status + `"`, `"client":"` + name + `"`}
		bed.Hookgen("wait", "w", "--json").Want(c.code, texts...)
		report := bed.Hookgen("report", "--json")
		report.Want(report.Code, texts...)
	}
}
