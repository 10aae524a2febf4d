package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/terminal"
)

func yesFlag() cli.Flag {
	return &cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask", DisableDefaultText: true}
}

// agrees reports whether a person agrees, here or with --yes.
func agrees(c *cli.Context, question string) (bool, error) {
	if c.Bool("yes") {
		return true, nil
	}
	if !terminal.Is(os.Stdin) {
		return false, usage(errors.New("there is no terminal to ask on, so nothing was changed; pass --yes"))
	}
	fmt.Fprint(os.Stderr, question+" [y/N] ")
	reply, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	reply = strings.ToLower(strings.TrimSpace(reply))
	return reply == "y" || reply == "yes", nil
}

// confirm returns nil when a person agrees.
func confirm(c *cli.Context, question string) error {
	if agreed, err := agrees(c, question); agreed || err != nil {
		return err
	}
	warn("nothing was changed")
	return exitCode(exitCheckFailed)
}
