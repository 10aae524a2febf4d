package match

import (
	"fmt"
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
	"example.com/hookkit/rules/internal/machine/machinetest"
	"example.com/hookkit/rules/internal/policy"
)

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
		file := policy.Parse("p.toml", fmt.Appendf(nil, "[[guard.rule]]\nid = 'a.b'\ncommand = %q", c.pattern))
		script := ruletest.Call(t, machinetest.New(), c.command).Script
		if len(file.Rules) != 1 || Command(&file.Rules[0].Pattern, script, script.Commands[0]) != c.want {
			t.Errorf("%q on %q: want %v; problems: %v", c.pattern, c.command, c.want, file.Problems)
		}
	}
}

// FuzzPatterns checks that no pattern makes a match panic.
func FuzzPatterns(f *testing.F) {
	f.Add("x '*' y:*")
	f.Add("y | A=1 x -a *")
	f.Fuzz(func(t *testing.T, command string) {
		script := ruletest.Call(t, machinetest.New(), "x -a b").Script
		pattern := &policy.Pattern{Command: command}
		Command(pattern, script, script.Commands[0])
		CommandExactly(pattern, script, script.Commands[0])
	})
}
