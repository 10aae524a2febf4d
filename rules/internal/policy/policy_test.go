package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/word"
)

func parsed(text string) *File { return Parse("p.toml", []byte(text)) }

func TestOwnRulesMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, command string
		want             bool
	}{
		{"npm publish *", "npm publish", true},
		{"npm publish *", "npm --prefix web publish --tag next", true},
		{"npm publish:*", "npm publish --tag next", true},
		{"/usr/bin/npm publish", "npm publish", true},
		{"make deploy-*", "make deploy-prod", true},
		{"npm publish *", "npm run publish", false},
		{"npm publish", "npm publish --dry-run", false},
		{"npm publish *", "echo npm publish", false},
		{"npm\tpublish\n*\n", "npm publish", true},
		{"npm\u00a0publish\u202f*\u3000", "npm publish", true},
		{"\ufeffnpm pub\u00adlish\u200b\u200d *\u200e", "npm publish", true},
		{"echo می\u200cروم", "echo می\u200cروم", true},
	} {
		file := parsed(fmt.Sprintf("[[guard.rule]]\nid = 'a.b'\ncommand = %q", c.pattern))
		words := word.Literal(c.command).Fields(" ")
		if len(file.Rules) != 1 || file.Rules[0].Matches(&word.Command{Name: words[0].Text, Args: words[1:]}) != c.want {
			t.Errorf("%q on %q: want %v; problems: %v", c.pattern, c.command, c.want, file.Problems)
		}
	}
}

func TestBranchNamesCountAsTheyLook(t *testing.T) {
	const names = "['main\u00a0', ' re\u200blease/*']\n"
	file := parsed("[guard]\nprotected_branches = " + names + "never_push = " + names + "[roles.w]\nnever_push = " + names)
	for _, got := range [][]string{file.ProtectedBranches, file.NeverPush, file.Roles[0].NeverPush} {
		if !slices.Equal(got, []string{"main", "release/*"}) {
			t.Errorf("got %q; problems: %v", got, file.Problems)
		}
	}
}

func TestMistakesNameTheirLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"guard.writeable = []":                       `the nearest is "writable"`,
		"guard.writable = 'a'":                       "must be a list",
		"guard.writable = ['{home}/a']":              "unknown placeholder {home}",
		"guard.rules = { 'git.*' = 'deny' }":         `unknown action "deny"`,
		"guard.rules = { 'git.psuh' = 'off' }":       `the nearest is "git.push"`,
		"arbiter.deny_patterns = ['(']":              "not a valid pattern",
		"arbiter.allow = ['go test']":                "not a permission rule",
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
