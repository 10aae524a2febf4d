package acceptance

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

var hooks = []string{"hook-guard", "hook-arbiter", "hook-recorder"}

func TestBlockTellsTheModelWhy(t *testing.T) {
	t.Parallel()
	result := testbed.New(t).Guard("make test &&\n git push --force origin 'main\x1b[2J'").
		Want(2, "git.force-push", "git push --force origin", "--force-with-lease").Without("make test", "\x1b")
	reply := gjson.Get(result.Stdout, "hookSpecificOutput")
	if reply.Get("permissionDecision").Str != "deny" ||
		reply.Get("permissionDecisionReason").Str+"\n" != result.Stderr {
		t.Errorf("stdout is not a deny with stderr's reason: %s", result.Stdout)
	}
	if lines := strings.Count(result.Stderr, "\n"); lines > 4 {
		t.Errorf("the message has %d lines", lines)
	}
}

func TestPassLeavesNoTrace(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	spy := bed.Write("~/spy/git", "#!/bin/sh\n: > \"$HOME/git-ran\"\n")
	bed.With("PATH=" + strings.TrimSuffix(spy, "/git")).Guard("git status && ls | tail -5 && cat README.md").Silent()
	for _, trace := range []string{"~/git-ran", "~/.local"} {
		if _, err := os.Stat(bed.Path(trace)); err == nil {
			t.Errorf("%s exists", trace)
		}
	}
}

func TestInputThatIsNoEvent(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	for _, input := range []string{
		"", "null", "[]", "{}", "{", "\x00\xff", `{"hook_event_name":"FromTheFuture","x":1}`,
	} {
		bed.Run(input, "hook-guard").Silent()
		bed.Run(input, "hook-recorder").Silent()
		if bed.Run(input, "hook-arbiter").Allowed() {
			t.Errorf("the arbiter allowed %q", input)
		}
	}
}

func TestInputOverTheLimits(t *testing.T) {
	long(t)
	bed := testbed.New(t)
	for cause, input := range map[string]string{
		"16 MiB":  bed.Bash("PreToolUse", strings.Repeat("a", 16<<20)),
		"nesting": `{"a":` + strings.Repeat("[", 1<<20),
	} {
		if stderr := bed.Run(input, "hook-guard").Want(2, cause).Stderr; strings.Count(stderr, "\n") != 1 {
			t.Errorf("the cause is not one line: %s", stderr)
		}
		bed.Run(input, "hook-arbiter").Want(0, "{}")
		bed.Run(input, "hook-recorder").Want(0)
	}
}

func TestHookFlags(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	for _, hook := range hooks {
		bed.Run("", hook, "--help").Want(0, "--state-dir DIR")
		bed.Run("", hook, "--version").Want(0, hook+" dev")
	}
	bed.Guard("ls", "--nope").Want(0, "systemMessage", "nope")
	bed.Guard("git push -f", "stray", "---", "--instance").Want(2, "git.force-push")
	if bed.Approves("ls", "--auto-until", "soon") {
		t.Error("the arbiter decided in spite of a bad flag")
	}
	bed.Run(bed.Event("Stop"), "hook-recorder", "--nope", "--out", "out.json").Want(0, "nope")
	bed.Hookgen("outcome", "out.json").Want(0, "completed")
}

func TestAutoMode(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	grant := anHourOfAuto()
	request := func(tool string, input map[string]string) string { return bed.Tool("PermissionRequest", tool, input) }
	write := func(path string) string { return request("Write", map[string]string{"file_path": bed.Path(path)}) }
	shell := func(command string) string { return bed.Bash("PermissionRequest", command) }
	inPlanMode := func(payload string) string { return strings.Replace(payload, `"default"`, `"plan"`, 1) }
	for payload, want := range map[string]bool{
		shell("make deploy > log.txt"):                         true,
		shell("cat > notes.md <<'EOF'\ngit push --force\nEOF"): true,
		write("src/new.go"):                                    true,
		request("mcp__m__ping", nil):                           true,
		inPlanMode(shell("ls")):                                true,

		shell("git push --force"):                                   false,
		shell("$CMD build"):                                         false,
		shell("make; if then"):                                      false,
		shell("echo x >> ~/.zshrc"):                                 false,
		shell("cp hook .git/hooks/pre-commit"):                      false,
		write(".claude/settings.local.json"):                        false,
		write(".git/config"):                                        false,
		write("~/.bashrc"):                                          false,
		inPlanMode(shell("touch x")):                                false,
		inPlanMode(write("src/new.go")):                             false,
		request("AskUserQuestion", nil):                             false,
		request("ExitPlanMode", nil):                                false,
		request("PowerShell", map[string]string{"command": "& $c"}): false,
		request("Bash", map[string]string{"command": "ls", "dangerouslyDisableSandbox": "true"}): false,
	} {
		if got := bed.Run(payload, "hook-arbiter", grant).Allowed(); got != want {
			t.Errorf("allowed is %v for %s", got, payload)
		}
	}
	if bed.Approves("make", "--auto-until=2020-01-01T00:00:00Z") {
		t.Error("an expired grant approved")
	}
}

func TestLastEventWins(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	send := func(name string, members ...string) {
		bed.Run(bed.Event(name, members...), "hook-recorder", "--out", "out.json", "--instance", "w1").Silent()
	}
	send("UserPromptSubmit")
	bed.Guard("git push -f", "--instance", "w1").Want(2)
	send("StopFailure", `"error":"rate_limit"`, `"agent_id":"a1"`)
	bed.Hookgen("outcome", "out.json").Want(5, "running")
	send("Stop", `"last_assistant_message":"Done."`)
	bed.Hookgen("outcome", "--json", "out.json").Want(0, `"denied":1`, `"instance":"w1"`, `"message":"Done."`)
	send("StopFailure", `"error":"overloaded"`)
	bed.Hookgen("outcome", bed.State("outcomes/w1.json")).Want(3, "retryable")
	send("UserPromptSubmit", `"prompt_id":"p2"`)
	bed.Hookgen("outcome", "out.json", "--json").Want(5, `"denied":0`)
}

func TestRecorderSurvivesSIGTERM(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	recorder := bed.Command("hook-recorder", "--out", "out.json")
	stdin, err := recorder.StdinPipe()
	bed.Must(err)
	bed.Must(recorder.Start())
	// More than a pipe holds, so the write returns only once the program is reading.
	_, err = stdin.Write([]byte(strings.Repeat(" ", 1<<20)))
	bed.Must(err)
	bed.Must(recorder.Process.Signal(syscall.SIGTERM))
	_, err = stdin.Write([]byte(bed.Event("StopFailure", `"error":"rate_limit"`)))
	bed.Must(err)
	bed.Must(stdin.Close())
	bed.Must(recorder.Wait())
	bed.Hookgen("outcome", "out.json").Want(2, "rate_limited")
}

func TestRecordingFailureChangesNoVerdict(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	broken := "--state-dir=" + bed.Path("README.md/state")
	bed.Guard("git push -f", broken).Want(2, "git.force-push")
	if !bed.Approves("ls", broken) {
		t.Error("the arbiter did not approve")
	}
	bed.Run(bed.Event("Stop"), "hook-recorder", broken, "--out", "out.json").Want(0)
	bed.Hookgen("outcome", "out.json").Want(0, "completed")
}
