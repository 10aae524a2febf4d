package text

import (
	"cmp"
	"errors"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/filter"
	"example.com/hookkit/rules/internal/lang/find"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const matchOptions = ` -A|--after-context= -B|--before-context= -C|--context= -m|--max-count= -e|--regexp= -f|--file=
	-F|--fixed-strings -i|--ignore-case -v|--invert-match -w|--word-regexp -x|--line-regexp -c|--count
	-l|--files-with-matches -o|--only-matching -q|--quiet -n|--line-number -a|--text -H|--with-filename -b|--byte-offset
	--line-buffered `

// GrepNames are the searches whose patterns can be tried on a line.
const GrepNames = "grep egrep fgrep ggrep rg"

// Searches has the tools that search for text or for files.
var Searches = tool.Family{Tools: []tool.Tool{
	{
		Names: "grep egrep fgrep zgrep ggrep", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: getopt.GNU | getopt.Numeric, Dashed: "-e", Help: tool.Usual,
			Options: matchOptions + `-E|--extended-regexp -G -P|--perl-regexp -r|--recursive
				-R|--dereference-recursive -L|--files-without-match -h|--no-filename -s|--no-messages -I
				-z|--null-data -Z|--null -T|--initial-tab -U --silent --color|--colour=? --include=
				--exclude= --exclude-dir= --binary-files= --no-group-separator --group-separator=`,
			Opaque: "-d|--directories= -D|--devices= --label= --exclude-from="},
		Effects: tool.Effects{Operands: tool.Files, Pattern: true, PatternOptions: "-e -f",
			Values: tool.Values{effect.Print: "-f"}, Func: greps},
		Prints: tool.Prints{Shape: grepOutput, Filter: filtersMatches, Seeks: SeeksPatterns},
		Examples: tool.Examples{Blocks: "TOOL secret ~/.aws", Passes: "TOOL -c KEY .env",
			Allows: "TOOL -rn main src", Asks: "TOOL KEY ."},
	}, {
		Names: "rg",
		Grammar: tool.Grammar{Dashed: "-e", Help: tool.Usual,
			Options: matchOptions + `-S|--smart-case -s|--case-sensitive -P|--pcre2 -U|--multiline
				--multiline-dotall -N|--no-line-number -I|--no-filename -t|--type= -T|--type-not= --type-add=
				--type-list -g|--glob= --iglob= -r|--replace= -M|--max-columns= -d|--max-depth=
				--max-filesize= -j|--threads= -0|--null -p|--pretty -u|--unrestricted -.|--hidden --no-ignore
				--no-ignore-vcs --files --files-without-match --count-matches --heading --no-heading --column
				--vimgrep --json --stats --trim --passthru --color= --sort= --sortr= --no-messages
				--no-config --max-columns-preview --include-zero --crlf --no-column --context-separator=
				--no-context-separator --field-match-separator= --field-context-separator= --colors=
				-E|--encoding= --engine= --no-unicode --null-data --binary --sort-files
				--glob-case-insensitive --one-file-system --stop-on-nonmatch`,
			Opaque: "-L|--follow -z|--search-zip --pre= --pre-glob= --ignore-file="},
		Effects: tool.Effects{Operands: tool.Files, Pattern: true,
			PatternOptions: "-e -f --files --type-list", Values: tool.Values{effect.Print: "-f"},
			Func: ripgreps},
		Prints:   tool.Prints{Shape: ripgrepOutput, Filter: filtersMatches, Seeks: SeeksPatterns},
		Examples: tool.Examples{Blocks: "TOOL -L KEY .env", Allows: "TOOL main", Asks: "TOOL -uu KEY"},
	}, {
		Names: "ag ack ugrep ug", Grammar: tool.Grammar{Opaque: matchOptions + "-L -G= -g="},
		Effects:  tool.Effects{Kind: effect.Print, Descends: true, Pattern: true, Quiet: "-q -c -l -L"},
		Prints:   tool.Prints{Shape: grepOutput},
		Examples: tool.Examples{Blocks: "TOOL KEY .env", Passes: "TOOL -l KEY .env"},
	}, {
		Names: "find gfind bfs", Traits: tool.Interprets,
		Grammar: tool.Grammar{LateHelpIsFile: true, Help: tool.Usual},
		Effects: tool.Effects{Operands: tool.Raw, Func: finds}, Runs: tool.Runs{Func: runsPrimaries},
		Prints: tool.Prints{Shape: findOutput},
		Examples: tool.Examples{Blocks: "TOOL -name '*.[ch]' ~/Documents -rm",
			Passes: "TOOL ~ -name '*.py[co]' -delete", Allows: "TOOL src -name '*.go'"},
	}, {
		Names: "fd fdfind", Traits: tool.Interprets,
		Grammar: tool.Grammar{Rewrite: beforeExec, Help: tool.Usual,
			Options: `-H|--hidden -I|--no-ignore -u|--unrestricted -i|--ignore-case -s|--case-sensitive
				-g|--glob -F|--fixed-strings -a|--absolute-path -p|--full-path -0|--print0 -1
				-l|--list-details -t|--type= -e|--extension= -E|--exclude= -d|--max-depth= --min-depth=
				--exact-depth= -S|--size= -o|--owner= --changed-within= --changed-before= --max-results=
				-c|--color= --strip-cwd-prefix=? --prune`},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Look, Pattern: true, Func: checkFdTemplate},
		Runs:    tool.Runs{Func: runsFdTemplate}, Prints: tool.Prints{Shape: fdOutput},
		Examples: tool.Examples{Blocks: "TOOL . ~/Documents -x rm", Allows: "TOOL -e go -x wc -l"},
	},
}}

