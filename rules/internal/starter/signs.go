package starter

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/rules/internal/word"
)

// A risk is a command that a person should decide on, and the file that shows that the project uses it.
type risk struct{ file, command, reason string }

const (
	publishes = "A published version cannot be taken back."
	deploys   = "This changes what is deployed."
	migrates  = "This changes a database's schema."
)

// name returns the command as the second part of a rule's id.
func (r risk) name() string {
	return strings.NewReplacer(" ", "-", ":", "-").Replace(strings.TrimRight(r.command, "*"))
}

func (p *project) risks() (found []risk) {
	for _, sign := range []risk{
		{"Cargo.toml", "cargo publish", publishes},
		{"uv.lock", "uv publish", publishes},
		{"poetry.lock", "poetry publish", publishes},
		{"setup.py", "twine upload", publishes},
		{"*.gemspec", "gem push", publishes},
		{"pom.xml", "mvn deploy", publishes},
		{".goreleaser.{yml,yaml}", "goreleaser release", publishes},
		{"**/*.tf", "terraform apply", deploys},
		{"**/Pulumi.yaml", "pulumi up", deploys},
		{"**/cdk.json", "cdk deploy", deploys},
		{"**/Chart.yaml", "helm upgrade", deploys},
		{"**/{kustomization.yaml,k8s/**}", "kubectl apply", deploys},
		{"**/serverless.{yml,yaml}", "serverless deploy", deploys},
		{"**/fly.toml", "fly deploy", deploys},
		{"**/wrangler.{toml,json,jsonc}", "wrangler deploy", deploys},
		{"**/deploy.sh", "deploy.sh", deploys},
		{"**/prisma/migrations/**", "prisma migrate deploy", migrates},
		{"**/alembic.ini", "alembic downgrade", migrates},
		{"**/db/migrate/*.rb", "rails db:rollback", migrates},
		{"**/supabase/migrations/**", "supabase db push", migrates},
		{"**/flyway.{conf,toml}", "flyway migrate", migrates},
	} {
		if sign.file = p.find(sign.file); sign.file != "" {
			found = append(found, sign)
		}
	}
	if manifest := p.read("package.json"); manifest != "" && !gjson.Get(manifest, "private").Bool() {
		found = append(found, risk{"package.json", p.packageManager() + " publish", publishes})
	}
	reasons := map[string]string{"deploy": deploys, "release": publishes, "publish": publishes, "migrate": migrates}
	for _, t := range p.tasks() {
		// One rule stands for deploy, deploy-prod and deploy:web.
		verb := t.name[:strings.IndexAny(t.name+"-", "-:_")]
		r := risk{t.file, t.runner + " " + verb + "*", reasons[verb]}
		if r.reason != "" && !slices.Contains(found, r) {
			found = append(found, r)
		}
	}
	return found
}

// checks returns the commands that test and lint the project.
func (p *project) checks() (commands []string) {
	for _, sign := range []struct{ file, command string }{
		{"go.mod", "go test"}, {"Cargo.toml", "cargo test"}, {"{pyproject.toml,pytest.ini,setup.py}", "pytest"},
		{"pom.xml", "mvn test"}, {"gradlew", "./gradlew test"}, {".rspec", "bundle exec rspec"},
		{"*.{sln,csproj}", "dotnet test"}, {"mix.exs", "mix test"},
	} {
		if p.find(sign.file) != "" {
			commands = append(commands, sign.command)
		}
	}
	for _, t := range p.tasks() {
		if word.Listed("test lint", t.name) {
			commands = append(commands, t.runner+" "+t.name)
		}
	}
	return commands
}

func (p *project) packageManager() string {
	for _, manager := range []string{"pnpm", "yarn", "bun"} {
		if p.find(manager+"{.lock,.lockb,-lock.yaml}") != "" {
			return manager
		}
	}
	return "npm"
}

type task struct{ file, runner, name string }

// tasks lists the names in the files of task runners at the project's root.
func (p *project) tasks() (tasks []task) {
	for name := range gjson.Get(p.read("package.json"), "scripts").ForEach {
		runner := strings.Replace(p.packageManager()+" run", "yarn run", "yarn", 1)
		tasks = append(tasks, task{"package.json", runner, name.Str})
	}
	for _, kind := range []struct{ file, runner, heading string }{
		{"{GNUm,M,m}akefile", "make", `(?m)^([\w-]+) *:(?:$|[^=])`},
		{"{J,j,.j}ustfile", "just", `(?m)^@?([\w-]+)[^:\n]*:(?:$|[^=])`},
		{"Taskfile.{yml,yaml}", "task", `(?m)^  ([\w:-]+):`},
		{"{.,}mise.toml", "mise run", `(?m)^\[tasks\."?([\w:-]+)`},
	} {
		if file := p.find(kind.file); file != "" {
			for _, match := range regexp.MustCompile(kind.heading).FindAllStringSubmatch(p.read(file), -1) {
				tasks = append(tasks, task{file, kind.runner, match[1]})
			}
		}
	}
	return tasks
}
