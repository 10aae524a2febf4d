// Package files describes the programs that make, move, pack and remove files.
package files

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const (
	placingOptions = `-t|--target-directory= -T|--no-target-directory -f|--force -i|--interactive -v|--verbose `
	placingOpaque  = `-S|--suffix= -b --backup=? -u --update=? -Z --context=? --strip-trailing-slashes `
)

// Files has the tools that make, copy, move and remove files.
var Files = tool.Family{Tools: []tool.Tool{
	{
		Names: "rm unlink",
		Grammar: tool.Grammar{Syntax: getopt.GNU, LateHelpIsFile: true,
			Options: "-r|-R|--recursive -f|--force -v|--verbose -d|--dir -i -I --interactive=? --one-file-system"},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Delete, Recursive: "-r"},
		Runs:     tool.Runs{Func: RemovesFolders},
		Examples: tool.Examples{Blocks: "TOOL -r ~/Documents", Passes: "TOOL -r build", Asks: "TOOL notes.txt"},
	}, {
		Names:   "rmdir",
		Grammar: tool.Grammar{Syntax: getopt.GNU, Options: "-p|--parents -v|--verbose --ignore-fail-on-non-empty"},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Create},
		Runs:    tool.Runs{Func: RemovesFolders}, Examples: tool.Examples{Passes: "TOOL ~/Documents"},
	}, {
		Names:   "mkdir",
		Grammar: tool.Grammar{Syntax: getopt.GNU, Options: "-p|--parents -m|--mode= -v|--verbose"},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.MakeDir},
		Runs:    tool.Runs{Func: MakesFolders}, Prints: tool.Prints{Shape: tool.PrintsNothing},
		Examples: tool.Examples{Passes: "TOOL -p out; cd out; rm -rf *"},
	}, {
		Names: "mkfifo", Grammar: tool.Grammar{Options: "-m|--mode="},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Create},
		Examples: tool.Examples{Asks: "TOOL pipe"},
	}, {
		Names:    "touch",
		Grammar:  tool.Grammar{Syntax: getopt.GNU, Options: "-a -m -c|--no-create -h -d|--date= -r|--reference= -t="},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Touch},
		Examples: tool.Examples{Passes: "TOOL ~/.zshrc", Asks: "TOOL a"},
	}, {
		Names:    "mktemp",
		Grammar:  tool.Grammar{Syntax: getopt.GNU, Options: "-d|--directory -t -p= --tmpdir=? --suffix= -q -u"},
		Effects:  tool.Effects{Operands: tool.Names, Max: 1, Func: makesTemp},
		Prints:   tool.Prints{Text: inventsTemp},
		Examples: tool.Examples{Passes: "rm -rf $(TOOL -d)", Asks: "TOOL -d"},
	}, {
		Names: "cp",
		Grammar: tool.Grammar{Syntax: getopt.GNU, LateHelpIsFile: true,
			Options: placingOptions + `-n|--no-clobber -r|-R|-a|--recursive|--archive -p --preserve=?
				-P|-d|--no-dereference -L|--dereference -H -x|--one-file-system -c --reflink=? --sparse=`,
			Opaque: placingOpaque + "--parents --remove-destination --no-preserve= -l|--link -s|--symbolic-link"},
		Effects: tool.Effects{Operands: tool.Files, Func: Copies}, Runs: tool.Runs{Func: CarriesContent},
		Examples: tool.Examples{Blocks: "TOOL go.mod .env", Passes: "TOOL -v .env .env.bak"},
	}, {
		Names: "mv",
		Grammar: tool.Grammar{Syntax: getopt.GNU, LateHelpIsFile: true,
			Options: placingOptions + "-n|--no-clobber", Opaque: placingOpaque},
		Effects: tool.Effects{Operands: tool.Files, Func: Moves}, Runs: tool.Runs{Func: CarriesContent},
		Examples: tool.Examples{Blocks: "TOOL -n -f go.mod .env", Passes: "TOOL -f -n go.mod .env"},
	}, {
		Names: "install",
		Grammar: tool.Grammar{Syntax: getopt.GNU,
			Options: placingOptions + "-m|--mode= -o|--owner= -g|--group= -d|--directory -D -c -C -p",
			Opaque:  placingOpaque + "-s|--strip --strip-program="},
		Effects:  tool.Effects{Operands: tool.Files, Func: installs},
		Examples: tool.Examples{Blocks: "TOOL -m 600 go.mod .env", Passes: "TOOL -d ~/bin"},
	}, {
		Names: "ln",
		Grammar: tool.Grammar{Syntax: getopt.GNU,
			Options: placingOptions + "-s|--symbolic -n|-h|--no-dereference",
			Opaque:  placingOpaque + "-r|--relative -L -P"},
		Effects:  tool.Effects{Operands: tool.Files, Func: links},
		Examples: tool.Examples{Blocks: "TOOL -s .env a && cat a", Passes: "TOOL -s go.mod a && cat a"},
	}, {
		Names: "chmod",
		Grammar: tool.Grammar{Syntax: getopt.GNU, LateHelpIsFile: true, Rewrite: protectMode,
			Options: "-R|--recursive -v|--verbose -f -c -h --reference="},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Permissions, Pattern: true,
			PatternOptions: "--reference", Recursive: "-R"},
		Examples: tool.Examples{Blocks: "TOOL -R -x ~", Passes: "TOOL -x ~/.zshrc"},
	}, {
		Names: "chown chgrp",
		Grammar: tool.Grammar{Syntax: getopt.GNU, LateHelpIsFile: true,
			Options: "-R|--recursive -v|--verbose -f -c -h --reference= --from="},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Permissions, Pattern: true,
			PatternOptions: "--reference", Recursive: "-R"},
		Examples: tool.Examples{Blocks: "TOOL -R root ~"},
	}, {
		Names: "setfacl chattr", Grammar: tool.Grammar{Opaque: "-R|--recursive -m= -x="},
		Effects:  tool.Effects{Kind: effect.Permissions, Recursive: "-R"},
		Examples: tool.Examples{Blocks: "TOOL -R ~"},
	}, {
		Names: "rimraf del-cli trash-rm", Grammar: tool.Grammar{Inert: "--dry-run"},
		Effects:  tool.Effects{Kind: effect.Delete, Descends: true},
		Examples: tool.Examples{Blocks: "TOOL ~/Documents", Passes: "TOOL --dry-run ~/Documents"},
	}, {
		Names: "trash trash-put", Effects: tool.Effects{Kind: effect.Move, Descends: true},
		Examples: tool.Examples{Blocks: "TOOL ~/Documents"},
	}, {
		Names: "shred srm wipe",
		Grammar: tool.Grammar{Syntax: getopt.GNU,
			Opaque: "-n|--iterations= -s|--size= --random-source= -r -u -z -f -v"},
		Effects:  tool.Effects{Kind: effect.Wipe, Recursive: "-r"},
		Examples: tool.Examples{Blocks: "TOOL -r ~/Documents"},
	}, {
		Names:    "truncate",
		Grammar:  tool.Grammar{Syntax: getopt.GNU, LateHelpIsFile: true, Options: "-s|--size= -r|--reference= -c"},
		Effects:  tool.Effects{Operands: tool.Files, Func: truncates},
		Examples: tool.Examples{Blocks: "TOOL -s 0 ~/.zshrc", Passes: "TOOL -s +1 ~/.zshrc"},
	}, {
		Names: "sponge", Effects: tool.Effects{Operands: tool.Files, Kind: effect.Overwrite},
		Examples: tool.Examples{Blocks: "ls | TOOL ~/.zshrc"},
	}, {
		Names: "dd", Grammar: tool.Grammar{Syntax: getopt.GNU},
		Effects:  tool.Effects{Input: effect.Print, Func: copiesBlocks},
		Examples: tool.Examples{Blocks: "TOOL if=/dev/zero of=~/.zshrc", Passes: "TOOL if=go.mod of=/tmp/a"},
	},
}}

