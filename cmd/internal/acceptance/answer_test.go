package acceptance

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

// A heldRequest is an arbiter of the instance w that waits for an answer.
type heldRequest struct {
	id      string
	process *os.Process
	// reply waits for the arbiter's end, and returns its decision.
	reply func() gjson.Result
}

func holdRequest(bed *testbed.Bed, payload string) heldRequest {
	bed.T.Helper()
	var stdout strings.Builder
	arbiter := bed.Command("hook-arbiter", "--instance", "w", "--on-prompt", "wait")
	arbiter.Stdin, arbiter.Stdout = strings.NewReader(payload), &stdout
	bed.Must(arbiter.Start())
	stuck := time.AfterFunc(time.Minute, func() { _ = arbiter.Process.Kill() })
	bed.T.Cleanup(func() { stuck.Stop(); _ = arbiter.Process.Kill() })
	held := heldRequest{process: arbiter.Process, reply: func() gjson.Result {
		bed.Must(arbiter.Wait())
		return gjson.Get(stdout.String(), "hookSpecificOutput.decision")
	}}
	for start := time.Now(); held.id == ""; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			bed.T.Fatal("the request was never held")
		}
		status := bed.Hookgen("status", "w", "--json").Stdout
		held.id = gjson.Get(status, "requests.#(holder.pid=="+strconv.Itoa(arbiter.Process.Pid)+").id").Str
	}
	return held
}

func (h heldRequest) want(t *testing.T, path, value string) {
	t.Helper()
	if reply := h.reply(); reply.Get(path).String() != value {
		t.Errorf("the decision is %s; want %q at %s", reply, value, path)
	}
}

func TestAnswerGoesToOneRequest(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t).With("CLAUDE_CODE_SESSION_ATTENDED=0")
	bed.Hookgen("answer", "w", "--allow").Want(1, "nothing is pending")
	request := bed.Bash("PermissionRequest", "touch a")
	first, second := holdRequest(bed, request), holdRequest(bed, request)
	bed.Hookgen("status", "w").Want(10, "waiting")
	bed.Hookgen("answer", "w", "1").Want(64)
	bed.Hookgen("answer", "w", "--allow", "--deny", "No").Want(64)
	bed.Hookgen("answer", "w").Want(64, "touch a")
	bed.Hookgen("answer", "w", "--deny", `Not "that"`, "--request", second.id).Want(0)
	second.want(t, "message", `Not "that"`)
	bed.Hookgen("answer", "w", "--allow", "--request", second.id).Want(1)
	bed.Run("y\n", "hookgen", "answer", "w").Want(0, "allowed")
	first.want(t, "behavior", "allow")
	bed.Hookgen("answer", "w", "--allow").Want(1)
	bed.Hookgen("status", "w", "--json").Without("waiting").Want(5, `"denied":1`)
	bed.Hookgen("log", "--kind", "answer").Want(0, "allowed", "denied: Not")
}

func TestAnswerQuestionsAndPlans(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	questions := bed.Event("PermissionRequest", `"tool_name":"AskUserQuestion"`, `"tool_input":{"questions":[
		{"question":"Store","options":[{"label":"SQLite"},{"label":"Postgres"}]},
		{"question":"Extras","multiSelect":true,"options":[{"label":"Cache"},{"label":"Queue"}]}]}`)
	held := holdRequest(bed, questions)
	for _, wrong := range []string{"--allow", "1", "1 1 1", "3 1", "Oracle 1", "1,2 1", "--text= 1"} {
		bed.Hookgen(append([]string{"answer", "w"}, strings.Fields(wrong)...)...).Want(64, "nothing was sent")
	}
	bed.Hookgen("answer", "w", "--text", "Neither", "1,Queue").Want(0)
	held.want(t, "updatedInput.answers", `{"Extras":"Cache, Queue","Store":"Neither"}`)

	held = holdRequest(bed, questions)
	bed.Run("7\n2\n:None\n", "hookgen", "answer", "w").Want(0, "2. Postgres", "is no choice")
	held.want(t, "updatedInput.answers", `{"Extras":"None","Store":"Postgres"}`)

	held = holdRequest(bed, bed.Tool("PermissionRequest", "ExitPlanMode", map[string]string{"plan": "# Plan\nDo it"}))
	bed.Run("yes\n", "hookgen", "answer", "w").Want(0, "    Do it\n")
	held.want(t, "updatedInput.plan", "# Plan\nDo it")
}

