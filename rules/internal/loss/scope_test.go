package loss

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
	"example.com/hookkit/rules/internal/machine/machinetest"
)

func TestOnlyUnknownWritesNeedACheckpoint(t *testing.T) {
	for line, want := range map[string]int{"cat README.md": 0, "rm notes.txt": 0, "frobnicate": 1} {
		call := ruletest.Call(t, machinetest.New(), line)
		use := call.Use(call.Commands[0])
		var scope Scope
		scope.AddCommand(use, use.Effects())
		if roots, reason := scope.Checkpoints(call.Script); len(roots) != want {
			t.Errorf("%s: got checkpoints %v, because %q; want %d", line, roots, reason, want)
		}
	}
}
