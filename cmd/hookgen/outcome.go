package main

import (
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/setup/compose"
)

func outcomeCommand() *cli.Command {
	return &cli.Command{
		Name:      "outcome",
		Usage:     "print how a run ended, and exit with its code",
		ArgsUsage: "FILE",
		Description: example(
			"FILE is an outcome file, a raw Stop or StopFailure payload, or - for stdin.\n\n"+exitCodeHelp,
			"hookgen outcome outcome.json",
		),
		Flags: []cli.Flag{jsonFlag()},
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 1, 1); err != nil {
				return err
			}
			result, err := readOutcome(c.Args().First())
			if err != nil {
				warn(err.Error())
			}
			if c.Bool("json") {
				if err := printJSON(result); err != nil {
					return err
				}
			} else {
				say(string(result.Status))
			}
			return exitCode(result.Status.ExitCode())
		},
	}
}

const exitCodeHelp = `Exit codes: 0 completed, 1 failed, 2 rate_limited, 3 retryable, 4 interrupted,
5 running or background, 10 waiting, 20 env_dirty, 21 not_started,
22 unverified, 23 no_work, 124 timeout.`

func readOutcome(path string) (outcome.Outcome, error) {
	if path != "-" {
		return outcome.Read(compose.ExpandHome(path))
	}
	// Whatever a failed read leaves is no JSON object, which Decode reports.
	data, _ := io.ReadAll(io.LimitReader(os.Stdin, 16<<20+1))
	return outcome.Decode("stdin", data)
}
