package answer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/versioned"
)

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
