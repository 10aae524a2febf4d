package sql

import (
	"strings"

	"example.com/hookkit/rules/internal/word"
)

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
