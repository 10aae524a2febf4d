package rule_test

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
	"example.com/hookkit/rules/internal/machine/machinetest"
	"example.com/hookkit/rules/internal/place"
)

func TestMadeIsWhatOnlyTheScriptCreates(t *testing.T) {
	call := ruletest.Call(t, machinetest.New(), "mkdir -p /data/new ~/Documents")
	for _, e := range call.Use(call.Commands[0]).Effects().Files {
		call.Note(e, call.Targets(e)[0])
	}
	for name, want := range map[string]bool{"/data/new/a": true, "/data": false, "/home/dev/Documents": false} {
		if got := call.Made(place.Target{Path: name}); got != want {
			t.Errorf("Made(%s) = %t", name, got)
		}
	}
}
