package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/testbed"
)

// An agent stands in for one client: a live process whose events go through the real hooks.
type agent struct {
	*testbed.Bed
	name    string
	process *exec.Cmd
}

func newAgent(bed *testbed.Bed, name string) *agent {
	process := bed.Command("sleep", "600")
	bed.Must(process.Start())
	a := &agent{bed.With("CLAUDE_PID=" + strconv.Itoa(process.Process.Pid)), name, process}
	bed.T.Cleanup(a.die)
	return a.send("SessionStart", `"source":"startup"`).send("UserPromptSubmit")
}

func (a *agent) die() {
	_ = a.process.Process.Kill()
	_ = a.process.Wait()
}

func (a *agent) send(event string, members ...string) *agent {
	a.Run(a.Event(event, members...), "hook-recorder", "--instance", a.name).Silent()
	return a
}

func (a *agent) request(command string) *agent {
	a.Approves(command, "--instance", a.name)
	return a
}

func (a *agent) finish(command string) *agent {
	return a.send("PostToolUse", `"tool_name":"Bash"`, `"tool_input":{"command":"`+command+`"}`)
}

// age makes the instance's events older than any wait lasts unconfirmed.
func (a *agent) age() {
	log := a.State("runs/" + a.name + ".jsonl")
	a.Write(log, regexp.MustCompile(`"(time|since|recorded_at)":"\d{4}`).ReplaceAllString(a.Read(log), `"$1":"2020`))
}

const (
	dialog     = `"notification_type":"permission_prompt"`
	background = `"background_tasks":[{"status":"running"}]`
)

var stories = []struct {
	want outcome.Status
	play func(*agent)
}{
	{outcome.Running, func(*agent) {}},
	{outcome.Completed, func(a *agent) { a.request("ls").finish("ls").send("Stop").send("SessionEnd") }},
	{outcome.RateLimited, func(a *agent) { a.send("SessionEnd").send("StopFailure", `"error":"rate_limit"`) }},
	{outcome.Retryable, func(a *agent) { a.send("Stop").send("StopFailure", `"error":"server_error"`) }},
	{
		outcome.Completed,
		func(a *agent) { a.send("Stop").send("StopFailure", `"error":"rate_limit"`, `"agent_id":"a"`) },
	},
	{outcome.Interrupted, func(a *agent) { a.request("make").send("Interrupt") }},
	{outcome.Interrupted, func(a *agent) { a.send("SessionEnd") }},
	{outcome.Interrupted, func(a *agent) { a.request("make").die() }},
	{outcome.Interrupted, func(a *agent) { a.send("Stop", background).die() }},
	{outcome.Background, func(a *agent) { a.send("Stop", `"session_crons":[{}]`) }},
	{outcome.Completed, func(a *agent) { a.send("Stop", background).send("SessionEnd") }},
	{outcome.Waiting, func(a *agent) { a.request("make").finish("ls") }},
	{outcome.Running, func(a *agent) { a.request("make").age() }},
	{outcome.Waiting, func(a *agent) { a.request("make").send("Notification", dialog).age() }},
	{outcome.Running, func(a *agent) { a.request("make").finish("make").send("Notification", dialog) }},
	{outcome.Running, func(a *agent) { a.Bed = a.With("CLAUDE_CODE_SESSION_ATTENDED=0"); a.request("make") }},
	{outcome.Running, func(a *agent) { a.send("Stop").finish("ls") }},
	{outcome.Completed, func(a *agent) { a.send("Stop").send("UserPromptSubmit") }},
	{outcome.Running, func(a *agent) { a.send("UserPromptSubmit", `"prompt_id":"p2"`).send("Stop") }},
	{outcome.Running, func(a *agent) {
		a.send("Stop").send("SessionStart", `"source":"clear"`, `"session_id":"s2"`).
			send("SessionEnd", `"reason":"clear"`)
		a.send("UserPromptSubmit", `"session_id":"s2"`, `"prompt_id":"p2"`)
	}},
}

func TestTwentyInstancesAtOnce(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	var playing sync.WaitGroup
	for i, story := range stories {
		playing.Go(func() { story.play(newAgent(bed, fmt.Sprint("w", i))) })
	}
	playing.Wait()
	if rows := strings.Count(bed.Hookgen("status", "--json").Want(0).Stdout, "\n"); rows != 20 {
		t.Errorf("status lists %d instances", rows)
	}
	for i, story := range stories {
		bed.Hookgen("status", "--json", fmt.Sprint("w", i)).
			Want(story.want.ExitCode(), `"status":"`+string(story.want)+`"`)
	}
	bed.Hookgen("status", "nobody").Want(21)
}

