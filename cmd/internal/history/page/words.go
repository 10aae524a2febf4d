package page

import (
	"fmt"
	"strings"

	"example.com/hookkit/cmd/internal/run/outcome"
)

func tokens(n int64) string {
	switch {
	case n >= 999_950:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1000:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}

func duration(seconds float64) string {
	switch s := int(seconds); {
	case s >= 3600:
		return fmt.Sprintf("%dh %02dm", s/3600, s/60%60)
	case s >= 60:
		return fmt.Sprintf("%dm", s/60)
	default:
		return fmt.Sprintf("%ds", s)
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// words writes a name such as rate_limited for people.
func words(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") }

// tone is the class that gives a status its colour and its sign.
func tone(status outcome.Status) string {
	switch {
	case status == outcome.Completed:
		return "good"
	case status == outcome.Waiting || status.Transient():
		return "wait"
	case status.Unfinished():
		return "live"
	case status == outcome.NoWork:
		return "plain"
	}
	return "bad"
}
