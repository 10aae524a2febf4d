package session

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/history/redact"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/hookkit"
)

// An Account is what adds up over all the turns and attempts of a run, or of a client that no run started.
type Account struct {
	Began    time.Time `json:"began,omitzero"`
	Task     string    `json:"task,omitempty"`
	Attempts int       `json:"attempts,omitempty"`
	Refusals int       `json:"refusals,omitempty"`
	Answers  int       `json:"answers,omitempty"`
	// Midway means that its first event was not a start.
	Midway bool `json:"midway,omitempty"`
	// Transcripts has one for each session, since /clear starts another.
	Transcripts []transcript.Part `json:"transcripts,omitempty"`
	// Phases lose the shortest when there are many. Waited and Limited add up all but the last, lost ones too.
	Phases  []Phase       `json:"phases,omitempty"`
	Waited  time.Duration `json:"waited,omitempty"`
	Limited time.Duration `json:"limited,omitempty"`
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
	return redact.Text(strings.TrimSpace(line), longest)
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
	if part := (transcript.Part{Path: e.Report.TranscriptPath}); part.Path != "" && !e.Subagent {
		if goesOn := e.Detail == "resume" || e.Detail == "fork"; goesOn && e.Kind == hookkit.SessionStart {
			part.From = e.Time
		}
		a.addTranscript(part)
	}
	a.Enter(s.phaseAfter(e))
}

func (a *Account) addTranscript(part transcript.Part) {
	if !slices.ContainsFunc(a.Transcripts, func(known transcript.Part) bool { return known.Path == part.Path }) {
		a.Transcripts = append(slices.Clip(a.Transcripts), part)
	}
}

func (a *Account) followedBy(later Account) Account {
	sum := *a
	sum.Task, sum.Refusals, sum.Answers = cmp.Or(a.Task, later.Task), a.Refusals+later.Refusals, a.Answers+later.Answers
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
