//go:build unix

package acceptance

import (
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/hookkit/host/proc"
)

const (
	sleepCall = `'"tool_name": "Bash", "tool_use_id": "t1", "tool_input": {"command": "sleep 9"}'`
	idles     = "touch ready; exec sleep 60"
)

func awaitFile(bed *testbed.Bed, name string) {
	bed.T.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(bed.Path(name)); err == nil {
			return
		}
	}
	bed.T.Fatalf("%s never appeared", name)
}

// startReady starts a command in a process group of its own, and waits until its client has made the file ready.
func startReady(bed *testbed.Bed, run *exec.Cmd) *exec.Cmd {
	bed.T.Helper()
	run.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	bed.Must(run.Start())
	bed.T.Cleanup(func() { _ = run.Process.Signal(syscall.SIGTERM) })
	awaitFile(bed, "ready")
	bed.Must(os.Remove(bed.Path("ready")))
	return run
}

func startRun(bed *testbed.Bed, name, client string, flags ...string) *exec.Cmd {
	bed.T.Helper()
	args := append(append([]string{"run", "--instance", name}, flags...), "--", client, "-p", "Go.")
	return startReady(bed, bed.Command("hookgen", args...))
}

func wantExit(t *testing.T, run *exec.Cmd, code int) {
	t.Helper()
	if _ = run.Wait(); run.ProcessState.ExitCode() != code {
		t.Errorf("run ended with %v, want %d", run.ProcessState, code)
	}
}

func stopBed(t *testing.T) *testbed.Bed {
	t.Helper()
	t.Parallel()
	needJQ(t)
	return testbed.New(t)
}

func TestRunGivesReasons(t *testing.T) {
	t.Parallel()
	const stalled = `"reason":"stalled"`
	const inTranscript = `fire SessionStart; fire UserPromptSubmit '"transcript_path": "'$PWD'/t.jsonl"'; `
	for name, test := range map[string]struct {
		flags, extra, script string
		code                 int
		holds                string
	}{
		"silence": {"--stall-timeout 300ms", "-p", begin + idles, 124, stalled},
		"after a call": {
			"--stall-timeout 1s", "-p",
			begin + "fire PreToolUse " + sleepCall + "; fire PostToolUse " + sleepCall + "; " + idles, 124, stalled,
		},
		"refused call": {
			"--stall-timeout 1s", "-p",
			inTranscript + "fire PreToolUse " + sleepCall + `; echo '{"tool_use_id":"t1"}' >t.jsonl; ` + idles, 124,
			stalled,
		},
		"deadline":  {"--timeout 100ms", "-p", idles, 124, `"reason":"deadline"`},
		"killed":    {"", "-p", begin + "kill -9 $$", 4, `"reason":"signal"`},
		"max turns": {"", "-p --max-turns 2", begin + "fire SessionEnd; exit 1", 4, `"reason":"max_turns"`},
		"budget": {"", "-p --max-turns 9 --max-budget-usd=1",
			inTranscript + `echo '{"type":"cost-state","totalCostUSD":1.2}' >t.jsonl; exit 1`, 4,
			`"reason":"max_budget"`},
		"within limits": {"", "-p --max-turns 9 --max-budget-usd=1",
			inTranscript + `echo '{"type":"cost-state","totalCostUSD":0.2}' >t.jsonl; exit 1`, 4,
			`"interrupted","event"`},
		"untrusted":      {"--start-timeout 100ms", "", idles, 21, "folder-trust dialog"},
		"json in a pipe": {"", "--output-format json", begin + "fire Stop", 0, "completed"},
	} {
		t.Run(name, func(t *testing.T) {
			bed := stopBed(t)
			args := append(strings.Fields("run --instance w "+test.flags), "--", fakeClient(bed, test.script))
			bed.Hookgen(append(args, strings.Fields(test.extra)...)...).Want(test.code)
			bed.Hookgen("status", "w", "--json").Want(test.code, test.holds)
		})
	}
}

func TestStopEndsOnlyTheNamedRuns(t *testing.T) {
	bed := stopBed(t)
	client := fakeClient(bed, begin+idles)
	a, b := startRun(bed, "a", client), startRun(bed, "b", client)
	bed.Hookgen("stop").Want(64, "--all")
	bed.Hookgen("stop", "a", "--all").Want(64)
	bed.Hookgen("stop", "a", "nobody").Want(1, "a: stopped", "nobody: no live run")
	wantExit(t, a, 4)
	bed.Hookgen("status", "a", "--json").Want(4, `"reason":"stopped"`)
	bed.Hookgen("status", "b").Want(5)
	bed.Hookgen("stop", "--all", "--json").Want(0, `{"instance":"b","stopped":true}`).Without(`"a"`)
	wantExit(t, b, 4)
	bed.Hookgen("stop", "--all").Want(0, "no run is live")
	bed.Hookgen("stop", "a").Want(1)
}

func TestStopEndsAStubbornClient(t *testing.T) {
	bed := stopBed(t)
	run := startRun(bed, "w", fakeClient(bed, "trap '' TERM; "+begin+idles))
	bed.Hookgen("stop", "w").Want(0)
	wantExit(t, run, 4)
}

