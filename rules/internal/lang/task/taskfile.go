package task

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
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
	for _, required := range task.get("requires").get("vars").all() {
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
			vars[cmp.Or(entry.get("for").get("as").value(), "ITEM")] = templateVar{text: item}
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
