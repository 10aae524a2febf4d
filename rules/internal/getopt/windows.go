package getopt

import (
	"slices"
	"strings"
)

// commonParameters are those of every cmdlet. The ones that set a variable are not understood.
var commonParameters = Grammar{
	Options: `-Verbose|-vb -Debug|-db -ErrorAction|-ea= -WarningAction|-wa= -InformationAction|-infa=
		-ProgressAction|-proga= -OutBuffer|-ob= -Confirm|-cf`,
	Opaque: [2]string{`-ErrorVariable|-ev= -WarningVariable|-wv= -InformationVariable|-iv= -OutVariable|-ov=
		-PipelineVariable|-pv=`},
}

// IsParameter tells a cmdlet's parameter from an operand such as -1 or --all.
func IsParameter(text string) bool {
	return text == "--" || len(text) > 1 && text[0] == '-' && strings.IndexByte("-.0123456789", text[1]) < 0
}

// parameter reads -Name, -Name value and -Name:value.
func (p *parser[W]) parameter(word W) {
	name, value, attached := strings.Cut(word.Value(), ":")
	found := p.grammar.findParameter(name)
	option := optionOf[W](found, name)
	switch {
	case !attached && !found.listed && p.takesNext():
		found.values = 1
	case !attached:
	case value == "" && len(p.rest) > 0:
		option.Value, option.HasValue, p.rest, found.values = p.rest[0], true, p.rest[1:], 0
	default:
		option.Value, option.HasValue, found.values = word.Tail(len(name)+1), true, 0
	}
	if option.Flag && option.HasValue {
		setting := strings.ToLower(option.Value.Value())
		option.negated = setting == "false" || setting == "0" || setting == ""
		option.HasValue = !option.negated && setting != "true"
	}
	p.add(option, found.values)
}

// findParameter prefers a whole name to a prefix, and then the cmdlet's own parameters to the common ones.
func (g *Grammar) findParameter(name string) entry {
	var prefixed [2][]entry
	for i, layer := range [...]*Grammar{g, &commonParameters} {
		for j, list := range [...]string{layer.Options, layer.Opaque[0], layer.Opaque[1]} {
			for field := range strings.FieldsSeq(list) {
				found := parseEntry(field)
				found.understood = j == 0
				if whole, prefix := found.isSpelled(name); whole {
					return found
				} else if prefix {
					prefixed[i] = append(prefixed[i], found)
				}
			}
		}
	}
	if matches := slices.Concat(prefixed[0], prefixed[1]); len(prefixed[0]) == 1 || len(matches) == 1 {
		return matches[0]
	}
	return entry{names: name}
}

func (e entry) isSpelled(name string) (whole, prefix bool) {
	for own := range strings.SplitSeq(e.names, "|") {
		if len(own) >= len(name) && strings.EqualFold(own[:len(name)], name) {
			whole, prefix = whole || len(own) == len(name), true
		}
	}
	return whole, prefix
}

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
