// Package code describes the programs that run source code, from shells to sed.
package code

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/catalog/checks"
	"example.com/hookkit/rules/internal/catalog/database"
	"example.com/hookkit/rules/internal/catalog/service"
	"example.com/hookkit/rules/internal/catalog/shell"
	"example.com/hookkit/rules/internal/catalog/text"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/lang/pwsh"
	"example.com/hookkit/rules/internal/lang/snippet"
	"example.com/hookkit/rules/internal/lang/sql"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const shellOpaque = "-s -l|--login -i -v -O= --rcfile|--init-file= --noprofile --norc --posix --command="

// Interpreters has the programs that run source code. The option that takes code is named -e in each.
var Interpreters = tool.Family{Tools: []tool.Tool{
	{
		Names: "bash sh", Traits: tool.Interprets | tool.Shell,
		Grammar: tool.Grammar{Syntax: getopt.InOrder, Rewrite: dashPlusOptions, Help: tool.Usual,
			Options: "-c -e -u -x -o= -n", Opaque: shellOpaque},
		Effects: tool.Effects{Operands: tool.Names, Requires: "-c -n", Func: checkShell},
		Runs:    tool.Runs{Func: runsShell},
		Examples: tool.Examples{Blocks: "TOOL -ec 'rm -rf ~'", Passes: "TOOL -n -c 'rm -rf ~'",
			Allows: "TOOL -c 'ls src'", Asks: "TOOL run.sh"},
	}, {
		Names: "zsh dash ksh mksh ash fish csh tcsh rbash", Traits: tool.Interprets | tool.Shell,
		Grammar: tool.Grammar{Syntax: getopt.InOrder, Rewrite: dashPlusOptions, Help: "--version",
			Opaque: "-c -e -u -x -o= -n " + shellOpaque},
		Runs: tool.Runs{Func: runsShell}, Examples: tool.Examples{Blocks: "TOOL -c 'rm -rf ~'"},
	}, {
		Names: "pwsh powershell", Traits: tool.Interprets,
		Grammar: tool.Grammar{Syntax: getopt.SingleDash, Rewrite: spellOutPowerShell,
			Help: "--version -Version -v", Options: powerShellOptions, Opaque: powerShellOpaque},
		Effects: tool.Effects{Operands: tool.Wrapped}, Runs: tool.Runs{Func: runsPowerShell},
		Examples: tool.Examples{Blocks: "TOOL -nop -c 'ri -r ~'", Passes: `TOOL -c "'ri -r ~'"`,
			Allows: "TOOL -c gci", Asks: "TOOL -File a.ps1"},
	}, {
		Names: "python python2 python3 pypy py", Traits: tool.Interprets | tool.Variants,
		Grammar: tool.Grammar{Syntax: getopt.InOrder, Rewrite: endAtModule, Help: tool.Usual + " -V",
			Inert: "-V", Options: "-m=", Opaque: "-e|-c= -W= -X= -u -B -I -s -S -E -O -q"},
		Effects: tool.Effects{Operands: tool.Names, Requires: "-m", Func: pythonWorks},
		Runs:    tool.Runs{Func: runsPython}, Work: tool.Work{Unless: "-e"},
		Examples: tool.Examples{Blocks: `TOOL -c "import os; os.system('rm -rf ~')"`,
			Passes: `TOOL -c "print('rm -rf ~')"`, WorkAllows: ".venv/bin/TOOL -m pytest",
			WorkAsks: "TOOL -m http.server"},
	}, {
		Names: "json.tool", Traits: tool.Interprets,
		Grammar: tool.Grammar{Syntax: getopt.GNU,
			Options: "--sort-keys --indent= --tab --compact --no-ensure-ascii --json-lines"},
		Effects:  tool.Effects{Operands: tool.Files, Input: effect.Print, Max: 2, Func: formatsJSON},
		Examples: tool.Examples{Blocks: "python3 -m TOOL go.mod ~/.zshrc", Allows: "python3 -m TOOL go.mod"},
	}, {
		Names: "node nodejs tsx ts-node", Traits: tool.Interprets,
		Grammar: tool.Grammar{Syntax: getopt.InOrder, Help: tool.Usual + " -v", Inert: "-c|--check -v",
			Opaque: JavaScriptOptions + " --run= --test"},
		Runs: tool.Runs{Func: runsNode, Tasks: nodeJob},
		Work: tool.Work{Kind: effect.Check, Lines: []string{"--test|-c"},
			Unless: "--watch --run --inspect* " + AddingCode},
		Examples: tool.Examples{Blocks: `TOOL -e "require('fs').rmSync('/etc', {recursive: true})"`,
			WorkAllows: "TOOL --test", WorkAsks: "TOOL src/a.js --test"},
	}, {
		Names: "ruby", Traits: tool.Interprets | tool.Variants,
		Grammar: tool.Grammar{Syntax: getopt.InOrder, Help: tool.Usual + " -v", Inert: "-c",
			Opaque: "-e= -r= -I= -i=? -F=? -n -p -l -a -w"},
		Effects: tool.Effects{Pattern: true, PatternOptions: "-e", InPlace: "-i", Func: rubyWorks},
		Runs:    tool.Runs{Func: runsRuby}, Work: tool.Work{Unless: "-e -i"},
		Examples: tool.Examples{Blocks: "TOOL -pe 1 .env", WorkAllows: "TOOL -Itest test/a_test.rb",
			WorkAsks: "TOOL -e 1 a_test.rb"},
	}, {
		Names: "perl", Traits: tool.Interprets | tool.Variants,
		Grammar: tool.Grammar{Syntax: getopt.InOrder, Help: tool.Usual, Inert: "-c",
			Options: "-e|-E= -i=? -p -l -w -0 -7", Opaque: "-M=? -m=? -I= -F=? -n -a"},
		Effects: tool.Effects{Operands: tool.Files, Pattern: true, PatternOptions: "-e", InPlace: "-i",
			Requires: "-i", Func: substitutes},
		Runs: tool.Runs{Func: runsPerl}, Prints: tool.Prints{Filter: filtersByPerl},
		Examples: tool.Examples{Blocks: "TOOL -pi -e s/a/b/ .env", Passes: "TOOL -pi -e s/a/b/ go.mod"},
	}, {
		Names: "php", Traits: tool.Interprets | tool.Variants,
		Grammar: tool.Grammar{Syntax: getopt.InOrder, Help: tool.Usual + " -v", Inert: "-l -S=", Opaque: "-e|-r= -d="},
		Effects: tool.Effects{Func: phpWorks}, Runs: tool.Runs{Func: runsPHP},
		Work: tool.Work{Unless: "-e -S"},
		Examples: tool.Examples{Blocks: `TOOL -r 'system("rm -rf ~");'`, WorkAllows: "TOOL artisan test",
			WorkAsks: "TOOL artisan migrate"},
	}, {
		Names: "osascript", Traits: tool.Interprets, Grammar: tool.Grammar{Opaque: "-e= -l= -s= -i"},
		Runs:     tool.Runs{Func: runsAppleScript},
		Examples: tool.Examples{Blocks: `TOOL -e 'do shell script "rm -rf ~"'`, Passes: `TOOL -e 'say "rm -rf ~"'`},
	}, {
		// What these run is not followed.
		Names: `exec lua luajit r rscript julia jshell groovy scala elixir iex erl irb ipython
			tclsh expect nu runghc ghci gdb lldb open xdg-open`,
		Traits: tool.Interprets,
	},
}}

