package acceptance

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/testbed"
)

const (
	finishes   = "fire Stop; fire SessionEnd"
	overloaded = `fire StopFailure '"error": "overloaded"'; fire SessionEnd; exit 1`
	limited    = `fire StopFailure '"error": "rate_limit", "last_assistant_message": "Try again in 1h"'; exit 1`
)

// attemptingClient plays one script for each start, and the last again. It notes its arguments and stdin in ~/calls.
func attemptingClient(bed *testbed.Bed, scripts ...string) string {
	script := `shift 2; echo "$* <$(cat)>" >> ~/calls; echo >> ~/starts` + "\n" + begin +
		"case $(($(wc -l < ~/starts))) in\n"
	for i, attempt := range scripts[:len(scripts)-1] {
		script += fmt.Sprintf("%d) %s;;\n", i+1, attempt)
	}
	return fakeClient(bed, script+"*) "+scripts[len(scripts)-1]+";;\nesac")
}

func retryBed(t *testing.T) *testbed.Bed {
	t.Helper()
	t.Parallel()
	needJQ(t)
	return testbed.New(t)
}

func runOf(client, flags string, more ...string) []string {
	return slices.Concat(strings.Fields("run --instance w --outcome out.json --retry-delay 1ms "+flags), more,
		[]string{"--", client, "-p", "task"})
}

func TestRetriesAndVerify(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		scripts        []string
		flags, verify  string
		code, attempts int
		holds          string
	}{
		"no retries":  {[]string{overloaded}, "", "", 3, 1, ""},
		"recovers":    {[]string{overloaded, overloaded, finishes}, "--retries 5", "", 0, 3, ""},
		"runs out":    {[]string{overloaded}, "--retries 2", "", 3, 3, ""},
		"a failure":   {[]string{`fire StopFailure '"error": "billing_error"'`}, "--retries 2", "", 1, 1, ""},
		"no Stop":     {[]string{"fire SessionEnd"}, "--retries 2", "", 4, 1, ""},
		"a far reset": {[]string{limited}, "--retries 2 --max-wait 1m", "", 2, 1, "resets_at"},
		"verified": {
			[]string{finishes}, "", "hookgen status w; test $? = 5 && grep -q running out.json", 0, 1, "",
		},
		"unverified": {
			[]string{finishes}, "--retries 2", "seq 50000; echo 3 fail >&2; false", 22, 1, `50000\n3 fail"`,
		},
		"not verified": {[]string{overloaded}, "", "false", 3, 1, ""},
		"mended": {
			[]string{finishes, "grep -q 42000th ~/calls && touch ok; " + finishes},
			"--verify-retries 3", "echo $((6000 * 7))th; test -e ok", 0, 2, "",
		},
		"never mended": {[]string{finishes}, "--verify-retries 1", "false", 22, 2, ""},
	} {
		t.Run(name, func(t *testing.T) {
			bed := retryBed(t)
			var verify []string
			if test.verify != "" {
				verify = []string{"--verify", test.verify}
			}
			bed.Hookgen(runOf(attemptingClient(bed, test.scripts...), test.flags, verify...)...).Want(test.code)
			bed.Hookgen("outcome", "--json", "out.json").
				Want(test.code, fmt.Sprintf(`"attempts":%d`, test.attempts), test.holds)
			bed.Hookgen("status", "w").Want(test.code)
		})
	}
}

func TestARetrySendsNoPromptAgain(t *testing.T) {
	bed := retryBed(t)
	bed.Run("piped", "hookgen",
		append(runOf(attemptingClient(bed, overloaded, finishes), "--retries 1"), "--model", "opus")...).Want(0)
	first, second, _ := strings.Cut(bed.Read("~/calls"), "\n")
	if first != "-p task --model opus <piped>" || !strings.HasPrefix(second, "-p --model opus --resume ") ||
		!strings.HasSuffix(second, "off. <>\n") {
		t.Errorf("the client got:\n%s\n%s", first, second)
	}
}

