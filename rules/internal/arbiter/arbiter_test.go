package arbiter

import (
	"testing"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/catalog"
	"example.com/hookkit/rules/internal/machine/machinetest"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/policy"
	"example.com/hookkit/rules/internal/tool"
)

func TestWhatEachModeApproves(t *testing.T) {
	for line, want := range map[string]struct{ safe, work bool }{
		"cat README.md | wc -l":     {true, true},
		"go test ./...":             {false, true},
		"echo x > docs/new.md":      {false, true},
		"cat .env":                  {},
		"cat ~/Documents/taxes.pdf": {},
		"echo x > ~/note":           {},
		"LD_PRELOAD=a.so go test":   {},
		"frobnicate":                {},
	} {
		places := place.NewMap(machinetest.New(), machinetest.Project)
		script, err := catalog.All.Analyze(tool.Call{Source: line, Dir: machinetest.Project}, places, true)
		if err != nil {
			t.Fatal(err)
		}
		sent := hookkit.Tool{Name: "Bash", Command: line}
		x := Examine(Request{Likely: script, Exact: script, Tool: sent, Policy: &policy.Settings{}})
		if _, err := x.Safe(); (err == nil) != want.safe {
			t.Errorf("%s in safe mode: the objection is %v", line, err)
		}
		if _, err := x.Work(); (err == nil) != want.work {
			t.Errorf("%s in work mode: the objection is %v", line, err)
		}
	}
}
