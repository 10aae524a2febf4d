// Package interp holds what the interpreters of sh, PowerShell and cmd share: the list of
// commands that they fill, the limit on their work, and the [Process] through which one of them,
// or a program's description, starts another. So one list and one budget cover a call.
package interp

import (
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/word"
)

// The values that the interpreters work on.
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

// FunctionGap is the one gap that hides no command, since every call of the function is followed.
const FunctionGap = "a function definition"

// An Analysis is a script that is being filled.
type Analysis struct {
	*Script
	budget
	Env         Env
	holes       []*word.Hole     // that encoded text refers to by index
	made        map[fileKey]bool // directories that the script makes (true) or removes (false)
	originSteps int
}

// A Scope is what surrounds a command, in any language.
type Scope struct {
	Position
	Stdin  Word
	Stdout *Output // nil when nothing in the script reads it
	Parent *Command
	Remote *word.Remote

	Zsh         bool // shell source is read by zsh
	Captured    bool // inside a substitution
	Conditional bool // may be skipped or repeated
}

// Gap notes something that could not be followed.
func (a *Analysis) Gap(what string) {
	if !slices.Contains(a.Gaps, what) {
		a.Gaps = append(a.Gaps, what)
	}
}

// NoteMisread notes that the real shell may read the source differently.
func (a *Analysis) NoteMisread(what string) {
	a.Gap(what)
	a.Misread = true
}

// Likely returns value, or a hole when the analysis must be exact.
func (a *Analysis) Likely(value Word, source string) Word {
	if a.Env.Exact {
		return word.Derived(source, value)
	}
	return value
}

// NoteInherited notes that the script reads a variable which it has not set. For one that holds a
// secret it returns a hole, so that the value can be followed to where it is printed, and gets into no message.
func (a *Analysis) NoteInherited(sc Scope, name string) (hidden Word, isSecret bool) {
	if !slices.Contains(a.Inherited, name) {
		a.Spend(len(a.Inherited) / 16)
		a.Inherited = append(a.Inherited, name)
	}
	if a.Env.Exact || !secret.HoldsValue(name) {
		return Word{}, false
	}
	hole := word.Hole{Kind: word.Unset, Source: "$" + name, Secret: name}
	if value, _ := a.Env.Lookup(name); value != "" && sc.Remote == nil {
		hole.Kind, hole.NonEmpty = word.Opaque, true
	}
	return word.Unknown(hole), true
}

// List completes a command that has its directory and its environment, and adds it to the script.
func (a *Analysis) List(sc Scope, cmd *Command, argv []Word) *Command {
	a.Spend(StepsPerCommand)
	a.SpendOn(cmd.Dir)
	cmd.Remote, cmd.Parent, cmd.Origin, cmd.Line = sc.Remote, sc.Parent, sc.Origin, sc.Line
	cmd.Stdin, cmd.Captured, cmd.Diverted = sc.Stdin, sc.Captured, sc.Stdout != nil
	if len(argv) > 0 {
		cmd.Name, cmd.Program, cmd.Args = word.ProgramName(argv[0]), argv[0], argv[1:]
	}
	// Every command of a block gets the same input, so look only at its end.
	input := strings.TrimRight(sc.Stdin.Text, "\n")
	a.Spend((len(sc.Stdin.Text) - len(input)) / BytesPerStep)
	if input == word.HoleMark {
		for _, producer := range sc.Stdin.Holes[0].From {
			producer.Readers = append(producer.Readers, cmd)
		}
	}
	a.Commands = append(a.Commands, cmd)
	return cmd
}

// The limits count work, never time, so a busy machine gives the same verdict.
const (
	maxSteps    = 1_000_000 // statements and words
	maxNesting  = 64        // scripts, wrappers and function calls inside one another
	codePerStep = 4         // bytes of nested source, which may be parsed over and over
)

// What work costs.
const (
	BytesPerStep    = 64 // text that is copied counts too
	BulkDiscount    = 8  // for text that is only searched, or appended to
	StepsPerCommand = 6  // which the rules have to judge afterwards
	ItemsPerStep    = 4  // a list's values, or a word's holes
)

