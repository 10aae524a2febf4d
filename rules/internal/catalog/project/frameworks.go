package project

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/rules/internal/catalog/checks"
	"example.com/hookkit/rules/internal/catalog/code"
	"example.com/hookkit/rules/internal/catalog/database"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/lang/snippet"
	"example.com/hookkit/rules/internal/lang/task"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Frameworks has the web frameworks and the migration tools, which can reset a project's database.
var Frameworks = tool.Family{Tools: []tool.Tool{
	{
		Names: "prisma",
		Grammar: tool.Grammar{Inert: "-h",
			Opaque: "--schema= --config= -f|--force --force-reset --accept-data-loss --file= --url="},
		Dangers: []tool.Danger{
			{Rule: "db.destructive-query", When: database.QueriesProject},
			{
				Rule: "db.reset", Lines: []string{"migrate reset", "db push --force-reset|--accept-data-loss"},
				When:     database.OutsideTests,
				Remedies: []tool.Remedy{{When: "migrate reset", Drop: "-f --force", From: "reset", To: "deploy"}},
			},
		},
		Work: tool.Work{Kind: effect.Check, Lines: []string{"generate|validate|format"}},
		Examples: tool.Examples{Blocks: "TOOL db push --force-reset", Passes: "TOOL db push",
			WorkAllows: "npx --no TOOL generate", WorkAsks: "npx --no TOOL db push"},
	}, {
		Names: "drizzle-kit", Grammar: tool.Grammar{Inert: "-h", Opaque: "--config= --force"},
		Dangers: []tool.Danger{{
			Rule: "db.reset", Lines: []string{"push|push:* --force"}, When: database.OutsideTests,
		}},
		Examples: tool.Examples{Blocks: "pnpm TOOL push --force"},
	}, {
		Names:   "supabase",
		Grammar: tool.Grammar{Inert: "-h", Opaque: "--workdir= --no-backup --linked --local --db-url= --debug"},
		Dangers: []tool.Danger{
			{Rule: "db.destructive-query", When: database.QueriesHosted},
			{
				Rule: "db.reset", Lines: []string{"db reset", "stop --no-backup"}, When: database.OutsideTests,
				Remedies: []tool.Remedy{{When: "db reset !--linked !--db-url", Run: "TOOL migration up"}},
			},
			{Rule: "db.reset", Lines: []string{"db reset --linked|--db-url", "projects delete"}},
		},
		Outside:  &tool.Outside{Changes: []string{"db push !--local"}},
		Examples: tool.Examples{Blocks: "TOOL stop --no-backup"},
	}, {
		Names: "rails rake", Traits: tool.TakesGoals,
		Grammar: tool.Grammar{Syntax: getopt.Abbreviated, Inert: "-h -T|--tasks -D|--describe -n|--dry-run",
			Opaque: "-t|--trace=? -e|--environment= -s|--sandbox"},
		Effects: tool.Effects{Func: railsWorks}, Runs: tool.Runs{Func: runsRails, Tasks: rakeJob},
		Dangers: []tool.Danger{
			{Rule: "db.destructive-query", When: database.QueriesProject},
			{Rule: "scaffold.overwrite", When: startsProject},
			{Rule: tool.PrintsSecret, Lines: []string{"credentials:show|credentials:fetch|secrets:show"}},
			{
				Rule: "db.reset",
				Lines: []string{
					"... db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:migrate:reset",
					"... db:schema:load|db:structure:load|db:truncate_all|db:seed:replant",
				},
				When: database.OutsideTests, Remedies: []tool.Remedy{{Run: "TOOL db:migrate"}},
			},
		},
		Work: tool.Work{Unless: "-e -E -p --execute* -f --rakefile -r --require -g --system", Scripts: "bin/rails bin/rake"},
		Examples: tool.Examples{Blocks: "bundle exec TOOL db:reset",
			Passes: "TOOL db:reset RAILS_ENV=test", WorkAllows: "bin/TOOL test",
			WorkAsks: "bin/TOOL db:migrate"},
	}, {
		Names: "manage.py django-admin",
		Grammar: tool.Grammar{Inert: "-h",
			Opaque: "--settings= --database= --noinput|--no-input --plan --fake --check --dry-run -c|--command="},
		Runs: tool.Runs{Func: runsDjangoShell},
		Dangers: []tool.Danger{
			{Rule: "db.destructive-query", When: database.QueriesProject},
			{Rule: tool.PrintsSecret, Lines: []string{"diffsettings|print_settings ."}},
			{
				Rule:  "db.reset",
				Lines: []string{"flush|reset_db|reset_schema", "migrate * zero !--plan|--fake"},
				When:  database.OutsideTests,
			},
		},
		Work: tool.Work{Kind: effect.Check,
			Lines:   []string{"test|check|showmigrations", "makemigrations --check|--dry-run"},
			Scripts: "manage.py"},
		Examples: tool.Examples{Blocks: "TOOL migrate shop zero", Passes: "TOOL migrate shop zero --plan",
			WorkAllows: "TOOL test shop", WorkAsks: "TOOL migrate"},
	}, {
		Names:   "artisan",
		Grammar: tool.Grammar{Inert: "-h --pretend", Opaque: "--env= --force --seed --execute="},
		Runs:    tool.Runs{Func: runsTinker},
		Dangers: []tool.Danger{{
			Rule: "db.reset", Lines: []string{"migrate:fresh|migrate:reset|migrate:refresh|db:wipe"},
			When: database.OutsideTests,
		}, {
			Rule: tool.PrintsSecret, Lines: []string{"config:show database|services|mail|app"},
		}},
		Work:     tool.Work{Kind: effect.Check, Lines: []string{"test|route:list"}, Scripts: "artisan"},
		Examples: tool.Examples{Blocks: "php TOOL db:wipe"},
	}, {
		Names:   "sequelize sequelize-cli typeorm liquibase console",
		Grammar: tool.Grammar{Opaque: "--env= --url="},
		Dangers: []tool.Danger{{
			Rule:  "db.reset",
			Lines: []string{"... db:drop|db:migrate:undo:all|schema:drop|drop-all|dropAll|doctrine:database:drop"},
			When:  database.OutsideTests,
		}},
		Examples: tool.Examples{Blocks: "TOOL db:drop"},
	}, {
		Names: "flyway", Grammar: tool.Grammar{Syntax: getopt.SingleDash},
		Dangers:  []tool.Danger{{Rule: "db.reset", Lines: []string{"... clean"}, When: database.OutsideTests}},
		Examples: tool.Examples{Blocks: "TOOL -url=jdbc:h2:shop clean"},
	}, {
		Names: "alembic", Grammar: tool.Grammar{Inert: "--sql", Opaque: "-c|--config= -n|--name= -x="},
		Dangers: []tool.Danger{{
			Rule: "db.reset", Lines: []string{"downgrade base"}, When: database.OutsideTests,
			Remedies: []tool.Remedy{{Run: "TOOL upgrade head"}},
		}},
		Examples: tool.Examples{Blocks: "TOOL -x a=b downgrade base"},
	}, {
		Names: "mix", Grammar: tool.Grammar{Opaque: "--env= --url="},
		Dangers: []tool.Danger{{
			Rule: "db.reset", Lines: []string{"... ecto.drop|ecto.reset"}, When: database.OutsideTests,
		}},
		Work:     tool.Work{Kind: effect.Check, Lines: []string{"test|compile|format|credo|dialyzer"}},
		Outside:  &tool.Outside{Publishes: []string{"hex.publish"}},
		Examples: tool.Examples{Blocks: "TOOL ecto.drop", WorkAllows: "TOOL test", WorkAsks: "TOOL do test + release"},
	},
	{Names: "wp", Dangers: []tool.Danger{{Rule: tool.PrintsSecret, Lines: []string{"config list ."}}}},
}, Rules: []tool.Rule{{
	ID:     "db.reset",
	Reason: "A reset deletes every row in whichever database the project's settings point to.",
	Advice: "Apply the pending migrations, or ask the user", Instead: "npx prisma migrate deploy",
	Block: []string{
		"npx prisma migrate reset --force", "supabase db reset", "bin/rails db:drop db:create",
		"python manage.py flush", "php artisan migrate:fresh", "npx drizzle-kit push --force",
	},
	Pass: []string{
		"python manage.py migrate", "RAILS_ENV=test bin/rails db:reset",
		"php artisan migrate:fresh --env=testing",
	},
}}}

