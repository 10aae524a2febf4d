package tool

import (
	"path"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/lang/task"
	"example.com/hookkit/rules/internal/word"
)

// start follows what the command runs.
func (u *Use) start(p interp.Process) {
	form, runs := u.Form, u.Form.Runs.Func
	if runs == nil && form.Runs.As == 0 {
		runs = u.Tool.Runs.Func
	}
	if u.runTasks(p) || runs == nil && form.Runs.As == 0 || u.IsInert() {
		return
	}
	if runs != nil {
		runs(u, p)
	} else {
		u.Wrap(p, u.After(form.Grammar.Leading))
	}
}

// Wrap runs a wrapper's command.
func (u *Use) Wrap(p interp.Process, argv []Word) {
	w := &u.Form.Runs
	if dir, ok := u.Last(w.Dir); ok {
		p = p.In(dir)
	}
	if w.Permutes && u.DashDash >= 0 {
		argv = u.After(u.DashDash)
	}
	if w.Assigns {
		p, argv = p.Exporting(argv)
	}
	switch source, hasScript := u.Last(w.Source); {
	case hasScript:
		p.Shell(source)
	case len(argv) == 0 && w.OrShell:
		p.ShellFile(word.Stdin)
	case len(argv) == 0:
	case w.As == Scripts:
		for _, script := range argv {
			p.Shell(script)
		}
	case w.As == Joined:
		p.Shell(word.Join(" ", argv...))
	case w.As == Package:
		p.Launch(slices.Concat([]Word{packageProgram(argv[0])}, argv[1:])...)
	default:
		p.Launch(argv...)
	}
}

// packageProgram returns the program that a package such as prisma@5 provides.
func packageProgram(spec Word) Word {
	if i := strings.LastIndexAny(spec.Text, "@="); i > 0 {
		return spec.Slice(0, i).TrimRight("=")
	}
	return spec
}

// Feed runs template with the items appended, or once for each in a placeholder's place.
func Feed(p interp.Process, template, items []Word, placeholder string) {
	if p = p.Repeating(); placeholder == "" {
		for i := range items {
			items[i].Splits = !items[i].Known()
		}
		p.Launch(slices.Concat(template, items)...)
		return
	}
	if len(items) == 0 {
		items = []Word{word.Some(placeholder)}
	}
	for _, item := range items {
		argv := make([]Word, len(template))
		for i, w := range template {
			argv[i] = w.Replace(placeholder, item)
			p.Spend(1 + len(argv[i].Text)/64)
		}
		p.Launch(argv...)
	}
}

// OnHost runs words as sshd does: joined, by the remote user's shell.
func OnHost(p interp.Process, host Word, words []Word) {
	p = p.On(&word.Remote{Name: host.String()}, word.Literal(word.RemoteHome))
	if len(words) == 0 {
		p.ShellFile(word.Stdin)
	} else {
		p.Shell(word.Join(" ", words...))
	}
}

// runProgramFile follows a program whose text is known, by its #! line.
func (s *Script) runProgramFile(p interp.Process) {
	code, known := p.Content(p.Program)
	if origin, onDisk := s.ReadSource(p.Command, p.Program); !known && onDisk {
		code = word.Literal(origin.Text)
	} else if !known {
		return
	}
	firstLine, _, _ := strings.Cut(code.Text, "\n")
	// A downloaded file with no script's name is most likely a binary.
	isScript := code.TrimRight("\n").Only() == nil || strings.Contains(p.Name, "install") ||
		word.Listed(".sh .bash .zsh .py .pl .rb .js", path.Ext(p.Name))
	if interpreter, ok := strings.CutPrefix(firstLine, "#!"); ok && code.Slice(0, len(firstLine)).Known() {
		p.Relaying().Launch(append(append(p.Text(interpreter).Fields(" \t\r"), p.Program), p.Args...)...)
	} else if isScript {
		p.Relaying().ShellFile(p.Program, p.Args...)
	}
	p.Wraps = false
}

// LaunchScript has the script that an interpreter has just read judged by its own description too.
func (u *Use) LaunchScript(p interp.Process) {
	u.Script.launching = u.Operand(0)
	p.Relaying().Launch(u.Operands...)
	u.Script.launching, u.Wraps = "", false
}

// maxTaskWork limits, in bytes, the text that the task files of one call may be or expand to.
const maxTaskWork = 8 << 20

// A Job is what a command line asks of a task runner.
type Job struct {
	Read task.Reader
	task.Request
	// Names are the tasks that it names, which are none for a default one or for an install's scripts.
	Names []string
	// Dirs are the directories that it changes to, in turn.
	Dirs []Word
	// Words are the arguments of a package's script.
	Words []Word
}

func (u *Use) job() *Job {
	if u.Form.Runs.Tasks == nil || u.IsInert() {
		return nil
	}
	return u.Form.Runs.Tasks(u)
}

