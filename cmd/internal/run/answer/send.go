package answer

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/run/session"
)

// The errors for an answer that has no request to go to.
var (
	ErrNothingPending = errors.New("nothing is pending")
	ErrTooLate        = errors.New("the request has been answered or has ended meanwhile")
)

// Pending returns the held request with an id. With no id it returns the oldest, which is the one that status shows.
func Pending(log session.Log, id string) (session.Request, error) {
	state, err := log.Read()
	if err != nil {
		return session.Request{}, err
	}
	view := state.View(time.Now())
	for _, request := range view.Requests {
		if request.ID != "" && (id == "" || id == request.ID) {
			return request, nil
		}
	}
	switch {
	case id != "":
		err = fmt.Errorf("%w for %s under the id %s", ErrNothingPending, log.Instance, id)
	case view.Request != nil:
		err = fmt.Errorf("%w for %s but a dialog in its own terminal; --on-prompt wait holds requests",
			ErrNothingPending, log.Instance)
	default:
		err = fmt.Errorf("%w for %s, which is %s", ErrNothingPending, log.Instance, view.Status)
	}
	return session.Request{}, err
}

// Send answers a pending request, and returns once the arbiter has taken the answer.
func Send(log session.Log, request session.Request, answer Answer) error {
	if err := answer.Fits(request); err != nil {
		return err
	}
	if err := slotOf(log.Dir, request.ID).fill(answer); err != nil {
		return err
	}
	const patience = 30 * time.Second
	for start := time.Now(); time.Since(start) < patience; time.Sleep(session.PollInterval) {
		holderIsGone := request.Holder.Dead()
		state, err := log.Read()
		switch {
		case err != nil || slices.Contains(state.Answered, request.ID):
			return err
		case holderIsGone:
			return ErrTooLate
		}
	}
	return fmt.Errorf("the answer is sent, but the arbiter (pid %d) has not taken it yet", request.Holder.PID)
}
