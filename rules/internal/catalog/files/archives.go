package files

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/lang/patch"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Archives has the programs that pack, unpack and compress files.
var Archives = tool.Family{Tools: []tool.Tool{
	{
		Names: "tar bsdtar",
		Grammar: tool.Grammar{Syntax: getopt.GNU, Rewrite: dashLetters, Help: tool.Usual,
			Options: "-t|--list -f|--file= -v|--verbose -z|--gzip -j -J --zstd --wildcards --exclude=",
			Opaque: `-c|--create -x|--extract|--get -r|-u|--append|--update -C|--directory=
				-T|--files-from= -O|--to-stdout -X|--exclude-from= -I|--use-compress-program= -b= -g=
				-H|--format= -N= --strip-components= --transform= --owner= --group= --remove-files -a -h -k
				-m -p -P`},
		Effects: tool.Effects{Operands: tool.Names, Requires: "-t",
			Values: tool.Values{effect.Print: "-T"}, Func: archives},
		Examples: tool.Examples{Blocks: "TOOL cCf ~ - .ssh", Passes: "TOOL cXf .env a.tar src",
			Allows: "TOOL tvf a.tar", Asks: "TOOL xf a.tar"},
	}, {
		Names: "zip",
		Grammar: tool.Grammar{Syntax: getopt.Numeric, Rewrite: dropPatterns, Help: tool.Usual,
			Opaque: "-r|--recurse-paths -m|--move -d|--delete -P= -q -j -y -u"},
		Effects:  tool.Effects{Func: packs},
		Examples: tool.Examples{Blocks: "TOOL -r a.zip ~/.ssh", Passes: "TOOL -r a.zip . -x '*.log' .env"},
	}, {
		Names:    "unzip",
		Grammar:  tool.Grammar{Options: "-l -v -t -q -Z -1", Opaque: "-d= -x= -P= -o -n -j -p -c"},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Look, Func: unzips},
		Examples: tool.Examples{Allows: "TOOL -l a.zip", Asks: "TOOL a.zip -l"},
	}, {
		Names: "zipinfo", Grammar: tool.Grammar{Options: "-1 -h -l -t"},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Look},
		Examples: tool.Examples{Allows: "TOOL a.zip"},
	}, {
		Names: "7z 7za 7zz", Grammar: tool.Grammar{Opaque: "-o=? -p=? -x=? -m=? -t=? -s=? -r -y"},
		Subcommands: []tool.Tool{
			{
				Verbs:   []string{"l"},
				Effects: tool.Effects{Operands: tool.Files, Kind: effect.Look, Func: tool.NoResponseFile},
			},
			{Verbs: []string{"a|u"}, Effects: tool.Effects{Func: packs}},
			{Verbs: []string{"x|e"}, Effects: tool.Effects{Func: unpacks}},
		},
		Examples: tool.Examples{Blocks: "TOOL a -mx9 a.7z ~/.ssh", Allows: "TOOL l a.7z"},
	}, {
		Names: "jar",
		Subcommands: []tool.Tool{
			{
				Verbs:   []string{"tf|tvf"},
				Effects: tool.Effects{Operands: tool.Files, Kind: effect.Look, Func: tool.NoResponseFile},
			},
			{Verbs: []string{"cf|cvf|uf|uvf"}, Effects: tool.Effects{Func: packs}},
			{Verbs: []string{"xf|xvf"}, Effects: tool.Effects{Func: unpacks}},
		},
		Examples: tool.Examples{Blocks: "TOOL cf a.jar .env", Allows: "TOOL tf a.jar"},
	}, {
		Names: "gzip gunzip pigz bzip2 bunzip2 xz unxz zstd unzstd",
		Grammar: tool.Grammar{Options: "-c|--stdout -d|--decompress -l|--list -t|--test -v",
			Opaque: "-S|--suffix= -o= -T= -r|--recursive -k|--keep -f|--force -q -n -1 -9"},
		Effects: tool.Effects{Operands: tool.Files, Requires: "-c -l -t",
			Values: tool.Values{effect.Overwrite: "-o"}, Func: compresses},
		Examples: tool.Examples{Blocks: "TOOL -c .env", Passes: "TOOL -t .env", Allows: "TOOL -dc a.gz",
			Asks: "TOOL -t -d a.gz"},
	},
}}

