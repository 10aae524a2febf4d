package store

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/cmd/internal/state/versioned"
)

const maxRecords, maxEvents = 100_000, 500_000

// fold brings the index up to date. With nothing to add or to expire it writes nothing. It takes
// no lock on the log: each log's mark says how many of its events are in, so none counts twice.
func fold(db *bolt.DB, dir state.Dir, warn func(string)) error {
	var found int
	heads := stamps(dir)
	_ = db.View(func(tx *bolt.Tx) error {
		b := bucketsOf(tx)
		if found, _ = strconv.Atoi(b.get(versionKey)); found == version {
			maps.DeleteFunc(heads, func(path, stamp string) bool {
				return string(dated(b.marks, filepath.Base(path))) == stamp
			})
		}
		return nil
	})
	if err := versioned.Check(db.Path(), found, version); err != nil {
		return err
	}
	var segments []session.Segment
	read := func(paths []string) (readable []string) {
		found, errs := session.ReadEach(paths, func(segment session.Segment) session.Segment { return segment })
		for i, err := range errs {
			if err != nil {
				warn(err.Error())
			} else {
				segments, readable = append(segments, found[i]), append(readable, paths[i])
			}
		}
		return readable
	}
	// The heads come first, so that one that is sealed meanwhile is read twice, and not missed.
	changed := read(slices.Collect(maps.Keys(heads)))
	sealed := read(session.SegmentPaths(dir, state.Sealed))
	if found == 0 {
		read(session.SegmentPaths(dir, state.Indexed))
	}
	old, err := findOldFiles(dir)
	if err == nil && (found < version || len(segments) > 0 || len(old.paths()) > 0) {
		err = update(db, func(b buckets) (err error) {
			for _, path := range changed {
				err = errors.Join(err, putDated(b.marks, filepath.Base(path), time.Now(), []byte(heads[path])))
			}
			records, segmentsErr := b.addSegments(segments)
			return cmp.Or(err, segmentsErr, b.migrate(found, old), b.add(records))
		})
	}
	if err != nil {
		return err
	}
	old.remove()
	for _, path := range sealed {
		_ = os.MkdirAll(dir.Path(state.Indexed), 0o700)
		_ = os.Rename(path, dir.Path(state.Indexed, filepath.Base(path)))
	}
	return expire(db)
}

// stamps has a text for the path of each head, which changes with every event.
func stamps(dir state.Dir) map[string]string {
	heads := map[string]string{}
	for _, path := range session.SegmentPaths(dir, state.Heads) {
		heads[path] = fingerprint(path)
	}
	return heads
}

// addSegments updates the runs, and returns the new records in the order of writing.
func (b buckets) addSegments(segments []session.Segment) ([]journal.Record, error) {
	type entry struct {
		journal.Record
		// order is its time, but does not step back within a log.
		order time.Time
	}
	var entries []entry
	stories, latest := map[string]session.Story{}, map[string]time.Time{}
	slices.SortFunc(segments, func(a, b session.Segment) int {
		return cmp.Or(cmp.Compare(a.Instance, b.Instance), a.End()-b.End(), a.Start-b.Start)
	})
	for _, segment := range segments {
		log := fmt.Sprint("/", segment.Instance, "/", segment.Origin.UnixNano())
		known, _ := strconv.Atoi(string(dated(b.marks, log)))
		if segment.End() < known {
			continue
		}
		if err := putDated(b.marks, log, time.Now(), fmt.Append(nil, segment.End())); err != nil {
			return nil, err
		}
		replay := segment.Replay(known)
		for _, record := range replay.Records {
			if record.Time.After(latest[log]) {
				latest[log] = record.Time
			}
			entries = append(entries, entry{record, latest[log]})
		}
		for _, more := range replay.Runs {
			story, isLoaded := stories[more.State.ID()]
			if !isLoaded {
				jsonline.Decode(dated(b.runs, more.State.ID()), &story)
			}
			if story.State = more.State; more.Result != nil {
				story.Result = more.Result
			}
			story.Blocks = append(story.Blocks, more.Blocks...)
			stories[more.State.ID()] = story
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.order.Compare(b.order) })
	records := make([]journal.Record, len(entries))
	for i := range entries {
		records[i] = entries[i].Record
	}
	return records, b.putStories(stories)
}

// putStories keeps a run's latest blocks, and of its repeats within an hour only the last.
func (b buckets) putStories(stories map[string]session.Story) error {
	const mostBlocks = 200
	for _, id := range slices.Sorted(maps.Keys(stories)) {
		story, listed := stories[id], map[string]bool{}
		if story.State.UpdatedAt.IsZero() {
			continue
		}
		var blocks []journal.Record
		for _, block := range slices.Backward(story.Blocks) {
			if key := refOf(block).key(); !listed[key] && len(blocks) < mostBlocks {
				blocks, listed[key] = append(blocks, block), true
			}
		}
		slices.Reverse(blocks)
		story.Blocks = blocks
		if err := putDated(b.runs, id, story.State.UpdatedAt, jsonline.Encode(&story)); err != nil {
			return err
		}
	}
	return nil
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

// occurrences has a ref for each time that a record counts. Only the last one's time is known.
func occurrences(at ref, record journal.Record) []ref {
	return slices.Repeat([]ref{at}, min(max(1, record.Count), maxEvents))
}

// oldestKept moves once an hour, so that most reads find nothing to expire.
func oldestKept() ref { return refAt(time.Now().Add(-state.Retention).Truncate(time.Hour), "") }

// expire has a transaction of its own: until a commit, all that was added lies
// in one node of bbolt's, and each deletion from it moves the rest.
func expire(db *bolt.DB) error {
	var refs, keys, serials []string
	oldest, isNewHour := oldestKept(), false
	err := db.View(func(tx *bolt.Tx) error {
		b := bucketsOf(tx)
		isNewHour = b.get(expiredKey) != string(oldest)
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
	if err != nil || len(refs)+len(serials) == 0 && !isNewHour {
		return err
	}
	return update(db, func(b buckets) error {
		return errors.Join(
			deleteKeys(b.timeline, refs), deleteKeys(b.records, keys), deleteKeys(b.stream, serials),
			b.timeline.SetSequence(b.timeline.Sequence()-uint64(len(refs))),
			deleteDated(b.runs, oldest), deleteDated(b.marks, oldest), b.set(expiredKey, string(oldest)))
	})
}
