package db

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// destructiveSQL returns the first words of a statement that destroys data, or "".
func destructiveSQL(sql string) string {
	found, pending, inTransaction := "", "", false
	temporary := map[string]bool{}
	for _, words := range statements(sql) {
		switch first, last := words[0], words[len(words)-1]; {
		case first == "CREATE" && len(words) > 3 && word.Listed("TEMP TEMPORARY", words[1]):
			temporary[table(words[2:])] = true
		case first == "DROP" && len(words) > 2 && table(words[1:]) == last && temporary[last] && last != "…":
		case first == "BEGIN" && len(words) <= 2, first == "START":
			inTransaction = true
		case first == "ROLLBACK" && len(words) == 1 && inTransaction:
			pending, inTransaction = "", false
		case first == "COMMIT":
			found, inTransaction = cmp.Or(found, pending), false
		case destroys(words):
			pending = cmp.Or(pending, strings.Join(words[:min(3, len(words))], " "))
			// MySQL commits by itself before anything but a DELETE.
			if !inTransaction || first != "DELETE" {
				found = cmp.Or(found, pending)
			}
		}
	}
	return strings.ReplaceAll(cmp.Or(found, pending), word.HoleMark, "…")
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
	for len(words) > 1 && word.Listed("BEGIN DO THEN LOOP ANALYZE", words[0]) || len(words) > 1 && words[0] == "EXPLAIN" && words[1] == "ANALYZE" {
		words = words[1:]
	}
	switch words[0] {
	case "TRUNCATE":
		return true
	case "DROP":
		// These hold no rows, and a migration can make them again.
		const rebuilt = "INDEX VIEW MATERIALIZED TRIGGER FUNCTION PROCEDURE POLICY RULE TEMPORARY TEMP PREPARE"
		return len(words) > 1 && !word.Listed(rebuilt, words[1])
	case "ALTER":
		i := slices.Index(words, "DROP")
		return i > 0 && i+1 < len(words) && !word.Listed("CONSTRAINT INDEX KEY PRIMARY FOREIGN DEFAULT NOT CHECK IDENTITY EXPRESSION", words[i+1])
	case "DELETE", "WITH":
		start := slices.Index(words, "DELETE")
		if start < 0 {
			return false
		}
		where := slices.Index(words[start:], "WHERE")
		return where < 0 && !slices.Contains(words, "LIMIT") || where > 0 && word.Listed("1 11 TRUE", strings.Join(words[start+where+1:], ""))
	}
	return false
}

// statements splits SQL into its statements' words, in upper case, without comments and strings.
func statements(sql string) [][]string {
	var all [][]string
	var words []string
	end := func() {
		if len(words) > 0 {
			all, words = append(all, words), nil
		}
	}
	for sql != "" {
		length := strings.IndexFunc(sql, func(r rune) bool {
			return r != 0 && r < '0' || r > '9' && r < 'A' || strings.ContainsRune("[\\]^`{|}~", r)
		})
		if length < 0 {
			length = len(sql)
		}
		if length > 0 {
			words, sql = append(words, strings.ToUpper(sql[:length])), sql[length:]
			continue
		}
		switch c := sql[:1]; {
		case strings.HasPrefix(sql, "--"), c == "#" && len(words) == 0:
			_, sql, _ = strings.Cut(sql, "\n")
		case (c == `\` || c == ".") && len(words) == 0:
			_, sql, _ = strings.Cut(sql, "\n") // the client's own command
		case strings.HasPrefix(sql, "/*"):
			_, sql, _ = strings.Cut(sql, "*/")
		case strings.HasPrefix(sql, "$$") && len(words) > 0 && words[0] == "CREATE":
			_, sql, _ = strings.Cut(sql[2:], "$$") // a function's body is not run now
		case c == "'" || c == `"` || c == "`":
			_, sql, _ = strings.Cut(sql[1:], c)
			words = append(words, "…")
		case c == ";":
			end()
			fallthrough
		default:
			sql = sql[1:]
		}
	}
	end()
	return all
}

// destructiveMongo returns a call in mongosh code that destroys data, or "".
func destructiveMongo(code string) string {
	var bare strings.Builder
	for code != "" {
		switch c := code[:1]; {
		case c == "'" || c == `"`:
			_, code, _ = strings.Cut(code[1:], c)
			bare.WriteString("…")
		case strings.HasPrefix(code, "//"):
			_, code, _ = strings.Cut(code, "\n")
		default:
			bare.WriteString(strings.TrimSpace(c))
			code = code[1:]
		}
	}
	for _, call := range []string{"dropDatabase(", ".drop(", "deleteMany({})", "deleteMany()", ".remove({})", "{dropDatabase:"} {
		if strings.Contains(bare.String(), call) {
			return strings.Trim(call, ".({:")
		}
	}
	return ""
}
