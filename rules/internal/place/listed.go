package place

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

// listed resolves a word that starts with the output of a program that lists files.
func (r resolver) listed(w word.Word) ([]Target, bool) {
	if !strings.HasPrefix(w.Text, word.HoleMark) || w.Holes[0].Kind != word.Output {
		return nil, false
	}
	lister, narrowed := Lister(w.Holes[0])
	if lister == nil {
		return nil, false
	}
	r.remote = lister.Remote
	suffix := w.Tail(1)
	if !w.Holes[0].NonEmpty && strings.HasPrefix(suffix.Text, "/") && !namesCache(lister) {
		return nil, false // with nothing listed, the suffix is a path of its own
	}
	if Generated(suffix.Text) || namesCache(lister) {
		return []Target{{Path: unnamed, Zone: Free}}, true
	}
	narrowed = narrowed || strings.Trim(suffix.Text, "/*") != ""
	switch lister.Name {
	case "find":
		return r.found(lister, narrowed), true
	case "ls":
		operands := lister.Parse("-I|--ignore= -w|--width=").Operands
		return r.within(lister, operands, narrowed, lister.Parse("").Has("-d") || slices.ContainsFunc(operands, word.Word.Wild)), true
	case "grep", "egrep", "rg", "ag", "fd", "fdfind":
		args := lister.Parse(SearchOptions)
		if lister.Is("fd fdfind") && Generated(args.Operand(0)) {
			return []Target{{Path: unnamed, Zone: Free}}, true
		}
		patterns := 1
		if args.Has("--files") || args.Has("-e") && !lister.Is("fd fdfind") {
			patterns = 0
		}
		return r.within(lister, args.After(patterns), true, false), lister.Is("fd fdfind") || args.Has("-l", "-L", "--files")
	case "git":
		args := sh.ParseGit(lister)
		everything := args.Subcommand == "ls-files" && !narrowed && !slices.ContainsFunc(args.Args, func(arg word.Word) bool { return arg.Text != "-z" })
		return r.within(lister, []word.Word{args.Dir}, !everything, false), word.Listed("ls-files diff status grep ls-tree", args.Subcommand)
	}
	return nil, false
}

// SearchOptions are the options of grep, rg and fd that take a value, and their listing modes.
const SearchOptions = `-e|--regexp|--extension= -f|--file= -g|--glob= -t|--type= -T|--type-not= -m|--max-count= -A|--after-context= -B|--before-context=
	-C|--context= --include= --exclude= --exclude-dir= --max-depth= -l|--files-with-matches -L|--files-without-match --files
	-r|-R|--recursive -c|--count -q|--quiet|--silent -o|--only-matching --hidden`

// Lister returns the command whose lines a hole holds, looking past the filters
// that only reorder or drop lines. Narrowed says whether some may be dropped.
func Lister(hole *word.Hole) (lister *word.Command, narrowed bool) {
	for hole != nil && hole.Kind == word.Output {
		lister = hole.From[0]
		if !passesLinesOn(lister) {
			return lister, narrowed
		}
		narrowed = narrowed || !lister.Is("sort uniq tac tr")
		input := lister.Stdin
		hole = input.Slice(0, len(strings.TrimRight(input.Text, "\n"))).Only()
	}
	return nil, false
}

func passesLinesOn(cmd *word.Command) bool {
	switch cmd.Name {
	case "sort", "tac", "uniq":
		args := cmd.Parse("-k= -t=")
		return len(args.Operands) == 0 && !args.Has("-c", "--count", "--files0-from")
	case "head", "tail":
		args := cmd.Parse("-n|--lines=")
		return len(args.Operands) == 0 && !args.Has("-c", "--bytes")
	case "tr":
		return len(cmd.Args) == 2 && word.Listed(`\n \0`, cmd.Args[0].Text) && (cmd.Args[1].Text == " " || word.Listed(`\n \0`, cmd.Args[1].Text))
	case "grep", "egrep", "fgrep":
		args := cmd.Parse(SearchOptions)
		onlyPatterns := len(args.Operands) == 0 || len(args.Operands) == 1 && !args.Has("-e", "-f")
		return onlyPatterns && !args.Has("-o", "-r", "-l", "-L", "-c", "-n", "-H", "-b", "--label")
	}
	return false
}

// namesCache reports whether a command prints where a package manager's cache is.
func namesCache(cmd *word.Command) bool {
	return cmd.Is("go npm pnpm yarn pip pip3 uv brew poetry composer bun") && slices.ContainsFunc(cmd.Args, func(arg word.Word) bool {
		return strings.Contains(strings.ToLower(arg.Text), "cache") || arg.Text == "store"
	})
}

// within returns the targets for a list of what lies in the operands, or of the operands themselves.
func (r resolver) within(lister *word.Command, operands []word.Word, narrowed, themselves bool) []Target {
	if len(operands) == 0 {
		operands = []word.Word{word.Literal(".")}
	}
	extent := Contents
	if narrowed {
		extent = Some
	}
	var targets []Target
	for _, operand := range operands {
		for _, target := range r.resolve(lister.Path(operand)) {
			if themselves && target.Extent == Itself {
				target.Possible = target.Possible || narrowed
				targets = append(targets, target)
			} else {
				targets = append(targets, r.inside(target, extent)...)
			}
		}
	}
	return targets
}
