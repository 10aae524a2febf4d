package store

import (
	"context"
	"encoding/binary"
	"maps"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/state"
)

const (
	batchSize    = 1000
	pollInterval = 100 * time.Millisecond
)

// A Cursor names one event, and so a place in the stream. It can be stored, and holds across folds
// and processes. The empty one, like one of a store that was set aside, lies before the first event.
type Cursor string

// Valid reports whether some store could have given the cursor.
func (c Cursor) Valid() bool {
	_, serial, _ := strings.Cut(string(c), "-")
	_, err := strconv.ParseUint(serial, 10, 64)
	return c == "" || err == nil
}

// An Event is one time that a record happened. Its Count is 0.
type Event struct {
	ID Cursor `json:"id,omitempty"`
	journal.Record
}

// A Stream gives every record of every kind once, in the order of writing. Any number can be read at once.
type Stream struct {
	Dir state.Dir
	// After moves on with each batch that was handled without an error.
	After Cursor
	// Since leaves out earlier events.
	Since time.Time
	// Warn is told of a damaged store that was set aside.
	Warn func(string)
}

// Read hands over all that has happened so far, in batches that are never empty.
// The store is closed meanwhile, so handle may take its time.
func (s *Stream) Read(handle func([]Event) error) error {
	for {
		var events []Event
		next := s.After
		err := view(s.Dir, s.Warn, func(b buckets) { events, next = b.eventsAfter(s.After, s.Since) })
		if err == nil && len(events) > 0 {
			err = handle(events)
		}
		if err != nil {
			return err
		}
		if s.After = next; len(events) < batchSize {
			return nil
		}
	}
}

// Follow reads until an error, or until ctx ends. Then it reads one last time and returns nil.
func (s *Stream) Follow(ctx context.Context, handle func([]Event) error) error {
	// A file's time can be too coarse to show a change, so every so often it looks regardless.
	const blindPolls = 20
	var drained map[string]string
	for poll := 0; ; poll++ {
		began := time.Now()
		heads := stamps(s.Dir)
		pause := max(pollInterval, 20*time.Since(began)) // thousands of heads take a while
		if poll%blindPolls == 0 || !maps.Equal(heads, drained) {
			drained = heads
			if err := s.Read(handle); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return s.Read(handle)
		case <-time.After(pause):
		}
	}
}

// SkipToEnd moves past all that has happened so far.
func (s *Stream) SkipToEnd() error {
	return view(s.Dir, s.Warn, func(b buckets) { s.After = b.cursor(b.stream.Sequence()) })
}

func (b buckets) cursor(serial uint64) Cursor {
	return Cursor(b.get(idKey) + "-" + strconv.FormatUint(serial, 10))
}

func (b buckets) eventsAfter(after Cursor, since time.Time) (events []Event, next Cursor) {
	var serial uint64
	if number, isOurs := strings.CutPrefix(string(after), b.get(idKey)+"-"); isOurs {
		serial, _ = strconv.ParseUint(number, 10, 64)
	}
	stream, first := b.stream.Cursor(), refAt(since, "")
	for key, at := stream.Seek(serialKey(serial + 1)); key != nil && len(events) < batchSize; key, at = stream.Next() {
		if serial = binary.BigEndian.Uint64(key); ref(at) < first {
			continue
		}
		if record, found := b.record(ref(at).key()); found {
			record.Time, record.Count = ref(at).time(), 0
			events = append(events, Event{b.cursor(serial), record.Redacted()})
		}
	}
	return events, b.cursor(serial)
}
