package tool

import (
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

const (
	gnu        = getopt.Abbreviated
	gnuNumeric = getopt.Abbreviated | getopt.Numeric

	// Most of this family has the same two examples.
	onReadme = "TOOL README.md"
	onSecret = "TOOL .env"
)

// textFamily has the tools that print, count and list files.
var textFamily = family{tools: []Tool{
	{
		Names: "ls", Syntax: gnu, Takes: files, Effect: effect.Look, Prints: listsFolders, Queries: usual,
		Options: `-1 -a|--all -A|--almost-all -b|--escape -B|--ignore-backups -c -C -d|--directory -F --classify=? -f -g
			-G|--no-group -h|--human-readable -i|--inode -k -l -m -n|--numeric-uid-gid -N|--literal -o -p -q
			-Q|--quote-name -r|--reverse -R|--recursive -s|--size -S -t -u -U -v -x -X -Z -@ -e -O --color=? --sort=
			--time= --time-style= --full-time --group-directories-first -I=? --ignore= --hide= --block-size= --si
			--author --file-type --format= --width= --indicator-style= --quoting-style=`,
		Allows: "TOOL -la src", Asks: "TOOL ~", Blocks: "TOOL ~/Documents | xargs rm -rf",
		WritesNothing: true,
	},
	{
		Names: "cat", Options: "-A|--show-all -b -e -E -n|--number -s -t -T -u -v", Syntax: gnu, Queries: usual,
		Takes: files, Effect: effect.Print, Computes: concatenates, Prints: printsNull,
		Concatenates: true, Allows: onReadme, Blocks: onSecret,
		WritesNothing: true,
	},
	{
		Names: "head tail", Options: "-n|--lines= -c|--bytes= -q|--quiet -v -z -f --follow=? -F -r", Syntax: gnuNumeric,
		Takes: files, Effect: effect.Print, Prints: printsSomeLines, Allows: "TOOL -20 README.md", Blocks: onSecret,
		WritesNothing: true,
	},
	{
		Names: "wc", Options: "-l|--lines -w|--words -c|--bytes -m|--chars -L|--max-line-length",
		Opaque: "--files0-from=",
		Syntax: gnu, Takes: files, Effect: effect.Measure, Values: listOfNames, Prints: printsCount,
		Allows: onReadme, Passes: onSecret,
		WritesNothing: true,
	},
	{
		Names: "sort", Syntax: gnu, Takes: files, Effect: effect.Print, Prints: printsAllLines, Queries: usual,
		Options: `-b -c --check=? -C -d -f|--ignore-case -g -h|--human-numeric-sort -i -M -n|--numeric-sort -R
			-r|--reverse -s|--stable -u|--unique -V|--version-sort -z -m -k|--key= -t|--field-separator=
			-o|--output=`,
		Opaque: "--files0-from= -T|--temporary-directory= -S|--buffer-size= --parallel= --compress-program=",
		Values: []Value{{"-o", effect.Overwrite}, {"--files0-from", effect.Print}},
		Allows: onReadme, Asks: "TOOL -o a go.mod", Blocks: "TOOL -o ~/.zshrc go.mod",
	},
	{
		Names: "uniq", Options: "-c|--count -d|--repeated -D -i -u|--unique -z -f= -s= -w=", Syntax: gnu,
		Takes: files, Most: 2, Input: effect.Print, Does: printsOrWrites, Prints: printsAllLines,
		Allows: onReadme, Blocks: "TOOL names.txt ~/.zshrc",
	},
	{
		Names: "xxd", Options: "-l= -s= -c= -g= -p|-ps -b -u -i -a -e", Opaque: "-r -o= -n=", Syntax: getopt.SingleDash,
		Takes: files, Most: 2, Input: effect.Print, Does: printsOrWrites,
		Allows: onReadme, Blocks: "TOOL -r a ~/.zshrc",
	},
	{
		Names: "cut", Syntax: gnu, Dashed: "-d",
		Takes: files, Effect: effect.Print, Does: cutsFields, Prints: cutOutput,
		Options: "-b|--bytes= -c|--characters= -d|--delimiter= -f|--fields= -s -z --complement --output-delimiter=",
		Blocks:  "TOOL -d= -f2 .env", Passes: "TOOL -d= -f1 .env",
		WritesNothing: true,
	},
	{
		Names: "tr", Takes: text, Input: effect.Print, Prints: swapsSeparators,
		Allows: "TOOL a b < go.mod", Blocks: "TOOL a b < .env",
		WritesNothing: true,
	},
	{
		Names: "tee", Options: "-a|--append -i -p", Syntax: gnu, Takes: files, Input: effect.Print,
		Does: tees, Runs: storesInput, Computes: passesInput,
		Allows: "ls | TOOL /dev/null", Blocks: "ls | TOOL ~/.zshrc",
	},
	{Names: "tac", Syntax: gnu, Takes: files, Effect: effect.Print, Prints: printsAllLines, Allows: onReadme},
	{Names: "rev zcat bzcat xzcat zstdcat", Takes: files, Effect: effect.Print, Allows: onReadme, Blocks: onSecret},
	{Names: "most zless view hd sdiff colordiff pv lolcat pygmentize", Effect: effect.Print, Blocks: onSecret},
	{Names: "envsubst", Input: effect.Print, Blocks: "TOOL < .env"},
	{
		Names: "less more", Options: "-N -R -S -F -X", Takes: files, Effect: effect.Print, Does: pages,
		Allows: onReadme, Asks: "TOOL +!id README.md",
	},
	{
		Names: "bat batcat", Takes: files, Effect: effect.Print, Allows: onReadme, Blocks: onSecret,
		Options: "-p|--plain -n|--number -A -P --style= --color= -l|--language= -r|--line-range= --paging=",
	},
	{
		Names: "nl", Options: "-b= -n= -w= -s= -v= -i=", Syntax: gnu, Takes: files, Effect: effect.Print,
		Allows: onReadme,
	},
	{Names: "paste", Options: "-d|--delimiters= -s|--serial", Takes: files, Effect: effect.Print, Allows: onReadme},
	{
		Names: "join", Options: "-t= -1= -2= -j= -a=? -v= -e= -o= -i --header", Takes: files, Effect: effect.Print,
		Allows: "TOOL go.mod go.sum",
	},
	{
		Names: "comm", Options: "-1 -2 -3 -i --total", Takes: files, Effect: effect.Print,
		Allows: "TOOL -12 go.mod go.sum",
	},
	{
		Names: "column", Options: "-t|--table -s|--separator= -c= -o|--output-separator= -N= -x -e",
		Takes: files, Effect: effect.Print, Allows: onReadme,
	},
	{
		Names: "fold fmt", Options: "-w|--width= -s -b -u", Syntax: gnuNumeric, Takes: files, Effect: effect.Print,
		Allows: onReadme,
	},
	{
		Names: "expand unexpand", Options: "-t= -a", Syntax: gnuNumeric, Takes: files, Effect: effect.Print,
		Allows: onReadme,
	},
	{
		Names: "pr", Options: "-t -w= -l= -m -T", Syntax: getopt.Numeric, Takes: files, Effect: effect.Print,
		Allows: onReadme,
	},
	{
		Names: "shuf", Options: "-n= -i= -r -o|--output=", Syntax: gnu,
		Takes: files, Effect: effect.Print, Values: output,
		Allows: onReadme, Blocks: "TOOL -o ~/.zshrc go.mod",
	},
	{
		Names: "od", Options: "-A= -t= -N= -j= -w=? -a -b -c -d -o -x -v", Syntax: gnu,
		Takes: files, Effect: effect.Print,
		Allows: onReadme,
	},
	{Names: "hexdump", Options: "-C -c -b -d -x -v -n= -s= -e=", Takes: files, Effect: effect.Print, Allows: onReadme},
	{
		Names: "strings", Options: "-a -n= -t= -e=", Syntax: getopt.Numeric, Takes: files, Effect: effect.Print,
		Does: noResponseFile, Allows: onReadme, Asks: "TOOL @options",
	},
	{
		// The option -i is a flag to GNU and names the input to BSD, so the next word is read either way.
		Names: "base64 base32", Options: "-d|-D|--decode -w|--wrap=", Opaque: "-i --input= -o|--output=", Syntax: gnu,
		Takes: files, Effect: effect.Print, Most: 1,
		Values:   []Value{{"--input", effect.Print}, {"-o", effect.Overwrite}},
		Computes: decodes, Allows: onReadme, Blocks: "TOOL -i .env",
	},
	{
		Names: "iconv", Options: "-f= -t= -c -l -o|--output=", Takes: files, Effect: effect.Print, Values: output,
		Allows: onReadme, Blocks: "TOOL -o ~/.zshrc go.mod",
	},
	{
		Names: "numfmt", Options: "--to= --from= --field= --suffix= --format= --padding= --header=?", Takes: names,
		Allows: "TOOL --to=si 1000",
	},
	{
		Names:   "md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum md5 shasum",
		Options: "-b -t -q -a= --tag",
		Takes:   files, Effect: effect.Measure, Allows: onReadme, Passes: onSecret,
	},
	{
		Names: "file", Options: "-b|--brief -i -I --mime --mime-type --mime-encoding -L -h -k -z",
		Opaque: "-f|--files-from=",
		Takes:  files, Effect: effect.Measure, Values: []Value{{"-f", effect.Print}},
		Allows: onReadme, Blocks: "TOOL -f .env",
	},
	{Names: "cmp", Options: "-s|--silent -l -b -n=", Takes: files, Effect: effect.Load, Allows: "TOOL go.mod go.sum"},
	{
		Names: "diff", Syntax: gnu, Takes: files, Does: compares, Queries: usual,
		Options: `-u -c -U= -C= --unified=? --context=? -q|--brief -r|--recursive -N|--new-file -a -b -B -w -i -p -s
			-t -y|--side-by-side -W|--width= --suppress-common-lines --color=? -x|--exclude= -I= --strip-trailing-cr
			--label= --ignore-all-space --ignore-blank-lines --ignore-space-change --ignore-case
			--report-identical-files`,
		Opaque: "--from-file= --to-file= -X|--exclude-from=",
		Allows: "TOOL -ru src docs", Blocks: "TOOL --from-file=.env go.mod", Passes: "TOOL -q .env .env.production",
	},
	{
		Names: "tree", Takes: files, Effect: effect.Look, Values: output, Does: separatesValues, Opaque: "-o=",
		Options: `-a -d -f -F -i -h -s -p -u -g -D -C -n -t -r -J -L= -I= -P= --dirsfirst --noreport --prune --gitignore
			--du --filelimit= --charset=`,
		Allows: "TOOL -L 2", Blocks: "TOOL -o ~/.zshrc",
	},
	{
		Names: "stat", Options: "-c|--format= --printf= -f -L -t -x", Syntax: gnu, Takes: files, Effect: effect.Look,
		Allows:        onSecret,
		WritesNothing: true,
	},
	{
		Names: "du", Syntax: gnu, Takes: files, Effect: effect.Look, Values: listOfNames, Opaque: "--files0-from=",
		Options: `-a|--all -c|--total -h|--human-readable -s|--summarize -k -m -b -x -d|--max-depth= -t= --exclude=
			--apparent-size --inodes --time=?`,
		Allows: "TOOL -sh src", Blocks: "TOOL --files0-from=.env",
		WritesNothing: true,
	},
	{
		Names: "realpath readlink", Options: "-f -e -m -n -s --relative-to=", Syntax: gnu,
		Takes: files, Effect: effect.Look,
		Values: []Value{{"--relative-to", effect.Look}}, Computes: resolves, Blocks: "rm -rf $(TOOL -f ~)",
	},
	{
		Names: "nm readelf objdump", Takes: files, Effect: effect.Print, Does: noResponseFile,
		Options: "-a -C|--demangle -d -D -g -h -l -n -p -r -s -S -t -T -u -W --defined-only --no-show-raw-insn",
		Allows:  "TOOL -C build/app", Asks: "TOOL --plugin a.so build/app",
	},
	{
		Names: "eza exa", Takes: files, Effect: effect.Look, Allows: "TOOL -la src", Asks: "TOOL ~",
		Options: "-1 -a|--all -l|--long -h -d -D -R -T|--tree -L|--level= -I|--ignore-glob= " +
			"--git --git-ignore --icons=?",
	},
	{
		Names: "cloc tokei scc", Options: "--exclude-dir= --by-file --quiet", Takes: files, Effect: effect.Look,
		Allows: "TOOL",
	},
}}

var (
	output = []Value{{"-o", effect.Overwrite}}
	// Each line of the list comes back in an error message.
	listOfNames = []Value{{"--files0-from", effect.Print}}
)

// orHere returns the paths, or the working directory when there are none.
func orHere(paths []Word) []Word {
	if len(paths) == 0 {
		return []Word{here}
	}
	return paths
}

func listsFolders(u *Use) Output {
	themselves := u.Has("-d") || slices.ContainsFunc(u.Operands, Word.Wild)
	output := Output{Kind: Paths, Roots: orHere(u.Operands), Themselves: themselves}
	if u.Script.exact && themselves && u.hasOnly("-1 -t -r -S") && !slices.ContainsFunc(u.Operands, u.mayBeFolder) {
		output.Walk = &effect.Walk{}
	}
	return output
}

func (u *Use) mayBeFolder(w Word) bool {
	names, complete := u.Script.Places.Expand(u.Path(w))
	return !w.Known() || !complete || slices.ContainsFunc(names, u.Script.isDir)
}

func concatenates(u *Use, p sh.Process) (Word, bool) {
	if len(u.Args) == 0 {
		// Unknown input is better told by the cat that reads it.
		isPiped := u.Stdin.Text != "" && len(u.Redirects) == 0
		return u.Stdin, isPiped || u.Stdin.Only() == nil || len(u.Stdin.Producers()) > 0
	}
	contents := make([]Word, len(u.Args))
	for i, file := range u.Args {
		var ok bool
		if contents[i], ok = p.Content(file); !ok {
			return Word{}, false
		}
		p.Spend(len(contents[i].Text) / 64)
	}
	return word.Join("", contents...), true
}

func printsNull(u *Use) Output {
	return outputIf(len(u.Args) == 1 && u.Operand(0) == "/dev/null", Nothing)
}

func printsSomeLines(u *Use) Output {
	lines := outputIf(len(u.Operands) == 0 && !u.Has("-c"), InputLines)
	lines.Some = true
	return lines
}

func printsAllLines(u *Use) Output {
	return outputIf(len(u.Operands) == 0 && !u.Has("-c --files0-from -o"), InputLines)
}

func printsCount(u *Use) Output {
	if len(u.Operands) == 1 && u.Operands[0].Exact() && !strings.Contains(u.Operand(0), "\n") && u.hasOnly("-l -w -c") {
		return Output{AfterNumber: " "}
	}
	return outputIf(len(u.Operands) == 0 && len(u.Options) == 1 && u.Options[0].Understood, Count)
}

func swapsSeparators(u *Use) Output {
	const separators = `\n \0`
	if len(u.Args) == 2 && u.Args[0].Text == "-d" && u.readsNumbers() {
		return Output{Kind: Numbers}
	}
	isSwap := len(u.Args) == 2 && word.Listed(separators, u.Operand(0))
	return outputIf(isSwap && (u.Operand(1) == " " || word.Listed(separators, u.Operand(1))), InputLines)
}

// printsOrWrites is for a tool whose second operand is where it writes.
func printsOrWrites(u *Use) error {
	u.add(effect.Print, u.Operands[:min(1, len(u.Operands))]...)
	u.add(effect.Overwrite, u.After(1)...)
	return optionsFirst(u)
}

func cutsFields(u *Use) error {
	if u.Text("-d") == "=" && u.Text("-f") == "1" && !u.Has("--complement") {
		u.hideContent() // only the names of variables
	}
	return nil
}

func tees(u *Use) error {
	if u.Has("-a") {
		u.add(effect.Append, u.Operands...)
	} else {
		u.add(effect.Overwrite, u.Operands...)
	}
	return nil
}

func storesInput(u *Use, p sh.Process) {
	for _, file := range u.Operands {
		p.Write(file, u.Stdin, u.Has("-a"))
	}
}

func passesInput(u *Use, _ sh.Process) (Word, bool) { return u.Stdin, true }

func pages(u *Use) error { return doubtIf(u.hasOperand("+"), "a + operand is a command for the pager") }

func decodes(u *Use, p sh.Process) (Word, bool) {
	if u.Name == "base32" || !u.Has("-d") || !u.Stdin.Known() {
		return Word{}, false
	}
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(u.Stdin.Text))
	return p.Likely(p.Text(string(decoded))), err == nil && len(decoded) > 0
}

