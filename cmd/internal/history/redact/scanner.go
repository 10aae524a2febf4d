package redact

import "strings"

const delimiters = " \t\r\n'\"`;&|<>(),{}\\"

// A scanner reads a text once, word by word, and notes where its secrets are.
type scanner struct {
	text    string
	at      int
	secrets []span

	previous string // the word before this one
	urlEnd   int    // how far the text has been searched for a URL's credentials
	// sqlLead is the word that a password follows in the SQL statement being read.
	sqlLead string

	calls []call
	// input is the literal text that the command being read gets on its standard input.
	input span
	// inputIsSecret means that this command reads a secret there.
	inputIsSecret bool
}

func (s *scanner) rest() string { return s.text[s.at:] }

func (s *scanner) hide(secret span) {
	if secret.start < secret.end {
		s.secrets = append(s.secrets, secret)
	}
}

func (s *scanner) skip(set string) { s.at = len(s.text) - len(strings.TrimLeft(s.rest(), set)) }

// skipAny passes the first of the prefixes that comes next, in either case.
func (s *scanner) skipAny(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if rest := s.rest(); len(rest) >= len(prefix) && strings.EqualFold(rest[:len(prefix)], prefix) {
			s.at += len(prefix)
			return true
		}
	}
	return false
}

func (s *scanner) scan() {
	for s.at < len(s.text) {
		start := s.at
		if s.at += lengthBefore(s.rest(), delimiters); s.at == start {
			s.delimiter()
			continue
		}
		word := s.text[start:s.at]
		s.url(word, start)
		s.tokens(word, start)
		if !s.option(word, start) && !s.assignment(word, start) && !s.introduction(word) {
			s.program(word)
		}
		s.previous = word
	}
}

func (s *scanner) delimiter() {
	start := s.at
	switch quote := quoteAt(s.rest()); {
	case quote != "":
		s.at += len(quote)
		s.noteQuote(quote, start)
	case s.skipAny("\\\n", "\\\r\n", `\\\n`, `\t`, `\r`, ">&", "&>"):
	case s.skipAny("||", ";", "&", "\n", `\n`):
		s.endCalls(start, false)
	case s.skipAny("|"):
		s.endCalls(start, true)
	case s.skipAny("<<<"):
		s.skip(" \t")
		s.hereString()
	case s.skipAny("<<"):
		s.hereDocument()
	default:
		s.at++
	}
}

// lengthBefore returns how much of text comes before any of a set of characters.
func lengthBefore(text, set string) int {
	if i := strings.IndexAny(text, set); i >= 0 {
		return i
	}
	return len(text)
}

// listed reports whether a word is one of those that spaces separate in list.
func listed(list, word string) bool {
	for entry := range strings.SplitSeq(list, " ") {
		if entry == word {
			return true
		}
	}
	return false
}