func TestStopEndsAClientWhoseLauncherWasKilled(t *testing.T) {
	bed := stopBed(t)
	run := startRun(bed, "w", fakeClient(bed, begin+idles))
	bed.Must(run.Process.Kill())
	wantExit(t, run, -1)
	bed.Hookgen("stop", "w").Want(0)
	bed.Hookgen("status", "w", "--json").Want(4, `"reason":"stopped"`, `"live":false`)
}

func TestStopReachesEveryPhase(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		script string
		flags  []string
	}{
		"pause": {begin + `fire StopFailure '"error": "overloaded"'; ` +
			`(until grep -q 'Attempt 2' out.json; do sleep 0.05; done; touch ready) >/dev/null 2>&1 & exit 1`,
			[]string{"--retries", "1", "--retry-delay", "10m", "--outcome", "out.json"}},
		"verify": {begin + "fire Stop", []string{"--verify", "touch ready; sleep 60"}},
	} {
		t.Run(name, func(t *testing.T) {
			bed := stopBed(t)
			run := startRun(bed, "w", fakeClient(bed, test.script), test.flags...)
			bed.Hookgen("stop", "w").Want(0)
			wantExit(t, run, 4)
			bed.Hookgen("status", "w", "--json").Want(4, `"reason":"stopped"`)
		})
	}
}

func TestReapEndsOnlyWhatTheRunLeft(t *testing.T) {
	bed := stopBed(t)
	left := func(name string) proc.ID {
		pid, err := strconv.Atoi(strings.TrimSpace(bed.Read(name)))
		bed.Must(err)
		id := proc.Identify(pid)
		t.Cleanup(func() { _ = id.Signal(syscall.SIGKILL) })
		return id
	}
	client := fakeClient(bed, begin+`exec >/dev/null 2>&1
sleep 60 & echo $! >plain
(env -i "$(which sleep)" 60 & echo $! >bare)
fire Stop`)
	bed.Hookgen("run", "--", client).Want(0)
	earlier, _ := left("plain"), left("bare")
	bed.Hookgen("run", "--reap", "--", client).Want(0, "left behind: ", "sleep")
	if !left("plain").Dead() || !left("bare").Dead() && runtime.GOOS == "linux" || earlier.Dead() {
		t.Errorf("ended: plain %v, bare %v, another run's %v", left("plain").Dead(), left("bare").Dead(),
			earlier.Dead())
	}
	bed.Run("", "sh", "-c", `sleep 60 >/dev/null 2>&1 & echo $! >inherited; exec hookgen run --reap -- "$0"`, client).
		Want(0)
	if left("bare"); left("inherited").Dead() {
		t.Error("it ended a child that the launcher had before the run")
	}
}

func TestASignalReachesTheClientOnce(t *testing.T) {
	t.Parallel()
	for name, sign := range map[string]int{"to the group": -1, "to the launcher": 1} {
		t.Run(name, func(t *testing.T) {
			bed := stopBed(t)
			run := startRun(bed, "w", fakeClient(bed, begin+`trap 'echo INT >>got' INT; trap exit TERM
touch ready; while :; do sleep 0.05; done`))
			bed.Must(syscall.Kill(sign*run.Process.Pid, syscall.SIGINT))
			awaitFile(bed, "got")
			bed.Hookgen("stop", "w").Want(0)
			if wantExit(t, run, 4); bed.Read("got") != "INT\n" {
				t.Errorf("the client got %q", bed.Read("got"))
			}
		})
	}
}

func TestNohupProtectsTheClient(t *testing.T) {
	bed := stopBed(t)
	client := fakeClient(bed, begin+"touch ready; until test -e go; do sleep 0.05; done; fire Stop")
	run := startReady(bed, bed.Command("sh", "-c", `trap '' HUP; exec hookgen run -- "$0" -p`, client))
	bed.Must(syscall.Kill(-run.Process.Pid, syscall.SIGHUP))
	bed.Write("go", "")
	wantExit(t, run, 0)
}

func TestAClosedPipeKeepsTheOutcome(t *testing.T) {
	t.Parallel()
	for script, code := range map[string]int{
		`fire StopFailure '"error": "rate_limit"'`: 2, "fire Stop; echo Done.": 0,
	} {
		t.Run(strconv.Itoa(code), func(t *testing.T) {
			bed := stopBed(t)
			reader, writer, err := os.Pipe()
			bed.Must(err)
			defer writer.Close()
			bed.Must(reader.Close())
			run := bed.Command("hookgen", "run", "--outcome", "out.json", "--", fakeClient(bed, begin+script), "-p")
			run.Stdout, run.Stderr = writer, writer
			bed.Must(run.Start())
			wantExit(t, run, code)
			bed.Hookgen("outcome", "out.json").Want(code)
		})
	}
}

func TestDryRunPastesTheSame(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	const prompt = "one\ntwo's \\n\t\x1b[1m é!1\n"
	printed := bed.Hookgen("run", "--dry-run", "--", fakeClient(bed, `printf %s "$3"`), prompt).Want(0).Stdout
	line, _, _ := strings.Cut(printed, "\n")
	if got := bed.Run("", "bash", "-c", line).Stdout; got != prompt {
		t.Errorf("%s gave %q", line, got)
	}
}