// addSearch notes what a search for text reads.
func addSearch(u *tool.Use, roots []word.Word, walk *effect.Walk, quiet string) {
	read := effect.Effect{Kind: effect.Print, Recursive: true, Walk: walk}
	u.List.Input = effect.Print
	if u.Has(quiet) {
		read.Kind, u.List.Input = effect.Load, effect.Load
	}
	u.AddEffect(read, roots...)
	// An unquoted pattern that matches files spills: all matches but the first become files to search.
	if len(u.Operands) > len(u.Paths()) && (u.Operands[0].Wild() || u.Operands[0].Splits) {
		u.AddEffect(effect.Effect{Kind: effect.Load, Recursive: true}, u.Operands[0])
	}
}

func greps(u *tool.Use) error {
	roots, walk := grepWalk(u)
	addSearch(u, roots, walk, "-q --silent -c -l -L")
	return nil
}

// grepWalk follows ugrep, which the Bash tool runs for grep. It reads the files of a
// folder even without -r, and takes a number such as -3 for a depth of recursion.
func grepWalk(u *tool.Use) ([]word.Word, *effect.Walk) {
	roots := u.Paths()
	descends := u.Has("-r -R -d -1 -2 -3 -4 -5 -6 -7 -8 -9")
	if u.Has("-r -R") || descends && u.Stdin.Text == "" {
		roots = word.OrHere(roots)
	}
	includes := u.Values("--include")
	return roots, &effect.Walk{FollowsLinks: u.Has("-R"), Skips: func(name string, isDir bool) bool {
		mayMatch := func(glob word.Word) bool { return !glob.Known() || place.MatchName(glob.Text, name) }
		switch {
		case isDir:
			return !descends || matchesAny(u.Values("--exclude-dir"), name)
		case slices.ContainsFunc(includes, mayMatch):
			return false
		}
		// A file that no filter names is read unless the first filter is an --include.
		first := slices.IndexFunc(u.Options, func(o getopt.Option[word.Word]) bool { return o.Is("--include --exclude") })
		startsWithInclude := first >= 0 && u.Options[first].Is("--include")
		return matchesAny(u.Values("--exclude"), name) || startsWithInclude
	}}
}

func grepOutput(u *tool.Use) tool.Output {
	if numbers, ok := matchNumbers(u); ok {
		return numbers
	}
	if !u.Has("-l -L") {
		isFilter := len(u.Paths()) == 0 && !u.Has("-o -r -R -c -n -H -b --label")
		return tool.Output{Kind: tool.OutputIf(isFilter, tool.InputLines).Kind, Some: true}
	}
	roots, walk := grepWalk(u)
	return tool.Output{Kind: tool.Paths, Some: true, Roots: word.OrHere(roots), Walk: walk}
}

