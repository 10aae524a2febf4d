package self

import (
	"testing"

	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/rules/internal/guard/rule/ruletest"
	"example.com/hookkit/rules/internal/machine/machinetest"
)

func TestTheHooksStayOn(t *testing.T) {
	client := scope.Protection{Programs: "agent", OffArguments: []string{"--disable hooks"}, OffVariables: "NO_HOOKS"}
	for line, want := range map[string]string{
		"echo x > .claude/hookkit.toml":   "self.files",
		"cat .claude/hookkit.toml":        "",
		"echo {} > .claude/settings.json": "self.settings",
		"echo {} > .vscode/settings.json": "",
		"agent run --disable=hooks":       "self.client",
		"agent run -- --disable hooks":    "",
		"NO_HOOKS=1 agent":                "self.client",
		"NO_HOOKS=0 agent":                "",
	} {
		call := ruletest.Call(t, machinetest.New(), line)
		call.Clients = []scope.Protection{client}
		if got := ruletest.Objection(Rules, call); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
