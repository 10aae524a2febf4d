package session

import (
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/hookkit"
)

func TestTheWallClockDoesNotOrderEvents(t *testing.T) {
	const prompt, stop, tool = hookkit.UserPromptSubmit, hookkit.Stop, hookkit.PostToolUse
	at := func(kind Kind, wall int64, boot string, uptime time.Duration) Event {
		e := Event{Kind: kind, Time: time.Unix(wall, 0), Tick: Tick{Boot: boot, Uptime: uptime}}
		e.Report = outcome.Outcome{Event: string(kind), RecordedAt: e.Time}
		if kind == stop || kind == Closed {
			e.Report.Status = outcome.Completed
		}
		return e
	}
	for name, c := range map[string]struct {
		events []Event
		want   outcome.Status
	}{
		"a prompt after a step back":  {[]Event{at(stop, 9, "a", 1), at(prompt, 6, "a", 2)}, outcome.Running},
		"a Stop after a step back":    {[]Event{at(prompt, 9, "a", 1), at(stop, 6, "a", 2)}, outcome.Completed},
		"work after a step back":      {[]Event{at(stop, 9, "a", 1), at(tool, 6, "a", 2)}, outcome.Running},
		"a slow hook writes late":     {[]Event{at(stop, 6, "a", 2), at(tool, 9, "a", 1)}, outcome.Completed},
		"a prompt after a reboot":     {[]Event{at(stop, 9, "b", 5), at(prompt, 6, "a", 1)}, outcome.Running},
		"work after a reboot":         {[]Event{at(stop, 9, "b", 5), at(tool, 6, "a", 1)}, outcome.Running},
		"an old log goes by the time": {[]Event{at(stop, 9, "", 0), at(tool, 6, "", 0)}, outcome.Completed},
		"an old log goes on":          {[]Event{at(stop, 9, "", 0), at(prompt, 6, "a", 1)}, outcome.Running},
		"a new run with no ticks":     {[]Event{at(Closed, 9, "", 0), at(Launched, 6, "", 0)}, ""},
	} {
		// Whatever part of the log has been compacted, the status is the same.
		for compacted := range 2 {
			var before State
			for _, e := range c.events[:compacted] {
				before.Apply(e)
			}
			lines := [][]byte{jsonline.Encode(&line{Version: version, State: &before})}
			for _, e := range c.events[compacted:] {
				lines = append(lines, jsonline.Encode(&line{Version: version, Event: &e}))
			}
			segment, err := parseSegment("log", lines)
			if got := segment.State(); err != nil || got.Outcome.Status != c.want {
				t.Errorf("%s, %d compacted: got %q, %v; want %q", name, compacted, got.Outcome.Status, err, c.want)
			}
		}
	}
}
