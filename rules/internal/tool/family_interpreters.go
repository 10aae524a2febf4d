package tool

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/lang/snippet"
	"example.com/hookkit/rules/internal/word"
)

const shellOpaque = "-s -l|--login -i -v -O= --rcfile|--init-file= --noprofile --norc --posix --command="

// interpreterFamily has the programs that run source code. The option that takes code is named -e in each.
var interpreterFamily = family{tools: []Tool{
	{
		Names: "bash sh", Options: "-c -e -u -x -o= -n", Opaque: shellOpaque,
		Syntax: getopt.InOrder, Rewrite: dashPlusOptions,
		Takes: names, Needs: "-c -n", Does: checkShell, Runs: runsShell, Queries: usual,
		Allows: "TOOL -c 'ls src'", Asks: "TOOL run.sh", Blocks: "TOOL -ec 'rm -rf ~'", Passes: "TOOL -n -c 'rm -rf ~'",
	},
	{
		Names:  "zsh dash ksh mksh ash fish csh tcsh rbash",
		Opaque: "-c -e -u -x -o= -n " + shellOpaque, Syntax: getopt.InOrder,
		Rewrite: dashPlusOptions, Runs: runsShell, Queries: "--version", Blocks: "TOOL -c 'rm -rf ~'",
	},
	{
		Names: "pwsh powershell", Options: powerShellOptions, Opaque: powerShellOpaque, Syntax: getopt.SingleDash,
		Rewrite: spellOutPowerShell, Takes: command, Runs: runsPowerShell, Queries: "--version -Version -v",
		Blocks: "TOOL -nop -c 'ri -r ~'", Passes: `TOOL -c "'ri -r ~'"`,
		Allows: "TOOL -c gci", Asks: "TOOL -File a.ps1",
	},
	{
		Names: "python python2 python3 pypy py", Variants: true,
		Options: "-m=", Opaque: "-e|-c= -W= -X= -u -B -I -s -S -E -O -q",
		Inert: "-V", Syntax: getopt.InOrder, Rewrite: endAtModule, Takes: names, Needs: "-m", Does: pythonWorks,
		Runs: runsPython, Beyond: "-e", Works: ".venv/bin/TOOL -m pytest", Exceeds: "TOOL -m http.server",
		Queries: usual + " -V",
		Blocks:  `TOOL -c "import os; os.system('rm -rf ~')"`, Passes: `TOOL -c "print('rm -rf ~')"`,
	},
	{
		Names:   "json.tool",
		Options: "--sort-keys --indent= --tab --compact --no-ensure-ascii --json-lines", Syntax: gnu,
		Takes: files, Most: 2, Input: effect.Print, Does: formatsJSON,
		Allows: "python3 -m TOOL go.mod", Blocks: "python3 -m TOOL go.mod ~/.zshrc",
	},
	{
		Names: "node nodejs tsx ts-node", Opaque: javaScriptOptions + " --run= --test", Inert: "-c|--check -v",
		Syntax: getopt.InOrder, Runs: runsNode, Task: nodeJob, Queries: usual + " -v",
		Does: nodeWorks, Beyond: "--watch --run --inspect* " + addingCode,
		Works: "TOOL --test", Exceeds: "TOOL src/a.js --test",
		Blocks: `TOOL -e "require('fs').rmSync('/etc', {recursive: true})"`,
	},
	{
		Names: "ruby", Variants: true, Opaque: "-e= -r= -I= -i=? -F=? -n -p -l -a -w",
		Inert: "-c", Syntax: getopt.InOrder,
		Program: true, ProgramOptions: "-e", InPlace: "-i", Does: rubyWorks, Runs: runsRuby, Queries: usual + " -v",
		Blocks: "TOOL -pe 1 .env", Beyond: "-e -i", Works: "TOOL -Itest test/a_test.rb", Exceeds: "TOOL -e 1 a_test.rb",
	},
	{
		Names: "perl", Variants: true, Options: "-e|-E= -i=? -p -l -w -0 -7", Opaque: "-M=? -m=? -I= -F=? -n -a",
		Inert: "-c", Takes: files, Needs: "-i",
		Syntax: getopt.InOrder, Program: true, ProgramOptions: "-e", InPlace: "-i", Does: substitutes, Runs: runsPerl,
		Queries: usual, Blocks: "TOOL -pi -e s/a/b/ .env", Passes: "TOOL -pi -e s/a/b/ go.mod",
	},
	{
		Names: "php", Variants: true, Opaque: "-e|-r= -d=", Inert: "-l -S=", Syntax: getopt.InOrder, Runs: runsPHP,
		Does: phpWorks, Beyond: "-e -S", Works: "TOOL artisan test", Exceeds: "TOOL artisan migrate",
		Queries: usual + " -v", Blocks: `TOOL -r 'system("rm -rf ~");'`,
	},
}}

