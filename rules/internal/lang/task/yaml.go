package task

import (
	"strconv"
	"strings"

	"example.com/hookkit/hookkit/toml"
	"example.com/hookkit/rules/internal/word"
)

// A yamlReader reads the YAML that task files use: block and flow collections, all kinds of scalar, anchors
// and merges. The libraries compile regular expressions at start-up, which every hook would pay for.
type yamlReader struct {
	*Plan
	text    string
	pos     int
	anchors map[string]*node
}

func (p *Plan) parseYAML(file File) *node {
	y := &yamlReader{Plan: p, text: file.Text, anchors: map[string]*node{}}
	if y.skipSpace(); strings.HasPrefix(y.rest(), "---") {
		y.pos += len(y.line())
	}
	root := &node{}
	y.block(root, -1, false)
	return root
}

func (y *yamlReader) rest() string { return y.text[y.pos:] }

func (y *yamlReader) line() string {
	line, _, _ := strings.Cut(y.rest(), "\n")
	y.spend(len(line) / 16)
	return line
}

// column is -1 at the end, which so closes every block.
func (y *yamlReader) column() int {
	if y.rest() == "" {
		return -1
	}
	column := y.pos - strings.LastIndexByte(y.text[:y.pos], '\n') - 1
	y.spend(column / 16)
	return column
}

// skipSpace steps over white space and comments, and reports whether it left the line.
func (y *yamlReader) skipSpace() bool {
	start := y.pos
	for {
		y.pos = len(y.text) - len(strings.TrimLeft(y.rest(), " \t\n"))
		if !strings.HasPrefix(y.rest(), "#") {
			return strings.Contains(y.text[start:y.pos], "\n")
		}
		y.pos += len(y.line())
	}
}

func (y *yamlReader) atItem() bool {
	first, _ := firstWord(y.line())
	return first == "-"
}

// key returns the key that starts here, and its length with the colon.
func (y *yamlReader) key() (string, int) {
	line := y.line()
	if line == "" || line[0] == '[' || line[0] == '{' {
		return "", 0
	}
	if line[0] == '"' || line[0] == '\'' {
		key, length := unquoteYAML(line)
		if !strings.HasPrefix(line[length:], ":") {
			return "", 0
		}
		return key, length + 1
	}
	line, _, _ = strings.Cut(line, " #")
	end := strings.Index(line+" ", ": ")
	return strings.TrimSpace(line[:max(end, 0)]), end + 1
}

// block reads a value that is indented by more than its parent. A key's list may stand level with it.
func (y *yamlReader) block(n *node, parent int, afterKey bool) {
	y.enter()
	defer y.leave()
	start := y.pos
	ownLine := y.skipSpace()
	if strings.HasPrefix(y.rest(), "&") {
		anchor, _ := firstWord(y.line())
		y.anchors[anchor[1:]] = n
		y.pos += len(anchor)
		start, ownLine = y.pos, y.skipSpace()
	}
	column := y.column()
	isLevelList := afterKey && column == parent && y.atItem()
	mayNest := ownLine || !afterKey
	n.at = y.pos
	switch _, keyLength := y.key(); {
	case column <= parent && !isLevelList:
		y.pos = start
	case mayNest && y.atItem():
		y.entries(n, column, true)
	case mayNest && keyLength > 0:
		y.entries(n, column, false)
	case y.rest()[0] == '|', y.rest()[0] == '>':
		y.blockScalar(n, parent)
	case strings.IndexByte(`[{"'*`, y.rest()[0]) >= 0:
		y.flow(n)
	default:
		y.plainScalar(n, parent)
	}
}

// entries reads the items of a list or the keys of a map. It steps over deeper lines that it cannot place.
func (y *yamlReader) entries(n *node, column int, isList bool) {
	var merged []*node
	for {
		end := y.pos
		y.skipSpace()
		if y.column() > column {
			y.pos += len(y.line())
			continue
		}
		key, length := "", 1
		if !isList {
			key, length = y.key()
		}
		if y.column() < column || length == 0 || y.atItem() != isList {
			y.pos, n.children = end, append(n.children, merged...)
			return
		}
		child := &node{key: key, from: y.pos}
		y.pos += length
		y.block(child, column, !isList)
		if child.to = y.pos; key != "<<" {
			n.children = append(n.children, child)
			continue
		}
		for _, source := range child.items() {
			y.spend(8 * len(source.children))
			merged = append(merged, source.children...)
		}
	}
}

// deeperLines takes the lines after this one that are blank or indented by more than parent.
func (y *yamlReader) deeperLines(parent int) (lines []string) {
	for y.pos += len(y.line()); y.rest() != ""; {
		line, _, _ := strings.Cut(y.rest()[1:], "\n")
		if indentOf(line) <= parent && strings.TrimSpace(line) != "" {
			break
		}
		lines, y.pos = append(lines, line), y.pos+1+len(line)
	}
	return lines
}

