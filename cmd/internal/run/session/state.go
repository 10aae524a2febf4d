package session

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/host/proc"
)

// A State is what an instance's events add up to.
type State struct {
	// Outcome is that of the latest turn. Its status is empty until a hook has fired.
	Outcome   outcome.Outcome `json:"outcome"`
	Client    proc.ID         `json:"client,omitzero"`
	Run       Run             `json:"run,omitzero"`
	UpdatedAt time.Time       `json:"updated_at,omitzero"`
	Ended     bool            `json:"ended,omitempty"`
	Blocks    int             `json:"blocks,omitempty"`
	Approvals int             `json:"approvals,omitempty"`
	Waits     []Request       `json:"waits,omitempty"`
	TmuxPane  string          `json:"tmux_pane,omitempty"`
	// OpenCalls are the tool calls that have begun and not ended.
	OpenCalls []string `json:"open_calls,omitempty"`
	// Arbitrated means that the arbiter has seen a request in this turn.
	Arbitrated bool `json:"arbitrated,omitempty"`
	// Reported is when the outcome came about.
	Reported Tick `json:"reported,omitzero"`

	// The latest ids, oldest first, tell a late or a repeated event from a new one.
	Sessions []string `json:"sessions,omitempty"`
	Prompts  []string `json:"prompts,omitempty"`
	Calls    []string `json:"calls,omitempty"`
	// Answered has the latest requests that took an answer from outside.
	Answered []string `json:"answered,omitempty"`

	Account Account `json:"account,omitzero"`
	// retired is the last run that lost the instance's name.
	retired *State
}

// Began returns when the run did. An older log does not say, and then it is the latest event.
func (s *State) Began() time.Time { return cmp.Or(s.Account.Began, s.UpdatedAt) }

// ID names the run, also one that hookgen did not start.
func (s *State) ID() string {
	if s.Run.ID != "" {
		return s.Run.ID
	}
	return digest(s.Outcome.Instance, strconv.FormatInt(s.Began().UnixNano(), 10))
}

// A Run is a launch by hookgen run.
type Run struct {
	ID       string  `json:"id"`
	Launcher proc.ID `json:"launcher"`
	// Print means -p, where nobody can answer a dialog.
	Print bool `json:"print,omitempty"`
	// Provisional means that the launcher can still change the status after the client's end.
	Provisional bool `json:"checks_env,omitempty"`
	// Withheld are the statuses that show as running, since a retry or a check may overturn them.
	Withheld []outcome.Status `json:"withheld,omitempty"`
	Closed   bool             `json:"closed,omitempty"`
	// Follows means that an earlier run had its name.
	Follows bool `json:"follows,omitempty"`
}

func (r Run) open() bool { return r.ID != "" && !r.Closed }

func (r Run) withholds(status outcome.Status) bool {
	return r.open() && slices.Contains(r.Withheld, status)
}

