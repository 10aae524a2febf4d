package journal

import "testing"

func TestAnOlderRecordIsRedactedAgain(t *testing.T) {
	stored := Record{Rule: "a.b", Command: "TOKEN=[REDACTED] mongosh -p hunter2", Reason: "hunter2 is no file"}
	want := Record{Rule: "a.b", Command: "TOKEN=[REDACTED] mongosh -p [REDACTED]", Reason: "[REDACTED] is no file"}
	if got := stored.Redacted(); got != want {
		t.Errorf("got %+v", got)
	}
}
