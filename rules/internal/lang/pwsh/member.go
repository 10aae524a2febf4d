package pwsh

import (
	"regexp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
	"example.com/hookkit/rules/internal/word"
)

const (
	// identities are the properties that stand for the object itself: a file, a process, a program or a download.
	identities = "fullname path pspath providerpath source id processid owningprocess content"
	// descriptions are other well-known properties, which no type has a method for.
	descriptions = "name basename extension length count line linenumber filename directoryname lastwritetime value"
	// pureMethods change nothing, on whichever object has them.
	pureMethods = `tostring trim trimstart trimend tolower toupper tolowerinvariant toupperinvariant split
		substring contains containskey startswith endswith indexof lastindexof padleft padright equals compareto
		gettype getenumerator adddays addhours addminutes addseconds touniversaltime`
)

func (r reader) member(node *syntax.Member) value {
	of, name := r.evaluate(node.Of), r.evaluate(node.Name).name()
	args := make([]value, len(node.Args))
	for i, arg := range node.Args {
		args[i] = r.evaluate(arg)
		r.weigh(args[i])
	}
	switch r.weigh(of); {
	case node.Static:
		return r.static("["+of.name()+"]::"+name, node.Call, args)
	case node.Call:
		return r.method(of, name, args)
	}
	return r.property(of, name)
}

func (r reader) property(of value, name string) value {
	var found []value
	for _, it := range of.items {
		r.shell.Spend(len(it.entries))
		if i := slices.IndexFunc(it.entries, func(e entry) bool { return e.key == name }); i >= 0 {
			found = append(found, it.entries[i].value)
		}
	}
	switch {
	case found != nil && len(of.items) == 1:
		return found[0]
	case found != nil:
		return r.likely(r.either(found...))
	case name == "count" || name == "length":
		return digits(r.source)
	case name == "fullname" && of.only().Only() != nil:
		return of
	case word.Listed(identities, name):
		return r.likely(of)
	case word.Listed("parent directory directoryname", name) && of.known():
		return r.likely(of.each(parent))
	case name == "mycommand":
		return r.likely(r.either(r.variables["pscommandpath"], value{}))
	}
	return something(r.source, of)
}

// memberOfEach is ForEach-Object with a name, which may be a property's or a method's.
func (r reader) memberOfEach(of value, name string, args value) value {
	if word.Listed(identities+" "+descriptions, name) {
		return r.property(of, name)
	}
	return r.method(of, name, value{args.items, choice}.choices())
}

func (r reader) method(of value, name string, args []value) value {
	first := nth(args, 0)
	switch {
	case of.only().block != nil && strings.HasPrefix(name, "invoke"):
		var in invocation
		for _, arg := range args {
			in.args = append(in.args, argument{value: arg})
		}
		return r.likely(r.capture(func(r reader) { r.runApart(of.only().block, in) }))
	case name == "foreach" && first.only().block != nil:
		return r.capture(func(r reader) { r.forEachObject(invocation{[]argument{{value: first}}, of}) })
	case name == "where" && first.only().block != nil:
		return r.capture(func(r reader) { r.whereObject(invocation{[]argument{{value: first}}, of}) })
	case name == "replace" && len(args) == 2 && of.known() && first.known():
		// Of an unknown object it is not pure: a file has such a method too.
		old, with := first.word().Text, args[1].word()
		return r.likely(of.each(func(w word.Word) word.Word { return r.substitute(w, old, with) }))
	case name == "split" && holdsLines(of):
		var operands value
		for _, arg := range args {
			operands.items = append(operands.items, arg.items...)
		}
		return r.splitUnknown(of, operands, regexp.QuoteMeta).each(word.Word.NonEmpty)
	case word.Listed(pureMethods, name):
		return r.likely(r.textMethod(of, name, first))
	}
	r.shell.Gap("a call of the method " + strings.ReplaceAll(name, word.HoleMark, "…"))
	return r.objectMethod(of, name, args, first)
}

func (r reader) textMethod(of value, name string, arg value) value {
	switch {
	case name == "tostring" && arg.items == nil, strings.HasPrefix(name, "trim") && !of.known():
		return of
	case !of.known() || !arg.known():
	case strings.HasPrefix(name, "trim"):
		cutset := arg.word().Text
		if cutset == "" {
			cutset = " \t\r\n"
		}
		return of.each(func(w word.Word) word.Word {
			if name != "trimend" {
				w = word.Literal(strings.TrimLeft(w.Text, cutset))
			}
			if name != "trimstart" {
				w = w.TrimRight(cutset)
			}
			return w
		})
	case strings.HasPrefix(name, "tolower"):
		return of.each(func(w word.Word) word.Word { return word.Literal(strings.ToLower(w.Text)) })
	case name == "split" && len(arg.name()) == 1:
		return listOf(of.word().Fields(arg.word().Text))
	}
	if word.Listed("contains containskey startswith endswith indexof equals", name) {
		return unknown(r.source)
	}
	return something(r.source, of)
}

// objectMethod guesses the object's type from the method's name.
func (r reader) objectMethod(of value, name string, args []value, first value) value {
	switch name {
	case "delete":
		for _, file := range of.words() {
			if holds, certain := first.truth(); holds || !certain {
				r.result("[io.directory]::delete", file, word.Literal("True"))
			} else {
				r.result("[io.file]::delete", file)
			}
		}
		return value{}
	case "kill", "terminate":
		return r.result("stop-process", of.words()...)
	case "downloadstring", "downloaddata":
		return r.result("invoke-restmethod", first.word())
	case "downloadfile":
		if len(args) == 2 {
			return r.result("invoke-webrequest", first.word(), word.Literal("-OutFile"), args[1].word())
		}
	case "uploadfile":
		if len(args) > 1 {
			post, file := word.Literal("-Method:Post"), args[len(args)-1].word()
			return r.result("invoke-webrequest", first.word(), post, word.Literal("-InFile"), file)
		}
	case "getstring":
		return r.decode(of.name(), first)
	case "getnewclosure":
		return of
	case "invokescript":
		return r.capture(func(r reader) { r.evaluateText(first) })
	case "newscriptblock":
		return r.evaluate(r.parse(first.word()))
	}
	for _, arg := range args {
		r.runBlocksIn(arg, value{})
	}
	return something(r.source, append(args, of)...)
}
