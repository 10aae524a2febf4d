package store

import (
	"encoding/binary"
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"

	"example.com/hookkit/cmd/internal/state"
)

const maxRecords, maxEvents = 100_000, 500_000

// oldestKept moves once an hour, so that most reads find nothing to expire.
func oldestKept() ref { return refAt(time.Now().Add(-state.Retention).Truncate(time.Hour), "") }

// expire has a transaction of its own: until a commit, all that was added lies
// in one node of bbolt's, and each deletion from it moves the rest.
func expire(db *bolt.DB) error {
	var refs, keys, serials []string
	err := db.View(func(tx *bolt.Tx) error {
		b, oldest := bucketsOf(tx), oldestKept()
		timeline, stream := b.timeline.Cursor(), b.stream.Cursor()
		for at, _ := timeline.First(); at != nil; at, _ = timeline.Next() {
			if ref(at) >= oldest && b.timeline.Sequence() <= uint64(maxRecords+len(refs)) {
				break
			}
			refs, keys = append(refs, string(at)), append(keys, ref(at).key())
		}
		for serial, at := stream.First(); serial != nil; serial, at = stream.Next() {
			if ref(at) >= oldest && b.stream.Sequence()-binary.BigEndian.Uint64(serial) < maxEvents {
				break
			}
			serials = append(serials, string(serial))
		}
		return nil
	})
	if err != nil || len(refs)+len(serials) == 0 {
		return err
	}
	return update(db, func(b buckets) error {
		return errors.Join(deleteKeys(b.timeline, refs), deleteKeys(b.records, keys), deleteKeys(b.stream, serials),
			b.timeline.SetSequence(b.timeline.Sequence()-uint64(len(refs))))
	})
}