func TestAnswerLiftsNoBlock(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	held := holdRequest(bed, bed.Bash("PermissionRequest", "git push --force origin main"))
	bed.Hookgen("answer", "w", "--allow").Want(1, "git.force-push")
	bed.Hookgen("grant").Want(0)
	bed.Hookgen("answer", "w", "--deny", "No").Want(0)
	held.want(t, "behavior", "deny")
	bed.Guard("hookgen answer w --allow").Want(2, "self.command")
}

func TestAnswerFollowsAllowOnce(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	const push = "git push --force origin main"
	block := strings.Fields(bed.Guard(push).Want(2).Stderr)
	bed.Hookgen("allow-once", block[len(block)-1]).Want(0)
	bed.Guard(push).Want(0)
	held := holdRequest(bed, bed.Bash("PermissionRequest", push))
	bed.Hookgen("answer", "w", "--allow").Want(0)
	held.want(t, "behavior", "allow")
}

func TestHoldEndsWithoutAnAnswer(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	request := bed.Bash("PermissionRequest", "touch a")
	held := holdRequest(bed, request)
	bed.Run(bed.Bash("PostToolUse", "touch a"), "hook-recorder", "--instance", "w").Want(0)
	held.want(t, "behavior", "")

	held = holdRequest(bed, request)
	bed.Must(held.process.Signal(syscall.SIGTERM))
	held.want(t, "behavior", "")
	bed.Hookgen("answer", "w", "--allow").Want(1, "its own terminal")

	held = holdRequest(bed, request)
	bed.Hookgen("grant", "--instance", "w").Want(0)
	held.want(t, "behavior", "allow")
	if left, _ := os.ReadDir(bed.State("requests")); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestNobodyIsThere(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	for _, flag := range []string{"--on-prompt=deny", "--on-prompt=deny", "--prompt-timeout=10ms"} {
		bed.Run(bed.Bash("PermissionRequest", "touch a"), "hook-arbiter", "--instance=w", flag).
			Want(0, `"deny"`, "Nobody is there")
		if !bed.Approves("ls", "--instance=w", flag) {
			t.Errorf("%s went before the arbiter's own decision", flag)
		}
	}
	bed.Hookgen("status", "w", "--json").Want(5, `"denied":3`)
}

func TestTheHooksTimeoutAllowsTheWait(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	want := func(settings string, timeout int64, flags int) {
		t.Helper()
		arbiter := gjson.Get(settings, "hooks.PermissionRequest.0.hooks.0")
		if arbiter.Get("timeout").Int() != timeout || strings.Count(arbiter.Raw, "prompt") != flags {
			t.Errorf("want a timeout of %d and %d flags: %s", timeout, flags, arbiter)
		}
	}
	want(bed.Hookgen("merge", "--on-prompt", "wait").Stdout, 604810, 1)
	for _, flags := range [][]string{{"--prompt-timeout", "1m"}, nil} {
		bed.Hookgen(append([]string{"install", "--yes"}, flags...)...).Want(0)
		want(bed.Read("~/.claude/settings.json"), 70, 2)
	}
	bed.Hookgen("install", "--yes", "--on-prompt", "deny").Want(0)
	want(bed.Read("~/.claude/settings.json"), 10, 1)
	for _, wrong := range []string{
		"--on-prompt=ask", "--prompt-timeout=0s", "--prompt-timeout=8d", "--on-prompt=wait --template=guard-only",
	} {
		bed.Hookgen(append([]string{"merge"}, strings.Fields(wrong)...)...).Want(64)
	}
}
