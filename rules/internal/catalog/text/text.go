// Package text describes the programs that print, list and search files.
package text

import (
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Printers has the tools that print, count and list files.
var Printers = tool.Family{Tools: []tool.Tool{
	{
		Names: "ls", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: getopt.GNU, Help: tool.Usual,
			Options: `-1 -a|--all -A|--almost-all -b|--escape -B|--ignore-backups -c -C -d|--directory -F
				--classify=? -f -g -G|--no-group -h|--human-readable -i|--inode -k -l -m -n|--numeric-uid-gid
				-N|--literal -o -p -q -Q|--quote-name -r|--reverse -R|--recursive -s|--size -S -t -u -U -v -x
				-X -Z -@ -e -O --color=? --sort= --time= --time-style= --full-time --group-directories-first
				-I=? --ignore= --hide= --block-size= --si --author --file-type --format= --width=
				--indicator-style= --quoting-style=`},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Look},
		Prints:   tool.Prints{Shape: listsFolders},
		Examples: tool.Examples{Blocks: "TOOL ~/Documents | xargs rm -rf", Allows: "TOOL -la src", Asks: "TOOL ~"},
	}, {
		Names: "cat", Traits: tool.WritesNothing | tool.Concatenates,
		Grammar: tool.Grammar{Syntax: getopt.GNU, Help: tool.Usual,
			Options: "-A|--show-all -b -e -E -n|--number -s -t -T -u -v"},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print},
		Prints:  tool.Prints{Text: concatenates, Shape: printsNull, Filter: keepsLines},
	}, {
		Names: "head tail", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: getopt.GNU | getopt.Numeric,
			Options: "-n|--lines= -c|--bytes= -q|--quiet -v -z -f --follow=? -F -r"},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Print},
		Prints:   tool.Prints{Shape: printsSomeLines, Filter: filtersEnds},
		Examples: tool.Examples{Allows: "TOOL -20 README.md"},
	}, {
		Names: "wc", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: getopt.GNU,
			Options: "-l|--lines -w|--words -c|--bytes -m|--chars -L|--max-line-length",
			Opaque:  "--files0-from="},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Measure,
			Values: tool.Values{effect.Print: "--files0-from"}},
		Prints: tool.Prints{Shape: printsCount}, Examples: tool.Examples{Passes: "TOOL .env"},
	}, {
		Names: "sort",
		Grammar: tool.Grammar{Syntax: getopt.GNU, Help: tool.Usual,
			Options: `-b -c --check=? -C -d -f|--ignore-case -g -h|--human-numeric-sort -i -M
				-n|--numeric-sort -R -r|--reverse -s|--stable -u|--unique -V|--version-sort -z -m -k|--key=
				-t|--field-separator= -o|--output=`,
			Opaque: "--files0-from= -T|--temporary-directory= -S|--buffer-size= --parallel= --compress-program="},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print,
			Values: tool.Values{effect.Overwrite: "-o", effect.Print: "--files0-from"}},
		Prints:   tool.Prints{Shape: printsAllLines},
		Examples: tool.Examples{Blocks: "TOOL -o ~/.zshrc go.mod", Asks: "TOOL -o a go.mod"},
	}, {
		Names: "uniq",
		Grammar: tool.Grammar{Syntax: getopt.GNU,
			Options: "-c|--count -d|--repeated -D -i -u|--unique -z -f= -s= -w="},
		Effects:  tool.Effects{Operands: tool.Files, Input: effect.Print, Max: 2, Func: PrintsOrWrites},
		Prints:   tool.Prints{Shape: printsAllLines, Filter: keepsLines},
		Examples: tool.Examples{Blocks: "TOOL names.txt ~/.zshrc", Allows: "TOOL README.md"},
	}, {
		Names: "xxd",
		Grammar: tool.Grammar{Syntax: getopt.SingleDash, Options: "-l= -s= -c= -g= -p|-ps -b -u -i -a -e",
			Opaque: "-r -o= -n="},
		Effects:  tool.Effects{Operands: tool.Files, Input: effect.Print, Max: 2, Func: PrintsOrWrites},
		Examples: tool.Examples{Blocks: "TOOL -r a ~/.zshrc", Allows: "TOOL README.md"},
	}, {
		Names: "cut", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: getopt.GNU, Dashed: "-d",
			Options: `-b|--bytes= -c|--characters= -d|--delimiter= -f|--fields= -s -z --complement
				--output-delimiter=`},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Print},
		Prints:   tool.Prints{Shape: cutOutput, Filter: filtersFields},
		Examples: tool.Examples{Blocks: "TOOL -d= -f2 .env", Passes: "TOOL -d= -f1 .env"},
	}, {
		Names: "tr", Traits: tool.WritesNothing,
		Effects:  tool.Effects{Operands: tool.Text, Input: effect.Print},
		Prints:   tool.Prints{Shape: swapsSeparators},
		Examples: tool.Examples{Blocks: "TOOL a b < .env", Allows: "TOOL a b < go.mod"},
	}, {
		Names: "tee", Grammar: tool.Grammar{Syntax: getopt.GNU, Options: "-a|--append -i -p"},
		Effects:  tool.Effects{Operands: tool.Files, Input: effect.Print, Func: tees},
		Runs:     tool.Runs{Func: storesInput},
		Prints:   tool.Prints{Text: tool.PassesInput, Filter: keepsLines},
		Examples: tool.Examples{Blocks: "ls | TOOL ~/.zshrc", Allows: "ls | TOOL /dev/null"},
	}, {
		Names: "tac", Grammar: tool.Grammar{Syntax: getopt.GNU},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print},
		Prints:  tool.Prints{Shape: printsAllLines},
	},
	{Names: "rev zcat bzcat xzcat zstdcat", Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print}},
	{Names: "most zless view hd sdiff colordiff pv lolcat pygmentize", Effects: tool.Effects{Kind: effect.Print}},
	{Names: "envsubst", Effects: tool.Effects{Input: effect.Print}, Examples: tool.Examples{Blocks: "TOOL < .env"}},
	{
		Names: "less more", Grammar: tool.Grammar{Options: "-N -R -S -F -X", Opaque: "-o|-O|--log-file|--LOG-FILE="},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print, Func: pages,
			Values: tool.Values{effect.Overwrite: "-o"}},
		Examples: tool.Examples{Asks: "TOOL +!id README.md"},
	}, {
		Names: "bat batcat",
		Grammar: tool.Grammar{Options: `-p|--plain -n|--number -A -P --style= --color= -l|--language=
			-r|--line-range= --paging=`},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print},
	}, {
		Names: "nl", Grammar: tool.Grammar{Syntax: getopt.GNU, Options: "-b= -n= -w= -s= -v= -i="},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print},
	}, {
		Names: "paste", Grammar: tool.Grammar{Options: "-d|--delimiters= -s|--serial"},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print},
	}, {
		Names: "join", Grammar: tool.Grammar{Options: "-t= -1= -2= -j= -a=? -v= -e= -o= -i --header"},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Print},
		Examples: tool.Examples{Allows: "TOOL go.mod go.sum"},
	}, {
		Names: "comm", Grammar: tool.Grammar{Options: "-1 -2 -3 -i --total"},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Print},
		Examples: tool.Examples{Allows: "TOOL -12 go.mod go.sum"},
	}, {
		Names:   "column",
		Grammar: tool.Grammar{Options: "-t|--table -s|--separator= -c= -o|--output-separator= -N= -x -e"},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print},
	}, {
		Names:   "fold fmt",
		Grammar: tool.Grammar{Syntax: getopt.GNU | getopt.Numeric, Options: "-w|--width= -s -b -u"},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print},
	}, {
		Names:   "expand unexpand",
		Grammar: tool.Grammar{Syntax: getopt.GNU | getopt.Numeric, Options: "-t= -a"},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print},
	}, {
		Names: "pr", Grammar: tool.Grammar{Syntax: getopt.Numeric, Options: "-t -w= -l= -m -T"},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print},
	}, {
		Names: "shuf", Grammar: tool.Grammar{Syntax: getopt.GNU, Options: "-n= -i= -r -o|--output="},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Print, Values: tool.Values{effect.Overwrite: "-o"}},
		Examples: tool.Examples{Blocks: "TOOL -o ~/.zshrc go.mod"},
	}, {
		Names:   "od",
		Grammar: tool.Grammar{Syntax: getopt.GNU, Options: "-A= -t= -N= -j= -w=? -a -b -c -d -o -x -v"},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print},
	}, {
		Names: "hexdump", Grammar: tool.Grammar{Options: "-C -c -b -d -x -v -n= -s= -e="},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print},
	}, {
		Names: "strings", Grammar: tool.Grammar{Syntax: getopt.Numeric, Options: "-a -n= -t= -e="},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Print, Func: tool.NoResponseFile},
		Examples: tool.Examples{Asks: "TOOL @options"},
	}, {
		// The option -i is a flag to GNU and names the input to BSD, so the next word is read either way.
		Names: "base64 base32",
		Grammar: tool.Grammar{Syntax: getopt.GNU, Options: "-d|-D|--decode -w|--wrap=",
			Opaque: "-i --input= -o|--output="},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print, Max: 1,
			Values: tool.Values{effect.Print: "--input", effect.Overwrite: "-o"}},
		Prints: tool.Prints{Text: decodes}, Examples: tool.Examples{Blocks: "TOOL -i .env"},
	}, {
		Names: "iconv", Grammar: tool.Grammar{Options: "-f= -t= -c -l -o|--output="},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Print, Values: tool.Values{effect.Overwrite: "-o"}},
		Examples: tool.Examples{Blocks: "TOOL -o ~/.zshrc go.mod"},
	}, {
		Names:   "numfmt",
		Grammar: tool.Grammar{Options: "--to= --from= --field= --suffix= --format= --padding= --header=?"},
		Effects: tool.Effects{Operands: tool.Names}, Examples: tool.Examples{Allows: "TOOL --to=si 1000"},
	}, {
		Names:    "md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum md5 shasum",
		Grammar:  tool.Grammar{Options: "-b -t -q -a= --tag"},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Measure},
		Examples: tool.Examples{Passes: "TOOL .env"},
	}, {
		Names: "file",
		Grammar: tool.Grammar{Options: "-b|--brief -i -I --mime --mime-type --mime-encoding -L -h -k -z",
			Opaque: "-f|--files-from="},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Measure, Values: tool.Values{effect.Print: "-f"}},
		Examples: tool.Examples{Blocks: "TOOL -f .env"},
	}, {
		Names: "cmp", Grammar: tool.Grammar{Options: "-s|--silent -l -b -n="},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Load},
		Examples: tool.Examples{Allows: "TOOL go.mod go.sum"},
	}, {
		Names: "diff",
		Grammar: tool.Grammar{Syntax: getopt.GNU, Help: tool.Usual,
			Options: `-u -c -U= -C= --unified=? --context=? -q|--brief -r|--recursive -N|--new-file -a -b
				-B -w -i -p -s -t -y|--side-by-side -W|--width= --suppress-common-lines --color=?
				-x|--exclude= -I= --strip-trailing-cr --label= --ignore-all-space --ignore-blank-lines
				--ignore-space-change --ignore-case --report-identical-files`,
			Opaque: "--from-file= --to-file= -X|--exclude-from="},
		Effects: tool.Effects{Operands: tool.Files, Func: compares},
		Examples: tool.Examples{Blocks: "TOOL --from-file=.env go.mod",
			Passes: "TOOL -q .env .env.production", Allows: "TOOL -ru src docs"},
	}, {
		Names: "tree",
		Grammar: tool.Grammar{Options: `-a -d -f -F -i -h -s -p -u -g -D -C -n -t -r -J -L= -I= -P=
			--dirsfirst --noreport --prune --gitignore --du --filelimit= --charset=`,
			Opaque: "-o="},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Look,
			Values: tool.Values{effect.Overwrite: "-o"}, Func: separatesValues},
		Examples: tool.Examples{Blocks: "TOOL -o ~/.zshrc", Allows: "TOOL -L 2"},
	}, {
		Names: "stat", Traits: tool.WritesNothing,
		Grammar:  tool.Grammar{Syntax: getopt.GNU, Options: "-c|--format= --printf= -f -L -t -x"},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Look},
		Examples: tool.Examples{Allows: "TOOL .env"},
	}, {
		Names: "du", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: getopt.GNU,
			Options: `-a|--all -c|--total -h|--human-readable -s|--summarize -k -m -b -x -d|--max-depth=
				-t= --exclude= --apparent-size --inodes --time=?`,
			Opaque: "--files0-from="},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Look,
			Values: tool.Values{effect.Print: "--files0-from"}},
		Examples: tool.Examples{Blocks: "TOOL --files0-from=.env", Allows: "TOOL -sh src"},
	}, {
		Names:   "realpath readlink",
		Grammar: tool.Grammar{Syntax: getopt.GNU, Options: "-f -e -m -n -s --relative-to="},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Look,
			Values: tool.Values{effect.Look: "--relative-to"}},
		Prints: tool.Prints{Text: resolves}, Examples: tool.Examples{Blocks: "rm -rf $(TOOL -f ~)"},
	}, {
		Names: "nm readelf objdump",
		Grammar: tool.Grammar{Options: `-a -C|--demangle -d -D -g -h -l -n -p -r -s -S -t -T -u -W
			--defined-only --no-show-raw-insn`},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Print, Func: tool.NoResponseFile},
		Examples: tool.Examples{Allows: "TOOL -C build/app", Asks: "TOOL --plugin a.so build/app"},
	}, {
		Names: "eza exa",
		Grammar: tool.Grammar{Options: `-1 -a|--all -l|--long -h -d -D -R -T|--tree -L|--level=
			-I|--ignore-glob= --git --git-ignore --icons=?`},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Look},
		Examples: tool.Examples{Allows: "TOOL -la src", Asks: "TOOL ~"},
	}, {
		Names: "cloc tokei scc", Grammar: tool.Grammar{Options: "--exclude-dir= --by-file --quiet"},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Look},
		Examples: tool.Examples{Allows: "TOOL"},
	},
}}

