package shell

import (
	"strings"
	"testing"
)

func TestTheLastValueOfAFlagCounts(t *testing.T) {
	for line, want := range map[string]string{
		"claude --settings a --settings=b":    "b",
		"claude --settings a -- --settings b": "a",
		"claude --settings":                   "",
	} {
		if got, found := LastValue(strings.Fields(line), "--settings"); got != want || found != (want != "") {
			t.Errorf("%s: got %q, %v", line, got, found)
		}
	}
}
