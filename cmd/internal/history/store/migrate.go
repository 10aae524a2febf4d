package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/appendlog"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/cmd/internal/state/versioned"
)

// foldedBucket names the journals of version 1 that are in the store.
const foldedBucket = "folded"

// oldFiles are those that version 1 kept beside the log. One transaction takes them in, and only
// then are they removed. If a kill comes between the two, taking them in again changes nothing.
type oldFiles struct{ journals, past, results []string }

func findOldFiles(dir state.Dir) (old oldFiles, err error) {
	// A hook of that version may still be at work. After this it begins a new file.
	sealed := dir.Path(fmt.Sprintf("journal-%019d-%d.jsonl", time.Now().UnixNano(), os.Getpid()))
	if err := os.Rename(dir.Path("journal.jsonl"), sealed); !errors.Is(err, fs.ErrNotExist) && err != nil {
		return old, err
	}
	find := func(pattern string) (paths []string) {
		names, _ := fs.Glob(os.DirFS(dir.Path()), pattern)
		for _, name := range names {
			paths = append(paths, dir.Path(name))
		}
		return paths
	}
	return oldFiles{find("journal-*.jsonl"), find("past/*.jsonl"), find("results/*.json")}, nil
}

func (o oldFiles) paths() []string { return slices.Concat(o.journals, o.past, o.results) }

func (o oldFiles) remove() {
	for _, path := range o.paths() {
		if _ = os.Remove(path); !slices.Contains(o.journals, path) {
			_ = os.Remove(filepath.Dir(path)) // once it is empty
		}
	}
}

// readOld hands over each whole line of some files.
func readOld(paths []string, take func(path string, line []byte)) error {
	for _, path := range paths {
		lines, err := appendlog.Drain(path)
		for _, line := range lines {
			found := int(gjson.GetBytes(line, "version").Int())
			if err = errors.Join(err, versioned.Check(path, found, 1)); err != nil {
				break
			} else if found == 1 && gjson.ValidBytes(line) {
				take(path, line)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// migrate takes in the old files, and completes a store of the version that was found.
func (b buckets) migrate(found int, old oldFiles) error {
	if found != 1 && len(old.paths()) == 0 {
		return nil
	}
	folded, err := b.meta.Tx().CreateBucketIfNotExists([]byte(foldedBucket))
	if err == nil && found == 1 {
		err = b.completeTimeline()
	}
	if err != nil {
		return err
	}
	var records []journal.Record
	err = readOld(old.journals, func(path string, line []byte) {
		var record journal.Record
		if folded.Get([]byte(filepath.Base(path))) == nil && json.Unmarshal(line, &record) == nil {
			records = append(records, record)
		}
	})
	for _, path := range old.journals {
		err = errors.Join(err, folded.Put([]byte(filepath.Base(path)), []byte{1}))
	}
	return errors.Join(err, b.add(records), b.completeRuns(old))
}

// completeTimeline adds the records of a release that kept neither the timeline nor the stream.
func (b buckets) completeTimeline() error {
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
	err := b.index(slices.Collect(maps.Keys(outdated)), labels, happened)
	return errors.Join(err, b.timeline.SetSequence(total))
}

// completeRuns adds the runs whose name was used again, and gives each run its result and its
// blocks. Version 1 has only the name and the time to tell whose a block is.
func (b buckets) completeRuns(old oldFiles) error {
	stories := map[string]session.Story{}
	err := readOld(old.past, func(_ string, line []byte) {
		var story session.Story
		jsonline.Decode(line, &story)
		stories[story.State.ID()] = story
	})
	for _, story := range b.stories(time.Time{}) {
		stories[story.State.ID()] = story
	}
	err = errors.Join(err, readOld(old.results, func(path string, line []byte) {
		id := strings.TrimSuffix(filepath.Base(path), ".json")
		stories[id] = session.Story{State: stories[id].State, Blocks: stories[id].Blocks, Result: line}
	}))
	named := map[string][]string{}
	for _, story := range slices.SortedFunc(maps.Values(stories), byStart) {
		name := story.State.Outcome.Instance
		named[name] = append(named[name], story.State.ID())
	}
	blocks, _ := b.newest(Query{Wants: func(l Label) bool { return l.Kind == journal.Block }})
	for _, block := range blocks {
		for _, id := range slices.Backward(named[block.Instance]) {
			if story := stories[id]; !story.State.Began().After(block.Time) {
				story.Blocks = append(story.Blocks, block)
				stories[id] = story
				break
			}
		}
	}
	return errors.Join(err, b.putStories(stories))
}
