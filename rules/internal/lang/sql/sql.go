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
