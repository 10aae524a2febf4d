package rules

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatACallDoesOutside(t *testing.T) {
	p := testPolicy()
	for want, commands := range map[string][]string{
		"publish": {
			"npm publish", "pnpm -r publish --access public", "cargo publish", "twine upload dist/*",
			"python -m twine upload dist/*", "uv publish", "gem push shop-1.gem", "docker push shop:1",
			"docker buildx build --push -t shop .", "gh release create v1", "./gradlew :api:publish",
			"docker-compose push", "mvn clean deploy", "npm test && sh -c 'npm publish'", "dotnet nuget push a.nupkg",
		},
		"deploy": {
			"kubectl apply -f k8s/", "kubectl -n web rollout restart deploy/api", "terraform apply",
			"helm upgrade --install shop .", "fly deploy", "npx vercel --prod", "npx wrangler deploy",
			"gcloud run deploy api", "cdk deploy", "pulumi up", "ansible-playbook site.yml", "railway up",
		},
		"change": {
			"gh issue create -t Flaky", "gh pr comment 12 -b Done", "gh pr review 12 --approve",
			"gh pr merge 12", "aws ec2 stop-instances --instance-ids i-1", "aws s3 cp a.txt s3://b/",
			"heroku config:set A=1", "az vm restart -n a", "kubectl scale deploy/api --replicas 0",
		},
		"propose  own": {"gh pr create --fill", "glab mr create --fill", "gh pr ready 12"},
		"change box": {
			"ssh box sudo systemctl restart api", "ssh box 'echo x > /etc/motd'", "scp a.txt box:/srv",
			"rsync -a dist/ box:www", "ssh box ./release.sh", "ssh box 'cd app && git pull'",
			"psql -h box -c 'INSERT INTO t VALUES (1)'", "psql postgres://a:b@box:5432/shop -c 'ALTER TABLE t ADD a int'",
			"mysql -h box -e 'update t set a = 1 where b = 2'", "redis-cli -h box SET a 1",
			"mongosh mongodb://box/shop --eval 'db.t.insertOne({})'",
		},
		"change api.example.com": {"curl -X PUT https://api.example.com/a", "curl -d a=1 https://api.example.com/a"},
		"push main":              {"git push origin HEAD:main", "git push", "git checkout -b a && git push origin a:main"},
		"push other":             {"git switch -c mine && git push origin HEAD:other"},
		"push mine own":          {"git switch -c mine && git push -u origin HEAD"},
		"": {
			"npm publish --dry-run", "npm pack", "npm view publish", "echo npm publish", "cargo publish --dry-run",
			"git push --dry-run origin main", "git stash push", "git fetch", "docker build .", "docker pull a",
			"docker run alpine touch /a", "docker compose exec db touch /a", "kubectl get deploy",
			"kubectl apply --dry-run=client -f a", "kubectl rollout status deploy/api", "terraform plan",
			"docker-compose run app prisma db push", "helm template .", "helm repo add a b", "./gradlew publishToMavenLocal", "dotnet publish",
			"fly status", "vercel ls", "vercel --version", "vercel env pull", "gcloud config set project a",
			"aws s3 ls", "aws s3 cp s3://b/a .", "aws deploy list-applications", "aws eks update-kubeconfig",
			"aws --endpoint-url http://localhost:4566 s3 mb s3://a", "gh pr view 12", "gh issue list",
			"ssh box uptime", "ssh box 'tail /var/log/a 2>/dev/null' > a.log", "ssh box systemctl status api",
			"psql -h box -c 'SELECT 1'", "psql -h localhost -c 'INSERT INTO t VALUES (1)'", "redis-cli -h box GET a",
			"redis-cli SET a 1", "mongosh mongodb://box/shop --eval 'db.t.find()'",
			"ssh box nvidia-smi", "scp box:a.log .", "rsync -a src/ build/", "curl https://api.example.com",
			"curl -d a=1 localhost:3000", `curl -d '{"query":"{a}"}' https://api.example.com/graphql`,
		},
	} {
		for _, command := range commands {
			verdict, got := p.Waive(bash(command)), ""
			for _, action := range verdict.Outside {
				got += fmt.Sprint(" ", action.Kind, " ", action.Target, map[bool]string{true: " own"}[action.Own])
			}
			if strings.TrimSpace(got) != want {
				t.Errorf("%s: got %q, want %q", command, got, want)
			}
		}
	}
	for name, want := range map[string]int{"deploy_site": 1, "merge_pull_request": 1, "list_deploy_keys": 0, "click": 0} {
		if got := p.Waive(mcpCall("mcp__a__"+name, "{}")).Outside; len(got) != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