func ripgreps(u *tool.Use) error {
	roots := u.Paths()
	switch {
	case u.Has("--files --type-list"):
		u.Add(effect.Look, roots...)
		return nil
	case u.Stdin.Text == "", u.Has("-f"): // with "-f -" the patterns use up the input
		roots = word.OrHere(roots)
	}
	addSearch(u, roots, ripgrepWalk(u), "-q -c -l --count-matches --files-without-match")
	return nil
}

// ripgrepWalk knows that a glob or a type which names a file overrides the skipping of it.
func ripgrepWalk(u *tool.Use) *effect.Walk {
	isNegated := func(glob word.Word) bool { return strings.HasPrefix(glob.Text, "!") }
	globs := slices.DeleteFunc(u.Values("-g --iglob"), isNegated)
	if len(globs) == 0 {
		return &effect.Walk{
			SkipsHidden: !u.Has("-u --hidden -t --type-add"),
			ObeysIgnore: !u.Has("-u --no-ignore --no-ignore-vcs"),
		}
	}
	return &effect.Walk{Skips: func(name string, isDir bool) bool {
		return !isDir && !slices.ContainsFunc(globs, func(glob word.Word) bool {
			matched, err := doublestar.Match(strings.ToLower(path.Base(glob.Text)), strings.ToLower(name))
			return matched || err != nil || !glob.Known()
		})
	}}
}

func ripgrepOutput(u *tool.Use) tool.Output {
	if numbers, ok := matchNumbers(u); ok {
		return numbers
	}
	list := tool.OutputIf(u.Has("-l --files --files-without-match"), tool.Paths)
	if list.Some, list.Roots = true, word.OrHere(u.Paths()); !u.Has("--json -c --count-matches --stats") {
		list.Walk = ripgrepWalk(u)
	}
	return list
}

const understoodPrimaries = `-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname
	-fstype -type -xtype -maxdepth -mindepth -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -newerct -size -perm
	-user -group -uid -gid -links -inum -empty -executable -readable -writable -nouser -nogroup -daystart -depth -xdev
	-mount -prune -quit -true -false -print -print0 -printf -ls -exec -not -a -and -o -or ! ( ) -delete`

func finds(u *tool.Use) (doubt error) {
	search := find.Parse(u.Args)
	u.Add(effect.Look, search.Roots...)
	if search.Has("-delete") {
		u.AddEffect(effect.Effect{Kind: effect.Delete, Recursive: true}, u.EachPath())
	}
	for _, p := range search.Primaries {
		if word.Listed("-fprint -fprint0 -fprintf -fls", p.Name) {
			u.Add(effect.Overwrite, p.Args[:min(1, len(p.Args))]...)
		}
		if !word.Listed(understoodPrimaries, p.Name) {
			shown := strings.ReplaceAll(p.Name, word.HoleMark, "…")
			doubt = errors.New("the primary " + shown + " of find is not known to be read-only")
		}
		for _, arg := range p.Args {
			// An unknown word could also end an -exec early.
			if (arg.Splits || p.Runs()) && !u.Script.IsPlain(arg) {
				doubt = errors.New(arg.String() + " is unknown, and could be a primary of find")
			}
		}
	}
	if search.FollowsLinks {
		return errors.New("find would follow links out of the project")
	}
	if slices.ContainsFunc(search.Roots, u.MayBeOption) {
		return errors.New("a path of find is unknown, and could be a primary")
	}
	return doubt
}

func runsPrimaries(u *tool.Use, p interp.Process) {
	for _, primary := range find.Parse(u.Args).Primaries {
		found, there := u.EachPath(), p
		if found.Splits = primary.Batch; strings.HasSuffix(primary.Name, "dir") {
			there = p.In(word.Some("the folder of {}"))
		}
		if primary.Runs() {
			tool.Feed(there, primary.Args, []word.Word{found}, tool.EachPathMark)
		}
	}
}

func findOutput(u *tool.Use) tool.Output {
	list := tool.Output{Kind: tool.Paths, Search: find.Parse(u.Args)}
	if list.Roots = list.Search.Roots; !list.Search.Has("-printf -ls") {
		list.Walk = &effect.Walk{FollowsLinks: true}
	}
	return list
}

