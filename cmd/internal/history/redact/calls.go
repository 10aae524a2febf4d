package redact

import (
	_ "embed"
	"slices"
	"strings"
)

// programs is made from the tool descriptions, so that hook-recorder knows them without linking them.
// A line holds, between tabs: a name, its Tool.Secrets, the letters of its other options that take
// a value, and "wraps" if its first operand starts another command.
//
//go:generate go test ../../../../rules/internal/tool -run TestSecretsTable -update-secrets
//go:embed programs.tsv
var programs string

// lookUp returns the rest of a program's line. The lines are sorted, so it bisects the text as it is.
func lookUp(name string) (string, bool) {
	for table := programs; table != ""; {
		start := strings.LastIndexByte(table[:len(table)/2], '\n') + 1
		line, after, _ := strings.Cut(table[start:], "\n")
		switch first, rest, _ := strings.Cut(line, "\t"); {
		case first == name:
			return strings.TrimSpace(rest), true
		case first < name:
			table = after
		default:
			table = table[:start]
		}
	}
	return "", false
}

// A call is a program whose arguments are being read. Text does not tell a program from
// an argument of the same name, so several calls can be open at once.
type call struct {
	secrets, valueLetters string
	wraps                 bool
	// verb has yet to come before the options are secret.
	verb string
	// printsFrom is where the arguments of an echo start.
	printsFrom int
	// quote is open in its arguments, so a separator does not end it.
	quote string
}

// program opens a call if the word names a program that takes a secret or prints its arguments.
func (s *scanner) program(word string) {
	const mostCalls = 8
	name := strings.TrimSuffix(word[strings.LastIndexAny(word, "/=[")+1:], ".exe")
	if namesHost := listed("-h --host --name ssh", s.previous) || strings.Contains(word, "://"); namesHost {
		return
	}
	var c call
	if name == "echo" || name == "printf" || name == "yes" {
		c.printsFrom = s.at
	} else if line, found := lookUp(name); found {
		fields := strings.Split(line, "\t")
		c = call{secrets: fields[0], valueLetters: fields[1], wraps: fields[2] == "wraps"}
		if first, _, _ := strings.Cut(c.secrets, " "); first == "<" {
			s.readsSecret()
		} else if !strings.ContainsAny(first, "-=") {
			c.verb = first
		}
	} else {
		return
	}
	if !slices.Contains(s.calls, c) {
		s.calls = append(s.calls[max(0, len(s.calls)+1-mostCalls):], c)
	}
}

// option hides the secret that a word gives to one of the open calls.
func (s *scanner) option(word string, start int) bool {
	s.calls = slices.DeleteFunc(s.calls, func(c call) bool {
		return c.wraps && word[0] != '-' && !c.awaitsValue(s.previous)
	})
	for i := range slices.Backward(s.calls) {
		c := &s.calls[i]
		if c.verb == word {
			c.verb = ""
		} else if c.verb == "" && c.secrets != "" && s.optionOf(c, word, start) {
			return true
		}
	}
	return false
}

func (c *call) awaitsValue(option string) bool {
	return strings.HasPrefix(option, "-") && strings.Contains(c.valueLetters, option[len(option)-1:])
}

func (s *scanner) optionOf(c *call, word string, start int) bool {
	if name, _, _ := strings.Cut(word, "="); s.secretOption(c, name, start+len(name)) {
		return true
	}
	if word[0] != '-' {
		return false
	}
	const longestCluster = 12
	for i := 1; i < min(len(word), longestCluster) && word[i] != '-'; i++ {
		if s.secretOption(c, "-"+word[i:i+1], start+i+1) {
			return true
		}
		if strings.Contains(c.valueLetters, word[i:i+1]) {
			break
		}
	}
	return false
}

// secretOption hides the secret of an option whose name ends at end, if it has one.
func (s *scanner) secretOption(c *call, name string, end int) bool {
	switch {
	case name == "" || !strings.Contains(c.secrets, name):
		return false
	case isPortMapping(s.text[end:]):
		return false // the program's name was that of a container
	case listed(c.secrets, name+"="):
		s.at = end
		s.hideArgument()
	case listed(c.secrets, name+"=?"):
		s.at = end
		s.hide(s.value())
	case name[0] == '-' && listed(c.secrets, name):
		s.readsSecret()
	default:
		return false
	}
	return true
}

func isPortMapping(text string) bool {
	text = strings.TrimPrefix(text, " ")
	value := text[:lengthBefore(text, delimiters)]
	return strings.Contains(value, ":") && strings.Trim(value, "0123456789.:") == ""
}

// hideArgument hides an option's value, also in a list such as ["-p", "X"].
func (s *scanner) hideArgument() {
	if quote := quoteAt(s.rest()); quote != "" {
		s.skipAny(quote+",", quote+" ")
	}
	s.hideValue()
}

func (s *scanner) noteQuote(quote string, at int) {
	// Any other quote closes one that the whole call stands in, or is an apostrophe.
	opens := at > 0 && strings.IndexByte(" \t=,($", s.text[at-1]) >= 0 ||
		len(s.previous) == len("-e") && s.previous[0] == '-' && strings.HasSuffix(s.text[:at], s.previous)
	for i := range s.calls {
		if c := &s.calls[i]; c.quote == quote {
			c.quote = ""
		} else if c.quote == "" && opens {
			c.quote = quote
		}
	}
}

// endCalls takes note of a separator or a pipe.
func (s *scanner) endCalls(at int, isPipe bool) {
	ends := func(c call) bool { return c.quote == "" }
	if isPipe {
		s.input = span{}
		if i := slices.IndexFunc(s.calls, func(c call) bool { return ends(c) && c.printsFrom > 0 }); i >= 0 {
			s.input = span{s.calls[i].printsFrom, at}
		}
	}
	if s.calls = slices.DeleteFunc(s.calls, ends); len(s.calls) == 0 {
		s.inputIsSecret = false
	}
}
