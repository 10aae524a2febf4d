package tool

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/task"
	"example.com/hookkit/rules/internal/word"
)

// The functions here say which scripts of a package.json a command line asks for.

const (
	// managerVerbs are those that pnpm, yarn and bun all keep for themselves, whatever a script is called.
	managerVerbs = "add remove update upgrade link unlink init create publish pack outdated audit why help config"
	everyPackage = "**"
)

// scriptJob is the call of the script that leads the words, with the others as its arguments.
func scriptJob(words []Word) *job {
	if len(words) == 0 {
		return nil
	}
	j := &job{read: task.Scripts, names: taskTexts(words[:1]), args: words[1:]}
	if len(j.args) > 0 && j.args[0].Text == "--" {
		j.args = j.args[1:]
	}
	j.Tasks, j.Args = j.names, taskTexts(j.args)
	return j
}

// installJob has the scripts that installing a project's dependencies runs.
func installJob(u *Use, packages []Word) *job {
	isPackage := func(w Word) bool { return !strings.HasPrefix(w.Text, "-") }
	skipsScripts := slices.ContainsFunc(u.Args, func(w Word) bool { return w.Text == "--ignore-scripts" })
	if skipsScripts || slices.ContainsFunc(packages, isPackage) {
		return nil
	}
	j := &job{read: task.Scripts}
	j.Tasks, j.Alone = []string{"preinstall", "install", "postinstall", "prepare"}, true
	return j
}

func npmJob(u *Use) *job {
	var j *job
	switch u.Verb {
	case "install", "i", "ci":
		j = installJob(u, u.Operands)
	case "test", "t", "tst":
		j = scriptJob(append([]Word{word.Literal("test")}, u.Operands...))
	case "start", "stop", "restart":
		j = scriptJob(append([]Word{word.Literal(u.Verb)}, u.Operands...))
	default:
		j = scriptJob(u.Operands)
	}
	if j == nil {
		return nil
	}
	j.dirs, j.Alone = u.Values("--prefix -C"), j.Alone || u.Has("--ignore-scripts")
	j.Workspaces, j.Root = taskTexts(u.Values("-w")), u.Has("--include-workspace-root")
	if u.Has("--workspaces") || slices.ContainsFunc(u.Args, func(w Word) bool { return w.Text == "-ws" }) {
		j.Workspaces = []string{everyPackage}
	}
	return j
}

// nodeJob is for node --run, which leaves out pre and post scripts.
func nodeJob(u *Use) *job {
	name, ok := u.Last("--run")
	if !ok {
		return nil
	}
	j := scriptJob(append([]Word{name}, u.Operands...))
	j.Alone = true
	return j
}

// managerJob is for pnpm, yarn and bun, to which a word that is no verb is a script.
func managerJob(u *Use, words []Word, ownVerbs string) *job {
	isExplicit := strings.HasPrefix(u.Verb, "run") || u.Verb == "workspaces run"
	if !isExplicit && len(words) > 0 && words[0].Text == "run" {
		words, isExplicit = words[1:], true
	}
	switch {
	case isExplicit:
	case len(words) == 0:
		return nil
	case word.Listed("install i", words[0].Text):
		return installJob(u, words[1:])
	case word.Listed(managerVerbs, words[0].Text), word.Listed(ownVerbs, words[0].Text):
		return nil
	}
	return scriptJob(words)
}

func pnpmJob(u *Use) *job {
	j := managerJob(u, u.Operands, "rm up prune rebuild store fetch import patch deploy dedupe env setup")
	if j == nil {
		return nil
	}
	j.dirs, j.Workspaces, j.Root = u.Values("-C"), taskTexts(u.Values("-F")), u.Has("-w")
	if len(j.Workspaces) == 0 && u.Has("-r --parallel") {
		j.Workspaces = []string{everyPackage}
	}
	return j
}

func yarnJob(u *Use) *job {
	const ownVerbs = "exec dlx cache global version set plugin node workspaces"
	j := managerJob(u, u.After(min(u.form.Leading, len(u.Operands))), ownVerbs)
	if j == nil {
		return nil
	}
	j.dirs = u.Values("--cwd")
	if u.Verb == "workspace" {
		j.Workspaces = taskTexts(u.Operands[:1])
	} else if strings.HasPrefix(u.Verb, "workspaces") {
		j.Workspaces = workspaceFilters(u, "--include", "--exclude")
	}
	return j
}

func bunJob(u *Use) *job {
	j := managerJob(u, u.Operands, "test build rm pm repl patch")
	if j == nil || u.Has("-e") || strings.Contains(u.Operand(0), "/") {
		return nil
	}
	j.dirs, j.Workspaces = u.Values("--cwd"), taskTexts(u.Values("-F"))
	return j
}

// workspaceFilters selects every package, unless options say which.
func workspaceFilters(u *Use, include, exclude string) []string {
	filters := taskTexts(u.Values(include))
	if len(filters) == 0 {
		filters = []string{everyPackage}
	}
	for _, filter := range taskTexts(u.Values(exclude)) {
		filters = append(filters, "!"+filter)
	}
	return filters
}

// workspacesJob is for the tools that run scripts in all the packages of a repository.
func workspacesJob(u *Use) *job {
	names, args := u.aroundDashes()
	if len(names) == 0 {
		return nil
	}
	j := &job{read: task.Scripts, names: taskTexts(names), args: args, dirs: u.Values("--cwd")}
	j.Tasks, j.Args, j.Workspaces = j.names, taskTexts(args), workspaceFilters(u, "--filter --scope", "--ignore")
	return j
}

// patternsJob is for npm-run-all, where arguments follow a pattern in its word.
func patternsJob(u *Use) *job {
	j := &job{read: task.ScriptPatterns}
	patterns, _ := u.aroundDashes()
	for _, pattern := range patterns {
		words := slices.DeleteFunc(pattern.Fields(" "), func(w Word) bool { return w.Text == "--" })
		j.names = append(j.names, taskTexts(words[:min(1, len(words))])...)
		if len(patterns) == 1 && len(words) > 1 {
			j.args = words[1:]
		}
	}
	j.Tasks, j.Args = j.names, taskTexts(j.args)
	return j
}

// spellOutScripts turns concurrently's npm:dev:* into a command that runs those scripts.
func spellOutScripts(args []Word) []Word {
	args = slices.Clone(args)
	for i, arg := range args {
		manager, script, ok := strings.Cut(arg.Text, ":")
		if ok && arg.Known() && word.Listed("npm pnpm yarn bun", manager) {
			args[i] = word.Literal("run-p '" + script + "'")
		}
	}
	return args
}