func TestRepeatedEventsCountOnce(t *testing.T) {
	t.Parallel()
	a := newAgent(testbed.New(t).With("CLAUDE_CODE_SESSION_ATTENDED=0"), "../odd name")
	for range 2 {
		a.Guard("git push -f", "--instance", a.name).Want(2)
		a.request("make").request("ls")
	}
	a.finish("ls").request("ls").send("Stop").send("Stop")
	a.Hookgen("status", "--json", a.name).Want(0, `"denied":2`, `"blocks":1`, `"approvals":2`)
}

func TestEachProcessGetsItsOwnName(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t).With("CLAUDE_PROJECT_DIR=/srv/shop")
	for _, pid := range []string{"4711", "4712"} {
		bed.With("CLAUDE_PID="+pid).Run(bed.Event("Stop"), "hook-recorder").Silent()
	}
	bed.Hookgen("status").Want(0, "shop-4711", "shop-4712")
}

func TestStopIsNotFinalWhileTheClientIsBusy(t *testing.T) {
	t.Parallel()
	a := newAgent(testbed.New(t), "w").send("Stop")
	file := fmt.Sprintf("~/.claude/sessions/%d.json", a.process.Process.Pid)
	a.Write(file, `{"status": "busy"}`)
	a.Hookgen("wait", "w", "--timeout", "100ms").Want(124)
	a.Write(file, `{"status": "idle"}`)
	a.Hookgen("wait", "w", "--grace", "0s").Want(0, "w: completed")
}

func TestWait(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	wait := func(args ...string) testbed.Result {
		return bed.Hookgen(append([]string{"wait", "--grace", "0s"}, args...)...)
	}
	newAgent(bed, "done").send("Stop")
	newAgent(bed, "limited").send("StopFailure", `"error":"rate_limit"`)
	newAgent(bed, "server").send("Stop", background)
	newAgent(bed, "stuck").request("make deploy")
	asking := newAgent(bed, "asking")
	question, _ := os.ReadFile(
		testbed.Root("fixtures", "arbiter", "no-allow", "PermissionRequest-AskUserQuestion.json"))
	asking.Run(string(question), "hook-arbiter", "--instance", "asking")
	asking.send("Notification", dialog)

	wait("done", "limited").Want(2, "done: completed", "limited: rate_limited")
	wait("done", "nobody").Want(21)
	wait("server", "stuck").Want(10, "make deploy", "why: make deploy is not known")
	wait("asking").Want(10, "Which database?", "Postgres: Server")
	wait("stuck", "--on-prompt", "wait", "--timeout", "100ms").Want(124)
	wait("server", "--timeout", "100ms").Want(124)
	wait("server", "--background", "ignore").Want(0)
	wait("done", "--since", time.Now().Add(time.Minute).Format(time.RFC3339), "--timeout", "100ms").Want(124)
}

func TestLongLogIsCompactedWithNothingLost(t *testing.T) {
	t.Parallel()
	a := newAgent(testbed.New(t), "w")
	for i := range 40 {
		a.request("ls " + strconv.Itoa(i))
	}
	a.send("Stop").Hookgen("status", "--json", "w").Want(0, `"approvals":40`)
	if log := a.Read(a.State("runs/w.jsonl")); len(log) > 3<<10 {
		t.Errorf("the log has %d bytes", len(log))
	}
}

func TestStatusCountsOnlyClaudeCodesTokens(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("~/s.jsonl", `{"type":"assistant","message":{"id":"m","usage":{"input_tokens":4321}}}`+"\n")
	stop := `{"hook_event_name":"Stop","session_id":"s","transcript_path":` + testbed.JSON(bed.Path("~/s.jsonl")) + `}`
	for _, client := range []string{"claude", "codex"} {
		bed.Run(stop, "hook-recorder", "--client", client, "--instance", client).Silent()
	}
	bed.Hookgen("status", "claude").Want(0, " 4321")
	bed.Hookgen("status", "claude", "--json").Want(0, `"tokens":4321,"tokens_known":true`)
	bed.Hookgen("status", "codex").Want(0, " unknown")
	bed.Hookgen("status", "codex", "--json").Want(0, `"tokens":0,"tokens_known":false`)
}
