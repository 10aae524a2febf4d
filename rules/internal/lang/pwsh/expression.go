package pwsh

import (
	"regexp"
	"slices"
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
		return single(item{Word: word.Some("{…}"), block: node})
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
		r.spendOn(v)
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
		if r.spendOn(v); !key.known() {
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
	switch r.spendOn(v); {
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
	r.spendOn(of)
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

func (r reader) unary(node *syntax.Unary) value {
	v := r.evaluate(node.Value)
	switch r.spendOn(v); node.Op {
	case "@":
		return value{v.items, array}
	case "-not":
		if holds, certain := v.truth(); certain {
			return boolean(!holds)
		}
		return something(r.source)
	case "++", "--":
		r.assign(node.Value, digits(r.source))
		return r.likely(value{})
	case "-join":
		return r.operate("-join", v, literal(""))
	case "-split":
		return r.likely(listOf(v.word().Fields(" \t\r\n")))
	case "-":
		if v.only().kind == number && v.known() {
			return r.likely(single(item{Word: word.Literal("-" + v.name()), kind: number}))
		}
	}
	return unknown(r.source, v)
}

func (r reader) binary(node *syntax.Binary) value {
	left := r.evaluate(node.Left)
	var right value
	if word.Listed("-and -or ??", node.Op) {
		r.perhaps(func(r reader) { right = r.evaluate(node.Right) })
	} else {
		right = r.evaluate(node.Right)
	}
	return r.operate(node.Op, left, right)
}

func (r reader) operate(op string, left, right value) value {
	r.spendOn(left)
	r.spendOn(right)
	switch op {
	case "+":
		return r.combine(left, right, r.add)
	case "??":
		return r.likely(r.either(left, right))
	case "..":
		return digits(r.source)
	case "-", "/", "%":
		return something(r.source)
	case "-as":
		return r.cast(right.name(), left)
	case "-join":
		r.shell.Spend(len(left.items) * len(right.name()) / 64)
		if right.known() && left.shape != choice {
			return r.likely(text(word.Join(right.word().Text, left.words()...)))
		}
	case "-f":
		return r.likely(r.combine(left, right, r.format))
	case "-replace", "-ireplace", "-creplace":
		return r.likely(r.replace(left, right, op == "-creplace"))
	case "-split", "-isplit", "-csplit":
		if separator := right.word().Text; len(separator) == 1 && left.known() {
			return r.likely(listOf(left.word().Fields(separator)))
		}
		return r.splitUnknown(left, right, func(pattern string) string { return pattern })
	default:
		return r.likely(r.compare(op, left, right))
	}
	return unknown(r.source, left, right)
}

// add joins strings or arrays, as the left side says.
func (r reader) add(left, right value) value {
	switch it := left.only(); {
	case left.items == nil && left.shape == scalar:
		return right
	case left.shape == array:
		return value{slices.Concat(left.items, right.items), array}
	case it.kind == table:
		r.shell.Spend(len(it.entries) + len(right.only().entries))
		it.entries = slices.Concat(it.entries, right.only().entries)
		return r.likely(single(it))
	case it.kind != plain:
		return r.likely(digits(r.source))
	case it.Known():
		return r.concatenate(left, right)
	}
	return r.likely(r.concatenate(left, right))
}

func (r reader) compare(op string, left, right value) value {
	first, firstIsCertain := left.truth()
	second, secondIsCertain := right.truth()
	switch {
	case op == "-and" || op == "-or":
		if settles := op == "-or"; firstIsCertain && first == settles || secondIsCertain && second == settles {
			return boolean(settles)
		} else if firstIsCertain && secondIsCertain {
			return boolean(!settles)
		}
	case left.shape == array:
		return unknown(r.source, left) // it filters
	case word.Listed("-eq -ne", op) && left.known() && right.known() && left.only().Text != "":
		if left.only().kind == right.only().kind {
			return boolean(left.name() == right.name() == (op == "-eq"))
		}
	}
	return unknown(r.source)
}

func (r reader) format(template, args value) value {
	w := template.word()
	for i, arg := range args.items {
		w = r.substitute(w, "{"+strconv.Itoa(i)+"}", arg.Word)
	}
	if strings.Contains(w.Text, "{") {
		return something(r.source, template, args)
	}
	return text(w)
}

// substitute pays for the result before it is made.
func (r reader) substitute(w word.Word, old string, with word.Word) word.Word {
	r.shell.Spend(1 + len(w.Text)/64 + strings.Count(w.Text, old)*(1+len(w.Holes)+len(with.Text)/8))
	return w.Replace(old, with)
}

// replace works out -replace where Go's regular expressions are likely to agree with .NET's.
func (r reader) replace(subject, args value, matchesCase bool) value {
	const longest = 256
	r.runBlocksIn(args, value{})
	words := append(args.words(), word.Word{}, word.Word{})
	pattern, with := words[0].Text, words[1].Text
	if !matchesCase {
		pattern = "(?i)" + pattern
	}
	if args.known() && !r.shell.Exact() && holdsLines(subject) {
		return r.editLines(subject, pattern, with).each(word.Word.NonEmpty)
	}
	if !subject.known() || !args.known() || len(pattern)+len(with)+len(subject.name()) > longest {
		return something(r.source, subject, args)
	}
	r.shell.Spend(longest)
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return something(r.source)
	}
	return subject.each(func(w word.Word) word.Word { return r.shell.Text(compiled.ReplaceAllString(w.Text, with)) })
}
