package tool

import (
	"iter"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

type (
	// A Word is an argument.
	Word = word.Word
	// A Command is one run of a program.
	Command = word.Command
)

// A Tool describes a program, or one group of its subcommands. A field that holds several
// names or options separates them by spaces. Names and the grammars may also span lines.
type Tool struct {
	Names string
	// Variants also accepts a name that goes on after a dot, an underscore or a version, as python3.12 does.
	Variants bool
	// Subcommands are tried in order. Each has Verbs where a program has Names: "stash list|show" is two
	// words with a choice. One without Verbs takes what is left. With no match, the program's own fields apply.
	Subcommands []Tool
	Verbs       []string

	// Options is the grammar of the options whose effects are described here, and Opaque that of the
	// others. Inert is the grammar of those, beside --help, with which it changes and runs nothing.
	// A subcommand also has its program's options and syntax, unless the program has OptionsFirst.
	Options, Opaque, Inert string
	Syntax                 getopt.Syntax
	OptionsFirst           bool
	// Leading counts the operands after which options may stand again, for a tool that reads them in order.
	Leading int
	// Dashed names the options whose value may start with a dash.
	Dashed string
	// Rewrite turns an irregular command line into one that fits the grammar.
	Rewrite func([]Word) []Word
	// LateHelpIsFile is for a tool whose BSD build goes ahead unless --help comes first.
	LateHelpIsFile bool

	// Takes says what the operands are. Without it, the effects are never complete.
	Takes operands
	// WritesNothing means that no argument makes it change a file or run a command, understood or not.
	WritesNothing bool
	// Effect is what happens to each operand that is a file.
	Effect effect.Kind
	// Most limits the operands that are understood, and Needs names options of which one must be given.
	Most  int
	Needs string
	// Program means that the first operand is a pattern or a program, unless one of ProgramOptions is given.
	Program        bool
	ProgramOptions string
	// Descends means that it always goes into folders, and Recursive names the options that make it.
	Descends  bool
	Recursive string
	// InPlace names the options with which it edits its operands, and Quiet those with which it shows no content.
	InPlace, Quiet string
	// Values says what happens to the files that options name.
	Values []Value
	// Input is what it does with its standard input, where that differs from its operands.
	Input effect.Kind
	// Does adds the effects that the fields cannot say, and returns why they are not all. A program's Does
	// also runs for its subcommands, after theirs.
	Does    func(*Use) error
	Dangers []Danger
	// Reveals are the command lines that print a secret. They name no rule, since it matters where the output goes.
	Reveals []Danger
	// Secrets says where a program is given a secret that no name such as --password gives away: -p= in an
	// option's value, -p=? only in an attached one, -S on its standard input, and a lone < always there. A
	// first word such as login limits them to that verb. After a change, go generate ./cmd/internal/history/redact.
	Secrets string
	// Work is the everyday work that it does, and Beyond names the options with which it does more. A check's
	// may hold a * and match any argument. A doubt of Does cancels the work, unless Does itself claims one.
	Work   effect.Work
	Beyond string
	// Hosted means that it is a service's client, whose verbs and nouns say what it deletes.
	Hosted bool

	// Wraps describes a program that runs the command in its arguments.
	Wraps *Wrapper
	// Relays means that a user's rule for it also covers what it runs, as one for xargs does not.
	Relays bool
	// Runs tells the interpreter what else it runs, or writes for a later command to run.
	Runs func(*Use, sh.Process)
	// Task returns what it is asked to run from a file of tasks, or nil. Wraps and Runs apply if that is not found.
	Task func(*Use) *job
	// Computes returns its output when that follows from its arguments, and Prints describes it otherwise.
	Computes func(*Use, sh.Process) (Word, bool)
	Prints   func(*Use) Output
	// Concatenates means that it prints its files as they are.
	Concatenates bool

	// Queries are the arguments that, alone, only make it print its version or its help.
	Queries string
	// HelpAfter lists the verbs after which --help runs nothing but the program itself.
	HelpAfter []string

	// The examples run as tests, with each of the program's names in the place of TOOL: one that the
	// guard blocks, one that it passes, one that the arbiter allows, and one that it leaves to a person.
	Blocks, Passes, Allows, Asks string
	// Works is one that only work mode allows, and Exceeds one that it too leaves to a person.
	Works, Exceeds string
}

// operands says what a tool's operands are.
type operands uint8

const (
	undescribed operands = iota
	nothing              // it takes none
	names                // they are names or patterns, not files
	text                 // they are only printed or computed with, and no option does harm
	files                // they are paths
	command              // they are a command, which is judged by itself
	ownSyntax            // no option grammar fits, so every argument is an operand and Does reads them
	unlisted             // it has too many options to list, so Does judges the whole line
)

// usual are the Queries of most tools.
const usual = "--version --help"

// A Value is what happens to the file that an option names.
type Value struct {
	Options string
	Effect  effect.Kind
}

// A Danger is a set of command lines that destroy something other than files.
type Danger struct {
	Rule string
	// Lines holds patterns for the operands, which for a subcommand are those after its verb. Their words are:
	//
	//	name      the next operand; a|b gives a choice, and * is a wildcard
	//	...       any number of operands
	//	.         no more operands
	//	--option  the option is given; a|b gives a choice
	//	!--option the option is not given
	Lines []string
	// When narrows the lines, or decides alone if there are none.
	When func(*Use) bool
}

// A Rule is one reason to stop a call, in the words that the model and the manual get.
// Its examples run as tests, on the machine of fixtures/cases/README.md.
type Rule struct {
	ID string // pack.name
	// Reason says what would be lost.
	Reason string
	// Advice says what to do, and Instead is a command for it that the guard passes.
	Advice, Instead string
	// Off rules apply only when a policy turns them on.
	Off         bool
	Block, Pass []string
}

// A family is the tools of one file, and the rules that only their dangers name.
type family struct {
	tools []Tool
	rules []Rule
}

func (f *family) has(name string) bool {
	return slices.ContainsFunc(f.tools, func(t Tool) bool { return word.Listed(t.Names, name) })
}

// families has the commonest tools first, since it is searched in order.
var families = []*family{
	&builtinFamily, &gitFamily, &textFamily, &searchFamily, &fileFamily, &filterFamily, &wrapperFamily,
	&interpreterFamily, &packageFamily, &compilerFamily, &networkFamily, &remoteFamily, &forgeFamily,
	&containerFamily, &processFamily, &systemFamily, &archiveFamily, &databaseFamily, &frameworkFamily,
	&kubernetesFamily, &cloudFamily, &infrastructureFamily, &runnerFamily, &taskFamily, &diskFamily,
	&hookkitFamily, &hostedFamily, &scaffolderFamily, &phoneFamily, &credentialFamily, &agentFamily,
	&windowsFamily, &pythonFamily, &javaScriptFamily, &jvmFamily, &checkFamily, &patchFamily,
	&fileCmdletFamily, &cmdletFamily, &dotNetFamily,
}

// Rules yields the rules that the descriptions define.
func Rules() iter.Seq[*Rule] {
	return func(yield func(*Rule) bool) {
		for _, f := range families {
			for i := range f.rules {
				if !yield(&f.rules[i]) {
					return
				}
			}
		}
	}
}

// All yields the description of every program.
func All() iter.Seq[*Tool] { return toolsOf(families) }

func toolsOf(families []*family) iter.Seq[*Tool] {
	return func(yield func(*Tool) bool) {
		for _, f := range families {
			for i := range f.tools {
				if !yield(&f.tools[i]) {
					return
				}
			}
		}
	}
}

// undescribedTool stands for every program that has no description.
var undescribedTool Tool

// lookUp returns a program's description. One that is found by a variant of its name, or by
// the g that Homebrew puts before GNU's tools, is only likely to be the right one.
func lookUp(families []*family, name string) *Tool {
	if strings.HasPrefix(name, initializer+"-") && !strings.Contains(name, ".") {
		name = initializer
	}
	stem := name[:strings.IndexAny(name+".", "._0123456789")]
	gnuName, hasPrefix := strings.CutPrefix(name, "g")
	likely := &undescribedTool
	for t := range toolsOf(families) {
		isGNU := t.Syntax&getopt.Abbreviated != 0 && t.Subcommands == nil
		switch {
		case word.Listed(t.Names, name):
			return t
		case t.Variants && word.Listed(t.Names, stem), hasPrefix && isGNU && word.Listed(t.Names, gnuName):
			likely = t
		}
	}
	return likely
}
