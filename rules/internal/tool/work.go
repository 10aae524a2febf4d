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

const (
	// packageFolders are where a project keeps the programs of the packages that it depends on.
	packageFolders = ".venv/bin venv/bin env/bin node_modules/.bin vendor/bin"
	// toolchainFolders hold the user's own tools, and are often missing from an agent's PATH.
	toolchainFolders = "~/go/bin ~/.cargo/bin ~/.local/bin ~/.bun/bin /usr/local/go/bin"
	// reports are the extensions of what checks write.
	reports = ".out .cov .prof .info .xml .html .log .txt .sarif"
)

// claimedWork returns the work that the description claims, given the doubt of its [Effects.Func].
func (u *Use) claimedWork(doubt error) effect.Work {
	switch {
	case u.List.Work != effect.NoWork || doubt != nil:
		return u.List.Work
	case u.Tool.Is(Installs) && u.List.Incomplete != nil && u.checkArguments() == nil:
		return effect.Check // the project's own copy lists its packages
	}
	work := &u.Form.Work
	isOtherGoal := func(goal Word) bool { return !word.MatchAny(work.Goals, goal.Text) }
	isOtherLine := work.Lines != nil && !u.FitsAny(work.Lines, u.Operands)
	if isOtherLine || work.Goals != "" && slices.ContainsFunc(u.Operands, isOtherGoal) {
		return effect.NoWork
	}
	return work.Kind
}

func (t *Tool) alwaysChecks() bool {
	return t.Work.Kind == effect.Check && t.Work.Lines == nil && t.Work.Goals == "" && t.Effects.Func == nil
}

// work returns the kind of work, which a description claims, if the command line keeps to it.
func (u *Use) work(claimed effect.Work) effect.Work {
	switch {
	case claimed == effect.NoWork, u.checkProgram() != nil && !u.isProjectsProgram():
		return effect.NoWork
	case claimed == effect.Launch && u.onlyLaunches(), claimed == effect.Check && u.onlyChecks():
		return claimed
	case claimed == effect.LocalGit && !u.IsInert() && !u.hasExcluded() && !slices.ContainsFunc(u.Args, u.MayBeOption):
		return claimed
	}
	return effect.NoWork
}

// isProjectsProgram reports whether the program is the project's or the user's own copy of the tool.
func (u *Use) isProjectsProgram() bool {
	dir, name := path.Split(u.Program.Text)
	if name != u.Name || !u.Program.Exact() || !word.Listed(u.Tool.Names, name) && !u.isVersioned() {
		return false
	}
	if dir == "" {
		return true
	}
	dir = path.Clean(dir)
	if word.Listed(toolchainFolders, strings.Replace(dir, u.Script.Places.Home+"/", "~/", 1)) && path.IsAbs(dir) {
		return true
	}
	scripts := u.Tool.Work.Scripts
	isUsual := IsPackageFolder(dir) || word.Listed(scripts, name) || word.Listed(scripts, path.Base(dir)+"/"+name)
	isURL := strings.Contains(dir, ":") // uv would fetch it
	return isUsual && !isURL && u.inProject(word.Literal(dir))
}

// IsInstalledInProject reports whether the program is named by its path in one of the project's package folders.
func (u *Use) IsInstalledInProject() bool {
	dir := path.Dir(u.Program.Text)
	return IsPackageFolder(dir) && u.Program.Exact() && !strings.Contains(dir, ":") && u.inProject(word.Literal(dir))
}

// IsPackageFolder reports whether a folder holds the programs of a project's packages.
func IsPackageFolder(dir string) bool {
	return word.Listed(packageFolders, path.Base(path.Dir(dir))+"/"+path.Base(dir))
}

// isVersioned reports whether only a version follows the tool's name, as in python3.12.
func (u *Use) isVersioned() bool {
	return u.Tool.Is(Variants) && word.Listed(u.Tool.Names, strings.TrimRight(u.Name, ".0123456789"))
}

func (u *Use) inProject(file Word) bool {
	places, full := u.Script.Places, u.Path(file)
	if !full.Known() {
		return false
	}
	name := machine.RealPath(places.Facts, full.Text)
	return machine.Within(places.Project, name) || places.Checkout(name) != ""
}

func (u *Use) excluded() string { return u.Tool.Work.Unless + " " + u.Form.Work.Unless }

