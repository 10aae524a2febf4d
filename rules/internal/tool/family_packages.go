package tool

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

const (
	// An option with a value goes only to the tool that has it. To the others it is a flag, and its value a package.
	nodeOptions = `--json -a|--all -g|--global -l|--long -p|--parseable --prod|--production --dev -D -P --workspaces
		-r|--recursive --silent`
	npmOptions       = nodeOptions + " --depth= --omit= --include= --audit-level= -w|--workspace= --package-lock-only"
	npmReportOptions = "--json --production --omit=? --audit-level=?"
	// Pip completes a prefix, so to a verb without --local that is --local-log, which writes. To list, -f takes a URL.
	pipListOptions = `-o|--outdated -u|--uptodate -l|--local -e|--editable --user --format= -v|--verbose --all
		--not-required --exclude-editable --exclude= --pre`
	pipShowOptions = "-f|--files -v|--verbose"
	dpkgQueries    = "-l -L -s -S -W --get-selections --print-architecture"
	brewPaths      = "--prefix --cellar --cache --repository"
	goRunsMore     = "-exec -toolexec -vettool -gccgoflags *-extld* *-extar*"
	dryRun         = "--dry-run -h"
)

var unpublishes = []Danger{{Rule: "forge.unpublish"}}

// packageFamily has the package managers.
var packageFamily = family{tools: []Tool{
	{
		Names: "npm", Options: "--prefix=", Values: []Value{{"--prefix", effect.Look}}, Prints: printsCache,
		Opaque: `-w|--workspace= --registry= --otp= --loglevel= -g|--global -f|--force -y|--yes -s|--silent -D -C=
			--workspaces --include-workspace-root --if-present --ignore-scripts`,
		Queries: usual + " -v", HelpAfter: []string{"*"}, Beyond: "--registry -g",
		Subcommands: []Tool{
			{
				Verbs: []string{
					"ls|list|ll|la|view|info|show|outdated|explain|why|root|prefix|whoami",
					"config get|list|ls", "dist-tag ls",
				},
				Options: npmOptions, Takes: names, Does: namesPackages,
			},
			{Verbs: []string{"search|query", "pkg get"}, Options: npmOptions, Takes: names},
			// With an operand, audit fixes, version bumps and run runs.
			{Verbs: []string{"audit|version|fund"}, Options: npmReportOptions, Takes: nothing},
			{
				Verbs: []string{"run|run-script"}, Options: npmReportOptions,
				Takes: nothing, Task: npmJob, Work: effect.Launch,
			},
			{Verbs: []string{"test|t|tst|start|stop|restart|rum|urn"}, Task: npmJob, Work: effect.Launch},
			{Verbs: []string{"install|i|ci"}, Inert: "--dry-run", Task: npmJob},
			createsProject,
			{
				Verbs: []string{"exec|x"}, Opaque: "--package= -c|--call=", Wraps: &npx, Runs: runsPackage,
				Work: effect.Launch, Beyond: "--package -c", Does: namesNodeTool,
			},
			{Verbs: []string{"unpublish"}, Inert: dryRun, Dangers: unpublishes},
		},
		Allows: "TOOL ls --depth 0", Asks: "TOOL audit fix", Blocks: "TOOL exec rm -- -rf ~",
	},
	{
		Names: "pnpm", Options: "-C|--dir= -r|--recursive -F|--filter=", Values: []Value{{"-C", effect.Look}},
		Opaque: "--registry= --otp= -p|--package= -w|--workspace-root -s|--silent -c|--shell-mode " +
			"--parallel --force -D --stream --no-bail --aggregate-output --workspace-concurrency= --if-present",
		Does: checkFilters, Prints: printsCache, Queries: usual + " -v", Beyond: "--registry -p -c",
		Subcommands: []Tool{
			{
				Verbs: []string{"ls|list|ll|why|outdated|root|bin", "store path|status", "licenses list"},
				Takes: names, Does: namesPackages,
				Options: nodeOptions +
					" --depth= -w|--workspace-root --no-optional --lockfile-only --compatible --format=",
			},
			// Without a key, and with list, pnpm prints the registries' tokens.
			{Verbs: []string{"config get"}, Options: "--json -g|--global", Takes: names, Does: namesSetting},
			{Verbs: []string{"view|info"}, Options: "--json", Takes: names, Does: namesPackages},
			{Verbs: []string{"audit"}, Options: "--json -P|--prod -D|--dev --audit-level=?", Takes: nothing},
			{Verbs: []string{"unpublish"}, Inert: dryRun, Dangers: unpublishes},
			createsProject,
			{Verbs: []string{"exec"}, Wraps: &atDir, Runs: runsPackage, Work: effect.Launch},
			{Verbs: []string{"dlx|x"}, Wraps: &atDir, Runs: runsPackage},
			{
				Verbs: []string{"run|run-script"}, Wraps: &atDir, Runs: runsScript, Task: pnpmJob,
				Work: effect.Launch,
			},
			{Wraps: &atDir, Runs: runsScript, Task: pnpmJob, Work: effect.Launch},
		},
		Allows: "TOOL -r why react", Asks: "TOOL config get", Blocks: "TOOL -F api prisma migrate reset",
		Works: "TOOL --filter web exec vitest run", Exceeds: "TOOL dlx vitest run",
	},
	{
		Names: "yarn", Opaque: "--cwd= -p|--package= --registry= --otp= -s|--silent -D", Prints: printsCache,
		Queries: usual + " -v", Beyond: "--registry -p", Works: "TOOL tsc --noEmit", Exceeds: "TOOL dlx tsc",
		Subcommands: []Tool{
			{Verbs: []string{"audit"}, Options: "--json --prod --audit-level=?", Takes: nothing, Does: checkYarn},
			{
				Verbs:   []string{"list|info|why|outdated|versions", "workspaces list|info", "cache dir", "npm info"},
				Options: nodeOptions + " --depth= --pattern=", Takes: names, Does: checkYarn,
			},
			{Verbs: []string{"config get"}, Options: "--json", Takes: names, Does: namesSetting},
			{Verbs: []string{"unpublish"}, Inert: dryRun, Dangers: unpublishes},
			{
				Verbs: []string{"workspace"}, Leading: 1, Wraps: &plain,
				Runs: runsItself, Task: yarnJob, Work: effect.Launch,
			},
			{
				Verbs: []string{"workspaces foreach|run"}, Opaque: "-A|--all -R -p -t -i -v -j= --include= --exclude=",
				Wraps: &plain, Runs: runsItself, Task: yarnJob, Work: effect.Launch,
			},
			createsProject,
			{Verbs: []string{"exec"}, Wraps: &atCwd, Runs: runsPackage, Work: effect.Launch},
			{Verbs: []string{"dlx|x"}, Wraps: &atCwd, Runs: runsPackage},
			{Verbs: []string{"run"}, Wraps: &atCwd, Runs: runsScript, Task: yarnJob, Work: effect.Launch},
			{Wraps: &atCwd, Runs: runsScript, Task: yarnJob, Work: effect.Launch},
		},
		Allows: "TOOL why react", Blocks: "TOOL workspace api run prisma migrate reset", Passes: "TOOL run format",
	},
	{
		Names: "bun", Opaque: "--cwd= -F|--filter= -b|--bun --silent --watch " + javaScriptOptions, Prints: printsCache,
		Queries: usual + " -v", Beyond: "--watch " + addingCode, Works: "TOOL test src", Exceeds: "TOOL x cowsay",
		Subcommands: []Tool{
			{Verbs: []string{"pm ls", "outdated"}, Options: "--all", Takes: nothing},
			createsProject,
			{Verbs: []string{"test"}, Work: effect.Check},
			{
				Verbs: []string{"exec|dlx|x"}, Opaque: "-p|--package=", Wraps: &atCwd, Runs: runsPackage,
				Work: effect.Launch, Beyond: "--package", Does: namesNodeTool,
			},
			{
				Verbs: []string{"run"}, Wraps: &atCwd, Runs: runsBun,
				Task: bunJob, Work: effect.Launch, Does: namesNoCode,
			},
			{Wraps: &atCwd, Runs: runsBun, Task: bunJob, Work: effect.Launch, Does: namesNoCode},
		},
		Allows: "TOOL pm ls", Blocks: `TOOL -e "require('fs').rmSync('/etc', {recursive: true})"`,
	},
	{
		Names: "pip pip3", Prints: printsCache, Queries: usual + " -V", HelpAfter: []string{"*"},
		Subcommands: []Tool{
			{Verbs: []string{"list|freeze"}, Options: pipListOptions, Takes: nothing},
			{Verbs: []string{"show"}, Options: pipShowOptions, Takes: names, Does: namesPackages},
			{
				Verbs:   []string{"check", "index versions", "cache dir|info|list"},
				Options: "-v|--verbose --pre --format=", Takes: names, Does: namesPackages,
			},
		},
		Allows: "TOOL show -f requests", Asks: "TOOL show --local a", Passes: `rm -rf "$(TOOL cache dir)"`,
	},
	{
		Names: "uv", Opaque: uvOptions, Prints: printsCache, Queries: usual + " -V", HelpAfter: []string{"*"},
		Subcommands: []Tool{
			{Verbs: []string{"pip show"}, Options: pipShowOptions, Takes: names, Does: namesPackages},
			{
				Verbs: []string{"pip list|freeze|check|tree", "python list|find|dir", "tool list|dir", "cache dir"},
				Takes: names, Does: namesPackages,
				Options: pipListOptions + " -d|--depth= --invert --package= --only-installed",
			},
			// Without one of these, tree updates uv.lock first.
			{
				Verbs: []string{"tree"}, Needs: "--frozen --locked", Takes: nothing,
				Options: "-d|--depth= --frozen --locked --invert --package= --outdated --no-dev",
			},
			{
				Verbs: []string{"run"}, Opaque: "--dev --no-dev --all-groups --all-packages --offline --active",
				Wraps:  &atDirectory,
				Work:   effect.Launch,
				Beyond: "--with --with-requirements --with-editable --from --index --env-file -s -C",
			},
			{Verbs: []string{"build"}, Work: effect.Check, Beyond: "--clear --*index* --find-links -f -i"},
			{Verbs: []string{"tool run"}, Wraps: &atDirectory},
		},
		Works: "TOOL run --frozen python -m pytest", Exceeds: "TOOL run --with a pytest",
		Allows: "TOOL tree --frozen", Asks: "TOOL tree", Blocks: "TOOL run -n python manage.py flush",
	},
	{
		Names: "poetry", Opaque: "-C|--directory= -P|--project= -q -n -v", Prints: printsCache, Queries: usual,
		Subcommands: []Tool{
			{
				Verbs:   []string{"show|check", "env info|list"},
				Options: "-t|--tree -o|--outdated -p|--path --lock", Takes: names,
			},
			{Verbs: []string{"run"}, Wraps: &atDirectory, Work: effect.Launch},
		},
		Allows: "TOOL show --tree", Blocks: runningWipe, Works: runningTests, Exceeds: "TOOL run python a.py",
	},
	{
		Names: "cargo", Opaque: "-C= -Z= --config= --color= -q|--quiet -v|--verbose --release --locked --offline",
		Rewrite: dropToolchain,
		Does:    usesOwnToolchain, Queries: usual + " -V version",
		HelpAfter: []string{"build|test|run|check|add|clippy|fmt|tree|doc|install"},
		Subcommands: []Tool{
			{
				Verbs: []string{"tree|metadata|pkgid|locate-project|verify-project|read-manifest|search|info"},
				Takes: names, Does: namesPackages, Values: []Value{{"--manifest-path", effect.Load}},
				Options: `--depth= -i|--invert= -p|--package= -e|--edges= -d|--duplicates --format-version= --no-deps
					--workspace --all-features -F|--features= --prefix= --no-default-features --no-dedupe --prune=
					--exclude= --charset= -f|--format= --message-format= --locked --offline --frozen --manifest-path=
					--limit= -q|--quiet`,
			},
			{
				Verbs:  []string{"test|t|build|b|check|c|clippy|fmt|doc|bench", "nextest run|list", "insta test"},
				Work:   effect.Check,
				Opaque: "-p|--package= --target-dir=", Values: []Value{{"--target-dir", effect.MakeDir}},
				Beyond: "--config -Z -C -C* -Z* --codegen --open",
			},
			{
				Verbs: []string{"yank"}, Opaque: "--version|--vers= --registry=",
				Inert: "--undo -h", Dangers: unpublishes,
			},
		},
		Allows: "TOOL tree -d", Asks: "TOOL +nightly tree", Blocks: "TOOL +nightly yank --version 1.0.0",
		Works: "TOOL clippy --all-targets -- -D warnings", Exceeds: "TOOL test --config build.rustc-wrapper=a",
	},
	{
		Names: "rustup", Queries: usual, Allows: "TOOL show", Blocks: "TOOL run nightly cargo yank shop@1.0.0",
		Subcommands: []Tool{
			{Verbs: []string{"show", "toolchain|target|component list"}, Options: "--installed", Takes: nothing},
			{Verbs: []string{"run"}, Opaque: "--install", Leading: 1, Wraps: &plain},
		},
	},
	{
		Names: "go", Opaque: "-o= -C= -v -race -run= -count=", Syntax: getopt.SingleDash, Values: output,
		Prints: printsCache, Queries: usual,
		Subcommands: []Tool{
			{
				Verbs: []string{"list|doc|version", "mod graph|why|verify"}, Takes: names, Does: namesGoPackages,
				Prints:  printsGoPackages,
				Options: "-m -json=? -f= -deps -test -e -u -tags= -all -src -short -c -cmd -find",
			},
			{
				Verbs: []string{"env"}, Options: "-json -changed",
				Takes: names, Does: namesGoPackages, Computes: findsGoFolder,
			},
			{
				Verbs: []string{"test|build|vet|fmt", "tool cover"}, Work: effect.Check,
				Opaque: "-coverprofile= -cpuprofile= -memprofile= -trace=",
				Values: []Value{{"-coverprofile -cpuprofile -memprofile -trace", effect.Overwrite}},
				Beyond: goRunsMore,
			},
		},
		Allows: "TOOL list ./...", Asks: "TOOL env -w A=b", Blocks: "TOOL build -o ~/.zshrc",
		Works: "TOOL test -race -run 'TestA/b' ./...", Exceeds: "TOOL test --exec=sh ./...",
	},
	{
		Names: "gem", Queries: usual, Allows: "TOOL list", Blocks: "TOOL yank shop -v 1.0.0",
		Subcommands: []Tool{
			{Verbs: []string{"list|info|outdated"}, Takes: names},
			{Verbs: []string{"yank"}, Opaque: "-v|--version= --otp=", Inert: "--undo -h", Dangers: unpublishes},
		},
	},
	{
		// Its help lists the commands of the project's plugins, which it loads for that.
		Names: "composer", Opaque: "-d|--working-dir=", Prints: printsCache, Queries: "--version",
		Blocks: executingWipe,
		Subcommands: []Tool{
			{Verbs: []string{"exec"}, Wraps: &Wrapper{Chdir: "-d"}},
			{Verbs: []string{"validate"}, Work: effect.Check},
			{Verbs: []string{"run|run-script"}, Task: listedJob, Work: effect.Launch},
			{Task: listedJob, Work: effect.Launch},
		},
		Works: askingTest, Exceeds: "TOOL install",
	},
	{
		Names: "dotnet", Inert: dryRun, Queries: usual,
		Blocks: "TOOL ef database drop -f", Passes: "TOOL ef database update",
		Subcommands: []Tool{{
			Verbs: []string{"build|test|format"}, Opaque: "-o|--output=", Values: []Value{{"-o", effect.MakeDir}},
			Work:   effect.Check,
			Beyond: "-t:* --t:* /t:* *-target* /target* *Deploy* *deploy* *Publish* *BuildEvent* -e",
		}},
		Works: "TOOL test --no-build", Exceeds: "TOOL build -t:Publish",
		Dangers: []Danger{
			{Rule: "forge.unpublish", Lines: []string{"nuget delete"}},
			{reset, []string{"ef database drop"}, outsideTests},
		},
	},
	{
		Names: "brew", Prints: printsCache, Queries: usual, HelpAfter: []string{"*"},
		Subcommands: []Tool{
			{
				Verbs:   []string{"list|ls|info|search|outdated|deps|uses|leaves|desc|config|doctor", "services list"},
				Options: "--versions --formula --cask --json=? --tree --installed -1 -v|--verbose",
				Takes:   names, Does: namesPackages,
			},
			{Options: brewPaths, Needs: brewPaths, Takes: names, Does: checkBrewPath},
		},
		Allows: "TOOL --prefix openssl", Asks: "TOOL install --prefix",
	},
	{
		Names: "apt apt-cache", Queries: usual, Allows: "TOOL policy git", Asks: "TOOL install git",
		Subcommands: []Tool{{
			Verbs: []string{"list|show|search|policy|depends|rdepends|madison|showpkg"}, Takes: names,
			Options: "--installed --upgradable -a|--all-versions -n|--names-only --full --recurse " +
				"--no-recommends --no-suggests",
		}},
	},
	{
		Names: "dpkg dpkg-query", Takes: names, Needs: dpkgQueries, Queries: usual,
		Allows: "TOOL -L git", Asks: "TOOL -r git",
		Options: "-l|--list -L|--listfiles -s|--status -S|--search -W|--show --get-selections --print-architecture",
	},
}, rules: []Rule{{
	ID:      "forge.unpublish",
	Reason:  "Unpublishing breaks everyone who depends on the version, and its number cannot be used again.",
	Advice:  "Deprecate it, and publish a fix",
	Instead: "npm deprecate shop@1.2.0 'Use 1.2.1'",
	Block:   []string{"npm unpublish shop@1.2.0 --force", "gem yank shop -v 1.2.0", "cargo yank --version 1.2.0"},
	Pass:    []string{"npm unpublish shop@1.2.0 --dry-run", "npm uninstall shop"},
}}}

