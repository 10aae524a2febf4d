package tool

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/lang/patch"
	"example.com/hookkit/rules/internal/lang/pwsh"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// A Call is what an agent asks for, whichever client it runs in: shell source,
// operations on files, or a named tool with its arguments.
type Call struct {
	// Name is the client's word for the tool. It is only shown and matched against users' rules.
	Name   string
	Source string
	// Language is that of Source.
	Language Language
	Files    []FileOperation
	// Doubt says why it may do more than Files.
	Doubt error
	// Arguments is the JSON input of a call that is neither source nor operations on files.
	Arguments string
	// Operation is set for a service's tool. Source and Files then hold what it stands for.
	Operation Operation
	// Dir is the absolute directory that the call starts in.
	Dir string
	// Session is the id that the processes which the agent starts carry.
	Session string
}

// An Operation is a call of a service's tool, which no description covers.
type Operation interface {
	// Report notes its dangers.
	Report(*Use)
	// OnlyLooks reports whether it surely changes nothing.
	OnlyLooks() bool
}

// A Language is that of a shell.
type Language uint8

// The languages in which a client's tools take source.
const (
	Sh Language = iota
	PowerShell
)

// A Script is a call, resolved into the commands that it would run.
type Script struct {
	*interp.Script
	Call   Call
	Places *place.Map
	// Exact means that a value which is only likely is a hole.
	Exact bool
	// Network and Processes ask the machine once, and only for a call that kills.
	Network   func() (proc.Network, error)
	Processes func() ([]machine.Process, error)

	catalog *Catalog
	byName  map[string]*Tool
	uses    map[*Command][]*Use
	// steps holds the effects of the commands that stand for a file operation, a client's or a snippet's.
	steps map[*Command]*Use
	// operations holds what those of a file tool or a patch write.
	operations map[*Command]FileOperation
	// sources holds the files that have been read by their spelled paths, and committed their text in the last commit.
	sources   map[string]word.Origin
	committed map[string]string
	repos     []*gitrepo.Repo
	// launching is the script that an interpreter has read, and now launches as a tool.
	launching string
	work      int
	taskWork  int
}

// Analyze resolves a call. With exact, a value that is only likely is a hole. Its only error is a [interp.LimitError].
func (c *Catalog) Analyze(call Call, places *place.Map, exact bool) (*Script, error) {
	s := &Script{
		Script: &interp.Script{}, Exact: exact, Call: call, Places: places,
		catalog: c, byName: map[string]*Tool{}, uses: map[*Command][]*Use{},
		steps: map[*Command]*Use{}, operations: map[*Command]FileOperation{},
		sources: map[string]word.Origin{}, committed: map[string]string{},
		Network: sync.OnceValues(places.Facts.Network),
		Processes: sync.OnceValues(func() ([]machine.Process, error) {
			return places.Facts.Processes(sessionVariable, clientVariable)
		}),
	}
	isZsh := strings.HasPrefix(path.Base(machine.Getenv(places.Facts, "SHELL")), "zsh")
	env := interp.Env{
		Dir: call.Dir, Lookup: s.lookUpEnv, Run: s.run, Open: s.SourcesOf, IsDir: s.IsDir, Exact: exact, Zsh: isZsh,
	}
	if call.Language == PowerShell {
		env.Guest = pwsh.Command
	}
	if err := sh.Analyze(s.Script, call.Source, env); err != nil {
		return nil, err
	}
	if call.Operation != nil {
		cmd := &Command{Source: call.Name, Dir: word.Literal(call.Dir)}
		s.Commands = append(s.Commands, cmd)
		call.Operation.Report(s.Step(cmd))
	}
	for _, operation := range call.Files {
		s.addOperation(operation)
	}
	return s, nil
}

// IsDir reports whether a path is a folder on this machine.
func (s *Script) IsDir(name string) bool { return machine.IsDir(s.Places.Facts, name) }

// Exists reports whether anything lies at a path on this machine.
func (s *Script) Exists(name string) bool { return machine.Exists(s.Places.Facts, name) }

// lookUpEnv gives a shell the HOME that Git Bash makes of a Windows profile.
func (s *Script) lookUpEnv(name string) (string, bool) {
	if name == "HOME" {
		if home := machine.Home(s.Places.Facts); home != "" {
			return home, true
		}
	}
	return s.Places.Facts.LookupEnv(name)
}

// Step returns the use of a command that stands for one thing which a program or a client's tool
// does by itself. What is noted in it are the command's effects.
func (s *Script) Step(cmd *Command) *Use {
	s.steps[cmd] = &Use{Command: cmd, Script: s, Tool: &undescribedTool, Form: &undescribedTool}
	return s.steps[cmd]
}

// run tells the interpreter what a program starts, writes and prints.
func (s *Script) run(p interp.Process) {
	uses := s.Uses(p.Command)
	dir, _ := path.Split(p.Inner(p.Program).Text)
	isFile := dir != "" && !word.Listed(programFolders, dir)
	if !s.catalog.RunFile(uses[0], p) && isFile && p.Program.Text != s.launching {
		s.runProgramFile(p)
	}
	p.Spend(len(p.Args) * (len(uses) - 1))
	for i, u := range uses {
		if i == 0 {
			u.start(p)
		} else {
			u.start(p.Silent())
		}
	}
	if p.Heard() {
		uses[0].print(p)
	}
}

// Possible reports whether cmd can run where it was placed. One that follows a
// failed cd cannot, if the directory exists.
func (s *Script) Possible(cmd *Command) bool {
	return !slices.ContainsFunc(cmd.FailedCDs, func(dir string) bool {
		if cmd.Remote != nil {
			return dir == "/" || dir == "/tmp"
		}
		return s.IsDir(dir)
	})
}

