package client_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/hookkit"
)

func TestEverySampleIsRecognised(t *testing.T) {
	for _, pattern := range []string{"clients/*/*.json", "payloads/*.json", "recorder/*/*.json", "guard/*/*.json"} {
		paths, _ := filepath.Glob("../../../fixtures/" + pattern)
		if len(paths) == 0 {
			t.Fatalf("no samples match %s", pattern)
		}
		for _, path := range paths {
			payload, _ := os.ReadFile(path)
			want := "claude"
			if strings.HasPrefix(pattern, "clients") {
				want, _, _ = strings.Cut(filepath.Base(path), "-")
			}
			if got := client.Recognise(string(payload)).Name; got != want {
				t.Errorf("%s is taken for %s", path, got)
			}
		}
	}
}

func TestToolsGetClaudeCodesNames(t *testing.T) {
	const (
		gemini  = `{"hook_event_name":"BeforeTool","cwd":"/p","tool_name":`
		camel   = `{"sessionId":"s","timestamp":1,"cwd":"/p","toolName":`
		pascal  = `{"hook_event_name":"PreToolUse","timestamp":"t","cwd":"/p","tool_name":`
		patch   = `"*** Begin Patch"`
		patched = `apply_patch /p {"command":"*** Begin Patch"}`
	)
	for _, c := range [][2]string{
		{gemini + `"run_shell_command","tool_input":{"command":"ls","dir_path":"a"}}`, `Bash /p/a {"command":"ls"}`},
		{gemini + `"read_file","tool_input":{"file_path":".env","path":"decoy"}}`, `Read /p {"file_path":".env"}`},
		{
			gemini + `"read_many_files","tool_input":{"include":["a b","*.c"]}}`,
			`Bash /p {"command":"cat -- 'a b' ''*'.c'"}`,
		},
		{gemini + `"x","mcp_context":{"server_name":"db","tool_name":"drop"}}`, `mcp__db__drop /p {}`},
		{gemini + `"novel","tool_input":{"a":1}}`, `novel /p {"a":1}`},
		{camel + `"bash","toolArgs":"{\"command\":\"ls\"}"}`, `Bash /p {"command":"ls"}`},
		{camel + `"create","toolArgs":{"path":"a","file_text":""}}`, `Write /p {"file_path":"a","content":""}`},
		{camel + `"str_replace_editor","toolArgs":{"command":"view","path":"a"}}`, `Read /p {"file_path":"a"}`},
		{camel + `"grep","toolArgs":{"pattern":"x","paths":["a"]}}`, `Bash /p {"command":"grep -r -e 'x' -- 'a'"}`},
		{camel + `"apply_patch","toolArgs":` + patch + `}`, patched},
		{pascal + `"Edit","tool_input":` + patch + `}`, patched},
		{
			`{"directory":"/p","input":{"tool":"patch","sessionID":"s"},"output":{"args":{"patchText":` + patch + `}}}`,
			patched,
		},
		{
			`{"workspace_roots":["/p"],"hook_event_name":"preToolUse","tool_name":"Delete","tool_input":{"path":"a"}}`,
			`Delete /p {"file_path":"a"}`,
		},
	} {
		event, err := hookkit.Parse(c[0])
		if err != nil {
			t.Fatal(c[0], err)
		}
		project, err := client.Recognise(c[0]).Translate(event)
		got := event.Tool.Name + " " + filepath.ToSlash(event.CWD) + " " + event.Tool.Input
		if err != nil || got != c[1] || project != "/p" || event.Name != hookkit.PreToolUse {
			t.Errorf("%s\n got %s of %s in %s, %v\nwant %s", c[0], event.Name, got, project, err, c[1])
		}
	}
}

func TestCodexKeepsItsProjectInAnotherFolder(t *testing.T) {
	rollout := filepath.Join(t.TempDir(), "rollout-1.jsonl")
	head := `{"type":"session_meta","payload":{"cwd":"/p","instructions":"` + strings.Repeat("x", 1<<16) + `"}}`
	if err := os.WriteFile(rollout, []byte(head), 0o600); err != nil {
		t.Fatal(err)
	}
	event := &hookkit.Event{Raw: "{}", CWD: "/elsewhere", TranscriptPath: rollout}
	if project, _ := client.Codex.Translate(event); project != "/p" || event.CWD != "/elsewhere" {
		t.Errorf("the project is %s, and the call runs in %s", project, event.CWD)
	}
}

func TestWhatIsSaidAfterACallReachesEachClient(t *testing.T) {
	const (
		told    = `{"systemMessage":"W","hookSpecificOutput":{"additionalContext":"C"`
		refused = `{"decision":"block","reason":"The call ran. This is its result, with secrets masked:\nR\nC",` +
			`"systemMessage":"W"}`
		nested = `{"systemMessage":"W","hookSpecificOutput":{"hookEventName":"%s","additionalContext":"C"}}`
	)
	for _, c := range []struct{ client, result, want string }{
		{"codex", "", fmt.Sprintf(nested, "PostToolUse")},
		{"codex", `"R"`, refused},
		{"gemini", "", fmt.Sprintf(nested, "AfterTool")},
		{"gemini", `"R"`, refused},
		{"copilot", "", `{"additionalContext":"C","systemMessage":"W"}`},
		{"copilot", `"R"`, `{"additionalContext":"C","systemMessage":"W",` +
			`"modifiedResult":{"resultType":"success","textResultForLlm":"R"}}`},
		{"opencode", `{"output":"R"}`, `{"context":"C","systemMessage":"W","output":{"output":"R"}}`},
		{"cursor", "", `{"additional_context":"C"}`},
	} {
		output := told + "}}"
		if c.result != "" {
			output = told + `,"updatedToolOutput":` + c.result + "}}"
		}
		if got, code := client.Named(c.client).Answer(output, 0); got != c.want || code != 0 {
			t.Errorf("%s gets %s and %d, want %s", c.client, got, code, c.want)
		}
	}
}