// A LimitError says which limit the source is over.
type LimitError string

func (e LimitError) Error() string { return "the command is over the limit for " + string(e) }

// ErrWork is the limit that most oversized commands meet.
const ErrWork LimitError = "work: it is too long, or expands too far"

// ErrNesting is the limit on what stands inside one another.
const ErrNesting LimitError = "nesting"

// WithinLimits returns the [LimitError] with which run ends, if any.
func WithinLimits(run func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case LimitError:
			err = cause
		default:
			panic(cause)
		}
	}()
	run()
	return nil
}

// A budget ends the analysis by panicking with a LimitError.
type budget struct {
	steps   int
	nesting int
}

// Spend counts steps of work.
func (b *budget) Spend(steps int) {
	if b.steps += steps; b.steps > maxSteps {
		panic(ErrWork)
	}
}

// SpendBytes counts text that is copied.
func (b *budget) SpendBytes(n int) { b.Spend(1 + n/BytesPerStep) }

// SpendOn counts one pass over words, which a short script can make huge by doubling them.
func (b *budget) SpendOn(words ...Word) {
	items, bytes := len(words), 0
	for _, w := range words {
		items, bytes = items+len(w.Holes), bytes+len(w.Text)
	}
	b.Spend(items/ItemsPerStep + bytes/BytesPerStep)
}

// SpendOnCode counts code that is about to be read. Files have a smaller budget of their own, which long ones must fit.
func (b *budget) SpendOnCode(sc Scope, code string) {
	if sc.Origin != nil {
		b.SpendBytes(len(code))
		return
	}
	b.Spend(1 + len(code)/codePerStep)
}

// Enter counts a level of nesting, until Leave.
func (b *budget) Enter() {
	if b.nesting++; b.nesting > maxNesting {
		panic(ErrNesting)
	}
}

// Leave ends a level of nesting.
func (b *budget) Leave() { b.nesting-- }

// IsShallow reports whether half of the limit on nesting is left.
func (b *budget) IsShallow() bool { return b.nesting < maxNesting/2 }

// What the files and tasks of one call may cost. Past either limit the rest is a gap, and no error.
const (
	maxOriginSteps = 150_000
	maxOriginDepth = 12
)

// UnreadGap is the gap for a file or a task that was too large or too deep to follow.
const UnreadGap = "a script or a task that is over the limits"

// A Position is where in a file an interpreter stands.
type Position struct {
	Origin *word.Origin // nil for the call's own source
	Line   int
	// FirstLine is that of the source being run, or 0 when that is a string within the file.
	FirstLine int
	// AtStart means that the next source to be run is the file's own text.
	AtStart bool
}

// Within runs what a file or a task holds. It does not enter one that it is already in.
func (a *Analysis) Within(sc Scope, origin word.Origin, run func(Scope)) {
	depth := 0
	for outer := sc.Origin; outer != nil; outer, depth = outer.Caller.Origin, depth+1 {
		if outer.File == origin.File && outer.Task == origin.Task && outer.Line == origin.Line {
			return
		}
	}
	if depth >= maxOriginDepth || a.originSteps > maxOriginSteps {
		a.Gap(UnreadGap)
		return
	}
	inside := sc
	origin.Caller, inside.Position = sc.Parent, Position{Origin: &origin, Line: origin.Line, AtStart: true}
	if sc.Origin != nil {
		run(inside)
		return
	}
	// The work is counted apart, so that no file can get the call that runs it refused.
	outer := a.budget
	a.steps = maxSteps - maxOriginSteps + a.originSteps
	if WithinLimits(func() { run(inside) }) != nil {
		a.Gap(UnreadGap)
	}
	a.originSteps, a.budget = a.steps-(maxSteps-maxOriginSteps), outer
}

// Within runs what a file or a task holds. Its commands name it as their origin, and count their lines from its start.
func (p Process) Within(origin word.Origin, run func(Process)) {
	p.a.Within(p.scope, origin, func(sc Scope) {
		p.scope = sc
		run(p)
	})
}

