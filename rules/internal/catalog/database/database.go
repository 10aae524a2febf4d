// Package database describes the clients of databases, and knows which database is made to be reset.
package database

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/catalog/service"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/snippet"
	"example.com/hookkit/rules/internal/lang/sql"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const (
	postgresLogin = " -h|--host= -p|--port= -U|--username= -w|--no-password -W|--password"
	// MySQLLogin are the options with which MySQL's programs connect.
	MySQLLogin    = " -h|--host= -P|--port= -u|--user= -p|--password=? -S|--socket= -f|--force -s|--silent -v|--verbose"
	sqliteOptions = `-cmd= -separator= -newline= -nullvalue= -batch -bail -echo -header -noheader -column -csv
		-json -line -list -box -table -markdown`
)

// Clients has the clients of databases.
var Clients = tool.Family{Tools: []tool.Tool{
	{
		Names: "psql pgcli", Traits: tool.Interprets,
		Grammar: tool.Grammar{Syntax: getopt.GNU, Help: tool.Usual + " -V",
			Opaque: `-c|--command= -f|--file= -d|--dbname= -v|--set|--variable= -F|--field-separator=
				-R|--record-separator= -P|--pset= -T|--table-attr= -o|--output= -L|--log-file= -a -b -e -E -n
				-q -s -S -A -H -t -x -z -0 -1 -X -l --csv` + postgresLogin},
		Effects: tool.Effects{Values: tool.Values{effect.Overwrite: "-o"}},
		Dangers: []tool.Danger{{Rule: "db.destructive-query", When: queriesPostgres}},
		Examples: tool.Examples{Blocks: "TOOL -e -c 'DROP TABLE users'",
			Passes: "TOOL -c 'BEGIN; TRUNCATE users; ROLLBACK'"},
	}, {
		Names: "mysql mariadb mycli", Traits: tool.Interprets,
		Grammar: tool.Grammar{Syntax: getopt.GNU, Help: tool.Usual + " -V",
			Opaque: "-e|--execute= --init-command= -D|--database= -A -B -E -H -N -X -n -q -r -t" + MySQLLogin},
		Dangers: []tool.Danger{{Rule: "db.destructive-query", When: queriesMySQL}},
		Examples: tool.Examples{Blocks: "TOOL -q -e 'BEGIN; TRUNCATE users; ROLLBACK'",
			Passes: "TOOL -psecret -e 'SELECT 1'"},
	}, {
		Names: "sqlite3 sqlite", Traits: tool.Interprets,
		Grammar: tool.Grammar{Syntax: getopt.SingleDash, Help: tool.Usual, Inert: "-readonly",
			Options: sqliteOptions + " -readonly",
			Opaque:  "-init= -vfs= -mmap= -maxsize= -lookaside== -pagecache=="},
		Effects: tool.Effects{Operands: tool.Names, Func: queriesSQLite},
		Dangers: []tool.Danger{{Rule: "db.destructive-query", When: queriesFile}},
		Examples: tool.Examples{Blocks: "TOOL app.db 'DROP TABLE users'",
			Passes: "TOOL -readonly app.db 'DROP TABLE users'"},
	}, {
		Names: "duckdb", Traits: tool.Interprets,
		Grammar: tool.Grammar{Syntax: getopt.SingleDash, Inert: "-readonly",
			Opaque: sqliteOptions + " -init= -c|-s= -f="},
		Effects:  tool.Effects{Func: editsFile},
		Dangers:  []tool.Danger{{Rule: "db.destructive-query", When: queriesFile}},
		Examples: tool.Examples{Blocks: "TOOL app.db -s 'DROP TABLE users'", Passes: "TOOL -c 'DROP TABLE users'"},
	}, {
		Names: "mongosh mongo", Traits: tool.Interprets,
		Grammar: tool.Grammar{Help: tool.Usual,
			Opaque: `--eval= -f|--file= --host= --port= -u|--username= -p|--password=
				--authenticationDatabase= --quiet`},
		Dangers:  []tool.Danger{{Rule: "db.destructive-query", When: queriesMongo}},
		Examples: tool.Examples{Blocks: "TOOL --eval 'db.users.drop()'"},
	}, {
		Names: "clickhouse-client",
		Grammar: tool.Grammar{Opaque: `-q|--query= --queries-file= -h|--host= --port= -u|--user=
			-d|--database= -f|--format= -n -m -t -s`},
		Dangers:  []tool.Danger{{Rule: "db.destructive-query", When: queriesClickHouse}},
		Examples: tool.Examples{Blocks: "TOOL -n -q 'DROP TABLE users'"},
	}, {
		Names:    "cqlsh",
		Grammar:  tool.Grammar{Opaque: "-e|--execute= -f|--file= -u|--username= -p|--password= -k|--keyspace= --ssl"},
		Dangers:  []tool.Danger{{Rule: "db.destructive-query", When: queriesCassandra}},
		Examples: tool.Examples{Blocks: "TOOL db -e 'DROP KEYSPACE shop'"},
	}, {
		Names: "sqlcmd",
		Grammar: tool.Grammar{Opaque: `-q|-Q|--query|--initial-query= -i|--input-file= -S|--server= -U=
			-P= -d= -H= -o= -h= -s= -w= -l= -t= -v= -f= -e -E -b -C -I -W`},
		Dangers:  []tool.Danger{{Rule: "db.destructive-query", When: queriesSQLServer}},
		Examples: tool.Examples{Blocks: "TOOL -S db -e -Q 'DROP TABLE users'"},
	}, {
		Names: "redis-cli valkey-cli keydb-cli", Traits: tool.Interprets | tool.OwnDangers,
		Grammar: tool.Grammar{Syntax: getopt.InOrder, Help: tool.Usual,
			Opaque: `-h= -p= -t= -a= -n= -u= -s= -r= -i= -d= -D= --user= --pass= --cacert= --cert= --key=
				--sni= --cluster= -c -e -x -2 -3 --tls --raw --no-auth-warning`},
		Dangers:  []tool.Danger{{Rule: "db.redis-flush", When: flushes}},
		Examples: tool.Examples{Blocks: "TOOL -t 5 FLUSHALL"},
	}, {
		Names:    "dropdb pg_dropcluster",
		Grammar:  tool.Grammar{Opaque: "-e -f|--force -i --if-exists --stop --maintenance-db=" + postgresLogin},
		Dangers:  []tool.Danger{{Rule: "db.drop-database", Lines: []string{"*"}, When: dropsRealDatabase}},
		Examples: tool.Examples{Blocks: "TOOL --if-exists shop"},
	}, {
		Names: "mysqladmin mariadb-admin", Grammar: tool.Grammar{Opaque: MySQLLogin},
		Dangers:  []tool.Danger{{Rule: "db.drop-database", Lines: []string{"... drop"}, When: dropsRealDatabase}},
		Examples: tool.Examples{Blocks: "TOOL -p drop shop", Passes: "TOOL -u drop ping"},
	}, {
		Names:    "mongorestore",
		Grammar:  tool.Grammar{Inert: "--dryRun", Opaque: "--drop -d|--db= -h|--host= --uri="},
		Dangers:  []tool.Danger{{Rule: "db.drop-database", Lines: []string{"--drop"}, When: restoresRealDatabase}},
		Examples: tool.Examples{Blocks: "TOOL --drop a", Passes: "TOOL --drop --dryRun"},
	}, {
		Names: "kafka-topics kafka-topics.sh",
		Grammar: tool.Grammar{Syntax: getopt.GNU | getopt.SingleDash,
			Opaque: `-bootstrap-server= -zookeeper= -command-config= -topic= -create -alter -delete -list
				-describe -if-exists`},
		Dangers: []tool.Danger{{
			Rule: "cloud.delete-database", Lines: []string{"-delete"},
			Remedies: []tool.Remedy{{Drop: "-delete", Add: "--describe"}},
		}},
		Examples: tool.Examples{Blocks: "TOOL --topic orders --del", Passes: "TOOL --describe --topic --delete"},
	},
}, Rules: []tool.Rule{
	{
		ID:      "db.destructive-query",
		Reason:  "This drops, empties or overwrites whole tables, or a password. Only a backup brings that back.",
		Advice:  "Change the schema through a migration, make a test user, and change rows with a WHERE",
		Instead: `psql -c "DELETE FROM sessions WHERE expires_at < now()"`,
		Block: []string{
			"psql -c 'DROP TABLE invoices'", "mysql -e 'truncate orders' shop",
			"echo 'DELETE FROM users;' | sqlite3 app.db", "mongosh shop --eval 'db.dropDatabase()'",
			"docker compose exec db psql -c 'DELETE FROM users WHERE 1=1'",
			"psql shop -c 'UPDATE users SET admin = true'", "rails runner 'User.delete_all'",
		},
		Pass: []string{
			`psql -c "SELECT 'DROP TABLE x'"`, "psql -c 'DROP INDEX users_email'",
			"sqlite3 :memory: 'CREATE TABLE t(a); DROP TABLE t'",
			"psql -c 'BEGIN; DELETE FROM users; ROLLBACK'", "psql shop_test -c 'TRUNCATE orders'",
		},
	}, {
		ID: "db.drop-database", Reason: "This deletes a whole database.",
		Advice:  "Make a new one under another name, and leave the old one to the user",
		Instead: "createdb shop_scratch",
		Block:   []string{"dropdb shop", "mysqladmin -u root -f drop shop"},
		Pass:    []string{"mysqladmin status", "dropdb --help", "dropdb shop_test"},
	}, {
		ID:     "db.redis-flush",
		Reason: "A flush deletes every key, with the queues and sessions among them.",
		Advice: "Delete the keys you mean", Instead: "redis-cli DEL cache:home",
		Block: []string{"redis-cli FLUSHALL", "redis-cli -h cache -n 2 flushdb async", "echo flushall | redis-cli"},
		Pass:  []string{"redis-cli GET flushall"},
	},
}}

