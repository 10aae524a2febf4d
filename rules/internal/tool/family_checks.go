package tool

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/task"
	"example.com/hookkit/rules/internal/word"
)

// checkFamily has the tests, builds and linters of the languages that have no family of their own.
var checkFamily = family{tools: []Tool{
	{
		Names: "staticcheck govulncheck errcheck revive gosec deadcode rustfmt", Work: effect.Check,
		Works: checkingSource, Exceeds: checkingElsewhere,
	},
	{
		Names: "gotestsum", Syntax: getopt.SingleDash, Work: effect.Check,
		Beyond: goRunsMore + " -raw-command -post-run-command -watch tool",
		Works:  "TOOL --format testname -- -race ./...", Exceeds: "TOOL --raw-command -- ./deploy",
	},
	{
		Names: "bazel bazelisk", Works: "TOOL test //lib/... --test_output=errors", Exceeds: "TOOL run //:deploy",
		Subcommands: []Tool{{Verbs: []string{"build|test|coverage"}, Work: effect.Check}},
		Beyond:      "--run_under --workspace_status_command --credential_helper --remote_* --bes_*",
	},
	{
		Names: "pre-commit prek", Works: "TOOL run --all-files", Exceeds: "TOOL uninstall",
		Subcommands: []Tool{{Verbs: []string{"run"}, Work: effect.Check, Beyond: "--hook-stage --stage"}},
	},
	{
		Names: "srb steep", Works: "TOOL tc", Exceeds: "TOOL init", Beyond: "--lsp",
		Subcommands: []Tool{{Verbs: []string{"tc|typecheck|check"}, Work: effect.Check}},
	},
	{
		Names: "rspec rubocop standardrb brakeman cucumber erb_lint", Work: effect.Check,
		Beyond: "--publish --server --start-server --lsp --drb",
		Works:  "bundle exec TOOL src", Exceeds: checkingElsewhere,
	},
	{
		Names: "phpunit pest paratest phpstan psalm phpcs phpcbf php-cs-fixer pint", Work: effect.Check,
		Beyond: "self-update selfupdate --pro --watch --shepherd --php --passthru*",
		Works:  "vendor/bin/TOOL", Exceeds: "/tmp/vendor/bin/TOOL",
	},
	{
		Names: "swift", Queries: usual, Allows: askingVersion, Works: "TOOL test --filter Shop", Exceeds: "TOOL run",
		Subcommands: []Tool{{Verbs: []string{"build|test|format"}, Work: effect.Check}},
		Beyond:      "--disable-sandbox -Xswiftc -Xcc -Xlinker --toolchain",
	},
	{
		Names: "swiftlint swiftformat swift-format xcbeautify xcpretty", Work: effect.Check,
		Works: checkingSource, Exceeds: checkingElsewhere,
	},
	{
		Names: "xcodebuild", Syntax: getopt.SingleDash, Work: effect.Check, Does: checksXcode,
		Opaque: `-project= -workspace= -scheme= -target= -configuration= -sdk= -arch= -destination= -testPlan=
			-derivedDataPath= -resultBundlePath= -enableCodeCoverage= -parallel-testing-enabled= -only-testing=
			-skip-testing= -quiet -json -list -version -showsdks -showdestinations -showBuildSettings`,
		Works:   "TOOL test -scheme A -destination 'platform=iOS Simulator,name=iPhone 16' -only-testing:ATests/B",
		Exceeds: "TOOL test -scheme A -destination 'platform=iOS,name=Mine'",
	},
	{
		Names: "dart flutter", Works: "TOOL analyze", Exceeds: "TOOL pub publish", Beyond: "--watch -d --device-id",
		Subcommands: []Tool{{Verbs: []string{"test|analyze|format|fix|build|compile"}, Work: effect.Check}},
	},
	{
		Names: "deno", Queries: usual, Allows: askingVersion, Works: "TOOL test -A", Exceeds: "TOOL test npm:a",
		Subcommands: []Tool{
			{Verbs: []string{"test|check|lint|fmt"}, Work: effect.Check},
			{Verbs: []string{"task"}, Syntax: getopt.InOrder, Task: listedJob, Work: effect.Launch},
		},
		Beyond: "--watch --inspect* *npm:* *jsr:* *data:*",
	},
	{
		Names: "zig", Works: "TOOL build test", Exceeds: "TOOL build run",
		Subcommands: []Tool{
			{Verbs: []string{"test|fmt"}, Work: effect.Check, Beyond: "--test-cmd"},
			{
				Verbs: []string{"build"}, Opaque: "--summary= -D=",
				Work: effect.Check, Does: checksTargets, Beyond: "--watch",
			},
		},
	},
	{
		Names: "cmake", Opaque: "--build= -B= -S= -G= -D= -t|--target= --config= --preset= -j|--parallel=?",
		Values: []Value{{"-B", effect.MakeDir}}, Queries: usual, Work: effect.Check, Does: checksCMake,
		Beyond: "-E -P* -C* --install --open --workflow *_LAUNCHER* *CMAKE_MAKE_PROGRAM*",
		Allows: askingVersion, Works: "TOOL --build build -j 4", Exceeds: "TOOL --build build --target install",
	},
	{
		Names: "ctest", Work: effect.Check,
		Works: "TOOL --test-dir build --output-on-failure", Exceeds: "TOOL -D Nightly",
		Beyond: "-D* --dashboard -S* --script* -T* --test-action -M* --build-and-test --test-command --launch",
	},
	{
		Names: "ninja", Opaque: "-C= -f= -j= -k= -l= -t= -v", Queries: usual, Work: effect.Check, Beyond: "-t",
		Does: checksTargets, Allows: askingVersion, Works: "TOOL -C build", Exceeds: "TOOL -C build install",
	},
	{
		Names: "meson", Works: "TOOL test -C build", Exceeds: "TOOL install", Syntax: getopt.Abbreviated,
		Beyond: "--wrapper --gdb --gdb-path --wipe --ninja-args",
		Subcommands: []Tool{
			{Verbs: []string{"setup|test"}, Work: effect.Check},
			{Verbs: []string{"compile"}, Opaque: "-C= -j=", Work: effect.Check, Does: checksTargets},
		},
	},
	{
		Names: "shellcheck", Queries: usual, Work: effect.Check,
		Allows: askingVersion, Works: "TOOL -x run.sh", Exceeds: "TOOL .env",
	},
	{
		Names: "actionlint", Syntax: getopt.SingleDash, Work: effect.Check, Beyond: "-shellcheck -pyflakes",
		Works: "TOOL", Exceeds: "TOOL -shellcheck=deploy",
	},
	{
		Names: "hadolint typos cppcheck clang-tidy stylua luacheck nixfmt nixpkgs-fmt alejandra statix deadnix bats",
		Work:  effect.Check, Beyond: "--addon-python --parallel-binary-name",
		Works: checkingSource, Exceeds: checkingElsewhere,
	},
	{
		Names: "source .", Work: effect.Check, Does: activatesEnvironment,
		Works: "TOOL .venv/bin/activate && pytest", Exceeds: "TOOL src/activate",
	},
}}

