package policy

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tidwall/gjson"

	"example.com/hookkit/rules/internal/word"
)

// An Argument is a pattern for one value in a named tool's input.
type Argument struct {
	// Keys lead to the value through nested objects.
	Keys  []string
	Value string
}

func (r *reader) arguments(n *node, above []string) (list []Argument) {
	for _, entry := range r.table(n, "") {
		switch keys := append(slices.Clip(above), entry.key); entry.kind {
		case unstable.Table:
			list = append(list, r.arguments(entry, keys)...)
		case unstable.Bool, unstable.Integer:
			list = append(list, Argument{keys, entry.text})
		default:
			list = append(list, Argument{keys, r.string(entry)})
		}
	}
	return list
}

// SparesCall reports whether a call names the exception's tool and, if that lists arguments, has just those.
func (e *Exception) SparesCall(name, input string) bool {
	return e.MatchesCall(name, input) && (e.Input == nil || e.lists(nil, gjson.Parse(input)))
}

// MatchesCall reports whether a call names the pattern's tool, and has its arguments among others.
func (p *Pattern) MatchesCall(name, input string) bool {
	if p.Tool == "" || name == "" || !word.MatchText(p.Tool, name) {
		return false
	}
	return !slices.ContainsFunc(p.Input, func(a Argument) bool { return !a.isIn(gjson.Parse(input)) })
}

// isIn takes a list for each of its items.
func (a Argument) isIn(value gjson.Result) bool {
	switch {
	case len(a.Keys) == 0 && a.Value == "*":
		return value.Exists()
	case value.IsArray():
		return slices.ContainsFunc(value.Array(), a.isIn)
	case len(a.Keys) > 0:
		return Argument{a.Keys[1:], a.Value}.isIn(value.Get(gjson.Escape(a.Keys[0])))
	}
	return value.Exists() && word.MatchText(a.Value, value.String())
}

// lists reports whether all that a value holds fits one of the exception's arguments.
func (e *Exception) lists(keys []string, value gjson.Result) bool {
	i := slices.IndexFunc(e.Input, func(a Argument) bool { return slices.Equal(a.Keys, keys) })
	switch {
	case i >= 0 && e.Input[i].Value == "*":
		return true
	case !value.IsArray() && !value.IsObject():
		return i >= 0 && fitsStrictly(e.Input[i].Value, word.Literal(value.String()))
	}
	all := true
	value.ForEach(func(key, item gjson.Result) bool {
		if value.IsArray() {
			all = e.lists(keys, item)
		} else {
			all = e.lists(append(slices.Clip(keys), key.Str), item)
		}
		return all
	})
	return all
}

func checkCall(example string) string {
	if _, input, hasInput := strings.Cut(example, " {"); hasInput && !gjson.Valid("{"+input) {
		return `is not a tool's name and its input as JSON, such as 'mcp__tracker__delete_issue {"key": "SHOP-1"}'`
	}
	return checkNotEmpty(example)
}
