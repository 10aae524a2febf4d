package store

import (
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/state"
)

// MostCounted is where [Newest] stops counting the records that it leaves out.
const MostCounted = 10_000

// A Query chooses records.
type Query struct {
	Since time.Time
	// Wants is nil for all records.
	Wants func(Label) bool
	// Limit is 0 for no limit.
	Limit int
}

// Records folds the journal in and returns the history since a time, oldest
// first. It sets a damaged store aside, and says so through warn.
func Records(dir state.Dir, since time.Time, warn func(string)) ([]journal.Record, error) {
	records, _, err := Newest(dir, Query{Since: since}, warn)
	return records, err
}

// Newest is like [Records], but reads only the newest that a query chooses, and counts the older ones.
func Newest(dir state.Dir, query Query, warn func(string)) (records []journal.Record, older int, err error) {
	err = view(dir, warn, func(b buckets) {
		records, older = nil, 0
		timeline, first := b.timeline.Cursor(), refAt(query.Since, "")
		for at, label := timeline.Last(); ref(at) >= first && older < MostCounted; at, label = timeline.Prev() {
			if query.Wants != nil && !query.Wants(decodeLabel(label)) {
				continue
			}
			if query.Limit > 0 && len(records) == query.Limit {
				older++
			} else if record, found := b.record(ref(at).key()); found {
				records = append(records, record)
			}
		}
	})
	slices.Reverse(records)
	return records, older, err
}