func beforeExec(args []word.Word) []word.Word {
	isExec := func(arg word.Word) bool { return word.Listed("-x -X --exec --exec-batch", arg.Text) }
	if end := slices.IndexFunc(args, isExec); end >= 0 {
		return args[:end]
	}
	return args
}

func checkFdTemplate(u *tool.Use) error {
	return tool.DoubtIf(slices.ContainsFunc(u.Args[len(u.Rest):], func(arg word.Word) bool {
		return arg.Text == ";" || !arg.Known() || strings.Contains(strings.ReplaceAll(arg.Text, tool.EachPathMark, ""), "{")
	}), "what fd would run is unknown")
}

func runsFdTemplate(u *tool.Use, p interp.Process) {
	if len(u.Rest) == len(u.Args) {
		return
	}
	template, placeholder, found := u.Args[len(u.Rest)+1:], "", u.EachPath()
	if end := slices.IndexFunc(template, func(arg word.Word) bool { return arg.Text == ";" }); end >= 0 {
		template = template[:end]
	}
	if slices.ContainsFunc(template, func(arg word.Word) bool { return strings.Contains(arg.Text, tool.EachPathMark) }) {
		placeholder = tool.EachPathMark
	}
	found.Splits = word.Listed("-X --exec-batch", u.Args[len(u.Rest)].Text)
	tool.Feed(p, template, []word.Word{found}, placeholder)
}

func fdOutput(u *tool.Use) tool.Output {
	// The pattern is a regular expression, so only a plain name says what it matches.
	if pattern := strings.Trim(u.Operand(0), "^$"); generated.Always(pattern) && !strings.ContainsAny(pattern, "|[(?{") {
		return tool.Output{Kind: tool.CachePath}
	}
	list := tool.Output{Kind: tool.Paths, Some: true, Roots: word.OrHere(u.Paths())}
	if !u.Has("-l") {
		list.Walk = &effect.Walk{SkipsHidden: !u.Has("-u -H"), ObeysIgnore: !u.Has("-u -I")}
	}
	return list
}

// matchNumbers describes the counts or the line numbers from a search of one file, whose name is then not printed.
func matchNumbers(u *tool.Use) (output tool.Output, ok bool) {
	paths := u.Paths()
	isOneFile := len(paths) == 1 && u.Path(paths[0]).Exact() && u.Remote == nil &&
		!u.Script.IsDir(u.Path(paths[0]).Text)
	isPiped := len(paths) == 0 && u.Stdin.Text != ""
	spills := slices.ContainsFunc(u.Args, func(arg word.Word) bool { return arg.Wild() || arg.Splits })
	switch {
	case !isOneFile && !isPiped, spills, !u.HasOnly("-n -c -m -i -w -x -v -e -F -P -a --extended-regexp"):
		return tool.Output{}, false
	case u.Has("-c"):
		return tool.Output{Kind: tool.Numbers}, true
	}
	return tool.Output{Some: true, AfterNumber: ":"}, u.Has("-n")
}

func searchPatterns(u *tool.Use) []string {
	var patterns []string
	for _, pattern := range slices.Concat(u.LeadingProgram(), u.Values("-e")) {
		patterns = append(patterns, strings.Split(pattern.Text, "\n")...)
	}
	return patterns
}

func searchPattern(u *tool.Use) *regexp.Regexp {
	var sources []string
	for _, pattern := range searchPatterns(u) {
		extended := u.Is("egrep rg") || u.Has("-E -P")
		if u.Has("-F") || u.Is("fgrep") {
			pattern, extended = regexp.QuoteMeta(pattern), true
		}
		compiled := filter.Regexp(pattern, extended, u.Has("-i -S"))
		if compiled == nil {
			return nil
		}
		sources = append(sources, "(?:"+compiled.String()+")")
	}
	source := "(?:" + strings.Join(sources, "|") + ")"
	if u.Has("-x") {
		source = "^" + source + "$"
	} else if u.Has("-w") {
		source = `\b` + source + `\b`
	}
	pattern, _ := regexp.Compile(source)
	return pattern
}

