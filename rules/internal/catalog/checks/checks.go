// Package checks describes tests, builds, linters and formatters.
package checks

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/task"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Others has the tests, builds and linters of the languages that have no family of their own.
var Others = tool.Family{Tools: []tool.Tool{
	{Names: "staticcheck govulncheck errcheck revive gosec deadcode rustfmt", Work: tool.Work{Kind: effect.Check}},
	{
		Names: "gotestsum", Grammar: tool.Grammar{Syntax: getopt.SingleDash},
		Work: tool.Work{Kind: effect.Check, Unless: GoRunsMore + " -raw-command -post-run-command -watch tool"},
		Examples: tool.Examples{WorkAllows: "TOOL --format testname -- -race ./...",
			WorkAsks: "TOOL --raw-command -- ./deploy"},
	}, {
		Names:       "bazel bazelisk",
		Work:        tool.Work{Unless: "--run_under --workspace_status_command --credential_helper --remote_* --bes_*"},
		Subcommands: []tool.Tool{{Verbs: []string{"build|test|coverage"}, Work: tool.Work{Kind: effect.Check}}},
		Examples: tool.Examples{WorkAllows: "TOOL test //lib/... --test_output=errors",
			WorkAsks: "TOOL run //:deploy"},
	}, {
		Names: "pre-commit prek", Grammar: tool.Grammar{Syntax: getopt.Abbreviated},
		Subcommands: []tool.Tool{{
			Verbs: []string{"run"}, Work: tool.Work{Kind: effect.Check, Unless: "--hook-stage --stage"},
		}},
		Examples: tool.Examples{WorkAllows: "TOOL run --all-files", WorkAsks: "TOOL uninstall"},
	}, {
		Names: "srb steep", Work: tool.Work{Unless: "--lsp"},
		Subcommands: []tool.Tool{{Verbs: []string{"tc|typecheck|check"}, Work: tool.Work{Kind: effect.Check}}},
		Examples:    tool.Examples{WorkAllows: "TOOL tc", WorkAsks: "TOOL init"},
	}, {
		Names:   "rspec rubocop standardrb brakeman cucumber erb_lint",
		Grammar: tool.Grammar{Syntax: getopt.Abbreviated},
		Work: tool.Work{Kind: effect.Check, Unless: "--publish --server --start-server --lsp --drb",
			Scripts: "bin/rspec bin/rubocop bin/standardrb bin/brakeman bin/cucumber"},
		Examples: tool.Examples{WorkAllows: "bundle exec TOOL src"},
	}, {
		Names: "phpunit pest paratest phpstan psalm phpcs phpcbf php-cs-fixer pint",
		Work: tool.Work{Kind: effect.Check,
			Unless:  "self-update selfupdate --pro --watch --shepherd --php --passthru*",
			Scripts: "bin/phpunit"},
		Examples: tool.Examples{WorkAllows: "vendor/bin/TOOL", WorkAsks: "/tmp/vendor/bin/TOOL"},
	}, {
		Names: "swift", Grammar: tool.Grammar{Help: tool.Usual},
		Work:        tool.Work{Unless: "--disable-sandbox -Xswiftc -Xcc -Xlinker --toolchain"},
		Subcommands: []tool.Tool{{Verbs: []string{"build|test|format"}, Work: tool.Work{Kind: effect.Check}}},
		Examples:    tool.Examples{WorkAllows: "TOOL test --filter Shop", WorkAsks: "TOOL run"},
	},
	{Names: "swiftlint swiftformat swift-format xcbeautify xcpretty", Work: tool.Work{Kind: effect.Check}},
	{
		Names: "xcodebuild", Traits: tool.Interprets,
		Grammar: tool.Grammar{Syntax: getopt.SingleDash,
			Opaque: `-project= -workspace= -scheme= -target= -configuration= -sdk= -arch= -destination=
				-testPlan= -derivedDataPath= -resultBundlePath= -enableCodeCoverage=
				-parallel-testing-enabled= -only-testing= -skip-testing= -quiet -json -list -version
				-showsdks -showdestinations -showBuildSettings`},
		Effects: tool.Effects{Func: checksXcode}, Work: tool.Work{Kind: effect.Check},
		Examples: tool.Examples{
			WorkAllows: "TOOL test -scheme A -destination 'platform=iOS Simulator,name=iPhone 16' -only-testing:ATests/B",
			WorkAsks:   "TOOL test -scheme A -destination 'platform=iOS,name=Mine'",
		},
	}, {
		Names: "dart flutter", Work: tool.Work{Unless: "--watch -d --device-id"},
		Outside: &tool.Outside{Publishes: []string{"pub publish"}},
		Subcommands: []tool.Tool{{
			Verbs: []string{"test|analyze|format|fix|build|compile"}, Work: tool.Work{Kind: effect.Check},
		}},
		Examples: tool.Examples{WorkAllows: "TOOL analyze", WorkAsks: "TOOL pub publish"},
	}, {
		Names: "zig",
		Subcommands: []tool.Tool{
			{Verbs: []string{"test|fmt"}, Work: tool.Work{Kind: effect.Check, Unless: "--test-cmd"}},
			{
				Verbs: []string{"build"}, Grammar: tool.Grammar{Opaque: "--summary= -D="},
				Work: tool.Work{Kind: effect.Check, Goals: buildChecks, Unless: "--watch"},
			},
		},
		Examples: tool.Examples{WorkAllows: "TOOL build test", WorkAsks: "TOOL build run"},
	}, {
		Names: "cmake",
		Grammar: tool.Grammar{Help: tool.Usual,
			Opaque: "--build= -B= -S= -G= -D= -t|--target= --config= --preset= -j|--parallel=?"},
		Effects: tool.Effects{Values: tool.Values{effect.MakeDir: "-B"}, Func: checksCMake},
		Work: tool.Work{Kind: effect.Check,
			Unless: "-E -P* -C* --install --open --workflow *_LAUNCHER* *CMAKE_MAKE_PROGRAM*"},
		Examples: tool.Examples{WorkAllows: "TOOL --build build -j 4", WorkAsks: "TOOL --build build --target install"},
	}, {
		Names: "ctest",
		Work: tool.Work{Kind: effect.Check,
			Unless: "-D* --dashboard -S* --script* -T* --test-action -M* --build-and-test --test-command --launch"},
		Examples: tool.Examples{WorkAllows: "TOOL --test-dir build --output-on-failure", WorkAsks: "TOOL -D Nightly"},
	}, {
		Names: "ninja", Traits: tool.TakesGoals,
		Grammar:  tool.Grammar{Help: tool.Usual, Opaque: "-C= -f= -j= -k= -l= -t= -v"},
		Work:     tool.Work{Kind: effect.Check, Goals: buildChecks, Unless: "-t"},
		Examples: tool.Examples{WorkAllows: "TOOL -C build", WorkAsks: "TOOL -C build install"},
	}, {
		Names: "meson", Grammar: tool.Grammar{Syntax: getopt.GNU},
		Work: tool.Work{Unless: "--wrapper --gdb --gdb-path --wipe --ninja-args"},
		Subcommands: []tool.Tool{
			{Verbs: []string{"setup|test"}, Work: tool.Work{Kind: effect.Check}},
			{
				Verbs: []string{"compile"}, Grammar: tool.Grammar{Opaque: "-C= -j="},
				Work: tool.Work{Kind: effect.Check, Goals: buildChecks},
			},
		},
		Examples: tool.Examples{WorkAllows: "TOOL test -C build", WorkAsks: "TOOL install"},
	}, {
		Names: "shellcheck", Grammar: tool.Grammar{Help: tool.Usual}, Work: tool.Work{Kind: effect.Check},
		Examples: tool.Examples{WorkAllows: "TOOL -x run.sh", WorkAsks: "TOOL .env"},
	}, {
		Names: "actionlint", Grammar: tool.Grammar{Syntax: getopt.SingleDash},
		Work:     tool.Work{Kind: effect.Check, Unless: "-shellcheck -pyflakes"},
		Examples: tool.Examples{WorkAsks: "TOOL -shellcheck=deploy"},
	}, {
		Names: "hadolint typos cppcheck clang-tidy stylua luacheck nixfmt nixpkgs-fmt alejandra statix deadnix bats",
		Work:  tool.Work{Kind: effect.Check, Unless: "--addon-python --parallel-binary-name"},
	}, {
		Names: "source .", Traits: tool.Interprets, Effects: tool.Effects{Func: activatesEnvironment},
		Work:     tool.Work{Kind: effect.Check},
		Examples: tool.Examples{WorkAllows: "TOOL .venv/bin/activate && pytest", WorkAsks: "TOOL src/activate"},
	},
}}

