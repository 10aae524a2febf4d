package hookkit

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzParse holds the reader to encoding/json, which like the client takes the last of duplicate keys.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"tool_name":"Bash","tool_input":{"command":"ls"}}`,
		`{"tool_input":{"command":"a","command":"b\n\u00e9\ud83d\ude00"}}`,
		`{"tool_input":{"command":"a"},"tool_input":5}`, `{"tool_input":{"command":"\ud800\u000ab"}}`, `[`, "",
		` { "a" : [ 1.5e+3, -0, true, null, {}, [] ] } `, `{"a":01}`, `{"a":nul}`, `{"a":1,}`, `{"a":[1,]}`, `{"a"}`,
		`{}{}`, `{"a":"\x"}`, `{"a":"\u12"}`, `{"a":"\u+123"}`, "{\"a\":\"\n\"}", `{"a":"\`, `{"a":}`, `{1:2}`,
		`{"tool_\u0069nput":{"command":"\\\"\/\b\f\r\t\udc00\ud800\\"}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, payload string) {
		event, err := Parse(payload)
		var members, input map[string]json.RawMessage
		valid := json.Unmarshal([]byte(strings.TrimPrefix(payload, "\uFEFF")), &members) == nil && members != nil
		if valid != (err == nil) && !errors.Is(err, errTooDeep) {
			t.Fatalf("encoding/json finds it valid: %v; Parse: %v", valid, err)
		}
		if err != nil || !utf8.ValidString(payload) {
			return
		}
		var command string
		_ = json.Unmarshal(members["tool_input"], &input)
		_ = json.Unmarshal(input["command"], &command)
		if event.Tool.Command != command {
			t.Fatalf("the command is %q, want %q", event.Tool.Command, command)
		}
		if want := string(members["tool_input"]); event.Tool.Input != want {
			t.Fatalf("the input is %q, want %q", event.Tool.Input, want)
		}
		if reply := Block(command).WithWarning(command).encode(event.Name); !json.Valid([]byte(reply)) {
			t.Fatalf("the reply is not JSON: %s", reply)
		}
	})
}