func listsFolders(u *tool.Use) tool.Output {
	mayBeFolder := func(w word.Word) bool {
		names, complete := u.Script.Places.Expand(u.Path(w))
		return !w.Known() || !complete || slices.ContainsFunc(names, u.Script.IsDir)
	}
	themselves := u.Has("-d") || slices.ContainsFunc(u.Operands, word.Word.Wild)
	output := tool.Output{Kind: tool.Paths, Roots: word.OrHere(u.Operands), Themselves: themselves}
	if u.Script.Exact && themselves && u.HasOnly("-1 -t -r -S") && !slices.ContainsFunc(u.Operands, mayBeFolder) {
		output.Walk = &effect.Walk{}
	}
	return output
}

func concatenates(u *tool.Use, p interp.Process) (word.Word, bool) {
	if len(u.Args) == 0 {
		// Unknown input is better told by the cat that reads it.
		isPiped := u.Stdin.Text != "" && len(u.Redirects) == 0
		return u.Stdin, isPiped || u.Stdin.Only() == nil || len(u.Stdin.Producers()) > 0
	}
	contents := make([]word.Word, len(u.Args))
	for i, file := range u.Args {
		var ok bool
		if contents[i], ok = p.Content(file); !ok {
			return word.Word{}, false
		}
		p.Spend(len(contents[i].Text) / 64)
	}
	return word.Join("", contents...), true
}