// Repo returns the worktree that holds a real path, or nil.
func (s *Script) Repo(name string) *gitrepo.Repo {
	s.Spend(50)
	found := gitrepo.Find(s.Places.Facts, name)
	if found == nil {
		return nil
	}
	// One value for each worktree, so that git is asked each question once.
	if i := slices.IndexFunc(s.repos, func(known *gitrepo.Repo) bool { return known.Root == found.Root }); i >= 0 {
		return s.repos[i]
	}
	s.repos = append(s.repos, found)
	return found
}

// Spend counts work, in steps of about half a microsecond.
func (s *Script) Spend(steps int) { s.work += steps }

// Exhausted reports whether judging the call has taken too much work to go on.
func (s *Script) Exhausted() bool { return s.work > MaxWork }

// HalfExhausted reports whether it has taken half of that.
func (s *Script) HalfExhausted() bool { return s.work > MaxWork/2 }

// MaxWork is the most steps that judging one call may take.
const MaxWork = 1_000_000

// Search returns all commands, for whoever looks through them.
func (s *Script) Search() []*Command {
	s.Spend(len(s.Commands))
	return s.Commands
}

// Earlier returns the commands that stand before cmd.
func (s *Script) Earlier(cmd *Command) []*Command {
	return s.Search()[:max(0, slices.Index(s.Commands, cmd))]
}

// Every child of the Bash tool carries these. The client's pid outlasts /clear, which starts a new session.
const sessionVariable, clientVariable = "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID"

// Started reports whether this session started a process.
func (s *Script) Started(p machine.Process) bool {
	client := machine.Getenv(s.Places.Facts, clientVariable)
	ofSession := s.Call.Session != "" && p.Variables[sessionVariable] == s.Call.Session
	ofClient := client != "" && p.Variables[clientVariable] == client
	return (ofSession || ofClient) && strconv.Itoa(p.PID) != client
}

// A FileOperation is what one of a client's own tools, or one section of a patch, does to a file.
type FileOperation struct {
	Kind effect.Kind
	Path string
	// To is where a file that is moved goes.
	To string
	// Recursive means that it takes a folder with all that is in it.
	Recursive bool
	// Searches means that it reads the files below a folder that git does not ignore.
	Searches bool
	// Content is the new text of a file that is replaced. Edits or Hunks are the changes to one that is edited.
	Content string
	Edits   []Edit
	Hunks   []patch.Hunk
}

// An Edit replaces the first occurrence of a text, or all.
type Edit struct {
	Old, New string
	All      bool
}

// Result returns what the operation makes of a file's text. It reports false when an
// edit finds no place, since a client may match more loosely.
func (o FileOperation) Result(text string) (string, bool) {
	if o.Kind != effect.Edit {
		return o.Content, true
	}
	if o.Hunks != nil {
		return patch.Apply(text, o.Hunks)
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	for _, edit := range o.Edits {
		if !strings.Contains(text, edit.Old) {
			return "", false
		}
		count := 1
		if edit.All && edit.Old != "" {
			count = -1
		}
		text = strings.Replace(text, edit.Old, edit.New, count)
	}
	return text, true
}

// Changes returns the edits, with each hunk as one.
func (o FileOperation) Changes() []Edit {
	edits := o.Edits
	for _, hunk := range o.Hunks {
		edits = append(edits, Edit{Old: strings.Join(hunk.Old, "\n"), New: strings.Join(hunk.New, "\n")})
	}
	return edits
}

// OperationOf returns the operation on a file that a command stands for, if it is known whole.
func (s *Script) OperationOf(cmd *Command) (FileOperation, bool) {
	operation, ok := s.operations[cmd]
	return operation, ok
}

// addOperation lists an operation of the call's own tool.
func (s *Script) addOperation(operation FileOperation) {
	cmd := &Command{Source: s.Call.Name + " " + operation.Path, Dir: word.Literal(s.Call.Dir)}
	s.Commands = append(s.Commands, cmd)
	s.SetOperation(cmd, operation, word.Literal)
}

// SetOperation makes a command stand for an operation, whose texts decode turns into words.
func (s *Script) SetOperation(cmd *Command, operation FileOperation, decode func(string) Word) {
	e := effect.Effect{Kind: operation.Kind, Command: cmd, File: s.toolPath(cmd, decode(operation.Path))}
	if e.Recursive = operation.Recursive || operation.Searches; operation.Searches {
		e.Walk = &effect.Walk{ObeysIgnore: true}
	}
	if operation.Kind == effect.Move {
		e.Other = s.toolPath(cmd, decode(operation.To))
		arrival := effect.Effect{
			Kind: effect.Replace, Command: cmd, File: e.Other, Other: e.File, Arrival: effect.Moved,
		}
		s.Step(cmd).List.Files = []effect.Effect{e, arrival}
		return
	}
	s.Step(cmd).List.Files = []effect.Effect{e}
	texts := []string{operation.Content}
	for _, edit := range operation.Changes() {
		texts = append(texts, edit.Old, edit.New)
	}
	if !decode(strings.Join(texts, "\n")).Known() {
		return
	}
	s.operations[cmd] = operation
}

// toolPath reads a path as a file tool does, which knows a leading tilde.
func (s *Script) toolPath(cmd *Command, name Word) Word {
	switch home := word.Literal(s.Places.Home); {
	case name.Text == "~", strings.HasPrefix(name.Text, "~/"):
		return word.Join("", home, name.Tail(1))
	case strings.HasPrefix(name.Text, `~\`):
		return word.WindowsPath(word.Join("", home, name.Tail(1)))
	}
	return cmd.Inner(name)
}
