package settings

import (
	"bytes"
	"encoding/json"
	"testing"
)

// FuzzMerge checks that a result is strict JSON that the client would load, and that merging it again changes nothing.
func FuzzMerge(f *testing.F) {
	f.Add(`{"model": "a", "n": 1.50, "permissions": {"allow": ["Read"]}} // c`,
		`{"permissions": {"allow": ["Read", 1], "deny": []},}`)
	f.Add(`{"hooks": {"Stop": [{"hooks": [{"type": "http", "url": "http://a", "headers": {"A": "$B"}}]}]}}`,
		`{"hooks": {"Stop": null, "X": 1}}`)
	f.Add("\xff\xfe{\x00}\x00", `{"env": {"\u0041": "/*"}, "statusLine": {"type": "command", "command": ""}}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		Check(Source{Data: []byte(first)})
		merged, _, err := Merge(Source{Data: []byte(first)}, Source{Data: []byte(second)})
		if err != nil {
			return
		}
		again, _, err := Merge(Source{Data: merged}, Source{Data: merged})
		if !json.Valid(merged) || err != nil || !bytes.Equal(merged, again) {
			t.Fatalf("merged:\n%s\nagain, with error %v:\n%s", merged, err, again)
		}
	})
}
