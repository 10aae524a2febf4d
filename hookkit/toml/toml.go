// Package toml reads TOML into a tree whose values know where they stand. The library's decoder
// would stop at the first mistake and cost a hook its reflection; its parser does neither.
// The package is not part of the public API.
package toml

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tidwall/gjson"
)

// A Kind is the type of a value.
type Kind = unstable.Kind

// The kinds that readers tell apart.
const (
	Table   = unstable.Table
	Array   = unstable.Array
	String  = unstable.String
	Integer = unstable.Integer
	Bool    = unstable.Bool
)

// A Node is a value.
type Node struct {
	// Key of an array's item is that of the array.
	Key      string
	Kind     Kind
	Text     string
	Children []*Node
	// Offset is where a string stands, and for other values their key.
	Offset int
	// From and To bound the lines that define it.
	From, To int
	// Inline means that it is written after an equals sign.
	Inline bool

	hasHeader bool
}

// Child returns a table's entry, or nil.
func (n *Node) Child(key string) *Node {
	for _, child := range n.Children {
		if child.Key == key {
			return child
		}
	}
	return nil
}

// A Problem is a mistake in a document.
type Problem struct {
	Offset  int
	Message string
	// Syntax means that a line could not be read at all.
	Syntax bool
}

// ErrTooManyBrackets refuses a document that could exhaust the parser, which recurses for each.
var ErrTooManyBrackets = errors.New("it has over 20,000 brackets")

// Parse returns what can be read of UTF-8 text, and its mistakes. It skips a line with a syntax
// error, so that the entries after it still count, and reports only the first such line.
func Parse(text []byte) (root *Node, problems []Problem, err error) {
	const mostBrackets, mostSyntaxErrors = 20_000, 20
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > mostBrackets {
		return &Node{Kind: Table}, nil, ErrTooManyBrackets
	}
	for attempt := 0; ; attempt++ {
		b := builder{entries: map[entry]*Node{}}
		root, mistake := b.build(text)
		if mistake == nil {
			return root, append(problems, b.problems...), nil
		}
		if attempt == 0 {
			problems = []Problem{*mistake}
		}
		start := lineStart(text, mistake.Offset)
		line, _, _ := bytes.Cut(text[start:], []byte("\n"))
		if attempt == mostSyntaxErrors || len(bytes.TrimSpace(line)) == 0 {
			return root, append(problems, b.problems...), nil
		}
		text = bytes.Clone(text)
		copy(text[start:], bytes.Repeat([]byte(" "), len(line)))
	}
}

// ParseStrict is [Parse] for a caller that takes all or nothing. The error names the line.
func ParseStrict(text []byte) (*Node, error) {
	root, problems, err := Parse(text)
	if len(problems) > 0 {
		err = fmt.Errorf("line %d: %s", Line(text, problems[0].Offset), problems[0].Message)
	}
	return root, err
}

// Line returns the number of the line that holds an offset.
func Line(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

func lineStart(text []byte, offset int) int { return bytes.LastIndexByte(text[:offset], '\n') + 1 }

type entry struct {
	table *Node
	key   string
}

type builder struct {
	entries  map[entry]*Node
	problems []Problem
	from     int     // where the current expression's line starts
	made     []*Node // by that expression, whose end is not yet known
}

func (b *builder) report(offset int, format string, args ...any) {
	b.problems = append(b.problems, Problem{Offset: offset, Message: fmt.Sprintf(format, args...)})
}

func (b *builder) build(text []byte) (root *Node, mistake *Problem) {
	var parser unstable.Parser
	parser.Reset(text)
	root = &Node{Kind: Table}
	table := root
	endAt := func(offset int) {
		for _, n := range b.made {
			n.To = offset
		}
		table.To, b.from, b.made = offset, offset, b.made[:0]
	}
	for parser.NextExpression() {
		expression := parser.Expression()
		key := expression.Key()
		key.Next()
		endAt(lineStart(text, int(key.Node().Raw.Offset)))
		if expression.Kind == unstable.KeyValue {
			b.keyValue(table, expression)
		} else {
			table = b.header(root, expression)
		}
	}
	endAt(len(text))
	if parser.Error() == nil {
		return root, nil
	}
	mistake = &Problem{Message: "invalid TOML: " + parser.Error().Error(), Syntax: true}
	if located, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		// The highlight is a slice of the text, so their capacities give its offset.
		mistake.Offset = max(0, min(cap(text)-cap(located.Highlight), len(text)))
	}
	if bytes.IndexByte(text, 0) >= 0 {
		mistake.Message = "it holds a zero byte, as UTF-16 does; save the file as UTF-8"
	}
	return root, mistake
}

