package launch

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/cmd/internal/terminal"
)

// A Check judges a run once its client has ended, and returns the outcome that stands.
type Check func(outcome.Outcome) outcome.Outcome

// A Job is one run, from taking its name, through each attempt, to storing its outcome.
type Job struct {
	Record      *Record
	Line        CommandLine
	Limits      Limits
	Retries     Retries
	Verifier    Verifier
	OutcomeFile string
	// Reap ends the processes that the run leaves behind.
	Reap bool
	// Settings is called once the run holds its name.
	Settings func() ([]byte, error)
	// Recipe is kept for a later resume. The job adds what it knows itself.
	Recipe Recipe
	// Begin comes before the first attempt, and End after the last, before the outcome is stored.
	Begin func()
	End   func(outcome.Outcome) error
	// Checks judge each attempt, ahead of the verifier. Until they have passed, the run does not show as completed.
	Checks []Check
	// Audit, if set, judges the whole run, however it ended.
	Audit Check
	// Watch, if set, is called once the run holds its name, and its result once the outcome is stored.
	Watch func() func(outcome.Outcome)
	Warn  func(string)

	signals          chan os.Signal
	started          time.Time
	last             outcome.Outcome // of the latest attempt, with the counts of all
	retried, amended int
	altered          map[string]alteration
}

// Run returns the final outcome, which it has stored. An error means that the client could not be started.
func (j *Job) Run() (outcome.Outcome, error) {
	j.signals, j.altered = listen(), map[string]alteration{}
	j.started, j.last.SessionID = time.Now(), j.Line.Continues
	j.Record.Run.Print, j.Record.Run.Provisional, j.Record.Run.Withheld = j.Line.Print, j.Audit != nil, j.withheld()
	if err := j.Record.Open(); err != nil {
		return outcome.Outcome{}, err
	}
	finish := func(outcome.Outcome) {}
	if j.Watch != nil {
		finish = j.Watch()
	}
	err := j.prepare()
	if err == nil {
		j.Begin()
		err = j.attemptUntilDone()
	}
	final := j.last
	if j.Record.toldToStop() {
		final = stopped(final)
	}
	if err != nil {
		final = restate(final, outcome.NotStarted, err.Error())
	} else {
		if j.Audit != nil {
			final = j.Audit(final)
		}
		j.report(final)
		j.warnOf(j.End(final))
	}
	j.warnOf(j.Record.Close(final, j.OutcomeFile))
	final.Instance = j.Record.Log.Instance
	finish(final)
	return final, err
}

// StaysOpen reports whether the client waits for another prompt after a turn.
func (j *Job) StaysOpen() bool { return !j.Line.Print && !j.Limits.ExitOnStop && !j.checksWork() }

func (j *Job) prepare() error {
	settings, err := j.Settings()
	if err != nil {
		return err
	}
	j.warnOf(j.Recipe.save(j.Record, j.Line))
	return atomicfile.Write(j.Record.SettingsPath(), settings)
}

func (j *Job) attemptUntilDone() error {
	if j.Reap || j.Audit != nil {
		j.Record.family.AdoptOrphans()
	}
	if j.Reap {
		defer j.reap()
	}
	line := j.Line
	for next := (&turn{}); next != nil; next = j.nextTurn() {
		if !j.pause(*next) {
			return nil
		}
		if next.prompt != "" {
			line = j.Line.Resume(j.last.SessionID, next.prompt)
			spendStdin()
		}
		if err := j.attempt(line); err != nil {
			return err
		}
	}
	return nil
}

// spendStdin keeps what is left of a piped prompt from the next client, which would also wait for its end.
func spendStdin() {
	if !terminal.Is(os.Stdin) {
		os.Stdin, _ = os.Open(os.DevNull)
	}
}

func (j *Job) attempt(line CommandLine) error {
	limits := j.Limits
	limits.Spent, limits.ExitOnError = time.Since(j.started), j.retried < j.Retries.Most
	// An interactive client that stayed open would never be checked.
	limits.ExitOnStop = limits.ExitOnStop || j.checksWork() && !line.Print
	compareCheck := j.watchCheck()
	ended, err := j.Record.Supervise(line.With(j.Record.SettingsPath()), limits, j.signals)
	if err != nil {
		return err
	}
	compareCheck()
	ended.SessionID = cmp.Or(ended.SessionID, j.last.SessionID)
	ended.Attempts, ended.Denied = j.last.Attempts+1, j.last.Denied+ended.Denied
	for _, check := range j.Checks {
		ended = check(ended)
	}
	if j.last = ended; ended.Status == outcome.Completed && j.Verifier.Command != "" {
		j.verify()
	}
	return nil
}

func (j *Job) checksWork() bool { return len(j.Checks) > 0 || j.Verifier.Command != "" }

// withheld returns the statuses that the job may still overturn.
func (j *Job) withheld() (statuses []outcome.Status) {
	if j.checksWork() {
		statuses = append(statuses, outcome.Completed, outcome.Background)
	}
	if j.retried < j.Retries.Most {
		statuses = append(statuses, outcome.Retryable, outcome.RateLimited)
		if j.Line.Print {
			// That is how an API error looks until its hook has reported, which may be after SessionEnd.
			statuses = append(statuses, outcome.Interrupted)
		}
	}
	return statuses
}

// await waits for done, and returns false if a signal or the timeout ends the run first.
func (j *Job) await(done <-chan struct{}, during string) bool {
	var expired <-chan time.Time
	if j.Limits.Timeout > 0 {
		expired = time.After(j.Limits.Timeout - time.Since(j.started))
	}
	select {
	case <-done:
		return true
	case <-expired:
		j.last = cutShort(j.last, outcome.Timeout, outcome.Deadline,
			fmt.Sprintf("The run was still %s after %v.", during, j.Limits.Timeout))
	case <-j.signals:
		j.last = cutShort(j.last, outcome.Interrupted, outcome.Signal,
			fmt.Sprintf("The run was ended while it was %s.", during))
	}
	return false
}

func (j *Job) report(final outcome.Outcome) {
	if final.Denied > 0 {
		j.Warn(fmt.Sprintf("warning: %d of the agent's tool calls were refused, so work may be missing; see %s",
			final.Denied, terminal.Quote("hookgen", "log", "--instance", j.Record.Log.Instance)))
	}
	switch final.Status {
	case outcome.Completed:
	case outcome.Unverified:
		j.Warn(fmt.Sprintf("%s: %s", final.Status, final.Message))
	default:
		j.Warn(fmt.Sprintf("%s: %s", final.Status, terminal.Clip(terminal.Safe(final.Message), 400)))
	}
}

func (j *Job) warnOf(err error) {
	if err != nil {
		j.Warn(err.Error())
	}
}

// reap ends the processes that the run has left behind, and names them.
func (j *Job) reap() {
	var names []string
	for _, member := range j.Record.family.End(killAfter) {
		names = append(names, fmt.Sprintf("%s (%d)", member.Name, member.PID))
	}
	if len(names) > 0 {
		j.Warn("ended what the run left behind: " + terminal.Clip(terminal.Safe(strings.Join(names, ", ")), 400))
	}
}

// listen returns the signals that end a run. From then on, writing to a closed pipe is only an error.
func listen() chan os.Signal {
	ending := []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT}
	if !underNohup() {
		ending = append(ending, syscall.SIGHUP)
	}
	signals := make(chan os.Signal, len(ending))
	signal.Notify(signals, ending...)
	// Ignoring it would be handed down to the client.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signals
}

func underNohup() bool { return signal.Ignored(syscall.SIGHUP) }
