// Package report tells what each run did and cost, and whether it needs a person. Its texts are
// redacted, and what it does not know is nil, never zero.
package report

import (
	"cmp"
	"time"

	"example.com/hookkit/cmd/internal/history/concern"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
)

// A Report is the runs that went on at some time between Since and Until, oldest first.
type Report struct {
	Since  time.Time `json:"since,omitzero"`
	Until  time.Time `json:"until"`
	Runs   []Run     `json:"runs"`
	Totals Totals    `json:"totals"`
}

// A Run is one hookgen run with all its attempts, or one client under an install.
type Run struct {
	Instance  string `json:"instance"`
	SessionID string `json:"session_id"`
	// Client is the agent's name for --client. It is empty for Claude Code.
	Client string `json:"client,omitempty"`
	// Launched means that hookgen run started it.
	Launched bool `json:"launched"`
	// Task is the first line of the first prompt.
	Task    string         `json:"task"`
	Status  outcome.Status `json:"status"`
	Reason  outcome.Reason `json:"reason"`
	Message string         `json:"message"`
	// Said is the agent's last message, where Message is another.
	Said string `json:"said,omitempty"`
	Live bool   `json:"live"`
	// NeedsPerson means that it waits for one. Or it has no Fate yet, and has a concern, or did not
	// complete and no later run has taken its name.
	NeedsPerson bool              `json:"needs_person"`
	Concerns    []concern.Concern `json:"concerns"`
	Fate        Fate              `json:"fate,omitempty"`
	Attempts    int               `json:"attempts"`

	StartedAt time.Time `json:"started_at"`
	// EndedAt is the report's Until for a run that is still at work.
	EndedAt         time.Time `json:"ended_at"`
	DurationSeconds float64   `json:"duration_seconds"`
	// WaitingSeconds is the time spent waiting for a person, and RateLimitedSeconds for the API.
	WaitingSeconds     float64 `json:"waiting_seconds"`
	RateLimitedSeconds float64 `json:"rate_limited_seconds"`
	// Spans follow each other from StartedAt to EndedAt.
	Spans []Span `json:"spans"`

	Tokens  *int64   `json:"tokens"`
	CostUSD *float64 `json:"cost_usd"`

	Worktree string        `json:"worktree"`
	Branch   string        `json:"branch"`
	Commits  []repo.Commit `json:"commits"`
	// FilesChanged has the paths of Diff, which are relative to Worktree.
	FilesChanged []string      `json:"files_changed"`
	Diff         []change.File `json:"diff"`
	// ChangesKnown is false when the changes are partial, or only what the checkpoints suggest.
	ChangesKnown bool `json:"changes_known"`

	Blocks int `json:"blocks"`
	// Refusals are the calls that a person, a timeout or the client turned down. Blocks are not among them.
	Refusals int `json:"refusals"`
	Answers  int `json:"answers"`
	// Blocked has the blocks that the history still holds.
	Blocked []Block          `json:"blocked"`
	Rescues []Rescue         `json:"rescues"`
	Outside []session.Action `json:"outside_actions"`
	// These commands throw its work away, go on with it, and keep it. Each is "" if none would.
	Undo   string `json:"undo"`
	Resume string `json:"resume"`
	// Merge and Patch are only there for the runs that are shown in detail.
	Merge    string `json:"merge,omitempty"`
	Patch    string `json:"patch,omitempty"`
	PatchCut bool   `json:"patch_cut,omitempty"`

	state  *session.State
	result Result
	// isAtWork means that its status may yet change, and isReplaced that a later run has its name.
	isAtWork, isReplaced bool
}

// A Fate is what a person has done with a run's work.
type Fate string

// The fates. Work is gone with its branch, or by its undo command.
const (
	Merged Fate = "merged"
	Gone   Fate = "gone"
)

// Why says in a line how a run that did not complete stands.
func (r Run) Why(limit int) string {
	return outcome.Outcome{Status: r.Status, Message: r.Message}.Excerpt(limit)
}

// Urgent returns the positions of the runs that need a person. Those that wait come first, since
// they are losing time now.
func (r Report) Urgent() (positions []int) {
	var ended []int
	for i := range r.Runs {
		if run := &r.Runs[i]; run.Status == outcome.Waiting {
			positions = append(positions, i)
		} else if run.NeedsPerson {
			ended = append(ended, i)
		}
	}
	return append(positions, ended...)
}

// An Activity is what a run was doing.
type Activity = session.Activity

// The activities. Ended is a client that was open between two turns.
const (
	Working     = session.Working
	Waiting     = session.Waiting
	RateLimited = session.RateLimited
	Ended       = session.Ended
)

// A Span is a stretch of one activity.
type Span struct {
	Activity Activity  `json:"activity"`
	From     time.Time `json:"from"`
	To       time.Time `json:"to"`
}

// A Block is a call that the guard stopped.
type Block struct {
	Time    time.Time `json:"time"`
	Rule    string    `json:"rule"`
	Tool    string    `json:"tool"`
	Command string    `json:"command"`
	Reason  string    `json:"reason"`
}

// A Rescue is a call whose uncommitted files were saved before it destroyed them.
type Rescue struct {
	Time    time.Time `json:"time"`
	Command string    `json:"command"`
	// Undo is the command that brings them back.
	Undo string `json:"undo"`
}

// Totals add up a report's runs.
type Totals struct {
	Runs            int     `json:"runs"`
	NeedsPerson     int     `json:"needs_person"`
	DurationSeconds float64 `json:"duration_seconds"`
	WaitingSeconds  float64 `json:"waiting_seconds"`
	// Tokens leaves out the UnknownTokens runs.
	Tokens        int64 `json:"tokens"`
	UnknownTokens int   `json:"unknown_tokens"`
	// CostUSD leaves out the UnknownCosts runs, and is nil when that is all of them.
	CostUSD      *float64 `json:"cost_usd"`
	UnknownCosts int      `json:"unknown_costs"`
	Commits      int      `json:"commits"`
	FilesChanged int      `json:"files_changed"`
	Blocks       int      `json:"blocks"`
	Refusals     int      `json:"refusals"`
	Answers      int      `json:"answers"`
	Rescues      int      `json:"rescues"`
}

// Add counts a run in.
func (t *Totals) Add(run *Run) {
	t.Runs++
	if run.NeedsPerson {
		t.NeedsPerson++
	}
	if run.Tokens == nil {
		t.UnknownTokens++
	} else {
		t.Tokens += *run.Tokens
	}
	if run.CostUSD == nil {
		t.UnknownCosts++
	} else {
		t.CostUSD = cmp.Or(t.CostUSD, new(0.0))
		*t.CostUSD += *run.CostUSD
	}
	t.DurationSeconds += run.DurationSeconds
	t.WaitingSeconds += run.WaitingSeconds
	t.Commits += len(run.Commits)
	t.FilesChanged += len(run.FilesChanged)
	t.Blocks += run.Blocks
	t.Refusals += run.Refusals
	t.Answers += run.Answers
	t.Rescues += len(run.Rescues)
}
