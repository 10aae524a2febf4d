// Package machine is the only way that rules learn about this computer.
package machine

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/hookkit/hookkit/host/git"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/hookkit/host/spelling"
	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/word"
)

// Facts answers questions and changes nothing. On Windows its paths have the inner form of package word.
type Facts interface {
	LookupEnv(name string) (string, bool)
	Lstat(path string) (fs.FileInfo, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	Readlink(path string) (string, error)
	// StoredName returns the name under which dir holds what name reaches, or else name.
	StoredName(dir, name string) string
	// ReadFile reads a regular file of at most 1 MiB.
	ReadFile(path string) ([]byte, error)
	// Open opens a file of any size for reading, and does not wait for a pipe's writer.
	Open(path string) (fs.File, error)
	// Git runs git in dir, and returns its stdout.
	Git(dir string, args ...string) (string, error)
	// GitConfig returns git's configuration as it applies in dir.
	GitConfig(dir string) ([]git.Setting, error)
	// Network lists the TCP and UDP sockets.
	Network() (proc.Network, error)
	// Processes lists the other processes, each with some variables of its environment.
	Processes(variables ...string) ([]Process, error)
}

// A Process is a program that is running.
type Process struct {
	PID        int
	Name, Line string
	// Variables holds those of its environment that were asked for, if it may be read.
	Variables map[string]string
}

// Getenv returns a variable, or "".
func Getenv(facts Facts, name string) string {
	value, _ := facts.LookupEnv(name)
	return value
}

// GetPath returns a variable that holds a path, in the inner form, or "".
func GetPath(facts Facts, name string) string { return word.InnerPath(Getenv(facts, name)) }

// Home returns the user's home directory, which on Windows is the profile, or "".
func Home(facts Facts) string {
	if home := GetPath(facts, "HOME"); home != "" {
		return home
	}
	return GetPath(facts, "USERPROFILE")
}

// Local returns the facts of the computer that the program runs on.
func Local() Facts {
	l := &local{runners: map[string]*git.Runner{}}
	l.speller = spelling.New(l)
	return l
}

type local struct {
	gitTime time.Duration
	runners map[string]*git.Runner
	speller *spelling.Speller
}

// maxGitTime is shared by all runs of git for one verdict, so that a git that
// hangs ends well before the guard's watchdog.
const maxGitTime = 3 * time.Second

func (*local) LookupEnv(name string) (string, bool) { return os.LookupEnv(name) }
func (*local) ReadFile(path string) ([]byte, error) { return userfile.Read(Native(path), 1<<20) }

func (*local) Lstat(path string) (fs.FileInfo, error) {
	if onWindows {
		return lstatOnWindows(path)
	}
	return os.Lstat(path)
}

func (l *local) StoredName(dir, name string) string {
	if isDrive := onWindows && dir == "/"; isDrive {
		return name
	}
	return l.speller.Name(dir, name)
}

func (*local) Readlink(path string) (string, error) {
	target, err := os.Readlink(Native(path))
	if onWindows {
		target = Inner(target)
	}
	return target, err
}

func (*local) Open(path string) (fs.File, error) {
	return os.OpenFile(Native(path), os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func (*local) ReadDir(path string) ([]fs.DirEntry, error) {
	dir, err := os.OpenFile(Native(path), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

func (l *local) Git(dir string, args ...string) (string, error) {
	runner, ctx, done := l.startGit(dir)
	defer done()
	return runner.Output(ctx, NativeAll(args)...)
}

func (l *local) GitConfig(dir string) ([]git.Setting, error) {
	runner, ctx, done := l.startGit(dir)
	defer done()
	return runner.Config(ctx)
}

// startGit returns a folder's runner and the time that is left. done books the time spent.
func (l *local) startGit(dir string) (runner *git.Runner, ctx context.Context, done func()) {
	if l.runners[dir] == nil {
		l.runners[dir] = &git.Runner{Dir: Native(dir)}
	}
	start := time.Now()
	ctx, cancel := context.WithTimeout(context.Background(), maxGitTime-l.gitTime)
	return l.runners[dir], ctx, func() {
		cancel()
		l.gitTime += time.Since(start)
	}
}

func (*local) Network() (proc.Network, error) { return proc.Sockets(time.Second) }

func (*local) Processes(variables ...string) (processes []Process, err error) {
	all, err := proc.All()
	for _, info := range all {
		if info.PID == os.Getpid() {
			continue
		}
		picked := map[string]string{}
		for _, entry := range proc.Environ(info.PID) {
			if name, value, _ := strings.Cut(entry, "="); slices.Contains(variables, name) {
				picked[name] = value
			}
		}
		line := strings.TrimSpace(strings.Join(proc.Args(info.PID), " "))
		processes = append(processes, Process{info.PID, info.Name, line, picked})
	}
	return processes, err
}

// Remembering returns facts that ask about each file once, for resolving many paths that share their folders.
func Remembering(facts Facts) Facts { return remembering{facts, map[string]lstatResult{}} }

type remembering struct {
	Facts
	known map[string]lstatResult
}

type lstatResult struct {
	info fs.FileInfo
	err  error
}

func (r remembering) Lstat(path string) (fs.FileInfo, error) {
	result, isKnown := r.known[path]
	if !isKnown {
		result.info, result.err = r.Facts.Lstat(path)
		r.known[path] = result
	}
	return result.info, result.err
}

// WithLink returns the facts as they will be once a symbolic link has been made.
func WithLink(facts Facts, name, target string) Facts { return plannedLink{facts, name, target} }

type plannedLink struct {
	Facts
	name, target string
}

func (p plannedLink) Lstat(name string) (fs.FileInfo, error) {
	if name != p.name {
		return p.Facts.Lstat(name)
	}
	root, err := p.Facts.Lstat("/")
	return linkInfo{root}, err
}

func (p plannedLink) Readlink(name string) (string, error) {
	if name != p.name {
		return p.Facts.Readlink(name)
	}
	return p.target, nil
}

type linkInfo struct{ fs.FileInfo }

func (linkInfo) Mode() fs.FileMode { return fs.ModeSymlink }
func (linkInfo) IsDir() bool       { return false }
