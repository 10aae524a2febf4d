package journal_test

import (
	"bytes"
	"errors"
	"testing"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/state/versioned"
)

func TestDecodeSkipsTornLinesAndRefusesNewerOnes(t *testing.T) {
	lines := bytes.Fields([]byte(`{"version":1,"rule":"a"} {"version":1,"ru {} {"version":1,"rule":"b"}`))
	if records, err := journal.Decode("s", lines); len(records) != 2 || records[1].Rule != "b" || err != nil {
		t.Errorf("got %+v, %v", records, err)
	}
	lines = append(lines, []byte(`{"version":2}`))
	if _, err := journal.Decode("s", lines); !errors.As(err, new(versioned.NewerError)) {
		t.Errorf("got %v", err)
	}
}
