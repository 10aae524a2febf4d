package outside

import (
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
	"example.com/hookkit/rules/internal/machine/machinetest"
)

// actionsIn returns the kind and the target of each action of a line, which is only read.
func actionsIn(t *testing.T, line string) string {
	t.Helper()
	call := ruletest.Call(t, machinetest.New(), line)
	for _, cmd := range call.Commands {
		call.Use(cmd).Effects() // as the guard has done by then
	}
	var found []string
	for _, action := range Of(call) {
		found = append(found, strings.TrimSpace(action.Kind+" "+action.Target))
	}
	return strings.Join(found, ", ")
}

func TestActionsAreNamedByKindAndHost(t *testing.T) {
	for line, want := range map[string]string{
		"npm test && npm publish --access public":         "publish",
		"bash -c 'cargo publish'":                         "publish",
		"docker buildx build --push -t r.example/a .":     "publish",
		"python3 -m twine upload dist/*":                  "publish",
		"npx wrangler deploy":                             "deploy",
		"kubectl -n shop apply -f k8s/":                   "deploy",
		"terraform -chdir=infra apply -auto-approve":      "deploy",
		"gcloud run deploy api --source .":                "deploy",
		"fly deploy; gh pr merge 7 --squash":              "deploy, change",
		"aws lambda update-function-code --function-name": "change",
		"curl -X PUT https://api.shop.example/flags/a":    "change api.shop.example",
		"curl -d a=1 https://api.shop.example/orders":     "change api.shop.example",
		"ssh web1 'sudo systemctl restart app'":           "change web1",
		"rsync -a dist/ web1:/srv/app/":                   "change web1",
		"scp app.tar deploy@web1:/srv/":                   "change deploy@web1",
		"psql -h db.example -c 'UPDATE users SET a = 1'":  "change db.example",
	} {
		if got := actionsIn(t, line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestLooksRehearsalsAndLocalWorkAreNoActions(t *testing.T) {
	for _, line := range []string{
		"npm publish --dry-run", "npm view left-pad", "echo npm publish", "docker build -t a .",
		"kubectl apply --dry-run=client -f a.yml", "kubectl get deploy", "terraform plan",
		"gcloud config set project a", "aws s3 cp s3://a/b .", "gh pr view 7",
		"curl https://api.shop.example/flags", "curl -X POST http://localhost:3000/orders",
		`curl -d '{"query": "{ me }"}' https://api.shop.example/graphql`,
		"ssh web1 uptime", "scp web1:/var/log/app.log .", "docker exec app touch /tmp/a",
		"psql -h db.example -c 'SELECT 1'", "psql -h localhost -c 'UPDATE users SET a = 1'",
	} {
		if got := actionsIn(t, line); got != "" {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestOnlyPlainVerbsCountInAToolsName(t *testing.T) {
	for name, want := range map[string]string{
		"mcp__vercel__deploy_to_vercel": deploy, "mcp__github__merge_pull_request": change,
		"mcp__github__create_pull_request": propose, "mcp__gitlab__create_merge_request": propose,
		"mcp__cms__publishEntry": publish, "mcp__vercel__get_deploy": "", "mcp__deploy__read_file": "",
	} {
		if got := kindOfTool(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
