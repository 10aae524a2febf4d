// Package batch reads the language of cmd.exe: the line after /c, and .bat and .cmd files.
//
// It keeps the variables, the directory and the flow of control, hands every other command
// to a [sh.Process], and does no I/O. Where it cannot decide a condition it follows both
// branches. All its work counts against the process's limits, and what it leaves out is a gap.
package batch

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

const (
	mostStates = 16 // in which one statement is run
	mostRounds = 12 // jumps back to one label
	mostCalls  = 8  // subroutines inside one another
)

// A reader runs one text. Its strings hold unknown values as [sh.Process.Encode] writes them.
type reader struct {
	shell  sh.Process
	lines  []string
	labels map[string]int
	isFile bool
	calls  int
}

// A state is one way in which the script may stand. It is copied, and what it points to never changes.
type state struct {
	variables *variable
	directory *directory // nil where the shell started
	params    *[]string  // from %0 on
	local     *state     // what endlocal restores
	delayed   bool       // !NAME! is expanded
	// borrowed means that another batch file was called, which may have set any variable.
	borrowed bool
	// jump is the label to which it is on its way.
	jump string
}

const endOfFile = "eof"

// Line reads what cmd is given after /c, or on its standard input.
func Line(p sh.Process, source word.Word, delayed bool) {
	newReader(p, source).runFrom(p, 0, state{delayed: delayed})
}

// File reads a batch file. The parameters start with its own full path.
func File(p sh.Process, source word.Word, params ...word.Word) {
	r := newReader(p, source)
	r.isFile = true
	texts := make([]string, len(params))
	for i, param := range params {
		texts[i] = r.encode(quoted(param))
	}
	r.runFrom(p, 0, state{params: &texts})
}

// CommandLine returns the line that cmd runs when these arguments follow /c. Windows joins
// them and quotes those with a space, and cmd strips the outer quotes unless they hold a program's path.
func CommandLine(args []word.Word) word.Word {
	args = slices.Clone(args)
	for i, arg := range args {
		if i > 0 || isProgramPath(arg.Text) {
			args[i] = quoted(arg)
		}
	}
	line := word.Join(" ", args...)
	inside, isQuoted := strings.CutPrefix(line.Text, `"`)
	first, _, isClosed := strings.Cut(inside, `"`)
	holdsCommand := first == "" || strings.ContainsAny(first, blanks) && !isProgramPath(first)
	if !isQuoted || !isClosed || !holdsCommand {
		return line
	}
	last := strings.LastIndex(line.Text, `"`)
	return word.Join("", line.Slice(1, last), line.Tail(last+1))
}

func isProgramPath(text string) bool {
	text = strings.ToLower(text)
	first, _, _ := strings.Cut(text, " ")
	hasArguments := IsFile(first) || strings.HasSuffix(first, ".exe") || strings.ContainsAny(text, `&|<>"`)
	endsInProgram := IsFile(text) || strings.HasSuffix(text, ".exe")
	return strings.ContainsAny(first, `\:`) && !hasArguments && endsInProgram
}

func quoted(w word.Word) word.Word {
	isOneField := w.Text != "" && !strings.ContainsAny(w.Text, blanks)
	if isOneField || strings.Contains(w.Text, `"`) {
		return w
	}
	return word.Join("", word.Literal(`"`), w, word.Literal(`"`))
}

// IsFile reports whether a name is that of a batch file.
func IsFile(name string) bool {
	extension := name[max(0, len(name)-len(".bat")):]
	return strings.EqualFold(extension, ".bat") || strings.EqualFold(extension, ".cmd")
}

func newReader(p sh.Process, source word.Word) *reader {
	r := &reader{shell: p, labels: map[string]int{}}
	r.lines = strings.Split(strings.ReplaceAll(r.encode(source), "\r", ""), "\n")
	p.Spend(len(r.lines))
	for i, line := range slices.Backward(r.lines) {
		if label, isLabel := strings.CutPrefix(strings.TrimLeft(line, blanks+"@"), ":"); isLabel {
			r.labels[labelName(label)] = i
		}
	}
	r.labels[endOfFile] = len(r.lines)
	return r
}

func labelName(text string) string {
	text = strings.TrimLeft(text, blanks+":")
	return strings.ToLower(text[:strings.IndexAny(text+" ", delimiters)])
}

// runFrom runs the lines from one on, and returns the states in which the end is reached.
func (r *reader) runFrom(p sh.Process, first int, start state) []state {
	waiting, rounds := map[int][]state{first: {start}}, map[int]int{}
	for line := first; line < len(r.lines); {
		p.Spend(1)
		states, resume := waiting[line], line+1
		delete(waiting, line)
		for _, st := range states {
			statement, next := r.parse(line, st)
			for _, after := range r.run(p, statement, st) {
				target, found := next, true
				if after.jump != "" {
					target, found = r.labels[after.jump]
				}
				if !found {
					p.Gap("a goto whose label is unknown")
					target = next
				}
				if target <= line {
					if rounds[target]++; rounds[target] > mostRounds {
						p.Gap("a loop that was not followed to its end")
						target = next
					}
				}
				after.jump = ""
				waiting[target], resume = r.union(waiting[target], after), min(resume, target)
			}
		}
		line = resume
	}
	return waiting[len(r.lines)]
}

// parse returns the statement that starts on a line, and the line after it.
func (r *reader) parse(line int, st state) (*node, int) {
	p := parser{lines: r.lines, next: line, nest: r.shell.Nest}
	p.expand = func(text string) string { return r.expandPercents(text, st) }
	p.nextLine()
	statement := p.joined(sequence)
	if strings.TrimLeft(p.rest, blanks) != "" {
		r.shell.Gap("text that cmd would not accept")
	}
	return statement, p.next
}

func (r *reader) union(states []state, more ...state) []state {
	for _, st := range more {
		switch {
		case slices.Contains(states, st):
		case len(states) < mostStates:
			states = append(states, st)
		default:
			r.shell.Gap("more branches than are followed")
		}
	}
	return states
}
