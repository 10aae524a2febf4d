// Package machine is the only way that rules learn about this computer.
package machine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/word"
)

// Facts answers questions and changes nothing. On Windows its paths have the inner form of package word.
type Facts interface {
	LookupEnv(name string) (string, bool)
	Lstat(path string) (fs.FileInfo, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	Readlink(path string) (string, error)
	// ReadFile reads a regular file of at most 1 MiB.
	ReadFile(path string) ([]byte, error)
	// Open opens a file of any size for reading, and does not wait for a pipe's writer.
	Open(path string) (fs.File, error)
	// Git runs git in dir with more environment variables, and returns its stdout.
	Git(dir string, env []string, args ...string) (string, error)
	// Network lists the TCP and UDP sockets.
	Network() (Network, error)
	// Processes lists the other processes, each with some variables of its environment.
	Processes(variables ...string) ([]Process, error)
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
func Local() Facts { return &local{} }

type local struct {
	gitTime time.Duration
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

func (l *local) Git(dir string, env []string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), maxGitTime-l.gitTime)
	defer cancel()
	start := time.Now()
	defer func() { l.gitTime += time.Since(start) }()

	var stderr bytes.Buffer
	git := exec.CommandContext(ctx, "git", NativeAll(args)...)
	git.Dir, git.Stderr, git.WaitDelay = Native(dir), &stderr, 200*time.Millisecond
	// Variables such as GIT_DIR would make git answer for another repository.
	git.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "GIT_") && name != "GIT_CONFIG_GLOBAL" && name != "GIT_CONFIG_NOSYSTEM"
	}), env...)
	stdout, err := git.Output()
	if ctx.Err() != nil {
		return "", errors.New("git did not answer in time")
	}
	if cause, _, _ := strings.Cut(stderr.String(), "\n"); err != nil && cause != "" {
		return "", fmt.Errorf("git failed: %s", cause)
	}
	return string(stdout), err
}
