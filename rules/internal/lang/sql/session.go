package sql

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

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
