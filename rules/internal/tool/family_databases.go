package tool

import (
	"strings"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/word"
)

const (
	postgresLogin = " -h|--host= -p|--port= -U|--username= -w|--no-password -W|--password"
	mysqlLogin    = " -h|--host= -P|--port= -u|--user= -p|--password=? -S|--socket= -f|--force -s|--silent -v|--verbose"
	sqliteOptions = `-cmd= -separator= -newline= -nullvalue= -batch -bail -echo -header -noheader -column -csv
		-json -line -list -box -table -markdown`
)

// databaseFamily has the clients of databases.
var databaseFamily = family{tools: []Tool{
	{
		Names: "psql pgcli", Syntax: gnu, Values: output, Does: queriesPostgres, Queries: usual + " -V",
		Opaque: `-c|--command= -f|--file= -d|--dbname= -v|--set|--variable= -F|--field-separator= -R|--record-separator=
			-P|--pset= -T|--table-attr= -o|--output= -L|--log-file= -a -b -e -E -n -q -s -S -A -H -t -x -z -0 -1 -X -l
			--csv` + postgresLogin,
		Blocks: "TOOL -e -c 'DROP TABLE users'", Passes: "TOOL -c 'BEGIN; TRUNCATE users; ROLLBACK'",
	},
	{
		Names: "mysql mariadb mycli", Secrets: "-p=?", Syntax: gnu, Does: queriesMySQL, Queries: usual + " -V",
		Opaque: "-e|--execute= --init-command= -D|--database= -A -B -E -H -N -X -n -q -r -t" + mysqlLogin,
		Blocks: "TOOL -q -e 'BEGIN; TRUNCATE users; ROLLBACK'", Passes: "TOOL -psecret -e 'SELECT 1'",
	},
	{
		Names: "sqlite3 sqlite", Options: sqliteOptions + " -readonly", Takes: names,
		Opaque: "-init= -vfs= -mmap= -maxsize= -lookaside== -pagecache==",
		Inert:  "-readonly", Syntax: getopt.SingleDash, Does: queriesSQLite, Queries: usual,
		Blocks: "TOOL app.db 'DROP TABLE users'", Passes: "TOOL -readonly app.db 'DROP TABLE users'",
	},
	{
		Names: "duckdb", Opaque: sqliteOptions + " -init= -c|-s= -f=", Inert: "-readonly", Syntax: getopt.SingleDash,
		Does: queriesFile, Blocks: "TOOL app.db -s 'DROP TABLE users'", Passes: "TOOL -c 'DROP TABLE users'",
	},
	{
		Names: "mongosh mongo", Secrets: "-p=",
		Does: queriesMongo, Queries: usual, Blocks: "TOOL --eval 'db.users.drop()'",
		Opaque: "--eval= -f|--file= --host= --port= -u|--username= -p|--password= --authenticationDatabase= --quiet",
	},
	{
		Names: "clickhouse-client", Does: queriesClickHouse, Blocks: "TOOL -n -q 'DROP TABLE users'",
		Opaque: "-q|--query= --queries-file= -h|--host= --port= -u|--user= -d|--database= -f|--format= -n -m -t -s",
	},
	{
		Names: "cqlsh", Secrets: "-p=",
		Opaque: "-e|--execute= -f|--file= -u|--username= -p|--password= -k|--keyspace= --ssl",
		Does:   queriesCassandra, Blocks: "TOOL db -e 'DROP KEYSPACE shop'",
	},
	{
		Names: "sqlcmd", Secrets: "-P=", Does: queriesSQLServer, Blocks: "TOOL -S db -e -Q 'DROP TABLE users'",
		Opaque: `-q|-Q|--query|--initial-query= -i|--input-file= -S|--server= -U= -P= -d= -H= -o= -h= -s= -w= -l= -t=
			-v= -f= -e -E -b -C -I -W`,
	},
	{
		Names: "redis-cli valkey-cli keydb-cli", Secrets: "-a= AUTH= auth= requirepass=",
		Syntax: getopt.InOrder, Queries: usual,
		Opaque: `-h= -p= -t= -a= -n= -u= -s= -r= -i= -d= -D= --user= --pass= --cacert= --cert= --key= --sni= --cluster=
			-c -e -x -2 -3 --tls --raw --no-auth-warning`,
		Dangers: []Danger{{Rule: "db.redis-flush", When: flushes}}, Blocks: "TOOL -t 5 FLUSHALL",
	},
	{
		Names: "dropdb pg_dropcluster", Opaque: "-e -f|--force -i --if-exists --stop --maintenance-db=" + postgresLogin,
		Dangers: []Danger{{Rule: "db.drop-database", Lines: []string{"*"}, When: dropsRealDatabase}},
		Blocks:  "TOOL --if-exists shop",
	},
	{
		Names: "mysqladmin mariadb-admin", Secrets: "-p=? password=",
		Opaque: mysqlLogin, Blocks: "TOOL -p drop shop", Passes: "TOOL -u drop ping",
		Dangers: []Danger{{Rule: "db.drop-database", Lines: []string{"... drop"}, When: dropsRealDatabase}},
	},
	{
		Names: "mongorestore", Secrets: "-p=", Opaque: "--drop -d|--db= -h|--host= --uri=", Inert: "--dryRun",
		Blocks: "TOOL --drop a", Passes: "TOOL --drop --dryRun",
		Dangers: []Danger{{Rule: "db.drop-database", Lines: []string{"--drop"}, When: restoresRealDatabase}},
	},
}, rules: []Rule{
	{
		ID:      destructiveQuery,
		Reason:  "This drops, empties or overwrites whole tables, and only a backup brings them back.",
		Advice:  "Change the schema through a migration, and change rows with a WHERE",
		Instead: `psql -c "DELETE FROM sessions WHERE expires_at < now()"`,
		Block: []string{
			"psql -c 'DROP TABLE invoices'", "mysql -e 'truncate orders' shop",
			"echo 'DELETE FROM users;' | sqlite3 app.db",
			"mongosh shop --eval 'db.dropDatabase()'", "docker compose exec db psql -c 'DELETE FROM users WHERE 1=1'",
			"psql shop -c 'UPDATE users SET admin = true'", "rails runner 'User.delete_all'",
		},
		Pass: []string{
			`psql -c "SELECT 'DROP TABLE x'"`, "psql -c 'DROP INDEX users_email'",
			"sqlite3 :memory: 'CREATE TABLE t(a); DROP TABLE t'", "psql -c 'BEGIN; DELETE FROM users; ROLLBACK'",
			"psql shop_test -c 'TRUNCATE orders'",
		},
	},
	{
		ID:      "db.drop-database",
		Reason:  "This deletes a whole database.",
		Advice:  "Make a new one under another name, and leave the old one to the user",
		Instead: "createdb shop_scratch",
		Block:   []string{"dropdb shop", "mysqladmin -u root -f drop shop"},
		Pass:    []string{"mysqladmin status", "dropdb --help", "dropdb shop_test"},
	},
	{
		ID:      "db.redis-flush",
		Reason:  "A flush deletes every key, with the queues and sessions among them.",
		Advice:  "Delete the keys you mean",
		Instead: "redis-cli DEL cache:home",
		Block:   []string{"redis-cli FLUSHALL", "redis-cli -h cache -n 2 flushdb async", "echo flushall | redis-cli"},
		Pass:    []string{"redis-cli GET flushall"},
	},
}}

const destructiveQuery = "db.destructive-query"

func flushes(u *Use) bool {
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
