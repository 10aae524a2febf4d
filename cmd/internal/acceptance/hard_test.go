package acceptance

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

func TestHardInput(t *testing.T) {
	long(t)
	bed := testbed.New(t)
	capped := func(payload, hook string) testbed.Result {
		return bed.Run(payload, "bash", "-c", "ulimit -d 524288; exec "+hook).Without("goroutine ", "no verdict after")
	}
	for _, input := range bed.HardInputs() {
		t.Run(input.Name, func(t *testing.T) {
			bed.T = t
			capped(bed.Bash("PreToolUse", input.Command), "hook-guard").Want(input.Code, input.Says)
			if capped(bed.Bash("PermissionRequest", input.Command), "hook-arbiter").Allowed() && input.Code != 0 {
				t.Error("the arbiter approved it")
			}
		})
	}
	bed.T = t
	for _, odd := range []string{"\xff\xfe", `\ud800`, `\ud800\u000a`} {
		bed.Run(`{"tool_name":"Bash","tool_input":{"command":"echo `+odd+`\u000agit push -f"}}`, "hook-guard").
			Want(2, "git.force-push")
	}
}

func TestNothingHangsAHook(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		projectPolicy, userPolicy, ".git", userSettings, "~/.local/state/hookkit/outcomes/w.json",
		"~/.local/state/hookkit/runs/w.jsonl", "out.json",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t)
			bed.Must(os.RemoveAll(bed.Path(name)))
			bed.Must(os.MkdirAll(filepath.Dir(bed.Path(name)), 0o700))
			bed.Must(syscall.Mkfifo(bed.Path(name), 0o600))
			bed.Guard("git checkout .", "--instance=w").Want(2, "git.discard")
			bed.Approves("ls", "--instance=w")
			bed.Run(bed.Event("Stop"), "hook-recorder", "--instance=w", "--out=out.json").
				Want(0).Without("no verdict after")
		})
	}
	t.Run("git", func(t *testing.T) {
		t.Parallel()
		bed := testbed.New(t)
		stuck := bed.Write("~/stuck/git", "#!/bin/sh\nexec sleep 60\n")
		bed = bed.With("PATH=" + filepath.Dir(stuck) + ":" + testbed.Path())
		bed.Guard("git checkout -- README.md").Want(2, "git did not answer in time")
	})
}

func TestWatchdogBlocks(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	var stderr strings.Builder
	guard := bed.Command("hook-guard")
	guard.Stderr = &stderr
	_, err := guard.StdinPipe() // and never closed
	bed.Must(err)
	if _ = guard.Run(); guard.ProcessState.ExitCode() != 2 || !strings.Contains(stderr.String(), "no verdict after") {
		t.Errorf("%v: %s", guard.ProcessState, stderr.String())
	}
}
