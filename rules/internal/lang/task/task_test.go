package task

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"
)

// A disk is a machine with these files and no variables.
type disk map[string]string

func (d disk) Read(name string) (File, bool) {
	if text, exists := d[name]; exists {
		return File{name, text}, true
	}
	return File{}, false
}

func (d disk) Modified(name string) (time.Time, bool) {
	_, exists := d[name]
	return time.Time{}, exists
}

func (d disk) Glob(pattern string) (names []string) {
	for name := range d {
		if matches, _ := path.Match(pattern, name); matches {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (disk) Getenv(string) (string, bool) { return "", false }

var readers = map[string]Reader{
	"package.json": Scripts, "Makefile": Make, "justfile": Just, "mise.toml": Mise, "Taskfile.yml": Taskfile,
	"Rakefile": Rake, "tox.ini": Tox, "noxfile.py": Nox, "project.json": Pipelines,
}

// follow returns each step that the tasks would run as "task:line source", with ? for what is unknown.
func follow(file, text, tasks string) (steps []string, complete bool) {
	work := 1 << 20
	request := Request{Host: disk{"/p/" + file: text}, Dir: "/p", Tasks: strings.Fields(tasks), Work: &work}
	recipes, complete := Recipes(readers[file], request)
	for _, recipe := range recipes {
		for _, step := range recipe.Steps {
			source := strings.Join(strings.Fields(strings.ReplaceAll(step.Source, Unknown, "?")), " ")
			steps = append(steps, fmt.Sprintf("%s:%d %s", recipe.Name, step.Line, source))
		}
	}
	return steps, complete
}

var examples = []struct{ name, file, text, tasks, want string }{
	{
		"pre and post scripts", "package.json",
		`{"scripts": {"posta": "z",` + "\n" + `"a": "y", "prea": "x", "b": "no"}}`,
		"a", "prea:2 x; a:2 y; posta:1 z",
	},
	{"a missing script", "package.json", `{"scripts": {"prea": "x"}}`, "a", ""},
	{"prerequisites run once", "Makefile", "a: b c\n\tx\nb: c\n\ty\nc:\n\t@z\n", "", "c:6 z; b:4 y; a:2 x"},
	{"a cycle", "Makefile", "a: b\n\tx\nb: a\n\ty\n", "a", "b:4 y; a:2 x"},
	{"flavours", "Makefile", "A = $(C)\nB := $(C)\nC = c\na:\n\tx $(A) [$(B)] $$C $@\n", "a", "a:5 x c [] $C a"},
	{"a condition", "Makefile", "a:\nifdef A\n\tx\nelse\n\ty\nendif\n", "a", "a:5 y"},
	{"a pattern", "Makefile", "a-%:\n\tx $*\n", "a-b", "a-b:2 x b"},
	{"functions", "Makefile", "A = a.c b.c\na:\n\tx $(addprefix o/,$(A:.c=.o))\n", "a", "a:3 x o/a.o o/b.o"},
	{"a command's output", "Makefile", "a:\n\tx $(shell y)\n", "a", "a variable:1 output=$( y ); a:2 x ?"},
	{"an unread include", "Makefile", "include b.mk\na:\n\tx $(A)/b\n", "a", "a:3 x ?/b"},
	{"a parameter", "justfile", "v := 'w'\na p='q': b\n  x {{p}} {{v}}\nb:\n  y\n", "a r", "b:5 y; a:3 x r w"},
	{"depends", "mise.toml", "[tasks]\nb = 'y'\n[tasks.a]\ndepends = ['b']\nrun = 'x'\n", "a", "b:2 y; a:5 x"},
	{
		"deps and vars", "Taskfile.yml",
		"vars: {V: w}\ntasks:\n  a:\n    deps: [b]\n    cmds:\n      - x {{.V}}\n  b: y\n",
		"a", "b:7 y; a:6 x w",
	},
	{
		"only the tasks that run", "Rakefile",
		"namespace :n do\n  task a: %w[b gem] do\n    x\n  end\n  task(:b) { y }\nend\ntask :b do\n  z\nend\n",
		"n:a", "n:a:2 'rake' 'gem'; n:b:0 #!/usr/bin/env ruby namespace :n do task a: %w[b gem] do x end " +
			"task(:b) { y } end end",
	},
	{
		"factors and references", "tox.ini",
		"[base]\nc = z\n[testenv]\ncommands =\n  x {posargs:p} {other}\n  b: y\n  a: {[base]c}\n",
		"a", "a:5 x p ?; a:7 z",
	},
	{"a section of its own", "tox.ini", "[testenv]\ncommands = x\n[testenv:{a,b}]\ncommands = y\n",
		"a", "a:4 y"},
	{
		"dependsOn", "project.json",
		`{"targets": {"a": {"dependsOn": ["^b"], "command": "x"}, "b": {"options": {"commands": ["y"]}}, "c": {}}}`,
		"a", "a:1 x; b:1 y",
	},
}

func TestRecipes(t *testing.T) {
	for _, e := range examples {
		t.Run(e.file+" "+e.name, func(t *testing.T) {
			steps, complete := follow(e.file, e.text, e.tasks)
			if got := strings.Join(steps, "; "); got != e.want || !complete {
				t.Errorf("got %q (complete: %t), want %q", got, complete, e.want)
			}
		})
	}
}

func TestEndlessFilesAreIncomplete(t *testing.T) {
	for _, text := range []string{"include Makefile\n", "A := a\n" + strings.Repeat("A := $(A)$(A)\n", 64)} {
		if _, complete := follow("Makefile", text, "a"); complete {
			t.Errorf("%q was read to its end", text)
		}
	}
}

// FuzzRecipes checks that every reader takes any text, and names only lines that the text has.
func FuzzRecipes(f *testing.F) {
	for _, e := range examples {
		f.Add(e.text, e.tasks)
	}
	f.Fuzz(func(t *testing.T, text, tasks string) {
		for file, read := range readers {
			work := 1 << 18
			request := Request{Host: disk{"/p/" + file: text}, Dir: "/p", Tasks: strings.Fields(tasks), Work: &work}
			recipes, _ := Recipes(read, request)
			for _, recipe := range recipes {
				if !strings.Contains(text, recipe.Text) || recipe.Line > 1+strings.Count(text, "\n") {
					t.Errorf("%s has no %q at line %d", file, recipe.Text, recipe.Line)
				}
			}
		}
	})
}
