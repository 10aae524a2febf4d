package starter

import (
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/machine/machinetest"
	"example.com/hookkit/rules/internal/policy"
)

func TestNamesStayText(t *testing.T) {
	for _, name := range []string{`a"]`, "{x}", "a\xff\u200b\u00a0", "x\n[arbiter]\nmode='work'", "naïve", "'''#\\"} {
		m := machinetest.New().Write(".git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/"+name)
		m.RunGit = func(_ string, args []string) (string, error) {
			if args[0] == "ls-files" {
				return name + "/main.tf\x00" + name + "/id_rsa\x00", nil
			}
			return "", nil
		}
		text := Policy(m, machinetest.Project)
		file := policy.Parse("p", text)
		if len(file.Problems) > 0 || file.MayLoosen() || len(file.Rules) != 1 || len(file.ProtectedBranches) != 2 {
			t.Errorf("%q: %v in\n%s", name, file.Problems, text)
		}
	}
}

func TestTasks(t *testing.T) {
	for _, c := range [][3]string{
		{"Makefile", "\ufeffdeploy-a: x\r\ndeploy-b:\r\nrelease := 1\r\n", "make deploy* *"},
		{"justfile", "release version:\n  echo\n", "just release* *"},
		{"Taskfile.yml", "tasks:\n  deploy:web:\n", "task deploy* *"},
		{"mise.toml", "[tasks.publish]\n", "mise run publish* *"},
		{"package.json", `{"private": true, "scripts": {"deploy:\"x": "", "": "", "deployed": ""}}`,
			"npm run deploy* *"},
		{"package.json", `{}`, "npm publish *"},
	} {
		var commands []string
		for _, own := range policy.Parse("p", Policy(machinetest.New().Write(c[0], c[1]), machinetest.Project)).Rules {
			commands = append(commands, own.Command)
		}
		if got := strings.Join(commands, "; "); got != c[2] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[2])
		}
	}
}
