package tool

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/lang/snippet"
	"example.com/hookkit/rules/internal/word"
)

const reset = "db.reset"

// frameworkFamily has the web frameworks and the migration tools, which can reset a project's database.
var frameworkFamily = family{tools: []Tool{
	{
		Names: "prisma", Opaque: "--schema= --config= -f|--force --force-reset --accept-data-loss --file= --url=",
		Inert: "-h", Does: prismaWorks, Works: "npx TOOL generate", Exceeds: "npx TOOL db push",
		Dangers: []Danger{{reset, []string{"migrate reset", "db push --force-reset|--accept-data-loss"}, outsideTests}},
		Blocks:  "TOOL db push --force-reset", Passes: "TOOL db push",
	},
	{
		Names: "drizzle-kit", Opaque: "--config= --force", Inert: "-h", Blocks: "pnpm TOOL push --force",
		Dangers: []Danger{{reset, []string{"push|push:* --force"}, outsideTests}},
	},
	{
		Names: "supabase", Opaque: "--workdir= --no-backup --linked --db-url= --debug", Inert: "-h",
		Blocks: "TOOL stop --no-backup", Does: queriesHosted,
		Dangers: []Danger{
			{reset, []string{"db reset", "stop --no-backup"}, outsideTests},
			{Rule: reset, Lines: []string{"db reset --linked|--db-url", "projects delete"}},
		},
	},
	{
		Names: "rails rake", Opaque: "-t|--trace=? -e|--environment= -s|--sandbox", Runs: runsRails,
		Inert:  "-h -T|--tasks -D|--describe -n|--dry-run",
		Does:   railsWorks,
		Beyond: "-e -E --execute*", Works: "bin/TOOL test", Exceeds: "bin/TOOL db:migrate",
		Dangers: []Danger{{reset, []string{
			"... db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:migrate:reset",
			"... db:schema:load|db:structure:load|db:truncate_all|db:seed:replant",
		}, outsideTests}},
		Blocks: "bundle exec TOOL db:reset", Passes: "TOOL db:reset RAILS_ENV=test",
	},
	{
		Names:  "manage.py django-admin",
		Opaque: "--settings= --database= --noinput|--no-input --plan --fake --check --dry-run -c|--command=",
		Inert:  "-h", Runs: runsDjangoShell, Does: djangoWorks, Works: "TOOL test shop", Exceeds: "TOOL migrate",
		Dangers: []Danger{
			{reset, []string{"flush|reset_db|reset_schema", "migrate * zero !--plan|--fake"}, outsideTests},
		},
		Blocks: "TOOL migrate shop zero", Passes: "TOOL migrate shop zero --plan",
	},
	{
		Names: "artisan", Opaque: "--env= --force --seed --execute=", Inert: "-h --pretend", Runs: runsTinker,
		Blocks: "php TOOL db:wipe", Does: artisanWorks,
		Dangers: []Danger{{reset, []string{"migrate:fresh|migrate:reset|migrate:refresh|db:wipe"}, outsideTests}},
	},
	{
		Names: "mix sequelize sequelize-cli typeorm liquibase console", Opaque: "--env= --url=", Blocks: "TOOL db:drop",
		Does: mixWorks, Works: "mix test", Exceeds: "TOOL do test + release",
		Dangers: []Danger{{reset, []string{
			"... ecto.drop|ecto.reset|db:drop|db:migrate:undo:all|schema:drop|drop-all|dropAll|doctrine:database:drop",
		}, outsideTests}},
	},
	{
		Names: "flyway", Syntax: getopt.SingleDash, Dangers: []Danger{{reset, []string{"... clean"}, outsideTests}},
		Blocks: "TOOL -url=jdbc:h2:shop clean",
	},
	{
		Names: "alembic", Opaque: "-c|--config= -n|--name= -x=", Inert: "--sql", Blocks: "TOOL -x a=b downgrade base",
		Dangers: []Danger{{reset, []string{"downgrade base"}, outsideTests}},
	},
}, rules: []Rule{
	{
		ID:      reset,
		Reason:  "A reset deletes every row in whichever database the project's settings point to.",
		Advice:  "Apply the pending migrations, or ask the user",
		Instead: "npx prisma migrate deploy",
		Block: []string{
			"npx prisma migrate reset --force", "supabase db reset",
			"bin/rails db:drop db:create", "python manage.py flush",
			"php artisan migrate:fresh", "npx drizzle-kit push --force",
		},
		Pass: []string{
			"python manage.py migrate", "RAILS_ENV=test bin/rails db:reset", "php artisan migrate:fresh --env=testing",
		},
	},
}}

// runsDjangoShell, runsRails and runsTinker follow code that runs with the project's models at hand.
func runsDjangoShell(u *Use, p sh.Process) {
	if word.Listed("shell shell_plus", u.Operand(0)) {
		u.runsConsole(p, snippet.Python, "-c")
	}
}

func runsRails(u *Use, p sh.Process) {
	switch isRunner := word.Listed("runner r", u.Operand(0)) && len(u.Operands) > 1; {
	case isRunner && (u.Operand(1) == "-" || strings.HasSuffix(u.Operand(1), ".rb")):
		u.runCodeFile(p, snippet.Ruby, u.Operands[1], u.After(2)...)
	case isRunner:
		u.runCode(p, snippet.Ruby, u.Operands[1], u.After(2)...)
	case word.Listed("console c", u.Operand(0)) && !u.Has("--sandbox"):
		u.runCodeFile(p, snippet.Ruby, stdin)
	}
}

func runsTinker(u *Use, p sh.Process) {
	if u.Operand(0) != "tinker" {
		return
	}
	for _, file := range u.After(1) {
		u.runCodeFile(p, snippet.PHP, file)
	}
	u.runsConsole(p, snippet.PHP, "--execute")
}

func (u *Use) runsConsole(p sh.Process, language snippet.Language, option string) {
	if code, given := u.Last(option); given {
		u.runCode(p, language, code)
	} else {
		u.runCodeFile(p, language, stdin)
	}
}

// railsWorks wants every task to be a check. After its verb, rails test takes files.
func railsWorks(u *Use) error {
	const checks = "test test:* spec rubocop lint routes zeitwerk:check db:migrate:status"
	isTest := u.Is("rails") && u.Operand(0) == "test"
	picksFiles := func(goal string) bool { return word.MatchAny("TEST=* SPEC=*", goal) }
	goals := slices.DeleteFunc(taskTexts(u.Operands), picksFiles)
	u.claimIf(isTest || checksGoals(checks, goals) == nil, effect.Check)
	return cmp.Or(queriesProject(u), startsProject(u))
}

func djangoWorks(u *Use) error {
	onlyReports := u.fits("makemigrations --check|--dry-run", u.Operands)
	u.claimIf(onlyReports || u.fits("test|check|showmigrations", u.Operands), effect.Check)
	return queriesProject(u)
}

func mixWorks(u *Use) error {
	u.claimIf(u.Is("mix") && u.fits("test|compile|format|credo|dialyzer", u.Operands), effect.Check)
	return nil
}

func artisanWorks(u *Use) error {
	u.claimIf(u.fits("test|route:list", u.Operands), effect.Check)
	return nil
}

func prismaWorks(u *Use) error {
	u.claimIf(u.fits("generate|validate|format", u.Operands), effect.Check)
	return queriesProject(u)
}
