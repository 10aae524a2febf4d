package store

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	bolt "go.etcd.io/bbolt"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/hookkit/host/proc"
)

// MostCounted is where [Newest] stops counting the records that it leaves out.
const MostCounted = 10_000

// A Query chooses records.
type Query struct {
	Since time.Time
	// Wants is nil for all records.
	Wants func(Label) bool
	// Limit is 0 for no limit.
	Limit int
}

// Newest returns the newest records that a query chooses, oldest first, and counts the older ones.
// It sets a damaged store aside, and says so through warn.
func Newest(dir state.Dir, query Query, warn func(string)) (records []journal.Record, older int, err error) {
	err = view(dir, warn, func(b buckets) { records, older = b.newest(query) })
	return records, older, err
}

func (b buckets) newest(query Query) (records []journal.Record, older int) {
	timeline, first := b.timeline.Cursor(), refAt(query.Since, "")
	for at, label := timeline.Last(); ref(at) >= first && older < MostCounted; at, label = timeline.Prev() {
		if query.Wants != nil && !query.Wants(decodeLabel(label)) {
			continue
		}
		if query.Limit > 0 && len(records) == query.Limit {
			older++
		} else if record, found := b.record(ref(at).key()); found {
			records = append(records, record)
		}
	}
	slices.Reverse(records)
	return records, older
}

// Runs returns every run that the log has, oldest first. It may leave out those that had ended
// before a time. With an error it returns the latest run of each name, which needs no index.
func Runs(dir state.Dir, since time.Time, warn func(string)) (stories []session.Story, err error) {
	if err = view(dir, warn, func(b buckets) { stories = b.stories(since) }); err != nil {
		states, _ := session.All(dir)
		for _, s := range states {
			stories = append(stories, session.Story{State: s})
		}
	}
	slices.SortFunc(stories, byStart)
	return rejoin(stories), err
}

// KeepResults stores what the report has worked out about runs, by their ids.
func KeepResults(dir state.Dir, results map[string]json.RawMessage) error {
	return use(dir, func(string) {}, func(db *bolt.DB) error {
		return update(db, func(b buckets) error {
			stories := map[string]session.Story{}
			for id, result := range results {
				var story session.Story
				jsonline.Decode(dated(b.runs, id), &story)
				// A hookgen run may have left its own meanwhile.
				if left := gjson.GetManyBytes(story.Result, "version", "as_of"); left[0].Int() < 2 || left[1].Exists() {
					story.Result = result
					stories[id] = story
				}
			}
			return b.putStories(stories)
		})
	})
}

func (b buckets) stories(since time.Time) (stories []session.Story) {
	first := refAt(since, "")
	_ = b.runs.ForEach(func(_, value []byte) error {
		data := value[momentSize:]
		if ref(value[:momentSize]) >= first || !gjson.GetBytes(data, "state.ended").Bool() {
			stories = append(stories, session.Story{})
			jsonline.Decode(data, &stories[len(stories)-1])
		}
		return nil
	})
	return stories
}

func byStart(a, b session.Story) int {
	return cmp.Or(a.State.Began().Compare(b.State.Began()),
		cmp.Compare(a.State.Outcome.Instance, b.State.Outcome.Instance))
}

// rejoin makes one run of each client's pieces, since two clients under one name keep taking it
// from each other.
func rejoin(pieces []session.Story) []session.Story {
	type owner struct {
		instance string
		client   proc.ID
	}
	runs, positions := pieces[:0], map[owner]int{}
	for _, piece := range pieces {
		s := &piece.State
		key := owner{s.Outcome.Instance, s.Client}
		continues := s.Account.Midway && s.Client.PID != 0 && s.Run.ID == ""
		if i, isKnown := positions[key]; isKnown && continues {
			earlier := &runs[i].State
			s.Blocks, s.Account = earlier.Blocks+s.Blocks, earlier.Account.FollowedBy(s.Account)
			runs[i].State, runs[i].Blocks = *s, append(runs[i].Blocks, piece.Blocks...)
			continue
		}
		if s.Run.ID == "" {
			positions[key] = len(runs)
		}
		runs = append(runs, piece)
	}
	return runs
}
