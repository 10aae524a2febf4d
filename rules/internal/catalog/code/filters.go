package code

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/catalog/files"
	"example.com/hookkit/rules/internal/catalog/text"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/filter"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/lang/snippet"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// SelectsNoValue reports whether a jq query asks a document of secrets only for names, sizes or dates.
func SelectsNoValue(query string) bool {
	names := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return r < 'a' || r > 'z' })
	const harmless = "keys unsorted key length name names type metadata labels namespace expiration expireson version"
	return len(names) > 0 && word.Listed(harmless, names[len(names)-1]) && !strings.Contains(query, ",")
}

// Awks are the names of awk.
const Awks = "awk gawk mawk nawk"

// Filters has the tools that transform or edit text by a program.
var Filters = tool.Family{Tools: []tool.Tool{
	{
		Names: "sed gsed", Traits: tool.Interprets,
		Grammar: tool.Grammar{Syntax: getopt.GNU, Help: tool.Usual,
			Options: `-n|--quiet|--silent -E|-r|--regexp-extended -e|--expression= -s|--separate
				-u|--unbuffered -z|--null-data --posix --sandbox -i|-I|--in-place=?`,
			Opaque: "-f|--file= -l= --follow-symlinks"},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print, Pattern: true,
			PatternOptions: "-e -f", InPlace: "-i", Values: tool.Values{effect.Print: "-f"}, Func: runsSed},
		Prints: tool.Prints{Filter: filtersBySed},
		Examples: tool.Examples{Blocks: "TOOL -i s/a/b/ .env", Passes: "TOOL 's/=.*//' .env",
			Allows: "TOOL -n 1,5p go.mod", Asks: "TOOL 'w a' go.mod"},
	}, {
		Names: Awks, Traits: tool.Interprets,
		Grammar: tool.Grammar{Dashed: "-F", Help: tool.Usual, Options: "-F= -v=",
			Opaque: "-f|--file= -e|--source= -i|--include="},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print, Pattern: true,
			PatternOptions: "-f -e", InPlace: "-i", Values: tool.Values{effect.Print: "-f"}, Func: runsAwk},
		Runs:    tool.Runs{Func: followsSystem},
		Prints:  tool.Prints{Shape: awkOutput, Filter: filtersByAwk, Seeks: text.SeeksPatterns},
		Dangers: []tool.Danger{{Rule: "process.kill-by-lookup", When: killsItsInput}},
		Examples: tool.Examples{Blocks: "TOOL 1 .env", Allows: "TOOL '{print $1}' go.mod",
			Asks: `TOOL '{print > "a"}' go.mod`},
	}, {
		Names: "jq", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Help: tool.Usual,
			Options: `-r|--raw-output -j|--join-output -c|--compact-output -e|--exit-status
				-n|--null-input -s|--slurp -R|--raw-input -S|--sort-keys -C|--color-output
				-M|--monochrome-output -a|--ascii-output --raw-output0 --unbuffered --tab --indent= --arg==
				--argjson== --slurpfile== --rawfile== --stream --seq`,
			Opaque: "-f|--from-file= --args --jsonargs -L="},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print, Pattern: true,
			PatternOptions: "-f", Values: tool.Values{effect.Print: "-f --slurpfile --rawfile"},
			Func: runsJq},
		Prints: tool.Prints{Filter: filtersByQuery},
		Examples: tool.Examples{Blocks: "TOOL -n --rawfile a .env '$a'", Allows: "TOOL .name go.mod",
			Asks: "TOOL -n env"},
	}, {
		// Either of its first operands may be the expression, so each counts as one and as a file.
		Names: "yq",
		Grammar: tool.Grammar{Help: tool.Usual,
			Options: `-r|--unwrapScalar -e|--exit-status -n|--null-input -P|--prettyPrint -C|--colors
				-M|--no-colors -N|--no-doc -o|--output-format= -p|--input-format= -I|--indent= -y -c`,
			Opaque: "-i|--inplace"},
		Effects:  tool.Effects{Operands: tool.Files, Kind: effect.Print, InPlace: "-i", Func: runsYq},
		Prints:   tool.Prints{Filter: filtersByQuery},
		Examples: tool.Examples{Blocks: "TOOL . .env", Allows: "TOOL .name go.mod", Asks: "TOOL 'load(\"a\")'"},
	}, {
		Names: "sd", Grammar: tool.Grammar{Inert: "-p|--preview", Opaque: "-f= -n= -F -s"},
		Effects:  tool.Effects{Kind: effect.Edit, Input: effect.Print, Pattern: true},
		Examples: tool.Examples{Blocks: "TOOL a b .env", Passes: "TOOL -p a b .env"},
	}, {
		Names: "patch",
		Grammar: tool.Grammar{Syntax: getopt.GNU, Inert: "--dry-run",
			Opaque: "-p= -i|--input= -d|--directory= -o|--output= -R -N -s -f -b"},
		Effects:  tool.Effects{Kind: effect.Edit, Values: tool.Values{effect.Overwrite: "-o"}, Func: patches},
		Examples: tool.Examples{Blocks: "TOOL .env fix.diff", Passes: "TOOL -p1 < fix.diff"},
	}, {
		Names: "dos2unix unix2dos vi vim nvim nano ed ex emacs", Traits: tool.Interprets,
		Grammar:  tool.Grammar{Help: "--version", Opaque: "-c= -u= -s"},
		Effects:  tool.Effects{Kind: effect.Edit},
		Examples: tool.Examples{Blocks: "TOOL .env", Passes: "TOOL README.md"},
	},
}}

