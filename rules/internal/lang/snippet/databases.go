package snippet

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/sql"
	"example.com/hookkit/rules/internal/word"
)

// A Database is what a program says about one that it uses. A field is empty where it says nothing.
type Database struct {
	// Address is a URL or a connection string, and File the path of a database that is one.
	Address, File string
	Host, Name    string
	// IsAssumed means that it is only the latest that the program connected to.
	IsAssumed bool
	// holdsDatabases marks a client whose members are databases, as MongoDB's is.
	holdsDatabases bool
}

// InMemory is the File of a database that ends with the program.
const InMemory = ":memory:"

// connection returns the database that the call at a position opens, or nil.
func (r *reader) connection(i int, args []value) *Database {
	called := r.tokens[i].value
	if called == "new" {
		called = r.at(i - 2).value
	}
	var db Database
	if len(args) > 0 && args[0].keyword == "" {
		db.Address = args[0].text()
	}
	switch called {
	case "FakeRedis", "FakeStrictRedis", "PGlite":
		return &Database{File: InMemory}
	case "Database", "DatabaseSync", "SQLite3":
		if r.at(i+1).is(".") || called == "SQLite3" && r.language != PHP {
			return nil
		}
		return &Database{File: cmp.Or(db.Address, InMemory)}
	case "connect":
		if r.at(i - 2).isName("sqlite3 aiosqlite duckdb") {
			return &Database{File: cmp.Or(db.Address, InMemory)}
		} else if len(args) == 0 {
			return nil
		}
	case "MongoClient", "AsyncIOMotorClient":
		db.holdsDatabases = true
	case "create_engine", "create_async_engine", "createConnection", "createPool", "createClient", "Pool", "Client",
		"Sequelize", "DataSource", "PDO", "Redis", "StrictRedis", "from_url":
	case "getSiblingDB":
		return &Database{Name: db.Address}
	default:
		return nil
	}
	for names, field := range map[string]*string{
		"host": &db.Host, "dbname database": &db.Name, "storage": &db.File, "url dsn connectionString": &db.Address,
	} {
		if arg, ok := keyword(args, names); ok {
			*field = arg.text()
		}
	}
	if db.Address == Unknown {
		db.Address = "" // it most likely comes from the environment
	}
	return &db
}

// within returns a member of a connection, which for a client of several databases is one of them.
func (v value) within(member string) value {
	if v.database.holdsDatabases {
		v.database = &Database{Address: v.database.Address, Host: v.database.Host, Name: member}
	}
	return v
}

func (r *reader) databaseOf(i int) Database {
	if db := r.receiverOf(i).database; db != nil {
		return *db
	} else if r.at(i - 2).spells("duckdb") {
		return Database{File: InMemory}
	}
	latest := r.database
	latest.IsAssumed = true
	return latest
}

// databaseCall notes what the call at a position asks of a database, and reports whether it is such a call.
func (r *reader) databaseCall(i int) bool {
	called, isMethod := r.tokens[i].value, r.at(i-1).is(".")
	switch called {
	case "use":
		if r.language == JavaScript && !isMethod {
			r.database.Name = r.at(r.find(i+1, "(;\n") + 1).value
			if !r.at(i + 1).is("(") {
				r.database.Name = r.spelling(span{i + 1, r.find(i, ";\n")})
			}
		}
	case "flushall", "flushdb", "flushAll", "flushDb", "FLUSHALL", "FLUSHDB":
		// Caches in memory have a flushAll too.
		if isMethod && !strings.Contains(strings.ToLower(r.at(i-2).value), "cache") {
			r.note(Step{Action: Flushes, Words: []string{called}, Database: r.databaseOf(i)})
		}
	case "execute", "executescript", "executemany", "execute_batch", "execute_sql", "exec_driver_sql", "exec_query",
		"query", "raw", "sql", "unsafe", "statement", "unprepared", "mysqli_query", "pg_query",
		"$executeRaw", "$executeRawUnsafe", "$queryRaw", "$queryRawUnsafe":
		return r.query(i)
	case "exec", "run", "do", "prepare":
		return isMethod && r.query(i)
	default:
		if r.drops(i) || r.empties(i) || r.replacesPassword(i) {
			step := Step{Action: Empties, Words: []string{called}, Database: r.databaseOf(i)}
			if args := r.arguments(); called == "drop_database" && len(args) > 0 && step.Database.holdsDatabases {
				step.Database.Name = args[0].text()
			}
			r.note(step)
			return true
		}
		r.position = i + 1
		if r.connection(i, []value{{}}) != nil {
			if db := r.connection(i, r.arguments()); db != nil {
				r.database = *db
			}
		}
	}
	return false
}