func printsNull(u *tool.Use) tool.Output {
	return tool.OutputIf(len(u.Args) == 1 && u.Operand(0) == "/dev/null", tool.Nothing)
}

func printsSomeLines(u *tool.Use) tool.Output {
	lines := tool.OutputIf(len(u.Operands) == 0 && !u.Has("-c"), tool.InputLines)
	lines.Some = true
	return lines
}

func printsAllLines(u *tool.Use) tool.Output {
	return tool.OutputIf(len(u.Operands) == 0 && !u.Has("-c --files0-from -o"), tool.InputLines)
}

func printsCount(u *tool.Use) tool.Output {
	if len(u.Operands) == 1 && u.Operands[0].Exact() && !strings.Contains(u.Operand(0), "\n") && u.HasOnly("-l -w -c") {
		return tool.Output{AfterNumber: " "}
	}
	return tool.OutputIf(len(u.Operands) == 0 && len(u.Options) == 1 && u.Options[0].Understood, tool.Count)
}

func swapsSeparators(u *tool.Use) tool.Output {
	const separators = `\n \0`
	if len(u.Args) == 2 && u.Args[0].Text == "-d" && u.ReadsNumbers() {
		return tool.Output{Kind: tool.Numbers}
	}
	isSwap := len(u.Args) == 2 && word.Listed(separators, u.Operand(0))
	return tool.OutputIf(isSwap && (u.Operand(1) == " " || word.Listed(separators, u.Operand(1))), tool.InputLines)
}

