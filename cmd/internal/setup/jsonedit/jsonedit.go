// Package jsonedit changes JSON that a person keeps, and leaves its comments and layout as they
// are.
package jsonedit

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"example.com/hookkit/hookkit/userfile"
)

// ByteOrderMark starts a file that some Windows editors have saved.
const ByteOrderMark = "\uFEFF"

// Parse reads a file's content. With an error, the value is an empty object.
func Parse(data []byte) (*hujson.Value, error) {
	// The parser wants a comment on the last line to be ended.
	root, err := hujson.Parse(append(bytes.Clone(userfile.UTF8(data)), '\n'))
	if err != nil {
		return &hujson.Value{Value: &hujson.Object{}}, err
	}
	root.AfterExtra = root.AfterExtra[:len(root.AfterExtra)-1]
	return &root, nil
}

// Edit applies a change to UTF-8 content, and keeps all other bytes. Blank content is an empty
// object.
func Edit(data []byte, change func(root *hujson.Value)) ([]byte, error) {
	text, hadMark := bytes.CutPrefix(data, []byte(ByteOrderMark))
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	root, err := Parse(text)
	if err != nil {
		return nil, err
	}
	if change(root); hadMark {
		return append([]byte(ByteOrderMark), root.Pack()...), nil
	}
	return root.Pack(), nil
}

// Decode reads a part of a file, as far as its types fit.
func Decode[T any](node *hujson.Value) T {
	var decoded T
	if node != nil && node.Value != nil {
		strict := node.Clone()
		strict.Standardize()
		_ = json.Unmarshal(strict.Pack(), &decoded)
	}
	return decoded
}

// Items returns those of an array.
func Items(list *hujson.Value) (nodes []*hujson.Value) {
	if list == nil {
		return nil
	}
	if array, isArray := list.Value.(*hujson.Array); isArray {
		for i := range array.Elements {
			nodes = append(nodes, &array.Elements[i])
		}
	}
	return nodes
}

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

// render writes JSON as it would stand at a depth.
func (l layout) render(value []byte, depth int) hujson.ValueTrimmed {
	var text bytes.Buffer
	if l.newline == "" {
		_ = json.Compact(&text, value)
	} else {
		_ = json.Indent(&text, value, strings.Repeat(l.indent, depth), l.indent)
	}
	node, _ := hujson.Parse(bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte(l.newline)))
	return node.Value
}

// Compact returns JSON that leaves & and > readable, since a person reviews the commands.
func Compact[T any](value T) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes())
}

// Same reports whether two values differ at most in layout, and in the order of their keys.
func Same(a, b *hujson.Value) bool { return reflect.DeepEqual(Decode[any](a), Decode[any](b)) }

// Replace puts JSON in the place of a node at a depth, unless it means the same.
func Replace(root, node *hujson.Value, value []byte, depth int) {
	if fresh := layoutOf(root).render(value, depth); !Same(node, &hujson.Value{Value: fresh}) {
		node.Value = fresh
	}
}

// Overlay adds a JSON object to a file: objects merge, arrays gain the items that they lack, and
// other values are replaced.
func Overlay(root *hujson.Value, addition []byte) {
	added, _ := Parse(addition)
	layoutOf(root).overlay(root, added, 0)
}

func (l layout) overlay(node, added *hujson.Value, depth int) {
	object, isObject := node.Value.(*hujson.Object)
	array, isArray := node.Value.(*hujson.Array)
	switch kind := added.Value.Kind(); {
	case isObject && kind == '{':
		for _, member := range added.Value.(*hujson.Object).Members {
			l.overlay(l.member(object, Decode[string](&member.Name), depth+1), &member.Value, depth+1)
		}
	case isArray && kind == '[':
		for _, item := range Items(added) {
			if !holds(node, item) {
				l.push(array, item.Pack(), depth+1)
			}
		}
	default:
		node.Value = l.render(added.Pack(), depth)
	}
}

func holds(list, item *hujson.Value) bool {
	return slices.ContainsFunc(Items(list), func(other *hujson.Value) bool {
		return Same(other, item)
	})
}

// member returns an object's member, which it adds as null if need be.
func (l layout) member(object *hujson.Object, name string, depth int) *hujson.Value {
	for i := range object.Members {
		if Decode[string](&object.Members[i].Name) == name {
			return &object.Members[i].Value
		}
	}
	var added hujson.ObjectMember
	added.Name.Value, added.Value.Value = hujson.String(name), hujson.Literal("null")
	if l.newline != "" {
		added.Value.BeforeExtra = hujson.Extra(" ")
	}
	added.Name.BeforeExtra = keepComments(object.AfterExtra, l.lineAt(depth))
	if object.AfterExtra = trailingSpace(object.AfterExtra); len(object.Members) == 0 {
		object.AfterExtra = l.lineAt(depth - 1)
	}
	object.Members = append(object.Members, added)
	return &object.Members[len(object.Members)-1].Value
}

