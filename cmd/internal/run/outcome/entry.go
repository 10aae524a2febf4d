package outcome

import "example.com/hookkit/cmd/internal/history/journal"

// Entry returns the outcome of a run as the history keeps it.
func (o Outcome) Entry(run string) journal.Record {
	return journal.Record{
		Kind: journal.Outcome, Instance: o.Instance, SessionID: o.SessionID, PromptID: o.PromptID,
		CWD: o.CWD, Run: run, Status: string(o.Status), Reason: o.Message,
	}
}
