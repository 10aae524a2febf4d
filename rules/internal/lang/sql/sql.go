// Package sql finds the statement that destroys data in the text that a database client is given.
//
// It reads words, not a full grammar, so it takes any dialect and any broken text in one pass.
// Comments, strings and the bodies of functions are never taken for statements.
package sql

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// A Dialect is a set of a server's habits.
type Dialect uint8

// The habits.
const (
	Backslashes  Dialect = 1 << iota // a backslash escapes a quote in every string
	HashComments                     // # starts a comment anywhere, and -- only before white space
	DollarQuotes                     // $tag$ starts and ends a string
	RollsBackDDL                     // a transaction holds DROP and TRUNCATE too
)

// MayChange reports whether text for SQLite's or DuckDB's client may change the database.
func (d Dialect) MayChange(text string) bool {
	// The last three are the client's own commands, which end with their line, so any word may start a statement.
	const writes = `INSERT UPDATE DELETE INTO CREATE ALTER DROP TRUNCATE COPY VACUUM REINDEX ANALYZE CHECKPOINT
		IMPORT RESTORE READ`
	return slices.ContainsFunc(d.statements(text), func(s statement) bool {
		words := s.words
		if s.isCommand {
			return word.Listed(".IMPORT .RESTORE .READ", words[0])
		}
		setsPragma := words[0] == "PRAGMA" && strings.Contains(text, "=")
		return setsPragma || strings.Contains(words[0], word.HoleMark) ||
			slices.ContainsFunc(words, func(w string) bool { return word.Listed(writes, w) })
	})
}

// onlyModes reports whether the words after BEGIN or ROLLBACK mean a whole transaction, not a block or a savepoint.
func onlyModes(words []string) bool {
	const modes = `WORK TRANSACTION TRAN DEFERRED IMMEDIATE EXCLUSIVE ISOLATION LEVEL SERIALIZABLE REPEATABLE READ
		COMMITTED WRITE ONLY`
	return !slices.ContainsFunc(words, func(w string) bool { return !word.Listed(modes, w) })
}

func destroys(words []string) bool {
	for len(words) > 1 && word.Listed("BEGIN DO THEN LOOP ANALYZE", words[0]) {
		words = words[1:]
	}
	switch words[0] {
	case "TRUNCATE":
		return true
	case "DROP":
		// These hold no rows, and a migration can make them again.
		const rebuilt = "INDEX VIEW MATERIALIZED TRIGGER FUNCTION PROCEDURE POLICY RULE TEMPORARY TEMP PREPARE"
		// These the server keeps while a column needs them, unless it is told to cascade.
		const guarded = "TYPE DOMAIN EXTENSION COLLATION STATISTICS"
		isGuarded := len(words) > 1 && word.Listed(guarded, words[1]) && !slices.Contains(words, "CASCADE")
		return !isGuarded && followedByOther(words[:min(2, len(words))], "DROP", rebuilt)
	case "ALTER":
		const holdNoData = "CONSTRAINT INDEX KEY PRIMARY FOREIGN DEFAULT NOT CHECK IDENTITY EXPRESSION"
		return followedByOther(words, "DROP", holdNoData)
	case "EXPLAIN":
		return followedByOther(words, "ANALYZE ANALYSE", "FALSE OFF 0") && changesAll(words)
	case "DELETE", "UPDATE", "WITH":
		return changesAll(words)
	}
	return false
}

// followedByOther reports whether any of the keywords stands before a word that is not an exception.
func followedByOther(words []string, keywords, exceptions string) bool {
	for i, next := range words[1:] {
		if word.Listed(keywords, words[i]) && !word.Listed(exceptions, next) {
			return true
		}
	}
	return false
}

// updatesOneTable tells the words after a statement's UPDATE from those of a lock, an upsert and a join.
func updatesOneTable(words []string) bool {
	const longestName = 8
	head := words[:min(len(words), longestName)]
	set := slices.Index(head, "SET")
	return set > 0 && !slices.Contains(head[:set], "JOIN")
}

// changesAll reports whether any DELETE or UPDATE in a statement has neither a real condition nor a limit.
func changesAll(words []string) bool {
	for start, w := range words {
		if w != "DELETE" && (w != "UPDATE" || !updatesOneTable(words[start+1:])) {
			continue
		}
		clauses := words[start+1:]
		end := slices.IndexFunc(clauses, func(w string) bool { return w == "RETURNING" || w == "DELETE" })
		if end >= 0 {
			clauses = clauses[:end]
		}
		where := slices.Index(clauses, "WHERE")
		takesEveryRow := where < 0 || word.Listed("1 11 TRUE", strings.Join(clauses[where+1:], ""))
		if takesEveryRow && !slices.Contains(clauses, "LIMIT") {
			return true
		}
	}
	return false
}

// IsPasswordColumn reports whether a column holds a password or its hash, and not a fact about one.
func IsPasswordColumn(name string) bool {
	const names = `password passwd pwd passwordhash passworddigest passhash pwhash pwdhash userpass
		userpassword hashedpassword encryptedpassword cryptedpassword authenticationstring`
	return word.Listed(names, strings.ToLower(strings.ReplaceAll(name, "_", "")))
}

