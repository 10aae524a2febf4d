// Package launch runs Claude Code as a child, and works out how the run really ended.
package launch

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/hookkit/host/lock"
	"example.com/hookkit/hookkit/host/proc"
)

// A Record is a run's entry in its instance's log, from before the launch to after it.
type Record struct {
	Log session.Log
	Run session.Run
	// Dir is private to the run, and outlives it if there is a session to resume.
	Dir string
	// Result goes into the log as the run closes, for the report.
	Result json.RawMessage

	family proc.Family
	// previous is the outcome of the last run that had the name.
	previous outcome.Outcome
	// obstacle is what is known to keep the client from starting, if anything.
	obstacle string
	// signalled means that the launcher got a signal during the latest attempt.
	signalled bool
}

// NewRecord prepares a record without writing anything.
func NewRecord(log session.Log, run session.Run) *Record {
	run.ID, run.Launcher = strings.ToLower(rand.Text()[:12]), proc.Identify(os.Getpid())
	return recordOf(log, run)
}

func recordOf(log session.Log, run session.Run) *Record {
	dir := log.Dir.Path("launch", run.ID)
	return &Record{Log: log, Run: run, Dir: dir, family: proc.Family{Mark: session.RunVariable + "=" + dir}}
}

// Family returns the run's processes.
func (r *Record) Family() *proc.Family { return &r.family }

// SettingsPath returns where the run's settings file goes.
func (r *Record) SettingsPath() string { return filepath.Join(r.Dir, "settings.json") }

// Open takes the instance's name, so that no earlier outcome stands for this run.
func (r *Record) Open() error {
	if err := os.MkdirAll(filepath.Dir(r.Dir), 0o700); err != nil {
		return err
	}
	// The lock covers only the check and the claim; the log then shows who holds the name.
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	held, err := lock.Hold(ctx, r.Log.Dir.Path("launch.lock"))
	if err != nil {
		return err
	}
	defer held.Close()
	state, err := r.Log.Read()
	if err != nil {
		return err
	}
	if state.View(time.Now()).Live {
		return fmt.Errorf("a live run holds the name %q; choose another with --instance", r.Log.Instance)
	}
	cwd, _ := os.Getwd()
	r.previous, r.Run.Follows = state.Outcome, !state.UpdatedAt.IsZero()
	_ = os.Remove(r.Log.OutcomePath())
	if !r.Run.Print {
		r.obstacle = trustNote(cwd)
	}
	report := outcome.Outcome{CWD: cwd, Message: r.obstacle} // it stands until a hook fires
	return r.Log.Append(session.Event{Kind: session.Launched, Time: time.Now().UTC(), Run: r.Run, Report: report})
}

// relaunch clears the record for another attempt, and shows pending until that has begun.
func (r *Record) relaunch(pending outcome.Outcome, cause outcome.Status, file string) error {
	err := r.publish(&pending, file)
	launched := session.Event{Kind: session.Launched, Time: time.Now().UTC(), Run: r.Run, Report: pending}
	pause := journal.Record{Kind: journal.Status, Status: string(cause), Reason: pending.Message}
	launched.Entry = &pause
	return errors.Join(err, r.Log.Append(launched))
}

func (r *Record) publish(o *outcome.Outcome, file string) error {
	o.Version, o.Instance, o.RecordedAt = outcome.Version, r.Log.Instance, time.Now().UTC().Truncate(time.Millisecond)
	return r.Log.Publish(*o, file)
}

// state includes what the launcher withholds from others.
func (r *Record) state() session.State {
	state, _ := r.Log.Read()
	state.Run.Provisional, state.Run.Withheld = false, nil
	return state
}

func (r *Record) view() session.View {
	state := r.state()
	return state.View(time.Now())
}

// Close stores the final outcome, also in file if that is not empty.
func (r *Record) Close(final outcome.Outcome, file string) error {
	errs := []error{r.publish(&final, file)}
	// The resume command that the client prints names the settings file.
	if final.SessionID == "" {
		errs = append(errs, os.RemoveAll(r.Dir))
	}
	// The log comes last, so that whoever waits on it finds the files in place.
	return errors.Join(append(errs, r.Log.Append(session.Event{
		Kind: session.Closed, Time: time.Now().UTC(), Run: r.Run, Report: final, Result: r.Result,
	}))...)
}
