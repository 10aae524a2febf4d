package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/version"
	"example.com/hookkit/hookkit/userfile"
)

const about = `The guard blocks dangerous tool calls, and saves the files that a call may destroy.
The arbiter approves safe requests, so that there are fewer permission dialogs.
The recorder notes how each run ends.

Start with hookgen install. After a loss, run hookgen undo. After a block, hookgen explain
says why. For fewer dialogs still, choose work mode: hookgen install --arbiter work.`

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
		{"Daily use", []*cli.Command{ // the help sorts the groups by name
			installCommand(), undoCommand(), explainCommand(), allowOnceCommand(), reportCommand(),
			doctorCommand(),
		}},
		{"Set up", []*cli.Command{
			mergeCommand(), uninstallCommand(), pluginCommand(), completionCommand(),
			inspectStoreCommand(),
		}},
		{"Policy", []*cli.Command{
			initCommand(), rulesCommand(), testCommand(), replayCommand(), suggestCommand(),
			trustCommand(), grantCommand(), revokeCommand(),
		}},
		{"Runs", []*cli.Command{
			runCommand(), resumeCommand(), outcomeCommand(), statusCommand(), waitCommand(),
			answerCommand(), stopCommand(), whoamiCommand(), envCommand(),
		}},
		{"History", []*cli.Command{logCommand(), eventsCommand(), exportCommand()}},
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
		if command.Subcommands == nil {
			command.Before = checkArguments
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
		advice := fmt.Sprintf("Did you mean %q?", userfile.Nearest(name, names))
		switch name {
		case "restore", "recover", "revert", "rollback", "rewind":
			advice = "hookgen undo brings files back, and with --list shows what it can."
		case "diff":
			advice = "hookgen undo --diff shows what an undo would change, " +
				"and hookgen report NAME --diff what a run did."
		}
		return usage(fmt.Errorf("there is no command %q. %s", name, advice))
	}
}

func flagError(c *cli.Context, err error, _ bool) error {
	return usage(fmt.Errorf("%w; see %s --help", err, c.Command.HelpName))
}

// freeTextPrefix marks a --text of hookgen answer, which keeps its place among the choices.
const freeTextPrefix = "--text="

// flagsFirst moves a subcommand's flags before its arguments, since the library
// stops reading flags at the first argument.
func flagsFirst(app *cli.App, args []string) []string {
	var command *cli.Command
	start := 1
	for commands := app.Commands; start < len(args); start++ {
		i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[start]) })
		if i < 0 {
			break
		}
		command, commands = commands[i], commands[i].Subcommands
	}
	if command == nil || command.Subcommands != nil {
		return args
	}
	flags, arguments := slices.Clone(args[:start]), []string{"--"}
	for i := start; i < len(args); i++ {
		arg := args[i]
		isFlag := len(arg) > 1 && arg[0] == '-'
		switch {
		case arg == "--":
			return slices.Concat(flags, arguments, args[i+1:])
		case !isFlag && command.Name == "run":
			// The rest is the client's own command line.
			return slices.Concat(flags, arguments, args[i:])
		case !isFlag:
			arguments = append(arguments, arg)
		case command.Name == "answer" && strings.HasPrefix("--"+strings.TrimLeft(arg, "-"), freeTextPrefix):
			arguments = append(arguments, "--"+strings.TrimLeft(arg, "-"))
		case command.Name == "answer" && strings.TrimLeft(arg, "-") == "text" && i+1 < len(args):
			arguments, i = append(arguments, freeTextPrefix+args[i+1]), i+1
		case takesValue(command, arg) && i+1 == len(args):
			return append(flags, arg)
		case takesValue(command, arg):
			flags, i = append(flags, arg, args[i+1]), i+1
		case arg == "--help" || arg == "-h":
			return append(slices.Clone(args[:start]), arg)
		default:
			flags = append(flags, arg)
		}
	}
	return slices.Concat(flags, arguments)
}

func takesValue(command *cli.Command, arg string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		_, isSwitch := flag.(*cli.BoolFlag)
		return !isSwitch && slices.Contains(flag.Names(), strings.TrimLeft(arg, "-"))
	})
}

// checkArguments holds a command to its ArgsUsage, in which [ opens what may be left out.
func checkArguments(c *cli.Context) error {
	least, most, synopsis := 1, 1, c.Command.ArgsUsage
	switch {
	case synopsis == "":
		least, most = 0, 0
	case synopsis[0] == '[':
		least = 0
	}
	if strings.Contains(synopsis, "...") {
		most = -1
	}
	return wantArgs(c, least, most)
}

// wantArgs checks the number of arguments; most is negative for no limit.
func wantArgs(c *cli.Context, least, most int) error {
	switch {
	case c.NArg() < least:
		return flagError(c, fmt.Errorf("%s is missing", c.Command.ArgsUsage), true)
	case most >= 0 && c.NArg() > most:
		return flagError(c, fmt.Errorf("unexpected argument %q", c.Args().Get(most)), true)
	}
	return nil
}
