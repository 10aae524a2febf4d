package getopt

import "strings"

// slashed reads the options of a Windows program. They may be joined, as in /s/q, and Git Bash doubles their slash.
// Since a path can start with a slash too, a word is an operand unless the grammar lists every option in it.
func (p *parser[W]) slashed() Args[W] {
	for len(p.rest) > 0 {
		word := p.rest[0]
		p.rest = p.rest[1:]
		if !p.switches(word) {
			p.args.Operands = append(p.args.Operands, word)
		}
	}
	return p.finish()
}

func (p *parser[W]) switches(word W) bool {
	text := word.Value()
	if len(text) < 2 || text[0] != '/' && text[0] != '-' {
		return false
	}
	var options []Option[W]
	values := 0
	for rest := strings.TrimPrefix(text[1:], "/"); rest != ""; {
		end := strings.IndexAny(rest+"/", "/:")
		name := "-" + strings.ToLower(rest[:end])
		found := p.grammar.find(name)
		if !found.listed {
			return false
		}
		option := optionOf[W](found, name)
		rest, values = rest[end:], found.values
		if strings.HasPrefix(rest, ":") {
			option.Value, option.HasValue = word.Tail(len(text)-len(rest)+1), true
			rest, values = "", 0
		}
		options, rest = append(options, option), strings.TrimPrefix(rest, "/")
	}
	if len(options) == 0 {
		return false
	}
	p.args.Options = append(p.args.Options, options[:len(options)-1]...)
	p.add(options[len(options)-1], values)
	return true
}