func (r *reader) query(i int) bool {
	spelled := r.spelling(span{i + 1, i + 7})
	if strings.HasPrefix(spelled, "(delete(") && strings.HasSuffix(spelled, "))") {
		r.note(Step{Action: Empties, Words: []string{"delete"}, Database: r.databaseOf(i)})
		return true
	}
	args := r.arguments()
	for _, arg := range args[:min(2, len(args))] {
		if statement := arg.text(); isSQL(statement) {
			r.note(Step{Action: Queries, Words: []string{withCondition(statement)}, Database: r.databaseOf(i)})
			return true
		} else if statement != Unknown || r.at(i-1).is(".") {
			break // only a plain function takes the connection first
		}
	}
	return false
}

// isSQL tells the statements that matter from prose and from shell commands, which calls of the same names take.
func isSQL(statement string) bool {
	words := strings.Fields(strings.ToUpper(strings.ReplaceAll(statement, ";", " ; ")))
	for i := 0; i+1 < len(words); i++ {
		if next := words[i+1]; next[0] == '-' && i == 0 {
			return false
		} else if i > 0 && words[i-1] != ";" && words[0] != "--" && words[0] != "WITH" {
			continue
		}
		switch words[i] {
		case "DROP", "ALTER", "CREATE":
			if word.Listed("TABLE DATABASE SCHEMA KEYSPACE OWNED TEMP TEMPORARY", words[i+1]) {
				return true
			}
		case "DELETE":
			if words[i+1] == "FROM" {
				return true
			}
		case "UPDATE":
			if slices.Contains(words[i:min(i+5, len(words))], "SET") {
				return true
			}
		case "ATTACH":
			if slices.Contains(words[i:], "AS") {
				return true
			}
		case "TRUNCATE", "USE":
			return true
		}
	}
	return false
}

// withCondition takes what the program adds to the end of a whole statement for its condition.
func withCondition(statement string) string {
	start, isOpen := strings.CutSuffix(strings.TrimRight(statement, "; \n"), Unknown)
	words := strings.Fields(strings.ToUpper(start))
	isWhole := len(words) >= 3 && word.Listed("DELETE UPDATE", words[0]) && !strings.HasSuffix(words[len(words)-1], "=")
	if !isOpen || !isWhole {
		return statement
	}
	return start + " WHERE " + Unknown
}

// spelledArguments returns the spelling of what the call at a position has in its brackets.
func (r *reader) spelledArguments(i int) string {
	if !r.at(i + 1).is("(") {
		return ""
	}
	return strings.ReplaceAll(r.spelling(r.within(i+1)), ",}", "}")
}

// drops reports whether the call at a position drops a database, a table or a collection.
func (r *reader) drops(i int) bool {
	called, isMethod := r.tokens[i].value, r.at(i-1).is(".")
	switch called {
	case "drop_database":
		return true
	case "drop_all", "drop_collection", "drop_table", "drop_tables", "truncate_tables", "dropDatabase",
		"dropCollection", "dropTable", "dropTableIfExists", "dropAllTables", "dropSchema", "dropAllSchemas",
		"dropIfExists", "clearDatabase":
		return isMethod
	case "runCommand", "command":
		return strings.HasPrefix(r.spelledArguments(i), "{dropDatabase:") || r.at(i+2).value == "dropDatabase"
	case "drop":
		isBare := isMethod && r.at(i+1).is("(") && r.spelledArguments(i) == ""
		return isBare || r.at(i-2).isName("__table__ Schema")
	case "sync":
		return strings.HasPrefix(r.spelledArguments(i), "{force:true")
	case "synchronize":
		return r.spelledArguments(i) == "true"
	}
	return false
}

// empties reports whether the call at a position deletes or changes all rows of a table.
func (r *reader) empties(i int) bool {
	switch called, isMethod := r.tokens[i].value, r.at(i-1).is("."); called {
	case "deleteMany", "delete_many":
		return isMethod && slices.Contains([]string{"", "{}", "{where:{}}"}, r.spelledArguments(i))
	case "remove":
		return isMethod && r.spelledArguments(i) == "{}"
	case "updateMany", "update_many":
		hasOnlyData := strings.HasPrefix(r.spelledArguments(i), "{data:") && !r.mentions(i, "where")
		return hasOnlyData || strings.HasPrefix(r.spelledArguments(i), "{},")
	case "destroy":
		options := r.spelledArguments(i)
		return strings.Contains(options, "where:{}") || strings.Contains(options, "truncate:true")
	case "clear":
		return r.at(i-2).is(")") && r.at(int(r.at(i-2).partner)-1).spells("getRepository")
	case "truncate":
		isModel := r.language != Python && r.isWholeModel(i) && !r.hasText(i)
		return isModel || r.isWholeTable(i) || r.at(i-2).isName("connection sequelize")
	case "delete_all", "destroy_all", "update_all":
		return r.isWholeModel(i) && (r.spelledArguments(i) == "" || called == "update_all")
	case "delete", "del":
		return r.spelledArguments(i) == "" && r.isWholeTable(i) || r.deletesFromTable(i)
	case "update":
		return r.isWholeTable(i)
	}
	return false
}

