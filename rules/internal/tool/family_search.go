package tool

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool/find"
	"example.com/hookkit/rules/internal/word"
)

const matchOptions = ` -A|--after-context= -B|--before-context= -C|--context= -m|--max-count= -e|--regexp= -f|--file=
	-F|--fixed-strings -i|--ignore-case -v|--invert-match -w|--word-regexp -x|--line-regexp -c|--count
	-l|--files-with-matches -o|--only-matching -q|--quiet -n|--line-number -a|--text -H|--with-filename -b|--byte-offset
	--line-buffered `

// grepNames are the searches whose patterns can be tried on a line.
const grepNames = "grep egrep fgrep ggrep rg"

var patternFile = []Value{{"-f", effect.Print}}

// searchFamily has the tools that search for text or for files.
var searchFamily = family{tools: []Tool{
	{
		Names: "grep egrep fgrep zgrep ggrep", Syntax: gnuNumeric, Dashed: "-e", Queries: usual,
		Options: matchOptions + `-E|--extended-regexp -G -P|--perl-regexp -r|--recursive -R|--dereference-recursive
			-L|--files-without-match -h|--no-filename -s|--no-messages -I -z|--null-data -Z|--null -T|--initial-tab -U
			--silent --color|--colour=? --include= --exclude= --exclude-dir= --binary-files= --no-group-separator
			--group-separator=`,
		Opaque: "-d|--directories= -D|--devices= --label= --exclude-from=",
		Takes:  files, Program: true, ProgramOptions: "-e -f", Values: patternFile, Does: greps, Prints: grepOutput,
		Allows: "TOOL -rn main src", Asks: "TOOL KEY .", Blocks: "TOOL secret ~/.aws", Passes: "TOOL -c KEY .env",
		WritesNothing: true,
	},
	{
		Names: "rg", Dashed: "-e", Queries: usual,
		Options: matchOptions + `-S|--smart-case -s|--case-sensitive -P|--pcre2 -U|--multiline --multiline-dotall
			-N|--no-line-number -I|--no-filename -t|--type= -T|--type-not= --type-add= --type-list -g|--glob= --iglob=
			-r|--replace= -M|--max-columns= -d|--max-depth= --max-filesize= -j|--threads= -0|--null -p|--pretty
			-u|--unrestricted -.|--hidden --no-ignore --no-ignore-vcs --files --files-without-match --count-matches
			--heading --no-heading --column --vimgrep --json --stats --trim --passthru --color= --sort= --sortr=
			--no-messages --no-config --max-columns-preview --include-zero --crlf --no-column --context-separator=
			--no-context-separator --field-match-separator= --field-context-separator= --colors= -E|--encoding=
			--engine= --no-unicode --null-data --binary --sort-files --glob-case-insensitive --one-file-system
			--stop-on-nonmatch`,
		Opaque: "-L|--follow -z|--search-zip --pre= --pre-glob= --ignore-file=",
		Takes:  files, Program: true, ProgramOptions: "-e -f --files --type-list", Values: patternFile,
		Does: ripgreps, Prints: ripgrepOutput, Allows: "TOOL main", Asks: "TOOL -uu KEY", Blocks: "TOOL -L KEY .env",
	},
	{
		Names: "ag ack ugrep ug", Opaque: matchOptions + "-L -G= -g=",
		Effect: effect.Print, Descends: true, Program: true,
		Quiet: "-q -c -l -L", Prints: grepOutput, Blocks: "TOOL KEY .env", Passes: "TOOL -l KEY .env",
	},
	{
		Names: "find gfind bfs", Takes: ownSyntax, LateHelpIsFile: true, Queries: usual,
		Does: finds, Runs: runsPrimaries, Prints: findOutput,
		Allows: "TOOL src -name '*.go'",
		Blocks: "TOOL -name '*.[ch]' ~/Documents -rm", Passes: "TOOL ~ -name '*.py[co]' -delete",
	},
	{
		Names: "fd fdfind", Rewrite: beforeExec, Queries: usual, Takes: files, Effect: effect.Look, Program: true,
		Options: `-H|--hidden -I|--no-ignore -u|--unrestricted -i|--ignore-case -s|--case-sensitive -g|--glob
			-F|--fixed-strings -a|--absolute-path -p|--full-path -0|--print0 -1 -l|--list-details -t|--type=
			-e|--extension= -E|--exclude= -d|--max-depth= --min-depth= --exact-depth= -S|--size= -o|--owner=
			--changed-within= --changed-before= --max-results= -c|--color= --strip-cwd-prefix=? --prune`,
		Does: checkFdTemplate, Runs: runsFdTemplate, Prints: fdOutput,
		Allows: "TOOL -e go -x wc -l", Blocks: "TOOL . ~/Documents -x rm",
	},
}}