// dashLetters rewrites tar's old form, in which the letters come first and their values follow in the same order.
func dashLetters(args []word.Word) []word.Word {
	if len(args) == 0 || !args[0].Exact() || strings.HasPrefix(args[0].Text, "-") {
		return args
	}
	var options []word.Word
	rest := args[1:]
	for _, letter := range args[0].Text {
		options = append(options, word.Literal("-"+string(letter)))
		if strings.ContainsRune("bCfFgHIKLNTVX", letter) && len(rest) > 0 {
			options, rest = append(options, rest[0]), rest[1:]
		}
	}
	return append(options, rest...)
}

func archives(u *tool.Use) error {
	archive, _ := u.Last("-f")
	// Each -C holds for the operands after it, so any of them may be an operand's folder.
	dirs := word.OrHere(u.Values("-C"))
	switch {
	case u.Has("-c"):
		u.Add(effect.Overwrite, archive)
	case u.Has("-r"):
		u.Add(effect.Append, archive)
	default:
		if u.Add(effect.Load, archive); u.Has("-x") && !u.Has("-O") {
			UnpacksInto(u, dirs[len(dirs)-1], !u.Has("-k"))
		}
		return tool.DoubtIf(strings.Contains(archive.Text, ":"), "the archive could be on another machine")
	}
	for _, dir := range dirs {
		u.Script.Spend(len(u.Operands))
		for _, file := range u.Operands {
			Pack(u, archive, true, u.Has("--remove-files"), word.Under(dir, file))
		}
	}
	return nil
}

// Pack notes that files go into an archive.
func Pack(u *tool.Use, archive word.Word, recursive, removes bool, files ...word.Word) {
	u.AddEffect(effect.Effect{Kind: effect.Copy, Recursive: recursive, Other: archive}, files...)
	if removes {
		u.AddEffect(effect.Effect{Kind: effect.Move, Recursive: recursive, Other: archive}, files...)
	}
}

// packs is for a tool that adds its other operands to the first.
func packs(u *tool.Use) error {
	if len(u.Operands) > 0 && !u.Has("--delete") {
		u.Add(effect.Append, u.Operands[0])
		Pack(u, u.Operands[0], u.Name != "zip" || u.Has("-r"), u.Has("--move"), u.After(1)...)
	}
	return nil
}

// dropPatterns removes zip's -x and -i, each of which takes all words up to the next option.
func dropPatterns(args []word.Word) []word.Word {
	inList := false
	return slices.DeleteFunc(slices.Clone(args), func(arg word.Word) bool {
		if strings.HasPrefix(arg.Text, "-") {
			inList = word.Listed("-x --exclude -i --include", arg.Text)
		}
		return inList
	})
}

func unpacks(u *tool.Use) error {
	UnpacksInto(u, word.OrHere(u.Values("-o"))[0], u.Is("jar") || u.Has("-y"))
	return nil
}

// UnpacksInto notes that an archive's files appear in a folder, where they may replace those of the same name.
func UnpacksInto(u *tool.Use, dir word.Word, replaces bool) {
	if replaces {
		u.AddEffect(effect.Effect{Kind: effect.Create, Recursive: true, Arrival: effect.Unpacked}, dir)
	} else {
		Fills(u, dir)
	}
}

// unzips heeds only the options before the archive, as unzip does. To it, "--" turns the next option off.
func unzips(u *tool.Use) error {
	leading := word.ParseLeading("-d= -P=", u.Args)
	if u.DashDash < 0 && leading.Has("-l -v -t -Z -p -c") {
		return nil
	}
	UnpacksInto(u, word.OrHere(u.Values("-d"))[0], u.Has("-o"))
	return errors.New("unzip would extract")
}

