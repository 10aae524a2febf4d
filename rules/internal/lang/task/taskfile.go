package task

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

const taskfileNames = `Taskfile.yml taskfile.yml Taskfile.yaml taskfile.yaml
	Taskfile.dist.yml taskfile.dist.yml Taskfile.dist.yaml taskfile.dist.yaml`

// A taskfile is the root Taskfile or an included one.
type taskfile struct {
	*Plan
	file File
	tree *node
	root *taskfile
	dir  string
	vars templateVars
	env  []string
	// called holds the calls that were followed, in the root.
	called map[*node][]templateVars
}

// Taskfile reads the files of go-task.
func Taskfile(p *Plan) {
	file, dir := p.nearest(taskfileNames)
	if len(p.Files) > 0 {
		file, dir = p.taskfileAt(under(p.Dir, p.Files[0]))
	}
	t := &taskfile{Plan: p, file: file, dir: cmp.Or(p.WorkDir, dir), called: map[*node][]templateVars{}}
	t.root = t
	t.load(templateVars{
		"ROOT_DIR": {text: dir}, "USER_WORKING_DIR": {text: p.Dir}, "CLI_ARGS": {text: quoted(p.Args...)},
		"TASK_EXE": {text: "task"},
	})
	if len(p.Tasks) == 0 {
		t.call("default", nil)
	}
	for _, name := range p.Tasks {
		t.call(name, nil)
	}
}

// taskfileAt reads a file, or the Taskfile of a folder.
func (p *Plan) taskfileAt(name string) (File, string) {
	if file, _ := p.read(name); file.Path != "" {
		return file, path.Dir(name)
	}
	file, _ := p.first(name, taskfileNames)
	return file, name
}

func (t *taskfile) load(vars templateVars) {
	t.tree, t.vars = t.parseYAML(t.file), vars
	vars["TASKFILE_DIR"], vars["TASKFILE"] = templateVar{text: path.Dir(t.file.Path)}, templateVar{text: t.file.Path}
	given := templateVars{}
	for _, variable := range t.Variables {
		name, value, _ := strings.Cut(variable, "=")
		given[name] = templateVar{text: value}
	}
	maps.Copy(vars, given)
	t.env = append(t.env, t.define(vars, t.tree.get("env"))...)
	t.define(vars, t.tree.get("vars"))
	maps.Copy(vars, given)
}

// define adds the variables of a map, and returns them as NAME=value.
func (t *taskfile) define(vars templateVars, table *node) (defined []string) {
	for _, n := range table.all() {
		v := templateVar{text: Unknown, at: t.part(t.file, n.from, n.to)}
		if n.isScalar {
			v.text = t.render(n.text, vars)
		} else if command := n.get("sh"); command != nil {
			v.text = t.capture(v.at, t.dir, t.render(command.text, vars))
		}
		vars[n.key], defined = v, append(defined, n.key+"="+v.text)
	}
	return defined
}

func (t *taskfile) copyOf(vars templateVars) templateVars {
	t.spend(32 * len(vars))
	return maps.Clone(vars)
}

// call follows a task by its name in this file.
func (t *taskfile) call(name string, given templateVars) {
	t.enter()
	defer t.leave()
	if name, fromRoot := strings.CutPrefix(name, ":"); fromRoot {
		t.root.call(name, given)
		return
	}
	tasks := t.tree.get("tasks")
	t.spend(8 * len(tasks.all()))
	if task := tasks.get(name); task != nil {
		t.run(task, given)
		return
	}
	for _, task := range tasks.all() {
		isMatch := strings.Contains(task.key, "*") && matchesGlob(name, task.key)
		if before, after, _ := strings.Cut(task.key, "*"); isMatch && !strings.Contains(after, "*") {
			given = maps.Collect(maps.All(given))
			given["MATCH"] = templateVar{text: strings.TrimSuffix(strings.TrimPrefix(name, before), after)}
		}
		if isMatch || slices.Contains(task.get("aliases").texts(), name) {
			t.run(task, given)
			return
		}
	}
	namespace, inner, _ := strings.Cut(name, ":")
	for _, include := range t.tree.get("includes").all() {
		if include.get("flatten").value() == "true" {
			t.include(include).call(name, given)
		} else if include.key == namespace || slices.Contains(include.get("aliases").texts(), namespace) {
			t.include(include).call(cmp.Or(inner, "default"), given)
		}
	}
}