// PrintsOrWrites is for a tool whose second operand is where it writes.
func PrintsOrWrites(u *tool.Use) error {
	u.Add(effect.Print, u.Operands[:min(1, len(u.Operands))]...)
	u.Add(effect.Overwrite, u.After(1)...)
	return tool.OptionsFirst(u)
}

func tees(u *tool.Use) error {
	if u.Has("-a") {
		u.Add(effect.Append, u.Operands...)
	} else {
		u.Add(effect.Overwrite, u.Operands...)
	}
	return nil
}

func storesInput(u *tool.Use, p interp.Process) {
	for _, file := range u.Operands {
		p.Write(file, u.Stdin, u.Has("-a"))
	}
}

func pages(u *tool.Use) error {
	return tool.DoubtIf(u.HasOperand("+"), "a + operand is a command for the pager")
}

func decodes(u *tool.Use, p interp.Process) (word.Word, bool) {
	if u.Name == "base32" || !u.Has("-d") || !u.Stdin.Known() {
		return word.Word{}, false
	}
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(u.Stdin.Text))
	return p.Likely(p.Text(string(decoded))), err == nil && len(decoded) > 0
}

// compares also covers two folders without -r, of which it compares the files at the top.
func compares(u *tool.Use) error {
	skips := func(name string, _ bool) bool { return matchesAny(u.Values("-x"), name) }
	read := effect.Effect{Kind: effect.Print, Recursive: true, Walk: &effect.Walk{FollowsLinks: true, Skips: skips}}
	if u.Has("-q") {
		read.Kind = effect.Load
	}
	u.List.Input = read.Kind
	u.AddEffect(read, slices.Concat(u.Operands, u.Values("--from-file --to-file"))...)
	return nil
}

