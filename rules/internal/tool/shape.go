package tool

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// A Shape is what stays the same between runs of a command.
type Shape struct {
	// Name is the launcher, the program and the verbs, as in "uv run pytest".
	Name string
	// Fixed counts the arguments up to the last word of Name.
	Fixed int
	// RunsAnything means that the rest of the line, or its input, chooses the code that runs.
	RunsAnything bool
	// Risky means that other arguments could destroy or send something.
	Risky bool
}

// These lists add what no description says, and err towards too many.
const (
	codePrograms = `sudo doas su env xargs parallel eval exec source . ssh find fd awk gawk mawk sed deno lua luajit r
		rscript julia java jshell groovy scala kotlin elixir iex erl irb ipython pwsh powershell cmd osascript tclsh
		expect nu runghc ghci vi vim nvim emacs gdb lldb tmux screen open xdg-open at crontab psql mysql mariadb
		sqlite3 duckdb mongo mongosh redis-cli tox nox xcodebuild`
	codeVerbs = `run r exec x dlx eval shell sh ssh console repl runner script tool config alias rebase bisect submodule
		foreach filter-branch difftool mergetool`
	riskyPrograms = "curl wget http https xh nc scp rsync tar zip kill pkill killall chmod chown dd ln mv cp tee"
	riskyVerbs    = `push pull fetch clone reset checkout restore clean branch tag stash worktree remote rm rmi remove
		delete destroy drop down prune apply deploy publish install i get api create init generate
		require update upgrade uninstall sync release upload`
	// A program with no description that is given one of these is taken for an interpreter.
	codeArguments = "-c -e --eval .sh .py .js .mjs .ts .rb .pl .lua .php .rkt .scm .lisp .clj .exs .jl .ps1 .sql"
)

// Shape returns the shape of a command, with that of the program which it launches.
func (s *Script) Shape(cmd *Command) Shape {
	u := s.Use(cmd)
	program := cmd.Program.String()
	launched := s.launchedBy(cmd)
	if launched == nil {
		return u.ownShape(program)
	}
	shape, before := s.Shape(launched), len(cmd.Args)-len(launched.Args)
	verb := u.Verb
	if before > 1 && cmd.Args[before-2].Text == "-m" {
		isUnknownModule := s.describe(launched) == &undescribedTool // pdb, timeit and their like
		shape.RunsAnything = shape.RunsAnything || isUnknownModule
		verb = strings.TrimSpace(verb + " -m")
	}
	shape.Name = strings.TrimSpace(program+" "+verb) + " " + shape.Name
	shape.Fixed += before
	shape.RunsAnything = shape.RunsAnything || cmd.Is(codePrograms) || launched.Remote != nil
	return shape
}

// launchedBy returns the command that the last words of cmd spell, or nil.
func (s *Script) launchedBy(cmd *Command) *Command {
	for _, child := range s.Commands {
		before := len(cmd.Args) - len(child.Args)
		if child.Parent != cmd || child.Origin != nil || before < 1 || child.Name == "" {
			continue
		}
		isNamed := strings.Contains(cmd.Args[before-1].Text, child.Program.Text)
		sameText := func(a, b Word) bool { return a.Text == b.Text }
		if isNamed && slices.EqualFunc(cmd.Args[before:], child.Args, sameText) {
			return child
		}
	}
	return nil
}

func (u *Use) ownShape(program string) Shape {
	verbs, task := u.verbs()
	shape := Shape{Name: strings.Join(append([]string{program}, verbs...), " ")}
	for _, verb := range verbs {
		shape.Fixed += 1 + slices.IndexFunc(u.Args[shape.Fixed:], func(arg Word) bool { return arg.Text == verb })
	}
	hasVerb := func(list string) bool {
		return slices.ContainsFunc(verbs, func(verb string) bool { return word.Listed(list, verb) })
	}
	isBare := len(verbs) == 0 && (u.tool.Subcommands != nil || u.tool.Task != nil || u.Is(goalRunners))
	effects := u.Effects()
	// A tool whose effects are all known only writes what a later command may run.
	mayRun := u.form.Runs != nil && effects.Incomplete != nil
	interprets := u.Is(codePrograms) || slices.Contains(slices.Collect(toolsOf([]*family{&interpreterFamily})), u.tool)
	runsArguments := u.Wraps || u.form.Wraps != nil || mayRun || hasVerb(codeVerbs)
	isKnownJob := task != "" && !word.Listed(codeVerbs, task) || effects.Work == effect.LocalGit ||
		effects.Work == effect.Check && !u.Wraps
	mayInterpret := u.tool == &undescribedTool && len(verbs) == 0 && slices.ContainsFunc(u.Args, func(arg Word) bool {
		return word.Listed(codeArguments, cmp.Or(path.Ext(arg.Text), arg.Text))
	})
	shape.RunsAnything = interprets || isBare || mayInterpret || runsArguments && !isKnownJob

	addsPackage := u.Name != "git" && hasVerb("add")
	deletes := slices.ContainsFunc(effects.Files, func(e effect.Effect) bool {
		return e.Kind == effect.Delete || e.Kind == effect.Wipe
	})
	shape.Risky = u.Is(riskyPrograms) || hasVerb(riskyVerbs) || addsPackage || deletes ||
		len(verbs) == 0 && u.tool.Dangers != nil
	return shape
}

// verbs returns the words that say what the program is to do. The last may be the name of a task.
func (u *Use) verbs() (verbs []string, task string) {
	verbs = strings.Fields(u.Verb)
	most := 0
	switch runsTasks := u.form.Task != nil || u.Is(goalRunners); {
	case runsTasks && (u.Verb == "" || word.Listed("run run-script r", u.Verb)):
		if isVerb(u.Operand(0)) {
			return append(verbs, u.Operand(0)), u.Operand(0)
		}
	case u.Verb != "", u.form.Takes != undescribed, u.form.Effect != effect.None:
	case u.tool.Subcommands != nil, u.tool.Hosted:
		most = 2
	case u.form.Work == effect.NoWork && len(u.Args) > 0 && u.Args[0].Text == u.Operand(0):
		most = 1
	}
	for i := 0; i < most && isVerb(u.Operand(i)); i++ {
		mayBeFile := i > 0 || u.tool.Subcommands == nil
		isFile := mayBeFile && machine.Exists(u.Script.Places.Facts, u.Path(u.Operands[i]).Text)
		if isFile || strings.ContainsAny(u.Operand(i), "0123456789_") {
			break
		}
		verbs = append(verbs, u.Operand(i))
	}
	return verbs, ""
}

func isVerb(text string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return strings.Contains(letters, cmp.Or(text, " ")[:1]) && strings.Trim(text, letters+"0123456789-:_") == ""
}
