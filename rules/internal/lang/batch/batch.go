// Package batch reads the language of cmd.exe: the line after /c, and .bat and .cmd files.
//
// It keeps the variables, the directory and the flow of control, hands every other command
// to a [interp.Process], and does no I/O. Where it cannot decide a condition it follows both
// branches. All its work counts against the process's limits, and what it leaves out is a gap.
package batch

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/word"
)

const (
	mostStates = 16 // in which one statement is run
	mostRounds = 12 // jumps back to one label
	mostCalls  = 8  // subroutines inside one another
)

// A reader runs one text. Its strings hold unknown values as [interp.Process.Encode] writes them.
type reader struct {
	shell  interp.Process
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
	// ranUnread means that another batch file was called, which may have set any variable.
	ranUnread bool
	// jump is the label to which it is on its way.
	jump string
}

const endOfFile = "eof"

// Line reads what cmd is given after /c, or on its standard input.
func Line(p interp.Process, source word.Word, delayed bool) {
	newReader(p, source).runFrom(p, 0, state{delayed: delayed})
}

// File reads a batch file. The parameters start with its own full path.
func File(p interp.Process, source word.Word, params ...word.Word) {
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

func newReader(p interp.Process, source word.Word) *reader {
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
func (r *reader) runFrom(p interp.Process, first int, start state) []state {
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

// run returns the states in which a node may end.
func (r *reader) run(p interp.Process, n *node, st state) []state {
	if p.Spend(1); st.jump != "" {
		return []state{st}
	}
	switch n.kind {
	case simple:
		return r.simple(p.AtLine(n.line), n, st)
	case pipeline:
		last := len(n.parts) - 1
		for _, part := range n.parts[:last] {
			p = p.Reading(p.Piped(func(p interp.Process) { r.run(p, part, st) }))
		}
		r.run(p, n.parts[last], st)
		return []state{st}
	case condition:
		if holds, known := r.decide(n, st); known && holds {
			return r.run(p, n.parts[0], st)
		} else if known {
			return r.run(p, n.parts[1], st)
		}
		return r.union(r.run(p.Perhaps(), n.parts[0], st), r.run(p.Perhaps(), n.parts[1], st)...)
	case loop:
		return r.loop(p.AtLine(n.line), n, st)
	default:
		if len(n.redirects) > 0 {
			r.invoke(p.AtLine(n.line), st, interp.Invocation{Source: "(…)", Redirects: r.redirects(n, st)})
		}
		return r.list(p, n, st)
	}
}

// list runs commands one after another. It takes those before && to succeed, unless the script would then jump away.
func (r *reader) list(p interp.Process, n *node, st state) []state {
	states := []state{st}
	for i, part := range n.parts {
		var after []state
		for _, before := range states {
			after = r.union(after, r.run(p, part, before)...)
		}
		goesOn := slices.ContainsFunc(after, func(st state) bool { return st.jump == "" })
		mayBeSkipped := n.kind == orElse || n.kind == andThen && !goesOn
		if i > 0 && mayBeSkipped {
			after = r.union(after, states...)
		}
		states = after
	}
	return states
}

// decide evaluates an if, in which a variable that nothing set is empty.
func (r *reader) decide(n *node, st state) (holds, known bool) {
	head, negated := n.head, n.head[0] == "not" && len(n.head) > 1
	if negated {
		head = head[1:]
	}
	right, isKnown := r.settled(r.expandLate(n.text, st))
	switch test := strings.ToLower(head[len(head)-1]); {
	case test == "defined":
		value, isSettled := r.settled(r.lookUp(right, st))
		return (value != "") != negated, isKnown && isSettled
	case len(head) == 2 && word.Listed("equ neq", test):
		left, isSettled := r.settled(r.expandLate(head[0], st))
		dependsOnCase := left != right && strings.EqualFold(left, right)
		return (left == right) == (test == "equ") != negated, isKnown && isSettled && !dependsOnCase
	}
	return false, false
}

func (r *reader) settled(text string) (value string, known bool) {
	w := r.shell.Decode(text)
	isOpen := func(hole *word.Hole) bool { return hole.Kind != word.Unset }
	return strings.ReplaceAll(w.Text, word.HoleMark, ""), !slices.ContainsFunc(w.Holes, isOpen) && !hasWildcard(w.Text)
}

func hasWildcard(text string) bool { return strings.ContainsAny(text, "*?") }

func (r *reader) loop(p interp.Process, n *node, st state) []state {
	if len(n.head) == 0 || len(n.head[len(n.head)-1]) != len("%i") {
		p.Gap("a for without a variable")
		return r.run(p.Perhaps(), n.parts[0], st)
	}
	name, states := n.head[len(n.head)-1], []state{st}
	for _, item := range r.items(p, n, st) {
		var after []state
		for _, before := range states {
			inside := before.with(name, item)
			for _, end := range r.run(p.Perhaps(), n.parts[0], inside) {
				if end.variables == inside.variables {
					end.variables = before.variables
				} else {
					end = end.with(name, "")
				}
				after = r.union(after, end)
			}
		}
		states = after
	}
	return states
}

// items returns the values of a for's variable. A wildcard stays one, and stands for all that it matches.
func (r *reader) items(p interp.Process, n *node, st state) []string {
	set, options := r.expandLate(n.text, st), n.head[:len(n.head)-1]
	has := func(name string) bool {
		return slices.ContainsFunc(options, func(option string) bool { return strings.EqualFold(option, name) })
	}
	switch {
	case has("/l"):
		return []string{r.encode(word.Digits(n.head[len(options)]))}
	case has("/f") && len(set) > 1 && strings.ContainsAny(set[:1], "'`"):
		inner := reader{shell: r.shell, lines: []string{strings.Trim(set, set[:1])}}
		statement, _ := inner.parse(0, st)
		var output word.Word
		p.Nest(func() { output = p.Capture(func(p interp.Process) { inner.run(p, statement, st) }) })
		return []string{r.encode(firstItem(output.TrimRight("\n"), set))}
	case has("/f"):
		return []string{r.unknown(word.Opaque, n.head[len(options)])}
	case has("/r"):
		root := "."
		if last := options[len(options)-1]; !word.Listed("/r /d", strings.ToLower(last)) {
			root = unquoted(r.expandLate(last, st))
		}
		return r.itemsBelow(p, st, root, set)
	}
	return word.SplitQuoted(set, delimiters, false)
}

func firstItem(output word.Word, source string) word.Word {
	isOneField := output.Text != "" && !strings.ContainsAny(output.Text, " \n")
	if output.Only() == nil && !isOneField {
		output = word.Derived(source, output)
	}
	return output.NonEmpty()
}

// itemsBelow returns what for /r finds, which is what dir /s lists.
func (r *reader) itemsBelow(p interp.Process, st state, root, set string) (items []string) {
	for _, name := range word.SplitQuoted(set, delimiters, false) {
		listing := r.invocation("dir", ` /b /s "`+root+`\`+unquoted(name)+`"`)
		output := p.Capture(func(p interp.Process) { r.invoke(p, st, listing) })
		items = append(items, r.encode(firstItem(output.TrimRight("\n"), name)))
	}
	return items
}
