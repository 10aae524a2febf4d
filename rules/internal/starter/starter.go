// Package starter writes a first policy for a project. The policy is valid whatever
// the repository's names hold, and all in it that is not a comment only tightens.
package starter

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// Policy returns the text for the project at root.
func Policy(facts machine.Facts, root string) []byte {
	p := survey(facts, root)
	var page strings.Builder
	page.WriteString(`# Hookkit's policy for this repository, on top of the built-in rules (hookgen rules).
# What is in force here only tightens, so it applies to everyone at once.
# Check an edit with: hookgen test --policy .claude/hookkit.toml
`)
	if secrets := p.secrets(); len(secrets) > 0 {
		const mostShown = 4
		fmt.Fprintf(&page, "\n# The built-in rules already keep secrets such as %s.\n",
			quoted(secrets[:min(len(secrets), mostShown)]...))
	}
	page.WriteString("\n[guard]\n# No rewrite and no remote delete.\n")
	fmt.Fprintf(&page, "protected_branches = [%s]\n", quoted(p.branches...))
	for _, r := range p.risks() {
		fmt.Fprintf(&page, "\n# Found %s.\n[[guard.rule]]\nid = %s\ncommand = %s\naction = \"ask\"\nreason = %s\n",
			quoted(r.file), quoted("project."+r.name()), quoted(r.command+" *"), quoted(r.reason))
	}
	page.WriteString(`
# What follows loosens. Once uncommented it applies after a person runs hookgen trust,
# which is needed again after every edit.
# [arbiter]
# mode = "work"  # approve everyday edits, builds and tests without a dialog
`)
	if checks := p.checks(); len(checks) > 0 {
		for i, command := range checks {
			checks[i] = "Bash(" + command + " *)"
		}
		fmt.Fprintf(&page, "# allow = [%s]  # or only these\n", quoted(slices.Compact(checks)...))
	}
	return []byte(page.String())
}

// quoted keeps any text on one line, for a comment. For printable text it is a TOML value too.
func quoted(texts ...string) string {
	var items []string
	for _, text := range texts {
		items = append(items, strconv.Quote(text))
	}
	return strings.Join(items, ", ")
}

// A project is what was found in a repository.
type project struct {
	facts machine.Facts
	root  string
	// files are relative to root, and branches are globs.
	files, branches []string
}

func survey(facts machine.Facts, root string) *project {
	p := &project{facts: facts, root: root}
	// Git does not list an ignored .env, and there may be no git.
	entries, _ := facts.ReadDir(root)
	for _, entry := range entries {
		if !entry.IsDir() {
			p.files = append(p.files, entry.Name())
		}
	}
	if repo := gitrepo.Find(facts, root); repo != nil {
		listed, _ := repo.Files(root, true)
		p.files = append(p.files, slices.DeleteFunc(listed, isAtRootOrBorrowed)...)
		p.branches = lastingBranches(repo)
	}
	if len(p.branches) == 0 {
		p.branches = []string{"main"}
	}
	return p
}

func isAtRootOrBorrowed(file string) bool {
	const borrowed = "node_modules vendor third_party testdata fixtures examples"
	isBorrowed := func(dir string) bool { return word.Listed(borrowed, dir) }
	return path.Dir(file) == "." || slices.ContainsFunc(strings.Split(path.Dir(file), "/"), isBorrowed)
}

// lastingBranches returns globs for the default branch, and for those whose names say that others build on them.
func lastingBranches(repo *gitrepo.Repo) (globs []string) {
	local, _ := repo.Branches()
	remote, _ := repo.RemoteBranches()
	for _, branch := range slices.Concat(local, remote, []string{repo.Branch()}) {
		folder, _, inFolder := strings.Cut(branch, "/")
		version, isRelease := strings.CutPrefix(branch, "release-")
		switch {
		case word.Listed("main master trunk develop production staging stable release", branch):
			globs = append(globs, branch)
		case inFolder && word.Listed("release releases stable", folder):
			globs = append(globs, folder+"/**")
		case isRelease && strings.IndexAny(strings.TrimPrefix(version, "v"), "0123456789") == 0:
			globs = append(globs, "release-*")
		}
	}
	if name := repo.DefaultBranch("origin"); name != "" {
		globs = append(globs, asGlob(name))
	} else if len(globs) == 0 && repo.Branch() != "" {
		globs = append(globs, asGlob(repo.Branch()))
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

// asGlob puts a wildcard for each character that a glob or a policy would not take as itself.
func asGlob(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r == unicode.ReplacementChar || strings.ContainsRune(`{}[]*\`, r) {
			return '?'
		}
		return r
	}, name)
}

// find returns the first file that fits a glob, or "".
func (p *project) find(glob string) string {
	for _, file := range p.files {
		if doublestar.MatchUnvalidated(glob, file) {
			return file
		}
	}
	return ""
}

func (p *project) read(file string) string {
	data, _ := p.facts.ReadFile(p.root + "/" + file)
	return string(userfile.UTF8(data))
}

func (p *project) secrets() []string {
	isOrdinary := func(file string) bool { return !secret.IsFile(p.root+"/"+file, machine.Home(p.facts)) }
	return slices.DeleteFunc(slices.Clone(p.files), isOrdinary)
}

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
