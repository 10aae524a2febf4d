package task

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

const (
	miseNames = `mise.local.toml .mise.local.toml mise.toml .mise.toml mise/config.toml .mise/config.toml
		.config/mise.toml .config/mise/config.toml`
	miseFolders = "mise-tasks .mise-tasks mise/tasks .mise/tasks .config/mise/tasks"
)

// A miseConfig is one of the files that mise merges.
type miseConfig struct {
	file File
	tree *node
	root string
}

type mise struct {
	*Plan
	configs []miseConfig // the nearest first
	folders []string     // of file tasks, beside the usual ones
	started map[string]bool
}

// Mise reads mise.toml and the folders of file tasks. In the request, ":::" parts one task from the next.
func Mise(p *Plan) {
	m := &mise{Plan: p, started: map[string]bool{}}
	for _, dir := range word.Upward(p.Dir) {
		for name := range strings.FieldsSeq(miseNames) {
			if file, exists := p.first(dir, name); exists {
				m.load(miseConfig{file, p.parseTOML(file), dir})
			}
		}
	}
	if len(p.Tasks) == 0 {
		m.call([]string{"default"})
	}
	for _, words := range word.SplitAt(p.Tasks, func(text string) bool { return text == ":::" }) {
		m.call(words)
	}
}

// load adds a config, and the files and folders of tasks that it includes.
func (m *mise) load(config miseConfig) {
	m.configs = append(m.configs, config)
	for _, name := range config.tree.get("task_config", "includes").texts() {
		if name = under(config.root, name); path.Ext(name) != ".toml" {
			m.folders = append(m.folders, name)
			continue
		}
		file, _ := m.read(name)
		tasks := m.parseTOML(file)
		tasks.key = "tasks"
		m.configs = append(m.configs, miseConfig{file, &node{children: []*node{tasks}}, config.root})
	}
}

// call follows the tasks that a name or a pattern stands for. The other words are their arguments.
func (m *mise) call(words []string) {
	if len(words) == 0 || m.started[quoted(words...)] {
		return
	}
	m.started[quoted(words...)] = true
	m.enter()
	defer m.leave()
	var found []string
	for _, config := range m.configs {
		for _, task := range config.tree.get("tasks").all() {
			m.spend(len(found))
			isNamed := matchesLevels(task.key, words[0]) || slices.Contains(task.get("alias").texts(), words[0])
			if isNamed && !slices.Contains(found, task.key) {
				found = append(found, task.key)
				m.run(config, task, words[1:])
			}
		}
	}
	if found == nil {
		m.runFileTask(words[0], words[1:])
	}
}

func (m *mise) runFileTask(name string, args []string) {
	for _, dir := range word.Upward(m.Dir) {
		for _, folder := range append(strings.Fields(miseFolders), m.folders...) {
			stem := path.Join(under(dir, folder), strings.ReplaceAll(name, ":", "/"))
			for _, name := range []string{stem, stem + ".sh"} {
				if file, _ := m.read(name); file.Path != "" {
					m.runFile(file, path.Base(stem), dir, args)
					return
				}
			}
		}
	}
}

func (m *mise) runFile(file File, name, dir string, args []string) {
	settings := m.parseTOML(File{Text: commentsAfter("#MISE", file.Text)})
	m.callEach(settings.get("depends"))
	env := append(m.environment(dir), usageVariables(commentsAfter("#USAGE", file.Text), args)...)
	steps := []Step{{Source: file.Text, Line: 1, Params: args}}
	m.add(Recipe{Definition: m.part(file, 0, len(file.Text)), Name: name, Dir: dir, Env: env, Steps: steps})
	m.callEach(settings.get("depends_post"))
}

// commentsAfter returns the lines that start with a mark, without it.
func commentsAfter(mark, text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		if rest, isMarked := strings.CutPrefix(line, mark); isMarked {
			lines.WriteString(rest)
		}
	}
	return lines.String()
}

func (m *mise) run(config miseConfig, task *node, args []string) {
	m.callEach(task.get("depends"))
	recipe := Recipe{Definition: m.part(config.file, task.from, task.to), Name: task.key}
	recipe.Dir = under(config.root, m.render(config, task.get("dir").value()))
	recipe.Env = append(m.environment(config.root), m.assignments(config, task.get("env"))...)
	recipe.Env = append(recipe.Env, usageVariables(task.get("usage").value(), args)...)
	commands := task
	if task.isMap() {
		commands = task.get("run")
	}
	if file := task.get("file"); file != nil {
		source := quoted(append([]string{under(config.root, file.text)}, args...)...)
		recipe.Steps = append(recipe.Steps, Step{Source: source, Line: config.file.lineAt(file.at)})
	}
	for i, command := range commands.items() {
		m.call(strings.Fields(command.get("task").value()))
		m.callEach(command.get("tasks"))
		m.spend(command.at / 64)
		step := Step{Source: m.render(config, command.text), Line: config.file.lineAt(command.at)}
		if written := config.file.Text[command.at:]; strings.HasPrefix(strings.TrimLeft(written, `"'`), "\n") {
			step.Line++
		}
		takesArguments := i == len(commands.items())-1 && task.get("usage") == nil && isKnown(step.Source)
		if strings.HasPrefix(step.Source, "#!") {
			step.Params = args
		} else if takesArguments && command.isScalar {
			step.Source = strings.TrimSpace(step.Source) + " " + quoted(args...)
		}
		recipe.Steps = append(recipe.Steps, step)
	}
	m.add(recipe)
	m.callEach(task.get("depends_post"))
}

