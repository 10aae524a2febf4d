package getopt

import "strings"

// A Grammar describes a tool's options.
//
// Its lists hold entries that are separated by white space. One entry joins an
// option's names with "|" and ends in what it takes:
//
//	-f|--force     nothing
//	-o|--output=   a value, attached or in the next word
//	--color=?      a value only when it is attached
//	--arg==        two values; the second is kept
//
// They are searched as text, so a table of them costs a hook nothing at start-up.
type Grammar struct {
	// Options lists the options that are understood, and Opaque those of which only the syntax is.
	Options string
	Opaque  [2]string
	Syntax  Syntax
	// More is searched for an option that this grammar lacks.
	More *Grammar
}

// A Syntax is a set of habits that a tool has in reading its options.
type Syntax uint8

// The habits.
const (
	InOrder     Syntax = 1 << iota // the first operand ends the options, as for a wrapper
	Abbreviated                    // a unique prefix of a long option will do
	SingleDash                     // -name is one option, not a cluster
	Numeric                        // -20 is an option
	Cmdlet                         // PowerShell's -Name:value, in any case or cut short, and its common parameters
	Slashed                        // /Name and /name:value are options, which the grammar spells -name
)

// An entry is one option of a grammar, or stands in for one that is not listed.
type entry struct {
	names              string
	values             int
	optional           bool
	listed, understood bool
}

func (e entry) takesValue() bool { return e.values > 0 || e.optional }

func parseEntry(field string) entry {
	names := strings.TrimRight(field, "=?")
	if takes := field[len(names):]; takes != "=?" {
		return entry{names: names, values: strings.Count(takes, "="), listed: true}
	}
	return entry{names: names, optional: true, listed: true}
}

func hasName(names, name string) bool {
	for names != "" {
		var first string
		if first, names, _ = strings.Cut(names, "|"); first == name {
			return true
		}
	}
	return false
}

// Lists reports whether the grammar has an option of this name.
func (g *Grammar) Lists(name string) bool { return g.find(g.spelling(name)).listed }

func (g *Grammar) find(name string) entry {
	for layer := g; layer != nil; layer = layer.More {
		if found, ok := search(layer.Options, name); ok {
			found.understood = true
			return found
		}
		for _, list := range layer.Opaque {
			if found, ok := search(list, name); ok {
				return found
			}
		}
	}
	isNumber := g.Syntax&Numeric != 0 && strings.Trim(name, "-0123456789") == ""
	return entry{names: name, listed: isNumber, understood: isNumber}
}

// search looks only at the entries in which the name's text occurs.
func search(list, name string) (entry, bool) {
	for {
		i := strings.Index(list, name)
		if i < 0 {
			return entry{}, false
		}
		start, end := i, i
		for start > 0 && list[start-1] > ' ' {
			start--
		}
		for end < len(list) && list[end] > ' ' {
			end++
		}
		if found := parseEntry(list[start:end]); hasName(found.names, name) {
			return found, true
		}
		list = list[end:]
	}
}

func (g *Grammar) findLong(name string) entry {
	found := g.find(g.spelling(name))
	if found.listed || g.Syntax&Abbreviated == 0 || len(name) <= len("--") {
		return found
	}
	var matches []entry
	for layer := g; layer != nil; layer = layer.More {
		for _, list := range [...]string{layer.Options, layer.Opaque[0], layer.Opaque[1]} {
			for field := range strings.FieldsSeq(list) {
				fits := strings.HasPrefix(field, name) || strings.Contains(field, "|"+name)
				if match := parseEntry(field); fits && (matches == nil || matches[0] != match) {
					matches = append(matches, match)
				}
			}
		}
	}
	if len(matches) == 1 {
		return matches[0]
	}
	return found
}

// spelling drops the second dash for a tool that treats -name and --name alike.
func (g *Grammar) spelling(name string) string {
	if g.Syntax&SingleDash != 0 && strings.HasPrefix(name, "--") {
		return name[1:]
	}
	return name
}