func flushes(u *tool.Use) bool {
	const writes = "*set *setex del unlink *push *pop *add *rem hdel incr* decr* expire rename"
	noteServer(u, word.LastGiven(u.Value("-h"), parseDatabase(u.Value("-u")).host), func() bool {
		return word.MatchAny(writes, strings.ToLower(u.Operand(0)))
	})
	commands := u.Operand(0)
	if u.Text("--cluster") == "call" {
		commands = u.Operand(1)
	} else if commands == "" {
		commands = u.Stdin.Text
	}
	for line := range strings.Lines(commands) {
		verb, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		if word.Listed("flushall flushdb", strings.ToLower(verb)) {
			return true
		}
	}
	return false
}

// AnyServer is the dialect for a server whose kind is not known.
const AnyServer = sql.DollarQuotes | sql.RollsBackDDL

// A client sends texts and files to a database. It notes the first loss among them.
type client struct {
	*tool.Use
	// session is nil for mongosh, whose texts are JavaScript.
	session  *sql.Session
	database target
	included []string
	loss     string
	// isKept means that the database is a file of which the guard saves a copy first.
	isKept bool
}

func clientOf(u *tool.Use, dialect sql.Dialect, db target) *client {
	return &client{Use: u, session: &sql.Session{Dialect: dialect}, database: db}
}

