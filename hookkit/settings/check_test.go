package settings

import (
	"testing"
)

func TestCheckTellsADroppedFileFromASkippedEntry(t *testing.T) {
	for text, want := range map[string]struct {
		path  string
		fatal bool
	}{
		`{"verbose": "yes"}`:                    {"verbose", true},
		`{"statusLine": {"type": "command"}}`:   {"statusLine", true},
		`{"model": "a",}`:                       {"", true},
		`{"hooks": {"Done": []}}`:               {"hooks.Done", false},
		`{"permissions": {"allow": ["Bash("]}}`: {"permissions.allow[0]", false},
	} {
		problems := Check(Source{Data: []byte(text)})
		if len(problems) != 1 || problems[0].Path != want.path || problems[0].Fatal != want.fatal {
			t.Errorf("%s: got %+v, want %+v", text, problems, want)
		}
	}
}
