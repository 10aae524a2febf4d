package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/hookkit/host/hosttest"
)

// fakeClient writes a client that runs a script, in which `fire EVENT [MEMBERS]` starts the recorder
// as the settings register it.
func fakeClient(bed *testbed.Bed, script string) string {
	return bed.Write("~/Desktop/client", `#!/bin/sh
settings=$2
export CLAUDE_PID=$$
fire() {
	recorder=$(jq -r '.hooks.Stop[0].hooks[0] | [.command] + .args | @sh' "$settings")
	printf %s "{\"session_id\": \"$CLAUDE_PID\", \"prompt_id\": \"p\", \"hook_event_name\": \"$1\"${2:+, $2}}" |
		eval "$recorder"
}
`+script+"\n")
}

func needJQ(t *testing.T) {
	t.Helper()
	hosttest.Program(t, "jq") // for the stand-in client
}

const begin = "fire SessionStart; fire UserPromptSubmit; "

func TestRunOutcomes(t *testing.T) {
	t.Parallel()
	needJQ(t)
	for name, test := range map[string]struct {
		script string
		flags  []string
		want   outcome.Status
	}{
		"normal":         {begin + "fire Stop; fire SessionEnd", nil, outcome.Completed},
		"no hook":        {"exit 0", nil, outcome.NotStarted},
		"stuck at start": {"exec sleep 60", []string{"--start-timeout", "100ms"}, outcome.NotStarted},
		"timeout":        {"exec sleep 60", []string{"--timeout", "100ms"}, outcome.Timeout},
		"killed":         {begin + "kill -9 $$", nil, outcome.Interrupted},
		"nested client":  {begin + "(CLAUDE_PID=1; " + begin + "fire Stop; fire SessionEnd)", nil, outcome.Interrupted},
		"neighbour": {
			begin + `echo '{"hook_event_name": "Stop"}' | hook-recorder --instance w`, nil, outcome.Interrupted,
		},
		"signal in work": {
			begin + "fire Stop '" + background + "'; fire SessionEnd; exit 143", nil, outcome.Interrupted,
		},
		"exit on stop": {begin + "fire Stop; exec sleep 60", []string{"--exit-on-stop"}, outcome.Completed},
		"dev server": {
			begin + "fire Stop '" + background + "'; exec sleep 60",
			[]string{"--exit-on-stop", "--background", "ignore"}, outcome.Completed,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t)
			bed.Run(bed.Event("Stop"), "hook-recorder", "--instance", "w", "--out", "out.json").Silent() // yesterday's
			args := append([]string{"run", "--instance", "w", "--outcome", "out.json"}, test.flags...)
			bed.Hookgen(append(args, "--", fakeClient(bed, test.script))...).Want(test.want.ExitCode())
			bed.Hookgen("outcome", "out.json").Want(test.want.ExitCode(), string(test.want))
			bed.Hookgen("status", "w").Want(test.want.ExitCode())
			if left, _ := filepath.Glob(bed.State("launch/*")); len(left) > 0 && test.want == outcome.NotStarted {
				t.Errorf("left behind with no session to resume: %v", left)
			}
		})
	}
}

func TestRunPassesOneSettingsFile(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	client := fakeClient(bed, `echo "$@"; cat - "$2"`)
	bed.Write("mine.json", `{"env": {"A": "file"}}`)
	output := bed.Run("from stdin", "hookgen", "run", client, "-p", "--settings", "mine.json",
		`--settings={"model": "inline"}`, "--", "--bare").
		Want(21, "from stdin", `"A": "file"`, `"model": "inline"`, "hook-guard").Stdout
	if line, _, _ := strings.Cut(output, "\n"); !regexp.MustCompile(`^--settings \S+ -p -- --bare$`).MatchString(line) {
		t.Errorf("the client got: %s", line)
	}
	bed.Hookgen("run", "--dry-run", "--", client, "it's").Want(0, `'it'\''s'`, "hook-recorder")
}

func TestRunRefuses(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	client := fakeClient(bed, "touch ran")
	bed.Hookgen("run", "--", client, "--bare").Want(64, "--bare")
	bed.Hookgen("run", "--", client, "--json-schema={}").Want(64, "only with -p")
	bed.Hookgen("run", "--", client, "--bg").Want(64, "--bg")
	bed.With("CLAUDE_CODE_SAFE_MODE=1").Hookgen("run", "--", client).Want(64, "CLAUDE_CODE_SAFE_MODE")
	bed.Hookgen("run", "--template", "guard-only", "--", client).Want(64, "no recorder")
	bed.Hookgen("run", "--", "no-such-client").Want(64, "no-such-client")
	if _, err := os.Stat(bed.Path("ran")); err == nil {
		t.Error("the client ran")
	}
}

func TestRunHoldsItsNameAndPassesSignalsOn(t *testing.T) {
	t.Parallel()
	needJQ(t)
	bed := testbed.New(t)
	bed.Run(bed.Event("Stop"), "hook-recorder", "--instance", "w").Silent() // yesterday's
	waited, since := make(chan testbed.Result), time.Now().Format(time.RFC3339Nano)
	go func() { waited <- bed.Hookgen("wait", "w", "--since", since) }()

	run := bed.Command("hookgen", "run", "--instance", "w", "--", fakeClient(bed, begin+"echo ready; exec sleep 60"))
	ready, err := run.StdoutPipe()
	bed.Must(err)
	bed.Must(run.Start())
	_, err = ready.Read(make([]byte, 1))
	bed.Must(err)
	bed.Hookgen("run", "--instance", "w", "--", "true").Want(64, "a live run holds")
	bed.Must(run.Process.Signal(syscall.SIGTERM))
	if _ = run.Wait(); run.ProcessState.ExitCode() != 4 {
		t.Errorf("run ended with %v", run.ProcessState)
	}
	(<-waited).Want(4, "interrupted")
}

func TestRunFindsInTheTranscriptWhatNoHookReported(t *testing.T) {
	t.Parallel()
	needJQ(t)
	bed := testbed.New(t)
	sample := bed.Read(testbed.Root("fixtures", "transcripts", "transcript-429.jsonl"))
	run := func(year string) testbed.Result {
		transcript := bed.Write("~/t.jsonl",
			regexp.MustCompile(`"timestamp":"\d{4}`).ReplaceAllString(sample, `"timestamp":"`+year))
		return bed.Hookgen("run", "--",
			fakeClient(bed, `fire SessionStart; fire UserPromptSubmit '"transcript_path": "`+transcript+`"'; exit 1`))
	}
	run("2126").Want(2, "rate_limited")
	run("2020").Want(4, "interrupted") // an earlier run's error
}
