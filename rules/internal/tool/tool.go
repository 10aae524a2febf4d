// Package tool is the engine that turns a program's description into what a command runs and does.
// It names no program: the descriptions are in the packages below catalog.
//
// A description is a [Tool]. It is static data, so a hook pays nothing for it at start-up. What a
// description does not cover is never taken for harmless: it makes the command's effects incomplete.
//
// [Catalog.Analyze] resolves a [Call] into a [Script]. [Script.Uses] parses one of its commands into
// a [Use], and [Use.Effects] lists what that does.
package tool

import (
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/word"
)

type (
	// A Word is an argument.
	Word = word.Word
	// A Command is one run of a program.
	Command = word.Command
	// Parsed is the options and operands of a command line.
	Parsed = word.Args
)

// A Tool is all that is known of a program, or of one group of its subcommands. Every field but the
// name may be left out. A string that holds several names or options separates them by spaces.
type Tool struct {
	Names string
	// Verbs stand in the place of a subcommand's Names: "stash list|show" is two words with a choice.
	Verbs   []string
	Traits  Traits
	Grammar Grammar
	Effects Effects
	Runs    Runs
	Prints  Prints
	Dangers []Danger
	Work    Work
	Outside *Outside
	// Subcommands are tried in order, and one without Verbs takes what is left. With no match, the
	// program's own fields apply.
	Subcommands []Tool
	Examples    Examples
}

// Traits are facts that hold for a program whatever its arguments.
type Traits uint16

// The traits.
const (
	Variants      Traits = 1 << iota // its name may go on after a dot, an underscore or a version
	Prefix                           // its name may go on after a dash
	WritesNothing                    // no argument makes it change a file or run a command
	Concatenates                     // it prints its files as they are
	Relays                           // a user's rule for it also covers what it runs
	Shell                            // a command means the same inside it as outside
	Hosted                           // it is a service's client, whose words say what it deletes
	OwnDangers                       // its Dangers are all, so "project delete" is no reason to guess
	Interprets                       // its arguments or its input can be any code
	Outward                          // it exists to reach other machines or the system
	Installs                         // it is a package manager
	TakesGoals                       // each operand is a job of its own, in any order
)

// Is reports whether the program has any of some traits.
func (t *Tool) Is(traits Traits) bool { return t.Traits&traits != 0 }

// A Grammar says how a command line is parsed. [getopt.Grammar] explains its lists of options.
type Grammar struct {
	// Options are those whose effects are described, and Opaque the others. Inert are those, beside
	// --help, with which it changes and runs nothing.
	Options, Opaque, Inert string
	Syntax                 getopt.Syntax
	// OptionsFirst keeps a program's options before its verb. Without it, subcommands have them too.
	OptionsFirst bool
	// LateHelpIsFile is for a tool whose BSD build goes ahead unless --help comes first.
	LateHelpIsFile bool
	// Leading counts the operands after which options may stand again, or a wrapped command starts.
	Leading int
	// Dashed names the options whose value may start with a dash.
	Dashed string
	// Rewrite turns an irregular command line into one that fits the grammar.
	Rewrite func([]Word) []Word
	// Help lists the arguments that, alone, only make it print its version or its help. HelpAfter
	// holds the verbs, as [Danger.Lines], after which --help runs nothing but the program itself.
	Help      string
	HelpAfter []string
}

// Usual is the [Grammar.Help] of most programs.
const Usual = "--version --help"

// Effects say what a command does to files.
type Effects struct {
	// Operands says what they are, and claims that the description covers all that the command does
	// with its [Grammar.Options]. Without it, the arbiter never approves the command as a read.
	Operands Operands
	// Kind is what happens to each operand, and Input to the standard input where that differs.
	Kind, Input effect.Kind
	// Descends means that it always goes into folders.
	Descends bool
	// Pattern means that the first operand is a pattern or a program, unless PatternOptions give one.
	Pattern        bool
	PatternOptions string
	// These name the options with which it goes into folders, edits its operands, or shows no content.
	Recursive, InPlace, Quiet string
	// Max limits the operands that are covered, and one of the options in Requires must be given.
	Max      int
	Requires string
	Values   Values
	// Func adds the effects that the fields cannot say, and returns why they are not all. A program's
	// also runs for its subcommands, after theirs.
	Func func(*Use) error
	// Emulated reports whether the command is aimed at a stand-in, in which nothing can be lost.
	Emulated func(*Use) bool
	// StaysRemote reports whether all that its effects leave out happens on another machine, so
	// that the call needs no checkpoint.
	StaysRemote func(*Use) bool
}

// Operands says what a command's operands are.
type Operands uint8

// The kinds of operands.
const (
	Undescribed Operands = iota
	NoOperands           // it takes none
	Names                // they are names or patterns, not files
	Text                 // they are only printed or computed with, and no option does harm
	Files                // they are paths
	Wrapped              // they are a command, which is judged by itself
	Raw                  // no grammar fits, so every argument is an operand for [Effects.Func]
	Unlisted             // it has too many options to list, so [Effects.Func] judges the whole line
)

// Values names the options whose value is a file, by what happens to it: {effect.Overwrite: "-o"}.
type Values []string

