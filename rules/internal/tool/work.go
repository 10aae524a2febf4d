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
	isUsual := word.Listed(packageFolders, path.Base(path.Dir(dir))+"/"+path.Base(dir)) ||
		path.Base(dir) == "bin" && word.Listed(binstubs, name) || word.Listed(buildWrappers, name)
	return isUsual && u.inProject(word.Literal(dir))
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
	return (u.Wraps || u.job() != nil) && !u.hasBeyond() &&
		!slices.ContainsFunc(slices.Concat(u.Global.Options, u.Options), isOdd)
}

// onlyChecks reads every argument by itself, since a check has too many options to list and hands
// those after "--" to its compiler or its tests. It notes each one that may be a file as read.
func (u *Use) onlyChecks() bool {
	if u.hasBeyond() {
		return false
	}
	var named []Word
	for _, arg := range u.Args {
		if u.isBeyond(arg.Text) || u.mayHideArgument(arg) {
			return false
		}
		for _, part := range arg.Fields("=,: ") {
			if part = attachedPath(part); u.isOutput(part) || !strings.ContainsAny(part.Text, "./") {
				continue
			}
			if u.leavesProject(part) || strings.HasPrefix(part.Text, "@") && !strings.Contains(part.Text, "/") {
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

func (u *Use) leavesProject(file Word) bool {
	mayLeave := strings.HasPrefix(file.Text, "/") || slices.Contains(strings.Split(file.Text, "/"), "..")
	return strings.HasPrefix(file.Text, "~") || mayLeave && !u.inProject(file)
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
