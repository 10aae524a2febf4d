package tool

import (
	"errors"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/word"
)

// archiveFamily has the programs that pack, unpack and compress files.
var archiveFamily = family{tools: []Tool{
	{
		Names: "tar bsdtar", Syntax: gnu, Rewrite: dashLetters, Takes: names, Needs: "-t", Does: archives,
		Options: "-t|--list -f|--file= -v|--verbose -z|--gzip -j -J --zstd --wildcards --exclude=",
		Opaque: `-c|--create -x|--extract|--get -r|-u|--append|--update -C|--directory= -T|--files-from= -O|--to-stdout
			-X|--exclude-from= -I|--use-compress-program= -b= -g= -H|--format= -N= --strip-components= --transform=
			--owner= --group= --remove-files -a -h -k -m -p -P`,
		Values: []Value{{"-T", effect.Print}}, Queries: usual,
		Allows: "TOOL tvf a.tar", Asks: "TOOL xf a.tar", Blocks: "TOOL cCf ~ - .ssh", Passes: "TOOL cXf .env a.tar src",
	},
	{
		Names: "zip", Secrets: "-P=",
		Opaque: "-r|--recurse-paths -m|--move -d|--delete -P= -q -j -y -u", Syntax: getopt.Numeric,
		Rewrite: dropPatterns, Does: packs, Queries: usual,
		Blocks: "TOOL -r a.zip ~/.ssh", Passes: "TOOL -r a.zip . -x '*.log' .env",
	},
	{
		Names: "unzip", Secrets: "-P=",
		Options: "-l -v -t -q -Z -1", Opaque: "-d= -x= -P= -o -n -j -p -c", Takes: files,
		Effect: effect.Look, Does: unzips, Allows: "TOOL -l a.zip", Asks: "TOOL a.zip -l",
	},
	{Names: "zipinfo", Options: "-1 -h -l -t", Takes: files, Effect: effect.Look, Allows: "TOOL a.zip"},
	{
		Names: "7z 7za 7zz", Secrets: "-p=?", Opaque: "-o=? -p=? -x=? -m=? -t=? -s=? -r -y",
		Subcommands: []Tool{
			{Verbs: []string{"l"}, Takes: files, Effect: effect.Look, Does: noResponseFile},
			{Verbs: []string{"a|u"}, Does: packs}, {Verbs: []string{"x|e"}, Does: unpacks},
		},
		Allows: "TOOL l a.7z", Blocks: "TOOL a -mx9 a.7z ~/.ssh",
	},
	{
		Names: "jar", Allows: "TOOL tf a.jar", Blocks: "TOOL cf a.jar .env",
		Subcommands: []Tool{
			{Verbs: []string{"tf|tvf"}, Takes: files, Effect: effect.Look, Does: noResponseFile},
			{Verbs: []string{"cf|cvf|uf|uvf"}, Does: packs}, {Verbs: []string{"xf|xvf"}, Does: unpacks},
		},
	},
	{
		Names: "gzip gunzip pigz bzip2 bunzip2 xz unxz zstd unzstd", Takes: files, Needs: "-c -l -t", Does: compresses,
		Options: "-c|--stdout -d|--decompress -l|--list -t|--test -v", Values: output,
		Opaque: "-S|--suffix= -o= -T= -r|--recursive -k|--keep -f|--force -q -n -1 -9",
		Allows: "TOOL -dc a.gz", Asks: "TOOL -t -d a.gz", Blocks: "TOOL -c .env", Passes: "TOOL -t .env",
	},
}}

// dashLetters rewrites tar's old form, in which the letters come first and their values follow in the same order.
func dashLetters(args []Word) []Word {
	if len(args) == 0 || !args[0].Exact() || strings.HasPrefix(args[0].Text, "-") {
		return args
	}
	var options []Word
	rest := args[1:]
	for _, letter := range args[0].Text {
		options = append(options, word.Literal("-"+string(letter)))
		if strings.ContainsRune("bCfFgHIKLNTVX", letter) && len(rest) > 0 {
			options, rest = append(options, rest[0]), rest[1:]
		}
	}
	return append(options, rest...)
}

func archives(u *Use) error {
	archive, _ := u.Last("-f")
	// Each -C holds for the operands after it, so any of them may be an operand's folder.
	dirs := orHere(u.Values("-C"))
	switch {
	case u.Has("-c"):
		u.add(effect.Overwrite, archive)
	case u.Has("-r"):
		u.add(effect.Append, archive)
	default:
		if u.add(effect.Load, archive); u.Has("-x") && !u.Has("-O") {
			u.unpacksInto(dirs[len(dirs)-1], !u.Has("-k"))
		}
		return doubtIf(strings.Contains(archive.Text, ":"), "the archive could be on another machine")
	}
	for _, dir := range dirs {
		u.Script.Spend(len(u.Operands))
		for _, file := range u.Operands {
			u.pack(archive, true, u.Has("--remove-files"), word.Under(dir, file))
		}
	}
	return nil
}

// pack notes that files go into an archive.
func (u *Use) pack(archive Word, recursive, removes bool, files ...Word) {
	u.addLike(effect.Effect{Kind: effect.Copy, Recursive: recursive, Other: archive}, files...)
	if removes {
		u.addLike(effect.Effect{Kind: effect.Move, Recursive: recursive, Other: archive}, files...)
	}
}

// packs is for a tool that adds its other operands to the first.
func packs(u *Use) error {
	if len(u.Operands) > 0 && !u.Has("--delete") {
		u.add(effect.Append, u.Operands[0])
		u.pack(u.Operands[0], u.Name != "zip" || u.Has("-r"), u.Has("--move"), u.After(1)...)
	}
	return nil
}

// dropPatterns removes zip's -x and -i, each of which takes all words up to the next option.
func dropPatterns(args []Word) []Word {
	inList := false
	return slices.DeleteFunc(slices.Clone(args), func(arg Word) bool {
		if strings.HasPrefix(arg.Text, "-") {
			inList = word.Listed("-x --exclude -i --include", arg.Text)
		}
		return inList
	})
}

func unpacks(u *Use) error {
	u.unpacksInto(orHere(u.Values("-o"))[0], u.Is("jar") || u.Has("-y"))
	return nil
}

// unpacksInto notes that an archive's files appear in a folder, where they may replace those of the same name.
func (u *Use) unpacksInto(dir Word, replaces bool) {
	if replaces {
		u.addLike(effect.Effect{Kind: effect.Create, Recursive: true, Arrival: effect.Unpacked}, dir)
	} else {
		u.fills(dir)
	}
}

// unzips heeds only the options before the archive, as unzip does. To it, "--" turns the next option off.
func unzips(u *Use) error {
	leading := word.ParseLeading("-d= -P=", u.Args)
	if u.DashDash < 0 && leading.Has("-l -v -t -Z -p -c") {
		return nil
	}
	u.unpacksInto(orHere(u.Values("-d"))[0], u.Has("-o"))
	return errors.New("unzip would extract")
}

func compresses(u *Use) error {
	e := effect.Effect{Kind: effect.Edit, Recursive: u.Has("-r")}
	switch u.list.Input = effect.Print; {
	case u.Has("-c"):
		e.Kind = effect.Print
	case u.Has("-l -t") && !u.Has("-d"): // the last mode wins, so -d may write
		e.Kind, u.list.Input = effect.Measure, effect.Load
	}
	u.addLike(e, u.Operands...)
	return doubtIf(e.Kind == effect.Edit, u.Name+" writes a file beside its operand")
}
