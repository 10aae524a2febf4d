package rules

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/machine/machinetest"
)

func policyOn(m *machinetest.Machine, dir string) *Policy {
	return loadOn(func() machine.Facts { return m }, Options{ProjectDir: dir})
}

func toolCall(name, file string) *hookkit.Event {
	return &hookkit.Event{CWD: machinetest.Project, Tool: hookkit.Tool{Name: name, Path: file}}
}

func passed(t *testing.T, p *Policy, event *hookkit.Event) Verdict {
	t.Helper()
	v, err := p.Guard(event)
	if err != nil || v.Action == Block {
		t.Errorf("%+v: %s, %v", event.Tool, v.Message(), err)
	}
	return v
}

// inProject makes absolute paths of names that are separated by spaces.
func inProject(names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, path.Join(machinetest.Project, name))
	}
	return paths
}

func TestReadsKeepNothing(t *testing.T) {
	cases, err := os.ReadFile("../fixtures/cases/reads.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	commands := []string{
		"cat /etc/hosts ~/.zshrc", "export A=1", `cd "$(cat names.txt)"`, "kill 4242", "f() { ls; }; f", "LC_ALL=C ls",
		`grep --novel "$(cat names.txt)" go.mod`, "ls > /dev/null 2> /tmp/errors", "mkdir -p src", "echo a > /dev/tty",
	}
	for line := range strings.Lines(string(cases)) {
		if gjson.Get(line, "want").Str == "allow" {
			commands = append(commands, gjson.Get(line, "cmd").Str)
		}
	}
	events := []*hookkit.Event{toolCall("Read", "go.mod"), toolCall("Grep", ""), toolCall("Glob", ""), toolCall("", "")}
	for _, command := range commands {
		events = append(events, bash(command))
	}
	p := testPolicy()
	for _, event := range events {
		if v := passed(t, p, event); v.Worktree != machinetest.Project || len(v.Changes)+len(v.Checkpoints) > 0 {
			t.Errorf("%+v: %+v", event.Tool, v)
		}
	}
}

func TestKnownWritesAreChanges(t *testing.T) {
	p := testPolicy()
	for event, want := range map[*hookkit.Event]string{
		bash("echo a >> notes.txt; touch new"):           "new notes.txt",
		bash("mv notes.txt docs"):                        "docs/notes.txt notes.txt",
		bash("chmod -R +x src && rm -r docs"):            "docs src",
		bash("sed -i s/a/b/ go.*"):                       "go.mod go.sum",
		bash("echo a > docs/$(date +%s).log"):            "docs",
		bash("f() { rm notes.txt; }; f"):                 "notes.txt",
		bash("sed -i s/a/b/ ~/Desktop/todo.txt"):         "../Desktop/todo.txt",
		bash("touch ~/Desktop/todo.txt; ls > ~/new.txt"): "",
		toolCall("Write", "new.txt"):                     "new.txt",
		toolCall("NotebookEdit", "notes.txt"):            "notes.txt",
	} {
		for _, v := range []Verdict{passed(t, p, event), p.Waive(event)} {
			if !slices.Equal(v.Changes, inProject(want)) || v.Checkpoints != nil {
				t.Errorf("%+v: %+v", event.Tool, v)
			}
		}
	}
}

func TestUnknownWritesGetACheckpoint(t *testing.T) {
	p := testPolicy()
	for event, reason := range map[*hookkit.Event]string{
		bash("ls && make clean; ./run"):   "make clean",
		bash("python3 -c 'print(1)'"):     "python3",
		bash("git diff | git apply -R"):   "git apply",
		bash("git archive HEAD | tar x"):  "git archive",
		bash("git clean -n"):              "git clean",
		bash("./cat go.mod"):              "./cat",
		bash("sed 'w a' go.mod"):          "sed",
		bash("f() { make; }; f"):          "make",
		bash(`ls > "$(cat names.txt)"`):   "where ls",
		bash("PATH=bin ls"):               "PATH",
		bash("export LD_PRELOAD=a; ls"):   "LD_PRELOAD",
		bash("GIT_PAGER=./a git log"):     "GIT_PAGER",
		bash("coproc ls"):                 "coprocess",
		toolCall("mcp__files__write", ""): "mcp__files__write",
	} {
		v := passed(t, p, event)
		if !slices.Equal(v.Checkpoints, inProject(".")) || !strings.Contains(v.CheckpointReason, reason) {
			t.Errorf("%+v: %+v", event.Tool, v)
		}
	}
	for _, command := range []string{"rm -rf ~", strings.Repeat("$(", 5000) + "ls" + strings.Repeat(")", 5000)} {
		if v := p.Waive(bash(command)); !slices.Equal(v.Checkpoints, inProject(".")) {
			t.Errorf("waived %.20s: %v", command, v.Checkpoints)
		}
	}
}

func TestCheckpointsFollowTheAgent(t *testing.T) {
	for command, want := range map[string]string{
		"make":                     "../project-worker2",
		"cd ../project && make":    "../project-worker2 .",
		"git -C ../project add -A": "../project-worker2 .",
	} {
		event := bash(command)
		event.CWD = machinetest.Home + "/project-worker2"
		if v := passed(t, testPolicy(), event); v.Worktree != event.CWD || !slices.Equal(v.Checkpoints, inProject(want)) {
			t.Errorf("%s: %+v", command, v)
		}
	}
	for _, dir := range []string{"/", "/tmp", machinetest.Home} {
		event := bash("make")
		event.CWD = dir
		if v := passed(t, policyOn(machinetest.New(), dir), event); v.Worktree != "" || v.Checkpoints != nil {
			t.Errorf("in %s: %+v", dir, v)
		}
	}
}