// ReportSQL reports the loss in a piece of SQL for a server of which nothing is known.
func ReportSQL(u *tool.Use, text string) {
	u.Report(tool.Danger{Rule: "db.destructive-query", When: func(u *tool.Use) bool {
		return clientOf(u, AnyServer, target{host: word.Some("the server")}).send([]word.Word{word.Literal(text)}, nil)
	}})
}

// ReportStep reports the loss in what a program's code asks of a database.
func ReportStep(u *tool.Use, session *sql.Session, step snippet.Step, decode func(string) word.Word) {
	db := parseDatabase(decode(step.Database.Address)).overridden(target{
		file: decode(step.Database.File), host: decode(step.Database.Host), name: decode(step.Database.Name),
	})
	db.isConfigured = true
	switch subject := decode(step.Words[0]).Text; {
	case step.Action == snippet.Queries:
		c := client{Use: u, session: session, database: db}
		c.isKept = !step.Database.IsAssumed && isKeptFile(u, db.file)
		if c.judge(subject, nil); c.losesForGood() {
			u.Report(tool.Danger{Rule: "db.destructive-query", Detail: c.loss})
		}
	case isThrowaway(u, db):
	case step.Action == snippet.Flushes:
		u.Report(tool.Danger{Rule: "db.redis-flush"})
	default:
		u.Report(tool.Danger{Rule: "db.destructive-query", Detail: "It calls " + subject + "."})
	}
}