// runsDjangoShell, runsRails and runsTinker follow code that runs with the project's models at hand.
func runsDjangoShell(u *tool.Use, p interp.Process) {
	if word.Listed("shell shell_plus", u.Operand(0)) {
		runsConsole(u, p, snippet.Python, "-c")
	}
}

func runsRails(u *tool.Use, p interp.Process) {
	switch isRunner := word.Listed("runner r", u.Operand(0)) && len(u.Operands) > 1; {
	case isRunner && (u.Operand(1) == "-" || strings.HasSuffix(u.Operand(1), ".rb")):
		code.RunFile(u, p, snippet.Ruby, u.Operands[1], u.After(2)...)
	case isRunner:
		code.Run(u, p, snippet.Ruby, u.Operands[1], u.After(2)...)
	case word.Listed("console c", u.Operand(0)) && !u.Has("--sandbox"):
		code.RunFile(u, p, snippet.Ruby, word.Stdin)
	}
}

func runsTinker(u *tool.Use, p interp.Process) {
	if u.Operand(0) != "tinker" {
		return
	}
	for _, file := range u.After(1) {
		code.RunFile(u, p, snippet.PHP, file)
	}
	runsConsole(u, p, snippet.PHP, "--execute")
}

func runsConsole(u *tool.Use, p interp.Process, language snippet.Language, option string) {
	if source, given := u.Last(option); given {
		code.Run(u, p, language, source)
	} else {
		code.RunFile(u, p, language, word.Stdin)
	}
}