// GoRunsMore are the options with which go runs another program.
const GoRunsMore = "-exec -toolexec -vettool -gccgoflags *-extld* *-extar*"

const buildChecks = "all test tests check lint format -j*"

// checksCMake accepts any folder to configure. In a build, each word after --target is another target.
func checksCMake(u *tool.Use) error {
	if !u.Has("--build") {
		return nil
	}
	isJobCount := func(text string) bool { return word.IsDigits(text, task.Unknown) }
	targets := slices.DeleteFunc(word.Texts(slices.Concat(u.Values("-t"), u.Operands)), isJobCount)
	return Goals(buildChecks, append(targets, "all"))
}

// checksXcode wants listed options, a build or a test, and no real device, on which a test installs the app.
func checksXcode(u *tool.Use) error {
	const goals = `build test clean analyze build-for-testing test-without-building CODE_SIGN*=NO CODE_SIGN_IDENTITY=
		CODE_SIGN_IDENTITY=- ONLY_ACTIVE_ARCH=*`
	grammar := u.Tool.GrammarOf(u.Form)
	isOdd := func(o getopt.Option[word.Word]) bool {
		name, _, _ := strings.Cut(o.Name, ":")
		onThisMachine := word.MatchAny("*Simulator* *macOS* generic/*", o.Value.Text)
		return !grammar.Lists(name) || name == "-destination" && !onThisMachine
	}
	return cmp.Or(tool.DoubtIf(slices.ContainsFunc(u.Options, isOdd), "it may sign, upload or use a device"),
		Goals(goals, append(word.Texts(u.Operands), "build")))
}

