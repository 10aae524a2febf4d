package answer

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/hookkit/host/proc"
)

// longestHidden is how long a request is held while that keeps its dialog off the screen,
// as it does for a background subagent.
const longestHidden = 10 * time.Second

// An Ending is how a hold came to its end.
type Ending int

// The endings.
const (
	// Dropped leaves the request to the client, which may have a dialog for it.
	Dropped Ending = iota
	// Overtaken means that a person has answered the dialog.
	Overtaken
	Answered
	Granted
	TimedOut
)

// A Hold keeps one request open for an answer.
type Hold struct {
	Log session.Log
	// Abstention is the event that carries the request.
	Abstention session.Event
	Patience   time.Duration
	// OnRecord is called once the request can be answered.
	OnRecord func()
	// IsGranted reports whether the arbiter would approve the request by now.
	IsGranted func() bool

	sawDialog bool
}

// NewID returns an id for a request.
func NewID() string { return fmt.Sprintf("%012x", rand.Uint64()>>16) }

// Wait puts the request on record and waits for whatever ends it first. With Answered, the answer fits the request.
func (h *Hold) Wait(ctx context.Context) (Ending, Answer) {
	request := h.Abstention.Request
	request.ID, request.Holder = NewID(), proc.Identify(os.Getpid())
	h.Abstention.Key += request.ID
	slot := slotOf(h.Log.Dir, request.ID)
	if slot.open() != nil {
		return Dropped, Answer{}
	}
	_ = h.Log.Append(h.Abstention) // a request that is not on record is dropped at the first look
	h.OnRecord()
	ending := h.watch(ctx, slot)
	answer, filled := slot.close()
	switch stillOpen := ending != Dropped && ending != Overtaken; {
	case stillOpen && filled && answer.Fits(*request) == nil:
		return Answered, answer
	case ending == Answered:
		return Dropped, Answer{}
	}
	return ending, Answer{}
}

func (h *Hold) watch(ctx context.Context, slot slot) Ending {
	for start := time.Now(); ctx.Err() == nil; time.Sleep(2 * session.PollInterval) {
		state, _ := h.Log.Read()
		i := slices.IndexFunc(state.Waits, func(wait session.Request) bool {
			return wait.ID == h.Abstention.Request.ID
		})
		if i < 0 || state.Gone(h.Abstention.Client.PID != 0) {
			break
		}
		wait, client := state.Waits[i], state.ClientFile()
		h.sawDialog = h.sawDialog || client.Status == "waiting"
		dialogClosed := !wait.Headless && h.sawDialog && client.Status == "busy" && client.StatusUpdatedAt > 0
		isHidden := wait.Subagent && !wait.Headless && client.Status != "waiting"
		switch {
		case dialogClosed && wait.Subagent:
			return Dropped // the dialog may have been another's, with this one still to come
		case dialogClosed || wait.AnsweredAt(client):
			return Overtaken
		case slot.isFilled():
			return Answered
		case h.IsGranted():
			return Granted
		case time.Since(start) >= h.Patience:
			return TimedOut
		case isHidden && time.Since(start) >= longestHidden:
			return Dropped
		}
	}
	return Dropped
}

// longestHold bounds a hold, since the client needs a timeout for every hook.
const longestHold = 7 * 24 * time.Hour

// Prompting says what becomes of a request that the arbiter does not approve. The zero value leaves it to the client.
type Prompting struct {
	mode    string
	timeout time.Duration
}

// SetMode takes the value of --on-prompt.
func (p *Prompting) SetMode(mode string) error {
	if mode != "wait" && mode != "deny" {
		return fmt.Errorf("--on-prompt is wait or deny, not %q", mode)
	}
	p.mode = mode
	return nil
}

// SetTimeout takes the value of --prompt-timeout.
func (p *Prompting) SetTimeout(text string) error {
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 || timeout > longestHold {
		return fmt.Errorf("--prompt-timeout is more than 0s and at most 7 days, not %s", text)
	}
	p.timeout = timeout
	return nil
}

// IsSet reports whether either flag was given.
func (p Prompting) IsSet() bool { return p != Prompting{} }

// Patience returns how long a request is held before it is refused.
func (p Prompting) Patience() time.Duration {
	if p.mode == "wait" {
		return cmp.Or(p.timeout, longestHold)
	}
	return p.timeout
}

// Args returns the arbiter's flags.
func (p Prompting) Args() []string {
	switch {
	case p.timeout > 0:
		return []string{"--on-prompt", cmp.Or(p.mode, "wait"), "--prompt-timeout", p.timeout.String()}
	case p.mode != "":
		return []string{"--on-prompt", p.mode}
	}
	return nil
}
