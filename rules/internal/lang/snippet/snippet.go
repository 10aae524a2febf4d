// Package snippet finds what a program in Python, JavaScript, Ruby, Perl or PHP runs, deletes, writes, prints and
// asks of a database or a server. It computes only with literals, the program's own path and its arguments: a string
// that is printed, stored or matched stays data. A function runs only if code that runs names it.
package snippet

import (
	"strings"

	"example.com/hookkit/rules/internal/effect"
)

// A Language is one that an interpreter runs.
type Language uint8

// The languages.
const (
	Python Language = iota
	JavaScript
	Ruby
	Perl
	PHP
)

// These stand in a text for what it does not spell out. They are noncharacters, so no real text holds them.
const (
	Home    = "\uFDD0" // the home directory
	Unknown = "\uFDD1" // a value that the program computes
)

// maxWork bounds the tokens, and the looks at them.
const maxWork = 1_000_000

// A Program is source code, and how it is started.
type Program struct {
	Language Language
	Code     string
	File     string // its path, if it has one
	Args     []string
	// ArgsAreKnown means that no argument has a part that is unknown, so that a branch on them can be decided.
	ArgsAreKnown bool
}

// A Step is one thing that the program does.
type Step struct {
	Action Action
	// Line counts the lines before the step's own.
	Line int
	// Words are the paths, the argument list, the one text of shell source or SQL, the name of
	// a call that empties a database, or a request's method, URL and body.
	Words []string
	// Dir is where a command runs, if the program says.
	Dir string
	// Effect is what happens to the paths, and Recursive means that it reaches below them.
	Effect    effect.Kind
	Recursive bool
	// Database is the one that the step is for, as far as the program says.
	Database Database
}

// An Action is the kind of a step.
type Action uint8

// The actions.
const (
	Touches Action = iota
	ChangesDir
	Launches
	RunsShell
	RunsInput
	RunsDownload
	PrintsInput
	PrintsVariable
	Queries
	Empties
	Flushes
	Requests
)

// A reader follows a program's tokens.
type reader struct {
	language     Language
	known        calls
	canRun       bool
	file         string
	args         []string
	argsAreKnown bool
	tokens       []token

	program  definition
	starting map[int]*definition
	named    map[string][]*definition
	scope    *definition
	globals  []string

	position, line int
	work           int
	depth, calls   int // of expressions, and of functions
	end            int // of the expression being read, so that nested calls cost linear time

	defaults            map[string]bool
	switchedOff         []string
	switchesOnArguments bool
	database            Database // the latest that was connected to
	server              string   // the URL of the latest HTTP client that was made for one
	steps               []Step
}

func (r *reader) isExhausted() bool { return r.work > maxWork }

// Read returns the steps of a program. For one that is too much work, it returns the first of them and false.
func Read(p Program) (steps []Step, isWhole bool) {
	r := &reader{
		language: p.Language, known: callsOf(p.Language), file: p.File, args: p.Args, argsAreKnown: p.ArgsAreKnown,
		tokens: tokenize(p.Language, p.Code), starting: map[int]*definition{}, named: map[string][]*definition{},
	}
	r.canRun, r.work = strings.Contains(p.Code, r.known.needs), len(r.tokens)
	r.program.variables, r.scope = map[string]value{}, &r.program
	r.outline()
	r.run(span{0, len(r.tokens)})
	return r.steps, !r.isExhausted()
}
