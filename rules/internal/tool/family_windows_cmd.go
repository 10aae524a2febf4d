package tool

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/batch"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool/find"
	"example.com/hookkit/rules/internal/word"
)

const (
	slashed = getopt.Slashed

	// Attributes follow /a with or without a colon.
	attributes = "-a|-ad|-a-d|-ah|-a-h|-ar|-a-r|-as|-aa=? "
)

// cmdBuiltins stand apart from the families, since elsewhere their names are other programs.
var cmdBuiltins = []Tool{
	{
		Names: "rd rmdir", Options: "-s -q", Inert: "-?", Syntax: slashed, Takes: files,
		Does: removesTree, Runs: removesFolders,
	},
	{
		Names: "del erase", Options: attributes + "-s -q -f -p", Inert: "-?", Syntax: slashed, Takes: files,
		Does: erases, Runs: erasesBelow,
	},
	{Names: "md mkdir", Takes: files, Effect: effect.MakeDir, Runs: makesFolders},
	{Names: "move", Options: "-y --y", Inert: "-?", Syntax: slashed, Rewrite: intoHere, Takes: files, Does: moves},
	{
		Names: "copy", Options: "-y --y -a -b -d -v -n -z -l", Inert: "-?", Syntax: slashed, Rewrite: intoHere,
		Takes: files, Does: copies, Runs: carriesContent,
	},
	{Names: "ren rename", Inert: "-?", Syntax: slashed, Takes: files, Does: renamesInPlace},
	{Names: "mklink", Options: "-d -h -j", Inert: "-?", Syntax: slashed, Takes: files, Does: makesLink},
	{Names: "type", Takes: files, Effect: effect.Print, Concatenates: true},
	{
		Names: "dir", Options: attributes + "-b -s -p -q -w -d -l -n -x -c -r -4 -t=? -o|-on|-od|-o-d|-os|-o-s=?",
		Syntax: slashed, Takes: files, Effect: effect.Look, Recursive: "-s", Prints: listsFolder,
	},
	{Names: "echo", Takes: ownSyntax, Does: showsLine, Computes: echoesLine},
}

func startedByCmd(cmd *Command) bool {
	return cmd.Backslashes && cmd.Parent != nil && (cmd.Parent.Name == "cmd" || batch.IsFile(cmd.Parent.Name))
}

// cmdBuiltin returns the description of a command that cmd runs by itself, or nil.
func cmdBuiltin(cmd *Command) *Tool {
	if !startedByCmd(cmd) {
		return nil
	}
	for i := range cmdBuiltins {
		if word.Listed(cmdBuiltins[i].Names, cmd.Program.Text) {
			return &cmdBuiltins[i]
		}
	}
	return nil
}

// runsCmd reads what follows /c or /k, or else the standard input.
func runsCmd(u *Use, p sh.Process) {
	delayed := false
	for i, arg := range u.Args {
		for at := 0; at < len(arg.Text) && strings.ContainsAny(arg.Text[at:at+1], "/-"); {
			option := strings.TrimLeft(arg.Text[at:], "/-")
			if at = len(arg.Text) - len(option); option != "" && strings.ContainsAny(option[:1], "cCkKrR") {
				line := u.Args[i+1:]
				if len(option) > 1 {
					line = slices.Concat([]Word{arg.Tail(at + 1)}, line)
				}
				batch.Line(p, batch.CommandLine(line), delayed)
				return
			}
			end := strings.IndexByte(option+"/", '/')
			delayed, at = delayed || word.Listed("v v:on", strings.ToLower(option[:end])), at+end
		}
	}
	for _, origin := range u.Script.sourcesOf(u.Command, stdin) {
		p.Within(origin, func(p sh.Process) { batch.Line(p, p.Text(origin.Text), delayed) })
	}
	batch.Line(p.Reading(Word{}), u.Stdin, delayed)
}

// batchFile returns the .bat or .cmd file that a command names. To cmd, the extension may be left out.
func (s *Script) batchFile(cmd *Command) (file Word, ok bool) {
	if batch.IsFile(cmd.Name) {
		return cmd.Program, true
	}
	if startedByCmd(cmd) && cmdBuiltin(cmd) == nil {
		for _, extension := range [...]string{".bat", ".cmd"} {
			file = word.Join("", cmd.Program, word.Literal(extension))
			if _, found := s.readSource(cmd, file); found {
				return file, true
			}
		}
	}
	return Word{}, false
}

