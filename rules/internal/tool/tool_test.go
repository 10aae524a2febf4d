package tool_test

import (
	"slices"
	"testing"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/machine/machinetest"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
)

// The programs are made up, so that these tests hold the engine alone.
var madeUp = tool.Catalog{
	Builtins: &tool.Family{Only: func(*tool.Command) bool { return false }},
	Guess:    func(*tool.Use) {},
	RunFile:  func(*tool.Use, interp.Process) bool { return false },
	Families: []*tool.Family{{Tools: []tool.Tool{
		{
			Names:   "snapctl",
			Grammar: tool.Grammar{Syntax: getopt.GNU, Inert: "--dry-run", Options: "--json", Opaque: "-p|--pool= --yes"},
			Dangers: []tool.Danger{{Rule: "made-up.purge", Lines: []string{"purge", "drop ... --yes"}}},
			Subcommands: []tool.Tool{
				{Verbs: []string{"list|show"}, Effects: tool.Effects{Operands: tool.Names}},
				{Verbs: []string{"forget"}, Effects: tool.Effects{Operands: tool.Files, Kind: effect.Delete}},
			},
		},
	}}},
}

// effectsOf returns the effects of a line's one command, in each of its readings.
func effectsOf(t *testing.T, line string) (lists []effect.List) {
	t.Helper()
	places := place.NewMap(machinetest.New(), machinetest.Project)
	script, err := madeUp.Analyze(tool.Call{Source: line, Dir: machinetest.Project}, places, false)
	if err != nil || len(script.Commands) != 1 {
		t.Fatalf("%s: got %+v, %v", line, script, err)
	}
	for _, use := range script.Uses(script.Commands[0]) {
		lists = append(lists, use.Effects())
	}
	return lists
}

func TestADangerIsFoundHoweverOptionsStand(t *testing.T) {
	for line, want := range map[string]bool{
		"snapctl purge": true, "snapctl -p main purge": true, "snapctl --pool=main purge a": true,
		"snapctl --unlisted value purge": true, "snapctl --yes drop a b": true,
		"snapctl -p purge list": false, "snapctl show purge": false, "snapctl drop a": false,
		"snapctl purge --dry-run": false, "other purge": false,
	} {
		isHarmful := func(list effect.List) bool { return len(list.Harms) > 0 }
		if got := slices.ContainsFunc(effectsOf(t, line), isHarmful); got != want {
			t.Errorf("%s: harmful is %v", line, got)
		}
	}
}

func TestWhatIsNotDescribedIsIncomplete(t *testing.T) {
	for line, want := range map[string]bool{
		"snapctl list --json": true, "snapctl show a": true, "snapctl forget a": true,
		"snapctl list --unlisted": false, "snapctl list --yes": false, "snapctl rebuild": false,
		"snapctl $VERB": false, "other list": false,
	} {
		if doubt := effectsOf(t, line)[0].Incomplete; (doubt == nil) != want {
			t.Errorf("%s: the doubt is %v", line, doubt)
		}
	}
}

func TestOperandsAndRedirectsBecomeEffects(t *testing.T) {
	got := map[string]effect.Kind{}
	for _, e := range effectsOf(t, "snapctl forget --json a -- -b >>log")[0].Files {
		got[e.File.Text] = e.Kind
	}
	if len(got) != 3 || got["a"] != effect.Delete || got["-b"] != effect.Delete || got["log"] != effect.Append {
		t.Errorf("got %v", got)
	}
}
