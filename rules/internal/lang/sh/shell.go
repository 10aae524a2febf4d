// Package sh turns shell source into the commands that it would run.
//
// It interprets the source without running anything and without I/O. Whatever
// depends on the run, such as a command's output, is a hole in a [Word] that
// remembers where it came from. Where control flow forks, every branch is
// followed with its own directory and variables. It knows the shell's builtins,
// and asks [Env.Run] about every other program.
package sh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// The values that the interpreter works on.
type (
	// A Word is an argument, a variable's value, or the text on a stream.
	Word = word.Word
	// A Command is one run of a program, a builtin or a function.
	Command = word.Command
)

// An Env is what the shell starts with.
type Env struct {
	Dir    string
	Lookup func(name string) (value string, ok bool)
	// Run is told of each program, and says what that starts, prints and writes.
	Run func(Process)
	// Open returns the files on disk whose text a command gets when it reads a file.
	Open func(cmd *Command, file Word) []word.Origin
	// IsDir reports whether a directory exists. Only the readers of other languages ask.
	IsDir func(name string) bool
	// Exact makes a hole of every value that is only likely, such as
	// ${UNSET:-default}. The guard wants the likely value; the arbiter must
	// not rely on it.
	Exact bool
	// Zsh reads the source as zsh does. A shell that it starts reads in its own way.
	Zsh bool
	// Guest, if set, reads the source in another shell's language.
	// Its process stands for that shell, and is not listed.
	Guest func(Process, Word)
}

// A Script is the result of an analysis.
type Script struct {
	// Commands holds every command that may run, wrappers and builtins
	// included. One that may run in several ways stands once for each.
	Commands []*Command
	// Noted holds the builtins that the reader of another language ran without listing them.
	Noted []*Command
	// Gaps describes what was repaired or not followed. A script with a gap
	// may do more than Commands shows.
	Gaps []string
	// Misread means that the source had to be repaired, so bash may read it differently.
	Misread bool
	// Assignments holds every variable that the script sets.
	Assignments []Assignment
	// Inherited names the variables that it reads without having set them.
	Inherited []string

	written map[fileKey]Word
}

// An Assignment is the setting of one variable.
type Assignment struct {
	Name     string
	Value    Word
	Exported bool
}

// Analyze interprets source into script, which [Env.Run] may look at meanwhile. Its only
// error is a [LimitError]: a syntax error is repaired or stepped over, and becomes a gap.
func Analyze(script *Script, source string, env Env) (err error) {
	a := &analyzer{Script: script, env: env}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case LimitError:
			err = cause
		default:
			panic(cause)
		}
	}()
	start := &state{dir: word.Literal(env.Dir)}
	if env.Guest != nil {
		shell := Process{Command: &Command{Dir: start.dir, Backslashes: true}, a: a, state: start}
		env.Guest(shell, shell.Text(source))
		return nil
	}
	a.subshell(scope{zsh: env.Zsh}, func(sc scope) flow {
		return a.source(sc, states{start}, a.withoutMarks(source))
	})
	return nil
}

type analyzer struct {
	*Script
	budget
	env         Env
	holes       []*word.Hole     // holes that nested source refers to by index
	made        map[fileKey]bool // directories that the script makes (true) or removes (false)
	originSteps int
	lastAlive   states // where the script last stood; traps run there after an exit
}

// A scope is what surrounds a statement.
type scope struct {
	position
	text      string // the source that positions refer to
	stdin     Word
	inputs    map[string]Word // by descriptor, beside stdin
	stdout    *output         // nil when nothing in the script reads it
	parent    *Command
	remote    *word.Remote
	function  *frame
	loopExits *states
	traps     *[]trap

	zsh         bool // the shell is zsh
	captured    bool // inside a substitution
	conditional bool // may be skipped or repeated
	tested      bool // its failure does not trigger set -e
	concurrent  bool // in a pipeline or in the background
}

func (a *analyzer) gap(what string) {
	if !slices.Contains(a.Gaps, what) {
		a.Gaps = append(a.Gaps, what)
	}
}

func (a *analyzer) misread(what string) {
	a.gap(what)
	a.Misread = true
}

// likely returns value, or a hole when the analysis must be exact.
func (a *analyzer) likely(value Word, source string) Word {
	if a.env.Exact {
		return word.Derived(source, value)
	}
	return value
}

// withoutMarks frees the control bytes that words use as marks. It also hides
// carriage returns, which are plain characters to bash and spaces to the parser.
func (a *analyzer) withoutMarks(source string) string {
	source = validUTF8(source)
	for _, mark := range []string{word.HoleMark, word.WildMark, holeRef, returnMark} {
		if strings.Contains(source, mark) {
			a.misread("a control character")
			replacement := "\uFFFD"
			if mark == word.HoleMark {
				replacement = "" // bash drops NUL
			}
			source = strings.ReplaceAll(source, mark, replacement)
		}
	}
	return source
}
