package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/run/envcheck"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state/versioned"
)

func envCommand() *cli.Command {
	const about = "It looks at your TCP listeners, tmux sessions and the top level of home. The\n" +
		"baseline is kept in FILE, or else in the state folder."
	flags := func() []cli.Flag {
		return []cli.Flag{textFlag("instance", "keep the baseline under this `NAME`"), stateDirFlag(), jsonFlag()}
	}
	subcommands := []*cli.Command{
		{
			Name: "snapshot", Usage: "take a baseline", ArgsUsage: "[FILE]", Flags: flags(), Action: takeBaseline,
			Description: example(about, "hookgen env snapshot"),
		},
		{
			Name: "check", Usage: "compare with the baseline; exit 20 on a change, or if it cannot tell",
			ArgsUsage: "[FILE]", Flags: flags(), Action: checkBaseline,
			Description: example(about, "hookgen env check"),
		},
	}
	return &cli.Command{
		Name: "env", Usage: "find what has changed outside the repository",
		Subcommands: subcommands, Action: chooseCommand(subcommands),
		Description: example(about, "hookgen env snapshot", "hookgen env check"),
	}
}

func baselinePath(c *cli.Context) string {
	if c.NArg() > 0 {
		return absolute(c.Args().First())
	}
	return session.Log{Dir: stateDir(c), Instance: cmp.Or(c.String("instance"), "default")}.BaselinePath()
}

func takeBaseline(c *cli.Context) error {
	snapshot := envcheck.Check{Dir: stateDir(c), Instance: c.String("instance")}.Baseline()
	if err := versioned.Write(baselinePath(c), envcheck.Version, snapshot); err != nil {
		return usage(err)
	}
	if failed := cmp.Or(snapshot.Listeners.Error, snapshot.Tmux.Error, snapshot.Home.Error); failed != "" {
		warn("warning: a probe failed, so no check against this baseline will pass: " + failed)
	}
	if c.Bool("json") {
		return printJSON(snapshot)
	}
	say(fmt.Sprintf("%d listeners, %d tmux sessions, %d entries in home",
		len(snapshot.Listeners.Items), len(snapshot.Tmux.Items), len(snapshot.Home.Items)))
	return nil
}

func checkBaseline(c *cli.Context) error {
	baseline, err := versioned.Read[envcheck.Snapshot](baselinePath(c), envcheck.Version)
	report := envcheck.Report{Violations: []string{}}
	if err != nil {
		report.Unknown = []string{fmt.Sprintf("unknown: no baseline in %s: %v", baselinePath(c), err)}
	} else {
		check := envcheck.Check{Dir: stateDir(c), Instance: c.String("instance"), OwnFiles: []string{baselinePath(c)}}
		report = check.Against(baseline)
	}
	code := exitCode(outcome.EnvDirty.ExitCode())
	lines := slices.Concat(report.Violations, report.Unknown)
	if report.Clean {
		code, lines = 0, []string{"clean"}
	}
	if c.Bool("json") {
		return cmp.Or[error](printJSON(report), code)
	}
	for _, line := range lines {
		say(line)
	}
	return code
}