// rakeJob has the tasks of a Rakefile. To rails, some names are verbs of its own.
func rakeJob(u *tool.Use) *tool.Job {
	const verbs = "console c runner r server s generate g destroy d new dbconsole db test"
	if u.Is("rails") && (len(u.Operands) == 0 || word.Listed(verbs, u.Operand(0))) {
		return nil
	}
	j := &tool.Job{Read: task.Rake}
	if _, j.Names = splitVariables(u.Operands); len(j.Names) == 0 {
		j.Tasks = []string{"default"}
	}
	for _, name := range j.Names {
		name, _, _ = strings.Cut(name, "[") // which its arguments follow
		j.Tasks = append(j.Tasks, name)
	}
	return j
}

// railsWorks wants every task to be a check. After its verb, rails test takes files.
func railsWorks(u *tool.Use) error {
	const tasks = "test test:* spec rubocop lint routes zeitwerk:check db:migrate:status"
	isTest := u.Is("rails") && u.Operand(0) == "test"
	picksFiles := func(goal string) bool { return word.MatchAny("TEST=* SPEC=*", goal) }
	goals := slices.DeleteFunc(word.Texts(u.Operands), picksFiles)
	u.ClaimIf(isTest || checks.Goals(tasks, goals) == nil, effect.Check)
	return nil
}

const (
	forcing = "-f|--force|--overwrite"
	// initializer is the name under which every create-* package is described.
	initializer = "create"
)

// Scaffolders has the programs that fill a folder with a new project.
var Scaffolders = tool.Family{Tools: []tool.Tool{
	{
		Names: initializer, Traits: tool.Prefix,
		Grammar:  tool.Grammar{Inert: "-h --dry-run", Opaque: forcing + " -t|--template= -e|--example="},
		Dangers:  []tool.Danger{{Rule: "scaffold.overwrite", Lines: []string{"* -f"}, When: initializes}},
		Examples: tool.Examples{Blocks: "TOOL-vite . --overwrite", Passes: "TOOL-vite web --overwrite"},
	}, {
		Names: "degit tiged giget copier",
		Grammar: tool.Grammar{Inert: "-h --pretend",
			Opaque: forcing + " --force-clean -m|--mode= -d|--data= -r|--vcs-ref= -v --trust"},
		Dangers: []tool.Danger{{
			Rule: "scaffold.overwrite", Lines: []string{"-f|--force-clean"}, When: copiesTemplate,
		}},
		Examples: tool.Examples{Blocks: "TOOL a/b --force", Passes: "TOOL a/b web --force"},
	}, {
		Names:    "cookiecutter",
		Grammar:  tool.Grammar{Inert: "-h", Opaque: "-f|--overwrite-if-exists -o|--output-dir= --no-input"},
		Dangers:  []tool.Danger{{Rule: "scaffold.overwrite", Lines: []string{"-f"}, When: cutsCookie}},
		Examples: tool.Examples{Blocks: "TOOL -f gh:a/b project_slug=src", Passes: "TOOL gh:a/b project_slug=src"},
	}, {
		Names:   "nuxi ng",
		Grammar: tool.Grammar{Inert: "-h --dry-run", Opaque: forcing + " -t|--template= --directory="},
		Dangers: []tool.Danger{{Rule: "scaffold.overwrite", When: startsProject}},
		Work: tool.Work{Kind: effect.Check, Lines: []string{"build|test|lint|typecheck"},
			Unless: "--watch --output-path"},
		Examples: tool.Examples{Blocks: "TOOL new . --force", Passes: "TOOL new web --force",
			WorkAllows: "ng test --watch=false", WorkAsks: "TOOL deploy"},
	}, {
		Names:    "vue laravel jekyll",
		Grammar:  tool.Grammar{Inert: "-h --dry-run", Opaque: forcing + " -t|--template= --directory="},
		Dangers:  []tool.Danger{{Rule: "scaffold.overwrite", When: startsProject}},
		Examples: tool.Examples{Blocks: "TOOL new . --force", Passes: "TOOL new web --force"},
	},
}, Rules: []tool.Rule{{
	ID:      "scaffold.overwrite",
	Reason:  "Forced, a scaffolder empties or overwrites the folder that it is given.",
	Advice:  "Scaffold into a new folder, and copy over what is needed",
	Instead: "npm create vite@latest /tmp/starter",
	Block:   []string{"npm create vue@latest . -- --force", "npx degit user/template src --force", "rails new . -f"},
	Pass:    []string{"npm create vite@latest web -- --overwrite", "npm create vite@latest .", "npm init -y --force"},
}}}