// compares also covers two folders without -r, of which it compares the files at the top.
func compares(u *Use) error {
	skips := func(name string, _ bool) bool { return matchesAny(u.Values("-x"), name) }
	read := effect.Effect{Kind: effect.Print, Recursive: true, Walk: &effect.Walk{FollowsLinks: true, Skips: skips}}
	u.addLike(read, slices.Concat(u.Operands, u.Values("--from-file --to-file"))...)
	if u.list.Input = effect.Print; u.Has("-q") {
		u.hideContent()
	}
	return nil
}

func matchesAny(patterns []Word, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern Word) bool {
		matched, _ := path.Match(pattern.Text, name)
		return matched
	})
}

// separatesValues doubts a cluster such as -Po, where tree takes the value from the next word and reads on.
func separatesValues(u *Use) error {
	return doubtIf(slices.ContainsFunc(u.Args, func(arg Word) bool {
		i := strings.IndexAny(arg.Text, "LIP")
		return i > 0 && arg.Text[0] == '-' && arg.Text[1] != '-' && strings.Trim(arg.Text[i+1:], "0123456789") != ""
	}), "tree reads an attached value as more options")
}

func resolves(u *Use, p sh.Process) (Word, bool) {
	name, ok := onlyOperand(u)
	return asLine(p.Likely(u.Path(word.Literal(name)))), ok && (u.Name == "realpath" || u.Has("-f -e -m"))
}
