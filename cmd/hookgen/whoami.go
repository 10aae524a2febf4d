package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/cmd/internal/run/whoami"
	"example.com/hookkit/cmd/internal/terminal"
)

func whoamiCommand() *cli.Command {
	return &cli.Command{
		Name:  "whoami",
		Usage: "name the Claude Code session that calls it, and count its tokens",
		Description: example(
			"Call it from a tool, a hook or an MCP server. Tokens are input, output and cache\n"+
				"creation; cache reads are counted separately. It exits 21 when it finds no\n"+
				"session.",
			"hookgen whoami --warn-tokens 150000",
		),
		Flags: []cli.Flag{
			&cli.Int64Flag{Name: "warn-tokens", Usage: "exit 1 past `N` tokens", DefaultText: "no limit"},
			stateDirFlag(), jsonFlag(),
		},
		Action: showCaller,
	}
}

func showCaller(c *cli.Context) error {
	caller, found := whoami.Find(stateDir(c))
	if !found {
		warn("no Claude Code session is above this process, and " + transcript.Root() + " holds no transcript")
		return exitCode(outcome.NotStarted.ExitCode())
	}
	// A session has no transcript before its first prompt.
	used, err := transcript.ReadUsage(caller.Transcript)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if c.Bool("json") {
		err = printJSON(struct {
			whoami.Caller
			transcript.Usage
		}{caller, used})
	} else {
		err = terminal.Table(os.Stdout, [][]string{
			{"session_id:", caller.SessionID},
			{"transcript:", caller.Transcript},
			{"resolution:", caller.Resolution},
			{"turns:", fmt.Sprint(used.Turns)},
			{"tokens:", fmt.Sprintf("%d (input %d, output %d, cache creation %d)",
				used.Tokens, used.Input, used.Output, used.CacheCreation)},
			{"cache reads:", fmt.Sprint(used.CacheRead)},
		})
	}
	if limit := c.Int64("warn-tokens"); err == nil && c.IsSet("warn-tokens") && used.Tokens > limit {
		warn(fmt.Sprintf("%d tokens is past %d", used.Tokens, limit))
		return exitCode(exitCheckFailed)
	}
	return err
}
