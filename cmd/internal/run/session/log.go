package session

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/appendlog"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/hookkit"
)

// A head past these sizes is sealed, so that reading any instance stays quick. Most heads are at
// rest, after an event that ended a turn.
const sealAt, sealAtRest = 16 << 10, 3 << 10

// A Log is the events of one instance. Hooks append to its head, which is its latest [Segment].
type Log struct {
	Dir      state.Dir
	Instance string
}

func (l Log) path() string { return l.file(state.Heads, ".jsonl") }

// OutcomePath returns where the instance's latest outcome is kept.
func (l Log) OutcomePath() string { return l.file("outcomes", ".json") }

// RecipePath returns where it is kept how to resume the instance's latest run.
func (l Log) RecipePath() string { return l.file("recipes", ".json") }

// BaselinePath returns where the instance's snapshot of the environment is kept.
func (l Log) BaselinePath() string { return l.file("baselines", ".json") }

// file keeps any name, slashes and dots included, to one safe file name.
func (l Log) file(folder, suffix string) string {
	const longest = 160
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	var name []byte
	for i, c := range []byte(l.Instance) {
		if wouldHide := c == '.' && i == 0; strings.IndexByte(safe, c) >= 0 && !wouldHide {
			name = append(name, c)
		} else {
			name = fmt.Appendf(name, "%%%02X", c)
		}
	}
	if len(name) > longest {
		name = append(name[:longest], digest(l.Instance)...)
	}
	return l.Dir.Path(folder, string(name)+suffix)
}

// Publish writes the instance's outcome file, and a copy unless that path is empty.
func (l Log) Publish(now outcome.Outcome, copyPath string) (err error) {
	if copyPath != "" {
		err = now.Write(copyPath)
	}
	return errors.Join(err, now.Write(l.OutcomePath()))
}

// Size changes with every event.
func (l Log) Size() int64 {
	info, err := os.Stat(l.path())
	if err != nil {
		return 0
	}
	return info.Size()
}

// Append adds an event. One with no tick happens now.
func (l Log) Append(event Event) error {
	if event.Written = time.Now().UTC(); event.Tick == (Tick{}) {
		event.Tick = tickAt(uptime())
	}
	limit := sealAt
	if atRest := event.Report.Status != "" || event.Kind == hookkit.SessionEnd; atRest {
		limit = sealAtRest
	}
	encoded := jsonline.Encode(&line{Version: version, Instance: l.Instance, Event: &event})
	size, err := appendlog.Append(l.path(), encoded)
	if err != nil || int(size)+len(encoded) <= limit {
		return err
	}
	defer l.Dir.Expire()
	return appendlog.Compact(l.path(), l.seal)
}

// seal keeps the head's file for the index, and returns the line that begins the next head.
func (l Log) seal(lines [][]byte) ([]byte, error) {
	head, err := parseSegment(l.path(), lines)
	if err != nil {
		return nil, err
	}
	replay := head.Replay(0)
	// Most tool calls change only the state, and the next head has that.
	if len(replay.Records) > 0 || len(replay.Runs) > 1 || replay.Runs[0].Result != nil {
		name := fmt.Sprintf("%019d-%d.jsonl", time.Now().UnixNano(), os.Getpid())
		sealed := l.Dir.Path(state.Sealed, name)
		if os.Link(l.path(), sealed) != nil { // there is no folder yet, or there are no links
			err = atomicfile.Write(sealed, bytes.Join(lines, []byte("\n")))
		}
	}
	next := line{Version: version, Instance: l.Instance, Origin: head.Origin, Serial: head.End()}
	next.State = &replay.Runs[len(replay.Runs)-1].State
	return jsonline.Encode(&next), err
}

// Read returns the instance's state, which is empty when it has no log.
func (l Log) Read() (State, error) {
	head, err := readSegment(l.path())
	current := head.State()
	current.Outcome.Instance = l.Instance
	return current, err
}

// All returns every instance's state. One that cannot be read is left out, and is in the error.
func All(dir state.Dir) ([]State, error) {
	states, errs := ReadEach(SegmentPaths(dir, state.Heads), Segment.State)
	isEmpty := func(s State) bool { return s.UpdatedAt.IsZero() }
	return slices.DeleteFunc(states, isEmpty), errors.Join(errs...)
}

// ReadEach reads segments on every core, and returns what take makes of each.
func ReadEach[T any](paths []string, take func(Segment) T) ([]T, []error) {
	taken, errs := make([]T, len(paths)), make([]error, len(paths))
	var reading sync.WaitGroup
	readers := runtime.GOMAXPROCS(0)
	for first := range readers {
		reading.Go(func() {
			for i := first; i < len(paths); i += readers {
				segment, err := readSegment(paths[i])
				taken[i], errs[i] = take(segment), err
			}
		})
	}
	reading.Wait()
	return taken, errs
}

// readSegment returns an empty segment for a file that is gone, and with an error.
func readSegment(path string) (Segment, error) {
	lines, err := appendlog.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	segment, parseErr := parseSegment(path, lines)
	return segment, errors.Join(err, parseErr)
}

// SegmentPaths lists the segments in one of the log's folders.
func SegmentPaths(dir state.Dir, folder string) []string { return appendlog.List(dir.Path(folder)) }
