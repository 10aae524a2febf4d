package outcome

import "slices"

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
