package pwsh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
	"example.com/hookkit/rules/internal/word"
)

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
	case r.borrowed || word.Listed(automatic, key):
		return something(source)
	}
	return text(word.Unknown(word.Hole{Kind: word.Unset, Source: source}))
}

func (r reader) home() word.Word {
	if home, ok := r.shell.LookupEnv("HOME"); ok {
		return home
	}
	return word.Derived("$HOME").NonEmpty()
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
