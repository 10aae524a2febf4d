package store

import (
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/state"
)

func TestAChangeThatTwoHooksRecordIsOneEvent(t *testing.T) {
	for _, foldsBetween := range []bool{false, true} {
		dir := state.Dir(t.TempDir())
		for rule := range strings.FieldsSeq(`a:status b:status a:block a:block a:status a:outcome a:outcome a:status`) {
			instance, kind, _ := strings.Cut(rule, ":")
			must(t, journal.Append(dir, journal.Record{Kind: journal.Kind(kind), Instance: instance, Rule: rule}))
			if foldsBetween {
				must(t, (&Stream{Dir: dir}).SkipToEnd())
			}
		}
		wantRules(t, Stream{Dir: dir}, "a:status b:status a:block a:block a:outcome a:status")
	}
}