// RemovesFolders tells the interpreter that a later cd to an operand fails.
func RemovesFolders(u *tool.Use, p interp.Process) {
	for _, dir := range u.Operands {
		p.MarkDirectory(dir, false)
	}
}

// MakesFolders tells the interpreter that a later cd to an operand works.
func MakesFolders(u *tool.Use, p interp.Process) {
	for _, dir := range u.Operands {
		p.MarkDirectory(dir, true)
	}
}

// makesTemp is complete only in the temp folder, where no rescue needs the name that is chosen.
func makesTemp(u *tool.Use) error {
	name := strings.TrimPrefix(u.Operand(0), "/tmp/")
	isElsewhere := len(u.Operands) > 0 && name == u.Operand(0) && !u.Has("-t")
	if isElsewhere || u.Has("-p --tmpdir") || strings.ContainsAny(name, "/"+word.HoleMark) {
		return u.NotUnderstood()
	}
	u.Add(effect.Create, word.Literal("/tmp/"+cmp.Or(name, "tmp.XXXXXX")))
	return nil
}

// inventsTemp makes up the name, which is as good as the real one for judging.
func inventsTemp(u *tool.Use, p interp.Process) (word.Word, bool) {
	name := word.Literal("tmp." + strconv.Itoa(len(u.Script.Commands)) + "XXXXXX")
	if len(u.Operands) > 0 {
		name = u.Operands[0]
	}
	if dir, ok := u.Last("-p --tmpdir"); ok {
		name = word.Join("/", dir, name)
	} else if len(u.Operands) == 0 || u.Has("-t --tmpdir") {
		name = word.Join("/", word.Literal("/tmp"), name)
	}
	p.MarkDirectory(name, true)
	if len(u.Operands) == 0 && !u.Has("-p --tmpdir") {
		return word.Line(name), true // whatever its name, it is new and in a temp folder
	}
	return word.Line(p.Likely(name)), true
}

