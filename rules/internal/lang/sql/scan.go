package sql

import (
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/word"
)

// quoted stands for a string or a quoted name.
const quoted = "…"

type scanner struct {
	dialect Dialect
	rest    string
	done    [][]string
	words   []string
	block   string // the tag that ends the body of the DO statement that is being read
}

// statements splits text into its statements' words, in upper case.
func (d Dialect) statements(text string) [][]string {
	s := scanner{dialect: d, rest: text}
	for s.rest != "" {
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
		return r == '_' || r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || string(r) == word.HoleMark
	}))
}

func (s *scanner) endStatement() {
	if len(s.words) > 0 {
		s.done, s.words = append(s.done, s.words), nil
	}
}

func (s *scanner) skipPast(end string) { _, s.rest, _ = strings.Cut(s.rest, end) }

func (s *scanner) readWord(length int) {
	w := strings.ToUpper(s.rest[:length])
	switch s.rest = s.rest[length:]; {
	case w == "E" && strings.HasPrefix(s.rest, "'") && s.dialect&DollarQuotes != 0:
		s.words, s.rest = append(s.words, quoted), afterString(s.rest, true)
	case s.block != "" && word.Listed("BEGIN THEN ELSE LOOP END", w):
		s.endStatement()
	default:
		s.words = append(s.words, w)
	}
}

func (s *scanner) readPunctuation() {
	switch c := s.rest[0]; {
	case s.atLineComment():
		s.skipPast("\n")
	case strings.HasPrefix(s.rest, "/*!") && s.dialect&HashComments != 0:
		s.rest = strings.TrimLeft(s.rest[len("/*!"):], "0123456789") // the server runs such a comment
	case strings.HasPrefix(s.rest, "/*"):
		s.skipPast("*/")
	case c == '\'' || c == '"' || c == '`':
		s.words, s.rest = append(s.words, quoted), afterString(s.rest, c != '`' && s.dialect&Backslashes != 0)
	case c == '$' && strings.HasPrefix(s.rest[1+wordLength(s.rest[1:]):], "$"):
		s.readTag(s.rest[:2+wordLength(s.rest[1:])])
	case c == ';':
		s.endStatement()
		s.rest = s.rest[1:]
	case strings.EqualFold(s.rest[:min(4, len(s.rest))], "\nGO\n"), strings.HasPrefix(s.rest, `\g`):
		s.endStatement() // the client sends what it has
		s.rest = s.rest[1+wordLength(s.rest[1:]):]
	default:
		s.rest = s.rest[1:]
	}
}

// atLineComment also takes a client's own command, such as \copy or .mode, for one.
func (s *scanner) atLineComment() bool {
	hashes := s.dialect&HashComments != 0
	switch s.rest[0] {
	case '-':
		after, isComment := strings.CutPrefix(s.rest, "--")
		return isComment && (!hashes || after == "" || after[0] <= ' ')
	case '#':
		return hashes || len(s.words) == 0
	case '\\', '.':
		return len(s.words) == 0
	}
	return false
}

func (s *scanner) readTag(tag string) {
	switch s.rest = s.rest[len(tag):]; {
	case s.dialect&DollarQuotes == 0, tag == s.block:
		s.endStatement() // where it quotes nothing, it is the usual DELIMITER
		s.block = ""
	case s.block == "" && len(s.words) > 0 && s.words[0] == "DO":
		s.block, s.words = tag, nil // unlike a function's body, this one runs now
	default:
		s.skipPast(tag)
		s.words = append(s.words, quoted)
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
