package policy

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tidwall/gjson"
)

// A node is a TOML value that knows where it stands. The library's decoder
// would stop at the first mistake and cost a hook its reflection; its parser does neither.
type node struct {
	key      string
	offset   int
	kind     unstable.Kind
	text     string
	children []*node // of a table or an array
	declared bool    // a table that a header or an inline value has defined
}

func (n *node) child(key string) *node {
	for _, child := range n.children {
		if child.key == key {
			return child
		}
	}
	return nil
}

// parse returns what can be read of a document. It skips a line with a syntax
// error, so that the entries after it still count.
func (r *reader) parse() *node {
	const mostSyntaxErrors = 20
	text := r.text
	for attempt := 0; ; attempt++ {
		known := len(r.file.Problems)
		root, offset, err := r.parseOnce(text)
		if err == nil {
			return root
		}
		if attempt == 0 {
			r.file.Problems, r.file.Unparsable = r.file.Problems[:known], true
			r.problem(offset, "invalid TOML: "+err.Error())
			known++
		}
		start := bytes.LastIndexByte(text[:offset], '\n') + 1
		line, _, _ := bytes.Cut(text[start:], []byte("\n"))
		if attempt == mostSyntaxErrors || len(bytes.TrimSpace(line)) == 0 {
			return root
		}
		r.file.Problems = r.file.Problems[:known]
		text = bytes.Clone(text)
		copy(text[start:], bytes.Repeat([]byte(" "), len(line)))
	}
}

func (r *reader) parseOnce(text []byte) (root *node, errorOffset int, err error) {
	var parser unstable.Parser
	parser.Reset(text)
	root = &node{kind: unstable.Table}
	for table := root; parser.NextExpression(); {
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			r.keyValue(table, expression)
		} else {
			table = r.header(root, expression)
		}
	}
	if located := new(unstable.ParserError); errors.As(parser.Error(), &located) {
		// The highlight is a slice of the text, so their capacities give its offset.
		return root, max(0, min(cap(text)-cap(located.Highlight), len(text))), located
	}
	return root, 0, parser.Error()
}

// descend follows a dotted key, making tables on the way, and returns its last node.
func (r *reader) descend(table *node, key unstable.Iterator) (last *node, existed bool) {
	const mostKeys = 2000 // lookups are linear
	for last = table; key.Next(); {
		if last.kind == unstable.Array && len(last.children) > 0 {
			last = last.children[len(last.children)-1]
		}
		name, offset := string(key.Node().Data), int(key.Node().Raw.Offset)
		next := last.child(name)
		if existed = next != nil; !existed {
			next = &node{key: name, offset: offset, kind: unstable.Table}
			if last.kind == unstable.Table && len(last.children) < mostKeys {
				last.children = append(last.children, next)
			} else {
				r.problem(offset, fmt.Sprintf("%q cannot be a key of %q", name, last.key))
			}
		}
		last = next
	}
	return last, existed
}

func (r *reader) header(root *node, expression *unstable.Node) *node {
	table, existed := r.descend(root, expression.Key())
	offset := int(expression.Child().Raw.Offset)
	if expression.Kind == unstable.ArrayTable && (!existed || table.kind == unstable.Array) {
		entry := &node{key: table.key, offset: offset, kind: unstable.Table}
		table.kind, table.children = unstable.Array, append(table.children, entry)
		return entry
	}
	if table.declared || table.kind != unstable.Table || expression.Kind == unstable.ArrayTable {
		r.problem(offset, fmt.Sprintf("%q is defined twice", table.key))
	}
	if table.declared = true; table.kind != unstable.Table {
		return &node{kind: unstable.Table}
	}
	return table
}

func (r *reader) keyValue(table *node, expression *unstable.Node) {
	if target, existed := r.descend(table, expression.Key()); existed {
		r.problem(int(expression.Value().Next().Raw.Offset), fmt.Sprintf("%q is defined twice", target.key))
	} else {
		r.fill(target, expression.Value())
	}
}

func (r *reader) fill(target *node, value *unstable.Node) {
	target.kind, target.text, target.declared = value.Kind, string(value.Data), true
	if value.Kind == unstable.String {
		target.offset = int(value.Raw.Offset)
	}
	if value.Kind == unstable.InlineTable {
		target.kind = unstable.Table
	}
	for children := value.Children(); children.Next(); {
		if value.Kind == unstable.InlineTable {
			r.keyValue(target, children.Node())
			continue
		}
		item := &node{key: target.key, offset: target.offset}
		r.fill(item, children.Node())
		target.children = append(target.children, item)
	}
}

func hasTooManyBrackets(text []byte) bool {
	const mostBrackets = 20_000 // the parser recurses for each
	return bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > mostBrackets
}

// TOMLAsJSON returns what can be read of any TOML document, with every value as a string, and whether that is all.
func TOMLAsJSON(text []byte) (asJSON []byte, parses bool) {
	if hasTooManyBrackets(text) {
		return nil, false
	}
	r := reader{file: &File{}, text: text}
	return r.parse().appendJSON(nil), len(r.file.Problems) == 0
}

func (n *node) appendJSON(out []byte) []byte {
	if n.kind != unstable.Table && n.kind != unstable.Array {
		return gjson.AppendJSONString(out, n.text)
	}
	brackets := "[]"
	if n.kind == unstable.Table {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, child := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == unstable.Table {
			out = append(gjson.AppendJSONString(out, child.key), ':')
		}
		out = child.appendJSON(out)
	}
	return append(out, brackets[1])
}
