package launch

import (
	"fmt"
	"os"
	"os/signal"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/cmd/internal/terminal"
)

// A Check judges a run once its client has ended, and returns the outcome that stands.
type Check func(outcome.Outcome) outcome.Outcome

// A Job is one run, from taking its name to storing its outcome.
type Job struct {
	Record      *Record
	Line        CommandLine
	Limits      Limits
	OutcomeFile string
	// Settings is called once the run holds its name.
	Settings func() ([]byte, error)
	// Checks have the last word, in order. Until they have spoken, the run does not show as completed.
	Checks []Check
	Warn   func(string)

	signals chan os.Signal
}

// Run returns the final outcome, which it has stored. An error means that the client could not be started.
func (j *Job) Run() (outcome.Outcome, error) {
	j.signals = make(chan os.Signal, len(Signals))
	signal.Notify(j.signals, Signals...)
	j.Record.Run.Print, j.Record.Run.Provisional = j.Line.Print, len(j.Checks) > 0
	if err := j.Record.Open(); err != nil {
		return outcome.Outcome{}, err
	}
	final, err := j.work()
	if err != nil {
		final = outcome.Outcome{Status: outcome.NotStarted, Message: err.Error()}
	} else if final.Status != outcome.Completed {
		j.Warn(fmt.Sprintf("%s: %s", final.Status, terminal.Clip(terminal.Safe(final.Message), 400)))
	}
	if closeErr := j.Record.Close(final, j.OutcomeFile); closeErr != nil {
		j.Warn(closeErr.Error())
	}
	return final, err
}

func (j *Job) work() (outcome.Outcome, error) {
	settings, err := j.Settings()
	if err == nil {
		err = atomicfile.Write(j.Record.SettingsPath(), settings)
	}
	if err != nil {
		return outcome.Outcome{}, err
	}
	final, err := j.Record.Supervise(j.Line.With(j.Record.SettingsPath()), j.Limits, j.signals)
	for _, check := range j.Checks {
		final = check(final)
	}
	return final, err
}