// passwordSet returns the column of passwords that an UPDATE sets, or "".
func (st statement) passwordSet() string {
	if st.words[0] != "UPDATE" {
		return ""
	}
	where := slices.Index(append(st.ownWords(), "WHERE"), "WHERE")
	for _, i := range st.compared {
		if 0 < i && i < where && IsPasswordColumn(st.names[i]) {
			return st.names[i]
		}
	}
	return ""
}

const (
	// Every statement that changes a database has one of these words,
	// as has every call that reaches a file or runs text.
	sqliteWrites = `INSERT UPDATE DELETE INTO CREATE ALTER DROP VACUUM REINDEX ANALYZE ATTACH WRITEFILE READFILE EDIT
		LOAD_EXTENSION FSDIR ZIPFILE FTS3_TOKENIZER SHA3_QUERY SHA1_QUERY EVAL OPTIMIZE PRAGMA_OPTIMIZE`
	sqliteViews = `.tables .table .schema .fullschema .indexes .indices .databases .dbinfo .dump .headers .header .mode
		.width .nullvalue .separator .timer .timeout .print .quit .exit`
	// The first pragmas take a table's name. The others would be set by an argument.
	tablePragmas = `TABLE_INFO TABLE_XINFO TABLE_LIST INDEX_LIST INDEX_INFO INDEX_XINFO FOREIGN_KEY_LIST
		FOREIGN_KEY_CHECK INTEGRITY_CHECK QUICK_CHECK DATABASE_LIST`
	valuePragmas = "USER_VERSION SCHEMA_VERSION JOURNAL_MODE PAGE_COUNT PAGE_SIZE FREELIST_COUNT FOREIGN_KEYS ENCODING"
)

// OnlyReadsSQLite reports whether text for SQLite's client surely changes nothing and opens no other file.
// Words count in strings and comments too, so that no way of quoting can hide one.
func OnlyReadsSQLite(text string) bool {
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) > 0 && fields[0][0] == '.' && !word.Listed(sqliteViews, fields[0]) {
			return false
		}
	}
	for rest := strings.ToUpper(text); rest != ""; {
		length := max(1, wordLength(rest))
		name := strings.TrimLeftFunc(rest[:length], func(r rune) bool { return r > '~' }) // SQLite skips a BOM
		rest = rest[length:]
		isWritingPragma := name == "PRAGMA" && !isReadingPragma(rest)
		if isWritingPragma || word.Listed(sqliteWrites, name) {
			return false
		}
	}
	return true
}

func isReadingPragma(text string) bool {
	text = strings.TrimSpace(text)
	name, rest := text[:wordLength(text)], strings.TrimSpace(text[wordLength(text):])
	endsHere := rest == "" || rest[0] == ';'
	if word.Listed(tablePragmas, name) {
		return endsHere || rest[0] == '('
	}
	return word.Listed(valuePragmas, name) && endsHere
}

// A Step is a statement that destroys data, changes the database in use, or reads another file.
type Step struct {
	// Line counts the lines before the statement's own.
	Line int
	// Loss is the first words of a statement that destroys data and is not rolled back.
	Loss string
	// Databases are those that it names. With none, it is for the one in use.
	Databases []string
	IfExists  bool
	// Uses is the database for the statements that follow.
	Uses string
	// Includes is a file's path, from the working directory unless it IsBesideScript.
	Includes       string
	IsBesideScript bool
}

// A Session reads the texts that one client sends, and remembers what they made.
type Session struct {
	Dialect Dialect
	// IsApplication means that the texts are in a program's file, whose job it may be to change a
	// password.
	IsApplication bool
	// OpensFiles is set once a statement may have opened another of SQLite's databases.
	OpensFiles bool
	// expendable holds the tables and columns whose rows the session made, or has copied to a table that it made.
	expendable map[column]bool
}

// A column with no name stands for its whole table.
type column struct{ table, name string }

