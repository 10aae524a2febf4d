package acceptance

import (
	"os"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

func TestWhoami(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Hookgen("whoami").Want(21)
	sample, _ := os.ReadFile(testbed.Root("fixtures", "transcripts", "transcript.jsonl"))
	began := func(ago time.Duration) string {
		return `{"timestamp":"` + time.Now().Add(-ago).Format(time.RFC3339) + "\"}\n"
	}
	bed.Write("~/.claude/projects/a/near.jsonl", began(0))
	older := time.Now().Add(-time.Second)
	bed.Must(os.Chtimes(bed.Path("~/.claude/projects/a/near.jsonl"), older, older))
	bed.Write("~/.claude/projects/b/sample.jsonl",
		began(time.Hour)+`{"type":"assistant","message":{"id":"torn","usage":{"input_tokens":9`+"\n"+string(sample))

	// The sample's cost-state line has 500, 210, 100 and 1500, of which its subagent used a part.
	used := gjson.Parse(bed.Hookgen("whoami", "--json").
		Want(0, `"session_id":"sample"`, `"resolution":"most_recent"`, `"turns":1`).Stdout)
	messages := used.Get("messages").Int()
	if messages == 0 || used.Get("tokens").Int() != messages*(100+42+20) ||
		used.Get("cache_read_input_tokens").Int() != messages*300 {
		t.Errorf("each message has 100, 42, 20 and 300 tokens, but: %s", used.Raw)
	}
	bed.Hookgen("whoami", "--warn-tokens", "100").Want(1)

	native := bed.Write("~/Desktop/2.1.233", "#!/bin/sh\nhookgen whoami --json; exit\n")
	bed.Run("", native).Want(0, `"session_id":"near"`, "start_time")
	client := bed.Write("~/Desktop/claude", "#!/bin/sh\neval \"$1\"; hookgen whoami --json; exit\n")
	bed.Run("", client, "").Want(0, `"session_id":"near"`, "start_time")
	bed.Run("", client, "export CLAUDE_PID=$$ CLAUDE_CODE_SESSION_ID=mine").
		Want(0, `"session_id":"mine"`, "environment")
	bed.Run("", client,
		`export CLAUDE_CODE_SESSION_ID=stale; mkdir ~/.claude/sessions; `+
			`echo '{"sessionId": "cleared"}' > ~/.claude/sessions/$$.json`).
		Want(0, `"session_id":"cleared"`, `"process"`)
}