// placeFiles notes that the sources leave in one way and arrive in another.
func placeFiles(u *tool.Use, leave, arrive effect.Effect) {
	sources := u.Operands
	destination, hasDestination := u.Last("-t")
	if !hasDestination && len(sources) > 1 {
		sources, destination = sources[:len(sources)-1], sources[len(sources)-1]
	} else if !hasDestination && leave.Kind == effect.None {
		destination = word.Here // a link is made in the working directory
	}
	if u.Has("-b --backup") || u.Text("--update") == "none" || lastOf(u, "-n -f -i").Is("--no-clobber") {
		arrive.Kind = effect.Create
	}
	if !u.Has("-T") {
		arrive.Reach = effect.IntoDir
	}
	Carries(u, sources, destination, leave, arrive)
}

// Carries is placeFiles for sources and a destination that are already told apart.
func Carries(u *tool.Use, sources []word.Word, destination word.Word, leave, arrive effect.Effect) {
	for _, source := range sources {
		if leave.Other, arrive.Other = destination, source; destination.Text != "" || !source.Exact() {
			u.AddEffect(leave, source)
		}
		if source.Text == "/dev/null" && arrive.Kind == effect.Replace {
			u.Add(effect.Empty, destination)
		} else {
			u.AddEffect(arrive, destination)
		}
	}
}

// lastOf returns whichever of some options overrides the others.
func lastOf(u *tool.Use, names string) (last getopt.Option[word.Word]) {
	for _, option := range u.Options {
		if option.Is(names) {
			last = option
		}
	}
	return last
}

// Copies is the effects of cp.
func Copies(u *tool.Use) error {
	arrive := effect.Effect{Kind: effect.Replace, Recursive: u.Has("-r")}
	placeFiles(u, effect.Effect{Kind: effect.Copy, Recursive: arrive.Recursive}, arrive)
	return nil
}

// Moves is the effects of mv.
func Moves(u *tool.Use) error {
	arrival := effect.Effect{Kind: effect.Replace, Arrival: effect.Moved}
	placeFiles(u, effect.Effect{Kind: effect.Move, Recursive: true}, arrival)
	return nil
}

func installs(u *tool.Use) error {
	if !u.Has("-d") {
		return Copies(u)
	}
	u.Add(effect.MakeDir, u.Operands...)
	return nil
}

func links(u *tool.Use) error {
	arrive := effect.Effect{Kind: effect.Create, Arrival: effect.HardLinked}
	if u.Has("-f") {
		arrive.Kind = effect.Replace
	}
	if u.Has("-s") && !u.Has("-r") {
		arrive.Arrival = effect.Symlinked
	}
	placeFiles(u, effect.Effect{}, arrive)
	return nil
}

// CarriesContent follows what the script wrote into a file that it then copies or moves.
func CarriesContent(u *tool.Use, p interp.Process) {
	if len(u.Operands) != 2 {
		return
	}
	if content, ok := p.Content(u.Operands[0]); ok {
		p.Write(u.Operands[1], content, false)
	}
	if u.Is("mv gmv") {
		p.MarkDirectory(u.Operands[0], false)
	}
}

// protectMode keeps a mode such as -x from being read as an option.
func protectMode(args []word.Word) []word.Word {
	i := slices.IndexFunc(args, func(arg word.Word) bool {
		return len(arg.Text) > 1 && arg.Text[0] == '-' && strings.Trim(arg.Text[1:], "rwxXst") == ""
	})
	if i < 0 {
		return args
	}
	return slices.Concat([]word.Word{word.Literal("a" + args[i].Text)}, args[:i], args[i+1:])
}

func truncates(u *tool.Use) error {
	if strings.ContainsAny(u.Text("-s"), "+>") {
		u.Add(effect.Append, u.Operands...)
	} else {
		u.Add(effect.Wipe, u.Operands...)
	}
	return nil
}

func copiesBlocks(u *tool.Use) error {
	var from, to word.Word
	for _, arg := range u.Args {
		if strings.HasPrefix(arg.Text, "if=") {
			from = arg.Tail(len("if="))
		} else if strings.HasPrefix(arg.Text, "of=") {
			to = arg.Tail(len("of="))
		}
	}
	switch {
	case cmp.Or(to.Text, "/dev/stdout") == "/dev/stdout":
		u.Add(effect.Print, from)
	case word.Listed("/dev/null /dev/zero /dev/random /dev/urandom", from.Text):
		u.Add(effect.Empty, to)
	default:
		u.AddEffect(effect.Effect{Kind: effect.Copy, Other: to}, from)
		u.Add(effect.Overwrite, to)
	}
	return nil
}

// UploadsOperands notes the local sources of a copy, which stand before its destination and any remote name.
func UploadsOperands(u *tool.Use) error {
	for _, source := range u.Operands[:max(0, len(u.Operands)-1)] {
		if strings.Contains(source.Text, ":") {
			break
		}
		if source.Text == "-" {
			u.List.Input = effect.Copy
		}
		u.AddEffect(effect.Effect{Kind: effect.Copy, Recursive: true}, source)
	}
	return nil
}
