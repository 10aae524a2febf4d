// Package events picks from the history what an operator follows, and tells a
// command of theirs when an agent needs a person or ends.
package events

import (
	"context"
	"time"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/history/report"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/run/outcome"
)

// Shown reports whether an event is a status change, a request or its end, a block, a rescue
// or a leak.
func Shown(event store.Event) bool {
	switch event.Kind {
	case journal.Status, journal.Outcome, journal.Request, journal.Answer, journal.Deny, journal.Block, journal.Rescue:
		return true
	}
	return event.IsLeak()
}

// NeedsPerson holds once for each wait: for its request, or for the change of status if the arbiter saw no call.
func NeedsPerson(event store.Event) bool {
	beganWaiting := event.Kind == journal.Status && outcome.Status(event.Status) == outcome.Waiting
	waitsWithNoCall := beganWaiting && event.Tool == ""
	return event.Kind == journal.Request || waitsWithNoCall
}

// Ends reports whether an event is the end of a turn or of a run.
func Ends(event store.Event) bool {
	return event.Kind == journal.Outcome && !outcome.Status(event.Status).Unfinished()
}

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

// Watch notifies of one hookgen run in the background, and of each turn's end if its client stays
// open. The function that it returns tells what is left, and then the final outcome, which it does
// even if the history is broken.
func Watch(run, command string, staysOpen bool, request report.Request) (finish func(outcome.Outcome)) {
	ctx, cancel := context.WithCancel(context.Background())
	notifier, done := NewNotifier(ctx, command, request), make(chan struct{})
	stream := store.Stream{Dir: request.Archive.Dir, Warn: request.Warn}
	_ = stream.SkipToEnd() // Follow meets the same error, or else reads past the other runs
	var end store.Event
	go func() {
		defer close(done)
		err := stream.Follow(ctx, each(func(event store.Event) {
			if event.Run != run {
				return
			}
			if Ends(event) {
				end = event
			}
			if endsTurn := Ends(event) && staysOpen; endsTurn || NeedsPerson(event) {
				notifier.Send(event)
			}
		}))
		if err != nil {
			request.Warn("warning: --notify will tell only of the run's end: " + err.Error())
		}
	}()
	return func(final outcome.Outcome) {
		cancel()
		<-done
		if end.Status != string(final.Status) {
			notifier.Send(store.Event{Record: journal.Record{
				Version: journal.Version, Time: time.Now().UTC(), Kind: journal.Outcome, Run: run,
				Instance: final.Instance, SessionID: final.SessionID, PromptID: final.PromptID,
				CWD: final.CWD, Status: string(final.Status), Reason: final.Excerpt(2000),
			}.Redacted()})
		} else if !staysOpen {
			notifier.Send(end)
		}
	}
}
