package batch

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/word"
)

const (
	// fileCommands are the builtins that are handed on, to be described like programs.
	fileCommands = "rd rmdir del erase move copy ren rename type dir mklink md mkdir"
	// idleCommands change nothing that matters here.
	idleCommands = "title cls color pause prompt ver vol verify break rem"
	ownCommands  = "echo set setlocal endlocal cd chdir pushd popd call start goto exit shift"
)

// A directory is the working directory, on top of those that pushd has saved.
type directory struct {
	path  word.Word
	saved *directory
}

func (r *reader) in(p interp.Process, st state) interp.Process {
	if st.directory == nil {
		return p
	}
	return p.In(st.directory.path)
}

func (r *reader) simple(p interp.Process, n *node, st state) []state {
	return r.execute(p, r.expandLate(n.text, st), r.redirects(n, st), st)
}

func (r *reader) redirects(n *node, st state) (all []word.Redirect) {
	for _, written := range n.redirects {
		file := r.operand(r.expandLate(written.file, st))
		all = append(all, word.Redirect{Access: written.access, File: file, Stdout: written.stdout})
	}
	return all
}

// splitName cuts off the command's name. That of a builtin needs no space after it, as in rd/s and cd\.
func splitName(text string) (name, rest string) {
	text = strings.TrimLeft(text, blanks)
	end := strings.IndexAny(text+" ", delimiters+`/\.:(`)
	name = strings.ToLower(text[:end])
	isBuiltin := word.Listed(fileCommands, name) || word.Listed(ownCommands, name) || word.Listed(idleCommands, name)
	whole := word.SplitQuoted(text, blanks, false)
	switch {
	case len(whole) == 0:
		return "", ""
	case isBuiltin && !IsFile(whole[0]):
		return name, text[end:]
	}
	return whole[0], text[len(whole[0]):]
}

func (r *reader) execute(p interp.Process, text string, redirects []word.Redirect, st state) []state {
	name, rest := splitName(text)
	isOwn := name != "echo" && word.Listed(ownCommands, name) || word.Listed(idleCommands, name) || name == ""
	if !isOwn {
		in := r.invocation(name, rest)
		in.Redirects = redirects
		r.invoke(p, st, in)
		return []state{st}
	}
	if len(redirects) > 0 {
		r.invoke(p, st, interp.Invocation{Source: r.source(text), Redirects: redirects})
	}
	switch rest = strings.TrimLeft(rest, blanks); name {
	case "call":
		return r.call(p, rest, st)
	case "start":
		p.Nest(func() { r.start(p, rest, st) })
	case "set":
		st = r.set(p, rest, st)
	case "cd", "chdir", "pushd", "popd":
		st = r.changeDirectory(name, rest, st)
	case "goto":
		st.jump = labelName(rest)
	case "exit":
		st.jump = endOfFile
	case "shift":
		if st.params != nil && len(*st.params) > 0 {
			shifted := (*st.params)[1:]
			st.params = &shifted
		}
	case "setlocal":
		outer := st
		st.local, st.delayed = &outer, st.delayed || strings.Contains(strings.ToLower(rest), "enabledelayed")
	case "endlocal":
		if st.local != nil {
			params := st.params
			st = *st.local
			st.params = params
		}
	}
	return []state{st}
}

func (r *reader) source(text string) string {
	const longest = 1024
	source := r.shell.Decode(strings.TrimSpace(text)).String()
	return source[:min(len(source), longest)]
}

