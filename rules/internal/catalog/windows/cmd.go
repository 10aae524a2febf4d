package windows

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/rules/internal/catalog/files"
	"example.com/hookkit/rules/internal/catalog/system"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/batch"
	"example.com/hookkit/rules/internal/lang/find"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/lang/pwsh"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const (
	slashed = getopt.Slashed

	// Attributes follow /a with or without a colon.
	attributes = "-a|-ad|-a-d|-ah|-a-h|-ar|-a-r|-as|-aa=? "
)

// Builtins stand apart from the families, since elsewhere their names are other programs.
var Builtins = tool.Family{Only: startedByCmd, Tools: []tool.Tool{
	{
		Names: "rd rmdir", Grammar: tool.Grammar{Syntax: slashed, Inert: "-?", Options: "-s -q"},
		Effects: tool.Effects{Operands: tool.Files, Func: removesTree},
		Runs:    tool.Runs{Func: files.RemovesFolders},
	}, {
		Names:   "del erase",
		Grammar: tool.Grammar{Syntax: slashed, Inert: "-?", Options: attributes + "-s -q -f -p"},
		Effects: tool.Effects{Operands: tool.Files, Func: erases}, Runs: tool.Runs{Func: erasesBelow},
	}, {
		Names: "md mkdir", Effects: tool.Effects{Operands: tool.Files, Kind: effect.MakeDir},
		Runs: tool.Runs{Func: files.MakesFolders},
	}, {
		Names:   "move",
		Grammar: tool.Grammar{Syntax: slashed, Rewrite: intoHere, Inert: "-?", Options: "-y --y"},
		Effects: tool.Effects{Operands: tool.Files, Func: files.Moves},
	}, {
		Names:   "copy",
		Grammar: tool.Grammar{Syntax: slashed, Rewrite: intoHere, Inert: "-?", Options: "-y --y -a -b -d -v -n -z -l"},
		Effects: tool.Effects{Operands: tool.Files, Func: files.Copies},
		Runs:    tool.Runs{Func: files.CarriesContent},
	}, {
		Names: "ren rename", Grammar: tool.Grammar{Syntax: slashed, Inert: "-?"},
		Effects: tool.Effects{Operands: tool.Files, Func: renamesItems},
	}, {
		Names: "mklink", Grammar: tool.Grammar{Syntax: slashed, Inert: "-?", Options: "-d -h -j"},
		Effects: tool.Effects{Operands: tool.Files, Func: makesLink},
	},
	{Names: "type", Traits: tool.Concatenates, Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print}},
	{
		Names: "dir",
		Grammar: tool.Grammar{Syntax: slashed,
			Options: attributes + "-b -s -p -q -w -d -l -n -x -c -r -4 -t=? -o|-on|-od|-o-d|-os|-o-s=?"},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Look, Recursive: "-s"},
		Prints:  tool.Prints{Shape: listsFolder},
	},
	{Names: "echo", Effects: tool.Effects{Operands: tool.Raw, Func: showsLine}, Prints: tool.Prints{Text: echoesLine}},
}}

func startedByCmd(cmd *word.Command) bool {
	return cmd.Backslashes && cmd.Parent != nil && (cmd.Parent.Name == "cmd" || batch.IsFile(cmd.Parent.Name))
}

// runsCmd reads what follows /c or /k, or else the standard input.
func runsCmd(u *tool.Use, p interp.Process) {
	delayed := false
	for i, arg := range u.Args {
		for at := 0; at < len(arg.Text) && strings.ContainsAny(arg.Text[at:at+1], "/-"); {
			option := strings.TrimLeft(arg.Text[at:], "/-")
			if at = len(arg.Text) - len(option); option != "" && strings.ContainsAny(option[:1], "cCkKrR") {
				line := u.Args[i+1:]
				if len(option) > 1 {
					line = slices.Concat([]word.Word{arg.Tail(at + 1)}, line)
				}
				batch.Line(p, batch.CommandLine(line), delayed)
				return
			}
			end := strings.IndexByte(option+"/", '/')
			delayed, at = delayed || word.Listed("v v:on", strings.ToLower(option[:end])), at+end
		}
	}
	for _, origin := range u.Script.SourcesOf(u.Command, word.Stdin) {
		p.Within(origin, func(p interp.Process) { batch.Line(p, p.Text(origin.Text), delayed) })
	}
	batch.Line(p.Reading(word.Word{}), u.Stdin, delayed)
}

