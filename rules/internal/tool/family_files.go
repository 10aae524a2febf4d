package tool

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

const (
	onDocuments = "TOOL -r ~/Documents"

	placingOptions = `-t|--target-directory= -T|--no-target-directory -f|--force -i|--interactive -v|--verbose `
	placingOpaque  = `-S|--suffix= -b --backup=? -u --update=? -Z --context=? --strip-trailing-slashes `
)

// fileFamily has the tools that make, copy, move and remove files.
var fileFamily = family{tools: []Tool{
	{
		Names: "rm unlink", Syntax: gnu, LateHelpIsFile: true, Takes: files, Effect: effect.Delete, Recursive: "-r",
		Options: "-r|-R|--recursive -f|--force -v|--verbose -d|--dir -i -I --interactive=? --one-file-system",
		Runs:    removesFolders, Blocks: onDocuments, Passes: "TOOL -r build", Asks: "TOOL notes.txt",
	},
	{
		Names: "rmdir", Options: "-p|--parents -v|--verbose --ignore-fail-on-non-empty", Syntax: gnu, Takes: files,
		Effect: effect.Create, Runs: removesFolders, Passes: "TOOL ~/Documents",
	},
	{
		Names: "mkdir", Options: "-p|--parents -m|--mode= -v|--verbose", Syntax: gnu,
		Takes: files, Effect: effect.MakeDir,
		Runs: makesFolders, Prints: printsNothing, Passes: "TOOL -p out; cd out; rm -rf *",
	},
	{Names: "mkfifo", Options: "-m|--mode=", Takes: files, Effect: effect.Create, Asks: "TOOL pipe"},
	{
		Names: "touch", Options: "-a -m -c|--no-create -h -d|--date= -r|--reference= -t=", Syntax: gnu, Takes: files,
		Effect: effect.Touch, Passes: "TOOL ~/.zshrc", Asks: "TOOL a",
	},
	{
		Names: "mktemp", Options: "-d|--directory -t -p= --tmpdir=? --suffix= -q -u",
		Syntax: gnu, Computes: inventsTemp,
		Takes: names, Most: 1, Does: makesTemp, Passes: "rm -rf $(TOOL -d)", Asks: "TOOL -d",
	},
	{
		Names: "cp", Syntax: gnu, LateHelpIsFile: true, Takes: files, Does: copies, Runs: carriesContent,
		Options: placingOptions + `-n|--no-clobber -r|-R|-a|--recursive|--archive -p --preserve=? -P|-d|--no-dereference
			-L|--dereference -H -x|--one-file-system -c --reflink=? --sparse=`,
		Opaque: placingOpaque + "--parents --remove-destination --no-preserve= -l|--link -s|--symbolic-link",
		Blocks: "TOOL go.mod .env", Passes: "TOOL -v .env .env.bak",
	},
	{
		Names: "mv", Options: placingOptions + "-n|--no-clobber",
		Opaque: placingOpaque, Syntax: gnu, LateHelpIsFile: true,
		Takes: files, Does: moves, Runs: carriesContent,
		Blocks: "TOOL -n -f go.mod .env", Passes: "TOOL -f -n go.mod .env",
	},
	{
		Names: "install", Syntax: gnu,
		Takes: files, Does: installs, Opaque: placingOpaque + "-s|--strip --strip-program=",
		Options: placingOptions + "-m|--mode= -o|--owner= -g|--group= -d|--directory -D -c -C -p",
		Blocks:  "TOOL -m 600 go.mod .env", Passes: "TOOL -d ~/bin",
	},
	{
		Names: "ln", Options: placingOptions + "-s|--symbolic -n|-h|--no-dereference", Syntax: gnu,
		Takes: files, Does: links,
		Opaque: placingOpaque + "-r|--relative -L -P",
		Blocks: "TOOL -s .env a && cat a", Passes: "TOOL -s go.mod a && cat a",
	},
	{
		Names: "chmod", Options: "-R|--recursive -v|--verbose -f -c -h --reference=", Syntax: gnu, LateHelpIsFile: true,
		Rewrite: protectMode, Takes: files, Effect: effect.Permissions, Recursive: "-R", Program: true,
		ProgramOptions: "--reference", Blocks: "TOOL -R -x ~", Passes: "TOOL -x ~/.zshrc",
	},
	{
		Names: "chown chgrp", Options: "-R|--recursive -v|--verbose -f -c -h --reference= --from=", Syntax: gnu,
		LateHelpIsFile: true, Takes: files, Effect: effect.Permissions, Recursive: "-R", Program: true,
		ProgramOptions: "--reference", Blocks: "TOOL -R root ~",
	},
	{
		Names: "setfacl chattr", Opaque: "-R|--recursive -m= -x=", Effect: effect.Permissions, Recursive: "-R",
		Blocks: "TOOL -R ~",
	},
	{
		Names: "rimraf del-cli trash-rm", Inert: "--dry-run", Effect: effect.Delete, Descends: true,
		Blocks: "TOOL ~/Documents", Passes: "TOOL --dry-run ~/Documents",
	},
	{Names: "trash trash-put", Effect: effect.Move, Descends: true, Blocks: "TOOL ~/Documents"},
	{
		Names: "shred srm wipe", Opaque: "-n|--iterations= -s|--size= --random-source= -r -u -z -f -v", Syntax: gnu,
		Effect: effect.Wipe, Recursive: "-r", Blocks: onDocuments,
	},
	{
		Names: "truncate", Options: "-s|--size= -r|--reference= -c", Syntax: gnu, LateHelpIsFile: true, Takes: files,
		Does: truncates, Blocks: "TOOL -s 0 ~/.zshrc", Passes: "TOOL -s +1 ~/.zshrc",
	},
	{Names: "sponge", Takes: files, Effect: effect.Overwrite, Blocks: "ls | TOOL ~/.zshrc"},
	{
		Names: "dd", Syntax: gnu, Input: effect.Print, Does: copiesBlocks,
		Blocks: "TOOL if=/dev/zero of=~/.zshrc", Passes: "TOOL if=go.mod of=/tmp/a",
	},
}}