func matchesAny(patterns []word.Word, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern word.Word) bool {
		matched, _ := path.Match(pattern.Text, name)
		return matched
	})
}

// separatesValues doubts a cluster such as -Po, where tree takes the value from the next word and reads on.
func separatesValues(u *tool.Use) error {
	return tool.DoubtIf(slices.ContainsFunc(u.Args, func(arg word.Word) bool {
		i := strings.IndexAny(arg.Text, "LIP")
		return i > 0 && arg.Text[0] == '-' && arg.Text[1] != '-' && !word.IsDigits(arg.Text[i+1:], "")
	}), "tree reads an attached value as more options")
}

func resolves(u *tool.Use, p interp.Process) (word.Word, bool) {
	name, ok := tool.OnlyOperand(u)
	return word.Line(p.Likely(u.Path(word.Literal(name)))), ok && (u.Name == "realpath" || u.Has("-f -e -m"))
}

// FirstField describes the first column of its input, as a delimiter splits it.
func FirstField(u *tool.Use, delimiter string) tool.Output {
	_, input := u.Script.Producer(u.Stdin.TrimRight("\n").Only())
	return tool.OutputIf(delimiter != "" && input.AfterNumber == delimiter && len(u.Paths()) == 0, tool.Numbers)
}

func cutOutput(u *tool.Use) tool.Output {
	if len(u.Options) != 2 || u.Text("-f") != "1" {
		return tool.Output{}
	}
	return FirstField(u, u.Text("-d"))
}