// RunFile follows a program that is a batch file or a script of PowerShell. A batch file that is
// not the project's own, such as npm.cmd, stands for the tool itself.
func RunFile(u *tool.Use, p interp.Process) bool {
	switch {
	case batch.IsFile(p.Name):
		runBatchFile(u, p)
	case pwsh.IsFile(p.Name):
		pwsh.File(p.Silent(), p.Inner(p.Program), p.Args...)
	case !startedByCmd(p.Command) || Builtins.Has(p.Program.Text) || !launchesBatchFile(u, p):
		return false
	}
	p.Wraps = false
	return true
}

// launchesBatchFile finds the file whose extension cmd lets a command leave out.
func launchesBatchFile(u *tool.Use, p interp.Process) bool {
	for _, extension := range [...]string{".bat", ".cmd"} {
		file := word.Join("", p.Program, word.Literal(extension))
		if _, found := u.Script.ReadSource(p.Command, file); found {
			p.Launch(slices.Concat([]word.Word{file}, p.Args)...)
			return true
		}
	}
	return false
}

func runBatchFile(u *tool.Use, p interp.Process) {
	name, file := strings.TrimSuffix(p.Name, path.Ext(p.Name)), word.WindowsPath(p.Program)
	switch origin, found := u.Script.ReadSource(p.Command, file); {
	case found && !word.Listed("gradlew mvnw", name):
		p.Silent().Within(origin, func(p interp.Process) {
			batch.File(p, p.Text(origin.Text), slices.Concat([]word.Word{p.Path(file)}, p.Args)...)
		})
	case !system.Machine.Has(name): // Tomcat's shutdown.bat stops only Tomcat
		p.Launch(word.Argv(name, p.Args...)...)
	}
}

func removesTree(u *tool.Use) error {
	if u.Has("-s") {
		u.AddEffect(effect.Effect{Kind: effect.Delete, Recursive: true}, u.Operands...)
	} else {
		u.Add(effect.Create, u.Operands...) // only an empty folder goes
	}
	return nil
}

// withStars makes a wildcard of each * in a name, however it was quoted.
func withStars(name word.Word) word.Word {
	return word.FromMarked(strings.ReplaceAll(name.Text, "*", word.WildMark+"*"), name.Holes)
}

// erases takes a folder for the files in it, as del does.
func erases(u *tool.Use) error {
	for _, operand := range u.Operands {
		file := word.WindowsPath(operand)
		if namesFolder(u, file) {
			file = word.Join("/", file, withStars(word.Literal("*")))
		}
		if !u.Has("-s") || !isPattern(file) {
			u.AddEffect(effect.Effect{Kind: effect.Delete, Recursive: u.Has("-s")}, file)
		}
	}
	return nil
}

func namesFolder(u *tool.Use, file word.Word) bool {
	full := u.Path(file)
	return full.Exact() && u.Script.IsDir(full.Text)
}

// isPattern reports whether a path ends in a wildcard that leaves some names out.
func isPattern(file word.Word) bool { return word.Base(file).Wild() && word.Base(file).Text != "*" }

// searchBelow returns the arguments with which find selects what /s does: the last part of a path, at any depth.
func searchBelow(file word.Word) []word.Word {
	name := word.Base(file)
	dir := word.Join("", file.Slice(0, len(strings.TrimRight(file.Text, "/"))-len(name.Text)), word.Here)
	return []word.Word{dir, word.Literal("-iname"), unmarked(name)}
}

func erasesBelow(u *tool.Use, p interp.Process) {
	for _, operand := range u.Operands {
		if file := word.WindowsPath(operand); u.Has("-s") && isPattern(file) {
			p.Launch(slices.Concat([]word.Word{word.Literal("find")}, searchBelow(file), []word.Word{word.Literal("-delete")})...)
		}
	}
}