func queriesPostgres(u *tool.Use) bool {
	name := word.LastGiven(u.Exported("PGDATABASE"), u.At(0), u.Value("-d"))
	db := target{host: word.LastGiven(u.Exported("PGHOST"), u.Value("-h"))}.overridden(parseDatabase(name))
	return clientOf(u, AnyServer, db).send(u.Values("-c"), u.Values("-f"))
}

func queriesMySQL(u *tool.Use) bool {
	db := target{host: word.LastGiven(u.Exported("MYSQL_HOST"), u.Value("-h"))}
	db = db.overridden(parseDatabase(word.LastGiven(u.At(0), u.Value("-D"))))
	return clientOf(u, sql.Backslashes|sql.HashComments, db).send(u.Values("-e --init-command"), nil)
}

func queriesClickHouse(u *tool.Use) bool {
	db := target{host: u.Value("-h"), name: u.Value("-d")}
	return clientOf(u, sql.Backslashes, db).send(u.Values("-q"), u.Values("--queries-file"))
}

func queriesCassandra(u *tool.Use) bool {
	db := target{host: u.At(0), name: u.Value("-k")}
	return clientOf(u, sql.DollarQuotes, db).send(u.Values("-e"), u.Values("-f"))
}

func queriesSQLServer(u *tool.Use) bool {
	db := target{host: u.Value("-S"), name: u.Value("-d")}
	return clientOf(u, sql.RollsBackDDL, db).send(u.Values("-q"), u.Values("-i"))
}

func queriesMongo(u *tool.Use) bool {
	db, scripts := target{host: u.Value("--host")}, u.Operands
	if len(scripts) > 0 && !word.Listed(".js .mongodb", path.Ext(scripts[0].Text)) {
		address := scripts[0]
		if strings.Contains(address.Text, "/") && !strings.Contains(address.Text, "://") {
			address = word.Join("", word.Literal("mongodb://"), address)
		}
		db, scripts = db.overridden(parseDatabase(address)), scripts[1:]
	}
	return (&client{Use: u, database: db}).send(u.Values("--eval"), slices.Concat(u.Values("-f"), scripts))
}

// QueriesProject covers the subcommands with which a framework hands SQL to the project's own database.
func QueriesProject(u *tool.Use) bool {
	if word.Listed("db dbconsole dbshell", u.Operand(0)) && word.Listed("execute", u.Operand(1)) == u.Is("prisma") {
		db := parseDatabase(u.Value("--url"))
		db.isConfigured = true
		return clientOf(u, AnyServer, db).send(nil, u.Values("--file"))
	}
	return false
}

// QueriesHosted covers the verbs with which a service's client sends SQL. Each takes it under another option,
// so any argument of several words counts. Wrangler stays with a local copy unless it is told otherwise.
func QueriesHosted(u *tool.Use) bool {
	isVerb := func(w word.Word) bool { return word.Listed("sql psql pg:psql query execute shell connect", w.Text) }
	isRemote := !u.Is("wrangler") || u.Has("--remote")
	if !isRemote || !slices.ContainsFunc(u.Operands[:min(2, len(u.Operands))], isVerb) {
		return false
	}
	var texts, scripts []word.Word
	for _, arg := range u.Args {
		if option, _, hasValue := strings.Cut(arg.Text, "="); hasValue && strings.HasPrefix(option, "-") {
			arg = arg.Tail(len(option) + 1)
		}
		if strings.ContainsAny(arg.Text, " \n") || !arg.Known() {
			texts = append(texts, arg)
		} else if path.Ext(arg.Text) == ".sql" {
			scripts = append(scripts, arg)
		}
	}
	return clientOf(u, AnyServer, target{host: word.Some("the server")}).send(texts, scripts)
}