func (y *yamlReader) blockScalar(n *node, parent int) {
	folds := y.rest()[0] == '>'
	n.at = min(y.pos+len(y.line())+1, len(y.text))
	n.text, n.isScalar = dedent(y.deeperLines(parent)), true
	if folds {
		n.text = strings.NewReplacer("\n\n", "\n", "\n ", "\n ", "\n", " ").Replace(n.text)
	}
}

// dedent joins lines without the indentation of the first.
func dedent(lines []string) string {
	var text strings.Builder
	indent := -1
	for _, line := range lines {
		if indent < 0 && strings.TrimSpace(line) != "" {
			indent = indentOf(line)
		}
		text.WriteString(line[min(max(indent, 0), indentOf(line)):] + "\n")
	}
	return strings.TrimRight(text.String(), "\n")
}

func (y *yamlReader) plainScalar(n *node, parent int) {
	lines := []string{y.line()}
	lines = append(lines, y.deeperLines(parent)...)
	for i, line := range lines {
		line, _, _ = strings.Cut(" "+line, " #")
		lines[i] = strings.TrimSpace(line)
	}
	n.text, n.isScalar = strings.TrimSpace(strings.Join(lines, " ")), true
}

// flow reads a value in brackets or in quotes, an alias, or a plain value inside brackets.
func (y *yamlReader) flow(n *node) {
	y.enter()
	defer y.leave()
	y.skipSpace()
	n.at = y.pos
	switch rest := y.rest(); {
	case rest == "":
	case rest[0] == '[', rest[0] == '{':
		y.pos++
		y.flowEntries(n)
	case rest[0] == '"', rest[0] == '\'':
		text, length := unquoteYAML(rest)
		n.text, n.isScalar, y.pos = text, true, y.pos+length
	case rest[0] == '*':
		length := 1 + word.NameLength(rest[1:], "_-")
		if y.pos += length; y.anchors[rest[1:length]] != nil {
			anchored := y.anchors[rest[1:length]]
			n.text, n.isScalar, n.children = anchored.text, anchored.isScalar, anchored.children
		}
	default:
		end := 0
		for end < len(rest) && strings.IndexByte(",]}\n", rest[end]) < 0 && !strings.HasPrefix(rest[end:], ": ") {
			end++
		}
		n.text, n.isScalar, y.pos = strings.TrimSpace(rest[:end]), true, y.pos+end
	}
}

func (y *yamlReader) flowEntries(n *node) {
	for y.skipSpace(); y.rest() != ""; y.skipSpace() {
		if c := y.rest()[0]; c == ',' || c == ']' || c == '}' {
			if y.pos++; c == ',' {
				continue
			}
			return
		}
		child := &node{from: y.pos}
		if y.flow(child); strings.HasPrefix(y.rest(), ":") {
			y.pos++
			child = &node{key: child.text, from: child.from}
			y.flow(child)
		}
		child.to, n.children = y.pos, append(n.children, child)
	}
}

// unquoteYAML returns the string that leads a text, and its length as written.
func unquoteYAML(text string) (string, int) {
	var value strings.Builder
	quote, rest := text[0], text[1:]
	for rest != "" {
		switch {
		case quote == '\'' && strings.HasPrefix(rest, "''"):
			value.WriteByte(quote)
			rest = rest[2:]
		case rest[0] == quote:
			return value.String(), len(text) - len(rest) + 1
		case rest[0] == '\n':
			value.WriteByte(' ')
			rest = strings.TrimLeft(rest, " \n")
		case quote == '"' && rest[0] == '\\':
			c, _, tail, err := strconv.UnquoteChar(rest, quote)
			if rest = rest[1:]; err == nil {
				value.WriteRune(c)
				rest = tail
			}
		default:
			value.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	return value.String(), len(text)
}

// A node is a value of a YAML or a TOML file. Its methods take nil for one that is missing.
type node struct {
	key      string // empty for an item of a list
	text     string
	isScalar bool
	children []*node
	// from and to bound its definition, and at is where its text starts.
	from, to, at int
}

// get follows keys down through maps.
func (n *node) get(keys ...string) *node {
	if len(keys) == 0 {
		return n
	}
	for _, child := range n.all() {
		if child.key == keys[0] {
			return child.get(keys[1:]...)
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

// parseTOML skips the lines that have mistakes.
func (p *Plan) parseTOML(file File) *node {
	root, _, err := toml.Parse([]byte(file.Text))
	if err != nil {
		panic(overLimit)
	}
	return p.fromTOML(root)
}

func (p *Plan) fromTOML(value *toml.Node) *node {
	n := &node{key: value.Key, from: value.From, to: value.To, at: value.Offset}
	if n.isScalar = value.Kind != toml.Table && value.Kind != toml.Array; n.isScalar {
		n.text = value.Text
	}
	for _, child := range value.Children {
		switch converted := p.fromTOML(child); {
		case value.Kind == toml.Table:
			p.spend(len(n.children)) // for the lookups, which are linear
			n.children = append(n.children, converted)
		case value.Key == "env" && !value.Inline: // mise joins the tables of [[env]]
			n.children = append(n.children, converted.children...)
		default:
			converted.key = ""
			n.children = append(n.children, converted)
		}
	}
	return n
}