// Read returns the steps of a text.
func (s *Session) Read(text string) (steps []Step) {
	var line, counted, committed int
	var inTransaction, inBody bool
	for _, st := range s.Dialect.statements(text) {
		line, counted = line+strings.Count(text[counted:st.offset], "\n"), st.offset
		words, first := st.words, st.words[0]
		isOpening := word.MatchAny("ATTACH .OP* .CON*", first) || strings.Contains(first, word.HoleMark)
		s.OpensFiles = s.OpensFiles || isOpening
		switch {
		case inBody:
			inBody = first != "END" || len(words) > 1
			continue
		case st.isCommand || first == "USE":
			if step := st.command(); step.Uses != "" || step.Includes != "" {
				step.Line = line
				steps = append(steps, step)
			}
			continue
		case first == "CREATE" && slices.Contains(words, "BEGIN") && words[len(words)-1] != "END":
			inBody = slices.ContainsFunc(words[:min(8, len(words))], isRoutine)
		case word.Listed("ROLLBACK ABORT", first) && onlyModes(words[1:]):
			kept := slices.DeleteFunc(steps[committed:], func(step Step) bool { return step.Loss != "" })
			steps, inTransaction = steps[:committed+len(kept)], false
		case destroys(st.ownWords()) && !s.spares(st):
			start := strings.Join(words[:min(3, len(words))], " ")
			steps = append(steps, Step{
				Line: line, Loss: strings.ReplaceAll(start, word.HoleMark, quoted),
				Databases: s.databasesOf(st), IfExists: first == "DROP" && slices.Contains(words, "EXISTS"),
			})
		case st.passwordSet() != "" && !s.IsApplication && !s.spares(st):
			loss := "an UPDATE that replaces " + st.passwordSet() + ", which cannot be computed again"
			steps = append(steps, Step{Line: line, Loss: loss, Databases: s.databasesOf(st)})
		}
		s.remember(st)
		commitsItself := s.Dialect&RollsBackDDL == 0 &&
			word.Listed("CREATE ALTER DROP TRUNCATE RENAME BEGIN START", first)
		if commitsItself || word.Listed("COMMIT END", first) {
			inTransaction = false
		}
		if !inTransaction {
			committed = len(steps)
		}
		inTransaction = inTransaction || word.Listed("BEGIN START", first) && onlyModes(words[1:])
	}
	return steps
}

// isRoutine reports whether a kind of object holds statements that run later.
func isRoutine(kind string) bool { return word.Listed("TRIGGER PROCEDURE FUNCTION EVENT", kind) }

func (st statement) command() Step {
	if len(st.words) < 2 {
		return Step{}
	}
	switch st.words[0] {
	case "USE", `\C`, `\CONNECT`, `\U`:
		return Step{Uses: st.names[1]}
	case `\I`, `\INCLUDE`, ".READ", "SOURCE", `\.`:
		return Step{Includes: st.names[1]}
	case `\IR`, `\INCLUDE_RELATIVE`:
		return Step{Includes: st.names[1], IsBesideScript: true}
	}
	return Step{}
}

// nameAfter returns the first name from a position on, with its qualifiers, and the position behind it.
func (st statement) nameAfter(i int) (string, int) {
	const leading = "TEMP TEMPORARY TABLE DATABASE KEYSPACE SCHEMA IF NOT EXISTS FROM INTO ONLY COLUMN"
	for i < len(st.words) && word.Listed(leading, st.words[i]) {
		i++
	}
	end := i + 1
	for end < i+3 && slices.Contains(st.qualifiers, end-1) {
		end++
	}
	if end > len(st.words) {
		return "", len(st.words)
	}
	return strings.Join(st.names[i:end], "."), end
}

func (s *Session) databasesOf(st statement) (databases []string) {
	// Only where backslashes escape, in MySQL and ClickHouse, is a schema a database.
	schemasAreDatabases := s.Dialect&Backslashes != 0
	isWhole := len(st.words) > 2 && word.Listed("DATABASE KEYSPACE", st.words[1])
	name, end := st.nameAfter(1)
	switch {
	case isWhole, schemasAreDatabases && len(st.words) > 2 && st.words[1] == "SCHEMA":
		return []string{name}
	case !schemasAreDatabases:
		return nil
	}
	for _, i := range st.qualifiers {
		if i < end || st.words[0] == "DROP" {
			databases = append(databases, st.names[i])
		}
	}
	return databases
}

func (s *Session) remember(st statement) {
	words := st.words
	if len(words) < 3 || !word.Listed("CREATE ALTER INSERT", words[0]) {
		return
	}
	if s.expendable == nil {
		s.expendable = map[column]bool{}
	}
	table, end := st.nameAfter(1)
	switch head := words[:end]; {
	case words[0] == "CREATE" && slices.Contains(head, "TABLE"):
		if word.Listed("TEMP TEMPORARY", words[1]) || !slices.Contains(head, "EXISTS") {
			s.expendable[column{table: table}] = true
		}
	case words[0] == "ALTER":
		for i, w := range words {
			if w == "ADD" {
				added, _ := st.nameAfter(i + 1)
				s.expendable[column{table, added}] = true
			}
		}
	case words[0] == "INSERT" && s.expendable[column{table: table}] && words[len(words)-2] == "FROM":
		s.expendable[column{table: st.names[len(words)-1]}] = true // as a migration rebuilds a table
	}
}

// spares reports whether a destructive statement reaches only what is expendable.
func (s *Session) spares(st statement) bool {
	table, end := st.nameAfter(1)
	if table == "" || strings.Contains(table, word.HoleMark) {
		return false
	}
	if st.words[0] == "UPDATE" {
		if set, _ := st.nameAfter(end + 1); s.expendable[column{table, set}] {
			return true
		}
	}
	namesOne := end == len(st.words) || word.Listed("DELETE UPDATE ALTER", st.words[0])
	return namesOne && s.expendable[column{table: table}]
}
