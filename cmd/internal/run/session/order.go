package session

import (
	"cmp"
	"slices"
	"time"
)

// A Tick is a reading of the machine's monotonic clock, which nobody sets back.
// It is zero in older logs, and on a system that has no such clock.
type Tick struct {
	// Boot tells one start of the machine from another, since the clock restarts with it.
	Boot   string        `json:"boot"`
	Uptime time.Duration `json:"uptime"`
}

func tickAt(uptime time.Duration) Tick {
	const enough = 8
	boot := bootID()
	if len(boot) < enough || uptime == 0 {
		return Tick{}
	}
	return Tick{Boot: boot[:enough], Uptime: uptime}
}

// follows reports whether the event came after a moment that the log already holds.
func (e Event) follows(tick Tick, wall time.Time) bool {
	if e.Tick.Boot == "" || tick.Boot == "" {
		return e.Time.After(wall)
	}
	return e.Tick.Boot != tick.Boot || e.Tick.Uptime > tick.Uptime
}

// putInOrder sorts events by when their hooks began. None moves past a run's
// start or end, or past a reboot: there, the order of writing is the true one.
func putInOrder(events []*Event) {
	isFixed := func(e *Event) bool { return e.Kind == Launched || e.Kind == Closed }
	for len(events) > 0 {
		first, end := events[0], 1
		for end < len(events) && !isFixed(first) && !isFixed(events[end]) && events[end].Tick.Boot == first.Tick.Boot {
			end++
		}
		slices.SortStableFunc(events[:end], func(a, b *Event) int {
			if a.Tick.Boot == "" {
				return a.Time.Compare(b.Time)
			}
			return cmp.Compare(a.Tick.Uptime, b.Tick.Uptime)
		})
		events = events[end:]
	}
}
