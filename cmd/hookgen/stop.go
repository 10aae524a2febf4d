package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/run/launch"
	"example.com/hookkit/cmd/internal/run/session"
)

func stopCommand() *cli.Command {
	return &cli.Command{
		Name:      "stop",
		Usage:     "end runs that hookgen run started",
		ArgsUsage: "[NAME...]",
		Description: example(
			"Each of them exits 4. It returns once they have ended, and exits 1 if a name\n"+
				"had no live run.",
			"hookgen stop --all",
		),
		Flags:  []cli.Flag{switchFlag("all", "end every live run"), stateDirFlag(), jsonFlag()},
		Action: stopRuns,
	}
}

type stopResult struct {
	Instance string `json:"instance"`
	Stopped  bool   `json:"stopped"`
	Error    string `json:"error,omitempty"`
}

func stopRuns(c *cli.Context) (err error) {
	if c.Bool("all") == c.Args().Present() {
		return usage(errors.New("give the names of runs, or --all"))
	}
	dir, names := stateDir(c), slices.Compact(slices.Sorted(slices.Values(c.Args().Slice())))
	if c.Bool("all") {
		if names, err = launch.Stoppable(dir); len(names) == 0 {
			warn("no run is live")
		}
	}
	failures := make([]error, len(names))
	var stopping sync.WaitGroup
	for i, name := range names {
		stopping.Go(func() { failures[i] = launch.Stop(session.Log{Dir: dir, Instance: name}) })
	}
	stopping.Wait()
	for i, failure := range failures {
		result := stopResult{Instance: names[i], Stopped: failure == nil}
		if c.Bool("all") && errors.Is(failure, launch.ErrNotRunning) {
			continue // it has just ended by itself
		}
		if failure != nil {
			result.Error, err = failure.Error(), cmp.Or[error](err, exitCode(exitCheckFailed))
			warn(fmt.Sprintf("%s: %v", names[i], failure))
		}
		if c.Bool("json") {
			err = cmp.Or(err, printJSON(result))
		} else if result.Stopped {
			say(names[i] + ": stopped")
		}
	}
	return err
}