// programText returns the text of a filter's program, with a 1 for each number that is not known.
func programText(u *tool.Use, parts []word.Word) (string, error) {
	code := word.Join("\n", parts...)
	if !word.LacksOnlyNumbers(code) || code.Wild() && u.Name != "jq" {
		return "", errors.New("the program of " + u.Name + " is unknown")
	}
	return strings.ReplaceAll(code.Text, word.HoleMark, "1"), nil
}

func runsSed(u *tool.Use) error {
	parts, misplaced := u.LeadingProgram(), error(nil)
	if u.Has("-e") {
		// To BSD sed, an operand before -e is the program.
		parts, misplaced = u.Values("-e"), tool.OptionsFirst(u)
		if len(u.Args) > 2 && u.Args[0].Text == "-i" && u.Args[1].Text == "" { // there, this is no operand
			misplaced = tool.EndsWith(u, u.Paths())
		}
	}
	script, err := programText(u, parts)
	return cmp.Or(misplaced, err, addOpened(u, filter.CheckSed(script)), addBackups(u))
}

// addOpened notes the files that a filter's check has found in its program.
func addOpened(u *tool.Use, doubt error) error {
	if opened, ok := errors.AsType[*filter.OpenError](doubt); ok {
		for _, file := range opened.Files {
			u.Add(file.Kind, word.Literal(file.Name))
		}
	}
	return doubt
}

// addBackups notes the copies that -i keeps under a suffix.
func addBackups(u *tool.Use) error {
	suffix, ok := u.Last("-i")
	if !ok {
		return nil
	}
	for _, file := range u.Paths() {
		u.Add(effect.Create, word.Join("", file, suffix))
	}
	return tool.DoubtIf(strings.ContainsAny(suffix.Text, "*/ "+word.HoleMark), "the suffix of -i may lead to another folder")
}

// substitutes understands the Perl that stands in for sed -i.
func substitutes(u *tool.Use) error {
	code, err := programText(u, u.Values("-e"))
	editsFiles := u.Has("-e") && u.Has("-p") && len(u.Paths()) > 0
	return cmp.Or(loopsOverLines(u), addBackups(u), tool.DoubtIf(!editsFiles, "perl runs a program"), err,
		filter.CheckPerl(code))
}

