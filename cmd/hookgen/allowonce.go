package main

import (
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/terminal"
)

func allowOnceCommand() *cli.Command {
	return &cli.Command{
		Name:      "allow-once",
		Usage:     "let one blocked command through",
		ArgsUsage: "CODE",
		Description: example(
			"CODE is on the last line of the guard's message. That exact command then passes\n"+
				"once, in the same directory, within 15 minutes.",
			"hookgen allow-once 3f9a1c07",
		),
		Flags: []cli.Flag{stateDirFlag(), jsonFlag()},
		Action: func(c *cli.Context) error {
			once, err := consent.AllowOnce(stateDir(c), c.Args().First())
			if err != nil {
				return usage(err)
			}
			if c.Bool("json") {
				return printJSON(once)
			}
			until := once.Until.Local().Format(time.TimeOnly)
			say(fmt.Sprintf("This passes %s once, in %s, until %s:", once.Rule, once.CWD, until))
			fmt.Println(terminal.SafeLines(once.Command))
			return nil
		},
	}
}