const (
	// JavaScriptOptions are those that every runtime takes from Node.
	JavaScriptOptions = "-e|-p|--eval|--print= -r|--require= --import= --input-type= --env-file="
	// AddingCode are those that bring in code which is not the project's.
	AddingCode = "-e *data:*"
)

// dashPlusOptions lets +o take a value as -o does, and keeps +n from turning running off.
func dashPlusOptions(args []word.Word) []word.Word {
	words := slices.Clone(args)
	for i, arg := range args {
		if strings.HasPrefix(arg.Text, "+") && arg.Known() {
			words[i] = word.Literal("-i" + strings.ReplaceAll(arg.Text[1:], "n", ""))
		}
	}
	return words
}

// runsShell follows the script that a shell gets by -c, from a file or on stdin.
func runsShell(u *tool.Use, p interp.Process) {
	p = p.WithZsh(u.Name == "zsh")
	switch source, given := u.Last("--command"); {
	case u.Has("-n") || u.Text("-o") == "noexec":
	case given:
		p.Shell(source, u.Operands...)
	case u.Has("-c") && len(u.Operands) > 0:
		p.Shell(u.Operands[0], u.After(1)...)
	case u.Has("-s") || len(u.Operands) == 0:
		p.ShellFile(word.Stdin, u.Operands...)
	default:
		p.ShellFile(u.Operands[0], u.After(1)...)
	}
}