// fileQueries returns what SQLite's or DuckDB's client is given to run on a database in a file.
func fileQueries(u *tool.Use) (texts, scripts []word.Word, isFile bool) {
	isFile = len(u.Operands) > 0 && u.Operand(0) != snippet.InMemory
	return append(u.Values("-cmd -c"), u.After(1)...), u.Values("-init -f"), isFile
}

func queriesFile(u *tool.Use) bool {
	texts, scripts, isFile := fileQueries(u)
	c := clientOf(u, sql.RollsBackDDL, target{file: u.At(0)})
	c.isKept = isKeptFile(u, u.At(0))
	return isFile && c.send(texts, scripts)
}

func editsFile(u *tool.Use) error {
	texts, scripts, isFile := fileQueries(u)
	mayChange := func(text word.Word) bool { return sql.RollsBackDDL.MayChange(text.Text) }
	if isFile && (len(scripts) > 0 || slices.ContainsFunc(append(texts, u.Stdin), mayChange)) {
		log := word.Literal("-wal")
		if u.Is("duckdb") {
			log = word.Literal(".wal")
		}
		u.Add(effect.Edit, u.Operands[0], word.Join("", u.Operands[0], log))
	}
	for _, line := range word.Join("\n", append(texts, u.Stdin)...).Fields("\n") {
		words := line.Fields(` "'`)
		if len(words) > 1 && word.Listed(".output .once .backup .save", words[0].Text) {
			u.Add(effect.Overwrite, words[len(words)-1])
		}
	}
	return nil
}

// queriesSQLite is complete for a query of a database that exists, since the client would make one that does not.
func queriesSQLite(u *tool.Use) error {
	_ = editsFile(u) // it doubts nothing
	mayWrite := func(text word.Word) bool {
		return !word.LacksOnlyNumbers(text) || text.Wild() ||
			!sql.OnlyReadsSQLite(strings.ReplaceAll(text.Text, word.HoleMark, ""))
	}
	texts := slices.Concat(u.Values("-cmd"), u.After(1), []word.Word{u.Stdin})
	if len(u.Operands) == 0 || slices.ContainsFunc(texts, mayWrite) {
		return u.NotUnderstood()
	}
	if u.Operand(0) == snippet.InMemory {
		return nil
	}
	u.Add(effect.Load, u.Operands[0])
	file := u.Path(u.Operands[0])
	exists := file.Exact() && u.Remote == nil && u.Script.Exists(file.Text)
	isURI := strings.HasPrefix(u.Operand(0), "file:")
	return tool.DoubtIf(isURI || !exists && !u.Has("-readonly"), "the database is not a file that exists")
}

// send reports whether what a client is given as text, in files and on stdin loses data.
func (c *client) send(texts, scripts []word.Word) bool {
	for _, text := range texts {
		c.sendText(text)
	}
	for _, file := range scripts {
		c.sendFile(file)
	}
	c.sendText(c.Stdin)
	return c.losesForGood() && c.Because(c.loss)
}

// losesForGood reports whether there is a loss that no copy undoes. It notes any other as an
// overwrite, which cannot go on without the copy.
func (c *client) losesForGood() bool {
	if c.loss == "" || !c.isKept || c.session.OpensFiles {
		return c.loss != ""
	}
	c.Add(effect.Overwrite, c.database.file, word.Join("", c.database.file, word.Literal("-wal")))
	return false
}

// isDecided reports whether the rest of the texts can change nothing.
func (c *client) isDecided() bool { return c.loss != "" && !c.isKept }

func (c *client) sendText(text word.Word) {
	c.judge(text.Text, nil)
	for _, origin := range c.Script.SourcesIn(c.Command, text) {
		c.judge(origin.Text, &origin)
	}
}

