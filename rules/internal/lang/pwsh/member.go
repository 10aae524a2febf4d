package pwsh

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/lang/interp"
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
		r.spendOn(args[i])
	}
	switch r.spendOn(of); {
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

// An edit of a file's lines is listed as a command, as sed would be, so that the guard can tell whether a secret
// in them is left.

// LineEditor is the name of that command. Its operands are a regular expression and what replaces each match.
const LineEditor = "[string]::replace"

// A cut is what a list was split from.
type cut struct {
	text      word.Word
	separator string // a regular expression
}

// holdsLines reports whether a value is the lines of a file, each by itself.
func holdsLines(v value) bool {
	hole := v.only().Only()
	if hole == nil || hole.Kind != word.Output {
		return false
	}
	joinsLines := func(arg word.Word) bool {
		parameter := strings.ToLower(arg.Text)
		return strings.HasPrefix(parameter, "-ra") || strings.HasPrefix(parameter, "-del")
	}
	const lineByLine = "get-content cat where-object select-string select-object sort-object " + LineEditor
	return !slices.ContainsFunc(word.Upstream(v.word()), func(cmd *word.Command) bool {
		return !cmd.Is(lineByLine) || slices.ContainsFunc(cmd.Args, joinsLines)
	})
}

func (r reader) editLines(lines value, pattern, with string) value {
	argv := []word.Word{word.Literal(LineEditor), word.Literal(pattern), word.Literal(with)}
	return r.capture(func(r reader) { r.invoke(interp.Invocation{Argv: argv}, lines) })
}

// splitUnknown returns the fields of a text that is not known. The arguments are a separator and perhaps a limit.
func (r reader) splitUnknown(of, args value, asPattern func(string) string) value {
	fields := unknown(r.source, of, args)
	words := args.words()
	isPlainSplit := len(words) == 1 || len(words) == 2 && words[1].Text == "2"
	if isPlainSplit && args.known() && !r.shell.Exact() && holdsLines(of) {
		fields.items[0].from = &cut{of.word(), asPattern(words[0].Text)}
	}
	return fields
}

func (r reader) firstField(from *cut) value {
	return r.editLines(text(from.text), "(?:"+from.separator+").*", "")
}

// pureTypes have only static members that change nothing and read no file.
const pureTypes = "math string char int datetime timespan guid version convert text.encoding text.utf8encoding"

func nth(args []value, i int) value {
	if i >= len(args) {
		return value{}
	}
	return args[i]
}

// static follows [type]::name. Any call that it does not work out is listed as a command.
func (r reader) static(member string, isCall bool, args []value) value {
	owner, name, _ := strings.Cut(member[1:], "]::")
	if v, ok := r.staticValue(member, args); ok {
		return v
	}
	switch {
	case owner == "text.encoding" && !isCall && !strings.Contains(name, word.HoleMark):
		return r.likely(literal(name))
	case word.Listed(pureTypes, owner), owner == "io.path" && name != "gettempfilename":
		return something(r.source, args...)
	case strings.Contains(member, word.HoleMark) || !isCall:
		r.shell.Gap("a static member that is not known")
		return something(r.source, args...)
	}
	var operands []argument
	for _, arg := range args {
		r.runBlocksIn(arg, value{})
		if arg.shape != choice {
			arg = text(word.Join("\n", arg.words()...))
		}
		operands = append(operands, argument{value: arg, quoted: true})
	}
	r.source = ""
	return r.capture(func(r reader) { r.program(word.Literal(member), invocation{args: operands}, nil) })
}

func (r reader) staticValue(member string, args []value) (v value, ok bool) {
	first := nth(args, 0)
	switch member {
	case "[scriptblock]::create", "[management.automation.scriptblock]::create":
		r.shell.Gap("code that is made from text")
		return r.evaluate(r.parse(first.word())), true
	case "[io.path]::combine", "[io.path]::join":
		v = first
		for _, part := range args[min(1, len(args)):] {
			if start := part.word().Text; member == "[io.path]::combine" && isRooted(start) {
				v = part
			} else {
				v = r.below(v, part)
			}
		}
	case "[io.path]::getfullpath":
		v = r.located(first)
	case "[io.path]::getdirectoryname":
		v = first.each(parent)
	case "[io.path]::gettemppath":
		v = r.concatenate(r.variable(&syntax.Variable{Scope: "env", Name: "TEMP"}), literal("/"))
	case "[environment]::getenvironmentvariable":
		if v = r.variable(&syntax.Variable{Scope: "env", Name: first.word().String()}); !first.known() {
			return value{}, false
		}
	case "[environment]::getfolderpath":
		v = r.specialFolder(first.name())
	case "[environment]::newline":
		v = literal("\n")
	case "[string]::empty":
		v = literal("")
	case "[convert]::frombase64string":
		v = first // the bytes stay encoded until GetString
	default:
		folder, isFolder := strings.CutPrefix(member, "[environment+specialfolder]::")
		return literal(folder), isFolder && !strings.Contains(folder, word.HoleMark)
	}
	return r.likely(v), true
}

func isRooted(name string) bool {
	return word.IsWindowsPath(name) || strings.HasPrefix(name, "/") || strings.HasPrefix(name, `\`)
}

func (r reader) specialFolder(name string) value {
	const folders = ` userprofile= desktop=/Desktop mydocuments=/Documents personal=/Documents mypictures=/Pictures
		mymusic=/Music myvideos=/Videos applicationdata=/AppData/Roaming localapplicationdata=/AppData/Local`
	for pair := range strings.FieldsSeq(folders) {
		if below, found := strings.CutPrefix(pair, name+"="); found {
			return r.concatenate(text(r.home()), literal(below))
		}
	}
	return something(r.source)
}

// decode is GetString of an encoding, for bytes that came from Base64 or from a download.
func (r reader) decode(encoding string, data value) value {
	if plain, ok := FromBase64(data.word().Text, encoding == "unicode"); ok {
		return r.likely(text(r.shell.Text(plain)))
	}
	return unknown(r.source, data)
}

// FromBase64 decodes text, which for -EncodedCommand is in UTF-16.
func FromBase64(encoded string, isUTF16 bool) (string, bool) {
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded), ""))
	if isUTF16 {
		data = append([]byte{0xff, 0xfe}, data...)
	}
	return string(userfile.UTF8(data)), err == nil
}
