package task

import (
	"bytes"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A node is a value of a YAML or a TOML file. Its methods take nil for one that is missing.
type node struct {
	key      string // empty for an item of a list
	text     string
	isScalar bool
	children []*node
	// from and to bound its definition, and at is where its text starts.
	from, to, at int
}

func (n *node) get(key string) *node {
	for _, child := range n.all() {
		if child.key == key {
			return child
		}
	}
	return nil
}

func (n *node) all() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

func (n *node) value() string {
	if n == nil {
		return ""
	}
	return n.text
}

func (n *node) isMap() bool { return len(n.all()) > 0 && n.children[0].key != "" }

// items returns the items of a list, or else the value as the only one.
func (n *node) items() []*node {
	switch {
	case n == nil:
		return nil
	case n.isScalar, n.isMap():
		return []*node{n}
	}
	return n.children
}

func (n *node) texts() (texts []string) {
	for _, item := range n.items() {
		texts = append(texts, item.text)
	}
	return texts
}

// parseTOML returns what stands before the first mistake.
func (p *Plan) parseTOML(file File) *node {
	const deepest = 10_000 // the parser recurses into brackets
	text := []byte(file.Text)
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > deepest {
		panic(overLimit)
	}
	var parser unstable.Parser
	parser.Reset(text)
	root := &node{}
	for table, last := root, root; parser.NextExpression(); {
		expression := parser.Expression()
		key := expression.Key()
		key.Next()
		start := bytes.LastIndexByte(text[:key.Node().Raw.Offset], '\n') + 1
		table.to, last.to = start, start
		if expression.Kind == unstable.KeyValue {
			last = p.descend(table, expression.Key(), start, len(text))
			p.fill(last, expression.Value())
		} else {
			table = p.descend(root, expression.Key(), start, len(text))
			last = table
		}
		table.to, last.to = len(text), len(text)
	}
	return root
}

// descend follows a dotted key, and makes the tables on the way.
func (p *Plan) descend(n *node, key unstable.Iterator, from, to int) *node {
	for key.Next() {
		p.spend(len(n.children))
		name := string(key.Node().Data)
		next := n.get(name)
		if next == nil {
			next = &node{key: name, from: from, to: to, at: from}
			n.children = append(n.children, next)
		}
		n = next
	}
	return n
}

func (p *Plan) fill(n *node, value *unstable.Node) {
	if value.Kind != unstable.Array && value.Kind != unstable.InlineTable {
		n.text, n.isScalar, n.at = string(value.Data), true, max(n.from, int(value.Raw.Offset))
		return
	}
	for children := value.Children(); children.Next(); {
		if child := children.Node(); child.Kind == unstable.KeyValue {
			p.fill(p.descend(n, child.Key(), n.from, n.to), child.Value())
		} else {
			item := &node{from: n.from, to: n.to, at: n.from}
			p.fill(item, child)
			n.children = append(n.children, item)
		}
	}
}