func (c *client) sendFile(file word.Word) {
	const mostFiles = 64
	name := c.Path(file).Text
	if len(c.included) >= mostFiles || slices.Contains(c.included, name) {
		return
	}
	c.included = append(c.included, name)
	if content, supplied := c.Script.Content(c.Command, file); supplied {
		c.sendText(content)
		return
	}
	for _, origin := range c.Script.SourcesOnDisk(c.Command, file) {
		c.judge(origin.Text, &origin)
	}
}

// judge reads one text, which comes from a file if it has an origin.
func (c *client) judge(text string, origin *word.Origin) {
	// Files may use up only a part of the work, so that none can get the call refused.
	if text == "" || c.isDecided() || origin != nil && c.Script.HalfExhausted() {
		return
	}
	c.Script.Spend(len(text) / 64)
	noteServer(c.Use, c.database.host, func() bool { return c.mayChange(text) })
	if c.session == nil {
		c.judgeMongo(text, origin)
		return
	}
	for _, step := range c.session.Read(text) {
		switch {
		case c.isDecided():
			return
		case step.Uses != "":
			c.database = c.database.overridden(parseDatabase(word.Literal(withoutHoles(step.Uses))))
		case step.IsBesideScript && origin != nil:
			c.sendFile(word.Under(word.Literal(path.Dir(origin.File)), word.Literal(withoutHoles(step.Includes))))
		case step.Includes != "":
			c.sendFile(word.Literal(withoutHoles(step.Includes)))
		case !c.spares(step):
			c.loses(step.Loss, step.Line, origin)
		}
	}
}

func (c *client) mayChange(text string) bool {
	if c.session == nil {
		return word.MatchAny("*.insert* *.update* *.replaceOne* *.delete* *.drop* *.bulkWrite*", text)
	}
	return c.session.Dialect.MayChange(text)
}

// noteServer names the host for the report, if it is known to be another and its data changes.
func noteServer(u *tool.Use, host word.Word, changes func() bool) {
	if host.Text != "" && host.Known() && !isLocalServer(u, host) && changes() {
		u.List.Server = service.HostOf(host.Text)
	}
}

func withoutHoles(text string) string { return strings.ReplaceAll(text, word.HoleMark, "?") }

func (c *client) judgeMongo(code string, origin *word.Origin) {
	steps, isWhole := snippet.Read(snippet.Program{Language: snippet.JavaScript, Code: withoutHoles(code)})
	for _, step := range steps {
		db := c.database.overridden(parseDatabase(word.Literal(step.Database.Address)))
		db = db.overridden(target{name: word.Literal(step.Database.Name)})
		if step.Action == snippet.Empties && !isThrowaway(c.Use, db) {
			c.loses(step.Words[0]+"()", step.Line, origin)
			return
		}
	}
	if !isWhole && origin == nil {
		c.Script.Spend(tool.MaxWork)
	}
}

func (c *client) spares(step sql.Step) bool {
	if file := c.Path(c.database.file); step.IfExists && c.database.file.Text != "" && file.Exact() && c.Remote == nil {
		if !c.Script.Exists(file.Text) {
			return true // a schema starts so, and there is nothing to drop yet
		}
	}
	if len(step.Databases) == 0 {
		return isThrowaway(c.Use, c.database)
	}
	return !slices.ContainsFunc(step.Databases, func(name string) bool {
		return !isThrowaway(c.Use, c.database.overridden(target{name: word.Literal(withoutHoles(name))}))
	})
}

func (c *client) loses(statement string, linesBefore int, origin *word.Origin) {
	holder := "It"
	if origin != nil {
		holder = fmt.Sprintf("%s:%d", c.Script.Places.Show(origin.File), origin.Line+linesBefore)
	}
	c.loss = cmp.Or(c.loss, holder+" holds "+statement+".")
}

// QueriesByCmdlet reports whether Invoke-Sqlcmd loses data.
func QueriesByCmdlet(u *tool.Use) bool {
	db := target{host: u.Value("-ServerInstance"), name: u.Value("-Database")}
	if u.Has("-ConnectionString") {
		db = target{host: word.Some("the server")}
	}
	return clientOf(u, sql.RollsBackDDL, db).send(slices.Concat(u.Values("-Query"), u.Operands), u.Values("-InputFile"))
}
