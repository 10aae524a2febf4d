package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func parsed(text string) *File { return Parse("p.toml", []byte(text)) }

func TestBranchNamesCountAsTheyLook(t *testing.T) {
	const names = "['main\u00a0', ' re\u200blease/*']\n"
	file := parsed("[guard]\nprotected_branches = " + names + "never_push = " + names +
		"[roles.w]\nnever_push = " + names)
	for _, got := range [][]string{file.ProtectedBranches, file.NeverPush, file.Roles[0].NeverPush} {
		if !slices.Equal(got, []string{"main", "release/*"}) {
			t.Errorf("got %q; problems: %v", got, file.Problems)
		}
	}
}

func TestMistakesNameTheirLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"guard.writeable = []":                                                 `the nearest is "writable"`,
		"guard.writable = 'a'":                                                 "must be a list",
		"guard.writable = ['{home}/a']":                                        "unknown placeholder {home}",
		"guard.rules = { 'git.*' = 'deny' }":                                   `unknown action "deny"`,
		"guard.rules = { 'git.psuh' = 'off' }":                                 `the nearest is "git.push"`,
		"arbiter.deny_patterns = ['(']":                                        "not a valid pattern",
		"arbiter.allow = ['go test']":                                          "not a permission rule",
		"guard.except = [{ command = 'a' }]":                                   "needs a rule",
		"guard.except = [{ rule = 'git.push' }]":                               "needs a command",
		"guard.except = [{ rule = 'git.psuh', command = 'a' }]":                `the nearest is "git.push"`,
		"guard.except = [{ rule = 'git', command = 'a && b' }]":                "is for one command",
		"guard.rule = [{ id = 'a.b', command = 'a', tool = 'b' }]":             "not both",
		"guard.rule = [{ id = 'a.b', input = { a = 'b' } }]":                   "needs a tool",
		"guard.rule = [{ id = 'a.b', tool = 'a', examples.block = ['a {b'] }]": "input as JSON",
		"version = 2":                                "upgrade Hookkit",
		"[guard":                                     "invalid TOML",
		"guard.writable = ['~/My\u00a0Data']":        `write "~/My Data"`,
		"roles.w.write = ['src\u200b/**']":           `write "src/**"`,
		"arbiter.allow = ['Bash(go\u00a0test)']":     `write "Bash(go test)"`,
		"arbiter.deny_patterns = ['git\u2009push']":  `write "git push"`,
		"guard.rules = { 'git.push\u00a0' = 'off' }": `unknown rule "git.push\u00a0"`,
	} {
		stack := Stack{Layers: []Layer{{File: parsed("\n" + text)}}}
		stack.CheckIDs([]string{"git.push"})
		if got := fmt.Sprint(stack.Problems()); !strings.HasPrefix(got, "[p.toml:2: ") || !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestLayersDecideTheAction(t *testing.T) {
	trusted := func(rules string) Layer { return Layer{File: parsed("[guard.rules]\n" + rules)} }
	untrusted := func(rules string) Layer { return Layer{File: trusted(rules).File, Untrusted: true} }
	for name, c := range map[string]struct {
		layers []Layer
		want   string
	}{
		"no policy":              {nil, "ask"},
		"the later layer wins":   {[]Layer{trusted("git.push = 'block'"), trusted("git = 'off'")}, "off"},
		"a rule beats its pack":  {[]Layer{trusted("'git.push' = 'warn'\n'git.*' = 'off'")}, "warn"},
		"untrusted tightens":     {[]Layer{untrusted("git.push = 'block'")}, "block"},
		"untrusted cannot relax": {[]Layer{untrusted("git.push = 'off'")}, "ask"},
		"a mistake relaxes none": {[]Layer{trusted("git.push = 'off'"), trusted("broken")}, "ask"},
	} {
		if got := (&Stack{Layers: c.layers}).Action("git.push", "ask"); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestARefusedModeNamesTheValidOnes(t *testing.T) {
	for _, refused := range []string{"auto", "fast"} {
		problems := parsed("[arbiter]\nmode = '" + refused + "'").Problems
		for _, valid := range []string{"safe", "work", "off"} {
			if len(problems) != 1 || !strings.Contains(problems[0].Message, valid) {
				t.Errorf("mode %s: want one problem that names %s, got %v", refused, valid, problems)
			}
		}
	}
}
