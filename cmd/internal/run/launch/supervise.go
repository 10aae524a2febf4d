package launch

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/hookkit"
)

const (
	// killAfter is how long a child has to end by itself after SIGTERM.
	killAfter = 5 * time.Second
	// lateHook is how long a StopFailure hook may outlive the client.
	lateHook = 1500 * time.Millisecond
)

// Signals are passed on to the child.
var Signals = []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT}

// Limits say when to end the child. A zero duration is no limit.
type Limits struct {
	Timeout, StartTimeout        time.Duration
	ExitOnStop, IgnoreBackground bool
}

type supervisor struct {
	Limits
	record  *Record
	child   *exec.Cmd
	started time.Time
	settler session.Settler

	decided   *outcome.Outcome // why the supervisor ended the child, if it did
	endedAt   time.Time
	signalled bool
	// wasWorking means that the turn was not over when the child was last seen alive.
	wasWorking bool
}

// Supervise runs the client on this process's terminal, and returns the run's outcome.
func (r *Record) Supervise(argv []string, limits Limits, signals <-chan os.Signal) (outcome.Outcome, error) {
	s := supervisor{Limits: limits, record: r, child: exec.Command(argv[0], argv[1:]...), started: time.Now()}
	s.settler.IgnoreBackground = limits.IgnoreBackground
	s.child.Stdin, s.child.Stdout, s.child.Stderr = os.Stdin, os.Stdout, os.Stderr
	s.child.Env = append(os.Environ(), session.RunVariable+"="+r.Dir)
	if err := s.child.Start(); err != nil {
		return outcome.Outcome{}, err
	}
	exited := make(chan struct{})
	go func() {
		_ = s.child.Wait() // its ProcessState tells all
		close(exited)
	}()
	ticker := time.NewTicker(session.PollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-exited:
			return s.conclude(), nil
		case received := <-signals:
			s.look()
			s.signalled = true
			_ = s.child.Process.Signal(received)
		case <-ticker.C:
			s.look()
		}
	}
}

func (s *supervisor) look() {
	if s.decided != nil {
		if time.Since(s.endedAt) > killAfter {
			_ = s.child.Process.Kill()
		}
		return
	}
	state, _ := s.record.Log.Read()
	state.Run.Provisional = false // that check comes after the child's end
	view, elapsed := state.View(time.Now()), time.Since(s.started)
	if !state.Ended && !s.signalled && !state.Client.Dead() {
		s.wasWorking = view.Status.Unfinished()
	}
	final, settled := s.settler.Settle(view)
	switch {
	case s.ExitOnStop && settled && (!s.record.Run.Print || view.Status == outcome.Background):
		// Under -p the client ends by itself, once it has printed its answer.
		s.end(final.Outcome)
	case s.StartTimeout > 0 && elapsed > s.StartTimeout && view.Status == outcome.NotStarted:
		s.end(restate(view.Outcome, outcome.NotStarted, fmt.Sprintf("No hook fired within %v. A dialog may have been in the way; try hookgen doctor.", s.StartTimeout)))
	case s.Timeout > 0 && elapsed > s.Timeout:
		s.end(restate(view.Outcome, outcome.Timeout, fmt.Sprintf("The run was still going after %v.", s.Timeout)))
	}
}

func restate(o outcome.Outcome, status outcome.Status, message string) outcome.Outcome {
	o.Status, o.Message = status, message
	return o
}

func (s *supervisor) end(final outcome.Outcome) {
	s.decided, s.endedAt = &final, time.Now()
	if s.child.Process.Signal(syscall.SIGTERM) != nil {
		_ = s.child.Process.Kill()
	}
}

func (s *supervisor) conclude() outcome.Outcome {
	if s.decided != nil {
		return *s.decided
	}
	const signalBase = 128
	exit, last := s.child.ProcessState, s.record.view().Outcome
	signalled := s.signalled || !exit.Exited() || exit.ExitCode() > signalBase
	if unexplained := last.Status == outcome.Interrupted || last.Status.Unfinished(); unexplained && exit.ExitCode() == 1 && !signalled {
		last = s.awaitFailure()
	}
	switch {
	case last.Status == outcome.NotStarted:
		return restate(last, outcome.NotStarted, fmt.Sprintf("No hook fired, and the client ended with %v.", exit))
	case last.Status.Unfinished():
		return restate(last, outcome.Interrupted, fmt.Sprintf("The client ended with %v, and no Stop.", exit))
	case last.Status == outcome.Completed && signalled && (s.wasWorking || last.Event == string(hookkit.SessionEnd)):
		return restate(last, outcome.Interrupted, "A signal ended the client while work was still going on.")
	}
	return last
}

// awaitFailure looks for the API error behind an exit code of 1. The client does
// not wait for StopFailure hooks, and on a busy machine it can end one before it has started.
func (s *supervisor) awaitFailure() outcome.Outcome {
	for deadline := time.Now().Add(lateHook); ; time.Sleep(session.PollInterval) {
		last := s.record.view().Outcome
		if last.Event == string(hookkit.StopFailure) {
			return last
		}
		if kind, message, found := transcript.LastError(last.TranscriptPath, s.started); found {
			failure := outcome.Of(&hookkit.Event{Name: hookkit.StopFailure, Error: kind, LastAssistantMessage: message}, time.Now())
			last.Event, last.Error, last.ResetsAt = failure.Event, failure.Error, failure.ResetsAt
			return restate(last, failure.Status, failure.Message)
		}
		if time.Now().After(deadline) {
			return last
		}
	}
}
