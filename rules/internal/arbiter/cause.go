package arbiter

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/arbiter/permission"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// A Cause is the part of a request for which a person is asked.
type Cause struct {
	Shape string
	// Narrowest and Widest bound the allow rules that are fit to offer for it. Both are empty when none is.
	Narrowest, Widest string
}

// Cause returns the part that was objected to, or else the first that does more than read.
func (x *Examination) Cause() Cause {
	if x.Tool.Source() == "" {
		rule := x.toolRule()
		return Cause{x.Tool.Name, rule, rule}
	}
	cmd := x.judged
	for _, next := range x.Exact.Commands {
		if cmd == nil && next.Name != "" && x.readOnly(x.Exact.Use(next)) != nil {
			cmd = next
		}
	}
	if cmd == nil || cmd.Name == "" {
		return Cause{}
	}
	shape := shapeOf(x.Exact, cmd)
	cause := Cause{Shape: shape.Name}
	all := slices.Concat([]word.Word{cmd.Program}, cmd.Args)
	var words []string
	for _, w := range all {
		if !isPlain(w) {
			break
		}
		words = append(words, w.Text)
	}
	isWhole := len(words) == len(all)
	if !x.isKnownJob(cmd) {
		// Other arguments, or another input, may make it run anything.
		takesOrders := len(cmd.Args) == 0 || cmd.Stdin.Text != ""
		shape.Risky, shape.RunsAnything = true, shape.RunsAnything || takesOrders
	}
	wouldBeTooWide := shape.RunsAnything || len(words) <= shape.Fixed || shape.Risky && !isWhole
	if wouldBeTooWide || x.isBeyondPowerShellRules(cmd) {
		return cause
	}
	cause.Widest = x.shell.Rule(strings.Join(words[:1+shape.Fixed], " ") + " *")
	if !isWhole {
		words = append(words, "*")
	}
	if cause.Narrowest = x.shell.Rule(strings.Join(words, " ")); shape.Risky {
		cause.Widest = cause.Narrowest
	}
	return cause
}

// isKnownJob reports whether a command is work whose arguments are known not to name what it runs.
// A reader is none: it needs no rule, and one would cover its options that run a program.
func (x *Examination) isKnownJob(cmd *word.Command) bool {
	runsFirstArgument := func(inScript *word.Command) bool {
		return inScript.Origin != nil && len(cmd.Args) > 0 && inScript.Program.Text == cmd.Args[0].Text
	}
	isOwnScript := strings.HasPrefix(cmd.Program.Text, "./") && path.Ext(cmd.Name) != "" &&
		!slices.ContainsFunc(x.Likely.Commands, runsFirstArgument)
	launches := false
	for _, child := range x.Exact.Commands {
		if child.Parent == cmd && child.Origin == nil && child.Name != "" {
			if launches = true; !x.isKnownJob(child) {
				return false
			}
		}
	}
	isWork := x.Exact.Use(cmd).Effects().Work != effect.NoWork
	return launches || isOwnScript || isWork || cmd.Is("mkdir touch")
}