func startPaused(bed *testbed.Bed, name string, args ...string) *exec.Cmd {
	bed.T.Helper()
	run := bed.Command("hookgen", args...)
	bed.Must(run.Start())
	bed.T.Cleanup(func() { _ = run.Process.Kill(); _ = run.Wait() })
	isPaused := func() bool { return strings.Contains(bed.Hookgen("status", name).Stdout, "starts at") }
	for start := time.Now(); !isPaused(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			bed.T.Fatal("the run never paused")
		}
	}
	return run
}

func TestAPauseIsSharedAndIsNoOutcome(t *testing.T) {
	bed := retryBed(t)
	client := attemptingClient(bed, limited, finishes)
	first := startPaused(bed, "w", runOf(client, "--retries 1")...)
	bed.Hookgen("status", "w").Want(5, "Attempt 2")
	bed.Hookgen("outcome", "out.json").Want(5)
	bed.Hookgen("wait", "w", "--grace", "0s", "--timeout", "400ms").Want(124)
	bed.Hookgen("resume", "w").Want(64, "still going")

	second := startPaused(bed, "x", "run", "--instance", "x", "--retries", "1", "--", client, "-p")
	bed.Must(second.Process.Signal(syscall.SIGTERM))
	bed.Hookgen("wait", "x", "--json", "--grace", "0s").Want(4, `"reason":"signal"`).Without("attempts")
	bed.With("ANTHROPIC_API_KEY=another").Hookgen("run", "--retries", "1", "--", client, "-p").Want(0)

	bed.Hookgen("stop", "w").Want(0)
	if _ = first.Wait(); first.ProcessState.ExitCode() != 4 {
		t.Errorf("run ended with %v", first.ProcessState)
	}
	bed.Hookgen("outcome", "--json", "out.json").Want(4, `"reason":"stopped"`)
	bed.Hookgen("resume", "w", "--retries", "0").Want(0) // with retries, it would share the pause
}

func TestAKilledLauncherVerifiesNothing(t *testing.T) {
	bed := retryBed(t)
	bed.Hookgen(runOf(attemptingClient(bed, finishes), "", "--verify", "kill -9 $PPID")...)
	bed.Hookgen("wait", "w", "--grace", "0s").Want(4)
	bed.Hookgen("outcome", "out.json").Want(5)
}

func TestResume(t *testing.T) {
	bed := retryBed(t)
	client := attemptingClient(bed, finishes, `pwd; cat "$settings"; `+finishes)
	bed.Hookgen("resume", "w").Want(64, "no run")
	bed.Hookgen(runOf(client, "--auto-yes 1h --template unattended",
		"--inline", `{"model": "mine"}`, "--verify", "test -e ok")...).Want(22)
	elsewhere := bed.Command("hookgen", "resume", "w", "--", "--model", "opus", "Try harder")
	elsewhere.Dir = bed.Home
	bed.Finish("", elsewhere).Want(22, bed.Project+"\n", `"mine"`, "--unattended", "--auto-until")
	bed.Hookgen("revoke", "--instance", "w").Want(0)
	bed.Hookgen("resume", "w", "--verify", "true").Want(0, `"mine"`, "--auto-yes has ended").Without("--auto-until")
	bed.Hookgen("outcome", "out.json").Want(0)
	if calls := bed.Read("~/calls"); strings.Count(calls, "task") != 1 || strings.Count(calls, "Try harder") != 1 {
		t.Errorf("the client got:\n%s", calls)
	}
}

func TestAStoredRecipeResumes(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(bed.State("recipes/w.json"), bed.Rehome(bed.Read(testbed.Root("fixtures", "formats", "recipe-v1.json"))))
	bed.Write(bed.State("launch/abcdefghijkl/settings.json"), "{}")
	bed.Run(bed.Event("Stop"), "hook-recorder", "--instance", "w").Silent()
	bed.Hookgen("resume", "w", "--dry-run").
		Want(0, "-p --model opus --resume s1", "--unattended", "2126-12-25", `"docs"`)
}

func TestRetryFlagsAreChecked(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	for _, flags := range []string{
		"--retries -1", "--retries x", "--retry-delay soon", "--max-wait -1s", "--verify-retries 1", "--verify=",
	} {
		bed.Hookgen(runOf("true", flags)...).Want(64)
	}
	bed.Hookgen(append(runOf("true", "--retries 1"), "--no-session-persistence")...).Want(64, "does not keep")
}