// deletesFromTable reads Drizzle's db.delete(users) with no where. A store's key has no plural for a name.
func (r *reader) deletesFromTable(i int) bool {
	table := r.spelledArguments(i)
	isTable := strings.HasSuffix(table, "s") || strings.HasSuffix(table, "Table") || strings.HasPrefix(table, "schema.")
	isAwaited := r.at(i-3).spells("await") && r.at(i-2).isName("db tx")
	next := r.after(i + 1)
	if r.at(next).is("\n") {
		next++
	}
	return r.language == JavaScript && isAwaited && isTable && r.at(i+2).kind == name && !r.at(next).is(".")
}

// mentions reports whether a name stands among the arguments of the call at a position.
func (r *reader) mentions(i int, wanted string) bool {
	arguments := r.within(i + 1)
	r.work += max(0, arguments.to-arguments.from)
	return slices.ContainsFunc(r.tokens[i:max(i, arguments.to)], func(t token) bool { return t.spells(wanted) })
}

func (r *reader) hasText(i int) bool {
	return r.at(i+1).kind == text || r.at(i+1).is("(") && !r.at(i+2).is("){")
}

// replacesPassword reports whether the call at a position gives a stored row another password.
// In a file, that is the application's own business.
func (r *reader) replacesPassword(i int) bool {
	const updates = `update updateOne updateMany update_one update_many findOneAndUpdate
		findByIdAndUpdate update_column update_columns update_attribute update_all`
	if r.file != "" || !r.at(i-1).is(".") || !r.tokens[i].isName(updates) {
		return false
	}
	for j := i + 1; j < min(r.find(i, ";\n"), i+longestExpression); j++ {
		isKey := r.at(j+1).is(":=") || r.at(j+1).spells("=>") ||
			r.at(j-1).is(":") && r.at(j-2).is("(")
		if isKey && sql.IsPasswordColumn(r.at(j).value) {
			return true
		}
	}
	return false
}

// queryBefore returns the links that lead to the call at a position, up to the last that may narrow
// a query.
func (r *reader) queryBefore(i int) []link {
	const keepsAllRows = "all unscoped in_batches using withTrashed"
	chain := r.chainBefore(i)
	for len(chain) > 0 && word.Listed(keepsAllRows, chain[len(chain)-1].name) {
		chain = chain[:len(chain)-1]
	}
	return chain
}

// isWholeModel reports whether the call at a position is made on a model's class, with no filter.
func (r *reader) isWholeModel(i int) bool {
	chain := r.queryBefore(i)
	if len(chain) == 0 {
		return false
	}
	model := chain[len(chain)-1]
	return !model.isCalled && isClassName(model.name) && model.name != "File"
}

func isClassName(name string) bool { return name != "" && name[0] >= 'A' && name[0] <= 'Z' }

// isNarrowedAfter reports whether a filter may follow the call at a position.
func (r *reader) isNarrowedAfter(i int) bool {
	end := r.after(i + 1)
	return r.at(end).is(".") && !r.at(end+1).isName("then catch finally execute returning promise result wait")
}

// isWholeTable reports whether the call at a position ends a query for a table that nothing narrows.
func (r *reader) isWholeTable(i int) bool {
	chain := r.queryBefore(i)
	if len(chain) == 0 || r.isNarrowedAfter(i) {
		return false
	}
	source := chain[len(chain)-1]
	followsModel := len(chain) > 1 && isClassName(chain[len(chain)-2].name)
	switch source.name {
	case "objects":
		return source.arguments.from == source.arguments.to && (followsModel || r.at(i-4).spells("all"))
	case "query":
		return followsModel || source.isCalled && isClassName(r.at(source.arguments.from).value)
	case "knex", "db", "trx":
		return source.isCalled && r.at(source.arguments.from).kind == text
	case "table":
		return source.isCalled && word.Listed("DB knex db", chain[0].name)
	}
	return false
}
