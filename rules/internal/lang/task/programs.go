package task

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// A rakeTask is the lines of a Ruby file that define one task.
type rakeTask struct {
	name, namespace string
	file            int
	from, to        int
}

// Rake reads Rakefiles. The recipe of a file is its Ruby code without the tasks that do not run.
func Rake(p *Plan) {
	root, dir := p.nearest("Rakefile rakefile Rakefile.rb")
	files := p.rakefiles(root, dir)
	var tasks []rakeTask
	for i, file := range files {
		tasks = append(tasks, outlineRakefile(i, file.Text)...)
	}
	wanted, defined := slices.Clone(p.Tasks), map[string]bool{}
	for _, task := range tasks {
		defined[task.name] = true
	}
	for i := 0; i < len(wanted); i++ {
		for _, task := range tasks {
			if p.spend(0); task.name != wanted[i] {
				continue
			}
			at := p.part(files[task.file], task.from, task.to)
			for _, name := range prerequisitesOf(at.Text) {
				if defined[task.namespace+name] {
					name = task.namespace + name
				} else if !defined[name] { // a gem's, of which the name is all that is known
					step := Step{Source: quoted("rake", name), Line: at.Line}
					p.add(Recipe{Definition: at, Name: task.name, Dir: dir, Steps: []Step{step}})
				}
				wanted = p.including(wanted, name)
			}
		}
	}
	for i, file := range files {
		code, name := []byte(file.Text), ""
		for _, task := range tasks {
			if p.spend(len(wanted)); task.file == i && slices.Contains(wanted, task.name) {
				name = task.name
			} else if task.file == i {
				blank(code[task.from:task.to])
			}
		}
		if name != "" {
			p.addProgram(file, name, dir, Step{Source: "#!/usr/bin/env ruby\n" + string(code)})
		}
	}
}

