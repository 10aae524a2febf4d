// Package pwsh turns PowerShell source into the commands that it would run.
//
// It keeps the variables, the location and the flow of control, hands every other command to a [interp.Process], and
// does no I/O. A cmdlet arrives there under its full name in lower case, and a static method of .NET as
// [type]::name. All work counts against the process's limits, and whatever is not followed is a gap.
//
// The guard's reading keeps every value that a variable may have. The exact reading, on which an
// approval rests, has a hole for each value that depends on a branch or on a corner of the language.
package pwsh

import (
	"errors"
	"path"
	"strings"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
	"example.com/hookkit/rules/internal/word"
)

// A reader is what surrounds a statement. It is copied on the way in, and only its session is shared.
type reader struct {
	*session
	shell  interp.Process
	out    *sink // nil when output leaves PowerShell
	region *region
	calls  *call
	file   string // the text of the script file that is being run
	source string // the statement that is being run, as written

	testing     bool // inside a condition
	mustSucceed bool // what follows runs only if this succeeds
}

// A session is one run of PowerShell.
type session struct {
	variables map[string]value // by key
	exported  []string         // the names of the environment variables that the script sets
	tested    map[string]bool  // variables that a condition has looked at since they were set
	// ranUnread means that code which was not read may have set any variable.
	ranUnread bool
}

// Command runs source in a new PowerShell.
func Command(p interp.Process, source word.Word) {
	r := start(p)
	r.runHere(r.parse(source), invocation{input: lines(p.Stdin)})
}

// File runs a script in a new PowerShell. Among the arguments, -Name is a parameter.
func File(p interp.Process, file word.Word, args ...word.Word) {
	var in invocation
	for _, arg := range args {
		name, _, hasValue := strings.Cut(arg.Text, ":")
		switch {
		case !getopt.IsParameter(name) || strings.Contains(name, word.HoleMark):
			in.args = append(in.args, argument{value: text(arg)})
		case hasValue:
			setting := text(arg.Tail(len(name) + 1))
			if word.Listed("false $false", setting.name()) {
				setting = boolean(false)
			}
			in.args = append(in.args, argument{name: name, value: setting, attached: true})
		default:
			in.args = append(in.args, argument{name: name})
		}
	}
	start(p).readFile(p, file, in, reader.runHere)
}

// IsFile reports whether a name is that of a PowerShell script.
func IsFile(name string) bool { return strings.EqualFold(path.Ext(name), ".ps1") }

func start(p interp.Process) reader {
	s := &session{variables: map[string]value{locationKey: text(p.Directory())}, tested: map[string]bool{}}
	return reader{session: s, shell: p.Reading(word.Word{}), region: &region{}}
}

// parse reads source whose holes stay holes.
func (r reader) parse(source word.Word) *syntax.ScriptBlock {
	if !source.Known() {
		r.shell.Gap("code that is only known when it runs")
	}
	code := r.shell.Encode(word.FromMarked(source.Text, source.Holes))
	r.shell.Spend(len(code) / 8)
	script, err := syntax.Parse(code)
	if errors.Is(err, syntax.ErrLimit) {
		panic(interp.LimitError("PowerShell's size or nesting"))
	} else if err != nil {
		r.shell.Misread("a syntax error")
	}
	mentions := func(part string) bool { return strings.Contains(strings.ToLower(code), part) }
	namesLibrary := mentions("module") || mentions("assembly")
	if mayImport := namesLibrary && mentions("using"); mayImport || mentions("#requires") {
		r.shell.Gap("a module that may be loaded")
	}
	if mentions("`0") || mentions("`u{") {
		r.shell.Gap("an escape that may be a control character")
	}
	return script
}

// restore turns text from the tree back into a word. An escape may have put one of a word's marks there.
func (r reader) restore(parsed string) word.Word {
	parsed = strings.ReplaceAll(parsed, word.HoleMark, "\uFFFD")
	return r.shell.Decode(strings.ReplaceAll(parsed, word.WildMark, "\uFFFD"))
}

// readFile runs the script that a process finds in a file, or on its standard input.
func (r reader) readFile(p interp.Process, file word.Word, in invocation, run runner) {
	found := false
	p.Read(file, func(p interp.Process, source word.Word) {
		found, r.shell = true, p.Reading(word.Word{})
		if p.AtFileStart() {
			r.file = source.Text
		}
		script := r.parse(source)
		if file.Text == standardInput {
			run(r, script, in)
			return
		}
		full := p.Path(file)
		r.with("psscriptroot", text(parent(full)), func() {
			r.with("pscommandpath", text(full), func() { run(r, script, in) })
		})
	})
	if !found {
		r.shell.Gap("a script that was not read")
		r.ranUnread = true
	}
}

const standardInput = "/dev/stdin"

// at returns the reader for a statement. One from other text than the file's keeps the line of what runs it.
func (r reader) at(source string, offset int) reader {
	const longest = 1024
	r.source = r.restore(source[:min(len(source), longest)]).String()
	r.shell.Spend(len(r.file) / 4096)
	if offset < len(r.file) && strings.HasPrefix(r.file[offset:], source) {
		r.shell = r.shell.AtLine(strings.Count(r.file[:offset], "\n"))
	}
	return r
}

// A sink gathers what statements write, for a value or for the next stage of a pipeline.
type sink struct {
	written value
	region  *region
	// isUncertain means that some of it was written in a branch or a loop.
	isUncertain bool
}

// capture returns what run writes.
func (r reader) capture(run func(reader)) value {
	r.out = &sink{region: r.region}
	if run(r); r.out.isUncertain {
		return r.likely(r.out.written)
	}
	return r.out.written
}

func (r reader) write(v value) {
	r.spendOn(v)
	switch out := r.out; {
	case len(v.items) == 0:
		return
	case out == nil:
		r.show(v)
		return
	case len(out.written.items) == 0:
		out.written = value{append([]item{}, v.items...), v.shape}
	default:
		out.written = value{append(out.written.items, v.items...), array}
	}
	r.out.isUncertain = r.out.isUncertain || r.out.region != r.region
}

// show lists an echo for output that may hold a secret.
func (r reader) show(v value) {
	if !v.known() {
		r.echo(r.likely(v), nil)
	} else if r.shell.Heard() {
		r.shell.Print(r.likely(v).stream())
	}
}

func (r reader) echo(v value, redirects []word.Redirect) {
	r.invoke(interp.Invocation{
		Argv: word.Argv("echo", v.words()...), Redirects: redirects,
		Runs: func(p interp.Process) { p.Print(v.stream()) },
	}, value{})
}

// redirects resolves a stage's redirects. One that merges two streams names no file.
func (r reader) redirects(nodes []syntax.Redirect) (list []word.Redirect) {
	for _, node := range nodes {
		if node.To == nil {
			continue
		}
		redirect := word.Redirect{Access: word.Overwrite, Stdout: node.Stream == '1' || node.Stream == '*'}
		if node.Append {
			redirect.Access = word.Append
		}
		files := r.evaluate(node.To)
		if len(files.items) == 0 {
			files = literal("/dev/null")
		}
		for _, file := range files.words() {
			redirect.File = word.WindowsPath(r.fromHome(file.Globbing("*?")))
			list = append(list, redirect)
		}
	}
	return list
}

// redirected runs what the reader does by itself, and sends its output where the redirects say.
func (r reader) redirected(redirects []word.Redirect, run func(reader)) {
	for _, redirect := range redirects {
		if redirect.Stdout {
			r.echo(r.capture(run), redirects)
			return
		}
	}
	if run(r); redirects != nil {
		r.echo(value{}, redirects)
	}
}