func checkShell(u *tool.Use) error {
	if u.Has("-n") {
		u.Add(effect.Measure, u.Operands...)
		return tool.DoubtIf(len(u.Operands) == 0 || len(u.Options) > 1, "the shell would run the script")
	}
	// To dash, [[ a > b ]] is a redirect.
	for _, bashism := range [...]string{"[[", "((", "&>", "$'"} {
		if u.Name == "sh" && strings.Contains(u.Operand(0), bashism) {
			return errors.New("sh may read " + bashism + " differently from bash")
		}
	}
	return shell.SetsOptions(u)
}

// endAtModule ends Python's own options after -m NAME and -c CODE, as Python does.
func endAtModule(args []word.Word) []word.Word {
	for i := 0; i+1 < len(args) && strings.HasPrefix(args[i].Text, "-"); i++ {
		if word.Listed("-m -c", args[i].Text) {
			return slices.Concat(args[:i+2], []word.Word{word.Literal("--")}, args[i+2:])
		}
		if word.Listed("-W -X", args[i].Text) {
			i++
		}
	}
	return args
}

func runsPython(u *tool.Use, p interp.Process) {
	module, isModule := u.Last("-m")
	if !isModule {
		interpret(u, p, snippet.Python)
		return
	}
	if module.Text == "django" {
		module = word.Literal("django-admin")
	}
	p.Launch(append([]word.Word{module}, u.Operands...)...)
}

// Python looks for these in the working directory, as it starts pip or json.tool.
const startModules = `pip runpy pkgutil importlib typing _typing types collections _collections_abc contextlib copyreg
	enum functools keyword operator re reprlib warnings weakref __future__ json _json argparse gettext locale shutil
	fnmatch bz2 lzma zlib _compression compression pathlib urllib ipaddress glob _colorize dataclasses inspect copy
	ast dis opcode token tokenize linecache annotationlib`

// checkModule accepts pip and json.tool, unless a file in the working directory would stand in
// for a module that they need.
func checkModule(u *tool.Use) error {
	if !word.Listed("pip json.tool", u.Text("-m")) {
		return errors.New("this runs Python code")
	}
	entries, withinBudget := u.Script.Places.ReadDir(u.Dir.Text)
	return tool.DoubtIf(!withinBudget || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		module, _, hasExtension := strings.Cut(entry.Name(), ".")
		isImportable := !hasExtension || word.Listed(".py .pyc .so", path.Ext(entry.Name()))
		return word.Listed(startModules, module) && isImportable
	}), "Python would import a module from the working directory")
}

func formatsJSON(u *tool.Use) error {
	_ = text.PrintsOrWrites(u) // unlike uniq, it takes options anywhere
	return tool.DoubtIf(u.Parent == nil, "json.tool is a module of Python, not a program")
}

// loopsOverLines covers -n and -p, with which Perl and Ruby read their operands as sed does.
func loopsOverLines(u *tool.Use) error {
	code := word.Join(" ", u.Values("-e")...).Text
	prints := u.Has("-p") || u.Has("-n") && (strings.Contains(code, "print") || strings.Contains(code, "puts"))
	if prints && !u.Has("-i") {
		u.List.Input = effect.Print
		u.Add(effect.Print, u.Paths()...)
	}
	return nil
}

