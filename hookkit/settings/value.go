package settings

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// A kind is a JSON type, named as messages name it.
type kind string

const (
	object  kind = "an object"
	array   kind = "an array"
	text    kind = "a string"
	number  kind = "a number"
	boolean kind = "true or false"
	null    kind = "null"
)

// A value is JSON that keeps its key order, its spelling and its place in the source.
type value struct {
	kind    kind
	offset  int
	literal hujson.Literal
	items   []*value
	names   []string
	members map[string]*value
}

func newValue(node hujson.Value) *value {
	v := &value{offset: node.StartOffset}
	switch node := node.Value.(type) {
	case *hujson.Object:
		v.kind = object
		for _, member := range node.Members {
			name, _ := member.Name.Value.(hujson.Literal)
			v.set(name.String(), newValue(member.Value))
		}
	case *hujson.Array:
		v.kind = array
		for _, element := range node.Elements {
			v.items = append(v.items, newValue(element))
		}
	case hujson.Literal:
		v.literal = node
		kinds := map[hujson.Kind]kind{'"': text, '0': number, 't': boolean, 'f': boolean, 'n': null}
		v.kind = kinds[node.Kind()]
	}
	return v
}

func (v *value) set(name string, member *value) {
	if v.members == nil {
		v.members = map[string]*value{}
	}
	if v.members[name] == nil {
		v.names = append(v.names, name)
	}
	v.members[name] = member
}

// text returns the member's string, or "".
func (v *value) text(name string) string {
	if member := v.members[name]; member != nil && member.kind == text {
		return member.literal.String()
	}
	return ""
}

// canonical is equal for values that differ only in key order and spelling.
func (v *value) canonical() string {
	var parts []string
	switch v.kind {
	case object:
		for _, name := range slices.Sorted(maps.Keys(v.members)) {
			parts = append(parts, strconv.Quote(name)+":"+v.members[name].canonical())
		}
		return "{" + strings.Join(parts, ",") + "}"
	case array:
		for _, item := range v.items {
			parts = append(parts, item.canonical())
		}
		return "[" + strings.Join(parts, ",") + "]"
	case text:
		return strconv.Quote(v.literal.String())
	case number:
		return strconv.FormatFloat(v.literal.Float(), 'g', -1, 64)
	default:
		return string(v.literal)
	}
}

// appendJSON writes the value indented; newline is a line break with the current indentation.
func (v *value) appendJSON(out []byte, newline string) []byte {
	if v.kind != object && v.kind != array {
		return append(out, v.literal...)
	}
	brackets, inner := "[]", newline+"  "
	if v.kind == object {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for _, item := range v.items {
		out = append(item.appendJSON(append(out, inner...), inner), ',')
	}
	for _, name := range v.names {
		out = append(append(append(out, inner...), hujson.String(name)...), ": "...)
		out = append(v.members[name].appendJSON(out, inner), ',')
	}
	out, filled := bytes.CutSuffix(out, []byte(","))
	if filled {
		out = append(out, newline...)
	}
	return append(out, brackets[1])
}
