package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
)

func waitCommand() *cli.Command {
	return &cli.Command{
		Name:      "wait",
		Usage:     "wait until instances have finished, and exit with the worst code",
		ArgsUsage: "NAME...",
		Description: example(
			"From worst to best: env_dirty, failed, not_started, timeout, interrupted,\n"+
				"unverified, no_work, waiting, rate_limited, retryable, completed.\n\n"+exitCodeHelp,
			"hookgen wait w1 w2 --timeout 2h",
		),
		Flags: []cli.Flag{
			textFlag("timeout", "give up after a `DURATION`, and exit 124"),
			flagWithDefault("on-prompt", "exit", "when a person is needed: `ACTION` is exit (with 10) or wait"),
			backgroundFlag(),
			textFlag("since", "count only an outcome after `TIME`"),
			flagWithDefault("grace", "2s", "without --since, how long a new run has to start, as a `DURATION`"),
			stateDirFlag(), jsonFlag(),
		},
		Action: wait,
	}
}

// A waiter follows one instance.
type waiter struct {
	log     session.Log
	settler session.Settler
	view    session.View
	done    bool
	// found is when the instance had last changed at the first look.
	found *time.Time
}

// look counts a status only if it came about after since and, with onlyNew, after the first look.
func (w *waiter) look(since time.Time, onlyNew bool) error {
	if w.done {
		return nil
	}
	state, err := w.log.Read()
	w.view, w.done = w.settler.Settle(state.View(time.Now()))
	w.found = cmp.Or(w.found, &state.UpdatedAt)
	isNew := !state.UpdatedAt.Equal(*w.found)
	w.done = w.done && !state.UpdatedAt.Before(since) && (isNew || !onlyNew)
	return err
}

func (w *waiter) needsPerson() bool { return w.view.Status == outcome.Waiting }

func wait(c *cli.Context) error {
	timeout, timeoutErr := durationFlag(c, "timeout")
	grace, graceErr := durationFlag(c, "grace")
	since, sinceErr := sinceFlag(c)
	waitsForPerson, promptErr := choiceFlag(c, "on-prompt", "exit", "wait")
	ignoreBackground, backgroundErr := choiceFlag(c, "background", "wait", "ignore")
	if err := cmp.Or(timeoutErr, graceErr, sinceErr, promptErr, backgroundErr); err != nil {
		return err
	}
	var waiters []*waiter
	for _, name := range c.Args().Slice() {
		log := session.Log{Dir: stateDir(c), Instance: name}
		waiters = append(waiters, &waiter{log: log, settler: session.Settler{IgnoreBackground: ignoreBackground}})
	}
	for start := time.Now(); ; time.Sleep(session.PollInterval) {
		expired := timeout > 0 && time.Since(start) >= timeout
		// What is there already may be the run before.
		inGrace := !c.IsSet("since") && time.Since(start) < grace && !expired
		for _, w := range waiters {
			if err := w.look(since, inGrace); err != nil {
				return err
			}
		}
		needsPerson := !waitsForPerson && slices.ContainsFunc(waiters, (*waiter).needsPerson)
		if needsPerson || expired || !slices.ContainsFunc(waiters, func(w *waiter) bool { return !w.done }) {
			return reportWait(c, waiters, !needsPerson)
		}
	}
}

func reportWait(c *cli.Context, waiters []*waiter, timedOut bool) (err error) {
	worst := outcome.Completed
	for _, w := range waiters {
		if !w.done && timedOut {
			w.view.Status = outcome.Timeout
		}
		if w.done || timedOut || w.needsPerson() {
			worst = outcome.Worst(worst, w.view.Status)
		}
		if c.Bool("json") {
			err = cmp.Or(err, printJSON(w.view))
			continue
		}
		say(fmt.Sprintf("%s: %s", w.log.Instance, w.view.Status))
		if w.view.Request != nil {
			printRequest(os.Stdout, *w.view.Request)
		}
	}
	return cmp.Or[error](err, exitCode(worst.ExitCode()))
}
