package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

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
