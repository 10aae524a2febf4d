package session

import (
	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/run/outcome"
)

// Standing is the status that the history follows. Unlike the outcome file, it
// says waiting from the moment of a request, before the client confirms its dialog.
func (s *State) Standing() outcome.Status {
	if len(s.Waits) > 0 {
		return outcome.Waiting
	}
	return s.Recorded().Status
}

// Announce adds a change to running or to waiting to the history. The other statuses go there as outcomes.
func (l Log) Announce(before outcome.Status, now *State) error {
	switch status := now.Standing(); {
	case status != before && status == outcome.Running:
		return journal.Append(l.Dir, l.entry(journal.Status, now))
	case status != before && status == outcome.Waiting:
		return journal.Append(l.Dir, l.waitEntry(journal.Status, now, now.Waits[0]))
	}
	return nil
}

// AnnounceRequest adds the request of an abstention to the history, if it waits for a person.
func (l Log) AnnounceRequest(abstention Event, now *State) error {
	for _, wait := range now.Waits {
		if wait.Subject == abstention.Subject && wait.Since.Equal(abstention.Time) {
			return journal.Append(l.Dir, l.waitEntry(journal.Request, now, wait))
		}
	}
	return nil
}

func (l Log) entry(kind journal.Kind, s *State) journal.Record {
	return journal.Record{
		Kind: kind, Instance: l.Instance, SessionID: s.Outcome.SessionID, PromptID: s.Outcome.PromptID,
		CWD: s.Outcome.CWD, Run: s.Run.ID, Status: string(s.Standing()), Client: s.Outcome.Client,
	}
}

func (l Log) waitEntry(kind journal.Kind, s *State, wait Request) journal.Record {
	entry := l.entry(kind, s)
	entry.Tool, entry.Reason, entry.RequestID = wait.Tool, wait.Reason, wait.ID
	if wait.Tool != "" {
		entry.Command = wait.Summary()
	}
	return entry
}
