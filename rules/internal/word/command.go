package word

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/getopt"
)

// A Command is one run of a program, a builtin or a function.
type Command struct {
	// Name is the program's base name in lower case, without .exe. It is
	// empty when the program is unknown, and for redirects that stand alone.
	Name    string
	Program Word
	Args    []Word
	Source  string // as written
	// Origin is nil for a command of the call itself. Otherwise Line is its line in that file.
	Origin *Origin
	Line   int

	// Backslashes means that a backslash in a path separates folders, as it does to PowerShell and cmd.
	Backslashes bool

	Dir Word
	// FailedCDs lists directories whose cd must have failed for the command
	// to run in Dir.
	FailedCDs []string
	Remote    *Remote // nil on this machine
	// Succeeded lists commands that must have ended with status 0 for this one to run. It may leave some out.
	Succeeded []*Command

	Stdin     Word
	Redirects []Redirect
	Readers   []*Command // the commands that its output is piped into
	Captured  bool       // its output goes into a substitution
	Diverted  bool       // its output goes into a pipe, a substitution or a file

	Parent *Command // the wrapper, shell or function that runs it
	// Wraps means that it runs other commands, which are listed too.
	Wraps bool
	// Forks means that a function starts itself in a pipeline or in the background.
	Forks bool

	// Environ is nil for a command that no script runs.
	Environ Environ
}

// An Access is what a redirect does to its file.
type Access uint8

// The kinds of access.
const (
	Read Access = iota
	Overwrite
	Append
)

// A Redirect connects a command to a file. Heredocs and copies of descriptors are not listed.
type Redirect struct {
	Access Access
	File   Word
	Stdout bool // it takes the command's standard output
}

// An Environ knows the variables that a script has exported.
type Environ interface {
	Exported(name string) Word
}

// A Remote is another machine or a container.
type Remote struct {
	Name string
	// Running means that it is a container which was there before the command.
	Running bool
	// Mounts is non-nil for a container that is made for this one command.
	// It maps paths inside it to a host path or a volume's name.
	Mounts map[string]Word
}

// RemoteHome stands for the home directory on a remote side.
const RemoteHome = "/home/remote-user"

// Args is a parsed command line.
type Args = getopt.Args[Word]

// ParseArgs reads words as a GNU tool with these options would.
func ParseArgs(options string, words []Word) Args {
	return getopt.Parse(getopt.Grammar{Options: options, Syntax: getopt.Abbreviated}, words)
}

// ParseLeading reads the options that stand before the first operand.
func ParseLeading(options string, words []Word) Args {
	return getopt.Parse(getopt.Grammar{Options: options, Syntax: getopt.Abbreviated | getopt.InOrder}, words)
}

// Is reports whether the command's name is in a space-separated list.
func (c *Command) Is(names string) bool { return Listed(names, c.Name) }

// Exported returns a variable that the script itself passes to the command.
func (c *Command) Exported(name string) Word {
	if c.Environ == nil {
		return Word{}
	}
	return c.Environ.Exported(name)
}

// Path returns file as seen from the command's directory.
func (c *Command) Path(file Word) Word { return Under(c.Dir, c.Inner(file)) }

// Inputs returns the files that redirects make the command read.
func (c *Command) Inputs() (files []Word) {
	for _, redirect := range c.Redirects {
		if redirect.Access == Read {
			files = append(files, redirect.File)
		}
	}
	return files
}

// Named returns the command's arguments and the files of its redirects.
func (c *Command) Named() []Word {
	words := slices.Clone(c.Args)
	for _, redirect := range c.Redirects {
		words = append(words, redirect.File)
	}
	return words
}

// HasArg reports whether an argument matches one of the [MatchAny] patterns.
func (c *Command) HasArg(patterns string) bool {
	return slices.ContainsFunc(c.Args, func(arg Word) bool { return MatchAny(patterns, arg.Text) })
}

// Under returns file as seen from dir. A word that starts with a hole may be absolute.
func Under(dir, file Word) Word {
	if IsWindowsPath(file.Text) {
		return WindowsPath(file)
	}
	mayBeAbsolute := strings.HasPrefix(file.Text, HoleMark) && file.Holes[0].Kind != Number
	if strings.HasPrefix(file.Text, "/") || mayBeAbsolute {
		return file
	}
	return Join("/", dir, file)
}

// Upstream returns every command whose output reaches the words, through any
// number of pipes and substitutions, nearest first.
func Upstream(words ...Word) []*Command {
	const mostFollowed = 256
	var found []*Command
	add := func(word Word) {
		for _, producer := range word.Producers() {
			if len(found) < mostFollowed && !slices.Contains(found, producer) {
				found = append(found, producer)
			}
		}
	}
	for _, word := range words {
		add(word)
	}
	for i := 0; i < len(found); i++ { //nolint:intrange // the list grows
		add(found[i].Stdin)
		for _, arg := range found[i].Args {
			add(arg)
		}
	}
	return found
}

// String returns the resolved command line, unquoted.
func (c *Command) String() string {
	texts := make([]string, 0, 1+len(c.Args))
	texts = append(texts, c.Program.String())
	for _, arg := range c.Args {
		texts = append(texts, arg.String())
	}
	return strings.Join(texts, " ")
}

// ProgramName returns the [Command.Name] of a program.
func ProgramName(program Word) string {
	name := program.Text[strings.LastIndexAny(program.Text, `/\`)+1:]
	isGlob := program.Wild() && name != "[" && strings.ContainsAny(name, "*?[")
	if strings.Contains(name, HoleMark) || isGlob {
		return ""
	}
	// zsh reads =name as the program's path.
	return strings.TrimSuffix(strings.ToLower(strings.TrimPrefix(name, "=")), ".exe")
}

// An Origin is the script or the task in which a command stands.
type Origin struct {
	File string // a real path
	// Task is its name in a file of tasks, and empty for a whole file.
	Task string
	// Text is the script, or the task's definition, exactly as the file has it. It starts at Line.
	Text string
	Line int
	// Variables are the other definitions in the file from which a task takes text.
	Variables []string
	// Caller is the command that runs it.
	Caller *Command
}

// MayHold reports whether a command may be the origin's own, and not one that its caller handed in.
func (o *Origin) MayHold(cmd *Command) bool {
	if cmd.Name == "" || strings.Contains(strings.ToLower(o.Text), cmd.Name) {
		return true
	}
	for caller := o.Caller; caller != nil; caller = caller.Parent {
		if caller.Origin == nil && strings.Contains(strings.ToLower(caller.Source), cmd.Name) {
			return false
		}
	}
	return true
}
