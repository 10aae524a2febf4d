package tool

import (
	"path"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/lang/task"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

// A job is what a command line asks of a task runner.
type job struct {
	read task.Reader
	task.Request
	// names are the tasks that it names, which are none for a default one or for an install's scripts.
	names []string
	// dirs are the directories that it changes to, in turn.
	dirs []Word
	// args are the arguments of a package's script.
	args []Word
}

func (u *Use) job() *job {
	if u.form.Task == nil || u.IsInert() {
		return nil
	}
	return u.form.Task(u)
}

// Tasks returns the names of the tasks that the command line asks for, without reading a file. It is
// empty for a default task, and nil for a command that is no call of a task, or only a dry run.
func (u *Use) Tasks() []string {
	if j := u.job(); j != nil {
		return j.names
	}
	return nil
}

// StartsAsCheck reports whether a task's name is that of a check, such as test, test:unit or test-unit.
func StartsAsCheck(name string) bool {
	stem := strings.Replace(name, "type-check", "typecheck", 1)
	return word.Listed("test tests lint build check format fmt typecheck vet", stem[:strings.IndexAny(stem+":", ":-_")])
}

// runTasks follows the command's tasks, and reports whether it found any.
func (u *Use) runTasks(p sh.Process) bool {
	s, j := u.Script, u.job()
	if j == nil || s.exact || u.Remote != nil {
		return false
	}
	start := u.Dir
	for _, dir := range j.dirs {
		start = word.Under(start, dir)
	}
	if !start.Exact() || !path.IsAbs(start.Text) {
		return false
	}
	left := maxTaskWork - s.taskWork
	j.Host, j.Dir, j.Work = taskHost{s, p}, path.Clean(start.Text), &left
	recipes, complete := task.Recipes(j.read, j.Request)
	if s.taskWork = maxTaskWork - left; !complete {
		p.Gap(sh.UnreadGap)
	}
	wrapped := p.Wraps
	for _, recipe := range recipes {
		origin := word.Origin{
			File: recipe.File, Task: recipe.Name, Text: recipe.Text, Line: recipe.Line, Variables: recipe.Variables,
		}
		p.Silent().Within(origin, func(p sh.Process) { runRecipe(p, recipe, j.args) })
	}
	p.Wraps = wrapped // a runner does more than its recipes
	return recipes != nil
}

func runRecipe(p sh.Process, recipe task.Recipe, args []Word) {
	p, _ = p.In(taskWords(p, recipe.Dir)[0]).WithZsh(false).Exporting(taskWords(p, recipe.Env...))
	for _, step := range recipe.Steps {
		there, source := p.AtLine(step.Line-recipe.Line), taskWords(p, step.Source)[0]
		params := append(taskWords(p, step.Params...), args...)
		if !strings.HasPrefix(step.Source, "#!") {
			there.Shell(source, append([]Word{word.Literal(recipe.File)}, params...)...)
			continue
		}
		// The runner, too, writes such a recipe to a file and starts that.
		program := word.Literal(recipe.File + ".recipe")
		there.Write(program, source, false)
		there.Launch(append([]Word{program}, params...)...)
	}
}

// taskWords turns a reader's texts into words, with a hole for what is unknown.
func taskWords(p sh.Process, texts ...string) []Word {
	words := make([]Word, len(texts))
	for i, text := range texts {
		p.Spend(1 + len(text)/64)
		var parts []Word
		for known := range strings.SplitSeq(text, task.Unknown) {
			parts = append(parts, unknownWord("…"), p.Text(known))
		}
		words[i] = word.Join("", parts[1:]...)
	}
	return words
}

// taskTexts is the reverse: a hole's mark is what the readers take for unknown.
func taskTexts(words []Word) []string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = strings.ReplaceAll(w.Text, word.HoleMark, task.Unknown)
	}
	return texts
}

// A taskHost shows the readers the machine as a runner would find it.
type taskHost struct {
	script  *Script
	process sh.Process
}

func (h taskHost) Read(name string) (task.File, bool) {
	if strings.Contains(name, task.Unknown) {
		return task.File{}, false
	}
	if origin, ok := h.script.readSource(h.process.Command, word.Literal(name)); ok {
		return task.File{Path: origin.File, Text: origin.Text}, true
	}
	return task.File{}, machine.Exists(h.script.Places.Facts, name)
}

func (h taskHost) Modified(name string) (time.Time, bool) {
	info, err := h.script.Places.Facts.Lstat(name)
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}

func (h taskHost) Glob(pattern string) []string {
	if strings.Contains(pattern, task.Unknown) {
		return nil
	}
	wild := strings.NewReplacer("*", word.WildMark+"*", "?", word.WildMark+"?", "[", word.WildMark+"[")
	names, _ := h.script.Places.Expand(word.FromMarked(wild.Replace(h.process.Text(pattern).Text), nil))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !machine.Exists(h.script.Places.Facts, name)
	})
}

func (h taskHost) Getenv(name string) (string, bool) {
	value, isSet := h.process.LookupEnv(name)
	if isSet && secret.IsVariable(name) {
		return task.Unknown, true // a recipe's text may get into a message
	}
	return taskTexts([]Word{value})[0], isSet
}
