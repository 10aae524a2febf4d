// Package outcome defines how a run ended, and the file that says so.
package outcome

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/cmd/internal/state/versioned"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/hookkit/userfile"
)

// Version is the format of an outcome file.
const Version = 1

const (
	maxMessage   = 16 << 10
	maxFileBytes = 16 << 20
)

// An Outcome is the content of an outcome file.
type Outcome struct {
	Version        int       `json:"version"`
	Status         Status    `json:"status"`
	Reason         Reason    `json:"reason,omitempty"`
	Event          string    `json:"event"`
	Error          string    `json:"error,omitempty"`
	Message        string    `json:"message"`
	ResetsAt       time.Time `json:"resets_at,omitzero"`
	SessionID      string    `json:"session_id"`
	PromptID       string    `json:"prompt_id"`
	Instance       string    `json:"instance"`
	CWD            string    `json:"cwd"`
	TranscriptPath string    `json:"transcript_path"`
	Denied         int       `json:"denied"`
	Attempts       int       `json:"attempts,omitempty"`
	RecordedAt     time.Time `json:"recorded_at"`
	// Client is the agent's name for --client. It is empty for Claude Code.
	Client string `json:"client,omitempty"`
}

// Of returns what an event says by itself. Only Stop and StopFailure give a status.
func Of(event *hookkit.Event, now time.Time) Outcome {
	o := Outcome{
		Version: Version, Event: string(event.Name), SessionID: event.SessionID, PromptID: event.PromptID,
		CWD: event.CWD, TranscriptPath: event.TranscriptPath, RecordedAt: now.UTC().Truncate(time.Millisecond),
	}
	switch {
	case event.AgentID != "":
		// A subagent's end is not the run's.
	case event.Name == hookkit.Stop:
		o.Status, o.Message = Completed, secret.Redact(event.LastAssistantMessage, maxMessage)
		if event.BackgroundTasks+event.ScheduledWakeUps > 0 {
			o.Status = Background
		}
	case event.Name == hookkit.StopFailure:
		text := event.LastAssistantMessage + "\n" + event.ErrorDetails
		o.Error, o.Status = cmp.Or(event.Error, "unknown"), failure(event.Error, text)
		o.Message = secret.Redact(cmp.Or(event.LastAssistantMessage, event.ErrorDetails), maxMessage)
		if o.Status == RateLimited {
			o.ResetsAt = resetTime(text, now)
		}
	}
	return o
}

func failure(kind, text string) Status {
	switch {
	case kind == "rate_limit" || reportsUsageLimit(strings.ToLower(text)):
		return RateLimited
	case kind == "server_error" || kind == "overloaded":
		return Retryable
	}
	return Failed
}

func reportsUsageLimit(text string) bool {
	for _, phrase := range []string{
		"usage limit", "hour limit", "weekly limit", "session limit", "daily limit", "out of extra usage",
		"rate limit", "rate_limit",
	} {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	_, after, found := strings.Cut(text, "hit your ")
	return found && strings.Contains(after[:min(len(after), 40)], "limit")
}

// Excerpt returns as much of the message as fits one short line. Of a failed verification that is
// the last lines, where the error is.
func (o Outcome) Excerpt(limit int) string {
	const lastLines, mark = 3, "… "
	flat := func(lines ...string) string { return strings.Join(strings.Fields(strings.Join(lines, " ")), " ") }
	lines := slices.DeleteFunc(strings.Split(o.Message, "\n"), func(line string) bool { return flat(line) == "" })
	end := lines[max(0, len(lines)-lastLines):]
	for len(end) > 1 && len(mark+flat(end...)) > limit {
		end = end[1:]
	}
	if o.Status == Unverified && len(end) < len(lines) {
		return terminal.Clip(mark+flat(end...), limit)
	}
	return terminal.Clip(flat(lines...), limit)
}

// Write replaces the outcome file at path, unless a later release wrote it.
func (o Outcome) Write(path string) error {
	return versioned.WriteEncoded(path, Version, jsonline.EncodeForOthers(&o))
}

// Read returns the outcome in a file. It always has a status, even with an error.
func Read(path string) (Outcome, error) {
	data, err := userfile.Read(path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return Outcome{Version: Version, Status: NotStarted, Message: "There is no outcome file at " + path + "."}, nil
	} else if err != nil {
		return unreadable(err)
	}
	return Decode(path, data)
}

// Decode reads an outcome, or classifies a raw Stop or StopFailure payload.
func Decode(name string, data []byte) (Outcome, error) {
	data = userfile.UTF8(data)
	event, err := hookkit.Parse(string(data))
	if err != nil {
		return unreadable(fmt.Errorf("%s: %w", name, err))
	}
	if event.Name != "" {
		if o := Of(event, time.Now()); o.Status != "" {
			return o, nil
		}
		return unreadable(fmt.Errorf("%s: this %s payload does not end the run's own turn", name, event.Name))
	}
	o, err := versioned.Decode[Outcome](name, data, Version)
	switch {
	case err != nil:
		return unreadable(err)
	case !o.Status.Known():
		return unreadable(fmt.Errorf("%s: status: %q is not a status", name, o.Status))
	}
	return o, nil
}

func unreadable(err error) (Outcome, error) {
	return Outcome{Version: Version, Status: Failed, Error: "unreadable_outcome", Message: err.Error()}, err
}

// A Status is how a run stands.
type Status string

// The statuses.
const (
	Completed   Status = "completed"
	Failed      Status = "failed"
	RateLimited Status = "rate_limited"
	Retryable   Status = "retryable"
	Interrupted Status = "interrupted"
	Running     Status = "running"
	Background  Status = "background"
	Waiting     Status = "waiting"
	EnvDirty    Status = "env_dirty"
	NotStarted  Status = "not_started"
	Timeout     Status = "timeout"
	Unverified  Status = "unverified"
	NoWork      Status = "no_work"
)

// A Reason says what cut a run short.
type Reason string

// The reasons.
const (
	MaxTurns  Reason = "max_turns"
	MaxBudget Reason = "max_budget"
	Signal    Reason = "signal"
	Stopped   Reason = "stopped"
	Stalled   Reason = "stalled"
	Deadline  Reason = "deadline"
)

type statusRow struct {
	status Status
	exit   int
}

// table runs from the best status to the worst.
var table = []statusRow{
	{Completed, 0}, {Background, 5}, {Running, 5}, {Retryable, 3}, {RateLimited, 2}, {Waiting, 10},
	{NoWork, 23}, {Unverified, 22}, {Interrupted, 4}, {Timeout, 124}, {NotStarted, 21}, {Failed, 1}, {EnvDirty, 20},
}

func (s Status) rank() int {
	return slices.IndexFunc(table, func(row statusRow) bool { return row.status == s })
}

// Known reports whether this release has the status.
func (s Status) Known() bool { return s.rank() >= 0 }

// ExitCode returns the code that outcome, wait, status and run exit with.
func (s Status) ExitCode() int {
	if !s.Known() {
		s = Failed
	}
	return table[s.rank()].exit
}

// Unfinished reports whether the turn may still go on.
func (s Status) Unfinished() bool { return s == Running || s == Background || s == Waiting }

// Transient reports whether another attempt may end better.
func (s Status) Transient() bool { return s == Retryable || s == RateLimited }

// Worst returns the status that decides for two runs.
func Worst(a, b Status) Status {
	if b.rank() > a.rank() {
		return b
	}
	return a
}
