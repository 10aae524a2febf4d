package main

import (
	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/install"
)

func uninstallCommand() *cli.Command {
	return &cli.Command{
		Name:  "uninstall",
		Usage: "take the hooks out of a coding agent's own settings",
		Description: example(
			"It removes only what install added, whatever the template. A file that nothing\n"+
				"else has changed is put back exactly as it was.",
			"hookgen uninstall --dry-run",
		),
		Flags:  installFlags(),
		Action: forEachClient(removeHooks, removeClientHooks),
	}
}

func removeHooks(c *cli.Context) error {
	file, err := scopeFile(c)
	if err != nil {
		return usage(err)
	}
	return applyChange(c, &client.Claude, func() (*install.Change, error) { return install.Removal(stateDir(c), file) })
}