// These subcommands are the same in each package manager of Node. The first runs a create-* package.
var (
	createVerbs, unpublishVerbs = []string{"create|init"}, []string{"unpublish"}

	create    = tool.Tool{Verbs: createVerbs, Runs: tool.Runs{Func: runsInitializer}}
	unpublish = tool.Tool{
		Verbs: unpublishVerbs, Grammar: tool.Grammar{Inert: dryRun}, Dangers: unpublishes,
	}
)

func runsInitializer(u *tool.Use, p interp.Process) {
	at := slices.IndexFunc(u.Rest, func(w word.Word) bool { return w.Text == u.Operand(0) })
	if at < 0 {
		return
	}
	if dir, ok := u.Last("-C --cwd"); ok {
		p = p.In(dir)
	}
	args := slices.DeleteFunc(slices.Clone(u.Rest[at+1:]), func(w word.Word) bool { return w.Text == "--" })
	// Without force it is left as the manager's own work, which a user's rule for the manager covers.
	if word.ParseArgs(forcing, args).Has("-f") {
		p.Launch(word.Argv(initializer, args...)...)
	}
}

func initializes(u *tool.Use) bool {
	isOwnScript := strings.Contains(u.Program.Text, "/") && !strings.HasPrefix(u.Program.Text, "@") &&
		!generated.Always(u.Program.Text)
	return !isOwnScript && !word.Listed("no ignore", u.Text("-f")) && holdsWork(u, u.Operands[0])
}

func copiesTemplate(u *tool.Use) bool {
	operands := u.Operands
	if u.Operand(0) == "copy" {
		operands = operands[1:]
	}
	isNew := len(operands) > 0 && !word.Listed("update recopy", u.Operand(0))
	return isNew && holdsWork(u, word.OrHere(operands[1:])[0])
}

// cutsCookie knows the folder only when the command line names it.
func cutsCookie(u *tool.Use) bool {
	return slices.ContainsFunc(u.Operands, func(setting word.Word) bool {
		key, _, isSetting := strings.Cut(setting.Text, "=")
		return isSetting && word.Listed("project_slug project_name repo_name", key) &&
			holdsWork(u, word.Join("/", append(u.Values("-o"), setting.Tail(len(key)+1))...))
	})
}

// startsProject covers a framework's "new FOLDER".
func startsProject(u *tool.Use) bool {
	return u.Fits("new|create|init * -f|--force", u.Operands) &&
		holdsWork(u, append(u.Values("--directory"), u.Operands[1])[0])
}

// holdsWork reports whether there is work in a folder that is filled by force.
func holdsWork(u *tool.Use, dir word.Word) bool {
	places := u.Script.Places
	for _, target := range u.Script.Resolve(u.Command, dir, true) {
		isScratch := target.Zone == place.Free || generated.Usually(places.Show(target.Path))
		if target.Remote || target.Zone == place.Unknown || isScratch {
			continue
		}
		entries, _ := places.ReadDir(target.Path)
		if i := slices.IndexFunc(entries, isWork); i >= 0 && !followsRemovalOf(u, target.Path) {
			example := places.Show(path.Join(target.Path, entries[i].Name()))
			return u.Because("There is work in it, such as " + example + ".")
		}
	}
	return false
}

// isWork is false for what a new repository starts with.
func isWork(entry fs.DirEntry) bool {
	const starters = `.git .gitignore .gitattributes .gitkeep .claude .idea .vscode
		README.md LICENSE CLAUDE.md AGENTS.md`
	return !word.Listed(starters, entry.Name()) && !generated.Always(entry.Name())
}

func followsRemovalOf(u *tool.Use, dir string) bool {
	return slices.ContainsFunc(u.Script.Earlier(u.Command), func(cmd *word.Command) bool {
		return cmd.Is("rm") && slices.ContainsFunc(u.Script.Use(cmd).Operands, func(operand word.Word) bool {
			return machine.Within(machine.RealPath(u.Script.Places.Facts, cmd.Path(operand).Text), dir)
		})
	})
}