// OtherProject returns a glob for the project in which a refused read lies, or "".
// Home and the hidden folders are none, even under git.
func (x *Examination) OtherProject() string {
	const markers = ".git go.mod package.json Cargo.toml pyproject.toml pom.xml Gemfile"
	found := ""
	for dir := x.outside; path.Dir(dir) != dir && dir != ""; dir = path.Dir(dir) {
		if machine.Within(dir, x.places.Home) {
			break
		}
		for marker := range strings.FieldsSeq(markers) {
			if machine.Exists(x.places.Facts, path.Join(dir, marker)) {
				found = x.places.Show(dir)
			}
		}
		if machine.Exists(x.places.Facts, path.Join(dir, ".git")) {
			break
		}
	}
	isSettings := strings.Contains(found, "/.") || machine.Within("/etc", found)
	if found == "" || isSettings || strings.ContainsAny(found, `*?[]{}\`) {
		return ""
	}
	return found + "/**"
}

// isPlain reports whether a word means only itself in a rule.
func isPlain(w word.Word) bool {
	return w.Exact() && w.Text != "" && !strings.ContainsFunc(w.Text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=@,+%", r)
	})
}

// toolRule returns a rule for a fetch from one host, or for an MCP tool whose name says that it only looks.
func (x *Examination) toolRule() string {
	name := x.Tool.Name
	if host := permission.Host(x.Tool.URL); name == "WebFetch" && isPlain(word.Literal(host)) {
		return "WebFetch(domain:" + host + ")"
	}
	verb := strings.ToLower(name[strings.LastIndex(name, "__")+1:])
	verb = strings.TrimPrefix(verb, "_")
	verb = verb[:strings.IndexAny(verb+"_", "_-")]
	looks := strings.HasPrefix(name, "mcp__") && word.Listed("get list search read find describe resolve", verb)
	if name == "WebSearch" || looks && isPlain(word.Literal(name)) {
		return name
	}
	return ""
}

// A shape is what stays the same between runs of a command.
type shape struct {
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
	codeVerbs = `run r exec x dlx eval shell sh ssh c console repl runner script tool config alias rebase
		bisect submodule foreach filter-branch difftool mergetool`
	riskyVerbs = `push pull fetch clone reset checkout restore clean branch tag stash worktree remote rm rmi remove
		delete destroy drop down prune apply deploy publish install i get api create init generate
		require update upgrade uninstall sync release upload`
	// An opaque program that is given one of these is taken for an interpreter.
	codeArguments = "-c -e --eval .sh .py .js .mjs .ts .rb .pl .lua .php .rkt .scm .lisp .clj .exs .jl .ps1 .sql"
)

// shapeOf returns the shape of a command, with that of the program which it launches.
func shapeOf(s *tool.Script, cmd *word.Command) shape {
	u := s.Use(cmd)
	program := cmd.Program.String()
	launched := launchedBy(s, cmd)
	if launched == nil {
		return ownShape(u, program)
	}
	shape, before := shapeOf(s, launched), len(cmd.Args)-len(launched.Args)
	verb := u.Verb
	isModule := before > 1 && cmd.Args[before-2].Text == "-m"
	if isModule {
		isUnknownModule := isOpaque(s.Use(launched)) // pdb, timeit and their like
		shape.RunsAnything = shape.RunsAnything || isUnknownModule
		verb = strings.TrimSpace(verb + " -m")
	}
	shape.Name = strings.TrimSpace(program+" "+verb) + " " + shape.Name
	shape.Fixed += before
	runsAnyProgram := u.Tool.Is(tool.Interprets) && u.Wraps && !isModule
	shape.RunsAnything = shape.RunsAnything || runsAnyProgram || launched.Remote != nil
	return shape
}

// launchedBy returns the command that the last words of cmd spell, or nil.
func launchedBy(s *tool.Script, cmd *word.Command) *word.Command {
	for _, child := range s.Commands {
		before := len(cmd.Args) - len(child.Args)
		if child.Parent != cmd || child.Origin != nil || before < 1 || child.Name == "" {
			continue
		}
		isNamed := strings.Contains(cmd.Args[before-1].Text, child.Program.Text)
		sameText := func(a, b word.Word) bool { return a.Text == b.Text }
		if isNamed && slices.EqualFunc(cmd.Args[before:], child.Args, sameText) {
			return child
		}
	}
	return nil
}

func ownShape(u *tool.Use, program string) shape {
	verbs, task := verbsOf(u)
	shape := shape{Name: strings.Join(append([]string{program}, verbs...), " ")}
	for _, verb := range verbs {
		shape.Fixed += 1 + slices.IndexFunc(u.Args[shape.Fixed:], func(arg word.Word) bool { return arg.Text == verb })
	}
	hasVerb := func(list string) bool {
		return slices.ContainsFunc(verbs, func(verb string) bool { return word.Listed(list, verb) })
	}
	isBare := len(verbs) == 0 && (u.Tool.Subcommands != nil || u.Tool.Runs.Tasks != nil || u.Tool.Is(tool.TakesGoals))
	effects := u.Effects()
	// A tool whose effects are all known only writes what a later command may run.
	mayRun := u.Form.Runs.Func != nil && effects.Incomplete != nil
	runsArguments := u.Wraps || u.Form.Runs.As != 0 || mayRun || hasVerb(codeVerbs)
	isKnownJob := task != "" && !word.Listed(codeVerbs, task) || effects.Work == effect.LocalGit ||
		effects.Work == effect.Check && !u.Wraps
	mayInterpret := isOpaque(u) && len(verbs) == 0 && slices.ContainsFunc(u.Args, func(arg word.Word) bool {
		return word.Listed(codeArguments, cmp.Or(path.Ext(arg.Text), arg.Text))
	})
	shape.RunsAnything = u.Tool.Is(tool.Interprets) || isBare || mayInterpret || runsArguments && !isKnownJob

	addsPackage := effects.Repository.Text == "" && hasVerb("add")
	deletes := slices.ContainsFunc(effects.Files, func(e effect.Effect) bool {
		return e.Kind == effect.Delete || e.Kind == effect.Wipe
	})
	shape.Risky = hasVerb(riskyVerbs) || addsPackage || deletes
	return shape
}

// verbsOf returns the words that say what the program is to do. The last may be the name of a task.
func verbsOf(u *tool.Use) (verbs []string, task string) {
	verbs = strings.Fields(u.Verb)
	most := 0
	switch runsTasks := u.Form.Runs.Tasks != nil || u.Tool.Is(tool.TakesGoals); {
	case runsTasks && (u.Verb == "" || word.Listed("run run-script r", u.Verb)):
		if isVerb(u.Operand(0)) {
			return append(verbs, u.Operand(0)), u.Operand(0)
		}
	case u.Verb != "", u.Form.Effects.Operands != tool.Undescribed, u.Form.Effects.Kind != effect.None:
	case u.Tool.Subcommands != nil, u.Tool.Is(tool.Hosted):
		most = 2
	case u.Form.Work.Kind != effect.NoWork && u.Form.Work.Lines == nil: // a check takes files
	case len(u.Args) > 0 && u.Args[0].Text == u.Operand(0):
		most = 1
	}
	for i := 0; i < most && isVerb(u.Operand(i)); i++ {
		mayBeFile := i > 0 || u.Tool.Subcommands == nil
		isFile := mayBeFile && u.Script.Exists(u.Path(u.Operands[i]).Text)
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

// isOpaque reports whether no description says what the command does.
func isOpaque(u *tool.Use) bool {
	effects := u.Form.Effects
	saysNothing := effects.Operands == tool.Undescribed && effects.Kind == effect.None
	return saysNothing && u.Form.Work.Kind == effect.NoWork
}
