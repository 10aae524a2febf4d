package store_test

import (
	"fmt"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/appendlog"
)

func TestRepeatsInAnHourAreCountedAndOldRecordsExpire(t *testing.T) {
	dir, hour := state.Dir(t.TempDir()), time.Now().Add(-3*time.Hour).Truncate(time.Hour)
	for offset, rule := range map[time.Duration]string{
		-state.Retention: "expired", time.Minute: "a", 2 * time.Minute: "b", 3 * time.Minute: "a", time.Hour: "a",
	} {
		line := fmt.Appendf(nil, `{"version": 1, "time": %q, "rule": %q}`, hour.Add(offset).Format(time.RFC3339), rule)
		if _, err := appendlog.Append(dir.Path("journal.jsonl"), line); err != nil {
			t.Fatal(err)
		}
	}
	records, _, err := store.Newest(dir, store.Query{}, func(warning string) { t.Error(warning) })
	var got []string
	for _, record := range records {
		got = append(got, fmt.Sprint(record.Rule, record.Count))
	}
	if fmt.Sprint(got) != "[b1 a2 a1]" || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}
