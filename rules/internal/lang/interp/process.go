package interp

import (
	"path"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// A Process is a program that the script starts. Through it, whoever knows the
// program tells the interpreter what that runs, prints and writes. The methods
// that return a Process describe a child's surroundings and change nothing.
type Process struct {
	*Command
	a     *Analysis
	scope Scope
	shell Shell
}

// A Shell is the directory and the variables from which a process starts its children. It is never
// changed. Programs hand their command lines to sh, so that is the package which implements it.
type Shell interface {
	Directory() Word
	// NewCommand returns a command that has only its directory and its environment.
	NewCommand() *Command
	In(dir Word) Shell
	// Login returns a shell with no variables.
	Login(dir Word) Shell
	Export(sc Scope, name string, value Word) Shell
	LookupEnv(sc Scope, name string) (Word, bool)
	Launch(sc Scope, argv []Word)
	// Run interprets source in a new shell. The parameters start with $0.
	Run(sc Scope, source Word, params []Word)
}

// NewProcess returns the process of a command that a shell starts.
func (a *Analysis) NewProcess(cmd *Command, sc Scope, shell Shell) Process {
	return Process{cmd, a, sc, shell}
}

// In returns the process with another working directory, which may be relative.
func (p Process) In(dir Word) Process {
	here := Command{Dir: p.shell.Directory(), Backslashes: p.Backslashes}
	p.shell = p.shell.In(here.Path(dir).Cleaned())
	return p
}

// On returns the process as a fresh login on a remote side.
func (p Process) On(remote *word.Remote, dir Word) Process {
	p.scope.Remote, p.scope.Zsh, p.shell = remote, false, p.shell.Login(dir)
	return p
}

// WithZsh says whether the shell source that the process runs is read by zsh.
func (p Process) WithZsh(zsh bool) Process {
	p.scope.Zsh = zsh
	return p
}

// Repeating returns the process for children that get no input, and may run any number of times.
func (p Process) Repeating() Process {
	p.scope.Stdin, p.scope.Conditional = Word{}, true
	return p
}

// Silent returns the process for children whose output nothing in the script reads.
func (p Process) Silent() Process {
	p.scope.Stdout = nil
	return p
}

// Relaying returns the process for children whose output is only a part of its own. That part follows
// a pipe or a redirection, and is left out of a substitution, whose value stays one unknown word.
func (p Process) Relaying() Process {
	if p.scope.Captured {
		return p.Silent()
	}
	return p
}

// Exporting applies the NAME=value words that lead a list, and returns the others.
func (p Process) Exporting(words []Word) (Process, []Word) {
	for ; len(words) > 0; words = words[1:] {
		name, _, found := strings.Cut(words[0].Text, "=")
		if words[0].Only() != nil && words[0].Splits && len(words) > 1 {
			// As in `env $(cat .env) cmd`.
			p.Gap("an unknown environment")
			continue
		}
		if !found || name == "" || strings.Contains(name, "/") {
			break
		}
		p.shell = p.shell.Export(p.scope, name, words[0].Tail(len(name)+1))
	}
	return p, words
}

// Launch runs a program with its arguments.
func (p Process) Launch(argv ...Word) { p.shell.Launch(p.scope, argv) }

// Shell runs source in a new shell. The parameters start with $0.
func (p Process) Shell(source Word, params ...Word) { p.shell.Run(p.scope, source, params) }

// ShellFile runs a script in a new shell, if its text is known.
func (p Process) ShellFile(file Word, params ...Word) {
	p.Read(file, func(p Process, source Word) { p.Shell(source, append([]Word{file}, params...)...) })
}

// Read calls run with each text that the process may find in a script, on disk or supplied by the call.
func (p Process) Read(file Word, run func(Process, Word)) {
	origins := p.a.Env.Open(p.Command, file)
	for _, origin := range origins {
		p.Within(origin, func(p Process) { run(p, p.Text(origin.Text)) })
	}
	if source, ok := p.Content(file); ok && source.Text != "" && len(origins) == 0 {
		if source.Text == p.scope.Stdin.Text {
			p.scope.Stdin = Word{}
		}
		run(p, source)
	}
}

// Step lists a command that is not followed any further: one with no words for
// something that the program does by itself, or one whose program is unknown.
func (p Process) Step(argv ...Word) *Command {
	cmd := p.a.List(p.scope, p.shell.NewCommand(), argv)
	cmd.Source = p.Source
	return cmd
}

// Heard reports whether anything in the script reads what the process prints.
func (p Process) Heard() bool { return p.scope.Stdout != nil }

// Print writes text to the standard output.
func (p Process) Print(text Word) {
	p.a.SpendBytes(len(text.Text))
	p.scope.Print(text)
}

// PrintLine writes text and a newline.
func (p Process) PrintLine(text Word) { p.Print(word.Line(text)) }

// Content returns what the process would read from a file that the script itself supplies.
func (p Process) Content(file Word) (Word, bool) { return p.a.Content(p.Command, file) }

// Write notes what a file will hold, for a later command that runs it.
func (p Process) Write(file, content Word, appending bool) {
	p.a.store(p.Command, file, content, appending)
}

// Likely returns a value that is a good guess, or a hole when the analysis must be exact.
func (p Process) Likely(value Word) Word { return p.a.Likely(value, p.Source) }

// Text returns a word for bytes that did not come from the script's source.
func (p Process) Text(text string) Word { return word.Literal(p.a.WithoutMarks(text)) }

// Spend counts work against the limit, a step for each word or for each 64 bytes that are copied.
func (p Process) Spend(steps int) { p.a.Spend(steps) }

// Encode returns a word as plain text in which its holes survive another language's reader.
func (p Process) Encode(w Word) string {
	p.a.SpendOnCode(p.scope, w.Text)
	return p.a.Encode(w)
}

// Decode turns any part of such text back into a word.
func (p Process) Decode(text string) Word { return p.a.Decode(text) }

// The methods here serve the readers of other shell languages. Such a reader keeps its own variables
// and control flow, and hands each command to a Process, so that one list and one budget cover a call.

// An Invocation is one command of another shell language.
type Invocation struct {
	Source    string // as written
	Argv      []Word
	Redirects []word.Redirect
	// Runs, if set, says what it runs and prints, in the place of [Env.Run].
	Runs func(Process)
}

// Invoke lists a command and follows what it runs. It is never taken for one of sh's builtins or functions.
func (p Process) Invoke(in Invocation) *Command {
	for _, redirect := range in.Redirects {
		if redirect.Stdout {
			p.scope.Stdout.MarkUncertain()
			p.scope.Stdout = &Output{}
		}
	}
	if p.scope.Parent != nil {
		p.scope.Parent.Wraps = true
	}
	p.a.Spend(len(in.Argv) + len(p.scope.Stdin.Holes))
	cmd := p.Step(in.Argv...)
	cmd.Source, cmd.Redirects, cmd.Backslashes = in.Source, in.Redirects, true
	// A pipeline of objects may mix the output of several commands.
	for _, producer := range cmd.Stdin.Producers() {
		if last := len(producer.Readers) - 1; last < 0 || producer.Readers[last] != cmd {
			producer.Readers = append(producer.Readers, cmd)
		}
	}
	if p.Command, p.scope.Parent = cmd, cmd; in.Runs != nil {
		in.Runs(p)
	} else if len(in.Argv) > 0 {
		p.a.Env.Run(p)
	}
	p.a.StoreOutput(cmd, p.scope.Stdout)
	return cmd
}

// Note adds a builtin to [Script.Noted].
func (p Process) Note(source string, argv []Word) {
	p.a.Spend(StepsPerCommand + len(argv))
	p.a.Noted = append(p.a.Noted, &Command{Name: argv[0].Text, Program: argv[0], Args: argv[1:], Source: source})
}

// Directory returns where the process's children start.
func (p Process) Directory() Word { return p.shell.Directory() }

// Reading returns the process for children that get this input.
func (p Process) Reading(stdin Word) Process {
	p.scope.Stdin = stdin
	return p
}

// Perhaps returns the process for children that may be skipped or repeated.
func (p Process) Perhaps() Process {
	p.scope.Conditional = true
	return p
}

// Piped returns what run prints for the next command of a pipeline.
func (p Process) Piped(run func(Process)) Word {
	p.scope.Stdout, p.scope.Conditional = &Output{}, false
	run(p)
	return p.a.Collect(p.scope.Stdout, "input")
}

// Capture returns what run prints into a value.
func (p Process) Capture(run func(Process)) Word {
	p.scope.Captured = true
	return p.Piped(run)
}

// Nest counts one level against the limit on nesting, for as long as run takes.
func (p Process) Nest(run func()) {
	p.a.Enter()
	defer p.a.Leave()
	run()
}

// Exact reports whether a value that is only likely must be a hole.
func (p Process) Exact() bool { return p.a.Env.Exact }

// AtFileStart reports whether the source that is about to run is the text of a file.
func (p Process) AtFileStart() bool { return p.scope.AtStart }

// HasDirectory reports whether a directory will be there. On a remote side, it is taken to be.
func (p Process) HasDirectory(dir Word) bool {
	here := &Command{Dir: p.shell.Directory(), Remote: p.scope.Remote}
	if exists, isMarked := p.a.Made(here, dir); isMarked {
		return exists
	}
	return here.Remote != nil || p.a.Env.IsDir(here.Path(dir).Text)
}

// Inherit returns a variable of the environment as [Process.Getenv] finds it, or a hole if it is a secret or unset.
func (p Process) Inherit(name, source string) Word {
	if hole, isSecret := p.a.NoteInherited(p.scope, strings.ToUpper(name)); isSecret {
		return hole
	}
	if value, isSet := p.Getenv(name); isSet {
		return value
	}
	return word.Unknown(word.Hole{Kind: word.Unset, Source: source})
}

// Misread notes that the real shell may read the source differently.
func (p Process) Misread(what string) { p.a.NoteMisread(what) }

func (a *Analysis) store(cmd *Command, file, content Word, appending bool) {
	if file.Text == "/dev/null" {
		return
	}
	if a.written == nil {
		a.written = map[fileKey]Word{}
	}
	key := keyOf(cmd, file)
	if old, ok := a.written[key]; ok && appending {
		a.SpendBytes((len(old.Text) + len(content.Text)) / BulkDiscount)
		a.Spend(len(old.Holes) / ItemsPerStep / BulkDiscount)
		content = word.Join("", old, content)
	}
	a.written[key] = content
}

// MarkDirectory notes that a directory is made or removed, for a later cd.
func (p Process) MarkDirectory(dir Word, exists bool) {
	if p.a.made == nil {
		p.a.made = map[fileKey]bool{}
	}
	p.a.made[keyOf(p.Command, dir)] = exists
}

// Made reports whether the script has made a directory, if it has made or removed it.
func (a *Analysis) Made(cmd *Command, dir Word) (exists, isMarked bool) {
	exists, isMarked = a.made[keyOf(cmd, dir)]
	return exists, isMarked
}

// A fileKey names a file that the script writes or a directory that it makes.
type fileKey struct{ remote, path string }

func keyOf(c *Command, file Word) fileKey {
	key := fileKey{path: path.Clean(c.Path(file).String())}
	if c.Remote != nil {
		key.remote = c.Remote.Name
	}
	return key
}

// Content returns what the command would read from file, when the script
// itself supplies it: a file that it wrote, a process substitution, or stdin.
func (s *Script) Content(c *Command, file Word) (Word, bool) {
	if hole := file.Only(); hole != nil && hole.Kind == word.Pipe {
		return hole.Content, true
	}
	if word.Listed("- /dev/stdin /dev/fd/0 /proc/self/fd/0", file.Text) {
		return c.Stdin, true
	}
	if len(s.written) == 0 {
		return Word{}, false
	}
	content, ok := s.written[keyOf(c, file)]
	return content, ok
}

// LookupEnv returns a variable of the process's environment.
func (p Process) LookupEnv(name string) (Word, bool) { return p.shell.LookupEnv(p.scope, name) }

// Getenv returns a variable as a Windows shell sees it: by its name in any letter case,
// and with its usual value if Windows always sets it.
func (p Process) Getenv(name string) (Word, bool) {
	upper := strings.ToUpper(name)
	for _, spelling := range []string{name, upper} {
		if value, ok := p.LookupEnv(spelling); ok {
			return value, true
		}
	}
	value, ok := p.usualOnWindows(upper)
	if !ok {
		return Word{}, false
	}
	return p.a.Likely(value, "$env:"+name), true
}

// windowsVariables has the usual values, one a line. A ~ stands for the user's profile.
const windowsVariables = `
USERPROFILE=~
APPDATA=~/AppData/Roaming
LOCALAPPDATA=~/AppData/Local
TEMP=~/AppData/Local/Temp
TMP=~/AppData/Local/Temp
ONEDRIVE=~/OneDrive
SYSTEMDRIVE=C:
HOMEDRIVE=C:
SYSTEMROOT=C:\Windows
WINDIR=C:\Windows
COMSPEC=C:\Windows\System32\cmd.exe
PROGRAMFILES=C:\Program Files
PROGRAMW6432=C:\Program Files
PROGRAMFILES(X86)=C:\Program Files (x86)
COMMONPROGRAMFILES=C:\Program Files\Common Files
PROGRAMDATA=C:\ProgramData
ALLUSERSPROFILE=C:\ProgramData
PUBLIC=C:\Users\Public`

func (p Process) usualOnWindows(name string) (Word, bool) {
	profile, hasProfile := p.LookupEnv("USERPROFILE")
	if !hasProfile {
		profile, hasProfile = p.LookupEnv("HOME")
	}
	_, rest, isListed := strings.Cut(windowsVariables, "\n"+name+"=")
	value, _, _ := strings.Cut(rest, "\n")
	switch user := path.Base(word.InnerPath(profile.String())); {
	case name == "USERNAME":
		return word.Literal(user), hasProfile
	case name == "HOMEPATH":
		return word.Literal(`\Users\` + user), hasProfile
	case strings.HasPrefix(value, "~"):
		return word.Join("", profile, word.Literal(value[1:])), hasProfile
	}
	return word.Literal(value), isListed
}
