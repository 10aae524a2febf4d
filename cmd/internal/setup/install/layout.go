package install

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tailscale/hujson"

	"example.com/hookkit/cmd/internal/setup/handlers"
)

// A layout is how a file is written, so that what is added looks the same.
type layout struct {
	newline string // empty for a file on one line
	indent  string
}

func layoutOf(root *hujson.Value) layout {
	l := layout{"\n", "  "}
	if bytes.Contains(root.Pack(), []byte("\r\n")) {
		l.newline = "\r\n"
	}
	if object, ok := root.Value.(*hujson.Object); ok && len(object.Members) > 0 {
		before := string(object.Members[0].Name.BeforeExtra)
		if !strings.Contains(before, "\n") {
			return layout{}
		}
		line := before[strings.LastIndexByte(before, '\n')+1:]
		l.indent = strings.TrimSuffix(line, strings.TrimLeft(line, " \t"))
	}
	return l
}

func (l layout) lineAt(depth int) hujson.Extra {
	return hujson.Extra(l.newline + strings.Repeat(l.indent, depth))
}

// render writes a value as it would stand at a depth.
func render[T any](l layout, value T, depth int) hujson.Value {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if l.newline != "" {
		encoder.SetIndent(strings.Repeat(l.indent, depth), l.indent)
	}
	_ = encoder.Encode(value)
	node, _ := hujson.Parse(bytes.ReplaceAll(bytes.TrimSpace(text.Bytes()), []byte("\n"), []byte(l.newline)))
	return node
}

// member returns an object's member, which it adds, or puts in the place of a null, as empty.
func (l layout) member(parent *hujson.Value, name string, empty hujson.ValueTrimmed, depth int) *hujson.Value {
	object, _ := parent.Value.(*hujson.Object)
	for i := range object.Members {
		if value := &object.Members[i].Value; handlers.Decode[string](&object.Members[i].Name) == name {
			if value.Value.Kind() != empty.Kind() {
				value.Value = empty
			}
			return value
		}
	}
	added := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: l.lineAt(depth), Value: hujson.String(name)},
		Value: hujson.Value{Value: empty},
	}
	if l.newline != "" {
		added.Value.BeforeExtra = hujson.Extra(" ")
	}
	added.Name.BeforeExtra = handlers.KeepComments(object.AfterExtra, added.Name.BeforeExtra)
	if object.AfterExtra = handlers.TrailingSpace(object.AfterExtra); len(object.Members) == 0 {
		object.AfterExtra = l.lineAt(depth - 1)
	}
	object.Members = append(object.Members, added)
	return &object.Members[len(object.Members)-1].Value
}

// add appends to an array. One that is written on a single line stays so.
func add[T any](l layout, list *hujson.Value, item T, depth int) {
	array, _ := list.Value.(*hujson.Array)
	before, closing := l.lineAt(depth), array.AfterExtra
	if array.AfterExtra = handlers.TrailingSpace(closing); len(array.Elements) == 0 {
		array.AfterExtra = l.lineAt(depth - 1)
	} else if l.newline != "" && !bytes.Contains(array.Elements[0].BeforeExtra, []byte("\n")) {
		l, before = layout{}, hujson.Extra(" ")
	}
	node := render(l, item, depth)
	node.BeforeExtra = handlers.KeepComments(closing, before)
	array.Elements = append(array.Elements, node)
}