// invocation splits the arguments as the command that gets them does.
func (r *reader) invocation(name, rest string) interp.Invocation {
	in := interp.Invocation{Source: r.source(name + rest), Argv: []word.Word{r.shell.Decode(unquoted(name))}}
	switch {
	case name == "echo":
		in.Argv = append(in.Argv, r.shell.Decode(rest[min(1, len(rest)):]))
	case word.Listed(fileCommands, name):
		for _, field := range word.SplitQuoted(rest, delimiters, false) {
			// Whoever writes \" means a quote, and cmd reads the drive's root.
			if strings.HasPrefix(field, `\"`) {
				in.Argv, field = append(in.Argv, word.Literal(`\`)), field[1:]
			}
			in.Argv = append(in.Argv, r.operand(field))
		}
	case word.ProgramName(word.WindowsPath(in.Argv[0])) == "cmd":
		// It reads its own command line, quotes and all.
		for _, field := range word.SplitQuoted(rest, blanks, false) {
			in.Argv = append(in.Argv, r.shell.Decode(field))
		}
	default:
		for _, field := range word.SplitQuoted(rest, blanks, true) {
			field = strings.NewReplacer(`\\"`, `\`, `\"`, `"`, `"`, "").Replace(field)
			in.Argv = append(in.Argv, r.shell.Decode(field))
		}
	}
	return in
}

// operand returns a file's name as a builtin reads it. Quotes do not turn a wildcard off.
func (r *reader) operand(field string) word.Word {
	field = unquoted(field)
	if word.Listed("nul nul: con", strings.ToLower(field)) {
		return word.Literal("/dev/null")
	}
	if stem, matchesAll := strings.CutSuffix(field, "*.*"); matchesAll {
		field = stem + "*"
	}
	return r.shell.Decode(field).Globbing("*?")
}

// invoke hands a command on, with the variables that a program would inherit.
func (r *reader) invoke(p interp.Process, st state, in interp.Invocation) {
	if len(in.Argv) > 0 && !word.Listed(fileCommands+" echo", in.Argv[0].Text) {
		var assignments []word.Word
		for v := st.variables; v != nil; v = v.earlier {
			if p.Spend(1); v.name[0] != '%' {
				assignments = append(assignments, p.Decode(v.name+"="+v.value))
			}
		}
		slices.Reverse(assignments)
		p, _ = p.Exporting(assignments)
	}
	p.Nest(func() { r.in(p, st).Invoke(in) })
}

func (r *reader) set(p interp.Process, text string, st state) state {
	option := strings.ToLower(text[:min(len(text), len("/a"))])
	if option == "/a" || option == "/p" {
		text = strings.TrimLeft(text[len(option):], blanks)
	}
	if end := strings.LastIndex(text, `"`); end > 0 && text[0] == '"' {
		text = text[1:end]
	}
	name, value, assigns := strings.Cut(text, "=")
	switch {
	case text == "":
		r.invoke(p, st, interp.Invocation{Source: "set", Argv: []word.Word{word.Literal("printenv")}})
	case !assigns:
	case option == "/a":
		name, value = strings.TrimRight(name, " +-*/"), r.encode(word.Digits(r.source(value)))
	case option == "/p":
		value = r.unknown(word.Opaque, "%"+name+"%")
	}
	if !assigns || name == "" {
		return st
	}
	return st.with(name, value)
}

func (r *reader) changeDirectory(verb, text string, st state) state {
	current := &directory{path: r.shell.Directory()}
	if st.directory != nil {
		current = st.directory
	}
	if first, rest, _ := strings.Cut(text, " "); word.Listed("/d //d", strings.ToLower(first)) {
		text = rest
	}
	next := directory{saved: current.saved}
	switch text = unquoted(strings.TrimSpace(text)); {
	case verb == "popd" && current.saved != nil:
		st.directory = current.saved
		return st
	case verb == "popd", text == "":
		return st
	case verb == "pushd":
		next.saved = current
	}
	next.path = r.in(r.shell, st).In(word.WindowsPath(r.shell.Decode(text))).Directory()
	r.shell.Spend(len(next.path.Text) / 16)
	st.directory = &next
	return st
}

func (r *reader) call(p interp.Process, text string, st state) (ends []state) {
	if !strings.HasPrefix(text, ":") {
		p.Nest(func() { ends = r.execute(p, r.expandPercents(text, st), nil, st) })
		name, _ := splitName(text)
		for i := range ends {
			ends[i].ranUnread = ends[i].ranUnread || IsFile(unquoted(name))
		}
		return ends
	}
	line, found := r.labels[labelName(text)]
	if !found || !r.isFile || r.calls >= mostCalls {
		p.Gap("a subroutine that was not followed")
		return []state{st}
	}
	// %~dp0 still names the file.
	params := slices.Concat((*st.params)[:min(1, len(*st.params))],
		word.SplitQuoted(text, delimiters, false)[1:])
	inside := st
	inside.params, inside.local = &params, nil
	r.calls++
	p.Nest(func() { ends = r.runFrom(p, line, inside) })
	r.calls--
	for i := range ends {
		ends[i].params, ends[i].local = st.params, st.local
	}
	return ends
}

// start runs what follows its options and the window's title, which is the first quoted argument.
func (r *reader) start(p interp.Process, text string, st state) {
	args, titled := word.SplitQuoted(text, blanks, false), false
	for ; len(args) > 0; args = args[1:] {
		switch option := strings.ToLower(args[0]); {
		case option == "/d" && len(args) > 1:
			st, args = r.changeDirectory("cd", args[1], st), args[1:]
		case option[0] == '"' && !titled:
			titled = true
		case option[0] != '/':
			r.execute(p.Silent(), strings.Join(args, " "), nil, st)
			return
		}
	}
}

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
	case upper == "DATE", upper == "TIME", st.ranUnread, !r.isFile: // only in a file does an unset one vanish
		return r.encode(word.Some(source))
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
