package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print the completion script for bash, zsh or fish",
		ArgsUsage: "SHELL",
		Description: example(
			"make install puts these where the shells look for them.",
			"hookgen completion bash",
		),
		Action: func(c *cli.Context) error {
			script, known := completionScripts[c.Args().First()]
			if !known {
				return usage(fmt.Errorf("there is no completion for %q; choose bash, zsh or fish", c.Args().First()))
			}
			var names []string
			var cases strings.Builder
			for _, command := range c.App.VisibleCommands() {
				names = append(names, command.Name)
				fmt.Fprintf(&cases, script.eachCommand, command.Name, strings.Join(completions(command), " "))
			}
			_, err := fmt.Printf(script.whole, strings.Join(names, " "), cases.String())
			return err
		},
	}
}

func completions(command *cli.Command) (words []string) {
	flags := command.Flags
	for _, sub := range command.VisibleCommands() {
		words, flags = append(words, sub.Name), sub.Flags
	}
	for _, flag := range flags {
		words = append(words, "--"+flag.Names()[0])
	}
	return words
}

// Each script offers the subcommands, then a subcommand's own words, and falls back on file names.
var completionScripts = map[string]struct{ whole, eachCommand string }{
	"bash": {`_hookgen() {
	local words='%s' current=${COMP_WORDS[COMP_CWORD]}
	((COMP_CWORD == 1)) || case ${COMP_WORDS[1]} in
%s	*) words= ;;
	esac
	[[ $COMP_CWORD -gt 1 && $current != -* && $words == -* ]] || COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _hookgen hookgen
`, "\t%s) words='%s' ;;\n"},
	"zsh": {`#compdef hookgen
local -a choices=(%s)
((CURRENT == 2)) || case $words[2] in
%s*) choices=() ;;
esac
[[ $CURRENT -gt 2 && $PREFIX != -* && $choices[1] == -* ]] && choices=()
compadd -a choices || _files
`, "%s) choices=(%s) ;;\n"},
	"fish": {
		"complete -c hookgen -f -n __fish_use_subcommand -a '%s'\n%s",
		"complete -c hookgen -n '__fish_seen_subcommand_from %s' -a '%s'\n",
	},
}
