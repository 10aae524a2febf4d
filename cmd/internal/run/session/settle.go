package session

import (
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
)

// PollInterval is how often a waiting command looks at a log.
const PollInterval = 50 * time.Millisecond

// A Settler tells when an instance that it is shown again and again has come to rest.
type Settler struct {
	// IgnoreBackground takes a turn that ended with background work for completed.
	IgnoreBackground bool

	last  time.Time // of the outcome that was final at the last look
	since time.Time
}

// Settle returns the view, and whether it is final. A live client must stay so
// for a moment, since finished background work starts a new turn at once.
func (s *Settler) Settle(view View) (View, bool) {
	const moment = 200 * time.Millisecond
	if view.Status == outcome.Background && s.IgnoreBackground {
		view.Status, view.Final = outcome.Completed, true
	}
	if !view.Final || s.since.IsZero() || !view.RecordedAt.Equal(s.last) {
		s.last, s.since = view.RecordedAt, time.Now()
	}
	isAtRest := !view.Live || time.Since(s.since) >= moment
	return view, view.Final && isAtRest
}