const (
	javaScriptOptions = "-e|-p|--eval|--print= -r|--require= --import= --input-type= --env-file="
	addingCode        = "-e *data:*"
)

// dashPlusOptions lets +o take a value as -o does, and keeps +n from turning running off.
func dashPlusOptions(args []Word) []Word {
	words := slices.Clone(args)
	for i, arg := range args {
		if strings.HasPrefix(arg.Text, "+") && arg.Known() {
			words[i] = word.Literal("-i" + strings.ReplaceAll(arg.Text[1:], "n", ""))
		}
	}
	return words
}

// runsShell follows the script that a shell gets by -c, from a file or on stdin.
func runsShell(u *Use, p sh.Process) {
	p = p.WithZsh(u.Name == "zsh")
	switch source, given := u.Last("--command"); {
	case u.Has("-n") || u.Text("-o") == "noexec":
	case given:
		p.Shell(source, u.Operands...)
	case u.Has("-c") && len(u.Operands) > 0:
		p.Shell(u.Operands[0], u.After(1)...)
	case u.Has("-s") || len(u.Operands) == 0:
		p.ShellFile(stdin, u.Operands...)
	default:
		p.ShellFile(u.Operands[0], u.After(1)...)
	}
}

func checkShell(u *Use) error {
	if u.Has("-n") {
		u.add(effect.Measure, u.Operands...)
		return doubtIf(len(u.Operands) == 0 || len(u.Options) > 1, "the shell would run the script")
	}
	// To dash, [[ a > b ]] is a redirect.
	for _, bashism := range [...]string{"[[", "((", "&>", "$'"} {
		if u.Name == "sh" && strings.Contains(u.Operand(0), bashism) {
			return errors.New("sh may read " + bashism + " differently from bash")
		}
	}
	return setsOptions(u)
}

// endAtModule ends Python's own options after -m NAME and -c CODE, as Python does.
func endAtModule(args []Word) []Word {
	for i := 0; i+1 < len(args) && strings.HasPrefix(args[i].Text, "-"); i++ {
		if word.Listed("-m -c", args[i].Text) {
			return slices.Concat(args[:i+2], []Word{word.Literal("--")}, args[i+2:])
		}
		if word.Listed("-W -X", args[i].Text) {
			i++
		}
	}
	return args
}

func runsPython(u *Use, p sh.Process) {
	module, isModule := u.Last("-m")
	if !isModule {
		u.interpret(p, snippet.Python)
		return
	}
	if module.Text == "django" {
		module = word.Literal("django-admin")
	}
	p.Launch(append([]Word{module}, u.Operands...)...)
}

// Python looks for these in the working directory, as it starts pip or json.tool.
const startModules = `pip runpy pkgutil importlib typing _typing types collections _collections_abc contextlib copyreg
	enum functools keyword operator re reprlib warnings weakref __future__ json _json argparse gettext locale shutil
	fnmatch bz2 lzma zlib _compression compression pathlib urllib ipaddress glob _colorize dataclasses inspect copy
	ast dis opcode token tokenize linecache annotationlib`

