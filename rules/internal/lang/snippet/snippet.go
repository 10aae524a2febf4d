// Package snippet finds what a program in Python, JavaScript, Ruby, Perl or PHP runs, deletes, writes, prints and
// asks of a database or a server. It computes only with literals, the program's own path and its arguments: a string
// that is printed, stored or matched stays data. A function runs only if code that runs names it.
package snippet

import (
	"path"
	"slices"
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
	// a call that empties a database or deletes a service's resource, or a request's method, URL
	// and body.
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
	Deletes
)

// A reader follows a program's tokens.
type reader struct {
	language     Language
	known        calls
	canRun       bool
	usesSDK      bool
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
	isMentioned := func(text string) bool { return strings.Contains(p.Code, text) }
	r.canRun = r.known.needs == nil || slices.ContainsFunc(r.known.needs, isMentioned)
	r.usesSDK, r.work = r.importsSDK(p.Code), len(r.tokens)
	r.program.variables, r.scope = map[string]value{}, &r.program
	r.outline()
	r.run(span{0, len(r.tokens)})
	return r.steps, !r.isExhausted()
}

// pathFunction evaluates the functions and constants that give a path.
func (r *reader) pathFunction(at int, receiver value, subject string, texts []string) (value, bool) {
	switch function := r.tokens[at].value; function {
	case "homedir", "HOME", "$HOME":
		return str(Home), true
	case "home":
		return str(Home), r.at(at - 2).isName("Path Dir")
	case "getcwd", "cwd", "pwd":
		return str("."), true
	case "mkdtemp", "mkdtempSync", "mktmpdir", "mktemp", "TemporaryDirectory", "NamedTemporaryFile",
		"tempdir", "tempnam":
		return str("/tmp/tmp." + Unknown), true
	case "name":
		return receiver, receiver.text() == "/tmp/tmp."+Unknown
	case "gettempdir", "tmpdir", "sys_get_temp_dir":
		return str("/tmp"), true
	case "__file__", "__filename", "__FILE__", "$0":
		return r.ownPath(), true
	case "__dirname", "__dir__", "__DIR__", "$Bin", "$RealBin":
		return str(parent(r.ownPath().text())), true
	case "url", "filename":
		return r.ownPath(), r.at(at - 2).spells("meta")
	case "dirname", "parent":
		if r.at(at - 2).spells("meta") {
			subject = r.ownPath().text()
		}
		return str(parent(subject)), len(texts) < 2
	case "parents":
		const most = 8
		ancestors := value{isList: true}
		for range most {
			subject = parent(subject)
			ancestors.words = append(ancestors.words, subject)
		}
		return ancestors, true
	case "expanduser", "expand_path", "glob":
		if subject == "~" || strings.HasPrefix(subject, "~/") {
			subject = Home + subject[1:]
		} else if len(texts) == 2 {
			subject = r.joinPath([]string{texts[1], subject}, true)
		}
		return str(subject), function != "glob" || r.at(at-2).isName("glob Dir") || !r.at(at-1).is(".")
	case "expandvars":
		return str(strings.ReplaceAll(subject, "$HOME", Home)), true
	case "joinpath":
		return str(r.joinPath(append([]string{receiver.text()}, texts...), true)), true
	case "join":
		if receiver.isList && len(texts) == 1 {
			return str(r.join(receiver.words, texts[0])), true
		}
		return str(r.joinPath(texts, r.language == Python)), len(texts) > 0 && r.at(at-2).kind != text
	case "Path", "resolve", "absolute", "abspath", "realpath", "normpath", "fileURLToPath":
		if len(texts) == 0 {
			return receiver, true
		}
		return str(r.joinPath(texts, true)), true
	}
	return value{}, false
}

// joinPath joins the parts of a path. With restarts, one that is absolute replaces those before it.
func (r *reader) joinPath(parts []string, restarts bool) string {
	for i := len(parts) - 1; i > 0 && restarts; i-- {
		if strings.HasPrefix(parts[i], "/") || strings.HasPrefix(parts[i], Home) {
			return r.join(parts[i:], "/")
		}
	}
	return r.join(parts, "/")
}

func (r *reader) join(parts []string, separator string) string {
	length := 0
	for _, part := range parts {
		length += len(part) + len(separator)
	}
	if r.work += len(parts); length > longestText {
		return Unknown
	}
	return strings.Join(parts, separator)
}

func parent(file string) string {
	switch base := path.Base(file); {
	case strings.Contains(base, Unknown):
		return Unknown
	case base == Home, base == ".", base == "..":
		return file + "/.."
	}
	return path.Dir(file)
}

// AppleScriptCommands returns the shell source that stands whole in a script for osascript, which
// may be JavaScript too. The two languages write their strings alike.
func AppleScriptCommands(code string) (commands []string) {
	r := reader{tokens: tokenize(Python, code)}
	for i, t := range r.tokens {
		isScript := r.at(i-1).spells("script") && r.at(i-2).isName("shell do")
		isCommand := isScript || r.at(i-1).is("(") && r.at(i-2).spells("doShellScript")
		if t.kind == text && isCommand && !r.at(i+1).is("&+") {
			commands = append(commands, t.value)
		}
	}
	return commands
}
