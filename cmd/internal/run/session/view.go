package session

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit"
)

// unconfirmedWait is how long an abstention counts as waiting without the
// client's notification. Another hook may have answered it.
const unconfirmedWait = 20 * time.Second

// A View is how an instance stands at one moment.
type View struct {
	outcome.Outcome
	Request   *Request  `json:"request,omitempty"`
	Blocks    int       `json:"blocks"`
	Approvals int       `json:"approvals"`
	UpdatedAt time.Time `json:"updated_at,omitzero"`
	// Live means that its client or its launcher is still there.
	Live bool `json:"live"`
	// Final means that the status stays until there is a new prompt or run.
	Final bool `json:"final"`
	// Requests are all that need a person. Request is the first of them.
	Requests []Request `json:"requests,omitempty"`
	// PID is the client's, or the launcher's until a hook has named the client.
	PID      int    `json:"pid,omitempty"`
	TmuxPane string `json:"tmux_pane,omitempty"`
}

// Recorded returns the outcome as far as the events alone tell, for the outcome file.
func (s *State) Recorded() outcome.Outcome {
	recorded := s.Outcome
	if s.Run.withholds(recorded.Status) {
		recorded.Status = outcome.Running
	}
	isCertain := func(wait Request) bool {
		isHeldUnseen := wait.ID != "" && wait.Headless
		return wait.Confirmed || isHeldUnseen
	}
	if i := slices.IndexFunc(s.Waits, isCertain); i >= 0 {
		recorded.Status, recorded.Message = outcome.Waiting, s.Waits[i].Summary()
	}
	return recorded
}

// View adds what no event tells: the time, whether the processes live, and whether the client is busy.
func (s *State) View(now time.Time) View {
	v := s.clientView(now)
	v.PID, v.TmuxPane = cmp.Or(s.Client.PID, s.Run.Launcher.PID), s.TmuxPane
	switch {
	case !s.Run.withholds(v.Status):
	case !s.Run.Launcher.Dead():
		v.Status, v.Final = outcome.Running, false
	case !v.Status.Transient():
		v.Status, v.Message, v.Final = outcome.Interrupted, "hookgen run ended before it had the outcome.", true
	}
	return v
}

func (s *State) clientView(now time.Time) View {
	v := View{Outcome: s.Outcome, Blocks: s.Blocks, Approvals: s.Approvals, UpdatedAt: s.UpdatedAt}
	v.Version, v.Status = outcome.Version, cmp.Or(v.Status, outcome.NotStarted)
	launcherLives := s.Run.open() && !s.Run.Launcher.Dead()
	// With no pid to go by, a client counts as there until its SessionEnd.
	mayBeThere := s.Client.PID != 0 || launcherLives || s.Run.ID == ""
	clientLives := s.Outcome.Status != "" && !s.Ended && !s.Run.Closed && !s.Client.Dead() && mayBeThere
	isSeen := clientLives && s.Client.PID != 0
	v.Live = launcherLives || isSeen
	if !clientLives {
		if v.Status.Unfinished() {
			v.Status, v.Message = outcome.Interrupted, diedMessage
		}
		v.Final = !launcherLives
		return v
	}

	client := s.ClientFile()
	if v.Requests = s.openRequests(client, now); len(v.Requests) > 0 {
		v.Status, v.Message, v.Request = outcome.Waiting, v.Requests[0].Summary(), &v.Requests[0]
		return v
	}
	// A Stop is not the last while another Stop hook may make the turn go on.
	if v.Event == string(hookkit.Stop) && client.Status == "busy" && !s.turnHasEnded() {
		v.Status = outcome.Running
	}
	mayBeOverturned := launcherLives && s.Run.Provisional
	v.Final = !v.Status.Unfinished() && !mayBeOverturned
	return v
}

// turnHasEnded covers a client that is busy only with its background work.
func (s *State) turnHasEnded() bool {
	if s.Outcome.Status != outcome.Background {
		return false
	}
	return s.Run.Print || transcript.TurnEndedSince(s.Outcome.TranscriptPath, s.Outcome.RecordedAt)
}

// Gone reports whether whoever held the instance's name has died.
func (s *State) Gone(sameRun bool) bool {
	if s.Run.open() && !sameRun {
		return s.Run.Launcher.Dead()
	}
	return s.Client.Dead()
}

// NeedsPerson reports whether the instance cannot go on without an answer.
func (v View) NeedsPerson() bool { return v.Request != nil }

// Active is Live, but also covers a turn in progress whose client's pid is not known.
func (v View) Active() bool { return v.Live || v.Status.Unfinished() }

// ByUrgency puts first those that need a person, by how long they have waited, and then the newest.
func ByUrgency(a, b View) int {
	switch {
	case a.NeedsPerson() && b.NeedsPerson():
		return cmp.Or(a.Request.Since.Compare(b.Request.Since), cmp.Compare(a.Instance, b.Instance))
	case a.NeedsPerson():
		return -1
	case b.NeedsPerson():
		return 1
	}
	return cmp.Or(b.UpdatedAt.Compare(a.UpdatedAt), cmp.Compare(a.Instance, b.Instance))
}

// PollInterval is how often a waiting command looks at a log.
const PollInterval = 50 * time.Millisecond

// A Settler tells when an instance that it is shown again and again has come to rest.
type Settler struct {
	// IgnoreBackground takes a turn that ended with background work for completed.
	IgnoreBackground bool

	last  time.Time // of the outcome that was final at the last look
	since time.Time
}

// Settle returns the view, and whether it is final. A live client must stay so
// for a moment, since finished background work starts a new turn at once.
func (s *Settler) Settle(view View) (View, bool) {
	const moment = 200 * time.Millisecond
	if view.Status == outcome.Background && s.IgnoreBackground {
		view.Status, view.Final = outcome.Completed, true
	}
	if !view.Final || s.since.IsZero() || !view.RecordedAt.Equal(s.last) {
		s.last, s.since = view.RecordedAt, time.Now()
	}
	isAtRest := !view.Live || time.Since(s.since) >= moment
	return view, view.Final && isAtRest
}

const (
	// died is the Detail of a SessionEnd that no hook reported.
	died        = "died"
	diedMessage = "The process ended with no Stop."
)

// RecordDeaths ends the turn of each client that was killed with no hookgen run left to tell of it.
func RecordDeaths(dir state.Dir) (err error) {
	states, _ := All(dir) // hookgen status names the logs that cannot be read
	for i := range states {
		s := &states[i]
		if !s.Outcome.Status.Unfinished() || s.Ended || !s.Client.Dead() {
			continue
		}
		if view := s.View(time.Now()); !view.Live {
			// It keeps the time of the last sign of life, or the run would seem to have lasted until now.
			end := Event{
				Kind: hookkit.SessionEnd, Detail: died, Time: s.UpdatedAt,
				Report: s.Outcome, Client: s.Client, Run: Run{ID: s.Run.ID},
			}
			err = errors.Join(err, Log{dir, view.Instance}.Append(end))
		}
	}
	return err
}
