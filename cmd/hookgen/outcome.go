package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/setup/compose"
)

func outcomeCommand() *cli.Command {
	return &cli.Command{
		Name:      "outcome",
		Usage:     "print how a run ended, and exit with its code",
		ArgsUsage: "FILE or NAME",
		Description: example(
			"FILE is an outcome file, a raw Stop or StopFailure payload, or - for stdin.\n"+
				"Where there is no such file, it is the NAME of an instance.\n\n"+exitCodeHelp,
			"hookgen outcome outcome.json",
		),
		Flags:  []cli.Flag{stateDirFlag(), jsonFlag()},
		Action: showOutcome,
	}
}

const exitCodeHelp = `Exit codes: 0 completed, 1 failed, 2 rate_limited, 3 retryable, 4 interrupted,
5 running or background, 10 waiting, 20 env_dirty, 21 not_started,
22 unverified, 23 no_work, 124 timeout.`

func showOutcome(c *cli.Context) error {
	result, err := readOutcome(c, c.Args().First())
	if err != nil {
		warn(err.Error())
	}
	code := exitCode(result.Status.ExitCode())
	if c.Bool("json") {
		return cmp.Or[error](printJSON(result), code)
	}
	say(string(result.Status))
	return code
}

func readOutcome(c *cli.Context, name string) (outcome.Outcome, error) {
	if name == "-" {
		// Whatever a failed read leaves is no JSON object, which Decode reports.
		data, _ := io.ReadAll(io.LimitReader(os.Stdin, 16<<20+1))
		return outcome.Decode("stdin", data)
	}
	path := compose.ExpandHome(name)
	if info, err := os.Stat(path); err != nil || info.IsDir() { // a worktree may be named like its run
		state, logErr := session.Log{Dir: stateDir(c), Instance: name}.Read()
		if !state.UpdatedAt.IsZero() {
			return state.View(time.Now()).Outcome, nil
		} else if err != nil && filepath.Ext(name) == "" {
			warn(cmp.Or(logErr, fmt.Errorf("%s is neither an outcome file nor a run's name", name)).Error())
		}
	}
	return outcome.Read(path)
}
