package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

// pastCall returns a transcript's line. Equal calls have the same id.
func pastCall(bed *testbed.Bed, tool string, input map[string]string) string {
	return fmt.Sprintf(`{"type":"assistant","cwd":%s,"message":{"content":[`+
		`{"type":"tool_use","id":%q,"name":%q,"input":%s}]}}`+"\n",
		testbed.JSON(bed.Project), fmt.Sprint(input), tool, testbed.JSON(input))
}

func pastCommand(bed *testbed.Bed, command string) string {
	return pastCall(bed, "Bash", map[string]string{"command": command})
}

func TestReplayKnowsWhatTheClientRunsUnasked(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	for line := range strings.Lines(bed.Read(testbed.Root("fixtures", "auto-approval.jsonl"))) {
		command := bed.Rehome(gjson.Get(line, "cmd").Str)
		result := bed.Hookgen("replay", "--json", bed.Write("~/s.jsonl", pastCommand(bed, command)))
		if asks := gjson.Get(result.Stdout, "dialogs").Bool(); asks != gjson.Get(line, "asks").Bool() {
			t.Errorf("%s: counted as a dialog: %v", command, asks)
		}
	}
}

func TestReplayCountsWhatTheUserIsSpared(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("~/.claude/settings.json", `{"permissions": {"allow": ["Bash(own *)"]}}`)
	policy := bed.Write("~/policy.toml", `arbiter.allow = ["Bash(team *)"]`)
	calls := pastCommand(bed, "ls") + pastCommand(bed, "own a | head") + pastCommand(bed, "team a") +
		pastCommand(bed, "gh pr list") + pastCommand(bed, "unknown") +
		pastCall(bed, "TodoWrite", map[string]string{"todos": ""}) +
		pastCall(bed, "Read", map[string]string{"file_path": bed.Path("go.mod")}) +
		pastCall(bed, "Read", map[string]string{"file_path": bed.Path("~/go/pkg/mod/a.go")}) +
		pastCall(bed, "Write", map[string]string{"file_path": bed.Path("new.go"), "content": "a"})
	for _, c := range []struct{ mode, arbiter, want string }{
		{"default", "safe", "3 of about 5 dialogs"},
		{"default", "work", "4 of about 5 dialogs"},
		{"acceptEdits", "work", "3 of about 4 dialogs"},
		{"bypassPermissions", "safe", "0 of about 0 dialogs"},
		{"auto", "safe", "3 of about 5 more"},
	} {
		bed.Write("~/.claude/projects/p/s.jsonl", `{"type":"user","permissionMode":"`+c.mode+`"}`+"\n")
		bed.Write("~/.claude/projects/p/s/subagents/agent-a.jsonl", calls)
		bed.Hookgen("replay", "--policy", policy, "--arbiter", c.arbiter).Want(0, c.want)
	}
}

func TestReplayShowsASubagentsBlockedCommandOnce(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Hookgen("replay").Want(0, "no transcripts in", "CLAUDE_CONFIG_DIR")
	bed.Hookgen("replay", "missing.jsonl").Want(64, "missing.jsonl")

	bed.Hookgen("replay", "go.mod").Want(0, "no tool calls in go.mod")

	token := "ghp_" + strings.Repeat("a1B2", 9)
	call := pastCommand(bed, "GH_TOKEN="+token+" git push -f")
	bed.Write("~/.claude/projects/p/s.jsonl", `{"type":"progress","cwd":`+testbed.JSON(bed.Project)+
		`,"data":{"type":"agent_progress","message":`+strings.TrimSpace(call)+"}}\n")
	bed.Hookgen("replay").Want(0, "1 blocked", "git.force-push: ", "git push -f").Without(token)
	bed.Write("~/.claude/projects/p/s/subagents/agent-a.jsonl", call)
	bed.Hookgen("replay", "--json").Want(0, `"calls":1`, `git push -f"`).Without(token)
}