// RunsJavaScript follows a runtime's code.
func RunsJavaScript(u *tool.Use, p interp.Process) { interpret(u, p, snippet.JavaScript) }
func runsRuby(u *tool.Use, p interp.Process)       { interpret(u, p, snippet.Ruby) }
func runsPerl(u *tool.Use, p interp.Process)       { interpret(u, p, snippet.Perl) }
func runsPHP(u *tool.Use, p interp.Process)        { interpret(u, p, snippet.PHP) }

// runsNode leaves the files of node --test unread in the exact reading, as those of any other test runner are.
func runsNode(u *tool.Use, p interp.Process) {
	if !u.Script.Exact || !u.Has("--test") {
		RunsJavaScript(u, p)
	}
}

// interpret follows the code that an interpreter gets by option, from a file or on stdin.
func interpret(u *tool.Use, p interp.Process, language snippet.Language) {
	if u.Has("-e") {
		code := word.Join("\n", u.Values("-e")...)
		printsIt := u.HasArg("-p --print")
		if language == snippet.JavaScript && printsIt && !strings.ContainsAny(code.Text, ";\n") {
			code = word.Join("", word.Literal("console.log("), code, word.Literal(")"))
		}
		Run(u, p, language, code, u.Operands...)
		return
	}
	file := word.Stdin
	if len(u.Operands) > 0 {
		file = u.Operands[0]
	}
	RunFile(u, p, language, file, u.After(1)...)
	script := u.Script.Use(&word.Command{Name: word.ProgramName(file), Program: file})
	if script.Tool.Dangers != nil || u.Script.Exact && startsPHPCheck(u) {
		u.LaunchScript(p) // such as manage.py
	}
}

// startsFramework reports whether an interpreter runs a framework's script, which is judged by itself.
func startsFramework(u *tool.Use) bool {
	return u.Is("python python3 php") && !u.Has("-m") && word.Listed("manage.py artisan", path.Base(u.Operand(0)))
}

// startsPHPCheck reports whether PHP runs a tool such as vendor/bin/phpunit, which is judged by itself.
func startsPHPCheck(u *tool.Use) bool {
	dir, name := path.Split(u.Operand(0))
	return u.Is("php") && path.Base(dir) == "bin" && checks.Others.Has(name)
}

func pythonWorks(u *tool.Use) error {
	module := u.Text("-m")
	u.ClaimIf(checks.Python.Has(module) || word.Listed("pip json.tool django", module), effect.Launch)
	u.ClaimIf(startsFramework(u), effect.Check)
	return checkModule(u)
}

func phpWorks(u *tool.Use) error {
	addsCode := slices.ContainsFunc(u.Values("-d"), func(setting word.Word) bool {
		return !word.MatchAny("memory_limit=* xdebug.mode=*", setting.Text)
	})
	u.ClaimIf(!addsCode && (startsFramework(u) || startsPHPCheck(u) || u.Has("-l")), effect.Check)
	return nil
}

func rubyWorks(u *tool.Use) error {
	u.ClaimIf(u.Has("-c") || strings.HasSuffix(u.Operand(0), "_test.rb"), effect.Check)
	return loopsOverLines(u)
}

// nodeJob is for node --run, which leaves out pre and post scripts.
func nodeJob(u *tool.Use) *tool.Job {
	name, ok := u.Last("--run")
	if !ok {
		return nil
	}
	j := tool.ScriptJob(append([]word.Word{name}, u.Operands...))
	j.Alone = true
	return j
}

// Where a prefix fits several of these, PowerShell means the first.
const (
	powerShellOptions = `-command -executionpolicy|-ep= -encodedcommand|-ec= -file -noprofile -nologo -noninteractive
		-outputformat|-of= -inputformat|-if= -windowstyle= -workingdirectory|-wd= -sta -mta`
	powerShellOpaque = `-commandwithargs|-cwa -noexit -login -version= -settingsfile= -configurationname=
		-configurationfile= -psconsolefile= -custompipename= -encodedarguments|-ea=`
)

