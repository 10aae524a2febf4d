package tool

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/filter"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/lang/snippet"
	"example.com/hookkit/rules/internal/word"
)

const awks = "awk gawk mawk nawk"

// filterFamily has the tools that transform or edit text by a program.
var filterFamily = family{tools: []Tool{
	{
		Names: "sed gsed", Syntax: gnu, Opaque: "-f|--file= -l= --follow-symlinks", Queries: usual,
		Options: `-n|--quiet|--silent -E|-r|--regexp-extended -e|--expression= -s|--separate -u|--unbuffered
			-z|--null-data --posix --sandbox -i|-I|--in-place=?`,
		Takes: files, Effect: effect.Print, Program: true, ProgramOptions: "-e -f", InPlace: "-i", Values: patternFile,
		Does: runsSed, Allows: "TOOL -n 1,5p go.mod", Asks: "TOOL 'w a' go.mod", Blocks: "TOOL -i s/a/b/ .env",
		Passes: "TOOL 's/=.*//' .env",
	},
	{
		Names: awks, Options: "-F= -v=", Opaque: "-f|--file= -e|--source= -i|--include=", Dashed: "-F",
		Dangers: []Danger{{Rule: killByLookup, When: killsItsInput}},
		Takes:   files, Effect: effect.Print, Program: true, ProgramOptions: "-f -e",
		InPlace: "-i", Values: patternFile,
		Does: runsAwk, Runs: followsSystem, Prints: awkOutput, Queries: usual,
		Allows: "TOOL '{print $1}' go.mod", Asks: `TOOL '{print > "a"}' go.mod`, Blocks: "TOOL 1 .env",
	},
	{
		Names: "jq", Opaque: "-f|--from-file= --args --jsonargs -L=", Queries: usual,
		Options: `-r|--raw-output -j|--join-output -c|--compact-output -e|--exit-status -n|--null-input -s|--slurp
			-R|--raw-input -S|--sort-keys -C|--color-output -M|--monochrome-output -a|--ascii-output --raw-output0
			--unbuffered --tab --indent= --arg== --argjson== --slurpfile== --rawfile== --stream --seq`,
		Takes: files, Effect: effect.Print, Program: true, ProgramOptions: "-f", Does: runsJq,
		Values: []Value{{"-f --slurpfile --rawfile", effect.Print}},
		Allows: "TOOL .name go.mod", Asks: "TOOL -n env", Blocks: "TOOL -n --rawfile a .env '$a'",
		WritesNothing: true,
	},
	{
		// Either of its first operands may be the expression, so each counts as one and as a file.
		Names: "yq", Opaque: "-i|--inplace",
		Takes: files, Effect: effect.Print, InPlace: "-i", Does: runsYq, Queries: usual,
		Options: `-r|--unwrapScalar -e|--exit-status -n|--null-input -P|--prettyPrint -C|--colors -M|--no-colors
			-N|--no-doc -o|--output-format= -p|--input-format= -I|--indent= -y -c`,
		Allows: "TOOL .name go.mod", Asks: "TOOL 'load(\"a\")'", Blocks: "TOOL . .env",
	},
	{
		Names: "sd", Opaque: "-f= -n= -F -s", Inert: "-p|--preview",
		Effect: effect.Edit, Program: true, Input: effect.Print,
		Blocks: "TOOL a b .env", Passes: "TOOL -p a b .env",
	},
	{
		Names: "patch", Opaque: "-p= -i|--input= -d|--directory= -o|--output= -R -N -s -f -b",
		Inert: "--dry-run", Syntax: gnu,
		Effect: effect.Edit, Values: output, Does: patches, Blocks: "TOOL .env fix.diff", Passes: "TOOL -p1 < fix.diff",
	},
	{
		Names: "dos2unix unix2dos vi vim nvim nano ed ex emacs", Opaque: "-c= -u= -s", Effect: effect.Edit,
		Queries: "--version", Blocks: onSecret, Passes: onReadme,
	},
}}

