package session

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/secret"
)

// An Account is what adds up over all the turns and attempts of a run, or of a client that no run started.
type Account struct {
	Began    time.Time `json:"began,omitzero"`
	Task     string    `json:"task,omitempty"`
	Attempts int       `json:"attempts,omitempty"`
	Refusals int       `json:"refusals,omitempty"`
	Answers  int       `json:"answers,omitempty"`
	// Refused says what was blocked or refused, while no call has gone through since.
	Refused string   `json:"refused,omitempty"`
	Outside []Action `json:"outside,omitempty"`
	// Leaks are the latest notices of a secret that could not be masked.
	Leaks []string `json:"leaks,omitempty"`
	// Midway means that its first event was not a start.
	Midway bool `json:"midway,omitempty"`
	// Transcripts has one for each session, since /clear starts another.
	Transcripts []transcript.Part `json:"transcripts,omitempty"`
	// Phases lose the shortest when there are many. Waited and Limited add up all but the last, lost ones too.
	Phases  []Phase       `json:"phases,omitempty"`
	Waited  time.Duration `json:"waited,omitempty"`
	Limited time.Duration `json:"limited,omitempty"`
}

// An Action is what a call does beyond this machine, as the guard foresaw it.
type Action struct {
	Time time.Time `json:"time"`
	// Kind is push, propose, publish, deploy or change, and Target the branch or host, if it is known.
	Kind    string `json:"kind"`
	Command string `json:"command"`
	Target  string `json:"target"`
	// Own means that it is a proposal, or a push to the run's own branch.
	Own bool `json:"own"`
	// Failed means that its call ended with an error, which may have come after it.
	Failed bool `json:"failed"`
	// Subject is its call's, and Ran means that the call was approved or has ended.
	Subject string `json:"subject,omitempty"`
	Ran     bool   `json:"ran,omitempty"`
}

func (a Action) String() string {
	text := map[string]string{
		"push": "pushed", "propose": "proposed its work", "publish": "published", "deploy": "deployed",
	}[a.Kind]
	switch {
	case a.Kind == "change":
		text = "changed something on " + cmp.Or(a.Target, "another host")
	case a.Target != "":
		text += " to " + a.Target
	}
	if a.Failed {
		text += ", or tried to in a call that failed"
	}
	return text + ": " + a.Command
}

// An Activity is what a run was doing.
type Activity string

// The activities.
const (
	Working     Activity = "working"
	Waiting     Activity = "waiting"
	RateLimited Activity = "rate_limited"
	Ended       Activity = "ended"
)

// A Phase lasts until the next one.
type Phase struct {
	Activity Activity  `json:"is"`
	From     time.Time `json:"from"`
}

func firstLine(prompt string) string {
	const longest = 200
	line, _, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
	return secret.Redact(strings.TrimSpace(line), longest)
}

// keepAccount follows an event that has been applied. The outcome was the given one before it.
func (s *State) keepAccount(e Event, before outcome.Outcome) {
	a := &s.Account
	if a.Began.IsZero() {
		a.Began, a.Midway = e.Time, e.Kind != Launched && e.Kind != hookkit.SessionStart
	}
	a.Task = cmp.Or(a.Task, e.Task)
	if before.Status == "" && s.Outcome.Status != "" && e.Kind != Closed {
		a.Attempts++
	}
	if e.Kind == Abstained || e.Kind == Settled || e.Kind == hookkit.PermissionDenied {
		a.Refusals += max(0, s.Outcome.Denied-before.Denied)
	}
	if e.isAnswer() {
		a.Answers++
	}
	// A run's own events have the refusals of all its attempts.
	if e.Kind != Launched && e.Kind != Closed {
		a.followCall(e, s.Outcome.Denied > before.Denied)
	}
	if part := (transcript.Part{Path: e.Report.TranscriptPath}); part.Path != "" && !e.Subagent {
		if goesOn := e.Detail == "resume" || e.Detail == "fork"; goesOn && e.Kind == hookkit.SessionStart {
			part.From = e.Time
		}
		a.addTranscript(part)
	}
	a.Enter(s.phaseAfter(e))
}

