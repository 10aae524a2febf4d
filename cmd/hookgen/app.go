package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/version"
	"example.com/hookkit/hookkit/userfile"
)

const about = `The guard blocks dangerous tool calls, and saves the files that a call may destroy.
The arbiter approves safe requests, so that there are fewer permission dialogs.
The recorder notes how each run ends.

Start with hookgen install, and check it with hookgen doctor.`

func newApp() *cli.App {
	cli.VersionPrinter = func(*cli.Context) { fmt.Println("hookgen", version.Version) }
	app := &cli.App{
		Name:                      "hookgen",
		Usage:                     "set up Hookkit's hooks for coding agents, and read what they record",
		Description:               about,
		Version:                   version.Version,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	for _, group := range []struct {
		name     string
		commands []*cli.Command
	}{
		{"Set up", []*cli.Command{
			mergeCommand(), installCommand(), uninstallCommand(), doctorCommand(), pluginCommand(),
			completionCommand(), inspectStoreCommand(),
		}},
		{"Policy", []*cli.Command{
			initCommand(), explainCommand(), rulesCommand(), testCommand(), replayCommand(), trustCommand(),
			allowOnceCommand(), grantCommand(), revokeCommand(),
		}},
		{"Runs", []*cli.Command{
			runCommand(), resumeCommand(), outcomeCommand(), statusCommand(), waitCommand(), answerCommand(),
			stopCommand(), whoamiCommand(), envCommand(),
		}},
		{"History", []*cli.Command{
			reportCommand(), logCommand(), eventsCommand(), suggestCommand(), undoCommand(), exportCommand(),
		}},
	} {
		for _, command := range group.commands {
			command.Category = group.name
			app.Commands = append(app.Commands, command)
		}
	}
	app.Action, app.OnUsageError = chooseCommand(app.Commands), flagError
	prepare(app.Commands)
	return app
}

func prepare(commands []*cli.Command) {
	for _, command := range commands {
		command.OnUsageError, command.HideHelpCommand = flagError, true
		if command.ArgsUsage == "" && command.Subcommands == nil {
			command.Before = func(c *cli.Context) error { return wantArgs(c, 0, 0) }
		}
		prepare(command.Subcommands)
	}
}

// chooseCommand is the action when no subcommand matched.
func chooseCommand(commands []*cli.Command) cli.ActionFunc {
	return func(c *cli.Context) error {
		var names []string
		for _, command := range commands {
			if !command.Hidden {
				names = append(names, command.Name)
			}
		}
		if c.NArg() == 0 {
			c.App.Writer = os.Stderr
			return errors.Join(cli.ShowSubcommandHelp(c), exitCode(exitUsage))
		}
		name := c.Args().First()
		return usage(fmt.Errorf("there is no command %q. Did you mean %q?", name, userfile.Nearest(name, names)))
	}
}

func flagError(c *cli.Context, err error, _ bool) error {
	return usage(fmt.Errorf("%w; see %s --help", err, c.Command.HelpName))
}
