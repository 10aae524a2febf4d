package redact

import "strings"

// readsSecret hides the standard input of the command being read, whether that was given before or comes later.
func (s *scanner) readsSecret() {
	words := scanner{text: s.text[:s.input.end], at: s.input.start}
	for words.skip(" \t"); words.rest() != ""; words.skip(" \t") {
		start := words.at
		value := words.value()
		text := s.text[value.start:value.end]
		if isEchoSyntax := listed(`-n -e -ne -en %s %s\n`, text); !isEchoSyntax {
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
		s.hide(span{start, start + lengthBefore(body, "\r\n")})
	}
}