// followCall keeps the last refusal, and what calls have done outside.
func (a *Account) followCall(e Event, isRefusal bool) {
	const mostActions, longest = 32, 200
	hasEnded := e.Kind == hookkit.PostToolUse || e.Kind == hookkit.PostToolUseFailure
	isApproved := e.Kind == Approved || e.Kind == Settled && (e.Detail == ByAllow || e.Detail == ByGrant)
	switch {
	case isRefusal:
		entry := cmp.Or(e.Entry, &journal.Record{})
		if a.Refused = "a refusal"; e.Kind == Blocked {
			a.Refused = strings.TrimSuffix("a block by "+entry.Rule, " by ")
		}
		if entry.Command != "" {
			a.Refused += ": " + secret.Redact(entry.Command, longest)
		}
	case e.Kind == hookkit.UserPromptSubmit:
		a.Refused = ""
	case e.Action != nil:
		action := *e.Action
		isDone := func(known Action) bool {
			return known.Command == action.Command && known.Target == action.Target && known.Ran && !known.Failed
		}
		if action.Time, action.Subject = e.Time, e.Subject; !slices.ContainsFunc(a.Outside, isDone) {
			a.Outside = append(slices.Clip(a.Outside), action)
		}
		if len(a.Outside) > mostActions {
			least := slices.IndexFunc(a.Outside, func(known Action) bool { return known.Own || !known.Ran })
			a.Outside = slices.Delete(a.Outside, least, least+1) // at worst the new one
		}
	case hasEnded, isApproved:
		a.Refused, a.Outside = "", slices.Clone(a.Outside)
		for i := range a.Outside {
			if action := &a.Outside[i]; action.Subject != "" && action.Subject == e.Subject {
				if action.Ran = true; hasEnded {
					action.Subject, action.Failed = "", e.Kind == hookkit.PostToolUseFailure
				}
			}
		}
	}
}

func (a *Account) addTranscript(part transcript.Part) {
	if !slices.ContainsFunc(a.Transcripts, func(known transcript.Part) bool { return known.Path == part.Path }) {
		a.Transcripts = append(slices.Clip(a.Transcripts), part)
	}
}

// FollowedBy adds up two pieces of one run.
func (a *Account) FollowedBy(later Account) Account {
	sum := *a
	sum.Task, sum.Refusals, sum.Answers = cmp.Or(a.Task, later.Task), a.Refusals+later.Refusals, a.Answers+later.Answers
	sum.Refused, sum.Outside = later.Refused, slices.Concat(a.Outside, later.Outside)
	sum.Leaks = slices.Concat(a.Leaks, later.Leaks)
	for _, part := range later.Transcripts {
		sum.addTranscript(part)
	}
	for _, phase := range later.Phases {
		sum.Enter(phase)
	}
	return sum
}

func (s *State) phaseAfter(e Event) Phase {
	phase, status := Phase{Ended, e.Time}, s.Outcome.Status
	wait := slices.IndexFunc(s.Waits, func(wait Request) bool { return wait.Confirmed || wait.ID != "" })
	isPause := e.Kind == Launched && e.Report.Status == outcome.Running
	awaitsLimit := e.Report.Error != "" || e.Report.Attempts == 0
	needsNoPrompt := s.Run.Print || s.Ended
	switch {
	case s.Run.Closed, s.Ended && !s.Run.open():
	case wait >= 0:
		phase = Phase{Waiting, s.Waits[wait].Since}
	case status.Transient(), isPause && awaitsLimit:
		phase.Activity = RateLimited
	case status == "", status.Unfinished(), s.Run.open() && needsNoPrompt:
		phase.Activity = Working
	}
	return phase
}

// Enter ends the last phase, unless the activity stays the same.
func (a *Account) Enter(next Phase) {
	const mostPhases = 32 // every hook of the recorder reads them
	if len(a.Phases) > 0 {
		last := a.Phases[len(a.Phases)-1]
		if last.Activity == next.Activity {
			return
		}
		if next.From.Before(last.From) {
			next.From = last.From
		}
		switch last.Activity {
		case Waiting:
			a.Waited += next.From.Sub(last.From)
		case RateLimited:
			a.Limited += next.From.Sub(last.From)
		case Working, Ended:
		}
	}
	if a.Phases = append(slices.Clip(a.Phases), next); len(a.Phases) > mostPhases {
		a.dropShortestPhase()
	}
}

func (a *Account) dropShortestPhase() {
	length := func(i int) time.Duration { return a.Phases[i+1].From.Sub(a.Phases[i].From) }
	shortest := 1
	for i := 2; i < len(a.Phases)-2; i++ {
		if length(i) < length(shortest) {
			shortest = i
		}
	}
	a.Phases = slices.CompactFunc(slices.Delete(a.Phases, shortest, shortest+1),
		func(one, other Phase) bool { return one.Activity == other.Activity })
}
