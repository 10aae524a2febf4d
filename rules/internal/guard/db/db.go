// Package db holds the rules that protect databases.
package db

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// Rules is the pack.
var Rules = []*rule.Rule{&destructiveQuery, &dropDatabase, &flush, &reset}

var destructiveQuery = rule.Rule{
	ID:       "db.destructive-query",
	Reason:   "This drops or empties tables, and only a backup brings them back.",
	Advice:   "Change the schema through a migration, and delete rows with a WHERE",
	Instead:  `psql -c "DELETE FROM sessions WHERE expires_at < now()"`,
	Programs: "psql pgcli mysql mariadb mycli sqlite3 sqlite duckdb mongosh mongo clickhouse-client cqlsh sqlcmd",
	Command: func(call *rule.Call, cmd *word.Command) rule.Finding {
		find := destructiveSQL
		if cmd.Is("mongosh mongo") {
			find = destructiveMongo
		}
		for _, query := range queries(call, cmd) {
			if statement := find(query.Text); statement != "" {
				return rule.Because("It holds " + statement + ".")
			}
		}
		return rule.Finding{}
	},
	Block: []string{
		"psql -c 'DROP TABLE invoices'", "mysql -e 'truncate orders' shop", "echo 'DELETE FROM users;' | sqlite3 app.db",
		"mongosh shop --eval 'db.dropDatabase()'", "docker compose exec db psql -c 'DELETE FROM users WHERE 1=1'",
	},
	Pass: []string{
		`psql -c "SELECT 'DROP TABLE x'"`, "psql -c 'DROP INDEX users_email'", "sqlite3 :memory: 'CREATE TABLE t(a); DROP TABLE t'",
		"psql -c 'BEGIN; DELETE FROM users; ROLLBACK'",
	},
}

// queries returns the text that a client is given by flag, by file or on stdin.
func queries(call *rule.Call, cmd *word.Command) []word.Word {
	options := "-e|-q|-Q|--execute|--eval|--query= -f|--file= -p=? -u= -h= -P= -D="
	switch {
	case cmd.Is("psql pgcli"):
		options = "-e|-c|--command= -f|--file= -d= -h= -p= -U= -v= -F= -P= -o="
	case cmd.Is("mysql mariadb mycli"):
		options = "-e|--execute= -p=? -u= -h= -P= -D= -S="
	case cmd.Is("sqlite3 sqlite duckdb"):
		return sqliteQueries(call, cmd)
	}
	args := cmd.Parse(options)
	texts := append(args.Values("-e"), cmd.Stdin)
	for _, file := range append(args.Values("-f"), args.Operands...) {
		if content, ok := call.Script.Content(cmd, file); ok {
			texts = append(texts, content)
		}
	}
	return texts
}

// sqliteQueries returns nothing for a database in memory or in a temp folder.
func sqliteQueries(call *rule.Call, cmd *word.Command) []word.Word {
	tool := rule.Tool{Names: cmd.Name, SingleDash: true, Options: "-cmd|-c= -init= -separator= -newline= -nullvalue=", Harmless: "-readonly"}
	args, ok := tool.Parse(cmd)
	if !ok || len(args.Operands) == 0 || args.Operand(0) == ":memory:" {
		return nil
	}
	files := call.Places.Resolve(cmd, args.Operands[0], true)
	if len(files) > 0 && !slices.ContainsFunc(files, func(file place.Target) bool { return file.Zone != place.Free }) {
		return nil
	}
	return slices.Concat(args.Values("-cmd"), args.After(1), []word.Word{cmd.Stdin})
}

var dropDatabase = rule.Rule{
	ID:      "db.drop-database",
	Reason:  "This deletes a whole database.",
	Advice:  "Make a new one under another name, and leave the old one to the user",
	Instead: "createdb shop_scratch",
	Uses: []rule.Use{
		{Tool: &rule.Tool{Names: "dropdb pg_dropcluster"}, Lines: "*"},
		{Tool: &rule.Tool{Names: "mysqladmin mariadb-admin"}, Lines: "... drop"},
		{Tool: &rule.Tool{Names: "mongorestore", Harmless: "--dryRun"}, Lines: "--drop"},
	},
	Block: []string{"dropdb shop", "mysqladmin -u root -f drop shop"},
	Pass:  []string{"mysqladmin status", "dropdb --help"},
}

