package pwsh

import (
	"strconv"
	"strings"

	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
	"example.com/hookkit/rules/internal/word"
)

// evaluate returns the value of an expression, or what a statement writes.
func (r reader) evaluate(node syntax.Node) value {
	r.shell.Spend(1)
	switch node := node.(type) {
	case *syntax.String:
		return text(r.restore(node.Value))
	case *syntax.Expandable:
		return r.expand(node.Parts)
	case *syntax.Number:
		if n, err := strconv.Atoi(node.Text); err == nil {
			return single(item{Word: word.Literal(strconv.Itoa(n)), kind: number})
		}
		return digits(node.Text)
	case *syntax.Variable:
		return r.variable(node)
	case *syntax.Array:
		return r.array(node.Elements)
	case *syntax.Hashtable:
		return r.hashtable(node.Entries)
	case *syntax.ScriptBlock:
		return single(item{Word: word.Derived("{…}").NonEmpty(), block: node})
	case *syntax.Type:
		return single(item{Word: word.Literal(r.restore(node.Name).String()), kind: typeName})
	case *syntax.Cast:
		return r.cast(node.Type, r.evaluate(node.Value))
	case *syntax.Member:
		return r.member(node)
	case *syntax.Index:
		return r.index(r.evaluate(node.Of), r.evaluate(node.At))
	case *syntax.Unary:
		return r.unary(node)
	case *syntax.Binary:
		return r.binary(node)
	case *syntax.Assign:
		return r.assignment(node)
	case *syntax.Block:
		if len(node.Statements) == 1 {
			return r.evaluate(node.Statements[0])
		}
	}
	return r.capture(func(r reader) { r.control(node) })
}

func (r reader) expand(parts []syntax.Node) value {
	r.testing = false // a test of "$dir\*" says nothing about $dir
	joined := literal("")
	for _, part := range parts {
		joined = r.concatenate(joined, r.evaluate(part))
	}
	return joined
}

func (r reader) array(elements []syntax.Node) value {
	list, nested := value{shape: array}, false
	for _, element := range elements {
		v := r.evaluate(element)
		r.weigh(v)
		list.items, nested = append(list.items, v.items...), nested || v.shape == array || v.items == nil
	}
	if nested {
		return r.likely(list)
	}
	return list
}

func (r reader) hashtable(nodes []syntax.Entry) value {
	var entries []entry
	var values []value
	for _, node := range nodes {
		key, v := r.evaluate(node.Key), r.evaluate(node.Value)
		if r.weigh(v); !key.known() {
			r.shell.Gap("a key that is only known when it runs")
		}
		entries, values = append(entries, entry{key.name(), v}), append(values, v)
	}
	return single(item{Word: something("@{…}", values...).word(), kind: table, entries: entries})
}

// inertTypes can be made from any value with no effect. Others may not: [IO.StreamWriter]'a' empties a file.
const inertTypes = `string char int int32 int64 long byte double float decimal bool switch datetime timespan
	version guid uri regex array object psobject pscustomobject hashtable ordered scriptblock void
	io.fileinfo io.directoryinfo`

func (r reader) cast(name string, v value) value {
	element := strings.TrimSuffix(name, "[]")
	if !word.Listed(inertTypes, element) {
		r.shell.Gap("a conversion to [" + r.restore(name).String() + "]")
	}
	switch r.weigh(v); {
	case name == "void":
		return value{}
	case name == "string" && v.shape != choice:
		return text(v.word())
	case word.Listed("ordered hashtable pscustomobject", name) && v.only().kind == table:
		return v
	case name == "char" && v.only().kind == number && v.known():
		code, _ := strconv.ParseUint(v.name(), 10, 16)
		return r.likely(text(r.shell.Text(string(rune(code)))))
	case word.Listed("int int32 int64 long byte", name):
		return digits(r.source)
	case word.Listed("bool switch", name):
		if holds, certain := v.truth(); certain {
			return boolean(holds)
		}
	case word.Listed("string array object psobject scriptblock io.fileinfo io.directoryinfo", element):
		if isList := name == "array" || element != name; isList && v.shape == scalar {
			v.shape = array
		}
		return r.likely(v)
	}
	return something(r.source, v)
}

func (r reader) index(of, at value) value {
	if of.only().kind == table && at.known() {
		return r.property(of, at.name())
	}
	r.weigh(of)
	i, err := strconv.Atoi(at.name())
	if i < 0 {
		i += len(of.items)
	}
	switch {
	case of.only().from != nil && at.name() == "0":
		return r.firstField(of.only().from).each(word.Word.NonEmpty)
	case of.shape != array || len(of.items) == 0:
		return something(r.source, of)
	case err == nil && i >= 0 && i < len(of.items):
		return r.likely(single(of.items[i]))
	}
	return r.likely(value{of.items, choice})
}
