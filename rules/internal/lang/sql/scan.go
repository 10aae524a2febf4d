package sql

import (
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/word"
)

// quoted stands for a string or a quoted name.
const quoted = "…"

// A statement is words in upper case.
type statement struct {
	words []string
	// names holds the same words as they are written, and what stands between the quotes of each quoted one.
	names []string
	// qualifiers are the positions of the words that a dot follows.
	qualifiers []int
	// compared are the positions of the words that an equals sign follows.
	compared []int
	// subclauses are the positions of each WHERE and LIMIT that belongs to a SELECT in brackets.
	subclauses []int
	// selects says of each open bracket whether it holds a SELECT.
	selects   []bool
	offset    int
	isCommand bool // it is one of the client's own, such as \i or .read
}

// ownWords returns the words, with none that makes a subquery's condition look like the statement's.
func (st statement) ownWords() []string {
	words := slices.Clone(st.words)
	for _, i := range st.subclauses {
		words[i] = quoted
	}
	return words
}

type scanner struct {
	dialect Dialect
	rest    string
	length  int
	done    []statement
	statement
	block string // the tag that ends the body of the DO statement that is being read
}

// statements splits text into its statements.
func (d Dialect) statements(text string) []statement {
	s := scanner{dialect: d, rest: text, length: len(text)}
	for s.rest != "" {
		if len(s.words) == 0 {
			s.offset = s.length - len(s.rest)
		}
		if length := wordLength(s.rest); length > 0 {
			s.readWord(length)
		} else {
			s.readPunctuation()
		}
	}
	s.endStatement()
	return s.done
}

func wordLength(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) ||
			string(r) == word.HoleMark
	}))
}

func (s *scanner) endStatement() {
	if len(s.words) > 0 {
		s.done, s.statement = append(s.done, s.statement), statement{}
	}
}

func (s *scanner) add(w, name string) { s.words, s.names = append(s.words, w), append(s.names, name) }

func (s *scanner) readString(backslashes bool) {
	rest := afterString(s.rest, backslashes)
	text := strings.Trim(s.rest[:len(s.rest)-len(rest)], s.rest[:1])
	if s.rest = rest; !s.executesDrop(text) {
		s.add(quoted, text)
		return
	}
	s.statement = statement{offset: s.offset}
	for field := range strings.FieldsSeq(text + " " + word.HoleMark) {
		s.add(strings.ToUpper(field), field)
	}
}

// executesDrop reports whether a string starts a DROP or a TRUNCATE that a DO block puts together and runs.
func (s *scanner) executesDrop(text string) bool {
	isRun := s.block != "" && (slices.Equal(s.words, []string{"EXECUTE"}) ||
		slices.Equal(s.words, []string{"EXECUTE", "FORMAT"}))
	verb, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	return isRun && word.Listed("DROP TRUNCATE", strings.ToUpper(verb))
}

// readCommand reads one of the client's own commands, which ends with its line.
func (s *scanner) readCommand() {
	line, rest, _ := strings.Cut(s.rest, "\n")
	if line, _, hasMore := strings.Cut(line, ";"); hasMore && s.dialect&HashComments != 0 {
		rest = s.rest[len(line):]
	}
	line, _, _ = strings.Cut(line, ";")
	for field := range strings.FieldsSeq(line) {
		s.add(strings.ToUpper(field), strings.Trim(field, "'\"`"))
	}
	s.isCommand, s.rest = true, rest
	s.endStatement()
}

func (s *scanner) skipPast(end string) { _, s.rest, _ = strings.Cut(s.rest, end) }

func (s *scanner) readWord(length int) {
	name := s.rest[:length]
	w := strings.ToUpper(name)
	if len(s.words) == 0 && s.dialect&HashComments != 0 && word.Listed("SOURCE USE", w) {
		s.readCommand()
		return
	}
	switch s.rest = s.rest[length:]; {
	case w == "E" && strings.HasPrefix(s.rest, "'") && s.dialect&DollarQuotes != 0:
		s.readString(true)
	case s.block != "" && word.Listed("BEGIN THEN ELSE LOOP END", w):
		s.endStatement()
	default:
		if last := len(s.selects) - 1; last >= 0 && w == "SELECT" {
			s.selects[last] = true
		} else if last >= 0 && s.selects[last] && (w == "WHERE" || w == "LIMIT") {
			s.subclauses = append(s.subclauses, len(s.words))
		}
		s.add(w, name)
	}
}

func (s *scanner) readPunctuation() {
	switch c := s.rest[0]; {
	case s.atLineComment():
		s.skipPast("\n")
	case len(s.words) == 0 && (c == '\\' || c == '.'):
		s.readCommand()
	case c == '(':
		s.selects, s.rest = append(s.selects, false), s.rest[1:]
	case c == ')':
		s.selects, s.rest = s.selects[:max(0, len(s.selects)-1)], s.rest[1:]
	case c == '=':
		s.compared, s.rest = append(s.compared, len(s.words)-1), s.rest[1:]
	case c == '.':
		s.qualifiers, s.rest = append(s.qualifiers, len(s.words)-1), s.rest[1:]
	case strings.HasPrefix(s.rest, "/*!") && s.dialect&HashComments != 0:
		s.rest = strings.TrimLeft(s.rest[len("/*!"):], "0123456789") // the server runs such a comment
	case strings.HasPrefix(s.rest, "/*"):
		s.skipPast("*/")
	case c == '\'' || c == '"' || c == '`':
		s.readString(c != '`' && s.dialect&Backslashes != 0)
	case c == '$' && strings.HasPrefix(s.rest[1+wordLength(s.rest[1:]):], "$"):
		s.readTag(s.rest[:2+wordLength(s.rest[1:])])
	case c == ';':
		if n := len(s.words); n > 2 && s.words[0] == "COPY" && s.words[n-1] == "STDIN" {
			s.skipPast("\n\\.") // rows, as a dump has them
			s.endStatement()
			return
		}
		s.endStatement()
		s.rest = s.rest[1:]
	case strings.EqualFold(s.rest[:min(4, len(s.rest))], "\nGO\n"), strings.HasPrefix(s.rest, `\g`):
		s.endStatement() // the client sends what it has
		s.rest = s.rest[1+wordLength(s.rest[1:]):]
	default:
		s.rest = s.rest[1:]
	}
}

func (s *scanner) atLineComment() bool {
	hashes := s.dialect&HashComments != 0
	switch s.rest[0] {
	case '-':
		after, isComment := strings.CutPrefix(s.rest, "--")
		return isComment && (!hashes || after == "" || after[0] <= ' ')
	case '#':
		return hashes || len(s.words) == 0
	}
	return false
}

func (s *scanner) readTag(tag string) {
	switch s.rest = s.rest[len(tag):]; {
	case s.dialect&DollarQuotes == 0, tag == s.block:
		s.endStatement() // where it quotes nothing, it is the usual DELIMITER
		s.block = ""
	case s.block == "" && len(s.words) > 0 && s.words[0] == "DO":
		s.block, s.statement = tag, statement{} // unlike a function's body, this one runs now
	default:
		s.skipPast(tag)
		s.add(quoted, "")
	}
}

// afterString returns what follows the string that text starts with.
func afterString(text string, backslashes bool) string {
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return text[i+1:]
		}
		if backslashes && text[i] == '\\' {
			i++
		}
	}
	return ""
}