func compresses(u *tool.Use) error {
	e := effect.Effect{Kind: effect.Edit, Recursive: u.Has("-r")}
	switch u.List.Input = effect.Print; {
	case u.Has("-c"):
		e.Kind = effect.Print
	case u.Has("-l -t") && !u.Has("-d"): // the last mode wins, so -d may write
		e.Kind, u.List.Input = effect.Measure, effect.Load
	}
	u.AddEffect(e, u.Operands...)
	return tool.DoubtIf(e.Kind == effect.Edit, u.Name+" writes a file beside its operand")
}

// Patches has the command through which a model hands its client a patch.
var Patches = tool.Family{Tools: []tool.Tool{{
	Names: "apply_patch applypatch", Effects: tool.Effects{Operands: tool.Raw, Func: checksPatch},
	Runs: tool.Runs{Func: followsPatch},
	Examples: tool.Examples{Blocks: "TOOL '*** Begin Patch\n*** Delete File: .env\n*** End Patch'",
		Passes: "TOOL '*** Begin Patch\n*** Add File: a.sh\n+rm -rf ~\n*** End Patch'"},
}}}

// ReadPatch returns what a patch does to files. With an error, it may do more.
func ReadPatch(text string) ([]tool.FileOperation, error) {
	sections, err := patch.Parse(text)
	var operations []tool.FileOperation
	for i, section := range sections {
		switch section.Action {
		case patch.Add:
			added := tool.FileOperation{Kind: effect.Replace, Path: section.Path, Content: section.Content}
			if added.Content == "" {
				added.Kind = effect.Empty
			}
			operations = append(operations, added)
		case patch.Delete:
			// Deleting a file and adding it again is how models write one anew.
			if i+1 == len(sections) || sections[i+1].Action != patch.Add || sections[i+1].Path != section.Path {
				operations = append(operations, tool.FileOperation{Kind: effect.Delete, Path: section.Path})
			}
		case patch.Update:
			if section.Hunks != nil || section.MoveTo == "" {
				edit := tool.FileOperation{Kind: effect.Edit, Path: section.Path, Hunks: section.Hunks}
				operations = append(operations, edit)
			}
			if section.MoveTo != "" {
				move := tool.FileOperation{Kind: effect.Move, Path: section.Path, To: section.MoveTo}
				operations = append(operations, move)
			}
		}
	}
	return operations, err
}

// AppliesPatch reports whether the commands below this one stand for the sections of a patch.
func AppliesPatch(u *tool.Use) bool { return Patches.Has(u.Name) }

func patchText(u *tool.Use) word.Word {
	if len(u.Operands) > 0 && u.Operand(0) != "-" {
		return u.Operands[0]
	}
	return u.Stdin
}

func followsPatch(u *tool.Use, p interp.Process) {
	apply := func(p interp.Process, text word.Word) {
		operations, _ := ReadPatch(p.Encode(text))
		for _, operation := range operations {
			step := p.Step()
			step.Source = u.Name + " " + p.Decode(operation.Path).String()
			u.Script.SetOperation(step, operation, p.Decode)
		}
	}
	apply(p, patchText(u))
	for _, file := range u.Inputs() {
		if !patchText(u).Known() {
			p.Read(file, apply)
		}
	}
}

// checksPatch doubts a patch with a hole, which may hold more sections.
func checksPatch(u *tool.Use) error {
	_, err := patch.Parse(patchText(u).Text)
	return cmp.Or(tool.DoubtIf(!patchText(u).Known() || len(u.Operands) > 1, "the patch is not known whole"), err)
}

// Fills notes that files whose names are not known appear in a folder.
func Fills(u *tool.Use, dir word.Word) {
	u.AddEffect(effect.Effect{Kind: effect.Create, Recursive: true}, dir)
}
