package compose

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func configOf(t *testing.T, text, agent string) Loader {
	t.Helper()
	path := filepath.Join(t.TempDir(), "agents.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Config(path, agent, time.Minute)
}

func TestAnAgentsSourcesFollowTheCommonOnes(t *testing.T) {
	const text = "\uFEFFclaude_settings = [{inline = {model = 'opus'}}]\r\n" +
		"[[agents]]\r\nname = 'reviewer'\r\nclaude_settings = [{inline = '{}'}]\r\n"
	sources, err := configOf(t, text, "reviewer")()
	if err != nil || len(sources) != 2 {
		t.Fatalf("got %d sources: %v", len(sources), err)
	}
	if common, own := string(sources[0].Data), string(sources[1].Data); common != `{"model":"opus"}` || own != "{}" {
		t.Errorf("got %s and %s", common, own)
	}
}

func TestAMistakeInAConfigNamesItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"\nclaude_settings = ?":                           "line 2",
		"claude_settings = [{file = 'a', inline = '{}'}]": "claude_settings[0]: an entry needs exactly one",
		"claude_settings = [{command = 'make'}]":          "line 1: claude_settings[0]: command must be a list",
		"\nclaude_settings = 'a.json'":                    "line 2: claude_settings must be a list",
		"[[agents]]\nname = 'reviewer'":                   `pick one of its agents ["reviewer"]`,
	} {
		if _, err := configOf(t, text, "")(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