// Runs says what a program starts.
type Runs struct {
	// As makes it a wrapper, whose operands after the [Grammar.Leading] ones are what it runs.
	As       Wrapping
	Assigns  bool // NAME=value may precede the command
	Permutes bool // options may follow operands, so a command with options of its own follows "--"
	OrShell  bool // with no command it starts a shell, which reads the standard input
	// These name the options whose value is the command's directory, and shell source.
	Dir, Source string
	// Func tells the interpreter what it runs, or writes for a later command to run, in As's place.
	Func func(*Use, interp.Process)
	// Tasks returns what it is asked to run from a file of tasks, or nil. The fields above apply
	// when that is not found.
	Tasks func(*Use) *Job
	// Alias reports whether a verb with no description does nothing but run what Func has followed.
	Alias func(*Use) bool
}

// A Wrapping is how a wrapper makes a command of its operands.
type Wrapping uint8

// The wrappings.
const (
	Argv    Wrapping = iota + 1 // they are a program and its arguments
	Package                     // the same, with the program named as a package, perhaps with @version
	Joined                      // they are joined and given to a shell
	Scripts                     // each is shell source
)

// Prints says what a command's output is, for the commands that take it.
type Prints struct {
	// Text returns the output when that follows from the arguments, and Shape describes it otherwise.
	Text  func(*Use, interp.Process) (Word, bool)
	Shape func(*Use) Output
	// Filter returns what it makes of the lines of its input, or false if that is not known.
	Filter func(*Use, []Row) ([]Row, bool)
	// Seeks returns the patterns that it searches its input for.
	Seeks func(*Use) string
}

// Work is the everyday work that a command does, which the arbiter's work mode approves.
// A doubt of [Effects.Func] cancels it, unless that function itself claims one.
type Work struct {
	Kind effect.Work
	// Lines limits it to the command lines that fit one of these [Danger.Lines].
	Lines []string
	// Goals limits it to the lines whose operands all match one of these patterns.
	Goals string
	// Unless names the options with which it does more. A check's may hold a * and match any argument.
	Unless string
	// Scripts lists the names, such as bin/NAME, under which a project keeps its own copy.
	Scripts string
}

// Outside holds the lines, as a program's [Danger.Lines], with which it acts on another host. They
// decide nothing: the report shows them. A [Hosted] program needs only what its verbs do not give away.
type Outside struct {
	Publishes, Deploys, Changes []string
	// Proposes offers the caller's own work for review, which is no cause for concern.
	Proposes []string
}

// Examples are command lines that run as tests, with each of the program's names in TOOL's place.
// The tests derive the obvious ones, such as that a wrapper hides no delete.
type Examples struct {
	Blocks, Passes       string // by the guard
	Allows, Asks         string // by the arbiter
	WorkAllows, WorkAsks string // by its work mode, and the first by that alone
}

// A Family is some related programs, and the rules that their dangers name.
type Family struct {
	Tools []Tool
	Rules []Rule
	// Only limits the family to some commands, since elsewhere its names are other programs.
	Only func(*Command) bool
}

// Has reports whether the family describes a program.
func (f *Family) Has(name string) bool { return f.find(name) != nil }

func (f *Family) find(name string) *Tool {
	for i := range f.Tools {
		if word.Listed(f.Tools[i].Names, name) {
			return &f.Tools[i]
		}
	}
	return nil
}

// A Catalog is all that is known of programs.
type Catalog struct {
	// Families are searched in order, and Builtins before them.
	Families []*Family
	Builtins *Family
	// Guess reports the dangers that any command gives away, described or not.
	Guess func(*Use)
	// RunFile follows a program that is a file in another shell's language, and reports if it is one.
	RunFile func(*Use, interp.Process) bool
}

// Rules returns the rules that the families define.
func (c *Catalog) Rules() (rules []*Rule) {
	for _, f := range c.Families {
		for i := range f.Rules {
			rules = append(rules, &f.Rules[i])
		}
	}
	return rules
}

// UnnamedProgram is the name under which a program that is only known at run time is described.
const UnnamedProgram = "(unknown)"

// undescribedTool stands for every program that has no description.
var undescribedTool Tool

// lookUp returns a program's description. One that is found by a variant of its name, or by
// the g that Homebrew puts before GNU's tools, is only likely to be the right one.
func (c *Catalog) lookUp(name string) *Tool {
	stem := name[:strings.IndexAny(name+".", "._0123456789")]
	prefix, _, _ := strings.Cut(name, "-")
	gnuName, hasG := strings.CutPrefix(name, "g")
	likely := &undescribedTool
	for _, f := range c.Families {
		for i := range f.Tools {
			t := &f.Tools[i]
			isGNU := t.Grammar.Syntax&getopt.GNU != 0 && t.Subcommands == nil
			switch {
			case word.Listed(t.Names, name):
				return t
			case t.Is(Variants) && word.Listed(t.Names, stem),
				t.Is(Prefix) && word.Listed(t.Names, prefix) && !strings.Contains(name, "."),
				hasG && isGNU && word.Listed(t.Names, gnuName):
				likely = t
			}
		}
	}
	return likely
}
