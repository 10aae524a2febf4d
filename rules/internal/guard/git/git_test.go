package git

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
	"example.com/hookkit/rules/internal/machine/machinetest"
)

func TestPushesFollowThePolicy(t *testing.T) {
	for line, want := range map[string]string{
		"git push origin wip/a":           "git.never-push",
		"git push origin topic":           "",
		"git push --dry-run origin wip/a": "",
		"git push origin release":         "",
		"git push -f origin release":      "git.protected-branch",
	} {
		call := ruletest.Call(t, machinetest.New(), line)
		call.Policy.NeverPush, call.Policy.ProtectedBranches = []string{"wip/*"}, []string{"release"}
		if got := ruletest.Objection(Rules, call); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
