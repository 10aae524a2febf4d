package pwsh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
	"example.com/hookkit/rules/internal/word"
)

// mostChoices limits the values that one variable or one command is followed with.
const mostChoices = 16

// A value is what an expression gives. The zero value is $null. It is never changed.
type value struct {
	items []item
	shape shape
}

type shape uint8

const (
	scalar shape = iota
	array
	choice // any one of the items
)

// An item is one object. One that is a hole may stand for any number of them.
type item struct {
	word.Word
	kind    kind
	block   *syntax.ScriptBlock
	entries []entry
	from    *cut // set for the fields of a file's line
}

type kind uint8

const (
	plain kind = iota // a string, or whatever a hole holds
	number
	truth
	table
	typeName
	parameterName // -Name in $args, which splatting makes a parameter again
)

type entry struct {
	key   string
	value value
}

func single(it item) value    { return value{items: []item{it}} }
func text(w word.Word) value  { return single(item{Word: w}) }
func literal(s string) value  { return text(word.Literal(s)) }
func digits(why string) value { return single(item{Word: word.Digits(why), kind: number}) }

func boolean(holds bool) value {
	if holds {
		return single(item{Word: word.Literal("True"), kind: truth})
	}
	return single(item{Word: word.Literal("False"), kind: truth})
}

// lines returns what a program prints as the objects that PowerShell makes of it.
func lines(output word.Word) value { return listOf(output.Fields("\r\n")) }

func listOf(words []word.Word) (v value) {
	for _, w := range words {
		v.items = append(v.items, item{Word: w})
	}
	if len(words) > 1 {
		v.shape = array
	}
	return v
}

// unknown returns a value that is computed from others when the script runs.
func unknown(source string, inputs ...value) value {
	var words []word.Word
	for _, input := range inputs {
		words = append(words, input.words()...)
	}
	return text(word.Derived(source, words...))
}

// something is [unknown] for a value that is not empty.
func something(source string, inputs ...value) value {
	return unknown(source, inputs...).each(word.Word.NonEmpty)
}

func (v value) words() []word.Word {
	words := make([]word.Word, len(v.items))
	for i, it := range v.items {
		words[i] = it.Word
	}
	return words
}

// word returns the value as one string.
func (v value) word() word.Word {
	if v.shape == choice {
		return word.Derived(v.items[0].String(), v.words()...).NonEmpty()
	}
	return word.Join(" ", v.words()...)
}

// stream returns the value as a program's input.
func (v value) stream() word.Word { return word.Join("\n", append(v.words(), word.Word{})...) }

// name returns the value as a name whose letter case does not count.
func (v value) name() string { return strings.ToLower(v.word().Text) }

func (v value) known() bool {
	return v.shape != choice && !slices.ContainsFunc(v.items, func(it item) bool { return !it.Known() })
}

// only returns the value's one item, or the zero item.
func (v value) only() item {
	if len(v.items) != 1 {
		return item{}
	}
	return v.items[0]
}

// each changes the text of every item.
func (v value) each(change func(word.Word) word.Word) value {
	v.items = slices.Clone(v.items)
	for i, it := range v.items {
		v.items[i].Word = change(it.Word)
	}
	return v
}

// choices returns the values that this one may turn out to be.
func (v value) choices() []value {
	if v.shape != choice {
		return []value{v}
	}
	all := make([]value, len(v.items))
	for i, it := range v.items {
		all[i] = single(it)
	}
	return all
}

// truth reports how a condition takes the value, if that is certain.
func (v value) truth() (holds, certain bool) {
	if !v.known() || len(v.items) != 1 {
		return len(v.items) > 0, v.known()
	}
	it := v.items[0]
	isZero := it.kind != plain && word.Listed("False 0", it.Text)
	return it.Text != "" && !isZero, true
}

func (it item) isBlank() bool {
	hole := it.Only()
	isUnset := hole != nil && hole.Kind == word.Unset && hole.Secret == ""
	return it.Text == "" || isUnset
}

