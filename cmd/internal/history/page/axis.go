package page

import (
	"strconv"
	"time"

	"example.com/hookkit/cmd/internal/history/report"
)

const (
	day = 24 * time.Hour
	// mostTicks is how many labels fit side by side on a phone.
	mostTicks = 6
	// thinnest keeps a short span visible on a long axis.
	thinnest percent = 0.25
)

// A percent is an SVG length. Shapes are placed by attributes, since the page's policy forbids inline styles.
type percent float64

func (p percent) String() string { return strconv.FormatFloat(float64(p), 'f', 2, 64) + "%" }

func share(part, whole float64) percent {
	if whole <= 0 {
		return 0
	}
	return percent(100 * min(max(part/whole, 0), 1))
}

// An axis is the stretch of time that the timeline shows.
type axis struct {
	from, to time.Time
	Ticks    []tick
}

type tick struct {
	X     percent
	Label string
}

// axisOf fits the axis to the part of the report's period in which something ran.
func axisOf(r report.Report, zone *time.Location) axis {
	a := axis{from: r.Until}
	for _, run := range r.Runs {
		if run.StartedAt.Before(a.from) {
			a.from = run.StartedAt
		}
		if run.EndedAt.After(a.to) {
			a.to = run.EndedAt
		}
	}
	if a.from.Before(r.Since) {
		a.from = r.Since
	}
	if least := a.from.Add(time.Second); a.to.Before(least) {
		a.to = least
	}

	step := stepFor(a.to.Sub(a.from))
	year, month, date := a.from.In(zone).Date()
	// Ticks count on the wall clock, so that they stay round when daylight saving time begins or ends.
	for seconds := 0; ; seconds += int(step / time.Second) {
		at := time.Date(year, month, date, 0, 0, seconds, 0, zone)
		if at.After(a.to) {
			return a
		}
		if !at.Before(a.from) {
			a.Ticks = append(a.Ticks, tick{a.X(at), label(at, step)})
		}
	}
}

func stepFor(length time.Duration) time.Duration {
	for _, unit := range []time.Duration{time.Second, time.Minute} {
		for _, n := range []time.Duration{1, 2, 5, 10, 15, 30} {
			if length < n*unit*mostTicks {
				return n * unit
			}
		}
	}
	for _, hours := range []time.Duration{1, 2, 3, 4, 6, 12} {
		if length < hours*time.Hour*mostTicks {
			return hours * time.Hour
		}
	}
	return (length/mostTicks/day + 1) * day
}

func label(at time.Time, step time.Duration) string {
	switch {
	case step < time.Minute:
		return at.Format(time.TimeOnly)
	case step >= day || at.Hour() == 0 && at.Minute() == 0:
		return at.Format("2 Jan")
	}
	return at.Format("15:04")
}

// X places a moment, or gives the nearer end for one that is off the axis.
func (a axis) X(t time.Time) percent {
	return share(t.Sub(a.from).Seconds(), a.to.Sub(a.from).Seconds())
}

// Shows reports whether a moment of a run is on the axis, which may start after the run did.
func (a axis) Shows(t time.Time) bool { return !t.Before(a.from) }

// Width is the length of a span on the axis.
func (a axis) Width(s report.Span) percent { return max(a.X(s.To)-a.X(s.From), thinnest) }
