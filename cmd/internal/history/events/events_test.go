package events

import (
	"testing"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/history/store"
)

func TestWhichEventsNotify(t *testing.T) {
	for _, c := range []struct {
		record            journal.Record
		needsPerson, ends bool
	}{
		{journal.Record{Kind: journal.Request, Tool: "Bash"}, true, false},
		{journal.Record{Kind: journal.Status, Status: "waiting", Tool: "Bash"}, false, false},
		{journal.Record{Kind: journal.Status, Status: "waiting"}, true, false},
		{journal.Record{Kind: journal.Outcome, Status: "background"}, false, false},
		{journal.Record{Kind: journal.Outcome, Status: "failed"}, false, true},
	} {
		if event := (store.Event{Record: c.record}); NeedsPerson(event) != c.needsPerson || Ends(event) != c.ends {
			t.Errorf("want %+v", c)
		}
	}
}
