package session

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/appendlog"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/cmd/internal/state/versioned"
	"example.com/hookkit/hookkit"
)

const (
	version = 1
	// A log past these sizes is compacted, so that reading any instance stays quick.
	// Most logs are at rest, after an event that ended a turn.
	compactAt, compactAtRest = 8 << 10, 2 << 10
)

// A line holds an event, or the state that all earlier events added up to.
type line struct {
	Version  int    `json:"version"`
	Instance string `json:"instance"`
	Event    *Event `json:"event,omitempty"`
	State    *State `json:"state,omitempty"`
}

// A Log is the events of one instance.
type Log struct {
	Dir      state.Dir
	Instance string
}

func (l Log) path() string { return l.Dir.Path("runs", fileName(l.Instance)+".jsonl") }

// OutcomePath returns where the instance's latest outcome is kept.
func (l Log) OutcomePath() string { return l.Dir.Path("outcomes", fileName(l.Instance)+".json") }

// RecipePath returns where it is kept how to resume the instance's latest run.
func (l Log) RecipePath() string { return l.Dir.Path("recipes", fileName(l.Instance)+".json") }

// Publish writes the instance's outcome file, and a copy unless that path is empty.
func (l Log) Publish(now outcome.Outcome, copyPath string) (err error) {
	if copyPath != "" {
		err = now.Write(copyPath)
	}
	return errors.Join(err, now.Write(l.OutcomePath()))
}

// BaselinePath returns where the instance's snapshot of the environment is kept.
func (l Log) BaselinePath() string { return l.Dir.Path("baselines", fileName(l.Instance)+".json") }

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
	if event.Tick == (Tick{}) {
		event.Tick = tickAt(uptime())
	}
	limit := int64(compactAt)
	if atRest := event.Report.Status != "" || event.Kind == hookkit.SessionEnd; atRest {
		limit = compactAtRest
	}
	encoded := jsonline.Encode(&line{Version: version, Instance: l.Instance, Event: &event})
	size, err := appendlog.Append(l.path(), encoded)
	if err == nil && size > limit {
		return l.compact()
	}
	return err
}

// compact replaces the events by their state.
func (l Log) compact() error {
	return appendlog.Compact(l.path(), func(lines [][]byte) ([]byte, error) {
		state, err := fold(l.path(), lines)
		if err == nil {
			err = l.archive(state.earlier)
		}
		return jsonline.Encode(&line{Version: version, Instance: l.Instance, State: &state}), err
	})
}

// Read returns the instance's state, which is empty when it has no log.
func (l Log) Read() (State, error) {
	state, err := read(l.path())
	state.Outcome.Instance = l.Instance
	return state, err
}

// All returns every instance's state. One that cannot be read is left out, and is in the error.
func All(dir state.Dir) ([]State, error) {
	entries, _ := os.ReadDir(dir.Path("runs"))
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return filepath.Ext(entry.Name()) != ".jsonl" })
	states, errs := make([]State, len(entries)), make([]error, len(entries))
	var reading sync.WaitGroup
	readers := runtime.GOMAXPROCS(0)
	for first := range readers {
		reading.Go(func() {
			for i := first; i < len(entries); i += readers {
				states[i], errs[i] = read(dir.Path("runs", entries[i].Name()))
			}
		})
	}
	reading.Wait()
	return slices.DeleteFunc(states, func(state State) bool { return state.UpdatedAt.IsZero() }), errors.Join(errs...)
}

func read(path string) (State, error) {
	lines, err := appendlog.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	state, foldErr := fold(path, lines)
	return state, errors.Join(err, foldErr)
}

func fold(path string, lines [][]byte) (State, error) {
	var state State
	var events []*Event
	for _, data := range lines {
		var l line
		torn := !jsonline.Decode(data, &l)
		if err := versioned.Check(path, l.Version, version); err != nil {
			return State{}, err
		}
		switch {
		case torn:
			continue
		case l.State != nil:
			state = *l.State
		case l.Event != nil:
			events = append(events, l.Event)
		}
		state.Outcome.Instance = l.Instance
	}
	putInOrder(events)
	for _, event := range events {
		state.Apply(*event)
	}
	return state, nil
}
