package transcript

import (
	"os"
	"path/filepath"
	"testing"
)

func TestCurrentCall(t *testing.T) {
	use := func(message, id string) string {
		return `{"type":"assistant","timestamp":"2026-01-02T03:04:05Z","message":{"id":"` + message +
			`","content":[{"type":"tool_use","id":"` + id + `","name":"Read","input":{"file_path":"` + id + `"}}]}}` + "\n"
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