func runsAwk(u *tool.Use) error {
	code, err := programText(u, u.LeadingProgram())
	return cmp.Or(err, addOpened(u, filter.CheckAwk(code)))
}

// followsSystem reads awk's system(), which is spelled as in Perl.
func followsSystem(u *tool.Use, p interp.Process) {
	for _, code := range slices.Concat(u.LeadingProgram(), u.Values("-e")) {
		if strings.Contains(code.Text, "system(") {
			Run(u, p, snippet.Perl, code)
		}
	}
}

func runsJq(u *tool.Use) error {
	query, err := programText(u, u.LeadingProgram())
	return cmp.Or(err, filter.CheckJq(query))
}

func runsYq(u *tool.Use) error {
	isProgramFile := slices.ContainsFunc(u.Operands, func(w word.Word) bool { return strings.HasSuffix(w.Text, ".yq") })
	query := word.Join(" ", u.Operands...).Text
	if u.Has("-i") && len(u.Operands) > 1 {
		u.List.Files = u.List.Files[min(1, len(u.List.Files)):] // the expression is not edited
	}
	doubt := tool.DoubtIf(isProgramFile, "yq takes its program from a .yq file")
	return cmp.Or(doubt, filter.CheckJq(query), filter.CheckYq(query))
}

func patches(u *tool.Use) error {
	if dir, ok := u.Last("-d"); ok {
		files.Fills(u, dir)
	} else if len(u.Operands) == 0 {
		files.Fills(u, word.Here)
	}
	return nil
}

func awkOutput(u *tool.Use) tool.Output {
	program := strings.Join(strings.Fields(u.Operand(0)), "")
	if !word.Listed("{print$1} {print$1;exit} NR==1{print$1}", program) || !u.HasOnly("-F") {
		return tool.Output{}
	}
	return text.FirstField(u, cmp.Or(u.Text("-F"), " "))
}

func filtersBySed(u *tool.Use, lines []tool.Row) ([]tool.Row, bool) {
	if u.Has("-f -z") {
		return nil, false
	}
	script := word.Join("\n", slices.Concat(u.LeadingProgram(), u.Values("-e"))...)
	return tool.MapLines(lines, filter.Sed(script.Text, u.Has("-E"), u.Has("-n")))
}

func filtersByAwk(u *tool.Use, lines []tool.Row) ([]tool.Row, bool) {
	if u.Has("-f -e -v") {
		return nil, false
	}
	apply := filter.Awk(u.Operand(0), u.Text("-F"))
	condition, action, hasAction := strings.Cut(u.Operand(0), "{")
	if apply == nil && hasAction && !strings.ContainsAny(condition, ";\n=(") {
		apply = filter.Awk("{"+action, u.Text("-F")) // at worst, every line meets the condition
	}
	return tool.MapLines(lines, apply)
}

func filtersByQuery(u *tool.Use, _ []tool.Row) ([]tool.Row, bool) {
	return nil, SelectsNoValue(u.Operand(0))
}

// killsItsInput is for a program, such as awk's, that runs kill on the processes which it reads.
func killsItsInput(u *tool.Use) bool {
	kills := strings.Contains(u.String(), "kill ") && strings.Contains(u.String(), "system(")
	return kills && u.Script.UpstreamHas([]word.Word{u.Stdin}, func(source *tool.Use) bool {
		return source.Output().Processes
	})
}

// filtersByPerl reads a substitution that -p applies to each line as sed's.
func filtersByPerl(u *tool.Use, lines []tool.Row) ([]tool.Row, bool) {
	script := word.Join("\n", u.Values("-e")...).Text
	isSed := u.Has("-p") && u.HasOnly("-p -e -l -w") && filter.CheckPerl(script) == nil
	printed, understood := tool.MapLines(lines, filter.Sed(script, true, false))
	return printed, understood && isSed && !strings.ContainsAny(script, "$@")
}
