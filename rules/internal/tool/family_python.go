package tool

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/word"
)

// pythonFamily has Python's tests, linters, formatters and type checkers. They also run as modules.
var pythonFamily = family{tools: []Tool{
	{
		// It has no Queries, since it runs the project's conftest.py even to print its help or its version.
		Names: "pytest py.test", Work: effect.Check,
		Beyond: "--pastebin --basetemp --tx --rsyncdir --looponfail --pdbcls",
		Opaque: "-k= -m= -p= -n= -o= -c= -r= -W= -x -q -v -s -l --junitxml|--junit-xml= --log-file= --html=",
		Values: []Value{{"--junitxml --log-file --html", effect.Overwrite}},
		Works:  "TOOL -xq tests/test_a.py::test_b -k 'a and not b'", Exceeds: "TOOL -o addopts=--basetemp=src",
	},
	{
		Names: "unittest py_compile compileall doctest", Work: effect.Check,
		Works: "python3 -m TOOL src/a.py", Exceeds: "python3 -m TOOL /tmp/a.py",
	},
	{
		Names: "coverage", Works: "TOOL run -m pytest -q", Exceeds: "TOOL run deploy.py",
		Subcommands: []Tool{
			{Verbs: []string{"report|html|xml|json|lcov|combine"}, Opaque: "-o=", Values: output, Work: effect.Check},
			{
				Verbs: []string{"run"}, Opaque: "-m|--module -a|--append -p --branch --source= --include= --omit=",
				Wraps: &plain, Work: effect.Launch, Does: measuresTests,
			},
		},
	},
	{
		Names: "ruff", Opaque: "--fix -q --config= --select= --ignore= --exclude= -w|--watch", InPlace: "--fix",
		Queries: usual, Beyond: "--watch",
		Subcommands: []Tool{
			{
				Verbs: []string{"check"}, Opaque: "-o|--output-file=",
				Values: output, InPlace: "--fix", Work: effect.Check,
			},
			{Verbs: []string{"format"}, Inert: "--check --diff", Effect: effect.Edit, Work: effect.Check},
		},
		Blocks: "TOOL check --fix .env", Passes: "TOOL format --check .env",
		Works: "TOOL check --fix src", Exceeds: "TOOL format --check ~/Documents",
	},
	{
		Names: "black", Opaque: "-q -l|--line-length= -c|--code= --config= --exclude=", Inert: "--check --diff",
		Effect: effect.Edit, Queries: usual, Work: effect.Check,
		Blocks: "TOOL .env", Passes: "TOOL .", Works: "TOOL .", Exceeds: "TOOL ..",
	},
	{
		Names: "mypy", Queries: usual, Syntax: getopt.Abbreviated, Work: effect.Check,
		Beyond: "--install-types --python-executable",
		Allows: askingVersion, Works: "TOOL --strict src", Exceeds: "TOOL --install-t",
	},
	{
		Names: "pylint", Syntax: getopt.Abbreviated, Work: effect.Check, Beyond: "--init-hook --evaluation",
		Works: checkingSource, Exceeds: "TOOL --init-hook 'import a' src",
	},
	{
		Names: "pyright basedpyright flake8 pyflakes pycodestyle pydocstyle isort autopep8 autoflake yapf bandit " +
			"vulture codespell yamllint djlint",
		Work: effect.Check, Beyond: "--watch --pythonpath", Works: checkingSource, Exceeds: checkingElsewhere,
	},
	{
		Names: "ty pyrefly", Subcommands: []Tool{{Verbs: []string{"check"}, Work: effect.Check}}, Beyond: watching,
		Works: "TOOL check", Exceeds: "TOOL server",
	},
	{
		Names: "tox nox", Opaque: "-e|-s|--session|--sessions= -q -v -r", Work: effect.Check, Does: checksSessions,
		Works: "TOOL -e py312,lint -- -x", Exceeds: "TOOL -e lint,release",
	},
	{
		Names: "sphinx-build", Work: effect.Check, Beyond: "clean",
		Works: "TOOL -b html docs docs/_build", Exceeds: "TOOL -M clean docs src",
	},
	{
		Names: "mkdocs", Works: "TOOL build --strict", Exceeds: "TOOL gh-deploy",
		// It empties the folder that it is given.
		Subcommands: []Tool{{Verbs: []string{"build"}, Opaque: "-d|--site-dir=", Work: effect.Check, Beyond: "-d"}},
	},
}}

func measuresTests(u *Use) error {
	return doubtIf(!u.Has("-m") || !u.fits("pytest|unittest", u.Operands), "this runs Python code")
}

// checksSessions wants the environments of tox or nox named, each after a Python version or a check.
func checksSessions(u *Use) error {
	own, _ := u.aroundDashes()
	names := strings.Split(word.Join(",", slices.Concat(u.Values("-e"), own)...).Text, ",")
	isOther := func(name string) bool {
		return !word.MatchAny("py py3* test tests tests-3* lint format typecheck typing type mypy", name)
	}
	namesOnlyChecks := u.Has("-e") && u.hasOnly("-e -q -v -r") && !slices.ContainsFunc(names, isOther)
	return doubtIf(!namesOnlyChecks, "it may run any task")
}
