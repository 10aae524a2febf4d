package session

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/hookkit/secret"
)

// PlanTool asks a person to approve a plan.
const PlanTool = "ExitPlanMode"

const longestText, longestPlan = 2000, 20000

// A Request is what a person is being asked.
type Request struct {
	// ID is set while the arbiter holds the request open for an answer.
	ID      string `json:"id,omitempty"`
	Tool    string `json:"tool,omitempty"`
	Command string `json:"command,omitempty"`
	// Reason is why the arbiter left it.
	Reason    string     `json:"reason,omitempty"`
	Questions []Question `json:"questions,omitempty"`
	Plan      string     `json:"plan,omitempty"`
	Since     time.Time  `json:"since"`
	// Confirmed means that the client has said that a dialog is showing.
	Confirmed bool   `json:"confirmed"`
	Subject   string `json:"subject,omitempty"`

	// The rest is set only for a request that was held. Holder is the arbiter's process.
	Holder proc.ID `json:"holder,omitzero"`
	// Headless means that there is no dialog for it.
	Headless bool `json:"headless,omitempty"`
	Subagent bool `json:"subagent,omitempty"`
	// BlockedBy is the guard's rule that keeps it from being allowed.
	BlockedBy string `json:"blocked_by,omitempty"`
}

// A Question is one of those that AskUserQuestion puts.
type Question struct {
	Question    string   `json:"question"`
	Header      string   `json:"header,omitempty"`
	Options     []Option `json:"options"`
	MultiSelect bool     `json:"multi_select,omitempty"`
}

// An Option is one answer to a question.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description"`
}

// NewRequest describes a tool call that the arbiter has left to a person.
func NewRequest(tool hookkit.Tool, subject, reason string) *Request {
	request := &Request{Tool: tool.Name, Command: secret.Redact(subject, longestText)}
	request.Reason = secret.RedactAbout(subject, reason, longestText)
	switch tool.Name {
	case PlanTool:
		request.Plan = secret.Redact(gjson.Get(tool.Input, "plan").Str, longestPlan)
	case "AskUserQuestion":
		request.Command = ""
		request.Questions = Questions(tool, func(text string) string { return secret.Redact(text, longestText) })
	}
	return request
}

// Questions returns those of a call of AskUserQuestion, with each text passed through clean.
func Questions(tool hookkit.Tool, clean func(string) string) (questions []Question) {
	text := func(object gjson.Result, name string) string { return clean(object.Get(name).Str) }
	for _, asked := range gjson.Get(tool.Input, "questions").Array() {
		question := Question{Question: text(asked, "question"), Header: text(asked, "header")}
		question.MultiSelect = asked.Get("multiSelect").Bool()
		for _, option := range asked.Get("options").Array() {
			question.Options = append(question.Options, Option{text(option, "label"), text(option, "description")})
		}
		questions = append(questions, question)
	}
	return questions
}

// Summary returns the request in one line.
func (r Request) Summary() string {
	if len(r.Questions) > 0 {
		return r.Questions[0].Question
	}
	heading, _, _ := strings.Cut(strings.TrimSpace(r.Plan), "\n")
	return cmp.Or(heading, r.Command, r.Tool, r.Reason)
}

func (s *State) applyToolEvent(e Event) {
	isNewCall := e.Kind == Approved || e.Kind == Abstained || e.Kind == Blocked
	isEnd := e.Kind == hookkit.PostToolUse || e.Kind == hookkit.PostToolUseFailure || e.Kind == hookkit.PermissionDenied
	if !isNewCall && !isEnd {
		return
	}
	isRepeat := slices.Contains(s.Calls, e.Key)
	if s.Calls = remember(s.Calls, e.Key); isRepeat {
		return
	}
	// Work after a Stop means that another Stop hook has made the turn go on.
	afterStop := s.Outcome.Event == string(hookkit.Stop) && e.follows(s.Reported, s.Outcome.RecordedAt)
	if goesOn := afterStop && !e.Subagent && !s.Ended; goesOn || s.Outcome.Status == "" {
		s.report(e, outcome.Running, "")
	}
	// A held request is not ended by another one like it, only by its tool's end.
	s.Waits = slices.DeleteFunc(slices.Clone(s.Waits), func(wait Request) bool {
		if wait.Subject == e.Subject && wait.Subject != "" {
			return wait.ID == "" || isEnd
		}
		return wait.Subject == ""
	})
	switch e.Kind {
	case Approved:
		s.Approvals, s.Arbitrated = s.Approvals+1, true
	case Abstained:
		s.abstain(e)
	case Blocked:
		s.Blocks++
		s.Outcome.Denied++
	case hookkit.PermissionDenied:
		s.Outcome.Denied++
	default:
		// A request has no id, so the same one again is new once its tool has ended.
		s.Calls = forget(forget(s.Calls, string(Approved)+e.Subject), string(Abstained)+e.Subject)
	}
}

