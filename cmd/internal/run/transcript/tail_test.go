package transcript

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestCurrentCall(t *testing.T) {
	use := func(message, id string) string {
		return `{"type":"assistant","timestamp":"2026-01-02T03:04:05Z","message":{"id":"` + message +
			`","content":[{"type":"tool_use","id":"` + id +
			`","name":"Read","input":{"file_path":"` + id + `"}}]}}` + "\n"
	}
	result := func(id string) string {
		return `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"` + id + `"}]}}` + "\n"
	}
	const prompt = `{"type":"user","message":{"content":"Go on"}}` + "\n"
	for name, test := range map[string]struct{ text, want string }{
		"empty":          {"", ""},
		"open":           {prompt + use("m", "a") + `{"type":"progress"}` + "\n" + `{"ty`, "a"},
		"answered":       {use("m", "a") + result("a"), ""},
		"several":        {use("m", "a") + use("m", "b") + result("a") + use("m", "c"), "b"},
		"left by a kill": {use("m", "a") + prompt, ""},
		"older message":  {use("m", "a") + use("n", "b") + result("b"), ""},
	} {
		path := filepath.Join(t.TempDir(), "t.jsonl")
		if err := os.WriteFile(path, []byte(test.text), 0o600); err != nil {
			t.Fatal(err)
		}
		call, found := CurrentCall(path)
		if call.Subject != test.want || found != (test.want != "") || found && call.Since.Year() != 2026 {
			t.Errorf("%s: got %+v, want %q", name, call, test.want)
		}
	}
}

func TestCurrentCallOfASubagent(t *testing.T) {
	dir := t.TempDir()
	open := func(name, tool, year string) {
		line := `{"type":"assistant","timestamp":"` + year + `-01-02T03:04:05Z",` +
			`"message":{"content":[{"type":"tool_use","id":"t","name":"` + tool + `"}]}}`
		path := filepath.Join(dir, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(line), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	want := func(tool string) {
		if call, _ := CurrentCall(filepath.Join(dir, "s.jsonl")); call.Tool != tool {
			t.Errorf("got %+v, want %s", call, tool)
		}
	}
	open("s.jsonl", "Agent", "2021")
	open("s/subagents/killed.jsonl", "Read", "2020")
	want("Agent")
	open("s/subagents/working.jsonl", "Bash", "2022")
	want("Bash")
}
