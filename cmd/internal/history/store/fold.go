package store

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	bolt "go.etcd.io/bbolt"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/appendlog"
	"example.com/hookkit/cmd/internal/state/versioned"
)

// fold moves the journal into the store. With nothing to add or to expire it writes nothing.
func fold(db *bolt.DB, dir state.Dir) error {
	if err := prepare(db); err != nil {
		return err
	}
	segments, err := journal.Seal(dir)
	if err == nil && len(segments) > 0 {
		err = update(db, func(b buckets) error { return b.addSegments(segments) })
	}
	if err != nil {
		return err
	}
	for _, segment := range segments {
		_ = os.Remove(segment)
	}
	return expire(db)
}

// prepare indexes a store that is new, or that a release without the timeline wrote last.
func prepare(db *bolt.DB) error {
	var indexed bool
	err := db.View(func(tx *bolt.Tx) error {
		b := bucketsOf(tx)
		indexed = b.get(indexedKey) == strconv.Itoa(tx.ID())
		found, _ := strconv.Atoi(b.get(versionKey))
		return versioned.Check(db.Path(), found, version)
	})
	if err != nil || indexed {
		return err
	}
	return update(db, buckets.reindex)
}

func (b buckets) reindex() error {
	outdated := map[string]bool{}
	_ = b.timeline.ForEach(func(at, _ []byte) error {
		outdated[string(at)] = true
		return nil
	})
	labels, total := map[ref][]byte{}, uint64(0)
	var happened []ref
	_ = b.records.ForEach(func(key, _ []byte) error {
		if record, found := b.record(string(key)); found && len(key) == hourSize+hashSize {
			at := refAt(record.Time, string(key[hourSize:]))
			if !outdated[string(at)] {
				labels[at], happened = encodeLabel(record), append(happened, occurrences(at, record)...)
			}
			delete(outdated, string(at))
			total++
		}
		return nil
	})
	slices.Sort(happened)
	return errors.Join(b.index(slices.Collect(maps.Keys(outdated)), labels, happened), b.timeline.SetSequence(total))
}

// occurrences has a ref for each time that a record counts. Only the last one's time is known.
func occurrences(at ref, record journal.Record) []ref {
	return slices.Repeat([]ref{at}, min(max(1, record.Count), maxEvents))
}

func (b buckets) addSegments(segments []string) error {
	var records []journal.Record
	present := map[string]bool{}
	for _, segment := range segments {
		name := filepath.Base(segment)
		if present[name] = true; b.folded.Get([]byte(name)) != nil {
			continue
		}
		read, err := readSegment(segment)
		if err = errors.Join(err, b.folded.Put([]byte(name), []byte{1})); err != nil {
			return err
		}
		records = append(records, read...)
	}
	var gone []string
	_ = b.folded.ForEach(func(name, _ []byte) error {
		if !present[string(name)] {
			gone = append(gone, string(name))
		}
		return nil
	})
	return errors.Join(b.add(b.withoutEchoes(records)), deleteKeys(b.folded, gone))
}

func readSegment(segment string) ([]journal.Record, error) {
	lines, err := appendlog.Drain(segment)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // a hook has just rotated it out
	} else if err != nil {
		return nil, err
	}
	return journal.Decode(segment, lines)
}

// add inserts in key order, since bbolt is quadratic on a large transaction of random keys.
func (b buckets) add(records []journal.Record) error {
	batch, oldest := map[string]journal.Record{}, oldestKept()
	var happened []ref
	for _, record := range records {
		if at := refOf(record); at >= oldest {
			record.Count = max(1, record.Count)
			batch[at.key()], happened = repeated(batch[at.key()], record), append(happened, occurrences(at, record)...)
		}
	}
	labels := make(map[ref][]byte, len(batch))
	var outdated []string
	for _, key := range slices.Sorted(maps.Keys(batch)) {
		earlier, found := b.record(key)
		if found {
			outdated = append(outdated, string(refAt(earlier.Time, key[hourSize:])))
		}
		record := repeated(earlier, batch[key])
		labels[refAt(record.Time, key[hourSize:])] = encodeLabel(record)
		value, err := json.Marshal(record)
		if err = errors.Join(err, b.records.Put([]byte(key), value)); err != nil {
			return err
		}
	}
	total := b.timeline.Sequence() + uint64(len(labels)-len(outdated))
	return errors.Join(b.index(outdated, labels, happened), b.timeline.SetSequence(total))
}

func repeated(earlier, record journal.Record) journal.Record {
	record.Count += earlier.Count
	if earlier.Time.After(record.Time) {
		record.Time = earlier.Time
	}
	return record
}

// index takes the outdated refs off the timeline, puts the labels on it, and extends the stream.
func (b buckets) index(outdated []string, labels map[ref][]byte, happened []ref) error {
	if err := deleteKeys(b.timeline, outdated); err != nil {
		return err
	}
	for _, at := range slices.Sorted(maps.Keys(labels)) {
		if err := b.timeline.Put([]byte(at), labels[at]); err != nil {
			return err
		}
	}
	for _, at := range happened {
		serial, err := b.stream.NextSequence()
		if err = errors.Join(err, b.stream.Put(serialKey(serial), []byte(at))); err != nil {
			return err
		}
	}
	return nil
}
