package store

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"example.com/hookkit/cmd/internal/state"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeBlocks takes rules that may repeat.
func writeBlocks(t *testing.T, dir state.Dir, rules string) {
	t.Helper()
	var lines []byte
	for rule := range strings.FieldsSeq(rules) {
		now := time.Now().Format(time.RFC3339Nano)
		lines = fmt.Appendf(lines, `{"version":1,"time":%q,"kind":"block","rule":%q}`+"\n", now, rule)
	}
	must(t, os.WriteFile(dir.Path("journal.jsonl"), lines, 0o600))
}

func wantRules(t *testing.T, stream Stream, want string) Cursor {
	t.Helper()
	var rules []string
	must(t, stream.Read(func(events []Event) error {
		for _, event := range events {
			rules = append(rules, event.Rule)
		}
		return nil
	}))
	if got := strings.Join(rules, " "); got != strings.TrimSpace(want) {
		t.Errorf("got %q, want %q", got, want)
	}
	return stream.After
}

func TestACursorHoldsAcrossFoldsAndBatches(t *testing.T) {
	dir, many := state.Dir(t.TempDir()), strings.Repeat("a b ", batchSize)
	writeBlocks(t, dir, "a b a")
	cursor := wantRules(t, Stream{Dir: dir}, "a b a")
	writeBlocks(t, dir, many)
	stream, outage := Stream{Dir: dir, After: cursor}, errors.New("outage")
	if err := stream.Read(func([]Event) error { return outage }); !errors.Is(err, outage) {
		t.Errorf("got %v", err)
	}
	wantRules(t, Stream{Dir: dir, After: wantRules(t, stream, many)}, "")
	wantRules(t, Stream{Dir: dir, After: "another-3"}, "a b a "+many)
}

func TestAStoreWithNoStreamOpensWhole(t *testing.T) {
	dir := state.Dir(t.TempDir())
	writeBlocks(t, dir, "a a b")
	wantRules(t, Stream{Dir: dir}, "a a b")
	db, err := bolt.Open(dir.Path(fileName), 0o600, nil)
	must(t, err)
	must(t, db.Update(func(tx *bolt.Tx) error {
		return errors.Join(bucketsOf(tx).set(versionKey, "1"),
			tx.DeleteBucket([]byte(streamBucket)), tx.DeleteBucket([]byte(timelineBucket)))
	}))
	must(t, db.Close())
	seal(dir) // a test binary cannot inspect a store
	wantRules(t, Stream{Dir: dir}, "a a b")
	if records, older, err := Newest(dir, Query{Limit: 1}, nil); err != nil || older == 0 || records[0].Rule != "b" {
		t.Errorf("got %v, %d, %v", records, older, err)
	}
}
