package tool

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/word"
)

// The functions here narrow the work of the programs that start a tool, or that also run any other code.

func (f *family) has(name string) bool {
	return slices.ContainsFunc(f.tools, func(t Tool) bool { return word.Listed(t.Names, name) })
}

// namesNodeTool is for a runner that installs the package which it is given, if the project lacks it.
func namesNodeTool(u *Use) error {
	isKnown := javaScriptFamily.has(u.Operand(0)) || word.Listed("prisma turbo", u.Operand(0))
	return doubtIf(!isKnown, u.Name+" could install and run any package")
}

// claimIf is for a description that does a kind of work with only some command lines.
func (u *Use) claimIf(applies bool, work effect.Work) {
	if applies {
		u.list.Work = work
	}
}

// startsFramework reports whether an interpreter runs a framework's script, which is judged by itself.
func (u *Use) startsFramework() bool {
	return u.Is("python python3 php") && !u.Has("-m") && word.Listed("manage.py artisan", path.Base(u.Operand(0)))
}

func pythonWorks(u *Use) error {
	module := u.Text("-m")
	u.claimIf(pythonFamily.has(module) || word.Listed("pip json.tool django", module), effect.Launch)
	u.claimIf(u.startsFramework(), effect.Check)
	return checkModule(u)
}

func phpWorks(u *Use) error {
	u.claimIf(u.startsFramework() || u.Has("-l"), effect.Check)
	return nil
}

func nodeWorks(u *Use) error {
	u.claimIf(u.Has("--test -c"), effect.Check)
	return nil
}

func rubyWorks(u *Use) error {
	u.claimIf(u.Has("-c") || strings.HasSuffix(u.Operand(0), "_test.rb"), effect.Check)
	return loopsOverLines(u)
}

// railsWorks wants every task to be a check. After its verb, rails test takes files.
func railsWorks(u *Use) error {
	const checks = "test test:* spec rubocop lint routes zeitwerk:check db:migrate:status"
	isTest := u.Is("rails") && u.Operand(0) == "test"
	u.claimIf(isTest || checksGoals(checks, taskTexts(u.Operands)) == nil, effect.Check)
	return nil
}

func djangoWorks(u *Use) error {
	onlyReports := u.fits("makemigrations --check|--dry-run", u.Operands)
	u.claimIf(onlyReports || u.fits("test|check|showmigrations", u.Operands), effect.Check)
	return queriesProject(u)
}

func mixWorks(u *Use) error {
	u.claimIf(u.Is("mix") && u.fits("test|compile|format|credo|dialyzer", u.Operands), effect.Check)
	return nil
}

func artisanWorks(u *Use) error {
	u.claimIf(u.fits("test|route:list", u.Operands), effect.Check)
	return nil
}

func prismaWorks(u *Use) error {
	u.claimIf(u.fits("generate|validate|format", u.Operands), effect.Check)
	return queriesProject(u)
}

func namesNoCode(u *Use) error { return doubtIf(bunRunsCode(u), "this runs JavaScript code") }

// namesOwnFlake doubts a flake that nix would fetch.
func namesOwnFlake(u *Use) error {
	flakes, _ := u.aroundDashes()
	isForeign := func(w Word) bool { return w.Text != "." && !strings.HasPrefix(w.Text, ".#") }
	return doubtIf(slices.ContainsFunc(flakes, isForeign), "nix could fetch and run any flake")
}

// namesNoRuntime doubts the runtimes before mise's command, which it would install.
func namesNoRuntime(u *Use) error { return doubtIf(u.DashDash != 0, "mise could install a runtime") }