// program returns the text of a filter's program, with a 1 for each number that is not known.
func (u *Use) program(parts []Word) (string, error) {
	code := word.Join("\n", parts...)
	if !onlyNumbersUnknown(code) || code.Wild() && u.Name != "jq" {
		return "", errors.New("the program of " + u.Name + " is unknown")
	}
	return strings.ReplaceAll(code.Text, word.HoleMark, "1"), nil
}

// leadingProgram returns the operand that is the program, if there is one.
func (u *Use) leadingProgram() []Word {
	end := len(u.Operands) - len(u.paths())
	return u.Operands[max(0, end-1):end]
}

func runsSed(u *Use) error {
	parts, misplaced := u.leadingProgram(), error(nil)
	if u.Has("-e") {
		// To BSD sed, an operand before -e is the program.
		parts, misplaced = u.Values("-e"), optionsFirst(u)
		if len(u.Args) > 2 && u.Args[0].Text == "-i" && u.Args[1].Text == "" { // there, this is no operand
			misplaced = endsWith(u, u.paths())
		}
	}
	script, err := u.program(parts)
	if strings.Contains(script, "s/=.*/") && !strings.ContainsAny(script, `&\`) {
		u.hideContent() // only the names of variables
	}
	return cmp.Or(misplaced, err, filter.CheckSed(script), u.addBackups())
}

// addBackups notes the copies that -i keeps under a suffix.
func (u *Use) addBackups() error {
	suffix, ok := u.Last("-i")
	if !ok {
		return nil
	}
	for _, file := range u.paths() {
		u.add(effect.Create, word.Join("", file, suffix))
	}
	return doubtIf(strings.ContainsAny(suffix.Text, "*/ "+word.HoleMark), "the suffix of -i may lead to another folder")
}

// substitutes understands the Perl that stands in for sed -i.
func substitutes(u *Use) error {
	code, err := u.program(u.Values("-e"))
	editsFiles := u.Has("-e") && u.Has("-p") && len(u.paths()) > 0
	return cmp.Or(loopsOverLines(u), u.addBackups(), doubtIf(!editsFiles, "perl runs a program"), err,
		filter.CheckPerl(code))
}

func runsAwk(u *Use) error {
	code, err := u.program(u.leadingProgram())
	if u.Text("-F") == "=" && strings.Contains(strings.Join(strings.Fields(code), ""), "{print$1}") {
		u.hideContent()
	}
	return cmp.Or(err, filter.CheckAwk(code))
}

// followsSystem reads awk's system(), which is spelled as in Perl.
func followsSystem(u *Use, p sh.Process) {
	for _, code := range slices.Concat(u.leadingProgram(), u.Values("-e")) {
		if strings.Contains(code.Text, "system(") {
			u.runCode(p, snippet.Perl, code)
		}
	}
}

func runsJq(u *Use) error {
	query, err := u.program(u.leadingProgram())
	return cmp.Or(err, filter.CheckJq(query))
}

func runsYq(u *Use) error {
	isProgramFile := slices.ContainsFunc(u.Operands, func(w Word) bool { return strings.HasSuffix(w.Text, ".yq") })
	query := word.Join(" ", u.Operands...).Text
	if u.Has("-i") && len(u.Operands) > 1 {
		u.list.Files = u.list.Files[min(1, len(u.list.Files)):] // the expression is not edited
	}
	doubt := doubtIf(isProgramFile, "yq takes its program from a .yq file")
	return cmp.Or(doubt, filter.CheckJq(query), filter.CheckYq(query))
}

func patches(u *Use) error {
	if dir, ok := u.Last("-d"); ok {
		u.fills(dir)
	} else if len(u.Operands) == 0 {
		u.fills(here)
	}
	return nil
}

// fills notes that files whose names are not known appear in a folder.
func (u *Use) fills(dir Word) { u.addLike(effect.Effect{Kind: effect.Create, Recursive: true}, dir) }
