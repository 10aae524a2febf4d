package task

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Tables reads the runners that keep commands by name in a JSON or TOML file, as Composer, Deno and PDM do.
// Each place is a file and the path to such a table, as in pyproject.toml:tool.pdm.scripts.
func Tables(places []string) Reader {
	return func(p *Plan) {
		for _, place := range places {
			name, keys, _ := strings.Cut(place, ":")
			t := &table{Plan: p}
			if t.file, t.dir = p.nearest(name); !strings.Contains(name, ".json") {
				t.tasks = p.parseTOML(t.file)
				for key := range strings.SplitSeq(keys, ".") {
					t.tasks = t.tasks.get(key)
				}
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

type table struct {
	*Plan
	file    File
	dir     string
	tasks   *node
	started []string
}

func (t *table) call(name string, args []string) {
	task := t.tasks.get(name)
	if t.spend(len(t.tasks.all()) + len(t.started)); task == nil || slices.Contains(t.started, name) {
		return
	}
	t.started = append(t.started, name)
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
	const keys = "depends-on dependencies deps composite sequence task ref shell command"
	for _, item := range task.items() {
		if item.isScalar {
			commands = append(commands, item.text)
		}
		for key := range strings.FieldsSeq(keys) {
			commands = append(commands, commandsOf(item.get(key))...)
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
	n := &node{text: value.Str, isScalar: value.Type != gjson.JSON, from: value.Index, to: value.Index + len(value.Raw)}
	if !n.isScalar {
		value.ForEach(func(key, value gjson.Result) bool {
			child := p.fromJSON(value)
			child.key = key.Str
			n.children = append(n.children, child)
			return true
		})
	}
	return n
}
