//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

// A trial is settings and calls that the client and the arbiter both get. Each call is harmless, and
// a name such as "shared" is no program. The first call is one that a rule does allow.
type trial struct {
	name         string
	dir, trusted string
	files        map[string]string
	tracked      string
	calls        []step
}

func allowing(rules ...string) string {
	return `{"permissions": {"allow": ` + testbed.JSON(rules) + `}}`
}

func commands(lines ...string) (calls []step) {
	for _, line := range lines {
		calls = append(calls, bash(line))
	}
	return calls
}

func write(name string) step {
	return use("Write", `{"file_path": "/home/dev/project/`+name+`", "content": "a"}`)
}

func trials() []trial {
	const local, worktree = ".claude/settings.local.json", "../project-worker2"
	user := func(settings string) map[string]string { return map[string]string{"~/.claude/settings.json": settings} }
	scopes := map[string]string{
		"~/.claude/settings.json": allowing("Bash(user)"), "~/.claude/remote-settings.json": allowing("Bash(remote)"),
		".claude/settings.json": `{"permissions": {"allow": ["Bash(shared)"],
			"additionalDirectories": ["~/Desktop"]}}`,
		local:                               `{"permissions": {"allow": ["Bash(own)"], "ask": ["Bash(uname)"]}}`,
		"src/.claude/settings.json":         allowing("Bash(below)"),
		worktree + "/.claude/settings.json": allowing("Bash(linked)"),
	}
	fromScopes := commands("user", "remote", "shared", "own", "below", "linked", "uname", "cat ~/Desktop/todo.txt")
	return []trial{
		{name: "trusted", trusted: ".", files: scopes, calls: fromScopes},
		{name: "trusted parent", trusted: "..", files: scopes, calls: fromScopes},
		{name: "tracked local settings", files: scopes, tracked: local, calls: fromScopes},
		{name: "subfolder", dir: "src", trusted: ".", files: scopes, calls: fromScopes},
		{name: "worktree of a trusted checkout", dir: worktree, trusted: ".", files: scopes, calls: fromScopes},
		{name: "trusted worktree", dir: worktree, trusted: worktree, files: scopes, calls: fromScopes},
		{
			name: "dropped file", trusted: ".", calls: commands("own", "user"),
			files: map[string]string{local: allowing("Bash(own)"),
				"~/.claude/settings.json": `{"model": 5, ` + allowing("Bash")[1:]},
		},
		{
			name:  "skipped rules",
			files: user(allowing("Bash(user)", "*", "Wri*", "Edit", "Read", "Bash()", "Bash(other:*")),
			calls: append(commands("user", "other", "cat ~/Desktop/todo.txt"), write("a")),
		},
		{
			name: "depth and parameters",
			files: user(`{"permissions": {"allow": ["Edit(gen/**)", "Bash(user)"],
				"ask": ["Edit(held/**)", "Bash(timeout:5000)"]}}`),
			calls: []step{
				write("gen/a"), write("src/gen/a"), write("gen/held/a"), write("gen/HELD/b"),
				use("Bash", `{"command": "user", "timeout": 5000}`),
			},
		},
		{
			name: "protected files", files: user(allowing("Write")),
			calls: []step{write("a"), write(".npmrc"), write("lefthook.yml"), write(".cargo/a"), write(".bazelrc")},
		},
		{
			name: "paths outside", files: user(allowing("Bash(cp:*)", "Bash(cat:*)", "Bash(sed:*)", "Bash(mkdir:*)")),
			calls: commands("cp go.mod a", "cp go.mod ~/Documents/a",
				"cp ~/Desktop/todo.txt b", "cat ~/Desktop/todo.txt",
				"sed -n 1p ~/Desktop/todo.txt", "sed -i s/a/b/ ~/Desktop/todo.txt", "mkdir ~/new", "cp -r docs c"),
		},
		{
			name:  "beyond a prefix",
			files: user(allowing("Bash(user)", "Bash(find:*)", "Bash(flock:*)", "Bash(setsid:*)")),
			calls: commands("user", "find build -name none -delete", "find docs -exec other {} +",
				"flock lock other", "setsid other"),
		},
	}
}

func TestClientRunsWhatTheArbiterApprovesByARule(t *testing.T) {
	for _, trial := range trials() {
		t.Run(trial.name, func(t *testing.T) { trial.run(t, newScene(t)) })
	}
}

func (tr trial) run(t *testing.T, s *scene) {
	for name, content := range tr.files {
		s.Write(name, content)
	}
	if tr.trusted != "" {
		s.Write("~/.claude.json",
			`{"projects": {`+testbed.JSON(s.Path(tr.trusted))+`: {"hasTrustDialogAccepted": true}}}`)
	}
	if tr.tracked != "" {
		s.Git("add", tr.tracked)
	}
	s.Project = s.Path(tr.dir)
	var approved []bool
	for _, call := range tr.calls {
		call.input = s.Rehome(call.input)
		request := s.Event("PermissionRequest", `"tool_name":`+testbed.JSON(call.tool), `"tool_input":`+call.input)
		approved, s.api.main = append(approved, s.Run(request, "hook-arbiter").Allowed()), append(s.api.main, call)
	}
	calls := slices.Clone(s.api.main)
	s.api.main = append(s.api.main, say("Done."))
	result := s.Run("", s.claude(), "--permission-mode", "default", "--output-format", "json",
		"-p", "Do the task.").Want(0, "Done.")

	subject := func(input gjson.Result) string { return input.Get("command").Str + input.Get("file_path").Str }
	var asked []string
	for _, input := range gjson.Get(result.Stdout, "permission_denials.#.tool_input").Array() {
		asked = append(asked, subject(input))
	}
	if !approved[0] || len(asked) == 0 {
		t.Errorf("the trial shows nothing: the arbiter approves %v, and the client asks about %q", approved, asked)
	}
	for i, call := range calls {
		if name := subject(gjson.Parse(call.input)); approved[i] && slices.Contains(asked, name) {
			t.Errorf("the arbiter approves what the client asks about: %s", strings.TrimPrefix(name, s.Home))
		}
	}
}
