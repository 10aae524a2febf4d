package events

import (
	"context"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/state"
)

// Follow notifies of every agent until ctx ends.
func (n *Notifier) Follow(ctx context.Context, stream *store.Stream) error {
	return stream.Follow(ctx, each(func(event store.Event) {
		if NeedsPerson(event) || Ends(event) {
			n.Send(event)
		}
	}))
}

func each(handle func(store.Event)) func([]store.Event) error {
	return func(batch []store.Event) error {
		for _, event := range batch {
			handle(event)
		}
		return nil
	}
}

// A RunWatch notifies of one hookgen run.
type RunWatch struct {
	Dir          state.Dir
	Run, Command string
	// EachTurn is for a client that stays open. Otherwise only the run's own end is told.
	EachTurn bool
	Warn     func(string)
}

// Start follows the run in the background. The function that it returns tells what
// is left, and then the final outcome, which it does even if the history is broken.
func (w RunWatch) Start() (finish func(final outcome.Outcome)) {
	ctx, cancel := context.WithCancel(context.Background())
	notifier, done := NewNotifier(ctx, w.Command, w.Warn), make(chan struct{})
	stream := store.Stream{Dir: w.Dir, Warn: w.Warn}
	_ = stream.SkipToEnd() // Follow meets the same error, or else reads past the other runs
	var end store.Event
	go func() {
		defer close(done)
		err := stream.Follow(ctx, each(func(event store.Event) {
			if event.Run != w.Run {
				return
			}
			if Ends(event) {
				end = event
			}
			if NeedsPerson(event) || Ends(event) && w.EachTurn {
				notifier.Send(event)
			}
		}))
		if err != nil {
			w.Warn("warning: --notify will tell only of the run's end: " + err.Error())
		}
	}()
	return func(final outcome.Outcome) {
		cancel()
		<-done
		if end.Status != string(final.Status) {
			notifier.Send(store.Event{Record: journal.Complete(final.Entry(w.Run))})
		} else if !w.EachTurn {
			notifier.Send(end)
		}
	}
}
