// Package sql finds the statement that destroys data in the text that a database client is given.
//
// It reads words, not a full grammar, so it takes any dialect and any broken text in one pass.
// Comments, strings and the bodies of functions are never taken for statements.
package sql

import (
	"cmp"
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

// Destructive returns the first words of a statement that destroys data and is not rolled back, or "".
func (d Dialect) Destructive(text string) string {
	pending, inTransaction := "", false
	temporary := map[string]bool{}
	for _, words := range d.statements(text) {
		first, last := words[0], words[len(words)-1]
		switch {
		case first == "CREATE" && len(words) > 3 && word.Listed("TEMP TEMPORARY", words[1]):
			temporary[table(words[2:])] = true
			continue
		case first == "DROP" && table(words[1:]) == last && temporary[last] && last != quoted:
			continue
		case word.Listed("ROLLBACK ABORT", first) && onlyModes(words[1:]):
			pending, inTransaction = "", false
		case destroys(words):
			pending = cmp.Or(pending, strings.Join(words[:min(3, len(words))], " "))
		}
		begins := word.Listed("BEGIN START", first) && onlyModes(words[1:])
		commitsItself := d&RollsBackDDL == 0 && word.Listed("CREATE ALTER DROP TRUNCATE RENAME BEGIN START", first)
		if commitsItself || word.Listed("COMMIT END", first) {
			inTransaction = false
		}
		if pending != "" && !inTransaction {
			break
		}
		inTransaction = inTransaction || begins
	}
	return strings.ReplaceAll(pending, word.HoleMark, quoted)
}

// MayChange reports whether text for SQLite's or DuckDB's client may change the database.
func (d Dialect) MayChange(text string) bool {
	// The last three are the client's own commands, which end with their line, so any word may start a statement.
	const writes = `INSERT UPDATE DELETE INTO CREATE ALTER DROP TRUNCATE COPY VACUUM REINDEX ANALYZE CHECKPOINT
		IMPORT RESTORE READ`
	return slices.ContainsFunc(d.statements(text), func(words []string) bool {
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

// table returns the name in TABLE [IF [NOT] EXISTS] NAME, or "".
func table(words []string) string {
	i := slices.IndexFunc(words, func(w string) bool { return !word.Listed("TABLE IF NOT EXISTS", w) })
	if i < 0 || words[0] != "TABLE" {
		return ""
	}
	return words[i]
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
		return followedByOther(words[:min(2, len(words))], "DROP", rebuilt)
	case "ALTER":
		return followedByOther(words, "DROP", "CONSTRAINT INDEX KEY PRIMARY FOREIGN DEFAULT NOT CHECK IDENTITY EXPRESSION")
	case "EXPLAIN":
		return followedByOther(words, "ANALYZE ANALYSE", "FALSE OFF 0") && deletesAll(words)
	case "DELETE", "WITH":
		return deletesAll(words)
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

// deletesAll reports whether any DELETE in a statement has neither a real condition nor a limit.
func deletesAll(words []string) bool {
	for start, w := range words {
		if w != "DELETE" {
			continue
		}
		clauses := words[start+1:]
		if end := slices.IndexFunc(clauses, func(w string) bool { return w == "RETURNING" || w == "DELETE" }); end >= 0 {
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

// DestructiveMongo returns a call in mongosh code that destroys data, or "".
func DestructiveMongo(code string) string {
	var bare strings.Builder
	for code != "" {
		switch c := code[:1]; {
		case c == "'" || c == `"`:
			code = afterString(code, true)
			bare.WriteString(quoted)
		case strings.HasPrefix(code, "//"):
			_, code, _ = strings.Cut(code, "\n")
		default:
			bare.WriteString(strings.TrimSpace(c))
			code = code[1:]
		}
	}
	const calls = "dropDatabase( .drop( deleteMany({}) deleteMany() .remove({}) {dropDatabase:"
	for call := range strings.FieldsSeq(calls) {
		if strings.Contains(bare.String(), call) {
			return strings.Trim(call, ".({:")
		}
	}
	return ""
}