// AtLine returns the process for what stands a number of lines below the start of its origin's text.
func (p Process) AtLine(offset int) Process {
	if p.scope.AtStart {
		p.scope.Line = p.scope.Origin.Line + offset
	}
	return p
}

// Gap notes something that could not be followed.
func (p Process) Gap(what string) { p.a.Gap(what) }

// An Output gathers what commands print, for a pipe, a substitution or a file.
type Output struct {
	pieces []Word
	// isUncertain means that the pieces are one likely outcome, not the only one.
	isUncertain bool
}

// Print adds text to the standard output, if anything reads that.
func (sc Scope) Print(text Word) {
	if o := sc.Stdout; o != nil && text.Text != "" {
		o.pieces = append(o.pieces, text)
		o.isUncertain = o.isUncertain || sc.Conditional
	}
}

// MarkUncertain notes that the output may turn out otherwise.
func (o *Output) MarkUncertain() {
	if o != nil {
		o.isUncertain = true
	}
}

// Size counts the pieces that have been printed.
func (o *Output) Size() int {
	if o == nil {
		return 0
	}
	return len(o.pieces)
}

// Discarding returns an output for an alternative that o will not show.
func (o *Output) Discarding() *Output {
	if o == nil {
		return nil
	}
	return &Output{}
}

// Collect returns all that was printed.
func (a *Analysis) Collect(o *Output, source string) Word {
	if len(o.pieces) > 1 {
		for _, piece := range o.pieces {
			a.SpendBytes(len(piece.Text))
		}
	}
	text := word.Join("", o.pieces...)
	text.Splits = false
	if o.isUncertain {
		return a.Likely(text, source)
	}
	return text
}

// StoreOutput remembers what went into a file, for a later command that runs it.
func (a *Analysis) StoreOutput(cmd *Command, stdout *Output) {
	for _, redirect := range slices.Backward(cmd.Redirects) {
		if redirect.Stdout && stdout != nil {
			a.store(cmd, redirect.File, a.Collect(stdout, "output"), redirect.Access == word.Append)
			return
		}
	}
}

// These marks, like those of package word, are never in the text that an interpreter is given.
const (
	HoleRef    = "\x02" // surrounds a hole's index in encoded text
	ReturnMark = "\x03" // a carriage return, while it is hidden from a parser
)

// Encode returns a word's text with each hole as a reference that survives parsing.
func (a *Analysis) Encode(w Word) string {
	if w.Known() {
		return w.Marked()
	}
	var text strings.Builder
	for i, piece := range strings.Split(w.Marked(), word.HoleMark) {
		if i > 0 {
			text.WriteString(HoleRef + strconv.Itoa(len(a.holes)) + HoleRef)
			a.holes = append(a.holes, w.Holes[i-1])
		}
		text.WriteString(piece)
	}
	return text.String()
}

// Decode turns any part of such text back into a word.
func (a *Analysis) Decode(text string) Word {
	text = strings.ReplaceAll(text, ReturnMark, "\r")
	if !strings.Contains(text, HoleRef) {
		return word.FromMarked(text, nil)
	}
	var holes []*word.Hole
	pieces := strings.Split(text, HoleRef)
	for i := 1; i < len(pieces); i += 2 {
		if index, err := strconv.Atoi(pieces[i]); err == nil && index >= 0 && index < len(a.holes) {
			pieces[i], holes = word.HoleMark, append(holes, a.holes[index])
		}
	}
	return word.FromMarked(strings.Join(pieces, ""), holes)
}

// WithoutMarks frees the control bytes that words use as marks.
func (a *Analysis) WithoutMarks(source string) string {
	source = strings.ToValidUTF8(source, "\uFFFD")
	for _, mark := range []string{word.HoleMark, word.WildMark, HoleRef, ReturnMark} {
		if strings.Contains(source, mark) {
			a.NoteMisread("a control character")
			replacement := "\uFFFD"
			if mark == word.HoleMark {
				replacement = "" // bash drops NUL
			}
			source = strings.ReplaceAll(source, mark, replacement)
		}
	}
	return source
}
