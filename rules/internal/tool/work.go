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
	// toolchainFolders hold the user's own tools, and are often missing from an agent's PATH.
	toolchainFolders = "~/go/bin ~/.cargo/bin ~/.local/bin ~/.bun/bin /usr/local/go/bin"
	// binstubs stand in a project's bin folder, and buildWrappers at its top.
	binstubs      = "rails rake rspec rubocop standardrb bundle brakeman cucumber phpunit"
	buildWrappers = "gradlew mvnw manage.py artisan"
	// reports are the extensions of what checks write.
	reports = ".out .cov .prof .info .xml .html .log .txt .sarif"
)

// claimedWork returns the work that the description claims, given the doubt of its Does.
func (u *Use) claimedWork(doubt error) effect.Work {
	switch {
	case u.list.Work != effect.NoWork || doubt != nil:
		return u.list.Work
	case u.Is("pip pip3") && u.list.Incomplete != nil && u.checkArguments() == nil:
		return effect.Check // the project's own copy lists its packages
	}
	return u.form.Work
}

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

// isProjectsProgram reports whether the program is the project's or the user's own copy of the tool.
func (u *Use) isProjectsProgram() bool {
	dir, name := path.Split(u.Program.Text)
	if name != u.Name || !u.Program.Exact() || !word.Listed(u.tool.Names, name) && !u.isVersioned() {
		return false
	}
	if dir == "" {
		return true
	}
	dir = path.Clean(dir)
	if word.Listed(toolchainFolders, strings.Replace(dir, u.Script.Places.Home+"/", "~/", 1)) && path.IsAbs(dir) {
		return true
	}
	isUsual := isPackageFolder(dir) ||
		path.Base(dir) == "bin" && word.Listed(binstubs, name) || word.Listed(buildWrappers, name)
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
		return o.Is(beyond) && !endsWatching(o.Name+"="+o.Value.Text)
	})
}

// onlyLaunches wants every option listed, since the rest of the line belongs to another command.
func (u *Use) onlyLaunches() bool {
	grammar := u.tool.GrammarOf(u.form)
	isOdd := func(o getopt.Option[Word]) bool {
		return !grammar.Lists(o.Name) || o.Value.Wild() || !u.inProject(o.Value) && !u.isCount(o.Value)
	}
	return (u.Wraps || u.job() != nil) && !u.hasBeyond() &&
		!slices.ContainsFunc(slices.Concat(u.Global.Options, u.Options), isOdd)
}

func (u *Use) isCount(value Word) bool { return value.Only() != nil && u.Script.isPlain(value) }

// onlyChecks also reads every argument by itself, since a check has too many options to list, and hands
// some to its compiler or its tests. The arbiter judges those that are paths, or unknown.
func (u *Use) onlyChecks() bool {
	// An option that is not listed could take the verb as its value.
	grammar := u.tool.grammar(nil)
	hidesVerb := func(o getopt.Option[Word]) bool { return !grammar.Lists(o.Name) }
	if u.hasBeyond() || slices.ContainsFunc(u.Global.Options, hidesVerb) {
		return false
	}
	return !slices.ContainsFunc(u.Args, func(arg Word) bool {
		return !endsWatching(arg.Text) &&
			(u.isBeyond(arg.Text) || u.mayBeOption(arg) || slices.ContainsFunc(arg.Fields("= "), u.bringsMore))
	})
}

// bringsMore reports whether a piece of an argument brings in other options, or code that is not the project's.
func (u *Use) bringsMore(piece Word) bool {
	switch text := piece.Text; {
	case strings.HasPrefix(text, "--"):
		return u.isBeyond(text) // as in addopts=--basetemp
	case strings.HasPrefix(text, "@"):
		return machine.Exists(u.Script.Places.Facts, u.Path(piece.Tail(1)).Text)
	case !path.IsAbs(text) && !strings.HasPrefix(text, "../"), word.Listed(reports, path.Ext(text)):
		return false
	}
	isOutput := func(e effect.Effect) bool { return e.Option != "" && e.Kind.Writes() && e.File.Text == piece.Text }
	name := machine.RealPath(u.Script.Places.Facts, u.Path(piece).Text)
	return u.Script.Places.IsTemp(name) && !u.inProject(piece) && !slices.ContainsFunc(u.list.Files, isOutput)
}

func endsWatching(arg string) bool { return word.Listed("--watch=false --watchAll=false", arg) }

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

// claimIf is for a description that does a kind of work with only some command lines.
func (u *Use) claimIf(applies bool, work effect.Work) {
	if applies {
		u.list.Work = work
	}
}