// Tasks returns the names of the tasks that the command line asks for, without reading a file. It is
// empty for a default task, and nil for a command that is no call of a task, or only a dry run.
func (u *Use) Tasks() []string {
	if j := u.job(); j != nil {
		return j.Names
	}
	return nil
}

// NamesCheck reports whether a task's name is that of a check, such as test, test-unit or web:test.
func NamesCheck(name string) bool {
	const checks = "test tests lint build check typecheck"
	name = strings.Replace(name, "type-check", "typecheck", 1)
	first := name[:strings.IndexAny(name+":", ":-_")]
	last := name[strings.LastIndexAny(name, ":-_")+1:]
	return word.Listed(checks+" format fmt vet", first) || word.Listed(checks, last)
}

// runTasks follows the command's tasks, and reports whether it found any.
func (u *Use) runTasks(p interp.Process) bool {
	s, j := u.Script, u.job()
	if j == nil || s.Exact || u.Remote != nil {
		return false
	}
	start := u.Dir
	for _, dir := range j.Dirs {
		start = word.Under(start, dir)
	}
	if !start.Exact() || !path.IsAbs(start.Text) {
		return false
	}
	left := maxTaskWork - s.taskWork
	j.Host, j.Dir, j.Work = taskHost{s, p}, path.Clean(start.Text), &left
	recipes, complete := task.Recipes(j.Read, j.Request)
	if s.taskWork = maxTaskWork - left; !complete {
		p.Gap(interp.UnreadGap)
	}
	wrapped := p.Wraps
	for _, recipe := range recipes {
		origin := word.Origin{
			File: recipe.File, Task: recipe.Name, Text: recipe.Text, Line: recipe.Line, Variables: recipe.Variables,
		}
		p.Relaying().Within(origin, func(p interp.Process) { runRecipe(p, recipe, j.Words) })
	}
	p.Wraps = wrapped // a runner does more than its recipes
	return recipes != nil
}

func runRecipe(p interp.Process, recipe task.Recipe, args []Word) {
	p, _ = p.In(taskWords(p, recipe.Dir)[0]).WithZsh(false).Exporting(taskWords(p, recipe.Env...))
	for _, step := range recipe.Steps {
		there, source := p.AtLine(step.Line-recipe.Line), taskWords(p, step.Source)[0]
		params := append(taskWords(p, step.Params...), args...)
		if !strings.HasPrefix(step.Source, "#!") {
			there.Shell(source, word.Argv(recipe.File, params...)...)
			continue
		}
		// The runner, too, writes such a recipe to a file and starts that.
		program := word.Literal(recipe.File + ".recipe")
		there.Write(program, source, false)
		there.Launch(append([]Word{program}, params...)...)
	}
}

// taskWords turns a reader's texts into words, with a hole for what is unknown.
func taskWords(p interp.Process, texts ...string) []Word {
	words := make([]Word, len(texts))
	for i, text := range texts {
		p.Spend(1 + len(text)/64)
		var parts []Word
		for known := range strings.SplitSeq(text, task.Unknown) {
			parts = append(parts, word.Some("…"), p.Text(known))
		}
		words[i] = word.Join("", parts[1:]...)
	}
	return words
}

// A taskHost shows the readers the machine as a runner would find it.
type taskHost struct {
	script  *Script
	process interp.Process
}

func (h taskHost) Read(name string) (task.File, bool) {
	if strings.Contains(name, task.Unknown) {
		return task.File{}, false
	}
	if origin, ok := h.script.ReadSource(h.process.Command, word.Literal(name)); ok {
		return task.File{Path: origin.File, Text: origin.Text}, true
	}
	return task.File{}, h.script.Exists(name)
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
	names, _ := h.script.Places.Expand(h.process.Text(pattern).Globbing("*?["))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !h.script.Exists(name)
	})
}

func (h taskHost) Getenv(name string) (string, bool) {
	value, isSet := h.process.LookupEnv(name)
	if isSet && secret.IsVariable(name) {
		return task.Unknown, true // a recipe's text may get into a message
	}
	return value.Text, isSet
}

// ScriptJob is the call of the script that leads the words, with the others as its arguments.
func ScriptJob(words []Word) *Job {
	if len(words) == 0 {
		return nil
	}
	j := &Job{Read: task.Scripts, Names: word.Texts(words[:1]), Words: words[1:]}
	if len(j.Words) > 0 && j.Words[0].Text == "--" {
		j.Words = j.Words[1:]
	}
	j.Tasks, j.Args = j.Names, word.Texts(j.Words)
	return j
}

// RunsRemotely is the [Runs.Func] of a verb whose operands are a command for the service's machine.
func RunsRemotely(u *Use, p interp.Process) { OnHost(p, u.Program, u.Operands) }
