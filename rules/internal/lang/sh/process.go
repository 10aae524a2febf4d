package sh

import "example.com/hookkit/rules/internal/word"

// A Process is a program that the script starts. Through it, whoever knows the
// program tells the interpreter what that runs, prints and writes. The methods
// that return a Process describe a child's surroundings and change nothing.
type Process struct {
	*Command
	a     *analyzer
	scope scope
	state *state
}

// In returns the process with another working directory, which may be relative.
func (p Process) In(dir Word) Process {
	here := Command{Dir: p.state.dir, Backslashes: p.Backslashes}
	p.state = p.state.in(cleanDirectory(here.Path(dir)))
	return p
}

// On returns the process as a fresh login on a remote side.
func (p Process) On(remote *word.Remote, dir Word) Process {
	p.scope.remote, p.scope.zsh, p.state = remote, false, (&state{dir: dir}).set("@")
	return p
}

// WithZsh says whether the shell source that the process runs is read by zsh.
func (p Process) WithZsh(zsh bool) Process {
	p.scope.zsh = zsh
	return p
}

// Repeating returns the process for children that get no input, and may run any number of times.
func (p Process) Repeating() Process {
	p.scope.stdin, p.scope.conditional = Word{}, true
	return p
}

// Silent returns the process for children whose output nothing in the script reads.
func (p Process) Silent() Process {
	p.scope.stdout = nil
	return p
}

// Exporting applies the NAME=value words that lead a list, and returns the others.
func (p Process) Exporting(words []Word) (Process, []Word) {
	p.state, words = p.a.exportWords(p.state, words)
	return p, words
}

// Launch runs a program with its arguments.
func (p Process) Launch(argv ...Word) { p.a.launch(p.scope, p.state, argv) }

// Shell runs source in a new shell. The parameters start with $0.
func (p Process) Shell(source Word, params ...Word) { p.a.childShell(p.scope, p.state, source, params) }

// ShellFile runs a script in a new shell, if its text is known.
func (p Process) ShellFile(file Word, params ...Word) {
	p.Read(file, func(p Process, source Word) { p.Shell(source, append([]Word{file}, params...)...) })
}

// Read calls run with each text that the process may find in a script, on disk or supplied by the call.
func (p Process) Read(file Word, run func(Process, Word)) {
	origins := p.a.env.Open(p.Command, file)
	for _, origin := range origins {
		p.Within(origin, func(p Process) { run(p, p.Text(origin.Text)) })
	}
	if source, ok := p.Content(file); ok && source.Text != "" && len(origins) == 0 {
		if source.Text == p.scope.stdin.Text {
			p.scope.stdin = Word{}
		}
		run(p, source)
	}
}

// Step lists a command that is not followed any further: one with no words for
// something that the program does by itself, or one whose program is unknown.
func (p Process) Step(argv ...Word) *Command {
	cmd := p.a.emit(p.scope, p.state, argv)
	cmd.Source = p.Source
	return cmd
}

// Heard reports whether anything in the script reads what the process prints.
func (p Process) Heard() bool { return p.scope.stdout != nil }

// Print writes text to the standard output.
func (p Process) Print(text Word) {
	if p.a.spendBytes(len(text.Text)); p.Heard() {
		p.scope.stdout.write(p.scope, text)
	}
}

// PrintLine writes text and a newline.
func (p Process) PrintLine(text Word) { p.Print(line(text)) }

// Content returns what the process would read from a file that the script itself supplies.
func (p Process) Content(file Word) (Word, bool) { return p.a.Content(p.Command, file) }

// Write notes what a file will hold, for a later command that runs it.
func (p Process) Write(file, content Word, appending bool) {
	p.a.store(p.Command, file, content, appending)
}

// MarkDirectory notes that a directory is made or removed, for a later cd.
func (p Process) MarkDirectory(dir Word, exists bool) { p.a.markDirectory(p.Command, dir, exists) }

// Likely returns a value that is a good guess, or a hole when the analysis must be exact.
func (p Process) Likely(value Word) Word { return p.a.likely(value, p.Source) }

// Text returns a word for bytes that did not come from the script's source.
func (p Process) Text(text string) Word { return word.Literal(p.a.withoutMarks(text)) }

// Spend counts work against the limit, a step for each word or for each 64 bytes that are copied.
func (p Process) Spend(steps int) { p.a.spend(steps) }

// Encode returns a word as plain text in which its holes survive another language's reader.
func (p Process) Encode(w Word) string {
	p.a.spendOnCode(p.scope, w.Text)
	return p.a.refer(w)
}

// Decode turns any part of such text back into a word.
func (p Process) Decode(text string) Word { return p.a.restore(text) }
