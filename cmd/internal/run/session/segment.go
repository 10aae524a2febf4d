package session

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/cmd/internal/state/versioned"
)

// Version 1 had the same events, but a journal of its own for the history.
const version = 2

// A line holds an event, or the state that all earlier events added up to.
type line struct {
	Version  int       `json:"version"`
	Instance string    `json:"instance"`
	Event    *Event    `json:"event,omitempty"`
	State    *State    `json:"state,omitempty"`
	Origin   time.Time `json:"origin,omitzero"`
	Serial   int       `json:"serial,omitempty"`
}

// A Segment is one file of a log. It begins with the state so far, so it can be read by itself.
type Segment struct {
	Instance string
	// Origin is the time of the log's first event. It tells the log from an expired one of its name.
	Origin time.Time
	// Start counts the log's events before this segment.
	Start int

	base   State
	events []*Event
	// journaled counts the log's events up to the last one of version 1.
	journaled int
}

// End counts the log's events up to the segment's last.
func (g Segment) End() int { return g.Start + len(g.events) }

func parseSegment(path string, lines [][]byte) (g Segment, err error) {
	for _, data := range lines {
		var l line
		isWhole := jsonline.Decode(data, &l)
		if err := versioned.Check(path, l.Version, version); err != nil {
			return Segment{}, err
		}
		switch {
		case !isWhole:
			continue
		case l.State != nil:
			g.base, g.Origin, g.Start = *l.State, l.Origin, l.Serial
		case l.Event != nil:
			g.events, g.Origin = append(g.events, l.Event), cmp.Or(g.Origin, l.Event.Time)
			if l.Event.serial = g.End(); l.Version == 1 {
				g.journaled = g.End()
			}
		}
		g.Instance, g.base.Outcome.Instance = l.Instance, l.Instance
	}
	return g, nil
}

// State returns what the log adds up to at the segment's end.
func (g Segment) State() State {
	s := g.base
	for _, event := range inOrder(g.events) {
		s.Apply(*event)
	}
	return s
}

// A Replay is what a segment adds to the history.
type Replay struct {
	Records []journal.Record
	// Runs are those that had the instance's name, in order. There is at least one.
	Runs []Story
}

// A Story is all that the log tells of one run.
type Story struct {
	State  State            `json:"state"`
	Blocks []journal.Record `json:"blocks"`
	// Result is what hookgen run has left for the report.
	Result json.RawMessage `json:"result"`
}

// Replay tells what follows from the events after the log's first few, which are known.
func (g Segment) Replay(known int) (r Replay) {
	known = min(max(known, g.journaled, g.Start), g.End())
	before := Segment{base: g.base, events: g.events[:known-g.Start]}.State()
	told, untold := before.standing(), known-g.Start
	story := Story{State: g.base}
	s := &story.State
	for _, e := range inOrder(g.events) {
		belongs := !s.isForeign(*e)
		if s.Apply(*e); s.retired != nil {
			r.Runs = append(r.Runs, Story{*s.retired, story.Blocks, story.Result})
			s.retired, story.Blocks, story.Result = nil, nil, nil
		}
		if e.serial <= known {
			untold--
		} else {
			entry := s.entryOf(e)
			if r.Records = append(r.Records, entry...); belongs && e.Kind == Blocked {
				story.Blocks = append(story.Blocks, entry...)
			}
			if i := slices.IndexFunc(s.Waits, e.isRequestOf); i >= 0 && untold == 0 {
				r.Records = append(r.Records, s.waitRecord(journal.Request, e, s.Waits[i]))
			}
		}
		if belongs && e.Result != nil {
			story.Result = e.Result
		}
		// A slow hook's event may sort before known ones. Only the status after those is news.
		if now := s.standing(); untold == 0 {
			if record, isNews := s.statusRecord(e, told, now); isNews {
				r.Records = append(r.Records, record)
			}
			told = now
		}
	}
	r.Runs = append(r.Runs, story)
	return r
}

// A standing is what the history follows of a state.
type standing struct {
	run, prompt, message string
	status               outcome.Status
}

// standing says waiting from the moment of a request. The outcome file waits for the client's word.
func (s *State) standing() standing {
	now := s.Recorded()
	if len(s.Waits) > 0 {
		now.Status = outcome.Waiting
	}
	if now.Status == outcome.Running || now.Status == outcome.Waiting {
		now.PromptID, now.Message = "", ""
	}
	return standing{s.ID(), now.PromptID, now.Message, now.Status}
}

// statusRecord tells of an outcome, or of a change to running or to waiting.
func (s *State) statusRecord(e *Event, told, now standing) (record journal.Record, isNews bool) {
	// A guard or an arbiter that is alone does not follow the turn, so it begins none.
	isAlone := e.Entry != nil && (told.status == "" || told.run != now.run)
	onlyConfirms := e.Kind == Closed && now.status == told.status
	switch {
	case now == told, now.status == "", onlyConfirms:
		return record, false
	case now.status == outcome.Running:
		return s.record(journal.Status, e), !isAlone
	case now.status == outcome.Waiting:
		return s.waitRecord(journal.Status, e, s.Waits[0]), true
	}
	record = s.record(journal.Outcome, e)
	if record.Reason = now.message; now.status == outcome.Unverified {
		record.Reason = s.Outcome.Excerpt(400)
	}
	return record.Redacted(), true
}

// entryOf returns the decision that an event holds, if any, as a whole record.
func (s *State) entryOf(e *Event) []journal.Record {
	if e.Entry == nil || e.Entry.Kind == "" {
		return nil
	}
	r := *e.Entry
	r.Version, r.Time, r.Instance, r.Run = journal.Version, e.Written, s.Outcome.Instance, e.Run.ID
	r.SessionID, r.CWD, r.Client = e.Report.SessionID, e.Report.CWD, e.Report.Client
	return []journal.Record{r}
}

func (e *Event) isRequestOf(wait Request) bool {
	return e.Request != nil && wait.Subject == e.Subject && wait.Since.Equal(e.Time)
}

func (s *State) record(kind journal.Kind, e *Event) journal.Record {
	o := s.Outcome
	return journal.Record{
		Version: journal.Version, Time: cmp.Or(e.Written, e.Time), Kind: kind,
		Instance: o.Instance, SessionID: o.SessionID, PromptID: o.PromptID, CWD: o.CWD,
		Run: s.Run.ID, Status: string(s.standing().status), Client: o.Client,
	}
}

func (s *State) waitRecord(kind journal.Kind, e *Event, wait Request) journal.Record {
	record := s.record(kind, e)
	record.Tool, record.Reason, record.RequestID = wait.Tool, wait.Reason, wait.ID
	if wait.Tool != "" {
		record.Command = wait.Summary()
	}
	return record
}