func (s *State) abstain(e Event) {
	const mostWaits = 32
	s.Arbitrated = true
	isHeld := e.Request != nil && e.Request.ID != ""
	if hasDialog := e.Request != nil && !s.Run.Print; !isHeld && !hasDialog {
		s.Outcome.Denied++
		return
	}
	wait := *e.Request
	wait.Since, wait.Subject = e.Time, e.Subject
	if wait.ID != "" {
		wait.Headless, wait.Subagent = wait.Headless || s.Run.Print, e.Subagent
	}
	s.Waits = append(s.Waits[max(0, len(s.Waits)-mostWaits):], wait)
}

func (s *State) notify(e Event) {
	if s.Outcome.Status == "" && e.Report.Client != "" && e.Detail == "permission_prompt" {
		s.report(e, outcome.Running, "") // not every client tells of a session's start
	}
	running := s.Outcome.Status == outcome.Running
	switch {
	case e.Detail == "idle_prompt" && running && s.Outcome.PromptID != "" && len(s.Waits) == 0:
		// An older client has no Interrupt event.
		s.report(e, outcome.Interrupted, "The client went idle with no Stop.")
	case e.Detail == "permission_prompt" && len(s.Waits) > 0:
		s.Waits = slices.Clone(s.Waits)
		for i := range s.Waits {
			s.Waits[i].Confirmed = true
		}
	case e.Detail == "permission_prompt" && !s.Arbitrated,
		e.Detail == "agent_needs_input", e.Detail == "elicitation_dialog":
		if running && len(s.Waits) == 0 && !s.Run.Print {
			s.Waits = []Request{{Reason: e.Report.Message, Since: e.Time, Confirmed: true}}
		}
	}
}

// How a held request was settled. It is the Detail of a Settled event, whose Key is the request's id.
const (
	ByAllow   = "allow"
	ByDeny    = "deny"
	ByGrant   = "grant"
	ByTimeout = "timeout"
	ByDialog  = "dialog"
	// ByLeaving hands it back to the client, which goes on showing its dialog if it has one.
	ByLeaving = "leaving"
)

func (s *State) settleRequest(e Event) {
	s.Waits = slices.Clone(s.Waits)
	if i := slices.IndexFunc(s.Waits, func(wait Request) bool { return wait.ID == e.Key }); i >= 0 {
		if s.Waits[i].letGo(); e.Detail != ByLeaving || s.Waits[i].Headless {
			s.Waits = slices.Delete(s.Waits, i, i+1)
		}
	}
	switch e.Detail {
	case ByDeny, ByTimeout:
		s.Outcome.Denied++
	case ByGrant:
		s.Approvals++
	}
	if e.isAnswer() {
		s.Answered = remember(s.Answered, e.Key)
	}
}

// isAnswer reports whether a person has settled a held request from outside.
func (e Event) isAnswer() bool {
	return e.Kind == Settled && (e.Detail == ByAllow || e.Detail == ByDeny)
}

func (r *Request) letGo() { r.ID, r.Holder, r.Subagent = "", proc.ID{}, false }

// AnsweredAt reports whether the client has gone back to work since the request, as after a person's answer.
func (r Request) AnsweredAt(client ClientFile) bool {
	mayHaveNoDialog := r.Headless || r.Subagent
	changedSince := time.UnixMilli(client.StatusUpdatedAt).After(r.Since.Add(time.Second))
	return !mayHaveNoDialog && client.Status == "busy" && changedSince
}

// openRequests returns those that still need a person: the held ones, and then those with only a dialog.
func (s *State) openRequests(client ClientFile, now time.Time) []Request {
	var held, dialogs []Request
	for _, wait := range s.Waits {
		if wait.Holder.Dead() {
			wait.letGo()
		}
		mayBeShowing := wait.Confirmed || client.Status == "waiting" || now.Sub(wait.Since) < unconfirmedWait
		switch {
		case wait.AnsweredAt(client):
		case wait.ID != "":
			held = append(held, wait)
		case !wait.Headless && mayBeShowing:
			dialogs = append(dialogs, wait)
		}
	}
	return append(held, dialogs...)
}