// searches notes what a search for text reads.
func (u *Use) searches(roots []Word, walk *effect.Walk, quiet string) {
	read := effect.Effect{Kind: effect.Print, Recursive: true, Walk: walk}
	u.list.Input = effect.Print
	if u.Has(quiet) || u.matchesOnlyNames() {
		read.Kind, u.list.Input = effect.Load, effect.Load
	}
	u.addLike(read, roots...)
	// An unquoted pattern that matches files spills: all matches but the first become files to search.
	if len(u.Operands) > len(u.paths()) && (u.Operands[0].Wild() || u.Operands[0].Splits) {
		u.addLike(effect.Effect{Kind: effect.Load, Recursive: true}, u.Operands[0])
	}
}

// matchesOnlyNames knows the usual way of listing the variables in a .env file without their values.
func (u *Use) matchesOnlyNames() bool {
	pattern := strings.TrimSuffix(u.Operand(0), "=")
	return u.Has("-o") && strings.HasPrefix(pattern, "^") && !strings.Contains(pattern, ".") &&
		!strings.Contains(strings.ReplaceAll(pattern, "[^=]", ""), "=")
}

func greps(u *Use) error {
	roots, walk := grepWalk(u)
	u.searches(roots, walk, "-q --silent -c -l -L")
	return nil
}

// grepWalk follows ugrep, which the Bash tool runs for grep. It reads the files of a
// folder even without -r, and takes a number such as -3 for a depth of recursion.
func grepWalk(u *Use) ([]Word, *effect.Walk) {
	roots := u.paths()
	descends := u.Has("-r -R -d -1 -2 -3 -4 -5 -6 -7 -8 -9")
	if u.Has("-r -R") || descends && u.Stdin.Text == "" {
		roots = orHere(roots)
	}
	includes := u.Values("--include")
	return roots, &effect.Walk{FollowsLinks: u.Has("-R"), Skips: func(name string, isDir bool) bool {
		mayMatch := func(glob Word) bool { return !glob.Known() || place.MatchName(glob.Text, name) }
		switch {
		case isDir:
			return !descends || matchesAny(u.Values("--exclude-dir"), name)
		case slices.ContainsFunc(includes, mayMatch):
			return false
		}
		// A file that no filter names is read unless the first filter is an --include.
		first := slices.IndexFunc(u.Options, func(o getopt.Option[Word]) bool { return o.Is("--include --exclude") })
		startsWithInclude := first >= 0 && u.Options[first].Is("--include")
		return matchesAny(u.Values("--exclude"), name) || startsWithInclude
	}}
}

func grepOutput(u *Use) Output {
	if numbers, ok := matchNumbers(u); ok {
		return numbers
	}
	if !u.Has("-l -L") {
		isFilter := len(u.paths()) == 0 && !u.Has("-o -r -R -c -n -H -b --label")
		return Output{Kind: outputIf(isFilter, InputLines).Kind, Some: true}
	}
	roots, walk := grepWalk(u)
	return Output{Kind: Paths, Some: true, Roots: orHere(roots), Walk: walk}
}

func ripgreps(u *Use) error {
	roots := u.paths()
	switch {
	case u.Has("--files --type-list"):
		u.add(effect.Look, roots...)
		return nil
	case u.Stdin.Text == "", u.Has("-f"): // with "-f -" the patterns use up the input
		roots = orHere(roots)
	}
	u.searches(roots, ripgrepWalk(u), "-q -c -l --count-matches --files-without-match")
	return nil
}

// ripgrepWalk knows that a glob or a type which names a file overrides the skipping of it.
func ripgrepWalk(u *Use) *effect.Walk {
	isNegated := func(glob Word) bool { return strings.HasPrefix(glob.Text, "!") }
	globs := slices.DeleteFunc(u.Values("-g --iglob"), isNegated)
	if len(globs) == 0 {
		return &effect.Walk{
			SkipsHidden: !u.Has("-u --hidden -t --type-add"),
			ObeysIgnore: !u.Has("-u --no-ignore --no-ignore-vcs"),
		}
	}
	return &effect.Walk{Skips: func(name string, isDir bool) bool {
		return !isDir && !slices.ContainsFunc(globs, func(glob Word) bool {
			matched, err := doublestar.Match(strings.ToLower(path.Base(glob.Text)), strings.ToLower(name))
			return matched || err != nil || !glob.Known()
		})
	}}
}

