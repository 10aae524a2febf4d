package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/hookkit/userfile"
)

const (
	// killAfter is how long a child has to end by itself after SIGTERM.
	killAfter = 5 * time.Second
	// lateHook is how long a StopFailure hook may outlive the client.
	lateHook = 1500 * time.Millisecond
)

// Limits say when to end the child. A zero duration is no limit.
type Limits struct {
	Timeout, StartTimeout        time.Duration
	StallTimeout                 time.Duration
	ExitOnStop, IgnoreBackground bool
	// ExitOnError closes an interactive client after an error that a retry may get past.
	ExitOnError bool
	// Spent is how much of Timeout went by before this attempt.
	Spent time.Duration
}

type supervisor struct {
	Limits
	record  *Record
	child   *exec.Cmd
	started time.Time
	settler session.Settler
	stall   stallWatch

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
	s.child.Env = append(os.Environ(), r.family.Mark)
	shelter(s.child)
	if err := s.child.Start(); err != nil {
		return outcome.Outcome{}, err
	}
	relay := relay{client: s.child.Process}
	relay.open()
	defer relay.close()
	exited := make(chan struct{})
	go func() {
		_ = s.child.Wait() // its ProcessState tells all
		close(exited)
	}()
	ticker := time.NewTicker(session.PollInterval)
	defer ticker.Stop()
	sweep := time.NewTicker(time.Second)
	defer sweep.Stop()
	for {
		select {
		case <-exited:
			// A signal to the whole group may end the client before it is seen here.
			s.signalled = relay.close() || s.signalled
			r.signalled = s.signalled
			return s.conclude(), nil
		case received := <-signals:
			s.look()
			s.signalled = true
			if !r.toldToStop() { // look has ended the client then
				relay.pass(received)
			}
		case <-sweep.C:
			r.family.CollectOrphans(relay.children()...)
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
	logSize := s.record.Log.Size() // first, so that the state is never the older of the two
	state := s.record.state()
	view, elapsed := state.View(time.Now()), time.Since(s.started)
	if !state.Ended && !s.signalled && !state.Client.Dead() {
		s.wasWorking = view.Status.Unfinished()
	}
	final, settled := s.settler.Settle(view)
	switch {
	case s.record.toldToStop():
		s.end(stopped(view.Outcome))
	case s.ExitOnStop && settled && (!s.record.Run.Print || view.Status == outcome.Background):
		// Under -p the client ends by itself, once it has printed its answer.
		s.end(final.Outcome)
	case s.ExitOnError && settled && !s.record.Run.Print && view.Status.Transient():
		s.end(final.Outcome)
	case s.StartTimeout > 0 && elapsed > s.StartTimeout && view.Status == outcome.NotStarted:
		why := cmp.Or(s.record.obstacle, "A dialog may have been in the way; try hookgen doctor.")
		message := fmt.Sprintf("No hook fired within %v. %s", s.StartTimeout, why)
		s.end(restate(view.Outcome, outcome.NotStarted, message))
	case s.Timeout > 0 && s.Spent+elapsed > s.Timeout:
		s.end(s.timedOut(view, outcome.Deadline, fmt.Sprintf("The run was still going after %v.", s.Timeout)))
	case s.StallTimeout > 0 && s.stall.quietFor(state, view, logSize) > s.StallTimeout:
		s.end(s.timedOut(view, outcome.Stalled, fmt.Sprintf("Nothing happened for %v.", s.StallTimeout)))
	}
}

func restate(o outcome.Outcome, status outcome.Status, message string) outcome.Outcome {
	o.Status, o.Message = status, message
	return o
}

func (s *supervisor) end(final outcome.Outcome) {
	s.decided, s.endedAt = &final, time.Now()
	// On Windows the client gets no chance to end its children itself.
	if errors.Is(s.child.Process.Signal(syscall.SIGTERM), errors.ErrUnsupported) {
		s.record.family.End(killAfter)
		_ = s.child.Process.Kill()
	}
}

func (s *supervisor) conclude() outcome.Outcome {
	if s.decided != nil {
		return *s.decided
	}
	exit, last := s.child.ProcessState, s.record.view().Outcome
	cause := endingSignal(exit)
	// A client that could not print its answer has still done the work.
	unread := cause == syscall.SIGPIPE && last.Status == outcome.Completed && last.Event == string(hookkit.Stop)
	signalled := s.signalled || cause != 0 && !unread
	unexplained := last.Status == outcome.Interrupted || last.Status.Unfinished()
	if unexplained && exit.ExitCode() == 1 && !signalled {
		last = s.awaitFailure()
		reason, message := limitReached(s.child.Args, last.TranscriptPath, s.started)
		if reason != "" && last.Event != string(hookkit.StopFailure) {
			return cutShort(last, outcome.Interrupted, reason, message)
		}
	}
	final := s.judge(last, signalled)
	if signalled && (final.Status == outcome.Interrupted || final.Status == outcome.NotStarted) {
		final.Reason = outcome.Signal
	}
	return final
}

// endingSignal returns the signal that a process died of, or that it reports as shells do, or 0.
func endingSignal(exit *os.ProcessState) syscall.Signal {
	const signalBase = 128
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return status.Signal()
	}
	return syscall.Signal(max(0, exit.ExitCode()-signalBase))
}

func (s *supervisor) judge(last outcome.Outcome, signalled bool) outcome.Outcome {
	switch exit := s.child.ProcessState; {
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
			failure := outcome.Of(&hookkit.Event{
				Name: hookkit.StopFailure, Error: kind, LastAssistantMessage: message,
			}, time.Now())
			last.Event, last.Error, last.ResetsAt = failure.Event, failure.Error, failure.ResetsAt
			return restate(last, failure.Status, failure.Message)
		}
		if time.Now().After(deadline) {
			return last
		}
	}
}

