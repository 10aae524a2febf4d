package answer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/versioned"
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

const (
	version    = 1
	answerFile = "answer.json"
)

type stored struct {
	Version int `json:"version"`
	Answer
}

// A slot is a folder that exists while a request is held, and takes one answer.
type slot string

func slotOf(dir state.Dir, id string) slot { return slot(dir.Path("requests", filepath.Base(id))) }

func (s slot) open() error { return os.MkdirAll(string(s), 0o700) }

// fill links a whole file into place, which fails when there is an answer already or the slot is closed.
func (s slot) fill(answer Answer) error {
	draft := string(s) + "." + NewID()
	if err := versioned.Write(draft, version, stored{version, answer}); err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft) }()
	err := os.Link(draft, filepath.Join(string(s), answerFile))
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return ErrTooLate
	}
	return err
}

func (s slot) isFilled() bool {
	_, err := os.Lstat(filepath.Join(string(s), answerFile))
	return err == nil
}

// close moves the slot away before it looks inside, so that no answer comes after the look.
func (s slot) close() (answer Answer, filled bool) {
	closed := string(s) + ".closed"
	_ = os.Rename(string(s), closed)
	content, err := versioned.Read[stored](filepath.Join(closed, answerFile), version)
	_ = os.RemoveAll(closed)
	return content.Answer, err == nil
}