// push adds an item to an array. One that is written on a single line stays so.
func (l layout) push(array *hujson.Array, item []byte, depth int) {
	before, closing := l.lineAt(depth), array.AfterExtra
	if array.AfterExtra = trailingSpace(closing); len(array.Elements) == 0 {
		array.AfterExtra = l.lineAt(depth - 1)
	} else if l.newline != "" && !bytes.Contains(array.Elements[0].BeforeExtra, []byte("\n")) {
		l, before = layout{}, hujson.Extra(" ")
	}
	node := hujson.Value{BeforeExtra: keepComments(closing, before), Value: l.render(item, depth)}
	array.Elements = append(array.Elements, node)
}

// Withdraw takes out of a node what an overlay did to turn before into after, and leaves what has
// changed since. It reports whether the node itself should go.
func Withdraw(node, before, after *hujson.Value) (isSpent bool) {
	switch {
	case after == nil, Same(before, after):
	case node.Value.Kind() == '{':
		isSpent = RemoveMembers(node, func(name string, member *hujson.Value) bool {
			return Withdraw(member, Member(before, name), Member(after, name))
		})
	case node.Value.Kind() == '[':
		isSpent = RemoveItems(node, func(item *hujson.Value) bool {
			return holds(after, item) && !holds(before, item)
		})
	case Same(node, after):
		if isSpent = true; before != nil {
			node.Value = before.Value
		}
	}
	return isSpent && before == nil
}

// Member returns that of an object, or nil.
func Member(object *hujson.Value, name string) *hujson.Value {
	if object == nil {
		return nil
	}
	return object.Find("/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(name))
}

// RemoveItems deletes from an array, and reports whether that emptied it.
func RemoveItems(node *hujson.Value, remove func(*hujson.Value) bool) (emptied bool) {
	if node == nil {
		return false
	}
	array, ok := node.Value.(*hujson.Array)
	return ok && removeFrom(&array.Elements, &array.AfterExtra, remove,
		func(item *hujson.Value) (_, _ *hujson.Extra) { return &item.BeforeExtra, &item.AfterExtra })
}

// RemoveMembers deletes from an object, and reports whether that emptied it.
func RemoveMembers(node *hujson.Value, remove func(name string, value *hujson.Value) bool) bool {
	if node == nil {
		return false
	}
	object, ok := node.Value.(*hujson.Object)
	return ok && removeFrom(&object.Members, &object.AfterExtra,
		func(m *hujson.ObjectMember) bool { return remove(Decode[string](&m.Name), &m.Value) },
		func(member *hujson.ObjectMember) (_, _ *hujson.Extra) {
			return &member.Name.BeforeExtra, &member.Value.AfterExtra
		})
}

// removeFrom hands the comments around a deleted item on to what follows it.
func removeFrom[T any](
	items *[]T, closing *hujson.Extra, remove func(*T) bool,
	around func(*T) (before, after *hujson.Extra),
) (emptied bool) {
	if len(*items) == 0 {
		return false
	}
	first, _ := around(&(*items)[0])
	opening := *first
	var kept []T
	var orphans hujson.Extra
	for _, item := range *items {
		before, after := around(&item)
		if remove(&item) {
			orphans = keepComments(orphans, keepComments(*before, *after))
			continue
		}
		if len(kept) == 0 && !hasComment(*before) && !hasComment(opening) {
			*before = opening
		}
		*before, orphans = keepComments(orphans, *before), nil
		kept = append(kept, item)
	}
	if *items, *closing = kept, keepComments(orphans, *closing); len(kept) > 0 {
		// Space after the last item would be written as a trailing comma.
		_, after := around(&kept[len(kept)-1])
		*closing, *after = keepComments(*after, *closing), nil
	} else if !hasComment(*closing) {
		*closing = nil
	}
	return len(kept) == 0
}

func hasComment(extra hujson.Extra) bool { return len(bytes.TrimSpace(extra)) > 0 }

// trailingSpace returns what follows the last comment.
func trailingSpace(extra hujson.Extra) hujson.Extra {
	return extra[len(bytes.TrimRight(extra, " \t\r\n")):]
}

// keepComments puts the comments of one gap between values in front of another.
func keepComments(from, to hujson.Extra) hujson.Extra {
	if !hasComment(from) {
		return to
	}
	if startsLine := bytes.IndexAny(to, "\r\n") == 0; startsLine {
		from = from[:len(from)-len(trailingSpace(from))]
	}
	return slices.Concat(from, to)
}