func printsCache(u *Use) Output {
	const caches = "cache --cache cache-dir cache-files-dir cachefolder store store-dir gocache gomodcache"
	namesCache := func(arg Word) bool { return word.Listed(caches, strings.ToLower(arg.Text)) }
	return outputIf(slices.ContainsFunc(u.Args, namesCache), CachePath)
}

// namesPackages accepts names in the registry. A URL, a path or a repository makes some tools fetch and run code.
func namesPackages(u *Use) error {
	return doubtIf(slices.ContainsFunc(u.Operands, func(w Word) bool {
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

func namesSetting(u *Use) error {
	key := strings.ToLower(u.Operand(0))
	isName := strings.IndexAny(key, "@abcdefghijklmnopqrstuvwxyz") == 0
	isPlain := len(u.Operands) == 1 && isName && key != "key" && !secret.IsVariable(u.Operand(0))
	return cmp.Or(doubtIf(!isPlain, "the setting may hold a secret"), namesPackages(u))
}

func checkFilters(u *Use) error {
	if word.Listed("view info", u.Verb) || u.Verb == "config get" {
		return doubtIf(u.Has("-C -F"), "pnpm hands this to npm, which reads the option's value as an operand")
	}
	filters := word.Join(" ", u.Values("-F")...)
	mayBeOption := !filters.Known() || strings.Contains(filters.Text, "[-")
	return doubtIf(mayBeOption, "pnpm would hand the filter to git diff as an option")
}

// checkYarn looks for a script or a program named like the verb. Yarn runs that when its version lacks the verb,
// as Berry lacks list and audit, and Classic lacks npm.
func checkYarn(u *Use) error {
	facts := u.Script.Places.Facts
	verb, _, _ := strings.Cut(u.Verb, " ")
	for dir := machine.RealPath(facts, u.Dir.Text); path.IsAbs(dir) && dir != "/"; dir = path.Dir(dir) {
		u.Script.Spend(50)
		runs := machine.Exists(facts, dir+"/node_modules/.bin/"+verb)
		if name := dir + "/package.json"; !runs && machine.Exists(facts, name) {
			var manifest struct{ Scripts map[string]json.RawMessage }
			data, err := facts.ReadFile(name)
			runs = err != nil || json.Unmarshal(data, &manifest) != nil || manifest.Scripts[verb] != nil
		}
		if runs {
			return errors.New("yarn could run the project's own " + verb)
		}
	}
	return namesPackages(u)
}

func dropToolchain(args []Word) []Word {
	if len(args) > 0 && strings.HasPrefix(args[0].Text, "+") {
		return args[1:]
	}
	return args
}

func usesOwnToolchain(u *Use) error {
	return doubtIf(len(dropToolchain(u.Args)) < len(u.Args), "rustup could install that toolchain")
}

func namesGoPackages(u *Use) error {
	u.add(effect.Look, u.Operands...)
	return doubtIf(slices.ContainsFunc(u.Operands, func(w Word) bool {
		isSecret := u.Verb == "env" && secret.IsVariable(w.Text)
		return isSecret || strings.Contains(w.Text, "@") // with a version, go asks whatever host the path names
	}), "it could contact any host, or print a secret")
}

func printsGoPackages(u *Use) Output { return outputIf(u.Verb == "list" && u.hasOnly("-tags"), IDs) }

func checkBrewPath(u *Use) error {
	isPath := len(u.Args) > 0 && word.Listed(brewPaths, u.Args[0].Text)
	return cmp.Or(doubtIf(!isPath, "this is another command of brew"), namesPackages(u))
}