func listsFolder(u *tool.Use) tool.Output {
	if !u.Has("-b") || len(u.Operands) > 1 {
		return tool.Output{}
	}
	file := word.WindowsPath(word.OrHere(u.Operands)[0])
	isSought := !namesFolder(u, file) || generated.Always(word.Base(file).Text)
	if u.Has("-s") && isSought {
		search := find.Parse(searchBelow(file))
		return tool.Output{Kind: tool.Paths, Search: search, Roots: search.Roots}
	}
	return tool.Output{Kind: tool.Paths, Roots: []word.Word{file}, Themselves: file.Wild()}
}

// intoHere supplies the destination that copy and move may go without.
func intoHere(args []word.Word) []word.Word {
	if len(getopt.Parse(getopt.Grammar{Options: "-y --y -a -b -v -z", Syntax: slashed}, args).Operands) == 1 {
		return append(slices.Clip(args), word.Here)
	}
	return args
}

func makesLink(u *tool.Use) error {
	if len(u.Operands) != 2 {
		return u.NotUnderstood()
	}
	link := effect.Effect{Kind: effect.Create, Arrival: effect.Symlinked, Other: u.Operands[1]}
	if u.Has("-h") {
		link.Arrival = effect.HardLinked
	}
	u.AddEffect(link, u.Operands[0])
	return nil
}

func showsLine(u *tool.Use) error {
	u.List.Shown = u.Args
	return nil
}

func echoesLine(u *tool.Use, _ interp.Process) (word.Word, bool) {
	return word.Line(word.Join(" ", u.Args...)), true
}

// DotNet has the static methods of .NET that PowerShell calls on files. Their arguments are the operands.
var DotNet = tool.Family{Tools: []tool.Tool{
	{
		Names:    "[io.file]::exists [io.directory]::exists",
		Effects:  tool.Effects{Operands: tool.Raw, Func: checksPath},
		Examples: tool.Examples{Allows: "'TOOL' go.mod"},
	}, {
		Names:    "[io.file]::readalltext [io.file]::readalllines [io.file]::readlines [io.file]::readallbytes",
		Effects:  tool.Effects{Operands: tool.Raw, Func: readsPath},
		Examples: tool.Examples{Blocks: "'TOOL' .env", Allows: "'TOOL' go.mod"},
	}, {
		Names: `[io.file]::writealltext [io.file]::writealllines [io.file]::writeallbytes
			[io.file]::create [io.file]::createtext`,
		Effects:  tool.Effects{Operands: tool.Raw, Func: writesPath},
		Examples: tool.Examples{Blocks: "'TOOL' ~/.zshrc x", Passes: "'TOOL' a.txt ~/.zshrc"},
	}, {
		Names:    "[io.file]::appendalltext [io.file]::appendalllines",
		Effects:  tool.Effects{Operands: tool.Raw, Func: appendsToPath},
		Examples: tool.Examples{Blocks: "'TOOL' .claude/settings.json x", Passes: "'TOOL' notes.txt x"},
	}, {
		Names: pwsh.LineEditor, Traits: tool.WritesNothing,
		Effects:  tool.Effects{Operands: tool.Raw, Input: effect.Print},
		Prints:   tool.Prints{Filter: replacesInLines},
		Examples: tool.Examples{Blocks: "cat .env | 'TOOL' '.*=' ''", Passes: "cat .env | 'TOOL' '=.*' ''"},
	}, {
		Names:    "[io.directory]::createdirectory",
		Effects:  tool.Effects{Operands: tool.Raw, Func: makesPath},
		Examples: tool.Examples{Passes: "'TOOL' ~/Documents"},
	}, {
		Names: "[io.file]::delete", Effects: tool.Effects{Operands: tool.Raw, Func: deletesPath},
		Examples: tool.Examples{Blocks: "'TOOL' .env", Passes: "'TOOL' build/a"},
	}, {
		Names: "[io.directory]::delete", Effects: tool.Effects{Operands: tool.Raw, Func: deletesFolder},
		Examples: tool.Examples{Blocks: "'TOOL' ~/Documents True", Passes: "'TOOL' ~/Documents"},
	}, {
		Names:   "[microsoft.visualbasic.fileio.filesystem]::deletedirectory",
		Effects: tool.Effects{Operands: tool.Raw, Func: deletesTree},
		Examples: tool.Examples{Blocks: "'TOOL' ~/Documents DeleteAllContents",
			Passes: "'TOOL' build DeleteAllContents"},
	}, {
		Names:    "[io.file]::copy [io.file]::move [io.directory]::move",
		Effects:  tool.Effects{Operands: tool.Raw, Func: carriesPath},
		Examples: tool.Examples{Blocks: "'TOOL' go.mod .env True", Passes: "'TOOL' go.mod .env"},
	},
}}