// spellOutPowerShell gives each option its full name, and ends the options where the script starts.
func spellOutPowerShell(args []word.Word) (words []word.Word) {
	for i := 0; i < len(args); i++ {
		name, takesValue := powerShellOption(args[i].Text)
		switch {
		case name == "" && strings.HasPrefix(args[i].Text, "-") && args[i].Text != "-":
			words = append(words, args[i])
		case name == "":
			return slices.Concat(words, []word.Word{word.Literal("--")}, args[i:])
		case word.Listed("-command -commandwithargs -file", name):
			return slices.Concat(words, []word.Word{word.Literal(name), word.Literal("--")}, args[i+1:])
		case takesValue && i+1 < len(args):
			i++
			words = append(words, word.Literal(name), args[i])
		default:
			words = append(words, word.Literal(name))
		}
	}
	return words
}

func powerShellOption(written string) (name string, takesValue bool) {
	bare := strings.TrimLeft(written, "-/")
	if bare == written || bare == "" {
		return "", false
	}
	if written = "-" + strings.ToLower(bare); written == "-e" {
		written = "-ec"
	}
	for entry := range strings.FieldsSeq(powerShellOptions + " " + powerShellOpaque) {
		spellings, takesValue := strings.CutSuffix(entry, "=")
		if name, short, _ := strings.Cut(spellings, "|"); strings.HasPrefix(name, written) || written == short {
			return name, takesValue
		}
	}
	return "", false
}

func runsPowerShell(u *tool.Use, p interp.Process) {
	if dir, ok := u.Last("-workingdirectory"); ok {
		p = p.In(word.WindowsPath(dir))
	}
	// With no option, Windows PowerShell takes a command and its successor a file.
	isCommand := u.Has("-command") || u.Name == "powershell" && !u.Has("-file")
	switch encoded, isEncoded := u.Last("-encodedcommand"); {
	case isEncoded:
		source := word.Derived(encoded.String(), encoded)
		if text, ok := pwsh.FromBase64(encoded.Text, true); ok {
			source = p.Text(text)
		}
		pwsh.Command(p, source)
	case len(u.Operands) == 0 || u.Operand(0) == "-":
		pwsh.File(p, word.Stdin)
	case u.Has("-commandwithargs"):
		pwsh.Command(p, u.Operands[0])
	case isCommand:
		pwsh.Command(p, word.Join(" ", u.Operands...))
	default:
		pwsh.File(p, word.WindowsPath(u.Operands[0]), u.After(1)...)
	}
}

// runsAppleScript follows the strings that a script hands to a shell or to Terminal.
func runsAppleScript(u *tool.Use, p interp.Process) {
	follow := func(p interp.Process, script word.Word) {
		for _, line := range snippet.AppleScriptCommands(p.Encode(script)) {
			p.Silent().WithZsh(false).Shell(p.Decode(line))
		}
	}
	if u.Has("-e") {
		follow(p, word.Join("\n", u.Values("-e")...))
	} else {
		p.Read(word.LastGiven(word.Stdin, u.At(0)), follow)
	}
	p.Wraps = false // it does more than those
}

// Run follows a program in another language that is given as text.
func Run(u *tool.Use, p interp.Process, language snippet.Language, code word.Word, args ...word.Word) {
	runProgram(u, p, snippet.Program{Language: language}, code, args)
}

// RunFile follows a program in a file or on stdin.
func RunFile(u *tool.Use, p interp.Process, language snippet.Language, file word.Word, args ...word.Word) {
	origins := u.Script.SourcesOf(u.Command, file)
	for _, origin := range origins {
		p.Within(origin, func(p interp.Process) {
			runProgram(u, p, snippet.Program{Language: language, File: origin.File}, p.Text(origin.Text), args)
		})
	}
	if code, ok := p.Content(file); ok && len(origins) == 0 {
		program := snippet.Program{Language: language}
		if !word.Listed("- /dev/stdin", file.Text) {
			program.File = p.Encode(u.Path(file))
		}
		runProgram(u, p, program, code, args)
	}
}

