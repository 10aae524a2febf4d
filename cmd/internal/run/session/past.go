package session

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/run/process"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/appendlog"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/cmd/internal/state/versioned"
)

// retire starts afresh, and keeps the run that has lost the instance's name.
func (s *State) retire() {
	past, earlier := *s, s.earlier
	if !past.UpdatedAt.IsZero() {
		past.Ended, past.earlier = true, nil
		past.Waits, past.OpenCalls, past.Answered = nil, nil, nil
		past.Sessions, past.Prompts, past.Calls = nil, nil, nil
		earlier = append(earlier, past)
	}
	s.reset()
	s.earlier = earlier
}

// archive keeps the runs whose events a compaction is about to drop, in a file for each day.
func (l Log) archive(runs []State) error {
	path := l.Dir.Path("past", time.Now().UTC().Format(time.DateOnly)+".jsonl")
	for i := range runs {
		record := jsonline.Encode(&line{Version: version, Instance: l.Instance, State: &runs[i]})
		if _, err := appendlog.Append(path, record); err != nil {
			return err
		}
	}
	return nil
}

// Began returns when the run did. An older log does not say, and then it is the latest event.
func (s *State) Began() time.Time { return cmp.Or(s.Account.Began, s.UpdatedAt) }

// Runs returns every instance's state and those of the runs that had its name before, oldest first. It may leave
// out past runs that ended before since. What cannot be read is in the error.
func Runs(dir state.Dir, since time.Time) ([]State, error) {
	// The logs come first, so that a compaction meanwhile repeats a run and does not lose it.
	runs, err := All(dir)
	for i := range runs {
		runs = append(runs, runs[i].earlier...)
	}
	days, _ := os.ReadDir(dir.Path("past"))
	for _, day := range days {
		if info, statErr := day.Info(); statErr == nil && !info.ModTime().Before(since) {
			past, readErr := readPast(dir.Path("past", day.Name()))
			runs, err = append(runs, past...), errors.Join(err, readErr)
		}
	}
	order := func(a, b State) int {
		return cmp.Or(a.Began().Compare(b.Began()), cmp.Compare(a.Outcome.Instance, b.Outcome.Instance))
	}
	slices.SortFunc(runs, order)
	return rejoin(slices.CompactFunc(runs, func(a, b State) bool { return order(a, b) == 0 })), err
}

// rejoin makes one run of each client's pieces, since two clients under one name keep taking it from each other.
func rejoin(pieces []State) []State {
	type owner struct {
		instance string
		client   process.ID
	}
	runs, positions := pieces[:0], map[owner]int{}
	for _, piece := range pieces {
		key := owner{piece.Outcome.Instance, piece.Client}
		continues := piece.Account.Midway && piece.Client.PID != 0 && piece.Run.ID == ""
		if i, isKnown := positions[key]; isKnown && continues {
			piece.Blocks, piece.Account = runs[i].Blocks+piece.Blocks, runs[i].Account.followedBy(piece.Account)
			runs[i] = piece
			continue
		}
		if piece.Run.ID == "" {
			positions[key] = len(runs)
		}
		runs = append(runs, piece)
	}
	return runs
}

func readPast(path string) (runs []State, err error) {
	lines, err := appendlog.Read(path)
	for _, data := range lines {
		var l line
		isWhole := jsonline.Decode(data, &l)
		if err := versioned.Check(path, l.Version, version); err != nil {
			return nil, err
		}
		if isWhole && l.State != nil {
			runs = append(runs, *l.State)
		}
	}
	return runs, err
}