// hasExcluded looks at the options as they were parsed, so it finds one in a cluster or by another of its names.
func (u *Use) hasExcluded() bool {
	excluded := strings.Join(strings.Fields(u.excluded()), " ")
	return slices.ContainsFunc(slices.Concat(u.Global.Options, u.Options), func(o getopt.Option[Word]) bool {
		return o.Is(excluded) && !endsWatching(o.Name+"="+o.Value.Text)
	})
}

// onlyLaunches wants every option listed, since the rest of the line belongs to another command.
func (u *Use) onlyLaunches() bool {
	grammar := u.Tool.GrammarOf(u.Form)
	isOdd := func(o getopt.Option[Word]) bool {
		return !grammar.Lists(o.Name) || o.Value.Wild() || !u.inProject(o.Value) && !u.isCount(o.Value)
	}
	return (u.Wraps || u.job() != nil) && !u.hasExcluded() &&
		!slices.ContainsFunc(slices.Concat(u.Global.Options, u.Options), isOdd)
}

func (u *Use) isCount(value Word) bool { return value.Only() != nil && u.Script.IsPlain(value) }

// onlyChecks also reads every argument by itself, since a check has too many options to list, and hands
// some to its compiler or its tests. The arbiter judges those that are paths, or unknown.
func (u *Use) onlyChecks() bool {
	// An option that is not listed could take the verb as its value.
	grammar := u.Tool.grammar(nil)
	hidesVerb := func(o getopt.Option[Word]) bool { return !grammar.Lists(o.Name) }
	if u.hasExcluded() || slices.ContainsFunc(u.Global.Options, hidesVerb) {
		return false
	}
	return !slices.ContainsFunc(u.Args, func(arg Word) bool {
		return !endsWatching(arg.Text) &&
			(u.isExcluded(arg.Text) || u.MayBeOption(arg) || slices.ContainsFunc(arg.Fields("= "), u.bringsMore))
	})
}

// bringsMore reports whether a piece of an argument brings in other options, or code that is not the project's.
func (u *Use) bringsMore(piece Word) bool {
	switch text := piece.Text; {
	case strings.HasPrefix(text, "--"):
		return u.isExcluded(text) // as in addopts=--basetemp
	case strings.HasPrefix(text, "@"):
		return u.Script.Exists(u.Path(piece.Tail(1)).Text)
	case !path.IsAbs(text) && !strings.HasPrefix(text, "../"), word.Listed(reports, path.Ext(text)):
		return false
	}
	isOutput := func(e effect.Effect) bool { return e.Option != "" && e.Kind.Writes() && e.File.Text == piece.Text }
	name := machine.RealPath(u.Script.Places.Facts, u.Path(piece).Text)
	return u.Script.Places.IsTemp(name) && !u.inProject(piece) && !slices.ContainsFunc(u.List.Files, isOutput)
}

func endsWatching(arg string) bool {
	return word.Listed("-watch=false -watchall=false", foldedOption(arg))
}

// foldedOption returns one spelling for all that some parser takes for the same long option, such
// as --clearCache, --clear-cache and -clearcache. Any other argument stays as it is.
func foldedOption(arg string) string {
	name := arg[:strings.IndexByte(arg+"=", '=')]
	if len(name) <= len("-x") || name[0] != '-' {
		return arg
	}
	letters := strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "-", ""), "_", "")
	return "-" + letters + arg[len(name):]
}

func (u *Use) isExcluded(arg string) bool {
	syntax := u.Tool.Grammar.Syntax
	if syntax&getopt.SingleDash != 0 && strings.HasPrefix(arg, "--") {
		arg = arg[1:]
	}
	name, _, _ := strings.Cut(arg, "=")
	folded := foldedOption(name)
	isLong := len(name) > len("-x") && (name[1] == '-' || syntax&getopt.SingleDash != 0)
	mayBeCut := isLong && syntax&getopt.Abbreviated != 0 && len(folded) > len("-")
	for pattern := range strings.FieldsSeq(u.excluded()) {
		if pattern == name || word.MatchText(pattern, arg) {
			return true
		}
		if long := foldedOption(pattern); len(strings.Trim(pattern, "-*")) > 1 {
			if word.MatchText(long, folded) || mayBeCut && strings.HasPrefix(long, folded) {
				return true
			}
		}
	}
	return false
}

// ClaimIf is for a description that does a kind of work with only some command lines.
func (u *Use) ClaimIf(applies bool, work effect.Work) {
	if applies {
		u.List.Work = work
	}
}
