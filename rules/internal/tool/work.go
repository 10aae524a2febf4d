package tool

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// The checks here decide whether all that an incomplete list leaves out is everyday work.

const (
	// packageFolders are where a project keeps the programs of the packages that it depends on.
	packageFolders = ".venv/bin venv/bin env/bin node_modules/.bin vendor/bin"
	// binstubs stand in a project's bin folder, and buildWrappers at its top.
	binstubs      = "rails rake rspec rubocop standardrb bundle brakeman cucumber phpunit"
	buildWrappers = "gradlew mvnw manage.py artisan"
)

// work returns the kind of work, which a description claims, if the command line keeps to it.
func (u *Use) work(claimed effect.Work) effect.Work {
	switch {
	case claimed == effect.NoWork, u.checkProgram() != nil && !u.isProjectsProgram():
		return effect.NoWork
	case claimed == effect.Launch && u.onlyLaunches(), claimed == effect.Check && u.onlyChecks():
		return claimed
	case claimed == effect.LocalGit && !u.IsInert() && !u.hasBeyond() && !slices.ContainsFunc(u.Args, u.mayBeOption):
		return claimed
	}
	return effect.NoWork
}

// isProjectsProgram reports whether the program is the project's own copy of the tool.
func (u *Use) isProjectsProgram() bool {
	dir, name := path.Split(u.Program.Text)
	if name != u.Name || !u.Program.Exact() || !word.Listed(u.tool.Names, name) && !u.isVersioned() {
		return false
	}
	if dir == "" {
		return true
	}
	dir = path.Clean(dir)
	isUsual := isPackageFolder(dir) || path.Base(dir) == "bin" && word.Listed(binstubs, name) || word.Listed(buildWrappers, name)
	isURL := strings.Contains(dir, ":") // uv would fetch it
	return isUsual && !isURL && u.inProject(word.Literal(dir))
}

// IsInstalledInProject reports whether the program is named by its path in one of the project's package folders.
func (u *Use) IsInstalledInProject() bool {
	dir := path.Dir(u.Program.Text)
	return isPackageFolder(dir) && u.Program.Exact() && !strings.Contains(dir, ":") && u.inProject(word.Literal(dir))
}

func isPackageFolder(dir string) bool {
	return word.Listed(packageFolders, path.Base(path.Dir(dir))+"/"+path.Base(dir))
}

// isVersioned reports whether only a version follows the tool's name, as in python3.12.
func (u *Use) isVersioned() bool {
	return u.tool.Variants && word.Listed(u.tool.Names, strings.TrimRight(u.Name, ".0123456789"))
}

func (u *Use) inProject(file Word) bool {
	places, full := u.Script.Places, u.Path(file)
	if !full.Known() {
		return false
	}
	name := machine.RealPath(places.Facts, full.Text)
	return machine.Within(places.Project, name) || places.Checkout(name) != ""
}

func (u *Use) beyond() string { return u.tool.Beyond + " " + u.form.Beyond }

// hasBeyond looks at the options as they were parsed, so it finds one in a cluster or by another of its names.
func (u *Use) hasBeyond() bool {
	beyond := strings.Join(strings.Fields(u.beyond()), " ")
	return slices.ContainsFunc(slices.Concat(u.Global.Options, u.Options), func(o getopt.Option[Word]) bool {
		return o.Is(beyond)
	})
}

// onlyLaunches wants every option listed, since the rest of the line belongs to another command.
func (u *Use) onlyLaunches() bool {
	grammar := u.tool.GrammarOf(u.form)
	isOdd := func(o getopt.Option[Word]) bool {
		return !grammar.Lists(o.Name) || !o.Value.Exact() || u.leavesProject(o.Value)
	}
	return (u.Wraps || u.startsFramework() || u.job() != nil) && !u.hasBeyond() &&
		!slices.ContainsFunc(slices.Concat(u.Global.Options, u.Options), isOdd)
}

// onlyChecks reads every argument by itself, since a check has too many options to list and hands
// those after "--" to its compiler or its tests. It notes each one that may be a file as read.
func (u *Use) onlyChecks() bool {
	// An option that is not listed could take the verb as its value.
	grammar := u.tool.grammar(nil)
	hidesVerb := func(o getopt.Option[Word]) bool { return !grammar.Lists(o.Name) }
	if u.hasBeyond() || slices.ContainsFunc(u.Global.Options, hidesVerb) {
		return false
	}
	var named []Word
	for _, arg := range u.Args {
		if u.isBeyond(arg.Text) || u.mayHideArgument(arg) {
			return false
		}
		for _, part := range arg.Fields("=,: ") {
			if strings.HasPrefix(part.Text, "--") && u.isBeyond(part.Text) {
				return false
			}
			if part = attachedPath(part); u.isOutput(part) || !strings.ContainsAny(part.Text, "./") {
				continue
			}
			if isOptionFile := part.Text[0] == '@' && !strings.Contains(part.Text, "/"); isOptionFile || u.leavesProject(part) {
				return false
			}
			named = append(named, part)
		}
	}
	u.add(effect.Load, named...)
	return true
}

// mayHideArgument reports whether an unknown stretch of a word could be an option or a path.
func (u *Use) mayHideArgument(arg Word) bool {
	isListedPath := arg.Only() != nil && u.Script.PathLister(arg) != nil
	return !arg.Known() && !u.Script.isPlain(arg) && !isListedPath
}

// attachedPath drops the option from a word such as -I../lib.
func attachedPath(arg Word) Word {
	if len(arg.Text) > 2 && arg.Text[0] == '-' && arg.Text[1] != '-' && strings.ContainsAny(arg.Text[2:3], "./") {
		return arg.Tail(2)
	}
	return arg
}

// isOutput reports whether the description says that an option writes the file, which is then judged as a write.
func (u *Use) isOutput(file Word) bool {
	return file.Text == "/dev/null" || slices.ContainsFunc(u.list.Files, func(e effect.Effect) bool {
		return e.Option != "" && e.Kind.Writes() && e.File.Text == file.Text
	})
}

// leavesProject counts git's and the agents' folders as outside, since an option that is not listed may write there.
func (u *Use) leavesProject(file Word) bool {
	parts := strings.Split(file.Text, "/")
	mayLeave := strings.HasPrefix(file.Text, "/") || slices.Contains(parts, "..")
	isPrivate := func(part string) bool { return word.Listed(".git .claude .codex .cursor .gemini .hookkit", part) }
	if mayLeave {
		return !u.inProject(file) || slices.ContainsFunc(parts, isPrivate) && !slices.Contains(parts, "worktrees")
	}
	return strings.HasPrefix(file.Text, "~") || slices.ContainsFunc(parts, isPrivate)
}

func (u *Use) isBeyond(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	if u.tool.Syntax&getopt.SingleDash != 0 && strings.HasPrefix(name, "--") {
		name = name[1:]
	}
	mayBeShort := u.tool.Syntax&getopt.Abbreviated != 0 && len(name) > len("--") && strings.HasPrefix(name, "--")
	for pattern := range strings.FieldsSeq(u.beyond()) {
		if pattern == name || word.MatchText(pattern, arg) || mayBeShort && strings.HasPrefix(pattern, name) {
			return true
		}
	}
	return false
}
