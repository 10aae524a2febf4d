package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/history/store"
)

// inspectStoreCommand lets package store open a database in a child process, since a damaged one can crash its reader.
func inspectStoreCommand() *cli.Command {
	inspect := func(c *cli.Context) error {
		answer, err := store.Inspect(c.Args().First())
		if err == nil {
			fmt.Print(answer)
		}
		return err
	}
	return &cli.Command{Name: store.InspectCommand, ArgsUsage: "FILE", Hidden: true, Action: inspect}
}