// either returns a value that is one of several. It leaves out the blank ones, which mostly wait to be replaced.
func (r reader) either(values ...value) value {
	if len(values) == 1 {
		return values[0]
	}
	var all value
	for _, v := range values {
		r.shell.Spend(len(v.items))
		if v.shape == array {
			all.shape = array
		}
		for _, it := range v.items {
			isSame := func(other item) bool {
				return it.Equal(other.Word) && it.block == other.block && it.kind != table
			}
			if !it.isBlank() && !slices.ContainsFunc(all.items[:min(len(all.items), mostChoices)], isSame) {
				all.items = append(all.items, it)
			}
		}
	}
	switch {
	case len(all.items) == 0:
		return unknown(r.source)
	case all.shape == array:
	case len(all.items) > mostChoices:
		all = value{append(all.items[:mostChoices-1], something(r.source, all).items...), choice}
	case len(all.items) > 1:
		all.shape = choice
	}
	return all
}

// likely returns a value that is a good guess, or a hole when the reading must be exact.
func (r reader) likely(v value) value {
	if r.shell.Exact() {
		return unknown(r.source, v)
	}
	return v
}

// combine applies an operation to each choice of two values.
func (r reader) combine(left, right value, operation func(left, right value) value) value {
	var results []value
	for _, l := range left.choices() {
		for _, other := range right.choices() {
			result := operation(l, other)
			r.spendOn(result)
			results = append(results, result)
		}
	}
	return r.either(results...)
}

// spendOn counts a value's size against the limit on work.
func (r reader) spendOn(v value) {
	for _, it := range v.items {
		r.shell.Spend(1 + len(it.Holes) + len(it.Text)/64)
	}
}

func (r reader) concatenate(left, right value) value {
	return r.combine(left, right, func(left, right value) value {
		return text(word.Join("", left.word(), right.word()))
	})
}

const (
	scopes   = "script global local private using variable"
	readOnly = "home pid host true false null pshome psversiontable shellid executioncontext iswindows islinux ismacos"
	// automatic variables are always set, to something that the reader does not know.
	automatic = `? ^ $ host error matches myinvocation pshome psversiontable psboundparameters pscmdlet
		psculture psedition psstyle shellid executioncontext iswindows islinux ismacos this`
	// quietSettings change what is shown, and never what runs.
	quietSettings = "erroractionpreference progresspreference verbosepreference warningpreference informationpreference"
)

// keyOf returns the name under which a variable is kept. That of another drive's item starts with the drive.
func keyOf(v *syntax.Variable) string {
	name := strings.ToLower(v.Name)
	switch {
	case v.Scope != "" && !word.Listed(scopes, v.Scope):
		return v.Scope + ":" + name
	case name == "psitem":
		return "_"
	}
	return name
}

func isFileItem(v *syntax.Variable) bool {
	return v.Scope != "" && !word.Listed(scopes+" env function alias", v.Scope)
}

func (r reader) variable(v *syntax.Variable) value {
	if isFileItem(v) {
		r.shell.Gap("a file as a variable")
		return r.result("get-content", r.restore(v.Scope+":"+v.Name))
	}
	key := keyOf(v)
	found, isSet := r.variables[key]
	if !isSet {
		found = r.preset(v, key)
	}
	switch {
	case r.shell.Exact() && word.Listed(scopes, v.Scope):
		return r.likely(found)
	case r.shell.Exact() || word.Listed(readOnly, key):
	case r.testing:
		r.tested[key] = true
	case r.tested[key] && found.word().Text == "":
		return something("$" + v.Name)
	case r.tested[key]:
		return found.each(word.Word.NonEmpty)
	}
	return found
}

// preset returns a variable that the script has not set.
func (r reader) preset(v *syntax.Variable, key string) value {
	source := "$" + v.Name
	switch {
	case v.Scope == "env":
		return text(r.shell.Inherit(v.Name, "$env:"+v.Name))
	case key == "null":
		return value{}
	case key == "true" || key == "false":
		return boolean(key == "true")
	case key == "home":
		return text(r.home())
	case key == "pwd":
		return r.variables[locationKey]
	case key == "profile":
		const profile = "/Documents/PowerShell/Microsoft.PowerShell_profile.ps1"
		return r.likely(r.concatenate(text(r.home()), literal(profile)))
	case key == "pid" || key == "lastexitcode":
		return digits(source)
	case r.ranUnread || word.Listed(automatic, key):
		return something(source)
	}
	return text(word.Unknown(word.Hole{Kind: word.Unset, Source: source}))
}

