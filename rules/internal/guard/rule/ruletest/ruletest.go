// Package ruletest lets a test put a command line to one pack of rules, or to the catalog. The line
// is only read, and never run.
package ruletest

import (
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/catalog"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine/machinetest"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/policy"
	"example.com/hookkit/rules/internal/tool"
)

// Call returns a command line as the rules see it, in the project of a machine and under an empty policy.
func Call(t *testing.T, facts *machinetest.Machine, line string) *rule.Call {
	t.Helper()
	places := place.NewMap(facts, machinetest.Project)
	script, err := catalog.All.Analyze(tool.Call{Source: line, Dir: machinetest.Project}, places, false)
	if err != nil {
		t.Fatal(err)
	}
	return &rule.Call{Script: script, Policy: &policy.Settings{}, Own: func() (none rule.OwnFiles) { return none }}
}

// Objection returns the id of the first rule in a pack that matches a call, or "".
func Objection(pack []*rule.Rule, call *rule.Call) string {
	for _, cmd := range call.Commands {
		for _, r := range pack {
			if matches(r, call, call.Use(cmd)) {
				return r.ID
			}
		}
	}
	return ""
}

func matches(r *rule.Rule, call *rule.Call, use *tool.Use) bool {
	isAsked := r.Command != nil && (r.Program == "" || r.Program == use.Name)
	if isAsked && r.Command(call, use).Matched {
		return true
	}
	for _, e := range use.Effects().Files {
		if r.Read != nil && r.Read(call, e).Matched {
			return true
		}
		for _, target := range call.Targets(e) {
			if r.File != nil && e.Kind.Writes() && r.File(call, e, target).Matched {
				return true
			}
		}
	}
	return false
}

// WantEffects checks what the descriptions make of some lines: the files that are shown or changed,
// the rules that are broken, and last "more" unless that is all.
func WantEffects(t *testing.T, wanted map[string]string) {
	t.Helper()
	kinds := strings.Fields(`- - - - print copy touch mkdir create append edit chmod overwrite replace
		empty wipe move delete`)
	for line, want := range wanted {
		call, isAll := Call(t, machinetest.New(), line), true
		var got []string
		for _, cmd := range call.Commands {
			list := call.Use(cmd).Effects()
			for _, e := range list.Files {
				if e.Kind >= effect.Print {
					got = append(got, kinds[e.Kind]+" "+e.File.String())
				}
			}
			for _, harm := range list.Harms {
				got = append(got, harm.Rule)
			}
			isAll = isAll && list.Incomplete == nil
		}
		if !isAll {
			got = append(got, "more")
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