func (m *mise) callEach(list *node) {
	for _, entry := range list.items() {
		if !m.Alone {
			m.call(append(strings.Fields(cmp.Or(entry.get("task"), entry).text), entry.get("args").texts()...))
		}
	}
}

func (m *mise) environment(root string) []string {
	env := []string{"MISE_PROJECT_ROOT=" + root, "MISE_CONFIG_ROOT=" + root, "MISE_ORIGINAL_CWD=" + m.Dir}
	for _, config := range slices.Backward(m.configs) {
		env = append(env, m.assignments(config, config.tree.get("env"))...)
	}
	return env
}

func (m *mise) assignments(config miseConfig, table *node) (env []string) {
	for _, n := range table.all() {
		if value := cmp.Or(n.get("value"), n); value.isScalar {
			env = append(env, n.key+"="+m.render(config, value.text))
		}
	}
	return env
}

func (m *mise) render(config miseConfig, text string) string {
	m.enter()
	defer m.leave()
	m.spend(len(text))
	return m.interpolate(text, func(action string) string {
		switch table, name, _ := strings.Cut(action, "."); {
		case action == "config_root":
			return config.root
		case action == "cwd":
			return m.Dir
		case table == "vars", table == "env":
			return m.variable(table, name)
		}
		return Unknown
	})
}

// variable returns an entry of [vars] or [env]. One that refers to itself means the inherited value.
func (m *mise) variable(table, name string) string {
	for _, config := range m.configs {
		n := config.tree.get(table, name)
		if text := cmp.Or(n.get("value"), n).value(); text != "" && !strings.Contains(text, table+"."+name) {
			m.used = append(m.used, m.part(config.file, n.from, n.to))
			return m.render(config, text)
		}
	}
	if value, _ := m.Host.Getenv(name); table == "env" && value != "" {
		return value
	}
	return Unknown
}

// A usageEntry is an argument or a flag that a mise task declares.
type usageEntry struct {
	name, value string
	flags       []string // its spellings; none for an argument
	takesValue  bool
}

// usageVariables returns the usage_NAME=value that mise makes of a task's usage and its arguments.
func usageVariables(usage string, args []string) (env []string) {
	entries := parseUsage(usage)
	next := 0
	for i := 0; i < len(args); i++ {
		flag, value, isJoined := strings.Cut(args[i], "=")
		switch at := slices.IndexFunc(entries, func(e usageEntry) bool { return slices.Contains(e.flags, flag) }); {
		case at >= 0 && isJoined:
			entries[at].value = value
		case at >= 0 && entries[at].takesValue && i+1 < len(args):
			i++
			entries[at].value = args[i]
		case at >= 0:
			entries[at].value = "true"
		default:
			for next < len(entries) && entries[next].flags != nil {
				next++
			}
			if next < len(entries) {
				entries[next].value = args[i]
				next++
			}
		}
	}
	for _, entry := range entries {
		if entry.value != "" {
			env = append(env, "usage_"+strings.ReplaceAll(entry.name, "-", "_")+"="+entry.value)
		}
	}
	return env
}

// parseUsage reads lines such as `arg "<name>" default="shop"` and `flag "-e --env <env>"`.
func parseUsage(usage string) (entries []usageEntry) {
	const mostEntries = 64
	for line := range strings.Lines(usage) {
		words, _ := tokenize(line)
		if words.at(0) != "arg" && words.at(0) != "flag" || len(entries) == mostEntries {
			continue
		}
		var entry usageEntry
		for part := range strings.FieldsSeq(unquoteJust(words.at(1))) {
			if strings.HasPrefix(part, "-") {
				entry.name, entry.flags = strings.TrimLeft(part, "-"), append(entry.flags, part)
			} else if entry.takesValue = true; entry.flags == nil {
				entry.name = strings.Trim(part, "<>[].")
			}
		}
		if i := slices.Index(words, "default"); i >= 0 {
			entry.value = unquoteJust(words.at(i + 2))
		}
		entries = append(entries, entry)
	}
	return entries
}