func (r reader) home() word.Word {
	if home, ok := r.shell.LookupEnv("HOME"); ok {
		return home
	}
	return word.Some("$HOME")
}

func (r reader) assignment(node *syntax.Assign) value {
	v := r.evaluate(node.Value)
	switch node.Op {
	case "=":
	case "??=":
		v = r.operate("??", r.evaluate(node.Target), v)
	case "+=":
		old := r.evaluate(node.Target)
		if len(old.items) == 1 && old.only().isBlank() && old.shape == scalar {
			old = r.likely(value{})
		}
		v = r.operate("+", old, v)
	default:
		v = unknown(r.source, r.evaluate(node.Target), v)
	}
	r.assign(node.Target, v)
	return v
}

func (r reader) assign(target syntax.Node, v value) {
	switch target := target.(type) {
	case *syntax.Variable:
		r.assignVariable(target, v)
	case *syntax.Cast:
		r.assign(target.Value, r.cast(target.Type, v))
	case *syntax.Array:
		for i, element := range target.Elements {
			part := unknown(r.source, v)
			if v.shape == array && len(v.items) == len(target.Elements) {
				part = r.likely(single(v.items[i]))
			} else if from := v.only().from; from != nil && i == 0 {
				part = r.firstField(from)
			}
			r.assign(element, part)
		}
	case *syntax.Member:
		r.assignPart(target.Of, r.evaluate(target.Name), v)
	case *syntax.Index:
		r.assignPart(target.Of, r.evaluate(target.At), v)
	default:
		r.shell.Gap("an assignment to an expression")
	}
}

func (r reader) assignVariable(target *syntax.Variable, v value) {
	key := keyOf(target)
	isSetting := key == "ofs" || strings.HasPrefix(key, "ps") || strings.HasSuffix(key, "preference")
	isLoudSetting := isSetting && !word.Listed(quietSettings, key)
	switch {
	case key == "null":
		return
	case word.Listed(readOnly, key):
		// PowerShell reports an error, and goes on with the old value.
		r.shell.Gap("an assignment to the read-only $" + key)
		return
	case isFileItem(target):
		r.shell.Gap("a file as a variable")
		r.result("set-content", r.restore(target.Scope+":"+target.Name), v.word())
		return
	case target.Scope == "env":
		if r.shell.Spend(len(r.exported)); !slices.Contains(r.exported, target.Name) {
			r.exported = append(r.exported, target.Name)
		}
	case strings.Contains(key, ":") || target.Scope == "private" || isLoudSetting:
		r.shell.Gap("a change to how PowerShell runs commands")
	}
	r.store(key, v, target.Scope == "script" || target.Scope == "global")
}

// assignPart sets a property or an element. Other variables may hold the same object, and a setter may do anything.
func (r reader) assignPart(of syntax.Node, key, v value) {
	owner := r.evaluate(of)
	if owner.only().kind == typeName && owner.name() == "console" && key.name() == "outputencoding" {
		return
	}
	r.shell.Gap("an assignment to a property or an element")
	variable, isVariable := of.(*syntax.Variable)
	switch it := owner.only(); {
	case !isVariable:
	case it.kind == table:
		r.shell.Spend(len(it.entries))
		others := slices.DeleteFunc(slices.Clone(it.entries), func(e entry) bool { return e.key == key.name() })
		it.entries = slices.Concat(others, []entry{{key.name(), v}})
		r.set(keyOf(variable), single(it))
	case owner.shape == array:
		r.set(keyOf(variable), r.either(owner, v))
	}
}

// environment returns the NAME=value words that the script passes to a program.
func (r reader) environment() (words []word.Word) {
	r.shell.Spend(len(r.exported))
	for _, name := range r.exported {
		if v, isSet := r.variables["env:"+strings.ToLower(name)]; isSet {
			words = append(words, word.Join("=", word.Literal(r.restore(name).String()), v.choices()[0].word()))
		}
	}
	return words
}
