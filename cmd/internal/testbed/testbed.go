// Package testbed gives tests the built programs and a throwaway machine to run them on.
package testbed

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/fixture"
	"example.com/hookkit/hookkit/host/proc"
)

// A Bed is a throwaway home with a project in it.
type Bed struct {
	fixture.Machine
	T testing.TB
}

// New builds the fixtures' default world.
func New(t testing.TB) *Bed { return In(t, fixture.Default()) }

// In builds a world.
func In(t testing.TB, world *fixture.World) *Bed {
	t.Helper()
	machine, err := world.Build(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	machine.Env = append(machine.Env, "PATH="+Path(), "GORACE=atexit_sleep_ms=0",
		"GIT_AUTHOR_NAME=Dev", "GIT_AUTHOR_EMAIL=dev@example.invalid",
		"GIT_COMMITTER_NAME=Dev", "GIT_COMMITTER_EMAIL=dev@example.invalid")
	bed := &Bed{machine, t}
	t.Cleanup(bed.AwaitHousekeeping)
	return bed
}

// AwaitHousekeeping waits for the jobs that this bed's hooks have detached.
func (b *Bed) AwaitHousekeeping() {
	all, _ := proc.All()
	for _, process := range all {
		if !strings.HasPrefix(process.Name, "hook") {
			continue
		}
		args := proc.Args(process.PID)
		isJob := len(args) == 3 && args[1] == "--tidy" && strings.Contains(args[2], b.Root)
		for isJob && len(proc.Args(process.PID)) > 0 {
			time.Sleep(2 * time.Millisecond)
		}
	}
}

// With returns the bed with more environment variables.
func (b *Bed) With(env ...string) *Bed {
	other := *b
	other.Env = slices.Concat(b.Env, env)
	return &other
}

// Path resolves a path that is relative to the project or starts with ~/.
func (b *Bed) Path(name string) string {
	if below, inHome := strings.CutPrefix(name, "~/"); inHome {
		return filepath.Join(b.Home, below)
	} else if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(b.Project, name)
}

// State returns a path in the state folder.
func (b *Bed) State(name string) string { return b.Path("~/.local/state/hookkit/" + name) }

// Write makes a file, which is executable when it starts with #!, and returns its path.
func (b *Bed) Write(name, content string) string {
	b.T.Helper()
	path, mode := b.Path(name), os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
		// A child that another test forks now would hold the file open, and then it could not be run.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	b.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	b.Must(os.WriteFile(path, []byte(content), mode))
	return path
}

// Read returns a file's content, or "" when there is none.
func (b *Bed) Read(name string) string {
	data, _ := os.ReadFile(b.Path(name))
	return string(data)
}

// Must ends the test on an error.
func (b *Bed) Must(err error) {
	b.T.Helper()
	if err != nil {
		b.T.Fatal(err)
	}
}

// Command prepares one of the programs, or a tool, to run in the project.
func (b *Bed) Command(program string, args ...string) *exec.Cmd {
	for _, dir := range filepath.SplitList(Path()) {
		if _, err := os.Stat(filepath.Join(dir, program)); err == nil && !filepath.IsAbs(program) {
			program = filepath.Join(dir, program)
		}
	}
	command := exec.Command(program, args...)
	command.Dir, command.Env = b.Project, slices.Clone(b.Env)
	return command
}

// Run runs a program with stdin.
func (b *Bed) Run(stdin, program string, args ...string) Result {
	b.T.Helper()
	return b.Finish(stdin, b.Command(program, args...))
}

// Finish runs a prepared command with stdin.
func (b *Bed) Finish(stdin string, command *exec.Cmd) Result {
	b.T.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		b.T.Errorf("running %s: %v", command.Path, err)
	}
	return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode(), b.T}
}

// Hookgen runs hookgen.
func (b *Bed) Hookgen(args ...string) Result { return b.Run("", "hookgen", args...) }

// Git runs git, which must succeed, and returns its output.
func (b *Bed) Git(args ...string) string {
	b.T.Helper()
	return strings.TrimSpace(b.Run("", "git", args...).Want(0).Stdout)
}

// Guard hands a command to the guard as data.
func (b *Bed) Guard(command string, flags ...string) Result {
	return b.Run(b.Bash("PreToolUse", command), "hook-guard", flags...)
}

// Approves hands a command to the arbiter as data.
func (b *Bed) Approves(command string, flags ...string) bool {
	b.T.Helper()
	return b.Run(b.Bash("PermissionRequest", command), "hook-arbiter", flags...).Allowed()
}

// Bash returns the payload of an event about a shell command.
func (b *Bed) Bash(event, command string) string {
	return b.Tool(event, "Bash", map[string]string{"command": command})
}

// Tool returns the payload of an event about a tool call.
func (b *Bed) Tool(event, tool string, input map[string]string) string {
	return b.Event(event, `"tool_name":`+JSON(tool), `"tool_input":`+JSON(input))
}

// Event returns a payload with more members, which replace the usual ones.
func (b *Bed) Event(name string, members ...string) string {
	usual := []string{
		`"session_id":"s1"`, `"prompt_id":"p1"`, `"permission_mode":"default"`, `"cwd":` + JSON(b.Project),
		`"hook_event_name":` + JSON(name),
	}
	return "{" + strings.Join(append(usual, members...), ",") + "}\n"
}

// JSON encodes a value.
func JSON[T any](value T) string {
	data, _ := json.Marshal(value)
	return string(data)
}