// pathArgument returns a method's argument as a path, in which nothing is a wildcard.
func pathArgument(u *tool.Use, i int) word.Word { return u.Inner(unmarked(u.At(i))) }

// mayBeTrue reports whether a method is given a flag that is not known to be off.
func mayBeTrue(u *tool.Use, i int) bool {
	flag := u.Operand(i)
	return flag != "" && flag != "0" && !strings.EqualFold(flag, "false")
}

// affectsPath is complete only for a path from the root, since .NET's working directory does not follow Set-Location.
func affectsPath(u *tool.Use, e effect.Effect) error {
	file := pathArgument(u, 0)
	u.AddEffect(e, file)
	mayBeElsewhere := !strings.HasPrefix(file.Text, "/") && u.Dir.Text != u.Script.Call.Dir
	return tool.DoubtIf(mayBeElsewhere, ".NET has its own working directory")
}

func checksPath(u *tool.Use) error    { return affectsPath(u, effect.Effect{Kind: effect.Look}) }
func readsPath(u *tool.Use) error     { return affectsPath(u, effect.Effect{Kind: effect.Print}) }
func appendsToPath(u *tool.Use) error { return affectsPath(u, effect.Effect{Kind: effect.Append}) }
func makesPath(u *tool.Use) error     { return affectsPath(u, effect.Effect{Kind: effect.MakeDir}) }
func deletesPath(u *tool.Use) error   { return affectsPath(u, effect.Effect{Kind: effect.Delete}) }

func writesPath(u *tool.Use) error {
	if u.Operand(1) == "" {
		return affectsPath(u, effect.Effect{Kind: effect.Empty})
	}
	return affectsPath(u, effect.Effect{Kind: effect.Overwrite})
}

func deletesTree(u *tool.Use) error {
	return affectsPath(u, effect.Effect{Kind: effect.Delete, Recursive: true})
}

// deletesFolder is like rmdir unless its second argument asks for all that is inside.
func deletesFolder(u *tool.Use) error {
	if mayBeTrue(u, 1) {
		return deletesTree(u)
	}
	return affectsPath(u, effect.Effect{Kind: effect.Create})
}

func carriesPath(u *tool.Use) error {
	leave, arrive := effect.Effect{Kind: effect.Copy}, effect.Effect{Kind: effect.Create}
	if strings.HasSuffix(u.Name, "move") {
		leave, arrive.Arrival = effect.Effect{Kind: effect.Move, Recursive: true}, effect.Moved
	}
	if mayBeTrue(u, 2) {
		arrive.Kind = effect.Replace
	}
	files.Carries(u, []word.Word{pathArgument(u, 0)}, pathArgument(u, 1), leave, arrive)
	return tool.DoubtIf(u.Dir.Text != u.Script.Call.Dir, ".NET has its own working directory")
}

// replacesInLines is PowerShell's -replace. Of .NET's substitutions, Go has only those for groups.
func replacesInLines(u *tool.Use, lines []tool.Row) ([]tool.Row, bool) {
	pattern, err := regexp.Compile(u.Operand(0))
	with := regexp.MustCompile(`\$(\d+)`).ReplaceAllString(u.Operand(1), "$${$1}")
	if err != nil || strings.Count(with, "$") != strings.Count(with, "${") {
		return nil, false
	}
	return tool.MapLines(lines, func(_ int, line string) []string { return []string{pattern.ReplaceAllString(line, with)} })
}
