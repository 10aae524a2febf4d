package session

import (
	"errors"
	"time"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit"
)

const (
	// died is the Detail of a SessionEnd that no hook reported.
	died        = "died"
	diedMessage = "The process ended with no Stop."
)

// RecordDeaths ends the turn of each client that was killed with no hookgen run left to tell of it.
func RecordDeaths(dir state.Dir) (err error) {
	states, _ := All(dir) // hookgen status names the logs that cannot be read
	for i := range states {
		s := &states[i]
		if !s.Outcome.Status.Unfinished() || s.Ended || !s.Client.Dead() {
			continue
		}
		if view := s.View(time.Now()); !view.Live {
			// It keeps the time of the last sign of life, or the run would seem to have lasted until now.
			end := Event{
				Kind: hookkit.SessionEnd, Detail: died, Time: s.UpdatedAt,
				Report: s.Outcome, Client: s.Client, Run: Run{ID: s.Run.ID},
			}
			entry := view.Entry(s.Run.ID)
			entry.Client = view.Client
			err = errors.Join(err, Log{dir, view.Instance}.recordDeath(end, entry))
		}
	}
	return err
}

// recordDeath writes the log first: while that fails, every look would add to the history again.
func (l Log) recordDeath(end Event, entry journal.Record) error {
	if err := l.Append(end); err != nil {
		return err
	}
	return journal.Append(l.Dir, entry)
}
