package readonly

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

const (
	contextOptions = ` -A|--after-context= -B|--before-context= -C|--context= -m|--max-count= -e|--regexp= -f|--file= -F|--fixed-strings -i|--ignore-case
		-v|--invert-match -w|--word-regexp -x|--line-regexp -c|--count -l|--files-with-matches -o|--only-matching -q|--quiet -n|--line-number -a|--text
		-H|--with-filename -b|--byte-offset --line-buffered `
	ripgrepOptions = contextOptions + `-S|--smart-case -s|--case-sensitive -P|--pcre2 -U|--multiline --multiline-dotall -N|--no-line-number -I|--no-filename
		-t|--type= -T|--type-not= --type-add= --type-list -g|--glob= --iglob= -r|--replace= -M|--max-columns= -d|--max-depth= --max-filesize= -j|--threads= -0|--null
		-p|--pretty -u|--unrestricted -.|--hidden --no-ignore --no-ignore-vcs --files --files-without-match --count-matches --heading --no-heading
		--column --vimgrep --json --stats --trim --passthru --color= --sort= --sortr= --no-messages --no-config --max-columns-preview
		--include-zero --crlf --no-column --context-separator= --no-context-separator --field-match-separator= --field-context-separator= --colors=
		-E|--encoding= --engine= --no-unicode --null-data --binary --sort-files --glob-case-insensitive --one-file-system --stop-on-nonmatch`
	fdOptions = `-H|--hidden -I|--no-ignore -u|--unrestricted -i|--ignore-case -s|--case-sensitive -g|--glob -F|--fixed-strings -a|--absolute-path -p|--full-path
		-0|--print0 -1 -l|--list-details -t|--type= -e|--extension= -E|--exclude= -d|--max-depth= --min-depth= --exact-depth= -S|--size= -o|--owner=
		--changed-within= --changed-before= --max-results= -c|--color= --strip-cwd-prefix=? --prune`
)

var searchForms = []form{
	{
		names: "grep egrep fgrep zgrep ggrep", script: "-e -f", files: "-f", patterns: "-e", numeric: true, operands: shown, check: checkGrep,
		options: contextOptions + `-E|--extended-regexp -G -P|--perl-regexp -r|--recursive -R|--dereference-recursive -L|--files-without-match -h|--no-filename -s|--no-messages -I
			-z|--null-data -Z|--null -T|--initial-tab -U --silent --color|--colour=? --include= --exclude= --exclude-dir= --binary-files= --no-group-separator --group-separator=`,
	},
	{names: "rg", options: ripgrepOptions, script: "-e -f --files --type-list", files: "-f", patterns: "-e", operands: shown, check: checkRipgrep},
	{names: "fd fdfind", options: fdOptions, script: "-", operands: listed},
}

// searchArgs reads the search of rg or fd with that tool's own grammar, since they give -g, -r and -E different meanings.
func searchArgs(cmd *word.Command) word.Args {
	if cmd.Name == "rg" {
		return getopt.Parse(getopt.Grammar{Options: ripgrepOptions}, cmd.Args)
	}
	return getopt.Parse(getopt.Grammar{Options: fdOptions}, cmd.Args[:sh.FdExecStart(cmd)])
}

func matchesAny(patterns []word.Word, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern word.Word) bool {
		matched, _ := path.Match(pattern.Text, name)
		return matched
	})
}

func searchRoots(args word.Args, patternless ...string) []word.Word {
	roots := args.After(1)
	if args.Has(patternless...) {
		roots = args.Operands
	}
	if len(roots) == 0 {
		return []word.Word{word.Literal(".")}
	}
	return roots
}

func checkGrep(c *Checker, cmd *word.Command, args word.Args) error {
	if err := c.spilledPattern(cmd, args); err != nil || !args.Has("-r", "-R") {
		return err
	}
	includes, excludes := args.Values("--include"), args.Values("--exclude")
	return c.paths(cmd, searchRoots(args, "-e", "-f"), reading{kind: shown, recursive: true, followsLinks: args.Has("-R"), skips: func(name string, isDir bool) bool {
		switch {
		case isDir:
			return matchesAny(args.Values("--exclude-dir"), name)
		case slices.ContainsFunc(includes, func(glob word.Word) bool { return !glob.Known() || place.MatchName(glob.Text, name) }):
			return false
		}
		// A file that no filter names is read unless the first filter is an --include.
		first := slices.IndexFunc(args.Options, func(o getopt.Option[word.Word]) bool { return o.Is("--include", "--exclude") })
		return matchesAny(excludes, name) || first >= 0 && args.Options[first].Is("--include")
	}})
}