// rakefiles returns a Rakefile, the files that Rake and Rails add to it, and those that any of
// them loads by a name or a glob.
func (p *Plan) rakefiles(root File, dir string) []File {
	files := []File{root}
	add := func(pattern string) {
		for _, name := range p.glob(pattern) {
			if file, _ := p.read(name); file.Path != "" && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	for pattern := range strings.FieldsSeq("rakelib/* tasks/* lib/tasks/* lib/tasks/*/*") {
		add(path.Join(dir, pattern+".rake"))
	}
	for i := 0; i < len(files); i++ { //nolint:intrange // the list grows
		for line := range strings.Lines(files[i].Text) {
			if !word.MatchAny("load* import* require* Dir* FileList*", strings.TrimSpace(line)) {
				continue
			}
			_, name, _ := strings.Cut(strings.ReplaceAll(line, "'", `"`), `"`)
			name, _, _ = strings.Cut(strings.TrimPrefix(name, "#{__dir__}"), `"`)
			if path.Ext(name) == "" {
				name += ".rb"
			}
			add(path.Join(dir, name))
			add(path.Join(path.Dir(files[i].Path), name))
		}
	}
	return files
}

func blank(code []byte) {
	for i, c := range code {
		if c != '\n' {
			code[i] = ' '
		}
	}
}

// outlineRakefile finds the tasks and their namespaces by their indentation.
func outlineRakefile(file int, text string) (tasks []rakeTask) {
	type block struct {
		indent    int
		namespace string
	}
	open, offset, inTask := []block{{indent: -1}}, 0, false
	for line := range strings.Lines(text) {
		code, start := strings.TrimSpace(line), offset
		offset += len(line)
		for code != "" && indentOf(line) <= open[len(open)-1].indent {
			open, inTask = open[:len(open)-1], false
		}
		keyword, namespace := code[:word.NameLength(code, "_")], open[len(open)-1].namespace
		names := append(rubyNames(code[len(keyword):]), "")
		switch {
		case inTask:
			tasks[len(tasks)-1].to = offset
		case keyword == "namespace":
			open = append(open, block{indentOf(line), namespace + names[0] + ":"})
		case keyword == "task", keyword == "multitask":
			tasks = append(tasks, rakeTask{namespace + names[0], namespace, file, start, offset})
			open, inTask = append(open, block{indentOf(line), namespace}), true
		}
	}
	return tasks
}

// rubyNames returns the symbols, strings and words of a line, up to its block.
func rubyNames(code string) (names []string) {
	code, _, _ = strings.Cut(code, "{")
	isPunctuation := func(r rune) bool { return word.NameLength(string(r), "_-:%") == 0 }
	for field := range strings.FieldsFuncSeq(code, isPunctuation) {
		if field == "do" {
			break
		} else if name := strings.Trim(field, ":"); name != "" && name[0] != '%' {
			names = append(names, name)
		}
	}
	return names
}

// prerequisitesOf returns the tasks that a definition names after its own, and those that it
// invokes.
func prerequisitesOf(definition string) (names []string) {
	header, _, _ := strings.Cut(definition, "\n")
	if strings.Count(header, "[") > strings.Count(header, "]") {
		header, _, _ = strings.Cut(definition, "]")
	}
	header, _, _ = strings.Cut(header, " #")
	_, list, _ := strings.Cut(strings.Replace(header, ": ", "=>", 1), "=>")
	names = rubyNames(list)
	for _, invoked := range strings.Split(definition, "Task[")[1:] {
		name, _, _ := strings.Cut(invoked, "]")
		names = append(names, rubyNames(name)...)
	}
	return names
}

// Nox reads noxfile.py. Its recipe is the program, with the sessions' functions as arguments.
func Nox(p *Plan) {
	file, dir := p.nearest("noxfile.py")
	if file.Path == "" || len(p.Tasks) == 0 {
		return
	}
	var functions []string
	for _, name := range p.Tasks {
		functions = append(functions, name, strings.TrimRight(name, "-.0123456789"))
	}
	isWanted := func(name string) bool { return slices.Contains(functions, name) }
	// A session may go by another name, and may ask for more. Plugins bring their own decorator.
	sessions := strings.Split("\n"+file.Text, "\n@")[1:]
	for before := 0; before != len(functions); {
		before = len(functions)
		for _, session := range sessions {
			p.spend(len(session))
			decorator, definition, _ := strings.Cut(session, "\ndef ")
			function := definition[:word.NameLength(definition, "_")]
			if isWanted(function) || slices.ContainsFunc(stringsAfter("name=", decorator), isWanted) {
				functions = p.including(functions, function)
				functions = p.including(functions, stringsAfter(".notify(", definition)...)
				functions = p.including(functions, stringsAfter("requires=", decorator)...)
			}
		}
	}
	program := Step{Source: "#!/usr/bin/env python\n" + file.Text, Params: functions}
	p.addProgram(file, p.Tasks[0], dir, program)
}

// stringsAfter returns the string, or the list of strings, that follows each mark in Python code.
func stringsAfter(mark, code string) (texts []string) {
	for _, rest := range strings.Split(code, mark)[1:] {
		for rest = strings.TrimPrefix(rest, "["); strings.IndexAny(rest, `"'`) == 0; {
			text, length := unquoteYAML(rest)
			texts, rest = append(texts, text), strings.TrimLeft(rest[length:], ", \n")
		}
	}
	return texts
}

// Tox reads the commands of environments, from tox.ini and from the other files that may hold them.
func Tox(p *Plan) {
	for name := range strings.FieldsSeq("tox.ini setup.cfg pyproject.toml tox.toml") {
		file, dir := p.nearest(name)
		var tables *node
		ini := file.Text
		if strings.HasSuffix(name, ".toml") {
			tree := p.parseTOML(file)
			tables = cmp.Or(tree.get("tool", "tox"), tree)
			ini = tables.get("legacy_tox_ini").value()
		}
		sections := p.parseINI(ini)
		for _, env := range p.Tasks {
			var steps []Step
			for key := range strings.FieldsSeq("commands_pre commands commands_post") {
				listed := cmp.Or(tables.get("env", env, key), tables.get("env_run_base", key))
				for _, command := range listed.all() {
					source := quoted(command.texts()...)
					steps = append(steps, Step{Source: source, Line: file.lineAt(listed.from)})
				}
				for _, command := range p.toxCommands(sections, env, key) {
					line := file.lineAt(max(0, strings.Index(file.Text, command)))
					steps = append(steps, Step{Source: p.toxLine(sections, command), Line: line})
				}
			}
			p.addProgram(file, env, dir, steps...)
		}
	}
}

// toxCommands returns the lines of a key that hold for an environment, such as py312-lint.
func (p *Plan) toxCommands(sections *node, env, key string) (commands []string) {
	var text string
	for _, section := range sections.all() {
		pattern, isEnv := strings.CutPrefix(section.key, "testenv:")
		if isEnv && matchesGlob(env, pattern) {
			base := strings.TrimSpace(section.get("base").value())
			text += cmp.Or(section.get(key), sections.get(base, key)).value()
		}
	}
	isMet := func(factor string) bool {
		return strings.HasPrefix(factor, "!") || slices.Contains(strings.Split(env, "-"), factor)
	}
	for _, line := range logicalLines(cmp.Or(text, sections.get("testenv", key).value())) {
		command := strings.TrimSpace(line.text)
		first, rest := firstWord(command)
		factors, isCondition := strings.CutSuffix(first, ":")
		isPunctuation := func(r rune) bool { return strings.ContainsRune(",-{}", r) }
		if command != "" && !isCondition {
			commands = append(commands, command)
		} else if slices.ContainsFunc(strings.FieldsFunc(factors, isPunctuation), isMet) {
			commands = append(commands, rest)
		}
	}
	return commands
}

// toxLine fills in the {substitutions} of a command.
func (p *Plan) toxLine(sections *node, command string) string {
	p.enter()
	defer p.leave()
	before, rest, _ := strings.Cut(strings.TrimLeft(command, "-! "), "{")
	name, after, isClosed := strings.Cut(rest, "}")
	if p.spend(len(command)); !isClosed {
		return before
	}
	value := Unknown
	switch section, key, isReference := strings.Cut(name, "]"); {
	case isReference:
		value = p.toxLine(sections, sections.get(strings.TrimPrefix(section, "[")).get(key).value())
	case strings.HasPrefix(name, "posargs"):
		_, fallback, _ := strings.Cut(name, ":")
		value = cmp.Or(quoted(p.Args...), fallback)
	case name == "envpython", name == "env_python":
		value = "python"
	case name == "toxinidir", name == "tox_root":
		value = "."
	}
	return before + value + strings.TrimPrefix(p.toxLine(sections, "."+after), ".")
}

// parseINI returns sections of keys, whose values go on in the indented lines.
func (p *Plan) parseINI(text string) *node {
	root, section, entry := &node{}, &node{}, &node{}
	for line := range strings.Lines(text) {
		p.spend(len(entry.text) / 16)
		switch key, value, _ := strings.Cut(line, "="); {
		case strings.IndexAny(strings.TrimSpace(line)+"#", "#;") == 0:
		case indentOf(line) > indentOf(strings.TrimLeft(text, "\n")):
			entry.text += line
		case strings.TrimSpace(line)[0] == '[':
			section = &node{key: strings.Trim(line, "[] \t\n")}
			root.children = append(root.children, section)
		default:
			entry = &node{key: strings.TrimSpace(key), text: value}
			section.children = append(section.children, entry)
		}
	}
	return root
}