// activatesEnvironment accepts the script of a Python environment, which only puts its programs on the PATH.
func activatesEnvironment(u *tool.Use) error {
	dir, isScript := strings.CutSuffix(u.Operand(0), "/activate")
	return tool.DoubtIf(!isScript || !tool.IsPackageFolder(dir), u.Name+" runs a script")
}

const watching = "-w --watch"

// Compilers has the compilers, the formatters and linters of C, Go and shell, and the programs
// of which only the version is known to be harmless.
var Compilers = tool.Family{Tools: []tool.Tool{
	{
		// Every letter that starts a long name takes the rest of the word, so that the o of -flto is not -o.
		Names: "gcc g++ cc c++ clang clang++",
		Grammar: tool.Grammar{Help: tool.Usual + " -v",
			Opaque: `-o= -c -S -E -v -w -I= -L= -l= -D= -U= -x= -f= -m= -W=? -O=? -M=? -g=? -s=? -p=?
				-n=? -i=? -d=? -a=?`},
		Effects: tool.Effects{Values: tool.Values{effect.Overwrite: "-o"}},
		Work: tool.Work{Kind: effect.Check,
			Unless: "-wrapper -B* -fplugin* -fpass-plugin* *-specs* -Xclang *-plugin* --ld-path --config"},
		Examples: tool.Examples{Blocks: "TOOL main.c -o ~/.zshrc", Passes: "TOOL -flto ~/.zshrc",
			WorkAllows: "TOOL -Wall -O2 -o build/a src/a.c", WorkAsks: "TOOL -wrapper sh src/a.c"},
	}, {
		Names:   "rustc",
		Grammar: tool.Grammar{Help: tool.Usual + " -V", Opaque: "-o= -C= -L= -l= -A= -W= -D= -Z= -O -g"},
		Effects: tool.Effects{Values: tool.Values{effect.Overwrite: "-o"}},
		Work:    tool.Work{Kind: effect.Check, Unless: "*linker=* *link-arg* -Z"},
		Examples: tool.Examples{Blocks: "TOOL main.c -o ~/.zshrc", WorkAllows: "TOOL src/a.rs",
			WorkAsks: "TOOL -C linker=sh src/a.rs"},
	}, {
		Names:   "gofmt",
		Grammar: tool.Grammar{Syntax: getopt.SingleDash, Options: "-l -d -s -e", Opaque: "-w -r="},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print, InPlace: "-w"},
		Work:    tool.Work{Kind: effect.Check},
		Examples: tool.Examples{Blocks: "TOOL -w .env", Allows: "TOOL -l src", Asks: "TOOL -w src",
			WorkAllows: "TOOL -w src"},
	}, {
		Names:   "goimports gofumpt shfmt",
		Grammar: tool.Grammar{Syntax: getopt.SingleDash, Opaque: "-w|-write -l -d -s -r= -i= -local= -ln="},
		Effects: tool.Effects{InPlace: "-w"}, Work: tool.Work{Kind: effect.Check},
		Examples: tool.Examples{Blocks: "TOOL -w .env", Passes: "TOOL -l .env", WorkAllows: "TOOL -w src"},
	}, {
		Names: "clang-format", Grammar: tool.Grammar{Syntax: getopt.SingleDash, Opaque: "-i -style="},
		Effects: tool.Effects{InPlace: "-i"}, Work: tool.Work{Kind: effect.Check},
		Examples: tool.Examples{Blocks: "TOOL -i .env", WorkAllows: "TOOL -i src/a.c"},
	},
	{Names: "kotlin protoc", Traits: tool.Interprets, Grammar: tool.Grammar{Help: tool.Usual}},
	{Names: "java ffmpeg", Traits: tool.Interprets, Grammar: tool.Grammar{Help: tool.Usual + " -version"}},
	{
		Names: "golangci-lint", Grammar: tool.Grammar{Help: tool.Usual + " version"},
		Subcommands: []tool.Tool{{Verbs: []string{"run|fmt|linters", "cache clean"}, Work: tool.Work{Kind: effect.Check}}},
		Examples:    tool.Examples{Asks: "TOOL run", WorkAllows: "TOOL run ./...", WorkAsks: "TOOL custom"},
	},
}}

