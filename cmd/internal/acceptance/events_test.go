package acceptance

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

// wantEvents compares the kind and the status of each line.
func wantEvents(t *testing.T, lines, want string) {
	t.Helper()
	var got []string
	for line := range strings.Lines(lines) {
		got = append(got, strings.TrimSuffix(gjson.Get(line, "kind").Str+":"+gjson.Get(line, "status").Str, ":"))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s:\n%s", got, want, lines)
	}
}

func awaitLines(bed *testbed.Bed, name string, count int) string {
	bed.T.Helper()
	for start := time.Now(); strings.Count(bed.Read(name), "\n") < count; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			bed.T.Fatalf("%s never had %d lines:\n%s", name, count, bed.Read(name))
		}
	}
	return bed.Read(name)
}

// followEvents prints into a file, and returns what ends it.
func followEvents(bed *testbed.Bed, name string, flags ...string) (stop func()) {
	output, err := os.Create(bed.Path(name))
	bed.Must(err)
	defer output.Close()
	follower := bed.Command("hookgen", append([]string{"events", "--follow", "--json"}, flags...)...)
	follower.Stdout = output
	bed.Must(follower.Start())
	bed.T.Cleanup(func() { _ = follower.Process.Kill() })
	return func() {
		bed.Must(follower.Process.Signal(syscall.SIGTERM))
		bed.Must(follower.Wait())
	}
}

func TestEventsOfASession(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	record := func(payload string) { bed.Run(payload, "hook-recorder", "--instance", "w").Silent() }
	record(bed.Event("SessionStart"))
	record(bed.Event("Stop"))
	stop := followEvents(bed, "~/seen", "--notify", "cat >> ~/told; false")
	awaitLines(bed, "~/seen", 2)

	record(bed.Event("UserPromptSubmit", `"prompt_id":"next"`))
	for range 2 {
		bed.Guard("git push -f", "--instance", "w").Want(2)
	}
	bed.Approves("make deploy", "--instance", "w")
	record(bed.Event("Notification", `"notification_type":"permission_prompt"`))
	record(bed.Bash("PostToolUse", "make deploy"))
	record(bed.Event("Stop", `"prompt_id":"next"`))
	stop()

	wantEvents(t, bed.Read("~/seen"), "status:running outcome:completed status:running block block "+
		"request:waiting status:waiting status:running outcome:completed")
	wantEvents(t, bed.Read("~/told"), "request:waiting outcome:completed")
	all := bed.Hookgen("events", "--json").Want(0, bed.Read("~/seen"), `"session_id"`).Stdout
	wantEvents(t, bed.Hookgen("events", "--json", "--after", gjson.Get(all, "..7.id").Str).Stdout, "outcome:completed")
	bed.Hookgen("events").Want(0, "request  Bash  make deploy")
	bed.Hookgen("log").Want(0, "Bash").Without("running", "request")
	bed.Hookgen("events", "--notify", "true").Want(64, "--follow")
	bed.Hookgen("events", "--after", "x").Want(64, "--after")
}

func TestEventsOfAHeldRequest(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t).With("CLAUDE_CODE_SESSION_ATTENDED=0")
	followEvents(bed, "~/seen")
	held := holdRequest(bed, bed.Bash("PermissionRequest", "touch a"))
	bed.Hookgen("answer", "w", "--allow").Want(0)
	held.want(t, "behavior", "allow")
	seen := awaitLines(bed, "~/seen", 4)
	wantEvents(t, seen, "request:waiting status:waiting answer status:running")
	if id := gjson.Get(seen, "request_id").Str; id != held.id {
		t.Errorf("the request's id is %q, want %q", id, held.id)
	}
}

func TestFollowersSeeEachEventOnceAcrossFoldsAndSeals(t *testing.T) {
	t.Parallel()
	const blocks = 30
	bed := testbed.New(t)
	followEvents(bed, "~/a")
	followEvents(bed, "~/b")
	for i := range blocks {
		bed.Guard("git push -f").Want(2)
		if i%17 == 0 {
			bed.Hookgen("log").Want(0)
		}
	}
	all := bed.Hookgen("events", "--json").Stdout
	wantEvents(t, all, strings.TrimSpace(strings.Repeat("block ", blocks)))
	if a, b := awaitLines(bed, "~/a", blocks), awaitLines(bed, "~/b", blocks); a != all || b != all {
		t.Errorf("the followers saw:\n%s\n%s", a, b)
	}
}

func TestRunNotifiesOfItsEndOnce(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		scripts           []string
		flags, then, told string
		code              int
	}{
		"failing":    {[]string{finishes}, "", "exit 9", "completed", 0},
		"retried":    {[]string{overloaded, finishes}, "--retries 1 --reap", "true", "completed", 0},
		"unverified": {[]string{finishes}, "--verify false", "true", "unverified", 22},
		"no Stop":    {[]string{"exit 0"}, "", "true", "interrupted", 4},
	} {
		t.Run(name, func(t *testing.T) {
			bed := retryBed(t)
			run := runOf(attemptingClient(bed, test.scripts...), test.flags, "--notify", "cat >> ~/told; "+test.then)
			bed.Hookgen(run...).Want(test.code)
			wantEvents(t, awaitLines(bed, "~/told", 1), "outcome:"+test.told)
			bed.Hookgen("events", "--json").Want(0, strings.Replace(bed.Read("~/told"), `,"needs_person":true`, "", 1))
		})
	}
}

func TestASlowNotificationOutlivesItsRun(t *testing.T) {
	bed := retryBed(t)
	const asks = `fire Notification '"notification_type": "agent_needs_input"'; ` +
		`until test -e ~/asked; do sleep 0.1; done; `
	const slow = "touch ~/asked; while test -e ~/hold; do sleep 0.1; done; cat >> ~/told"
	hold := bed.Write("~/hold", "")
	bed.Hookgen("run", "--reap", "--notify", slow, "--", attemptingClient(bed, asks+finishes)).Want(0)
	bed.Must(os.Remove(hold))
	told := awaitLines(bed, "~/told", 2)
	if !strings.Contains(told, "waiting") || !strings.Contains(told, "completed") {
		t.Errorf("the command got:\n%s", told)
	}
}

func TestAPauseIsAnEvent(t *testing.T) {
	bed := retryBed(t)
	followEvents(bed, "~/seen")
	startPaused(bed, "w", runOf(attemptingClient(bed, limited), "--retries 1")...)
	wantEvents(t, awaitLines(bed, "~/seen", 2), "status:running status:rate_limited")
}

func TestLogSaysWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(bed.State("journal.jsonl"), journalOf(182, time.Now(), "c"))
	bed.Hookgen("log", "--since", "12h").Want(0, "newest 50 of 182")
	bed.Hookgen("log", "--limit", "182").Want(0).Without("newest")
}