func cutShort(o outcome.Outcome, status outcome.Status, reason outcome.Reason, message string) outcome.Outcome {
	o.Status, o.Reason, o.Message = status, reason, message
	return o
}

// timedOut keeps in the message what the run was waiting for.
func (s *supervisor) timedOut(view session.View, reason outcome.Reason, message string) outcome.Outcome {
	switch view.Status {
	case outcome.Waiting:
		message += " It was waiting for an answer to: " + view.Message
	case outcome.NotStarted:
		message += " No hook fired. " + s.record.obstacle
	}
	return cutShort(view.Outcome, outcome.Timeout, reason, strings.TrimSpace(message))
}

// limitReached tells which of the client's own limits, if any, made it exit 1 with no Stop. No hook says so.
func limitReached(argv []string, transcriptPath string, since time.Time) (outcome.Reason, string) {
	turns, _ := shell.LastValue(argv, "--max-turns")
	budget, _ := shell.LastValue(argv, "--max-budget-usd")
	dollars, _ := strconv.ParseFloat(budget, 64)
	cost, counted := transcript.Cost(transcriptPath)
	spent := counted && budget != "" && cost >= dollars
	// Where no transcript tells, the only limit that was set is the likely cause.
	onlyTurns, onlyBudget := turns != "" && budget == "", budget != "" && turns == ""
	switch {
	case transcript.ReachedMaxTurns(transcriptPath, since), !counted && onlyTurns:
		return outcome.MaxTurns, "The client reached its --max-turns."
	case spent, !counted && onlyBudget:
		return outcome.MaxBudget, "The client spent its --max-budget-usd."
	}
	return "", ""
}

// trustNote says why an interactive client will not start by itself in a folder, or is empty.
func trustNote(dir string) string {
	config, _ := userfile.Read(scope.StateFile(scope.OS{}), 64<<20)
	physical, _ := filepath.EvalSymlinks(dir)
	for folder, project := range gjson.GetBytes(config, "projects").Map() {
		if below, err := filepath.Rel(folder, physical); err == nil && filepath.IsLocal(below) &&
			project.Get("hasTrustDialogAccepted").Bool() {
			return ""
		}
	}
	return fmt.Sprintf("Claude Code does not trust %s yet, so its folder-trust dialog is probably in the way. "+
		"Start claude there once and accept it, or use -p.", dir)
}

// A stallWatch measures for how long a run has shown no sign of life.
type stallWatch struct {
	logSize, transcriptSize int64 // sizes and not times, since the clock may step
	working                 bool
	since                   time.Time
}

// quietFor is to be called at every look.
func (w *stallWatch) quietFor(state session.State, view session.View, logSize int64) time.Duration {
	transcriptSize := transcript.Size(view.TranscriptPath)
	changed := w.since.IsZero() || logSize != w.logSize || transcriptSize != w.transcriptSize
	if changed {
		w.logSize, w.transcriptSize = logSize, transcriptSize
		// A call that the client itself refuses fires no hook at its end.
		w.working = slices.ContainsFunc(state.OpenCalls, func(call string) bool {
			return !transcript.HasResult(view.TranscriptPath, call)
		})
	}
	if changed || w.working || view.Status == outcome.Background || awaitsPerson(view, state.Run.Print) {
		w.since = time.Now()
	}
	return time.Since(w.since)
}

func awaitsPerson(view session.View, headless bool) bool {
	switch {
	case view.Status == outcome.Waiting:
		return true
	case headless:
		return false
	case view.Status == outcome.NotStarted || view.Event == string(hookkit.SessionStart):
		return terminal.Is(os.Stdin) // a first dialog, or the empty prompt
	}
	return !view.Status.Unfinished() // between two turns
}