func (t *taskfile) include(n *node) *taskfile {
	here := path.Dir(t.file.Path)
	inner := &taskfile{Plan: t.Plan, root: t.root, dir: t.dir, env: slices.Clip(t.env)}
	inner.file, _ = t.taskfileAt(under(here, t.render(cmp.Or(n.get("taskfile"), n).text, t.vars)))
	if dir := n.get("dir"); dir != nil {
		inner.dir = under(here, t.render(dir.text, t.vars))
	}
	vars := t.copyOf(t.vars)
	t.define(vars, n.get("vars"))
	inner.load(vars)
	return inner
}

func (t *taskfile) run(task *node, given templateVars) {
	t.spend(64 * len(t.root.called[task]))
	isSame := func(earlier templateVars) bool { return maps.Equal(earlier, given) }
	if slices.ContainsFunc(t.root.called[task], isSame) || isForWindows(task) {
		return
	}
	t.root.called[task] = append(t.root.called[task], given)
	vars := t.copyOf(t.vars)
	maps.Copy(vars, given)
	vars["TASK"] = templateVar{text: task.key}
	t.define(vars, task.get("vars"))
	for _, required := range task.get("requires", "vars").all() {
		if t.lookUp(cmp.Or(required.get("name"), required).text, vars, t.undefined()) == "" {
			panic(runnerFails)
		}
	}
	recipe := Recipe{Definition: t.part(t.file, task.from, task.to), Name: task.key}
	recipe.Dir = under(t.dir, t.render(task.get("dir").value(), vars))
	vars["TASK_DIR"] = templateVar{text: recipe.Dir}
	recipe.Env = slices.Concat(t.env, t.define(t.copyOf(vars), task.get("env")))
	for _, dependency := range task.get("deps").items() {
		t.callEntry(dependency, vars)
	}
	commands := task
	if task.isMap() {
		commands = cmp.Or(task.get("cmds"), task.get("cmd"))
	}
	for _, entry := range commands.items() {
		for _, item := range loopItems(entry.get("for")) {
			vars[cmp.Or(entry.get("for", "as").value(), "ITEM")] = templateVar{text: item}
			t.runEntry(recipe, cmp.Or(entry.get("defer"), entry), vars)
		}
	}
}

func (t *taskfile) runEntry(recipe Recipe, entry *node, vars templateVars) {
	switch command := cmp.Or(entry.get("cmd"), entry); {
	case isForWindows(entry):
	case entry.get("task") != nil:
		t.callEntry(entry, vars)
	case command.isScalar:
		t.used = nil
		recipe.Steps = []Step{{Source: t.render(command.text, vars), Line: t.file.lineAt(command.at)}}
		t.add(recipe)
	}
}

func (t *taskfile) callEntry(entry *node, vars templateVars) {
	given, scope := templateVars{}, t.copyOf(vars)
	t.define(scope, entry.get("vars"))
	for _, n := range entry.get("vars").all() {
		given[n.key] = scope[n.key]
	}
	t.call(t.render(cmp.Or(entry.get("task"), entry).text, vars), given)
}

// loopItems returns the items of a list, or one that is unknown.
func loopItems(loop *node) []string {
	if len(loop.all()) == 0 || loop.isMap() {
		return []string{Unknown}
	}
	return loop.texts()
}

func isForWindows(n *node) bool {
	platforms := n.get("platforms").texts()
	isOther := func(platform string) bool { return !strings.HasPrefix(platform, "windows") }
	return platforms != nil && !slices.ContainsFunc(platforms, isOther)
}

// templateVars are the variables of a Taskfile's Go templates.
type templateVars map[string]templateVar

type templateVar struct {
	text string
	at   Definition
}