// Python has Python's tests, linters, formatters and type checkers. They also run as modules.
var Python = tool.Family{Tools: []tool.Tool{
	{
		// It has no Queries, since it runs the project's conftest.py even to print its help or its version.
		Names: "pytest py.test",
		Grammar: tool.Grammar{Opaque: `-k= -m= -p= -n= -o= -c= -r= -W= -x -q -v -s -l
			--junitxml|--junit-xml= --log-file= --html=`},
		Effects: tool.Effects{Values: tool.Values{effect.Overwrite: "--junitxml --log-file --html"}},
		Work:    tool.Work{Kind: effect.Check, Unless: "--pastebin --basetemp --tx --rsyncdir -f --looponfail --pdbcls"},
		Examples: tool.Examples{WorkAllows: "TOOL -xq tests/test_a.py::test_b -k 'a and not b'",
			WorkAsks: "TOOL -o addopts=--basetemp=src"},
	}, {
		Names: "unittest py_compile compileall doctest", Work: tool.Work{Kind: effect.Check},
		Examples: tool.Examples{WorkAllows: "python3 -m TOOL src/a.py", WorkAsks: "python3 -m TOOL /tmp/a.py"},
	}, {
		Names: "coverage",
		Subcommands: []tool.Tool{
			{
				Verbs: []string{"report|html|xml|json|lcov|combine"}, Grammar: tool.Grammar{Opaque: "-o="},
				Effects: tool.Effects{Values: tool.Values{effect.Overwrite: "-o"}},
				Work:    tool.Work{Kind: effect.Check},
			}, {
				Verbs:   []string{"run"},
				Grammar: tool.Grammar{Opaque: "-m|--module -a|--append -p --branch --source= --include= --omit="},
				Effects: tool.Effects{Func: measuresTests}, Runs: tool.Runs{As: tool.Argv},
				Work: tool.Work{Kind: effect.Launch},
			},
		},
		Examples: tool.Examples{WorkAllows: "TOOL run -m pytest -q", WorkAsks: "TOOL run deploy.py"},
	}, {
		Names:   "ruff",
		Grammar: tool.Grammar{Help: tool.Usual, Opaque: "--fix -q --config= --select= --ignore= --exclude= -w|--watch"},
		Effects: tool.Effects{InPlace: "--fix"}, Work: tool.Work{Unless: "--watch"},
		Subcommands: []tool.Tool{
			{
				Verbs: []string{"check"}, Grammar: tool.Grammar{Opaque: "-o|--output-file="},
				Effects: tool.Effects{InPlace: "--fix", Values: tool.Values{effect.Overwrite: "-o"}},
				Work:    tool.Work{Kind: effect.Check},
			}, {
				Verbs: []string{"format"}, Grammar: tool.Grammar{Inert: "--check --diff"},
				Effects: tool.Effects{Kind: effect.Edit}, Work: tool.Work{Kind: effect.Check},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL check --fix .env", Passes: "TOOL format --check .env",
			WorkAllows: "TOOL check --fix src", WorkAsks: "TOOL format --check ~/Documents"},
	}, {
		Names: "black",
		Grammar: tool.Grammar{Help: tool.Usual, Inert: "--check --diff",
			Opaque: "-q -l|--line-length= -c|--code= --config= --exclude="},
		Effects: tool.Effects{Kind: effect.Edit}, Work: tool.Work{Kind: effect.Check},
		Examples: tool.Examples{Blocks: "TOOL .env", Passes: "TOOL .", WorkAllows: "TOOL .", WorkAsks: "TOOL .."},
	}, {
		Names: "mypy", Grammar: tool.Grammar{Syntax: getopt.GNU, Help: tool.Usual},
		Work:     tool.Work{Kind: effect.Check, Unless: "--install-types --python-executable"},
		Examples: tool.Examples{WorkAllows: "TOOL --strict src", WorkAsks: "TOOL --install-t"},
	}, {
		Names: "pylint", Grammar: tool.Grammar{Syntax: getopt.GNU},
		Work:     tool.Work{Kind: effect.Check, Unless: "--init-hook --evaluation"},
		Examples: tool.Examples{WorkAsks: "TOOL --init-hook 'import a' src"},
	}, {
		Names: "pyright basedpyright", Work: tool.Work{Kind: effect.Check, Unless: watching + " --pythonpath"},
	}, {
		Names: `flake8 pyflakes pycodestyle pydocstyle isort autopep8 autoflake
			yapf bandit vulture codespell yamllint djlint`,
		Work: tool.Work{Kind: effect.Check},
	}, {
		Names: "ty pyrefly", Work: tool.Work{Unless: watching},
		Subcommands: []tool.Tool{{Verbs: []string{"check"}, Work: tool.Work{Kind: effect.Check}}},
		Examples:    tool.Examples{WorkAllows: "TOOL check", WorkAsks: "TOOL server"},
	}, {
		Names: "tox nox", Traits: tool.Interprets,
		Grammar: tool.Grammar{Opaque: "-e|-s|--session|--sessions= -q -v -r"},
		Effects: tool.Effects{Func: checksSessions}, Runs: tool.Runs{Tasks: sessionsJob},
		Work:     tool.Work{Kind: effect.Check},
		Examples: tool.Examples{WorkAllows: "TOOL -e py312,lint -- -x", WorkAsks: "TOOL -e lint,release"},
	}, {
		Names: "sphinx-build", Work: tool.Work{Kind: effect.Check, Unless: "clean"},
		Examples: tool.Examples{WorkAllows: "TOOL -b html docs docs/_build", WorkAsks: "TOOL -M clean docs src"},
	}, {
		Names: "mkdocs",
		// It empties the folder that it is given.
		Outside: &tool.Outside{Deploys: []string{"gh-deploy"}},
		Subcommands: []tool.Tool{{
			Verbs: []string{"build"}, Grammar: tool.Grammar{Opaque: "-d|--site-dir="},
			Work: tool.Work{Kind: effect.Check, Unless: "-d"},
		}},
		Examples: tool.Examples{WorkAllows: "TOOL build --strict", WorkAsks: "TOOL gh-deploy"},
	},
}}

func measuresTests(u *tool.Use) error {
	return tool.DoubtIf(!u.Has("-m") || !u.Fits("pytest|unittest", u.Operands), "this runs Python code")
}

// sessionsJob has the environments of tox, or the sessions of nox, that a command line names.
func sessionsJob(u *tool.Use) *tool.Job {
	own, args := u.AroundDashes()
	if !u.Has("-e") {
		return nil
	}
	j := &tool.Job{Read: task.Tox}
	if u.Is("nox") {
		j.Read = task.Nox
	}
	j.Names = strings.Split(word.Join(",", slices.Concat(u.Values("-e"), own)...).Text, ",")
	j.Tasks, j.Args = j.Names, word.Texts(args)
	return j
}

// checksSessions wants them named, each after a Python version or a check.
func checksSessions(u *tool.Use) error {
	isOther := func(name string) bool {
		return !word.MatchAny("py py3* test tests tests-3* lint format typecheck typing type mypy", name)
	}
	namesOnlyChecks := u.Has("-e") && u.HasOnly("-e -q -v -r") &&
		!slices.ContainsFunc(u.Tasks(), isOther)
	return tool.DoubtIf(!namesOnlyChecks, "it may run any task")
}

const testReportOptions = "-t|--testNamePattern= --outputFile|--output-file="

// JavaScript has the tests, builds, linters and formatters that are packages of Node.
var JavaScript = tool.Family{Tools: []tool.Tool{
	{
		Names:   "tsc tsgo vue-tsc",
		Grammar: tool.Grammar{Help: tool.Usual + " -v", Opaque: "--outDir= --declarationDir= --outFile= -p|--project="},
		Effects: tool.Effects{
			Values: tool.Values{effect.MakeDir: "--outDir --declarationDir", effect.Overwrite: "--outFile"},
		},
		Work:     tool.Work{Kind: effect.Check, Unless: watching},
		Examples: tool.Examples{Asks: "TOOL", WorkAllows: "TOOL --noEmit -p .", WorkAsks: "TOOL --outDir ~/lib"},
	}, {
		Names: "prettier",
		Grammar: tool.Grammar{Help: tool.Usual,
			Opaque: "-w|--write -c|--check -l --config= --ignore-path= --parser= --plugin= --log-level="},
		Effects: tool.Effects{InPlace: "-w"}, Work: tool.Work{Kind: effect.Check},
		Examples: tool.Examples{Blocks: "TOOL --write .env", Passes: "TOOL --write src",
			WorkAllows: "TOOL --check 'src/**/*.ts'", WorkAsks: "TOOL .env"},
	}, {
		Names: "eslint",
		Grammar: tool.Grammar{Help: tool.Usual,
			Opaque: `--fix --quiet --cache -c|--config= --ext= -f|--format= --max-warnings=
				--ignore-path= -o|--output-file=`},
		Effects: tool.Effects{InPlace: "--fix", Values: tool.Values{effect.Overwrite: "-o"}},
		Work:    tool.Work{Kind: effect.Check, Unless: "--init --inspect-config --mcp"},
		Examples: tool.Examples{Blocks: "TOOL --fix .env", Passes: "TOOL --fix .",
			WorkAllows: "TOOL . --ext .ts,.tsx --fix", WorkAsks: "TOOL --init"},
	}, {
		Names: "jest", Grammar: tool.Grammar{Opaque: testReportOptions},
		Effects: tool.Effects{Values: tool.Values{effect.Overwrite: "--outputFile"}},
		// It removes its cache folder to clear it.
		Work:     tool.Work{Kind: effect.Check, Unless: "--watch --watchAll --inspect* --clearCache"},
		Examples: tool.Examples{WorkAllows: "TOOL -w 2 src/a.test.ts", WorkAsks: "TOOL --watch-all"},
	}, {
		Names:    "mocha ava jasmine",
		Work:     tool.Work{Kind: effect.Check, Unless: watching + " --inspect* debug"},
		Examples: tool.Examples{WorkAllows: "TOOL src/a.test.ts", WorkAsks: "TOOL -bw"},
	}, {
		Names: "vitest", Grammar: tool.Grammar{Opaque: testReportOptions},
		Effects: tool.Effects{Values: tool.Values{effect.Overwrite: "--outputFile"}},
		// It empties the folder for its coverage reports.
		Work: tool.Work{Kind: effect.Check,
			Unless: watching + " --ui --api* --inspect* --standalone --coverage.reportsDirectory"},
		Subcommands: []tool.Tool{{Verbs: []string{"watch|dev|init"}}},
		Examples:    tool.Examples{WorkAllows: "TOOL run src", WorkAsks: "TOOL dev"},
	}, {
		// It empties its output folder.
		Names: "playwright", Work: tool.Work{Unless: "--ui* --output --debug"},
		Subcommands: []tool.Tool{{Verbs: []string{"test"}, Work: tool.Work{Kind: effect.Check}}},
		Examples:    tool.Examples{WorkAllows: "TOOL test --project=chromium", WorkAsks: "TOOL install"},
	}, {
		Names: "cypress", Work: tool.Work{Unless: "--record --key -k"},
		Subcommands: []tool.Tool{{Verbs: []string{"run"}, Work: tool.Work{Kind: effect.Check}}},
		Examples:    tool.Examples{WorkAllows: "TOOL run", WorkAsks: "TOOL run --record"},
	}, {
		Names:       "biome dprint",
		Subcommands: []tool.Tool{{Verbs: []string{"check|lint|format|fmt|ci"}, Work: tool.Work{Kind: effect.Check}}},
		Examples:    tool.Examples{WorkAllows: "TOOL check src", WorkAsks: "TOOL upgrade"},
	}, {
		// They empty the folder that they build into.
		Names: "vite next astro nuxt webpack",
		Work: tool.Work{Unless: watching + ` --outDir --emptyOutDir --output-clean
			--experimental-upload-trace`},
		Subcommands: []tool.Tool{{Verbs: []string{"build|lint|check|typecheck"}, Work: tool.Work{Kind: effect.Check}}},
		Examples:    tool.Examples{WorkAllows: "TOOL build", WorkAsks: "TOOL dev"},
	}, {
		Names: `oxlint oxfmt stylelint svelte-check knip markdownlint markdownlint-cli
			markdownlint-cli2 publint tsd xo`,
		Work: tool.Work{Kind: effect.Check, Unless: "--watch --lsp --allow-remove-files"},
	},
}}

const (
	mavenChecks = `clean validate compile test-compile test package verify integration-test spotless:check
		spotless:apply checkstyle:check pmd:check spotbugs:check jacoco:report surefire:test dependency:tree
		dependency:list`
	gradleChecks = `clean build assemble assembleDebug assembleRelease check test test*UnitTest unitTest
		integrationTest jvmTest allTests classes testClasses compile*Java compile*Kotlin compileKotlin* jar bootJar
		shadowJar javadoc lint lintDebug lintRelease spotlessCheck spotlessApply ktlintCheck ktlintFormat detekt
		checkstyleMain checkstyleTest jacocoTestReport tasks projects dependencies`
	sbtChecks = "clean compile Test/compile test testQuick package scalafmt scalafmtAll scalafmtCheck scalafmtCheckAll"
)

var publishesGoal = tool.Outside{Publishes: []string{
	"... publish|*:publish|publishPlugins|publishSigned|*publish*Repository|*ToSonatype",
}}

// JVM has the builds and linters of Java, Kotlin and Scala.
var JVM = tool.Family{Tools: []tool.Tool{
	{
		Names: "mvn mvnw", Traits: tool.TakesGoals,
		Grammar: tool.Grammar{Syntax: getopt.SingleDash | getopt.Abbreviated, Help: tool.Usual,
			Opaque: "-f|-file= -pl|-projects= -P|-activate-profiles= -T|-threads= -rf|-resume-from= -q -B -o -am -e"},
		Work: tool.Work{Kind: effect.Check, Lines: []string{"*"}, Goals: mavenChecks,
			Unless: `-s -settings -gs -global-settings -t -toolchains -D -define -D*ext.class.path*
				-Djvm=* -D*executable=* -D*argLine*`,
			Scripts: "mvnw"},
		Outside:  &tool.Outside{Publishes: []string{"... deploy|deploy:*|release:perform"}},
		Examples: tool.Examples{WorkAllows: "TOOL -q clean test -pl api -Dtest=ShopTest", WorkAsks: "TOOL test deploy"},
	}, {
		Names: "gradle gradlew", Traits: tool.TakesGoals,
		Grammar: tool.Grammar{Help: tool.Usual,
			Opaque: `-p|--project-dir= -x|--exclude-task= --tests= -P= -D= --console= --configuration=
				--warning-mode= --max-workers= -I|--init-script= -t|--continuous -q -i`},
		Effects: tool.Effects{Func: checksGradleTasks},
		Work: tool.Work{Kind: effect.Check,
			Unless:  "--scan -Dscan* -I -t -Dorg.gradle.java.home* *-javaagent* *-XX:On*",
			Scripts: "gradlew"},
		Outside:  &publishesGoal,
		Examples: tool.Examples{WorkAllows: "TOOL :api:test --tests '*Shop*'", WorkAsks: "TOOL build publish"},
	}, {
		Names: "sbt", Traits: tool.TakesGoals, Effects: tool.Effects{Func: checksSbtCommands},
		Work:     tool.Work{Kind: effect.Check},
		Outside:  &publishesGoal,
		Examples: tool.Examples{WorkAllows: "TOOL 'testOnly *Shop'", WorkAsks: "TOOL 'test; publish'"},
	}, {
		Names:    "javac kotlinc",
		Grammar:  tool.Grammar{Syntax: getopt.SingleDash, Help: tool.Usual + " -version", Opaque: "-d="},
		Effects:  tool.Effects{Values: tool.Values{effect.MakeDir: "-d"}},
		Work:     tool.Work{Kind: effect.Check, Unless: "-J* -script -e -expression"},
		Examples: tool.Examples{WorkAllows: "TOOL -d build src/A.java", WorkAsks: "TOOL -d ~/lib src/A.java"},
	},
	{Names: "ktlint detekt scalafmt", Work: tool.Work{Kind: effect.Check, Unless: "install*"}},
}}

// Goals doubts a line that names no goal, or one that matches none of the patterns.
func Goals(patterns string, goals []string) error {
	isOther := func(goal string) bool { return !word.MatchAny(patterns, goal) }
	mayDoMore := len(goals) == 0 || slices.ContainsFunc(goals, isOther)
	return tool.DoubtIf(mayDoMore, "not every goal is a test, a build or a lint")
}

func checksGradleTasks(u *tool.Use) error {
	tasks := word.Texts(u.Operands)
	for i, name := range tasks {
		tasks[i] = name[strings.LastIndex(name, ":")+1:]
	}
	return Goals(gradleChecks, tasks)
}

func checksSbtCommands(u *tool.Use) error {
	commands := word.Texts(u.Operands)
	for i, line := range commands {
		if strings.HasPrefix(line, "testOnly ") && !strings.ContainsAny(line, ";\n") {
			commands[i] = "test"
		}
	}
	return Goals(sbtChecks, commands)
}