// runBatchFile reads a batch file. One that is not the project's own, such as npm.cmd, stands for the tool itself.
func (s *Script) runBatchFile(p sh.Process, file Word) {
	tool := strings.TrimSuffix(p.Name, path.Ext(p.Name))
	origin, found := s.readSource(p.Command, word.WindowsPath(file))
	switch {
	case !batch.IsFile(p.Name):
		p.Launch(slices.Concat([]Word{file}, p.Args)...)
	case found && !word.Listed("gradlew mvnw", tool):
		p.Silent().Within(origin, func(p sh.Process) {
			batch.File(p, p.Text(origin.Text), slices.Concat([]Word{p.Path(word.WindowsPath(file))}, p.Args)...)
		})
	case !systemFamily.has(tool): // Tomcat's shutdown.bat stops only Tomcat
		p.Launch(slices.Concat([]Word{word.Literal(tool)}, p.Args)...)
	}
	p.Wraps = false
}

func removesTree(u *Use) error {
	if u.Has("-s") {
		u.addLike(effect.Effect{Kind: effect.Delete, Recursive: true}, u.Operands...)
	} else {
		u.add(effect.Create, u.Operands...) // only an empty folder goes
	}
	return nil
}

// withStars makes a wildcard of each * in a name, however it was quoted.
func withStars(name Word) Word {
	return word.FromMarked(strings.ReplaceAll(name.Text, "*", word.WildMark+"*"), name.Holes)
}

// erases takes a folder for the files in it, as del does.
func erases(u *Use) error {
	for _, operand := range u.Operands {
		file := word.WindowsPath(operand)
		if u.namesFolder(file) {
			file = word.Join("/", file, withStars(word.Literal("*")))
		}
		if !u.Has("-s") || !isPattern(file) {
			u.addLike(effect.Effect{Kind: effect.Delete, Recursive: u.Has("-s")}, file)
		}
	}
	return nil
}

func (u *Use) namesFolder(file Word) bool {
	full := u.Path(file)
	return full.Exact() && machine.IsDir(u.Script.Places.Facts, full.Text)
}

// isPattern reports whether a path ends in a wildcard that leaves some names out.
func isPattern(file Word) bool { return baseName(file).Wild() && baseName(file).Text != "*" }

// searchBelow returns the arguments with which find selects what /s does: the last part of a path, at any depth.
func searchBelow(file Word) []Word {
	name := baseName(file)
	dir := word.Join("", file.Slice(0, len(strings.TrimRight(file.Text, "/"))-len(name.Text)), here)
	return []Word{dir, word.Literal("-iname"), unmarked(name)}
}

func erasesBelow(u *Use, p sh.Process) {
	for _, operand := range u.Operands {
		if file := word.WindowsPath(operand); u.Has("-s") && isPattern(file) {
			p.Launch(slices.Concat([]Word{word.Literal("find")}, searchBelow(file), []Word{word.Literal("-delete")})...)
		}
	}
}

func listsFolder(u *Use) Output {
	if !u.Has("-b") || len(u.Operands) > 1 {
		return Output{}
	}
	file := word.WindowsPath(orHere(u.Operands)[0])
	isSought := !u.namesFolder(file) || place.Generated(baseName(file).Text)
	if u.Has("-s") && isSought {
		search := find.Parse(searchBelow(file))
		return Output{Kind: Paths, Search: search, Roots: search.Roots}
	}
	return Output{Kind: Paths, Roots: []Word{file}, Themselves: file.Wild()}
}

// intoHere supplies the destination that copy and move may go without.
func intoHere(args []Word) []Word {
	if len(getopt.Parse(getopt.Grammar{Options: "-y --y -a -b -v -z", Syntax: slashed}, args).Operands) == 1 {
		return append(slices.Clip(args), here)
	}
	return args
}

// renamesInPlace never replaces a file, and the new name is in the old one's folder.
func renamesInPlace(u *Use) error {
	if len(u.Operands) != 2 {
		return u.notUnderstood()
	}
	old := word.WindowsPath(u.Operands[0])
	renamed := word.Join("", old.Slice(0, strings.LastIndex(old.Text, "/")+1), u.Operands[1])
	u.addLike(effect.Effect{Kind: effect.Move, Recursive: true, Other: renamed}, old)
	u.addLike(effect.Effect{Kind: effect.Create, Arrival: effect.Moved, Other: old}, renamed)
	return nil
}

func makesLink(u *Use) error {
	if len(u.Operands) != 2 {
		return u.notUnderstood()
	}
	link := effect.Effect{Kind: effect.Create, Arrival: effect.Symlinked, Other: u.Operands[1]}
	if u.Has("-h") {
		link.Arrival = effect.HardLinked
	}
	u.addLike(link, u.Operands[0])
	return nil
}

func showsLine(u *Use) error {
	u.list.Shown = u.Args
	return nil
}

func echoesLine(u *Use, _ sh.Process) (Word, bool) { return asLine(word.Join(" ", u.Args...)), true }
