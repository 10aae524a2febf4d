package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/machine/machinetest"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
)

func parsed(text string) *File { return Parse("p.toml", []byte(text)) }

func analyzed(t *testing.T, command string) *tool.Script {
	t.Helper()
	places := place.NewMap(machinetest.New(), machinetest.Project)
	script, err := tool.Analyze(tool.Call{Source: command, Dir: machinetest.Project}, places, false)
	if err != nil {
		t.Fatal(err)
	}
	return script
}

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
		{"make deploy *", "make test deploy", true},
		{"make deploy-*", "make -j4 test deploy-prod ENV=a", true},
		{"make deploy ENV=prod *", "make ENV=prod deploy", true},
		{"make deploy *", "make test -C deploy", false},
		{"make deploy *", "make test TARGET=deploy predeploy", false},
		{"gradle deploy *", "gradle build -x deploy", false},
		{"terraform apply *prod*", "terraform apply -auto-approve -var-file=prod.tfvars", true},
		{"terraform apply *prod*", "terraform apply -auto-approve -var-file prod.tfvars", true},
		{"terraform apply *prod*", "terraform -chdir=prod apply", true},
		{"terraform apply *prod*", "terraform apply -auto-approve -var-file=dev.tfvars", false},
		{"terraform apply *prod*", "terraform plan -var-file=prod.tfvars", false},
		{"terraform apply -var-file=prod*", "terraform apply -no-color --var-file prod.tfvars", true},
		{"git push --force *", "git push origin main -uf", true},
		{"git push --force *", "git push --force-with-lease", false},
		{"git push --force *", "git push -o --force origin", false},
		{"git push --force", "git -C web push -f", true},
		{"git push origin main *", "git push -u origin main", true},
		{"git * --no-verify", "git commit -anm wip", true},
		{"git deploy *", "git commit -m deploy", false},
		{"git commit deploy *", "git commit -m deploy", false},
		{"git *deploy*", "git commit -am 'Fix deploy'", false},
		{"rm -rf *", "rm a -f -r", true},
		{"rm -rf *", "rm -r a", false},
		{"rm * ~/notes", "rm -f ~/notes", true},
		{"kubectl delete * -n prod", "kubectl --namespace=prod delete pod a", true},
		{"kubectl delete * -n prod", "kubectl delete pod prod -n dev", false},
		{"shipit go --env prod *", "shipit go --fast --env=prod", true},
		{"shipit go --env=prod *", "shipit --env prod go", true},
		{"shipit go --env prod *", "shipit go --env dev", false},
		{"shipit -f *", "shipit -config a", false},
		{"RAILS_ENV=prod* rake *", "RAILS_ENV=production rake seed", true},
		{"RAILS_ENV=prod* rake *", "rake seed", false},
		{"npm publish", "npm publish --dry-run", false},
		{"npm publish *", "echo npm publish", false},
		{"npm\tpublish\n*\n", "npm publish", true},
		{"npm\u00a0publish\u202f*\u3000", "npm publish", true},
		{"\ufeffnpm pub\u00adlish\u200b\u200d *\u200e", "npm publish", true},
		{"echo می\u200cروم", "echo می\u200cروم", true},
	} {
		file := parsed(fmt.Sprintf("[[guard.rule]]\nid = 'a.b'\ncommand = %q", c.pattern))
		script := analyzed(t, c.command)
		if len(file.Rules) != 1 || file.Rules[0].Matches(script, script.Commands[0]) != c.want {
			t.Errorf("%q on %q: want %v; problems: %v", c.pattern, c.command, c.want, file.Problems)
		}
	}
}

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
