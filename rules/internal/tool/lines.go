package tool

import (
	"slices"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/word"
)

// A Line is a command's arguments in a form in which two spellings of it can be compared.
type Line struct {
	// Parsed holds every option, and the operands with the verb.
	Parsed
	// Global counts the options that stand before the verb.
	Global int
}

const (
	// ProseOptions take text for people, as most tools name them.
	ProseOptions = "-m --message --title --body --description"

	// goalRunners take any number of goals, in any order.
	goalRunners = "make gmake just task rake ninja gradle gradlew mvn mvnw ant sbt grunt gulp"

	// These stand in for the grammar of a tool that has none.
	usualValues = "-m= --message= --title= --body= --description="
	goalValues  = "-C= -f= -p= -pl= -x= --directory= --file= --exclude-task= --tests="
)

// TakesGoals reports whether each of a command's operands is a job of its own.
func TakesGoals(cmd *Command) bool { return cmd.Is(goalRunners) }

// Lines returns every reading of some arguments by the grammar of a command's program.
func (s *Script) Lines(of *Command, args []Word) []Line {
	cmd := &Command{Name: of.Name, Program: of.Program, Args: args}
	t := s.describe(cmd)
	hasGrammar := t.Options+t.Opaque != "" || t.Subcommands != nil
	plain := getopt.Grammar{Options: usualValues, Syntax: getopt.SingleDash}
	if TakesGoals(cmd) {
		plain.Options = goalValues
	}
	return getopt.Readings(func(guess *getopt.Guess) Line {
		if !hasGrammar || t.Takes == ownSyntax {
			s.Spend(1 + len(args)/8)
			return Line{Parsed: getopt.ParseWith(plain, args, guess)}
		}
		u := s.read(cmd, guess)
		line := Line{Parsed: u.Parsed, Global: len(u.Global.Options)}
		line.Operands = slices.Concat(word.Literal(u.Verb).Fields(" "), u.Operands)
		if t.OptionsFirst {
			line.Options = slices.Concat(u.Global.Options, u.Options)
		}
		return line
	})
}