// Apply adds one event. It is the one place where events become statuses.
func (s *State) Apply(e Event) {
	resumes := e.Kind == hookkit.SessionStart && e.Detail == "resume"
	if resumedByHand := resumes && s.Run.Closed && e.Run.ID == s.Run.ID; resumedByHand {
		s.retire()
	}
	if e.Entry != nil && e.Entry.IsLeak() && !s.isForeign(e) {
		s.Account.Leaks = remember(s.Account.Leaks, e.Entry.Reason)
	}
	hasNoRun := e.Kind == Foreseen && s.UpdatedAt.IsZero() // the guard is alone
	if e.Kind == Noted || hasNoRun || s.isForeign(e) || s.isStale(e) {
		return
	}
	s.adopt(e)
	defer s.keepAccount(e, s.Outcome)
	s.trackCall(e)
	switch e.Kind {
	case Launched:
		s.Run, s.Outcome.CWD = e.Run, e.Report.CWD
		s.Outcome.SessionID, s.Outcome.Message = e.Report.SessionID, e.Report.Message
		s.Outcome.ResetsAt = e.Report.ResetsAt
	case Closed:
		s.Outcome, s.Run.Closed, s.Waits = e.Report, true, nil
	case hookkit.SessionStart:
		s.Sessions, s.Ended = remember(s.Sessions, e.Report.SessionID), false
		s.Outcome.SessionID, s.Outcome.TranscriptPath = e.Report.SessionID, e.Report.TranscriptPath
		if s.Outcome.Status == "" {
			s.report(e, outcome.Running, "")
		}
	case hookkit.UserPromptSubmit:
		s.Prompts, s.Ended, s.Arbitrated, s.Outcome.Denied = remember(s.Prompts, e.Report.PromptID), false, false, 0
		s.report(e, outcome.Running, "")
	case hookkit.Stop, hookkit.StopFailure:
		if !e.Subagent && !s.idlesAfterFailure(e) {
			s.report(e, e.Report.Status, e.Report.Message)
		}
	case hookkit.Interrupt:
		if !e.Subagent {
			s.report(e, outcome.Interrupted, "A person interrupted the turn.")
		}
	case hookkit.SessionEnd:
		s.end(e)
	case hookkit.Notification:
		s.notify(e)
	case Settled:
		s.settleRequest(e)
	default:
		s.applyToolEvent(e)
	}
}

// idlesAfterFailure reports whether a Stop only closes a turn that has gone wrong. Claude Code sends none then.
func (s *State) idlesAfterFailure(e Event) bool {
	wentWrong := s.Outcome.Error != "" || s.Outcome.Event == string(hookkit.Interrupt)
	isSameTurn := e.Report.PromptID == "" || e.Report.PromptID == s.Outcome.PromptID
	return e.Kind == hookkit.Stop && e.Report.Client != "" && wentWrong && isSameTurn
}

// fromAnother allows for a hook that outlives its client, and so cannot learn its start time.
func (e Event) fromAnother(client proc.ID) bool {
	sameStart := e.Client.Start == client.Start || e.Client.Start == ""
	isSame := e.Client.PID == client.PID && sameStart
	return e.Client.PID != 0 && client.PID != 0 && !isSame
}

// isForeign keeps a neighbour that uses the same name, or a nested client, out of a run's record.
func (s *State) isForeign(e Event) bool {
	isOfThisRun := e.Run.ID == s.Run.ID && !s.Run.Closed
	switch {
	case e.Kind == Launched:
		return false
	case e.Run.ID != "" && !isOfThisRun:
		return s.Run.ID != "" // a straggler, unless the record has been lost
	case s.Run.open():
		isNested := e.fromAnother(s.Client) && !s.Ended
		isOutsider := e.Run.ID == "" || isNested
		return isOutsider && !e.Succeeds
	}
	return e.fromAnother(s.Client) && e.Kind == hookkit.SessionEnd
}

// isStale reports whether an event is a repeat, or belongs to a turn or a session that a later one has replaced.
func (s *State) isStale(e Event) bool {
	if e.Kind == Launched || e.Kind == Closed || e.fromAnother(s.Client) {
		return false
	}
	session, prompt := slices.Index(s.Sessions, e.Report.SessionID), slices.Index(s.Prompts, e.Report.PromptID)
	switch {
	case e.Kind == hookkit.SessionStart:
		return session >= 0 && e.Detail != "resume"
	case e.Kind == hookkit.UserPromptSubmit:
		return prompt >= 0
	case prompt >= 0 && prompt < len(s.Prompts)-1 && !e.Subagent && e.Kind != hookkit.SessionEnd:
		return true
	}
	return session >= 0 && session < len(s.Sessions)-1
}

