package batch

import (
	"cmp"
	"path"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// A variable is one assignment, on top of the earlier ones. The name of a for's variable starts with %.
type variable struct {
	name, value string
	earlier     *variable
}

func (st state) with(name, value string) state {
	st.variables = &variable{name, value, st.variables}
	return st
}

func (r *reader) encode(w word.Word) string {
	return strings.ReplaceAll(r.shell.Encode(w), word.WildMark, "")
}

func (r *reader) unknown(kind word.HoleKind, source string) string {
	return r.encode(word.Unknown(word.Hole{Kind: kind, Source: r.shell.Decode(source).String()}))
}

func (r *reader) assigned(name string, st state) (string, bool) {
	for v := st.variables; v != nil; v = v.earlier {
		r.shell.Spend(1)
		isRespelled := name[0] != '%' && strings.EqualFold(v.name, name) // only a for's variable has a letter case
		if v.name == name || isRespelled {
			return v.value, true
		}
	}
	return "", false
}

func (r *reader) lookUp(name string, st state) string {
	if name == "" {
		return ""
	}
	source, upper := "%"+name+"%", strings.ToUpper(name)
	if value, isSet := r.assigned(name, st); isSet && value != "" {
		return value
	} else if isSet {
		return r.unknown(word.Unset, source)
	}
	for _, spelling := range [...]string{name, upper} {
		if value, isSet := r.shell.Getenv(spelling); isSet {
			return r.encode(value)
		}
	}
	switch {
	case upper == "CD":
		return r.encode(r.in(r.shell, st).Directory())
	case upper == "ERRORLEVEL", upper == "RANDOM":
		return r.encode(word.Digits(source))
	case upper == "DATE", upper == "TIME", st.borrowed, !r.isFile: // only in a file does an unset one vanish
		return r.encode(word.Derived(source).NonEmpty())
	}
	return r.unknown(word.Unset, source)
}

// substitute replaces what starts at each mark. replace gets the text after it, and says how much of that it used.
func (r *reader) substitute(text, mark string, replace func(after string) (value string, used int)) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, mark)
		r.shell.Spend(1 + len(before)/16)
		if out.WriteString(before); !found {
			return out.String()
		}
		value, used := replace(after)
		r.shell.Spend(len(value) / 16)
		out.WriteString(value)
		text = after[used:]
	}
}

// expandPercents is cmd's first pass over a line.
func (r *reader) expandPercents(line string, st state) string {
	return r.substitute(line, "%", func(after string) (string, int) {
		if !r.isFile || after == "" {
			return r.reference(after, "%", st)
		}
		switch params := *st.params; after[0] {
		case '%':
			return "%", 1
		case '*':
			return strings.Join(params[min(1, len(params)):], " "), 1
		}
		if value, used := r.modified(after, st, func(c byte) (string, bool) { return r.param(c, st) }); used > 0 {
			return value, used
		}
		return r.reference(after, "%", st)
	})
}

func (r *reader) param(digit byte, st state) (string, bool) {
	if !isDigit(digit) {
		return "", false
	}
	if i := int(digit - '0'); i < len(*st.params) {
		return (*st.params)[i], true
	}
	return r.unknown(word.Unset, "%"+string(digit)), true
}

// expandLate replaces the variables of for and delayed expansion, just before a command runs.
func (r *reader) expandLate(text string, st state) string {
	text = r.substitute(text, "%", func(after string) (string, int) {
		value, used := r.modified(after, st, func(c byte) (string, bool) {
			value, _ := r.assigned("%"+string(c), st)
			return value, value != ""
		})
		if used == 0 {
			return "%", 0
		}
		return value, used
	})
	if !st.delayed {
		return text
	}
	return r.substitute(text, "!", func(after string) (string, int) { return r.reference(after, "!", st) })
}

// reference reads NAME%, NAME:old=new% or NAME:~from,length%.
func (r *reader) reference(after, mark string, st state) (value string, used int) {
	inside, _, closed := strings.Cut(after, mark)
	name, edit, isEdited := strings.Cut(inside, ":")
	if !closed || name == "" || strings.ContainsAny(name, " \t\"\\/~&|<>=") {
		return mark, 0
	}
	value = r.lookUp(name, st)
	old, replacement, replaces := strings.Cut(edit, "=")
	known := r.shell.Decode(value).Known()
	switch {
	case !isEdited:
	case replaces && known && old != "" && old[0] != '*':
		r.shell.Spend(strings.Count(value, old) * (1 + len(replacement)/16))
		value = strings.ReplaceAll(value, old, replacement)
	case edit == "~0,-1" && known && strings.HasSuffix(value, `\`):
		value = value[:len(value)-1]
	default:
		value = r.unknown(word.Opaque, mark+inside+mark)
	}
	return value, len(inside) + 1
}

// modified reads a variable of one character, which ~ and modifiers such as dp may precede.
// It uses nothing if there is none.
func (r *reader) modified(after string, st state, find func(byte) (string, bool)) (value string, used int) {
	const modifiers = "fdpnxsatzFDPNXSATZ"
	last := 0
	if strings.HasPrefix(after, "~") {
		head := after[1:min(len(after), len(modifiers))]
		last = 1 + len(head) - len(strings.TrimLeft(head, modifiers))
	}
	for i := min(last, len(after)-1); i >= 0; i-- {
		if value, found := find(after[i]); found && i == 0 {
			return value, 1
		} else if found {
			return r.pathPart(unquoted(value), strings.ToLower(after[1:i]), st), i + 1
		}
	}
	return "", 0
}

func (r *reader) pathPart(value, modifiers string, st state) string {
	file := r.shell.Decode(value)
	if isUnknownPath := modifiers == "f" && !file.Known(); modifiers == "" || isUnknownPath {
		return value
	}
	full := word.Under(r.in(r.shell, st).Directory(), word.WindowsPath(file))
	dir, base := path.Split(path.Clean(full.Text))
	extension := path.Ext(base)
	part := map[string]string{
		"f": dir + base, "dpnx": dir + base, "dp": strings.TrimSuffix(dir, "/") + `\`, "nx": base, "x": extension,
		"n": strings.TrimSuffix(base, extension), "dpn": strings.TrimSuffix(dir+base, extension),
	}[modifiers]
	if !full.Known() {
		part = ""
	}
	return cmp.Or(part, r.encode(word.Derived("%~"+modifiers, file).NonEmpty()))
}
