package store

import (
	"slices"

	"example.com/hookkit/cmd/internal/history/journal"
)

// racingEvents is how many events may lie between those of two hooks that ran side by side.
const racingEvents = 64

func tellsStatus(record journal.Record) bool {
	return record.Kind == journal.Status || record.Kind == journal.Outcome
}

// withoutEchoes drops each status and outcome that only repeats its instance's last one. Hooks
// do not wait for each other, so two of them can see the same change, and both record it.
func (b buckets) withoutEchoes(records []journal.Record) []journal.Record {
	if !slices.ContainsFunc(records, tellsStatus) {
		return records
	}
	latest := b.latestStatuses()
	return slices.DeleteFunc(records, func(record journal.Record) bool {
		if !tellsStatus(record) {
			return false
		}
		before := latest[record.Instance]
		latest[record.Instance] = refOf(record).hash()
		return latest[record.Instance] == before
	})
}

// latestStatuses returns the hash of each instance's last status or outcome among the newest events.
func (b buckets) latestStatuses() map[string]string {
	latest, stream := map[string]string{}, b.stream.Cursor()
	_, at := stream.Last()
	for read := 0; at != nil && read < racingEvents; read++ {
		if record, found := b.record(ref(at).key()); found && tellsStatus(record) && latest[record.Instance] == "" {
			latest[record.Instance] = ref(at).hash()
		}
		_, at = stream.Prev()
	}
	return latest
}