// adopt starts afresh when another process has taken the instance's name.
func (s *State) adopt(e Event) {
	restarted := e.Kind == hookkit.SessionStart && e.Detail == "startup" && len(s.Sessions) > 0
	followsARun := s.Run.ID != "" && e.Run.ID != s.Run.ID
	if e.Kind == Launched || followsARun || e.fromAnother(s.Client) || restarted {
		if before := *s; e.Run.ID == before.Run.ID && e.Run.ID != "" {
			s.reset()
			s.Run, s.Blocks, s.Approvals = before.Run, before.Blocks, before.Approvals
			s.Account = before.Account
		} else {
			s.retire()
		}
	}
	s.Client, s.UpdatedAt = cmp.Or(s.Client, e.Client), e.Time
	s.TmuxPane = cmp.Or(e.TmuxPane, s.TmuxPane)
}

func (s *State) reset() {
	*s = State{Outcome: outcome.Outcome{Instance: s.Outcome.Instance}, retired: s.retired}
}

// retire starts afresh, and keeps the run that has lost the instance's name.
func (s *State) retire() {
	past := *s
	if s.reset(); !past.UpdatedAt.IsZero() {
		past.Ended, past.Waits, past.retired = true, nil, nil
		s.retired = &past
	}
}

// report sets the turn's status, which ends every wait but the held ones of subagents, which outlive a turn.
func (s *State) report(e Event, status outcome.Status, message string) {
	report := e.Report
	report.Status, report.Message, report.Instance = status, message, s.Outcome.Instance
	report.PromptID = cmp.Or(report.PromptID, s.Outcome.PromptID)
	if report.PromptID == s.Outcome.PromptID || s.Outcome.PromptID == "" {
		report.Denied = s.Outcome.Denied
	}
	s.Outcome, s.Reported = report, e.Tick
	s.Waits = slices.DeleteFunc(slices.Clone(s.Waits), func(wait Request) bool { return !wait.Subagent })
}

func (s *State) end(e Event) {
	s.Ended, s.Waits = e.Detail != "clear" && e.Detail != "resume", nil
	isOther := e.Report.Client != ""
	isIdleSwitch := !s.Ended && s.Outcome.PromptID == "" // /clear or /resume before any prompt
	isInTurn := s.Outcome.Status == outcome.Running && !isIdleSwitch
	switch {
	case e.Detail == died:
		if s.Outcome.Status.Unfinished() { // a hook may have outlived the client, and said more
			s.Run.Withheld = nil
			s.report(e, outcome.Interrupted, diedMessage)
		}
	case isOther && e.Detail == "error" && s.Outcome.Error == "":
		e.Report.Error = "unknown"
		s.report(e, outcome.Failed, "The session ended with an error.")
	case s.Outcome.Status == outcome.Background:
		s.report(e, outcome.Completed, s.Outcome.Message)
	case isInTurn, isOther && s.Outcome.Status == "":
		s.report(e, outcome.Interrupted, "The session ended with no Stop.")
	}
}

func remember(ids []string, id string) []string {
	const kept = 16
	if id == "" {
		return ids
	}
	ids = append(forget(ids, id), id)
	return ids[max(0, len(ids)-kept):]
}

func forget(ids []string, id string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(known string) bool { return known == id })
}

// trackCall keeps the tool calls that have begun and not ended. Only a run that watches for stalls records beginnings.
func (s *State) trackCall(e Event) {
	switch e.Kind {
	case hookkit.PreToolUse:
		// The guard runs beside the recorder, and may be the first.
		if !slices.Contains(s.Calls, string(Blocked)+e.Subject+e.Call) {
			s.OpenCalls = remember(s.OpenCalls, e.Call)
		}
	case Blocked, hookkit.PostToolUse, hookkit.PostToolUseFailure, hookkit.PermissionDenied:
		s.OpenCalls = forget(s.OpenCalls, e.Call)
	case hookkit.Stop, hookkit.StopFailure, hookkit.Interrupt, hookkit.SessionStart:
		if !e.Subagent && e.Report.Status != outcome.Background && e.Detail != "compact" {
			s.OpenCalls = nil
		}
	}
}

// callID is empty for a subagent, which shows its life by its own calls.
func callID(tool hookkit.Tool) string {
	if tool.Name == "Agent" || tool.Name == "Task" {
		return ""
	}
	return cmp.Or(tool.UseID, tool.Name)
}
