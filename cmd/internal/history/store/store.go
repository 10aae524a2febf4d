// Package store keeps the history in bbolt. Only hookgen opens it, and only for
// as long as it takes to fold the journal in and copy the answer out.
package store

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/appendlog"
	"example.com/hookkit/cmd/internal/state/versioned"
)

const (
	fileName   = "hookkit.db"
	version    = 1
	maxRecords = 100_000
	lockWait   = 30 * time.Second

	metaBucket    = "meta"
	recordsBucket = "records" // by hour, then by a hash of all but the time, so repeats meet
	foldedBucket  = "folded"  // segments that are in, so a crash before their removal repeats nothing
	versionKey    = "version"
)

// Records folds the journal in and returns the history since a time, oldest
// first. It sets a damaged store aside, and says so through warn.
func Records(dir state.Dir, since time.Time, warn func(string)) ([]journal.Record, error) {
	if _, err := os.Stat(dir.Path()); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err := setAsideIfDamaged(dir, warn); err != nil {
		return nil, err
	}
	db, err := bolt.Open(dir.Path(fileName), 0o600, &bolt.Options{Timeout: lockWait})
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", dir.Path(fileName), err)
	}
	defer db.Close()
	if err := fold(db, dir); err != nil {
		return nil, err
	}
	var records []journal.Record
	err = db.View(func(tx *bolt.Tx) error {
		cursor := tx.Bucket([]byte(recordsBucket)).Cursor()
		for key, value := cursor.Seek(hourKey(since)); key != nil; key, value = cursor.Next() {
			var record journal.Record
			if json.Unmarshal(value, &record) == nil && !record.Time.Before(since) {
				records = append(records, record)
			}
		}
		return nil
	})
	slices.SortStableFunc(records, func(a, b journal.Record) int { return a.Time.Compare(b.Time) })
	return records, err
}

func hourKey(t time.Time) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(max(0, t.Unix()))/3600)
}

// fold relies on bbolt's file lock to be the only process that folds.
func fold(db *bolt.DB, dir state.Dir) error {
	var segments []string
	err := db.Update(func(tx *bolt.Tx) error {
		records, folded, err := prepare(tx)
		if err != nil {
			return err
		}
		if segments, err = journal.Seal(dir); err != nil {
			return err
		}
		batch := map[string]journal.Record{}
		for _, segment := range segments {
			name := []byte(filepath.Base(segment))
			if folded.Get(name) == nil {
				err = errors.Join(err, gather(batch, segment), folded.Put(name, []byte{1}))
			}
		}
		return errors.Join(err, add(records, batch), expire(records), forget(folded, segments))
	})
	if err != nil {
		return err
	}
	for _, segment := range segments {
		_ = os.Remove(segment)
	}
	return nil
}

func prepare(tx *bolt.Tx) (records, folded *bolt.Bucket, err error) {
	meta, err := tx.CreateBucketIfNotExists([]byte(metaBucket))
	if err != nil {
		return nil, nil, err
	}
	found, _ := strconv.Atoi(string(meta.Get([]byte(versionKey))))
	if err := versioned.Check(tx.DB().Path(), found, version); err != nil {
		return nil, nil, err
	}
	records, recordsErr := tx.CreateBucketIfNotExists([]byte(recordsBucket))
	folded, foldedErr := tx.CreateBucketIfNotExists([]byte(foldedBucket))
	return records, folded, errors.Join(recordsErr, foldedErr, meta.Put([]byte(versionKey), []byte(strconv.Itoa(version))))
}

func gather(batch map[string]journal.Record, segment string) error {
	lines, err := appendlog.Drain(segment)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // a hook has just rotated it out
	} else if err != nil {
		return err
	}
	records, err := journal.Decode(segment, lines)
	for _, record := range records {
		timeless := record
		timeless.Time, timeless.Count = time.Time{}, 0
		identity, _ := json.Marshal(timeless)
		hash := sha256.Sum256(identity)
		key := string(append(hourKey(record.Time), hash[:16]...))
		record.Count = max(1, record.Count)
		batch[key] = repeated(batch[key], record)
	}
	return err
}

func repeated(earlier, record journal.Record) journal.Record {
	record.Count += earlier.Count
	if earlier.Time.After(record.Time) {
		record.Time = earlier.Time
	}
	return record
}

// add inserts in key order, since bbolt is quadratic on a large transaction of random keys.
func add(records *bolt.Bucket, batch map[string]journal.Record) error {
	for _, key := range slices.Sorted(maps.Keys(batch)) {
		var earlier journal.Record
		_ = json.Unmarshal(records.Get([]byte(key)), &earlier)
		value, err := json.Marshal(repeated(earlier, batch[key]))
		if err = errors.Join(err, records.Put([]byte(key), value)); err != nil {
			return err
		}
	}
	return nil
}

func expire(records *bolt.Bucket) error {
	oldest := string(hourKey(time.Now().Add(-state.Retention)))
	var stale [][]byte
	cursor, newer := records.Cursor(), 0
	for key, _ := cursor.Last(); key != nil; key, _ = cursor.Prev() {
		if newer++; newer > maxRecords || string(key) < oldest {
			stale = append(stale, slices.Clone(key))
		}
	}
	return deleteKeys(records, stale)
}

func forget(folded *bolt.Bucket, segments []string) error {
	var gone [][]byte
	_ = folded.ForEach(func(name, _ []byte) error {
		if !slices.ContainsFunc(segments, func(segment string) bool { return filepath.Base(segment) == string(name) }) {
			gone = append(gone, slices.Clone(name))
		}
		return nil
	})
	return deleteKeys(folded, gone)
}

func deleteKeys(bucket *bolt.Bucket, keys [][]byte) error {
	for _, key := range keys {
		if err := bucket.Delete(key); err != nil {
			return err
		}
	}
	return nil
}