func filtersMatches(u *tool.Use, lines []tool.Row) (printed []tool.Row, understood bool) {
	pattern := searchPattern(u)
	isOdd := u.Has("-f -z -U --passthru --replace --null-data -1 -2 -3 -4 -5 -6 -7 -8 -9")
	if pattern == nil || isOdd {
		return nil, false
	}
	around := func(option string) int {
		n, _ := strconv.Atoi(cmp.Or(u.Text(option), u.Text("-C")))
		return min(max(n, 0), len(lines))
	}
	selected := func(line tool.Row) bool { return pattern.MatchString(line.Text) != u.Has("-v") }
	before, after := around("-B"), around("-A")
	matches := make([]bool, len(lines))
	for i, line := range lines {
		matches[i] = selected(line) || line.Vague && (before+after > 0 || !namesPlainSettings(u))
	}
	for i, line := range lines {
		if !slices.Contains(matches[max(0, i-after):min(len(lines), i+before+1)], true) {
			continue
		}
		if u.Has("-o") && selected(line) {
			line.Text = strings.Join(pattern.FindAllString(line.Text, -1), " ")
		}
		if u.Has("-n") {
			line.Text = strconv.Itoa(i+1) + ":" + line.Text
		}
		printed = append(printed, line)
	}
	return printed, true
}

// namesPlainSettings reports whether a search is for whole names, as ^(HOST|PORT)= is, and none may hold a secret.
func namesPlainSettings(u *tool.Use) bool {
	pattern := strings.Join(searchPatterns(u), "|")
	isWhole := regexp.MustCompile(`^(\^(\w+|\([\w|]+\))=(\\?\||$))+$`).MatchString(pattern)
	names := strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune(`^()|\=`, r) })
	return isWhole && !u.Has("-v") && !slices.ContainsFunc(names, secret.IsVariable)
}

// filtersFields knows what cut does with one range.
func filtersFields(u *tool.Use, lines []tool.Row) ([]tool.Row, bool) {
	from, to, isRange := strings.Cut(u.Text("-f -c -b"), "-")
	if !isRange {
		to = from
	}
	first, err := strconv.Atoi(cmp.Or(from, "1"))
	last, lastErr := strconv.Atoi(cmp.Or(to, strconv.Itoa(math.MaxInt32)))
	if err != nil || lastErr != nil || first < 1 || last < first || u.Has("--complement -z") {
		return nil, false
	}
	delimiter := ""
	if u.Has("-f") {
		delimiter = cmp.Or(u.Text("-d"), "\t")
	}
	return tool.MapLines(lines, func(_ int, line string) []string {
		if !strings.Contains(line, delimiter) {
			return []string{line}
		}
		parts := strings.Split(line, delimiter)
		return []string{strings.Join(parts[min(first-1, len(parts)):min(last, len(parts))], delimiter)}
	})
}

// filtersEnds knows head and tail. A count of bytes is given to each line.
func filtersEnds(u *tool.Use, lines []tool.Row) ([]tool.Row, bool) {
	text := cmp.Or(u.Text("-n -c"), "10")
	for _, arg := range u.Args {
		digits, ok := strings.CutPrefix(arg.Text, "-")
		if ok && digits != "" && word.IsDigits(digits, "") {
			text = arg.Text[1:]
		}
	}
	count, err := strconv.Atoi(text)
	if err != nil || strings.ContainsAny(text, "+-") || u.Has("-z -r") || u.Text("-n -c") == "-"+text {
		return nil, false
	}
	isHead := u.Is("head")
	return tool.MapLines(lines, func(number int, line string) []string {
		switch kept := min(count, len(line)); {
		case u.Has("-c") && isHead:
			return []string{line[:kept]}
		case u.Has("-c"):
			return []string{line[len(line)-kept:]}
		case isHead && number > count, !isHead && number <= len(lines)-count:
			return nil
		}
		return []string{line}
	})
}

func keepsLines(_ *tool.Use, lines []tool.Row) ([]tool.Row, bool) { return lines, true }

// SeeksPatterns returns the patterns of a search, unless it is for the other lines.
func SeeksPatterns(u *tool.Use) string {
	if u.Has("-v") && !u.Tool.Is(tool.Interprets) { // to awk, -v sets a variable
		return ""
	}
	return strings.Join(searchPatterns(u), " ")
}