// spilledPattern checks an unquoted pattern that matches files, since all matches but the first become files to search.
func (c *Checker) spilledPattern(cmd *word.Command, args word.Args) error {
	if len(args.Operands) == 0 || !args.Operands[0].Wild() && !args.Operands[0].Splits {
		return nil
	}
	return c.word(cmd, args.Operands[0], reading{kind: shown, recursive: true})
}

func checkRipgrep(c *Checker, cmd *word.Command, args word.Args) error {
	// With "-f -" the patterns use up the input, and rg searches the folder.
	readsStdin := cmd.Stdin.Text != "" && !args.Has("-f") && len(args.Operands)+len(args.Values("-e")) <= 1
	if args.Has("--files", "--type-list") || readsStdin {
		return c.spilledPattern(cmd, args)
	}
	return cmp.Or(c.spilledPattern(cmd, args), c.paths(cmd, searchRoots(args, "-e", "-f"), ignoring(cmd, args)))
}

// ignoring returns how rg and fd walk. A glob or a type that names a file overrides their skipping of it.
func ignoring(cmd *word.Command, args word.Args) reading {
	how := reading{kind: shown, recursive: true, skipsHidden: true, obeysIgnore: true}
	if args.Has("-u", "--unrestricted", "--no-ignore", "--no-ignore-vcs") || cmd.Name != "rg" && args.Has("-I") {
		how.obeysIgnore = false
	}
	if args.Has("-u", "--unrestricted", "--hidden", "-.", "-t", "--type-add") || cmd.Name != "rg" && args.Has("-H") {
		how.skipsHidden = false
	}
	globs := slices.DeleteFunc(args.Values("-g", "--iglob"), func(glob word.Word) bool { return strings.HasPrefix(glob.Text, "!") })
	if len(globs) > 0 && cmd.Name == "rg" {
		how.skipsHidden, how.obeysIgnore = false, false
		how.skips = func(name string, isDir bool) bool {
			return !isDir && !slices.ContainsFunc(globs, func(glob word.Word) bool {
				matched, err := doublestar.Match(strings.ToLower(path.Base(glob.Text)), strings.ToLower(name))
				return matched || err != nil || !glob.Known()
			})
		}
	}
	return how
}

// fdExec checks the search. The command after -x is checked by itself.
func (c *Checker) fdExec(cmd *word.Command) error {
	start := sh.FdExecStart(cmd)
	if slices.ContainsFunc(cmd.Args[start:], func(arg word.Word) bool {
		return arg.Text == ";" || !arg.Known() || strings.Contains(strings.ReplaceAll(arg.Text, "{}", ""), "{")
	}) {
		return errors.New("what fd would run is unknown")
	}
	search := *cmd
	search.Args, search.Wraps = cmd.Args[:start], false
	return c.Command(&search)
}

const findReads = `-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -fstype -type -xtype -maxdepth -mindepth -mtime -mmin -atime -amin
	-ctime -cmin -newer -newermt -newerct -size -perm -user -group -uid -gid -links -inum -empty -executable -readable -writable -nouser -nogroup -daystart
	-depth -xdev -mount -prune -quit -true -false -print -print0 -printf -ls -exec -not -a -and -o -or ! ( )`

func (c *Checker) find(cmd *word.Command) error {
	find := sh.ParseFind(cmd.Args)
	if find.FollowsLinks {
		return errors.New("find would follow links out of the project")
	}
	for _, p := range find.Primaries {
		if !word.Listed(findReads, p.Name) {
			return fmt.Errorf("the primary %s of find is not known to be read-only", strings.ReplaceAll(p.Name, word.HoleMark, "…"))
		}
		for _, arg := range p.Args {
			// An unknown word could also end an -exec early.
			if (arg.Splits || p.Runs()) && !isPlainText(arg) {
				return fmt.Errorf("%s is unknown, and could be a primary of find", arg)
			}
		}
	}
	return cmp.Or(c.globs(cmd, cmd.Args), c.paths(cmd, find.Roots, reading{kind: listed}))
}
