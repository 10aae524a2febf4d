package tool

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/gitrepo"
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
	Operation *Operation
	// Dir is the absolute directory that the call starts in.
	Dir string
	// Session is the id that the processes which the agent starts carry.
	Session string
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
	*sh.Script
	Call   Call
	Places *place.Map

	families []*family
	byName   map[string]*Tool
	uses     map[*Command][]*Use
	// steps holds the effects of the commands that stand for a file operation, a client's or a snippet's.
	steps map[*Command]effect.List
	// operations holds what those of a file tool or a patch write.
	operations map[*Command]FileOperation
	exact      bool
	// sources holds the files that have been read by their spelled paths, and committed their text in the last commit.
	sources   map[string]word.Origin
	committed map[string]string
	aliases   map[string]map[string]string // git's, by folder
	repos     []*gitrepo.Repo
	running   *running
	temps     int
	work      int
	taskWork  int
}

// Analyze resolves a call. With exact, a value that is only likely is a hole. Its only error is a [sh.LimitError].
func Analyze(call Call, places *place.Map, exact bool) (*Script, error) {
	s := &Script{
		Script: &sh.Script{}, exact: exact, Call: call, Places: places,
		families: families, byName: map[string]*Tool{}, uses: map[*Command][]*Use{},
	}
	isZsh := strings.HasPrefix(path.Base(machine.Getenv(places.Facts, "SHELL")), "zsh")
	env := sh.Env{
		Dir: call.Dir, Lookup: s.lookUpEnv, Run: s.run, Open: s.sourcesOf, IsDir: s.isDir, Exact: exact, Zsh: isZsh,
	}
	if call.Language == PowerShell {
		env.Guest = pwsh.Command
	}
	if err := sh.Analyze(s.Script, call.Source, env); err != nil {
		return nil, err
	}
	if call.Operation != nil {
		s.addNamedCall(call.Operation)
	}
	for _, operation := range call.Files {
		s.addOperation(operation)
	}
	return s, nil
}

func (s *Script) isDir(name string) bool { return machine.IsDir(s.Places.Facts, name) }

// lookUpEnv gives a shell the HOME that Git Bash makes of a Windows profile.
func (s *Script) lookUpEnv(name string) (string, bool) {
	if name == "HOME" {
		if home := machine.Home(s.Places.Facts); home != "" {
			return home, true
		}
	}
	return s.Places.Facts.LookupEnv(name)
}

func (s *Script) setStep(cmd *Command, effects effect.List) {
	if s.steps == nil {
		s.steps = map[*Command]effect.List{}
	}
	s.steps[cmd] = effects
}

// run tells the interpreter what a program starts, writes and prints.
func (s *Script) run(p sh.Process) {
	t := s.describe(p.Command)
	dir, _ := path.Split(p.Inner(p.Program).Text)
	if file, ok := s.batchFile(p.Command); ok {
		s.runBatchFile(p, file)
	} else if pwsh.IsFile(p.Name) {
		pwsh.File(p.Silent(), p.Inner(p.Program), p.Args...)
		p.Wraps = false
	} else if dir != "" && t.Dangers == nil && !word.Listed(programFolders, dir) {
		s.runProgramFile(p)
	}
	uses := s.Uses(p.Command)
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
		return machine.IsDir(s.Places.Facts, dir)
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
func (s *Script) Exhausted() bool { return s.work > maxWork }

// HalfExhausted reports whether it has taken half of that.
func (s *Script) HalfExhausted() bool { return s.work > maxWork/2 }

const maxWork = 1_000_000

// Search returns all commands, for whoever looks through them.
func (s *Script) Search() []*Command {
	s.Spend(len(s.Commands))
	return s.Commands
}

// Earlier returns the commands that stand before cmd.
func (s *Script) Earlier(cmd *Command) []*Command {
	return s.Search()[:max(0, slices.Index(s.Commands, cmd))]
}