// checkModule accepts pip and json.tool, unless a file in the working directory would stand in
// for a module that they need.
func checkModule(u *Use) error {
	if !word.Listed("pip json.tool", u.Text("-m")) {
		return errors.New("this runs Python code")
	}
	entries, withinBudget := u.Script.Places.ReadDir(u.Dir.Text)
	return doubtIf(!withinBudget || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		module, _, hasExtension := strings.Cut(entry.Name(), ".")
		isImportable := !hasExtension || word.Listed(".py .pyc .so", path.Ext(entry.Name()))
		return word.Listed(startModules, module) && isImportable
	}), "Python would import a module from the working directory")
}

func formatsJSON(u *Use) error {
	_ = printsOrWrites(u) // unlike uniq, it takes options anywhere
	return doubtIf(u.Parent == nil, "json.tool is a module of Python, not a program")
}

// loopsOverLines covers -n and -p, with which Perl and Ruby read their operands as sed does.
func loopsOverLines(u *Use) error {
	code := word.Join(" ", u.Values("-e")...).Text
	prints := u.Has("-p") || u.Has("-n") && (strings.Contains(code, "print") || strings.Contains(code, "puts"))
	if prints && !u.Has("-i") && !strings.Contains(code, "s/=.*/") {
		u.list.Input = effect.Print
		u.add(effect.Print, u.paths()...)
	}
	return nil
}

func runsJavaScript(u *Use, p sh.Process) { u.interpret(p, snippet.JavaScript) }
func runsRuby(u *Use, p sh.Process)       { u.interpret(p, snippet.Ruby) }
func runsPerl(u *Use, p sh.Process)       { u.interpret(p, snippet.Perl) }
func runsPHP(u *Use, p sh.Process)        { u.interpret(p, snippet.PHP) }

// runsNode leaves the files of node --test unread in the exact reading, as those of any other test runner are.
func runsNode(u *Use, p sh.Process) {
	if !u.Script.exact || !u.Has("--test") {
		runsJavaScript(u, p)
	}
}

// interpret follows the code that an interpreter gets by option, from a file or on stdin.
func (u *Use) interpret(p sh.Process, language snippet.Language) {
	if u.Has("-e") {
		code := word.Join("\n", u.Values("-e")...)
		printsIt := slices.ContainsFunc(u.Args, func(arg Word) bool { return word.Listed("-p --print", arg.Text) })
		if language == snippet.JavaScript && printsIt && !strings.ContainsAny(code.Text, ";\n") {
			code = word.Join("", word.Literal("console.log("), code, word.Literal(")"))
		}
		u.runCode(p, language, code, u.Operands...)
		return
	}
	file := stdin
	if len(u.Operands) > 0 {
		file = u.Operands[0]
	}
	u.runCodeFile(p, language, file, u.After(1)...)
	if script := (Command{Name: word.ProgramName(file), Program: file}); u.Script.describe(&script).Dangers != nil ||
		u.Script.exact && u.startsPHPCheck() {
		// A script such as manage.py is a tool with a description of its own.
		p.Silent().Launch(u.Operands...)
		u.Wraps = false
	}
}

// startsFramework reports whether an interpreter runs a framework's script, which is judged by itself.
func (u *Use) startsFramework() bool {
	return u.Is("python python3 php") && !u.Has("-m") && word.Listed("manage.py artisan", path.Base(u.Operand(0)))
}

// startsPHPCheck reports whether PHP runs a tool such as vendor/bin/phpunit, which is judged by itself.
func (u *Use) startsPHPCheck() bool {
	dir, name := path.Split(u.Operand(0))
	return u.Is("php") && path.Base(dir) == "bin" && checkFamily.has(name)
}

func pythonWorks(u *Use) error {
	module := u.Text("-m")
	u.claimIf(pythonFamily.has(module) || word.Listed("pip json.tool django", module), effect.Launch)
	u.claimIf(u.startsFramework(), effect.Check)
	return checkModule(u)
}

func phpWorks(u *Use) error {
	addsCode := slices.ContainsFunc(u.Values("-d"), func(setting Word) bool {
		return !word.MatchAny("memory_limit=* xdebug.mode=*", setting.Text)
	})
	u.claimIf(!addsCode && (u.startsFramework() || u.startsPHPCheck() || u.Has("-l")), effect.Check)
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