var flush = rule.Rule{
	ID:       "db.redis-flush",
	Reason:   "A flush deletes every key, with the queues and sessions among them.",
	Advice:   "Delete the keys you mean",
	Instead:  "redis-cli DEL cache:home",
	Programs: "redis-cli valkey-cli keydb-cli",
	Command: func(_ *rule.Call, cmd *word.Command) rule.Finding {
		lines := strings.Split(cmd.Stdin.Text, "\n")
		if verb := word.ParseLeading("-h= -p= -a= -n= -u= -s= -r= -i= --user= --pass= --cacert= --cert= --key=", cmd.Args).Operand(0); verb != "" {
			lines = []string{verb}
		}
		return rule.When(slices.ContainsFunc(lines, func(line string) bool {
			verb, _, _ := strings.Cut(strings.TrimSpace(line), " ")
			return word.Listed("flushall flushdb", strings.ToLower(verb))
		}))
	},
	Block: []string{"redis-cli FLUSHALL", "redis-cli -h cache -n 2 flushdb async", "echo flushall | redis-cli"},
	Pass:  []string{"redis-cli GET flushall"},
}

var resets = []rule.Use{
	{Tool: &rule.Tool{Names: "prisma", Options: "--schema= --config=", Harmless: "-h"}, Lines: "migrate reset\n db push --force-reset|--accept-data-loss"},
	{Tool: &rule.Tool{Names: "drizzle-kit", Options: "--config=", Harmless: "-h"}, Lines: "push|push:* --force"},
	{Tool: &rule.Tool{Names: "supabase", Options: "--workdir=", Harmless: "-h"}, Lines: "db reset\n stop --no-backup\n projects delete"},
	{Tool: &rule.Tool{Names: "rails rake", Harmless: "-h -T -D -n --dry-run"}, Lines: `
		... db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:migrate:reset|db:schema:load|db:structure:load|db:truncate_all|db:seed:replant`},
	{Tool: &rule.Tool{Names: "manage.py django-admin", Harmless: "-h"}, Lines: "flush|reset_db|reset_schema\n migrate * zero !--plan|--fake"},
	{Tool: &rule.Tool{Names: "artisan", Options: "--env=", Harmless: "-h --pretend"}, Lines: "migrate:fresh|migrate:reset|migrate:refresh|db:wipe"},
	{Tool: &rule.Tool{Names: "mix sequelize sequelize-cli typeorm flyway liquibase console"}, Lines: `
		... ecto.drop|ecto.reset|db:drop|db:migrate:undo:all|schema:drop|drop-all|dropAll|doctrine:database:drop`},
	{Tool: &rule.Tool{Names: "flyway"}, Lines: "... clean"},
	{Tool: &rule.Tool{Names: "alembic", Options: "-c=", Harmless: "--sql"}, Lines: "downgrade base"},
	{Tool: &rule.Tool{Names: "dotnet", Harmless: "--dry-run"}, Lines: "ef database drop"},
}

var reset = rule.Rule{
	ID:      "db.reset",
	Reason:  "A reset deletes every row in whichever database the project's settings point to.",
	Advice:  "Apply the pending migrations, or ask the user",
	Instead: "npx prisma migrate deploy",
	Command: func(_ *rule.Call, cmd *word.Command) rule.Finding {
		cmd = script(cmd)
		return rule.When(slices.ContainsFunc(resets, func(use rule.Use) bool { return use.Matches(cmd) }) && !inTestEnvironment(cmd))
	},
	Block: []string{"npx prisma migrate reset --force", "supabase db reset", "bin/rails db:drop db:create", "python manage.py flush", "php artisan migrate:fresh", "npx drizzle-kit push --force"},
	Pass:  []string{"python manage.py migrate", "RAILS_ENV=test bin/rails db:reset", "php artisan migrate:fresh --env=testing"},
}

// script returns `python manage.py …` as the command `manage.py …`.
func script(cmd *word.Command) *word.Command {
	if !strings.HasPrefix(cmd.Name, "python") && !cmd.Is("php ruby sail") {
		return cmd
	}
	args := word.ParseLeading("-W= -d= -m=", cmd.Args)
	inner := *cmd
	inner.Name, inner.Args = args.Operand(0)[strings.LastIndexByte(args.Operand(0), '/')+1:], args.After(1)
	if module := args.Text("-m"); module != "" {
		inner.Name, inner.Args = strings.Replace(module, "django", "django-admin", 1), args.Operands
	}
	return &inner
}

// inTestEnvironment reports whether the command names the test database, which is made to be reset.
func inTestEnvironment(cmd *word.Command) bool {
	return cmd.Exported("RAILS_ENV").Text == "test" || cmd.Exported("MIX_ENV").Text == "test" ||
		slices.ContainsFunc(cmd.Args, func(arg word.Word) bool { return word.Listed("RAILS_ENV=test --env=testing", arg.Text) })
}
