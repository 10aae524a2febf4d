package events

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"example.com/hookkit/cmd/internal/history/concern"
	"example.com/hookkit/cmd/internal/history/report"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/hookkit/secret"
)

// patience is how long a command holds up the next one, and how long all that are left hold up the exit.
const patience = 3 * time.Second

// A Notifier starts a command for each event that it is given, in order. It never
// ends one: a slow command goes on beside the next, and after hookgen has exited.
type Notifier struct {
	command string
	// request is for the report from which an agent's end takes its concerns.
	request report.Request
	hurry   chan struct{}
}

// A notice is what the command gets.
type notice struct {
	store.Event
	NeedsPerson bool              `json:"needs_person,omitempty"`
	Concerns    []concern.Concern `json:"concerns,omitempty"`
}

func (n *Notifier) noticeOf(event store.Event) notice {
	const night = 24 * time.Hour // within which other runs count for an overlap
	told := notice{Event: event}
	if Ends(event) {
		request := n.request
		request.Name, request.Since = cmp.Or(event.Run, event.Instance), event.Time.Add(-night)
		if runs := report.Build(request).Runs; len(runs) > 0 {
			told.Concerns = runs[len(runs)-1].Concerns
		}
	}
	told.NeedsPerson = event.Status != string(outcome.Completed) || len(told.Concerns) > 0
	return told
}

// NewNotifier takes a command for sh. Soon after ctx has ended, the notifier waits for none any more.
func NewNotifier(ctx context.Context, command string, request report.Request) *Notifier {
	n := &Notifier{command, request, make(chan struct{})}
	context.AfterFunc(ctx, func() { time.AfterFunc(patience, func() { close(n.hurry) }) })
	return n
}

// Send runs the command with the event on its stdin. A failure is only a warning.
func (n *Notifier) Send(event store.Event) {
	done, err := n.start(event)
	if err != nil {
		n.request.Warn("warning: --notify could not be started: " + err.Error())
		return
	}
	select {
	case <-done:
	case <-n.hurry:
	case <-time.After(patience):
	}
}

// start gives the command files, since a pipe would break when hookgen exits, or keep hookgen's caller waiting.
func (n *Notifier) start(event store.Event) (<-chan struct{}, error) {
	input, err := namelessFile()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	output, err := namelessFile()
	if err != nil {
		return nil, err
	}
	argv := shell.Local().Argv(n.command)
	command := exec.CommandContext(context.Background(), argv[0], argv[1:]...)
	command.Stdin, command.Stdout, command.Stderr = input, output, output
	command.Env = append(os.Environ(), proc.Outsider())
	proc.EndWithChildren(command) // in a group of its own, Ctrl-C does not reach it
	encodeErr := json.NewEncoder(input).Encode(n.noticeOf(event))
	_, seekErr := input.Seek(0, io.SeekStart)
	if err = errors.Join(encodeErr, seekErr); err == nil {
		err = command.Start()
	}
	if err != nil {
		_ = output.Close()
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer output.Close()
		// A run that collects orphans may take the exit status first.
		if err := command.Wait(); err != nil && !errors.Is(err, syscall.ECHILD) {
			const read, shown = 4000, 400
			said, _ := io.ReadAll(io.NewSectionReader(output, 0, read))
			n.request.Warn(strings.TrimSpace(fmt.Sprintf("warning: --notify failed with %v for %s (%s). %s",
				err, event.Instance, event.Status, secret.Redact(string(said), shown))))
		}
	}()
	return done, nil
}