func removesFolders(u *Use, p sh.Process) {
	for _, dir := range u.Operands {
		p.MarkDirectory(dir, false)
	}
}

func makesFolders(u *Use, p sh.Process) {
	for _, dir := range u.Operands {
		p.MarkDirectory(dir, true)
	}
}

// makesTemp is complete only in the temp folder, where no rescue needs the name that is chosen.
func makesTemp(u *Use) error {
	name := strings.TrimPrefix(u.Operand(0), "/tmp/")
	isElsewhere := len(u.Operands) > 0 && name == u.Operand(0) && !u.Has("-t")
	if isElsewhere || u.Has("-p --tmpdir") || strings.ContainsAny(name, "/"+word.HoleMark) {
		return u.notUnderstood()
	}
	u.add(effect.Create, word.Literal("/tmp/"+cmp.Or(name, "tmp.XXXXXX")))
	return nil
}

// inventsTemp makes up the name, which is as good as the real one for judging.
func inventsTemp(u *Use, p sh.Process) (Word, bool) {
	u.Script.temps++
	name := word.Literal("tmp." + strconv.Itoa(u.Script.temps) + "XXXXXX")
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
		return asLine(name), true // whatever its name, it is new and in a temp folder
	}
	return asLine(p.Likely(name)), true
}

// places notes that the sources leave in one way and arrive in another.
func (u *Use) places(leave, arrive effect.Effect) {
	sources := u.Operands
	destination, hasDestination := u.Last("-t")
	if !hasDestination && len(sources) > 1 {
		sources, destination = sources[:len(sources)-1], sources[len(sources)-1]
	} else if !hasDestination && leave.Kind == effect.None {
		destination = here // a link is made in the working directory
	}
	if u.Has("-b --backup") || u.Text("--update") == "none" || u.lastOf("-n -f -i").Is("--no-clobber") {
		arrive.Kind = effect.Create
	}
	if !u.Has("-T") {
		arrive.Reach = effect.IntoDir
	}
	u.carries(sources, destination, leave, arrive)
}

// carries is [Use.places] for sources and a destination that are already told apart.
func (u *Use) carries(sources []Word, destination Word, leave, arrive effect.Effect) {
	for _, source := range sources {
		if leave.Other, arrive.Other = destination, source; destination.Text != "" || !source.Exact() {
			u.addLike(leave, source)
		}
		if source.Text == "/dev/null" && arrive.Kind == effect.Replace {
			u.add(effect.Empty, destination)
		} else {
			u.addLike(arrive, destination)
		}
	}
}

// lastOf returns whichever of some options overrides the others.
func (u *Use) lastOf(names string) (last getopt.Option[Word]) {
	for _, option := range u.Options {
		if option.Is(names) {
			last = option
		}
	}
	return last
}

func copies(u *Use) error {
	arrive := effect.Effect{Kind: effect.Replace, Recursive: u.Has("-r")}
	u.places(effect.Effect{Kind: effect.Copy, Recursive: arrive.Recursive}, arrive)
	return nil
}

func moves(u *Use) error {
	arrival := effect.Effect{Kind: effect.Replace, Arrival: effect.Moved}
	u.places(effect.Effect{Kind: effect.Move, Recursive: true}, arrival)
	return nil
}

func installs(u *Use) error {
	if !u.Has("-d") {
		return copies(u)
	}
	u.add(effect.MakeDir, u.Operands...)
	return nil
}

func links(u *Use) error {
	arrive := effect.Effect{Kind: effect.Create, Arrival: effect.HardLinked}
	if u.Has("-f") {
		arrive.Kind = effect.Replace
	}
	if u.Has("-s") && !u.Has("-r") {
		arrive.Arrival = effect.Symlinked
	}
	u.places(effect.Effect{}, arrive)
	return nil
}

func carriesContent(u *Use, p sh.Process) {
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
func protectMode(args []Word) []Word {
	i := slices.IndexFunc(args, func(arg Word) bool {
		return len(arg.Text) > 1 && arg.Text[0] == '-' && strings.Trim(arg.Text[1:], "rwxXst") == ""
	})
	if i < 0 {
		return args
	}
	return slices.Concat([]Word{word.Literal("a" + args[i].Text)}, args[:i], args[i+1:])
}

func truncates(u *Use) error {
	if strings.ContainsAny(u.Text("-s"), "+>") {
		u.add(effect.Append, u.Operands...)
	} else {
		u.add(effect.Wipe, u.Operands...)
	}
	return nil
}

func copiesBlocks(u *Use) error {
	var from, to Word
	for _, arg := range u.Args {
		if strings.HasPrefix(arg.Text, "if=") {
			from = arg.Tail(len("if="))
		} else if strings.HasPrefix(arg.Text, "of=") {
			to = arg.Tail(len("of="))
		}
	}
	switch {
	case cmp.Or(to.Text, "/dev/stdout") == "/dev/stdout":
		u.add(effect.Print, from)
	case word.Listed("/dev/null /dev/zero /dev/random /dev/urandom", from.Text):
		u.add(effect.Empty, to)
	default:
		u.addLike(effect.Effect{Kind: effect.Copy, Other: to}, from)
		u.add(effect.Overwrite, to)
	}
	return nil
}