const buildChecks = "all test tests check lint format -j*"

func checksTargets(u *Use) error {
	return checksGoals(buildChecks, append(taskTexts(u.Operands), "all"))
}

// checksCMake accepts any folder to configure. In a build, each word after --target is another target.
func checksCMake(u *Use) error {
	if !u.Has("--build") {
		return nil
	}
	isJobCount := func(text string) bool { return strings.Trim(text, "0123456789"+task.Unknown) == "" }
	targets := slices.DeleteFunc(taskTexts(slices.Concat(u.Values("-t"), u.Operands)), isJobCount)
	return checksGoals(buildChecks, append(targets, "all"))
}

// checksXcode wants listed options, a build or a test, and no real device, on which a test installs the app.
func checksXcode(u *Use) error {
	const goals = `build test clean analyze build-for-testing test-without-building CODE_SIGN*=NO CODE_SIGN_IDENTITY=
		CODE_SIGN_IDENTITY=- ONLY_ACTIVE_ARCH=*`
	grammar := u.tool.GrammarOf(u.form)
	isOdd := func(o getopt.Option[Word]) bool {
		name, _, _ := strings.Cut(o.Name, ":")
		onThisMachine := word.MatchAny("*Simulator* *macOS* generic/*", o.Value.Text)
		return !grammar.Lists(name) || name == "-destination" && !onThisMachine
	}
	return cmp.Or(doubtIf(slices.ContainsFunc(u.Options, isOdd), "it may sign, upload or use a device"),
		checksGoals(goals, append(taskTexts(u.Operands), "build")))
}

// activatesEnvironment accepts the script of a Python environment, which only puts its programs on the PATH.
func activatesEnvironment(u *Use) error {
	dir, isScript := strings.CutSuffix(u.Operand(0), "/activate")
	return doubtIf(!isScript || !isPackageFolder(dir), u.Name+" runs a script")
}
