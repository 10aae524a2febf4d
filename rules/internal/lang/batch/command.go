package batch

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/sh"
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

func (r *reader) in(p sh.Process, st state) sh.Process {
	if st.directory == nil {
		return p
	}
	return p.In(st.directory.path)
}

func (r *reader) simple(p sh.Process, n *node, st state) []state {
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
	whole := fields(text, blanks, false)
	switch {
	case len(whole) == 0:
		return "", ""
	case isBuiltin && !IsFile(whole[0]):
		return name, text[end:]
	}
	return whole[0], text[len(whole[0]):]
}

func (r *reader) execute(p sh.Process, text string, redirects []word.Redirect, st state) []state {
	name, rest := splitName(text)
	isOwn := name != "echo" && word.Listed(ownCommands, name) || word.Listed(idleCommands, name) || name == ""
	if !isOwn {
		in := r.invocation(name, rest)
		in.Redirects = redirects
		r.invoke(p, st, in)
		return []state{st}
	}
	if len(redirects) > 0 {
		r.invoke(p, st, sh.Invocation{Source: r.source(text), Redirects: redirects})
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
func (r *reader) invocation(name, rest string) sh.Invocation {
	in := sh.Invocation{Source: r.source(name + rest), Argv: []word.Word{r.shell.Decode(unquoted(name))}}
	switch {
	case name == "echo":
		in.Argv = append(in.Argv, r.shell.Decode(rest[min(1, len(rest)):]))
	case word.Listed(fileCommands, name):
		for _, field := range fields(rest, delimiters, false) {
			// Whoever writes \" means a quote, and cmd reads the drive's root.
			if strings.HasPrefix(field, `\"`) {
				in.Argv, field = append(in.Argv, word.Literal(`\`)), field[1:]
			}
			in.Argv = append(in.Argv, r.operand(field))
		}
	default:
		for _, field := range fields(rest, blanks, true) {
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
	field = strings.ReplaceAll(field, "*", word.WildMark+"*")
	return r.shell.Decode(strings.ReplaceAll(field, "?", word.WildMark+"?"))
}

// invoke hands a command on, with the variables that a program would inherit.
func (r *reader) invoke(p sh.Process, st state, in sh.Invocation) {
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

func (r *reader) set(p sh.Process, text string, st state) state {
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
		r.invoke(p, st, sh.Invocation{Source: "set", Argv: []word.Word{word.Literal("printenv")}})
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

func (r *reader) call(p sh.Process, text string, st state) (ends []state) {
	if !strings.HasPrefix(text, ":") {
		p.Nest(func() { ends = r.execute(p, r.expandPercents(text, st), nil, st) })
		name, _ := splitName(text)
		for i := range ends {
			ends[i].borrowed = ends[i].borrowed || IsFile(unquoted(name))
		}
		return ends
	}
	line, found := r.labels[labelName(text)]
	if !found || !r.isFile || r.calls >= mostCalls {
		p.Gap("a subroutine that was not followed")
		return []state{st}
	}
	// %~dp0 still names the file.
	params := slices.Concat((*st.params)[:min(1, len(*st.params))], fields(text, delimiters, false)[1:])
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
func (r *reader) start(p sh.Process, text string, st state) {
	args, titled := fields(text, blanks, false), false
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
