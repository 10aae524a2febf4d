package role

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
	"example.com/hookkit/rules/internal/machine/machinetest"
)

func TestWritesStayInTheRolesPaths(t *testing.T) {
	for line, want := range map[string]string{
		"echo x > docs/new.md":                  "",
		"mkdir docs":                            "",
		"echo x > /tmp/note":                    "",
		"cat src/main.go":                       "",
		"echo x > src/main.go":                  "role.write-fence",
		"git -C ../project-worker2 commit -m x": "role.write-fence",
	} {
		call := ruletest.Call(t, machinetest.New(), line)
		call.Policy.Role, call.Policy.RoleWrite = "writer", []string{"docs/**"}
		if got := ruletest.Objection(Rules, call); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestOnlyAnUnattendedAgentIsKeptToItsWorktree(t *testing.T) {
	for unattended, want := range map[bool]string{false: "", true: "role.other-worktree"} {
		call := ruletest.Call(t, machinetest.New(), "touch ../project-worker2/a")
		call.Unattended = unattended
		if got := ruletest.Objection(Rules, call); got != want {
			t.Errorf("unattended %t: got %q, want %q", unattended, got, want)
		}
	}
}
