package task

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"example.com/hookkit/rules/internal/word"
)

// A manifest is a package.json.
type manifest struct {
	File
	dir string
}

// Scripts reads package.json. The request's Args go to the script itself, as its "$@".
func Scripts(p *Plan) { p.runScripts(func(script, name string) bool { return script == name }) }

// ScriptPatterns is [Scripts] for names such as build:*, in which a colon parts the levels.
func ScriptPatterns(p *Plan) { p.runScripts(matchesLevels) }

func matchesLevels(name, pattern string) bool {
	return matchesGlob(strings.ReplaceAll(name, ":", "/"), strings.ReplaceAll(pattern, ":", "/"))
}

func matchesGlob(name, pattern string) bool {
	const mostWildcards = 4 // more could take exponential time
	wildcards := strings.Count(pattern, "*") + strings.Count(pattern, "{")
	return name == pattern || wildcards <= mostWildcards && doublestar.MatchUnvalidated(pattern, name)
}

func (p *Plan) runScripts(matches func(script, name string) bool) {
	for _, m := range p.packages() {
		scripts := gjson.Get(m.Text, "scripts")
		hook := func(name string) {
			p.spend(len(scripts.Raw) / 4)
			for key, value := range scripts.ForEach {
				if key.Str == name && !p.Alone {
					p.addScript(m, key, value, nil)
				}
			}
		}
		for _, name := range p.Tasks {
			p.spend(len(scripts.Raw) / 4)
			for key, value := range scripts.ForEach {
				if value.Type == gjson.String && matches(key.Str, name) {
					hook("pre" + key.Str)
					p.addScript(m, key, value, p.Args)
					hook("post" + key.Str)
				}
			}
		}
	}
}

func (p *Plan) addScript(m manifest, key, value gjson.Result, args []string) {
	end := min(value.Index+len(value.Raw), len(m.Text))
	recipe := Recipe{Definition: p.part(m.File, min(key.Index, end), end), Name: key.Str, Dir: m.dir}
	recipe.Steps = []Step{{Source: value.Str, Line: recipe.Line}}
	if len(args) > 0 {
		recipe.Steps[0].Source += ` "$@"`
	}
	recipe.Env = []string{"INIT_CWD=" + p.Dir, "npm_execpath=npm", "npm_lifecycle_event=" + key.Str}
	const prefix = "npm_package_"
	for _, rest := range strings.Split(value.Str, prefix)[1:] {
		p.spend(len(m.Text))
		name := rest[:word.NameLength(rest, "_")]
		field := gjson.Get(m.Text, strings.Replace(name, "_", ".", 1))
		if field.Exists() {
			recipe.Env = append(recipe.Env, prefix+name+"="+field.String())
		}
	}
	p.add(recipe)
}

// packages returns the manifests that the request selects.
func (p *Plan) packages() (selected []manifest) {
	if len(p.Workspaces) > 0 || p.Root {
		for _, dir := range word.Upward(p.Dir) {
			root, _ := p.first(dir, "package.json")
			patterns := p.memberPatterns(manifest{root, dir})
			if patterns == nil {
				continue
			}
			if p.Root {
				selected = append(selected, manifest{root, dir})
			}
			return append(selected, p.members(dir, patterns)...)
		}
	}
	file, dir := p.nearest("package.json")
	if m := (manifest{file, dir}); len(p.Workspaces) == 0 || p.selects(m, dir) {
		return []manifest{m}
	}
	return nil
}

func (p *Plan) memberPatterns(root manifest) (patterns []string) {
	if file, exists := p.first(root.dir, "pnpm-workspace.yaml"); exists {
		return p.parseYAML(file).get("packages").texts()
	}
	list := gjson.Get(root.Text, "workspaces")
	if list.IsObject() {
		list = list.Get("packages")
	}
	for _, pattern := range list.Array() {
		patterns = append(patterns, pattern.Str)
	}
	return patterns
}

