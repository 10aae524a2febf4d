// Package project describes package managers, task runners, frameworks and scaffolders.
package project

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/catalog/checks"
	"example.com/hookkit/rules/internal/catalog/database"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const (
	// Pip completes a prefix, so to a verb without --local that is --local-log, which writes. To list, -f takes a URL.
	pipListOptions = `-o|--outdated -u|--uptodate -l|--local -e|--editable --user --format= -v|--verbose --all
		--not-required --exclude-editable --exclude= --pre`
	pipShowOptions = "-f|--files -v|--verbose"
	dpkgQueries    = "-l -L -s -S -W --get-selections --print-architecture"
	brewPaths      = "--prefix --cellar --cache --repository"
	dryRun         = "--dry-run -h"
)

var (
	unpublishes = []tool.Danger{{Rule: "forge.unpublish"}}
	publishes   = tool.Outside{Publishes: []string{"publish"}}
)

// Managers has the package managers of the other languages, and of systems.
var Managers = tool.Family{Tools: []tool.Tool{
	{
		Names: "pip pip3", Traits: tool.Installs,
		Grammar: tool.Grammar{Help: tool.Usual + " -V", HelpAfter: []string{"*"}},
		Prints:  tool.Prints{Shape: printsCache},
		Subcommands: []tool.Tool{
			{
				Verbs: []string{"list|freeze"}, Grammar: tool.Grammar{Options: pipListOptions},
				Effects: tool.Effects{Operands: tool.NoOperands},
			}, {
				Verbs: []string{"show"}, Grammar: tool.Grammar{Options: pipShowOptions},
				Effects: tool.Effects{Operands: tool.Names, Func: namesPackages},
			}, {
				Verbs:   []string{"check", "index versions", "cache dir|info|list"},
				Grammar: tool.Grammar{Options: "-v|--verbose --pre --format="},
				Effects: tool.Effects{Operands: tool.Names, Func: namesPackages},
			},
		},
		Examples: tool.Examples{Passes: `rm -rf "$(TOOL cache dir)"`, Allows: "TOOL show -f requests",
			Asks: "TOOL show --local a"},
	}, {
		Names: "uv", Traits: tool.Installs,
		Grammar: tool.Grammar{Help: tool.Usual + " -V", HelpAfter: []string{"*"}, Opaque: uvOptions},
		Prints:  tool.Prints{Shape: printsCache},
		Outside: &publishes,
		Subcommands: []tool.Tool{
			{
				Verbs: []string{"pip show"}, Grammar: tool.Grammar{Options: pipShowOptions},
				Effects: tool.Effects{Operands: tool.Names, Func: namesPackages},
			}, {
				Verbs:   []string{"pip list|freeze|check|tree", "python list|find|dir", "tool list|dir", "cache dir"},
				Grammar: tool.Grammar{Options: pipListOptions + " -d|--depth= --invert --package= --only-installed"},
				Effects: tool.Effects{Operands: tool.Names, Func: namesPackages},
			}, {
				// Without one of these, tree updates uv.lock first.
				Verbs:   []string{"tree"},
				Grammar: tool.Grammar{Options: "-d|--depth= --frozen --locked --invert --package= --outdated --no-dev"},
				Effects: tool.Effects{Operands: tool.NoOperands, Requires: "--frozen --locked"},
			}, {
				Verbs:   []string{"run"},
				Grammar: tool.Grammar{Opaque: "--dev --no-dev --all-groups --all-packages --offline --active"},
				Runs:    tool.Runs{As: tool.Package, Dir: "--directory"},
				Work: tool.Work{Kind: effect.Launch,
					Unless: "--with --with-requirements --with-editable --from --index --env-file -s -C"},
			}, {
				Verbs: []string{"build"},
				Work:  tool.Work{Kind: effect.Check, Unless: "--clear --*index* --find-links -f -i"},
			},
			{Verbs: []string{"tool run"}, Runs: tool.Runs{As: tool.Package, Dir: "--directory"}},
		},
		Examples: tool.Examples{Blocks: "TOOL run -n python manage.py flush",
			Allows: "TOOL tree --frozen", Asks: "TOOL tree",
			WorkAllows: "TOOL run --frozen python -m pytest", WorkAsks: "TOOL run --with a pytest"},
	}, {
		Names: "poetry", Traits: tool.Installs,
		Grammar: tool.Grammar{Help: tool.Usual, Opaque: "-C|--directory= -P|--project= -q -n -v"},
		Prints:  tool.Prints{Shape: printsCache},
		Outside: &publishes,
		Subcommands: []tool.Tool{
			{
				Verbs:   []string{"show|check", "env info|list"},
				Grammar: tool.Grammar{Options: "-t|--tree -o|--outdated -p|--path --lock"},
				Effects: tool.Effects{Operands: tool.Names},
			}, {
				Verbs: []string{"run"}, Runs: tool.Runs{As: tool.Package, Dir: "--directory"},
				Work: tool.Work{Kind: effect.Launch},
			},
		},
		Examples: tool.Examples{Allows: "TOOL show --tree", WorkAllows: "TOOL run pytest",
			WorkAsks: "TOOL run python a.py"},
	}, {
		Names: "cargo", Traits: tool.Installs,
		Grammar: tool.Grammar{Rewrite: dropToolchain, Help: tool.Usual + " -V version",
			HelpAfter: []string{"build|test|run|check|add|clippy|fmt|tree|doc|install"},
			Opaque:    "-C= -Z= --config= --color= -q|--quiet -v|--verbose --release --locked --offline"},
		Effects: tool.Effects{Func: usesOwnToolchain},
		Outside: &tool.Outside{Publishes: []string{"publish"}, Changes: []string{"yank"}},
		Subcommands: []tool.Tool{
			{
				Verbs: []string{"tree|metadata|pkgid|locate-project|verify-project|read-manifest|search|info"},
				Grammar: tool.Grammar{Options: `--depth= -i|--invert= -p|--package= -e|--edges=
					-d|--duplicates --format-version= --no-deps --workspace --all-features -F|--features=
					--prefix= --no-default-features --no-dedupe --prune= --exclude= --charset= -f|--format=
					--message-format= --locked --offline --frozen --manifest-path= --limit= -q|--quiet`},
				Effects: tool.Effects{Operands: tool.Names, Values: tool.Values{effect.Load: "--manifest-path"},
					Func: namesPackages},
			}, {
				Verbs:   []string{"test|t|build|b|check|c|clippy|fmt|doc|bench", "nextest run|list", "insta test"},
				Grammar: tool.Grammar{Opaque: "-p|--package= --target-dir="},
				Effects: tool.Effects{Values: tool.Values{effect.MakeDir: "--target-dir"}},
				Work:    tool.Work{Kind: effect.Check, Unless: "--config -Z -C -C* -Z* --codegen --open"},
			}, {
				Verbs:   []string{"yank"},
				Grammar: tool.Grammar{Inert: "--undo -h", Opaque: "--version|--vers= --registry="},
				Dangers: unpublishes,
			},
		},
		Examples: tool.Examples{Blocks: "TOOL +nightly yank --version 1.0.0", Allows: "TOOL tree -d",
			Asks: "TOOL +nightly tree", WorkAllows: "TOOL clippy --all-targets -- -D warnings",
			WorkAsks: "TOOL test --config build.rustc-wrapper=a"},
	}, {
		Names: "rustup", Grammar: tool.Grammar{Help: tool.Usual},
		Subcommands: []tool.Tool{
			{
				Verbs:   []string{"show", "toolchain|target|component list"},
				Grammar: tool.Grammar{Options: "--installed"}, Effects: tool.Effects{Operands: tool.NoOperands},
			}, {
				Verbs: []string{"run"}, Grammar: tool.Grammar{Leading: 1, Opaque: "--install"},
				Runs: tool.Runs{As: tool.Argv},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL run nightly cargo yank shop@1.0.0", Allows: "TOOL show"},
	}, {
		Names: "go", Traits: tool.Installs,
		Grammar: tool.Grammar{Syntax: getopt.SingleDash, Help: tool.Usual, Opaque: "-o= -C= -v -race -run= -count="},
		Effects: tool.Effects{Values: tool.Values{effect.Overwrite: "-o"}},
		Prints:  tool.Prints{Shape: printsCache},
		Subcommands: []tool.Tool{
			{
				Verbs: []string{"list|doc|version", "mod graph|why|verify"},
				Grammar: tool.Grammar{
					Options: "-m -json=? -f= -deps -test -e -u -tags= -all -src -short -c -cmd -find",
				},
				Effects: tool.Effects{Operands: tool.Names, Func: namesGoPackages},
				Prints:  tool.Prints{Shape: printsGoPackages},
			}, {
				Verbs: []string{"env"}, Grammar: tool.Grammar{Options: "-json -changed"},
				Effects: tool.Effects{Operands: tool.Names, Func: namesGoPackages},
				Prints:  tool.Prints{Text: findsGoFolder},
			}, {
				Verbs:   []string{"test|build|vet|fmt", "tool cover"},
				Grammar: tool.Grammar{Opaque: "-coverprofile= -cpuprofile= -memprofile= -trace="},
				Effects: tool.Effects{
					Values: tool.Values{effect.Overwrite: "-coverprofile -cpuprofile -memprofile -trace"},
				},
				Work: tool.Work{Kind: effect.Check, Unless: checks.GoRunsMore},
			}, {
				// The other caches take long to fill again, and all projects share them.
				Verbs: []string{"clean"}, Grammar: tool.Grammar{Opaque: "-testcache"},
				Work: tool.Work{Kind: effect.Check, Lines: []string{"-testcache ."},
					Unless: "-cache -modcache -fuzzcache -i -r " + checks.GoRunsMore},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL build -o ~/.zshrc", Allows: "TOOL list ./...",
			Asks: "TOOL env -w A=b", WorkAllows: "TOOL test -race -run 'TestA/b' ./...",
			WorkAsks: "TOOL test --exec=sh ./..."},
	}, {
		Names: "gem", Traits: tool.Installs, Grammar: tool.Grammar{Help: tool.Usual},
		Outside: &tool.Outside{Publishes: []string{"push"}, Changes: []string{"yank"}},
		Subcommands: []tool.Tool{
			{Verbs: []string{"list|info|outdated"}, Effects: tool.Effects{Operands: tool.Names}},
			{
				Verbs:   []string{"yank"},
				Grammar: tool.Grammar{Inert: "--undo -h", Opaque: "-v|--version= --otp="}, Dangers: unpublishes,
			},
		},
		Examples: tool.Examples{Blocks: "TOOL yank shop -v 1.0.0", Allows: "TOOL list"},
	}, {
		// Its help lists the commands of the project's plugins, which it loads for that.
		Names: "composer", Traits: tool.Installs,
		Grammar: tool.Grammar{Help: "--version", Opaque: "-d|--working-dir="},
		Prints:  tool.Prints{Shape: printsCache},
		Subcommands: []tool.Tool{
			{Verbs: []string{"exec"}, Runs: tool.Runs{As: tool.Argv, Dir: "-d"}},
			{Verbs: []string{"validate"}, Work: tool.Work{Kind: effect.Check}},
			{
				Verbs: []string{"run|run-script"}, Runs: tool.Runs{Tasks: listedJob},
				Work: tool.Work{Kind: effect.Launch},
			},
			{Runs: tool.Runs{Tasks: listedJob}, Work: tool.Work{Kind: effect.Launch}},
		},
		Examples: tool.Examples{WorkAllows: "TOOL test", WorkAsks: "TOOL install"},
	}, {
		Names: "dotnet", Traits: tool.OwnDangers, Grammar: tool.Grammar{Help: tool.Usual, Inert: dryRun},
		Dangers: []tool.Danger{
			{Rule: "forge.unpublish", Lines: []string{"nuget delete"}},
			{Rule: "db.reset", Lines: []string{"ef database drop"}, When: database.OutsideTests},
			{Rule: tool.PrintsSecret, Lines: []string{"user-secrets list"}},
		},
		Outside: &tool.Outside{Publishes: []string{"nuget push"}},
		Subcommands: []tool.Tool{{
			Verbs: []string{"build|test|format"}, Grammar: tool.Grammar{Opaque: "-o|--output="},
			Effects: tool.Effects{Values: tool.Values{effect.MakeDir: "-o"}},
			Work: tool.Work{Kind: effect.Check,
				Unless: "-t:* --t:* /t:* *-target* /target* *Deploy* *deploy* *Publish* *BuildEvent* -e"},
		}},
		Examples: tool.Examples{Blocks: "TOOL ef database drop -f", Passes: "TOOL ef database update",
			WorkAllows: "TOOL test --no-build", WorkAsks: "TOOL build -t:Publish"},
	}, {
		Names: "brew", Traits: tool.Outward,
		Grammar: tool.Grammar{Help: tool.Usual, HelpAfter: []string{"*"}},
		Prints:  tool.Prints{Shape: printsCache},
		Subcommands: []tool.Tool{
			{
				Verbs: []string{"list|ls|info|search|outdated|deps|uses|leaves|desc|config|doctor", "services list"},
				Grammar: tool.Grammar{
					Options: "--versions --formula --cask --json=? --tree --installed -1 -v|--verbose",
				},
				Effects: tool.Effects{Operands: tool.Names, Func: namesPackages},
			}, {
				Grammar: tool.Grammar{Options: brewPaths},
				Effects: tool.Effects{Operands: tool.Names, Requires: brewPaths, Func: checkBrewPath},
			},
		},
		Examples: tool.Examples{Allows: "TOOL --prefix openssl", Asks: "TOOL install --prefix"},
	}, {
		Names: "apt apt-cache", Traits: tool.Outward, Grammar: tool.Grammar{Help: tool.Usual},
		Subcommands: []tool.Tool{{
			Verbs: []string{"list|show|search|policy|depends|rdepends|madison|showpkg"},
			Grammar: tool.Grammar{Options: `--installed --upgradable -a|--all-versions -n|--names-only
				--full --recurse --no-recommends --no-suggests`},
			Effects: tool.Effects{Operands: tool.Names},
		}},
		Examples: tool.Examples{Allows: "TOOL policy git", Asks: "TOOL install git"},
	}, {
		Names: "dpkg dpkg-query",
		Grammar: tool.Grammar{Help: tool.Usual,
			Options: `-l|--list -L|--listfiles -s|--status -S|--search -W|--show --get-selections
				--print-architecture`},
		Effects:  tool.Effects{Operands: tool.Names, Requires: dpkgQueries},
		Examples: tool.Examples{Allows: "TOOL -L git", Asks: "TOOL -r git"},
	},
	{Names: "changeset flit maturin jsr vsce ovsx", Outside: &publishes},
	{Names: "twine", Outside: &tool.Outside{Publishes: []string{"upload"}}},
	{Names: "nuget oras buildah pod", Outside: &tool.Outside{Publishes: []string{"push", "trunk|manifest push"}}},
	{Names: "goreleaser semantic-release release-it", Outside: &tool.Outside{Publishes: []string{"release", "."}}},
}, Rules: []tool.Rule{{
	ID:     "forge.unpublish",
	Reason: "Unpublishing breaks everyone who depends on the version, and its number cannot be used again.",
	Advice: "Deprecate it, and publish a fix", Instead: "npm deprecate shop@1.2.0 'Use 1.2.1'",
	Block: []string{"npm unpublish shop@1.2.0 --force", "gem yank shop -v 1.2.0", "cargo yank --version 1.2.0"},
	Pass:  []string{"npm unpublish shop@1.2.0 --dry-run", "npm uninstall shop"},
}}}

func printsCache(u *tool.Use) tool.Output {
	const caches = "cache --cache cache-dir cache-files-dir cachefolder store store-dir gocache gomodcache"
	namesCache := func(arg word.Word) bool { return word.Listed(caches, strings.ToLower(arg.Text)) }
	return tool.OutputIf(slices.ContainsFunc(u.Args, namesCache), tool.CachePath)
}

// namesPackages accepts names in the registry. A URL, a path or a repository makes some tools fetch and run code.
func namesPackages(u *tool.Use) error {
	return tool.DoubtIf(slices.ContainsFunc(u.Operands, func(w word.Word) bool {
		name, isScoped := strings.CutPrefix(w.Text, "@")
		if isScoped && !strings.Contains(name, "@") {
			name = strings.TrimSuffix(name, ":registry")
		}
		if isScoped {
			name = strings.Replace(name, "/", "", 1)
		}
		// A colon is enough for a repository, as in gist:ID and git@host:name.
		return !w.Known() || strings.ContainsAny(name, "/:") || strings.HasSuffix(name, ".rb") ||
			strings.HasPrefix(w.Text, "-") || strings.Contains(strings.ToLower(name), "_auth")
	}), "an operand could be a URL, a path or a secret setting")
}

func dropToolchain(args []word.Word) []word.Word {
	if len(args) > 0 && strings.HasPrefix(args[0].Text, "+") {
		return args[1:]
	}
	return args
}

func usesOwnToolchain(u *tool.Use) error {
	return tool.DoubtIf(len(dropToolchain(u.Args)) < len(u.Args), "rustup could install that toolchain")
}

func namesGoPackages(u *tool.Use) error {
	u.Add(effect.Look, u.Operands...)
	return tool.DoubtIf(slices.ContainsFunc(u.Operands, func(w word.Word) bool {
		isSecret := u.Verb == "env" && secret.IsVariable(w.Text)
		return isSecret || strings.Contains(w.Text, "@") // with a version, go asks whatever host the path names
	}), "it could contact any host, or print a secret")
}

func printsGoPackages(u *tool.Use) tool.Output {
	return tool.OutputIf(u.Verb == "list" && u.HasOnly("-tags"), tool.IDs)
}

func checkBrewPath(u *tool.Use) error {
	isPath := len(u.Args) > 0 && word.Listed(brewPaths, u.Args[0].Text)
	return cmp.Or(tool.DoubtIf(!isPath, "this is another command of brew"), namesPackages(u))
}

// findsGoFolder gives the exact reading a folder of Go's where it usually lies. Wherever it does, it holds the same.
func findsGoFolder(u *tool.Use, _ interp.Process) (word.Word, bool) {
	name := u.Operand(0)
	if !u.Script.Exact || u.Remote != nil || len(u.Args) != 2 || !word.Listed("GOROOT GOPATH GOMODCACHE", name) {
		return word.Word{}, false
	}
	places := u.Script.Places
	dir := cmp.Or(machine.Getenv(places.Facts, "GOPATH"), places.Home+"/go")
	switch name {
	case "GOROOT":
		dir = "/usr/local/go"
	case "GOMODCACHE":
		dir += "/pkg/mod"
	}
	return word.Line(word.Literal(cmp.Or(machine.Getenv(places.Facts, name), dir))), true
}
