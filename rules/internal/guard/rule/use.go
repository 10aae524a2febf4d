package rule

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/word"
)

// A Tool is a program whose subcommands rules match.
type Tool struct {
	Names string
	// Options lists aliases, and the options with a value that may stand
	// before a subcommand.
	Options string
	// Harmless lists the options that turn any use into help or a dry run.
	Harmless   string
	SingleDash bool
}

// Parse reads a command line of the tool. It reports false for another
// program and for a harmless use.
func (t *Tool) Parse(cmd *word.Command) (word.Args, bool) {
	if !cmd.Is(t.Names) {
		return word.Args{}, false
	}
	args := getopt.Parse(getopt.Grammar{Options: t.Options, SingleDash: t.SingleDash}, cmd.Args)
	for option := range strings.FieldsSeq(t.Harmless) {
		if args.Has(option) && args.Text(option) != "none" {
			return args, false
		}
	}
	return args, args.Operand(0) != "help" && args.Operand(2) != "help"
}

// A Use is a set of command lines of one tool. Each line of Lines is one
// pattern, made of these words:
//
//	name      the next operand; a|b gives a choice, and * is a wildcard
//	...       any number of operands
//	.         no more operands
//	--option  the option is given; a|b gives a choice
//	!--option the option is not given
type Use struct {
	Tool  *Tool
	Lines string
}

// Matches reports whether cmd is one of the command lines.
func (u *Use) Matches(cmd *word.Command) bool {
	args, ok := u.Tool.Parse(cmd)
	if !ok {
		return false
	}
	for line := range strings.Lines(u.Lines) {
		if words := strings.Fields(line); len(words) > 0 && matchWords(words, args, args.Operands) {
			return true
		}
	}
	return false
}

func matchWords(words []string, args word.Args, operands []word.Word) bool {
	for i, w := range words {
		option, forbidden := strings.CutPrefix(w, "!")
		switch {
		case option[0] == '-':
			if args.Has(strings.Split(option, "|")...) == forbidden {
				return false
			}
		case w == ".":
			return len(operands) == 0
		case w == "...":
			for skipped := range operands {
				if matchWords(words[i+1:], args, operands[skipped:]) {
					return true
				}
			}
			return false
		case len(operands) > 0 && matchesChoice(w, operands[0].Text):
			operands = operands[1:]
		default:
			return false
		}
	}
	return true
}

func matchesChoice(choices, text string) bool {
	text = strings.ReplaceAll(text, "/", "\x01")
	return slices.ContainsFunc(strings.Split(choices, "|"), func(choice string) bool {
		matched, _ := path.Match(strings.ReplaceAll(choice, "/", "\x01"), text)
		return matched
	})
}

// AsksForHelp reports whether a command only prints its help.
func AsksForHelp(cmd *word.Command) bool {
	for i, arg := range cmd.Args {
		if arg.Text == "--" {
			break
		}
		// BSD's file tools take a late --help for a file name, and go ahead.
		if arg.Text == "--help" && (i == 0 || !cmd.Is("rm mv cp chmod chown chgrp find truncate kill killall pkill")) {
			return true
		}
	}
	return len(cmd.Args) == 1 && cmd.Args[0].Text == "--version"
}