func ripgrepOutput(u *Use) Output {
	if numbers, ok := matchNumbers(u); ok {
		return numbers
	}
	list := outputIf(u.Has("-l --files --files-without-match"), Paths)
	if list.Some, list.Roots = true, orHere(u.paths()); !u.Has("--json -c --count-matches --stats") {
		list.Walk = ripgrepWalk(u)
	}
	return list
}

const understoodPrimaries = `-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname
	-fstype -type -xtype -maxdepth -mindepth -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -newerct -size -perm
	-user -group -uid -gid -links -inum -empty -executable -readable -writable -nouser -nogroup -daystart -depth -xdev
	-mount -prune -quit -true -false -print -print0 -printf -ls -exec -not -a -and -o -or ! ( ) -delete`

func finds(u *Use) (doubt error) {
	search := find.Parse(u.Args)
	u.add(effect.Look, search.Roots...)
	if search.Has("-delete") {
		u.addLike(effect.Effect{Kind: effect.Delete, Recursive: true}, u.eachPath())
	}
	for _, p := range search.Primaries {
		if word.Listed("-fprint -fprint0 -fprintf -fls", p.Name) {
			u.add(effect.Overwrite, p.Args[:min(1, len(p.Args))]...)
		}
		if !word.Listed(understoodPrimaries, p.Name) {
			shown := strings.ReplaceAll(p.Name, word.HoleMark, "…")
			doubt = errors.New("the primary " + shown + " of find is not known to be read-only")
		}
		for _, arg := range p.Args {
			// An unknown word could also end an -exec early.
			if (arg.Splits || p.Runs()) && !u.Script.isPlain(arg) {
				doubt = errors.New(arg.String() + " is unknown, and could be a primary of find")
			}
		}
	}
	if search.FollowsLinks {
		return errors.New("find would follow links out of the project")
	}
	if slices.ContainsFunc(search.Roots, u.mayBeOption) {
		return errors.New("a path of find is unknown, and could be a primary")
	}
	return doubt
}

func runsPrimaries(u *Use, p sh.Process) {
	for _, primary := range find.Parse(u.Args).Primaries {
		found, there := u.eachPath(), p
		if found.Splits = primary.Batch; strings.HasSuffix(primary.Name, "dir") {
			there = p.In(unknownWord("the folder of {}"))
		}
		if primary.Runs() {
			feed(there, primary.Args, []Word{found}, eachPathMark)
		}
	}
}

func findOutput(u *Use) Output {
	list := Output{Kind: Paths, Search: find.Parse(u.Args)}
	if list.Roots = list.Search.Roots; !list.Search.Has("-printf -ls") {
		list.Walk = &effect.Walk{FollowsLinks: true}
	}
	return list
}

func beforeExec(args []Word) []Word {
	isExec := func(arg Word) bool { return word.Listed("-x -X --exec --exec-batch", arg.Text) }
	if end := slices.IndexFunc(args, isExec); end >= 0 {
		return args[:end]
	}
	return args
}

func checkFdTemplate(u *Use) error {
	return doubtIf(slices.ContainsFunc(u.Args[len(u.Rest):], func(arg Word) bool {
		return arg.Text == ";" || !arg.Known() || strings.Contains(strings.ReplaceAll(arg.Text, eachPathMark, ""), "{")
	}), "what fd would run is unknown")
}

func runsFdTemplate(u *Use, p sh.Process) {
	if len(u.Rest) == len(u.Args) {
		return
	}
	template, placeholder, found := u.Args[len(u.Rest)+1:], "", u.eachPath()
	if end := slices.IndexFunc(template, func(arg Word) bool { return arg.Text == ";" }); end >= 0 {
		template = template[:end]
	}
	if slices.ContainsFunc(template, func(arg Word) bool { return strings.Contains(arg.Text, eachPathMark) }) {
		placeholder = eachPathMark
	}
	found.Splits = word.Listed("-X --exec-batch", u.Args[len(u.Rest)].Text)
	feed(p, template, []Word{found}, placeholder)
}

func fdOutput(u *Use) Output {
	// The pattern is a regular expression, so only a plain name says what it matches.
	if pattern := strings.Trim(u.Operand(0), "^$"); place.Generated(pattern) && !strings.ContainsAny(pattern, "|[(?{") {
		return Output{Kind: CachePath}
	}
	list := Output{Kind: Paths, Some: true, Roots: orHere(u.paths())}
	if !u.Has("-l") {
		list.Walk = &effect.Walk{SkipsHidden: !u.Has("-u -H"), ObeysIgnore: !u.Has("-u -I")}
	}
	return list
}
