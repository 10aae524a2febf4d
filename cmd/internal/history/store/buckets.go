package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"example.com/hookkit/cmd/internal/history/journal"
)

const (
	metaBucket     = "meta"
	recordsBucket  = "records"  // by hour, then by a hash of all but the time, so repeats meet
	timelineBucket = "timeline" // each record's latest ref, to its Label; its sequence is their number
	streamBucket   = "stream"   // a serial number to a ref, for each time that something happened
	runsBucket     = "runs"     // each run's id to its story; dated
	marksBucket    = "marks"    // how many of each log's events are in, and how each head looked; dated

	versionKey = "version"
	idKey      = "id"      // tells a cursor of this store from one of a store that was set aside
	expiredKey = "expired" // the moment before which all is gone
)

type buckets struct{ meta, records, timeline, stream, runs, marks *bolt.Bucket }

func bucketsOf(tx *bolt.Tx) buckets {
	named := func(name string) *bolt.Bucket { return tx.Bucket([]byte(name)) }
	return buckets{
		named(metaBucket), named(recordsBucket), named(timelineBucket), named(streamBucket),
		named(runsBucket), named(marksBucket),
	}
}

// update runs a transaction in which every bucket exists.
func update(db *bolt.DB, change func(buckets) error) error {
	return db.Update(func(tx *bolt.Tx) error {
		for _, name := range []string{
			metaBucket, recordsBucket, timelineBucket, streamBucket, runsBucket, marksBucket,
		} {
			if _, err := tx.CreateBucketIfNotExists([]byte(name)); err != nil {
				return err
			}
		}
		b := bucketsOf(tx)
		b.timeline.FillPercent, b.stream.FillPercent = 0.9, 1 // they grow at the end
		err := b.set(versionKey, strconv.Itoa(version))
		if b.get(idKey) == "" {
			err = errors.Join(err, b.set(idKey, strings.ToLower(rand.Text()[:10])))
		}
		return errors.Join(err, change(b))
	})
}

func (b buckets) get(key string) string {
	if b.meta == nil {
		return ""
	}
	return string(b.meta.Get([]byte(key)))
}

func (b buckets) set(key, value string) error { return b.meta.Put([]byte(key), []byte(value)) }

func (b buckets) record(key string) (record journal.Record, found bool) {
	err := json.Unmarshal(b.records.Get([]byte(key)), &record)
	return record, err == nil
}

// A ref is a moment and then the hash of a record, so refs sort by time.
type ref string

const hourSize, momentSize, hashSize = 8, 12, 16

func refAt(t time.Time, hash string) ref {
	seconds := binary.BigEndian.AppendUint64(nil, uint64(max(0, t.Unix())))
	return ref(string(binary.BigEndian.AppendUint32(seconds, uint32(t.Nanosecond()))) + hash)
}

func refOf(record journal.Record) ref {
	when := record.Time
	record.Time, record.Count = time.Time{}, 0
	identity, _ := json.Marshal(record)
	hash := sha256.Sum256(identity)
	return refAt(when, string(hash[:hashSize]))
}

func (r ref) time() time.Time {
	seconds, nanoseconds := binary.BigEndian.Uint64([]byte(r)), binary.BigEndian.Uint32([]byte(r[8:]))
	return time.Unix(int64(seconds), int64(nanoseconds)).UTC()
}

func (r ref) hash() string { return string(r[momentSize:]) }

// key returns where the record lies.
func (r ref) key() string {
	return string(binary.BigEndian.AppendUint64(nil, uint64(r.time().Unix())/3600)) + r.hash()
}

// A Label is what [Newest] can choose a record by without reading it.
type Label struct {
	Kind           journal.Kind
	Rule, Instance string
}

func encodeLabel(r journal.Record) []byte {
	return []byte(string(r.Kind) + "\x00" + r.Rule + "\x00" + r.Instance)
}

func decodeLabel(value []byte) Label {
	kind, rest, _ := strings.Cut(string(value), "\x00")
	rule, instance, _ := strings.Cut(rest, "\x00")
	return Label{journal.Kind(kind), rule, instance}
}

func serialKey(serial uint64) []byte { return binary.BigEndian.AppendUint64(nil, serial) }

func deleteKeys(bucket *bolt.Bucket, keys []string) error {
	for _, key := range keys {
		if err := bucket.Delete([]byte(key)); err != nil {
			return err
		}
	}
	return nil
}

// putDated stores a value behind the moment from which its age counts.
func putDated(bucket *bolt.Bucket, key string, at time.Time, value []byte) error {
	return bucket.Put([]byte(key), append([]byte(refAt(at, "")), value...))
}

func dated(bucket *bolt.Bucket, key string) []byte {
	value := bucket.Get([]byte(key))
	return value[min(len(value), momentSize):]
}

func deleteDated(bucket *bolt.Bucket, before ref) error {
	var keys []string
	_ = bucket.ForEach(func(key, value []byte) error {
		if ref(value[:momentSize]) < before {
			keys = append(keys, string(key))
		}
		return nil
	})
	return deleteKeys(bucket, keys)
}
