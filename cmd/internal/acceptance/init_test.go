package acceptance

import (
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

func TestInit(t *testing.T) {
	t.Parallel()
	const file = ".claude/hookkit.toml"
	bed := testbed.New(t)
	bed.Git("update-ref", "refs/remotes/origin/release/1.2", "HEAD")
	bed.Write("Makefile", "test:\n\ttrue\ndeploy-prod:\n\ttrue\n")
	bed.Write("package.json", `{"scripts": {"release:web": "true"}}`)
	for _, name := range []string{"infra/main.tf", "prisma/migrations/1/up.sql", "scripts/deploy.sh"} {
		bed.Write(name, "")
	}
	shown := bed.Hookgen("init", "--dry-run").Want(0, `["main", "release/**"]`, `".env"`, "hookgen trust").Stdout
	bed.Hookgen("init", "--json").Want(0, `"written"`)
	if bed.Read(file) != shown {
		t.Errorf("it wrote\n%s", bed.Read(file))
	}
	bed.Hookgen("test", "--policy", file).Want(0)
	bed.Hookgen("trust", "--yes").Want(0, "loosens nothing")
	for _, command := range []string{
		"make deploy-prod", "npm run release:web", "npm publish", "terraform -chdir=infra apply",
		"npx prisma migrate deploy", "./scripts/deploy.sh",
	} {
		bed.Guard(command, "--unattended").Want(2, "rule project.")
	}
	for _, command := range []string{"make test", "terraform plan", "cat scripts/deploy.sh"} {
		bed.Guard(command).Silent()
	}

	edited := strings.NewReplacer("# [arbiter]", "[arbiter]", "# mode", "mode", "# allow", "allow").Replace(shown)
	bed.Write(file, edited)
	bed.Hookgen("trust", "--yes").Want(0, "safe becomes work", "Bash(make test *)")
	bed.Hookgen("init").Want(64, "exists")
	if bed.Read(file) != edited {
		t.Error("it replaced the policy")
	}
}
