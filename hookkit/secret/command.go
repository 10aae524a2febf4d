package secret

import (
	"strings"

	"example.com/hookkit/hookkit/host/wordlist"
)

const delimiters = " \t\r\n'\"`;&|<>(),{}\\"

// inputOptions say that a secret comes on the standard input.
const inputOptions = "--password-stdin --passphrase-fd --with-token"

// A scanner finds the secrets that a command line gives to a program. It reads text, not shell,
// so it also finds a command in quotes, in JSON or in prose.
type scanner struct {
	cursor

	previous string // the word before this one
	// sqlLead is the word that a password follows in the SQL statement being read.
	sqlLead string

	calls []call
	// input is the literal text that the command being read gets on its standard input.
	input span
	// inputIsSecret means that this command reads a secret there.
	inputIsSecret bool
}

func (s *scanner) scan() {
	for s.at < len(s.text) {
		start := s.at
		if s.at += lengthBefore(s.rest(), delimiters); s.at == start {
			s.delimiter()
			continue
		}
		word := s.text[start:s.at]
		if !s.option(word, start) && !s.commonOption(word, start) && !s.sqlPassword(word) {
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

// commonOption knows the options that mean the same to many programs.
func (s *scanner) commonOption(word string, start int) bool {
	switch name, _, _ := strings.Cut(word, "="); {
	case name == "--from-literal":
		s.at = start + len(name)
		s.skip("= ")
		s.hideAssigned()
	case wordlist.Has(inputOptions, name):
		s.readsSecret()
	default:
		return false
	}
	return true
}

// sqlPassword hides X in PASSWORD 'X', PASSWORD('X'), PASSWORD FOR a = 'X' and IDENTIFIED WITH a BY
// 'X'.
func (s *scanner) sqlPassword(word string) bool {
	is := func(keyword string) bool { return strings.EqualFold(word, keyword) }
	switch {
	case is("identified"):
		s.sqlLead = "by"
	case is("for") && strings.EqualFold(s.previous, "password"):
		s.sqlLead = "="
	case is("password"), is(s.sqlLead):
		s.sqlLead = ""
		next := strings.TrimLeft(s.rest(), " (")
		quote := quoteAt(next)
		isString := quote != "" && len(next) < len(s.rest()) && (word != "password" || quote != `"`)
		isBareName := word == "BY" && quote == "" && !strings.HasPrefix(next, "PASSWORD ")
		if isString || isBareName {
			s.skip(" (")
			s.hideValue()
			return true
		}
	}
	return false
}

// readsSecret hides the standard input of the command being read, whether that was given before or
// comes later.
func (s *scanner) readsSecret() {
	words := cursor{text: s.text[:s.input.end], at: s.input.start}
	for words.skip(" \t"); words.rest() != ""; words.skip(" \t") {
		start := words.at
		value := words.value()
		text := s.text[value.start:value.end]
		if isEchoSyntax := wordlist.Has(`-n -e -ne -en %s %s\n`, text); !isEchoSyntax {
			s.hide(value)
		}
		words.at = max(words.at, start+1)
	}
	s.input, s.inputIsSecret = span{}, true
}

func (s *scanner) hereString() {
	if s.inputIsSecret {
		s.hide(s.value())
	}
}

// hereDocument hides the first line of a document, which is where a program reads its password.
func (s *scanner) hereDocument() {
	if !s.inputIsSecret {
		return
	}
	s.inputIsSecret = false
	const longestLine = 256
	_, body, _ := strings.Cut(s.rest()[:min(len(s.rest()), longestLine)], "\n")
	end := min(len(s.text), s.at+longestLine)
	if start := end - len(body); !isReference(body, "") {
		s.hide(span{start: start, end: start + lengthBefore(body, "\r\n")})
	}
}
