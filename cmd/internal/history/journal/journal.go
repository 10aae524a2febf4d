// Package journal defines the records of the history, which hookgen log, events and export show.
// Package session derives them from the log, and package store indexes them.
package journal

import (
	"time"

	"example.com/hookkit/hookkit/secret"
)

// Version is the format of a record.
const Version = 1

// A Kind is what a record is about.
type Kind string

// The kinds. The guard's are named after its actions.
const (
	Block   Kind = "block"
	Ask     Kind = "ask"
	Warn    Kind = "warn"
	Rescue  Kind = "rescue"
	Allow   Kind = "allow"
	Abstain Kind = "abstain"
	Answer  Kind = "answer"
	Deny    Kind = "deny"
	Outcome Kind = "outcome"
	// Status is a change to a status that is no outcome: running, waiting, or a pause before another attempt.
	Status Kind = "status"
	// Request is a call that waits for a person.
	Request Kind = "request"
)

// A Record is one entry of the history.
type Record struct {
	Version   int       `json:"version"`
	Time      time.Time `json:"time"`
	Kind      Kind      `json:"kind"`
	Instance  string    `json:"instance"`
	SessionID string    `json:"session_id,omitempty"`
	PromptID  string    `json:"prompt_id,omitempty"`
	CWD       string    `json:"cwd,omitempty"`
	Tool      string    `json:"tool,omitempty"`
	Command   string    `json:"command,omitempty"`
	Rule      string    `json:"rule,omitempty"`
	Status    string    `json:"status,omitempty"`
	Reason    string    `json:"reason,omitempty"`
	// Client is the agent's name for --client. It is empty for Claude Code.
	Client string `json:"client,omitempty"`
	// Shape names the part of a request that was left to a person. Older records lack it.
	Shape string `json:"shape,omitempty"`
	// Code is what hookgen allow-once takes for a block, or took for a call that it let through.
	Code string `json:"code,omitempty"`
	// RequestID is what hookgen answer takes for a request that is held open.
	RequestID string `json:"request_id,omitempty"`
	// Run is the id of the hookgen run that it belongs to.
	Run string `json:"run,omitempty"`
	// Count is how often it happened in the hour of Time, which is the last of them.
	Count int `json:"count,omitempty"`
}

// IsLeak reports whether the record tells of a secret that the model has read.
func (r Record) IsLeak() bool { return r.Kind == Warn && r.Rule == secret.MaskRule }

// Redacted returns the record with its secrets hidden. An earlier release knew fewer of
// them, so whatever shows or sends a stored record calls this too.
func (r Record) Redacted() Record {
	const maxText = 2000
	r.Reason, r.Shape = secret.RedactAbout(r.Command, r.Reason, maxText), secret.RedactAbout(r.Command, r.Shape, maxText)
	r.Command = secret.Redact(r.Command, maxText)
	return r
}
