package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/run/launch"
)

func retryFlags() []cli.Flag {
	return []cli.Flag{
		&cli.UintFlag{
			Name: "retries", Usage: "resume the session up to `N` times after a server error or a rate limit",
		},
		flagWithDefault("retry-delay", "30s", "the `DURATION` of the first pause, which then doubles"),
		flagWithDefault("max-wait", "6h", "the longest pause, as a `DURATION`; a limit that resets later ends the run"),
		textFlag("verify", "after a completed turn, run the shell `COMMAND`, and exit 22 if it fails"),
		&cli.UintFlag{Name: "verify-retries", Usage: "first hand the failure back to the agent, up to `N` times"},
	}
}

func setRetries(c *cli.Context, job *launch.Job) error {
	job.Retries.Most = c.Int("retries")
	job.Verifier = launch.Verifier{Command: strings.TrimSpace(c.String("verify")), Retries: c.Int("verify-retries")}
	switch {
	case job.Verifier.Command == "" && (c.IsSet("verify") || job.Verifier.Retries > 0):
		return errors.New("--verify needs a command, and --verify-retries needs --verify")
	case job.Retries.Most+job.Verifier.Retries > 0 && slices.Contains(job.Line.Args, "--no-session-persistence"):
		return errors.New("a retry resumes the session, which --no-session-persistence does not keep")
	}
	var delayErr, waitErr error
	job.Retries.Delay, delayErr = durationFlag(c, "retry-delay")
	job.Retries.MaxWait, waitErr = durationFlag(c, "max-wait")
	return cmp.Or(delayErr, waitErr)
}
