// Package git runs git so that it starts no program that a repository or its user has named,
// finds repositories, and reads their refs. It is not part of the public API.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// defaultTimeout limits a command whose context has no deadline.
const defaultTimeout = time.Minute

// A Runner runs git in one folder, without hooks, filters, fsmonitor, optional locks or the
// network. It reads the configuration at most once, so keep it for one job and one goroutine.
type Runner struct {
	Dir string
	// Filters lets the user's smudge and clean filters run, as a checkout needs.
	Filters bool

	config []Setting
}

// A Command is one run of git. All but Args may be left out.
type Command struct {
	Args []string
	// Env holds more variables, such as "GIT_INDEX_FILE=…".
	Env    []string
	Stdin  io.Reader
	Stdout io.Writer
}

// Output runs git with some arguments, and returns what it printed.
func (r *Runner) Output(ctx context.Context, args ...string) (string, error) {
	return r.Capture(ctx, Command{Args: args})
}

// Capture runs a command, and returns what it printed.
func (r *Runner) Capture(ctx context.Context, c Command) (string, error) {
	var stdout strings.Builder
	c.Stdout = &stdout
	err := r.Run(ctx, c)
	return stdout.String(), err
}

// Run runs a command until ctx ends, or for a minute if ctx has no deadline.
func (r *Runner) Run(ctx context.Context, c Command) error {
	if _, hasDeadline := ctx.Deadline(); !hasDeadline {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, defaultTimeout)
		defer cancel()
	}
	overrides, err := r.overrides(ctx, c.Args)
	if err != nil {
		return err
	}
	var stderr bytes.Buffer
	git := exec.CommandContext(ctx, "git", append(overrides, c.Args...)...)
	git.Dir, git.Env = r.Dir, append(environment(), c.Env...)
	git.Stdin, git.Stdout, git.Stderr = c.Stdin, c.Stdout, &stderr
	git.WaitDelay = 200 * time.Millisecond
	if err = git.Run(); err != nil && ctx.Err() != nil {
		return errors.New("git did not answer in time")
	}
	if cause, _, _ := strings.Cut(stderr.String(), "\n"); err != nil && cause != "" {
		return fmt.Errorf("git failed: %s", cause)
	}
	return err
}

// IsNo reports whether git has answered a question with no, by exiting 1 without a word.
func IsNo(err error) bool {
	exit := new(exec.ExitError)
	return errors.As(err, &exit) && exit.ExitCode() == 1
}

// Items splits a listing that git printed with -z.
func Items(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}

func environment() []string {
	// Variables such as GIT_DIR would make git answer for another repository.
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !strings.HasPrefix(entry, "GIT_CONFIG_")
	})
	return append(inherited,
		"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
}

// overrides returns the options that turn off what a command could start.
func (r *Runner) overrides(ctx context.Context, args []string) ([]string, error) {
	options := []string{
		"-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null",
		"-c", "protocol.allow=never", "-c", "log.showSignature=false",
	}
	if startsNothing(args) {
		return options, nil
	}
	// A filter, or a hook that is set in the configuration, can only be turned off by its name.
	config, err := r.Config(ctx)
	for _, setting := range config {
		section, rest, _ := strings.Cut(setting.Name, ".")
		name := rest[:max(0, strings.LastIndexByte(rest, '.'))]
		var keys []string
		switch {
		case !strings.Contains(rest, "."):
		case section == "hook" && strings.HasSuffix(rest, ".event"):
			keys = []string{"enabled=false"}
		case section == "filter" && !r.Filters:
			keys = []string{"clean=", "smudge=", "process=", "required=false"}
		}
		for _, key := range keys {
			if strings.Contains(name, "=") {
				return nil, fmt.Errorf("git cannot turn off the %s %q", section, name)
			}
			options = append(options, "-c", section+"."+name+"."+key)
		}
	}
	return options, err
}

// startsNothing recognises the commands that neither write nor read the content of a working
// file. They reach no hook or filter, so the configuration need not be read for them.
func startsNothing(args []string) bool {
	has := func(options ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			return slices.Contains(options, arg)
		})
	}
	switch args[0] {
	case "config", "rev-parse", "rev-list", "for-each-ref", "merge-base", "ls-tree",
		"check-ignore", "check-attr", "diff-tree":
		return true
	case "cat-file":
		return !has("--filters", "--textconv")
	case "ls-files":
		return !has("-m", "--modified")
	case "diff-index", "grep":
		return has("--cached")
	}
	return false
}

// A Setting is one entry of git's configuration. Its section and key are in lower case.
type Setting struct{ Name, Value string }

// Config returns the configuration that applies in the folder, the weakest entry first.
func (r *Runner) Config(ctx context.Context) ([]Setting, error) {
	if r.config == nil {
		listing, err := r.Output(ctx, "config", "-z", "--list")
		if err != nil {
			return nil, err
		}
		r.config = ParseConfig(listing)
	}
	return r.config, nil
}

// ParseConfig reads what git config -z prints.
func ParseConfig(listing string) []Setting {
	var settings []Setting
	for _, entry := range Items(listing) {
		name, value, _ := strings.Cut(entry, "\n")
		settings = append(settings, Setting{name, value})
	}
	return settings
}