func runProgram(u *tool.Use, p interp.Process, program snippet.Program, code word.Word, args []word.Word) {
	p = p.Silent()
	if strings.Trim(code.Text, word.HoleMark+" \n") == "" {
		if !code.Known() {
			p.Step(code) // all of the code is unknown, so it stands as an unknown program
		}
		return
	}
	program.Code, program.ArgsAreKnown = p.Encode(code), true
	for _, arg := range args {
		program.Args, program.ArgsAreKnown = append(program.Args, p.Encode(arg)), program.ArgsAreKnown && arg.Exact()
	}
	steps, isWhole := snippet.Read(program)
	if !isWhole && program.File == "" {
		panic(interp.ErrWork)
	} else if !isWhole {
		p.Gap(interp.UnreadGap)
	}
	session := sql.Session{Dialect: database.AnyServer, IsApplication: p.AtFileStart()}
	run := codeRun{Use: u, isFile: program.File != "", session: session}
	for _, step := range steps {
		p = run.follow(p.AtLine(step.Line), step)
	}
	p.Wraps = false // it does more than those steps
}

// A codeRun is an interpreter that is at work on one program.
type codeRun struct {
	*tool.Use
	isFile  bool
	session sql.Session
}

func (r *codeRun) decode(p interp.Process, text string) word.Word {
	home := r.Script.Places.Home
	if p.Remote != nil {
		home = word.RemoteHome
	}
	computed := word.Unknown(word.Hole{Kind: word.Computed, Source: place.Unnamed, NonEmpty: true})
	return p.Decode(strings.ReplaceAll(text, snippet.Home, home)).Replace(snippet.Unknown, computed)
}

// follow takes one step of a program, and returns the process as it then stands.
func (r *codeRun) follow(p interp.Process, step snippet.Step) interp.Process {
	s, words := r.Script, make([]word.Word, len(step.Words))
	for i, text := range step.Words {
		words[i] = r.decode(p, text)
	}
	there := p
	if step.Dir != "" {
		there = p.In(r.decode(p, step.Dir))
	}
	switch step.Action {
	case snippet.ChangesDir:
		return p.In(words[0])
	case snippet.Launches:
		there.Launch(words...)
	case snippet.RunsShell:
		there.WithZsh(false).Shell(words[0])
	case snippet.RunsInput:
		p.ShellFile(word.Stdin)
	case snippet.RunsDownload:
		s.Step(p.Step()).Report(tool.Danger{Rule: "remote-exec.download"})
	case snippet.PrintsInput:
		u := s.Step(p.Step())
		u.Redirects, u.List.Input = p.Redirects, effect.Print
		u.Add(effect.Print, u.Inputs()...)
	case snippet.PrintsVariable:
		if u := s.Step(p.Step()); r.InheritsSecret(words[0]) && r.ReachesTranscript() {
			u.Report(tool.Danger{Rule: tool.PrintsSecret, Detail: "It shows $" + words[0].Text + "."})
		}
	case snippet.Touches:
		s.Step(p.Step()).AddEffect(effect.Effect{Kind: step.Effect, Recursive: step.Recursive}, words...)
	case snippet.Requests:
		// A file that works out its own server is most often a test of a local one.
		if u := s.Step(p.Step()); !r.isFile || !strings.HasPrefix(step.Words[1], snippet.Unknown) {
			service.Request(u, words[0].Text, words[1], words[2])
			service.ReportRequests(u)
		}
	case snippet.Deletes:
		if rule := service.RuleForCall(step.Words[0]); rule != "" && !r.isEmulated() {
			danger := tool.Danger{Rule: rule, When: database.OutsideTests}
			danger.Detail = "It calls " + step.Words[0] + "."
			s.Step(p.Step()).Report(danger)
		}
	case snippet.Queries, snippet.Empties, snippet.Flushes:
		database.ReportStep(s.Step(p.Step()), &r.session, step, func(text string) word.Word { return r.decode(p, text) })
	}
	return p
}

// isEmulated reports whether the SDKs are pointed at a stand-in on this machine.
func (r *codeRun) isEmulated() bool {
	authority, _ := service.SplitURL(r.Exported("AWS_ENDPOINT_URL").Text)
	return service.IsLocal(r.Use, service.HostOf(authority))
}
