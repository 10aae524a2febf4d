// Package events picks from the history what an operator follows, and tells a
// command of theirs when an agent needs a person or ends.
package events

import (
	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/run/outcome"
)

// Shown reports whether an event is a status change, a request or its end, a block or a rescue.
func Shown(event store.Event) bool {
	switch event.Kind {
	case journal.Status, journal.Outcome, journal.Request, journal.Answer, journal.Deny, journal.Block, journal.Rescue:
		return true
	}
	return false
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