func (b *builder) newNode(key string, offset int) *Node {
	n := &Node{Key: key, Kind: Table, Offset: offset, From: b.from}
	b.made = append(b.made, n)
	return n
}

// descend follows a dotted key, making tables on the way, and returns its last node.
func (b *builder) descend(table *Node, key unstable.Iterator) (last *Node, existed bool) {
	for last = table; key.Next(); {
		if last.Kind == Array && len(last.Children) > 0 {
			last = last.Children[len(last.Children)-1]
		}
		name, offset := string(key.Node().Data), int(key.Node().Raw.Offset)
		next := b.entries[entry{last, name}]
		if existed = next != nil; !existed {
			if next = b.newNode(name, offset); last.Kind == Table {
				last.Children, b.entries[entry{last, name}] = append(last.Children, next), next
			} else {
				b.report(offset, "%q cannot be a key of %q", name, last.Key)
			}
		}
		last = next
	}
	return last, existed
}

func (b *builder) header(root *Node, expression *unstable.Node) *Node {
	table, existed := b.descend(root, expression.Key())
	offset, isItem := int(expression.Child().Raw.Offset), expression.Kind == unstable.ArrayTable
	if isItem && (!existed || table.Kind == Array) {
		item := b.newNode(table.Key, offset)
		table.Kind, table.Children = Array, append(table.Children, item)
		return item
	}
	if table.hasHeader || table.Inline || table.Kind != Table || isItem {
		b.report(offset, "%q is defined twice", table.Key)
	}
	if table.hasHeader = true; table.Kind != Table {
		return &Node{Kind: Table}
	}
	return table
}

func (b *builder) keyValue(table *Node, expression *unstable.Node) {
	if target, existed := b.descend(table, expression.Key()); existed {
		b.report(int(expression.Value().Next().Raw.Offset), "%q is defined twice", target.Key)
	} else {
		b.fill(target, expression.Value())
	}
}

func (b *builder) fill(target *Node, value *unstable.Node) {
	target.Kind, target.Text, target.Inline = value.Kind, string(value.Data), true
	switch value.Kind {
	case String:
		target.Offset = int(value.Raw.Offset)
	case unstable.InlineTable:
		target.Kind = Table
		for entries := value.Children(); entries.Next(); {
			b.keyValue(target, entries.Node())
		}
	case Array:
		for items := value.Children(); items.Next(); {
			item := b.newNode(target.Key, target.Offset)
			b.fill(item, items.Node())
			target.Children = append(target.Children, item)
		}
	}
}

// JSON returns the value as JSON, in which a date, or a number that JSON cannot hold, is a string.
func (n *Node) JSON() []byte { return n.appendJSON(nil) }

func (n *Node) appendJSON(out []byte) []byte {
	switch n.Kind {
	case Bool:
		return append(out, n.Text...)
	case Integer:
		if number, err := strconv.ParseInt(n.Text, 0, 64); err == nil {
			return strconv.AppendInt(out, number, 10)
		}
	case unstable.Float:
		number, err := strconv.ParseFloat(n.Text, 64)
		if err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			return strconv.AppendFloat(out, number, 'g', -1, 64)
		}
	case Table, Array:
		brackets := "[]"
		if n.Kind == Table {
			brackets = "{}"
		}
		out = append(out, brackets[0])
		for i, child := range n.Children {
			if i > 0 {
				out = append(out, ',')
			}
			if n.Kind == Table {
				out = append(gjson.AppendJSONString(out, child.Key), ':')
			}
			out = child.appendJSON(out)
		}
		return append(out, brackets[1])
	}
	return gjson.AppendJSONString(out, n.Text)
}