func (p *Plan) members(root string, patterns []string) (members []manifest) {
	if len(p.Workspaces) == 0 {
		return nil
	}
	var names []string
	for _, pattern := range patterns {
		if excluded, ok := strings.CutPrefix(pattern, "!"); ok {
			p.spend(len(names) * len(pattern))
			excluded = path.Join(root, excluded)
			names = slices.DeleteFunc(names, func(name string) bool { return matchesGlob(path.Dir(name), excluded) })
			continue
		}
		// Two levels stand for any depth, which would lead through every node_modules.
		for _, levels := range slices.Compact([]string{
			strings.ReplaceAll(pattern, "**", "*"), strings.ReplaceAll(pattern, "**", "*/*"),
		}) {
			names = append(names, p.glob(path.Join(root, levels, "package.json"))...)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		file, _ := p.read(name)
		if m := (manifest{file, path.Dir(name)}); p.selects(m, root) {
			members = append(members, m)
		}
	}
	return members
}

// selects applies the filters of all the package managers. One by git's changes may select any package.
func (p *Plan) selects(m manifest, root string) bool {
	name := gjson.Get(m.Text, "name").Str
	selected := !slices.ContainsFunc(p.Workspaces, func(filter string) bool { return !strings.HasPrefix(filter, "!") })
	for _, filter := range p.Workspaces {
		filter, excludes := strings.CutPrefix(filter, "!")
		filter = strings.Trim(strings.TrimSuffix(strings.TrimPrefix(filter, "..."), "..."), "^{}")
		isOpen := strings.HasPrefix(filter, "[") || !isKnown(filter)
		isNamed := matchesGlob(name, filter) || matchesGlob(path.Base(name), filter)
		isPlaced := matchesGlob(m.dir, under(p.Dir, filter)) || matchesGlob(m.dir, under(root, filter)) ||
			path.Dir(m.dir) == under(root, filter)
		switch {
		case !excludes:
			selected = selected || isOpen || isNamed || isPlaced
		case isNamed || isPlaced:
			return false
		}
	}
	return selected
}

// Tables reads the runners that keep commands by name in a JSON or TOML file, as Composer, Deno and PDM do.
// Each place is a file and the path to such a table, as in pyproject.toml:tool.pdm.scripts.
func Tables(places []string) Reader {
	return func(p *Plan) {
		for _, place := range places {
			name, keys, _ := strings.Cut(place, ":")
			t := &table{Plan: p}
			if t.file, t.dir = p.nearest(name); !strings.Contains(name, ".json") {
				t.tasks = p.parseTOML(t.file).get(strings.Split(keys, ".")...)
			} else {
				t.tasks = p.fromJSON(gjson.Get(t.file.Text, keys))
			}
			for _, name := range p.Tasks {
				t.call("pre_"+name, nil)
				t.call(name, p.Args)
				t.call("post_"+name, nil)
			}
		}
	}
}

// Pipelines reads Nx and Turborepo, whose tasks depend on others, and are otherwise the packages'
// scripts. If the request has Projects, the tasks that it names are only theirs.
func Pipelines(p *Plan) {
	_, root := p.nearest("nx.json turbo.json")
	names := []string{root + "/turbo.json"}
	_, isNx := p.read(root + "/nx.json")
	if _, isTurbo := p.read(names[0]); isNx || !isTurbo {
		names = slices.Concat(names, []string{root + "/nx.json"}, p.projectFiles(root))
	}
	var tables []*table
	for _, m := range p.packages() {
		tasks := p.fromJSON(gjson.Get(m.Text, "nx.targets"))
		tables = append(tables, &table{Plan: p, file: m.File, dir: m.dir, tasks: tasks})
	}
	for _, name := range names {
		t := &table{Plan: p, dir: root}
		t.file, _ = p.read(name)
		tree := p.fromJSON(gjson.Parse(t.file.Text))
		for key := range strings.FieldsSeq("targets targetDefaults tasks pipeline") {
			t.tasks = cmp.Or(t.tasks, tree.get(key))
		}
		t.project, tables = tree.get("name").value(), append(tables, t)
	}
	for i, named := 0, len(p.Tasks); i < len(p.Tasks); i++ {
		for _, t := range tables {
			isOthers := t.project != "" && !slices.Contains(p.Projects, t.project)
			if i < named && len(p.Projects) > 0 && isOthers {
				continue
			}
			name := p.Tasks[i]
			if target, configuration, _ := strings.Cut(name, ":"); t.tasks.get(name) == nil {
				t.run(t.tasks.get(target, "configurations", configuration), target, nil)
				name = target
			}
			t.call(name, nil)
			task := t.tasks.get(name)
			for _, other := range append(task.get("dependsOn").items(), task.get("options", "script")) {
				name := cmp.Or(other.get("target"), other).value()
				if name = name[strings.LastIndexAny(name, "^#")+1:]; name != "" {
					p.Tasks = p.including(p.Tasks, name)
				}
			}
		}
	}
	Scripts(p)
}

// projectFiles returns the files of Nx's projects. It looks only two levels into a package.
func (p *Plan) projectFiles(root string) []string {
	const mostLevels = 6
	names := []string{root + "/project.json"}
	for dirs := p.glob(root + "/*/"); len(dirs) > 0; dirs = dirs[1:] {
		dir := path.Clean(dirs[0])
		if path.Base(dir) == "node_modules" || strings.Count(dir[len(root):], "/") > mostLevels {
			continue
		}
		if _, isPackage := p.first(dir, "project.json package.json"); !isPackage {
			dirs = append(dirs, p.glob(dir+"/*/")...)
			continue
		}
		for _, below := range []string{"", "*", "*/*"} {
			names = append(names, p.glob(path.Join(dir, below, "project.json"))...)
		}
	}
	return names
}

type table struct {
	*Plan
	file    File
	dir     string
	tasks   *node
	project string
	started []string
}

func (t *table) call(name string, args []string) {
	task := t.tasks.get(name)
	if t.spend(len(t.tasks.all()) + len(t.started)); slices.Contains(t.started, name) {
		return
	}
	t.started = append(t.started, name)
	t.run(task, name, args)
}

func (t *table) run(task *node, name string, args []string) {
	if task == nil {
		return
	}
	t.enter()
	defer t.leave()
	recipe := Recipe{Definition: t.part(t.file, task.from, task.to), Name: name, Dir: t.dir}
	for _, command := range commandsOf(task) {
		command = strings.TrimPrefix(command, "@") // Composer's mark for another script, or for its own PHP
		if first, rest := firstWord(command); first != name && t.tasks.get(first) != nil {
			t.call(first, strings.Fields(rest))
		}
		recipe.Steps = append(recipe.Steps, Step{Source: command + " " + quoted(args...), Line: recipe.Line})
	}
	t.add(recipe)
}

// commandsOf returns a task's command lines, among which are the names of the tasks that it calls.
func commandsOf(task *node) (commands []string) {
	const keys = "depends-on dependencies deps composite sequence task ref shell command commands options executor"
	for _, item := range task.items() {
		if item.isScalar {
			commands = append(commands, item.text)
		}
		for key := range strings.FieldsSeq(keys) {
			commands = append(commands, commandsOf(item.get(key))...)
		}
		if item.get("push").value() == "true" { // an executor that builds an image
			commands = append(commands, "docker push")
		}
		if words := item.get("cmd").texts(); words != nil {
			commands = append(commands, strings.Join(words, " "))
		}
	}
	return commands
}

func (p *Plan) fromJSON(value gjson.Result) *node {
	p.enter()
	defer p.leave()
	p.spend(len(value.Raw))
	n := &node{isScalar: value.Type != gjson.JSON, from: value.Index, to: value.Index + len(value.Raw)}
	if n.isScalar {
		n.text = value.String()
		return n
	}
	for key, member := range value.ForEach {
		child := p.fromJSON(member)
		child.key = key.Str
		n.children = append(n.children, child)
	}
	return n
}
