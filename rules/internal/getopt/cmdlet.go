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

// isParameter tells a cmdlet's parameter from an operand such as -1 or --all.
func isParameter(text string) bool {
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