// render fills in a template. Of a condition that is not known, it takes the first branch.
func (t *taskfile) render(text string, vars templateVars) string {
	t.spend(len(text))
	var out strings.Builder
	type branch struct{ skips, wasTaken bool }
	var open []branch
	for text != "" {
		before, rest, _ := strings.Cut(text, "{{")
		action, after, _ := strings.Cut(rest, "}}")
		action, text = strings.Trim(action, " \t\n-"), after
		t.spend(len(open))
		isLive := !slices.ContainsFunc(open, func(b branch) bool { return b.skips })
		filled := ""
		switch keyword, operand := firstWord(action); {
		case keyword == "if", keyword == "with", keyword == "range":
			holds := isTrue(t.pipeline(operand, vars, ""))
			open = append(open, branch{skips: !holds, wasTaken: holds})
		case keyword == "else" && len(open) > 0:
			last := &open[len(open)-1]
			_, condition := firstWord(operand)
			holds := condition == "" || isTrue(t.pipeline(condition, vars, ""))
			last.skips, last.wasTaken = last.wasTaken || !holds, last.wasTaken || holds
		case keyword == "end":
			open = open[:max(0, len(open)-1)]
		case action == "", strings.HasPrefix(action, "/*"):
		case strings.Contains(action, "default "):
			filled = t.pipeline(action, vars, "")
		default:
			filled = t.pipeline(action, vars, t.undefined())
		}
		if t.spend(len(filled)); isLive {
			out.WriteString(before + filled)
		}
	}
	return out.String()
}

func isTrue(value string) bool { return value != "" && value != "false" }

// pipeline evaluates an action, with a value for the variables that nothing defines.
func (t *taskfile) pipeline(action string, vars templateVars, undefined string) string {
	var function string
	var args, piped []string
	for rest := action + " |"; rest != ""; rest = strings.TrimLeft(rest, " \t\n") {
		length := max(1, word.NameLength(rest, "._"))
		switch token := rest[:length]; {
		case token == "|":
			piped = []string{templateCall(function, append(args, piped...))}
			t.spend(len(piped[0]))
			function, args = "", nil
		case token == `"`:
			token, length = unquoteYAML(rest)
			args = append(args, token)
		case token[0] == '.':
			args = append(args, t.lookUp(token[1:], vars, undefined))
		case token == "0":
			args = append(args, token)
		case function == "" && args == nil && word.NameLength(token, "") > 0:
			function = token
		default:
			return Unknown
		}
		rest = rest[length:]
	}
	if piped == nil {
		return Unknown
	}
	return piped[0]
}

func templateCall(function string, args []string) string {
	switch {
	case function == "exeExt":
		return ""
	case function == "joinPath":
		return path.Join(args...)
	case len(args) == 1 && slices.Contains([]string{"", "toSlash", "fromSlash", "trim"}, function):
		return args[0]
	case len(args) == 1 && slices.Contains([]string{"q", "quote", "shellQuote"}, function):
		return quoted(args[0])
	case len(args) == 2 && function == "index" && args[1] == "0":
		return args[0] // MATCH holds only its first item, and any other list is unknown
	case len(args) == 2 && function == "default":
		return cmp.Or(args[1], args[0])
	case !isKnown(strings.Join(args, "")):
		return Unknown
	case len(args) == 1 && function == "not":
		return strconv.FormatBool(!isTrue(args[0]))
	case len(args) == 2 && word.Listed("eq ne", function):
		return strconv.FormatBool((args[0] == args[1]) == (function == "eq"))
	}
	return Unknown
}

// undefined returns the value of a variable that nothing defines, which a dotenv file may.
// A condition or a default takes it for empty all the same, as in a script.
func (t *taskfile) undefined() string {
	if t.root.tree.get("dotenv") != nil {
		return Unknown
	}
	return ""
}

func (t *taskfile) lookUp(name string, vars templateVars, undefined string) string {
	if v, ok := vars[name]; ok {
		t.spend(len(v.text))
		t.used = append(t.used, v.at)
		return v.text
	}
	if value, ok := t.Host.Getenv(name); ok {
		return value
	}
	isSpecial := slices.Contains([]string{"", "MATCH", "KEY", "ALIAS", "CHECKSUM", "TIMESTAMP", "ROOT_TASKFILE"}, name)
	if isSpecial || strings.Contains(name, ".") {
		return Unknown
	}
	return undefined
}
