package readonly

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

const (
	gitGlobal = "-C= -P|--no-pager --no-optional-locks --literal-pathspecs"

	gitDiffOptions = ` -p|-u|--patch -s|--no-patch -U|--unified=? --raw --stat=? --stat-width= --numstat --shortstat --dirstat=? --summary --compact-summary
		--name-only --name-status --check --color=? --no-color --word-diff=? --color-words=? --color-moved=? -w|--ignore-all-space -b|--ignore-space-change
		--ignore-blank-lines --ignore-space-at-eol --ignore-cr-at-eol -M|--find-renames=? -C|--find-copies=? -B=? --no-renames --diff-filter= -S= -G=
		--pickaxe-regex --pickaxe-all -R --relative=? -a|--text -W|--function-context --exit-code --quiet --no-ext-diff --no-textconv --no-prefix --minimal
		--patience --histogram --full-index --abbrev=? --binary --submodule=? --ignore-submodules=? -z
		--stat-name-width= --stat-graph-width= --stat-count= --patch-with-stat --diff-algorithm= --word-diff-regex= --color-moved-ws= --ws-error-highlight=
		-I|--ignore-matching-lines= --inter-hunk-context= --src-prefix= --dst-prefix= --default-prefix -D|--irreversible-delete --find-copies-harder --find-object= `
	gitRevisionOptions = ` -n|--max-count= --skip= --since|--after= --until|--before= --author= --committer= --grep= --all-match --invert-grep -i -E -F -P
		--regexp-ignore-case --all --branches=? --tags=? --remotes=? --not --merges --no-merges --first-parent --ancestry-path=? --left-right --left-only
		--right-only --cherry --cherry-pick --cherry-mark --boundary --reverse --topo-order --date-order --full-history --simplify-by-decoration
		--max-parents= --min-parents= --no-walk=? -g|--walk-reflogs --oneline --pretty|--format=? --date= --relative-date --abbrev-commit --graph --parents
		--decorate=? --no-decorate --source --count --no-notes
		--author-date-order --simplify-merges --extended-regexp --fixed-strings --no-abbrev-commit --perl-regexp --basic-regexp --exclude= --glob= --reflog
		--children --full-diff --diff-merges= --decorate-refs= --decorate-refs-exclude= --notes=? --mailmap|--use-mailmap --no-show-signature `
	gitRefOptions = ` -l|--list --contains=? --no-contains=? --merged=? --no-merged=? --points-at= --sort= --format= --color=? --no-color --column=? --no-column
		-i|--ignore-case --omit-empty `
)

var gitForms = []form{
	{
		// No value may look like an option: these parse in two passes, and the first takes its options wherever they stand.
		names: "git", global: gitGlobal, operands: words, numeric: true, check: checkGit,
		verbs:   "log|show|whatchanged|rev-list|shortlog|range-diff, reflog show, stash list|show",
		options: gitDiffOptions + gitRevisionOptions + "--follow -L= -m -c --cc -e|--email --numbered --no-abbrev --objects",
	},
	{names: "git", global: gitGlobal, verbs: "shortlog", options: "-s|--summary -n|--numbered -e|--email -c|--committer --group= --all --no-merges --since= --until= --author=", operands: words, check: checkGit},
	{names: "git", global: gitGlobal, verbs: "reflog", options: gitRevisionOptions, operands: words, numeric: true, check: checkReflog},
	{
		names: "git", global: gitGlobal, verbs: "diff|diff-tree|diff-index|diff-files", operands: words, check: checkGitDiff,
		options: gitDiffOptions + "--cached|--staged --merge-base -r --no-commit-id --root",
	},
	{
		names: "git", global: gitGlobal, verbs: "status", operands: words, check: checkGit,
		options: "-s|--short -b|--branch --porcelain=? --long -v|--verbose -u|--untracked-files=? --ignored=? --show-stash -z --ahead-behind --no-renames --ignore-submodules=?",
	},
	{
		names: "git", global: gitGlobal, verbs: "blame|annotate", operands: words, check: checkGit,
		options: `-L= -w -M=? -C=? -s -e|--show-email -l -n|--show-number -f|--show-name -t -b -c -p|--porcelain --line-porcelain --date= --since= --root
			--abbrev=? --ignore-rev=`,
	},
	{
		names: "git", global: gitGlobal, verbs: "grep", operands: words, numeric: true, patterns: "-e", check: checkGitGrep,
		options: `-n|--line-number -i|--ignore-case -w|--word-regexp -v|--invert-match -E|--extended-regexp -F|--fixed-strings -P|--perl-regexp -I -a|--text
			-l|--files-with-matches|--name-only -L|--files-without-match -c|--count -o|--only-matching -h -H -q|--quiet -z|--null -e= -A|--after-context=
			-B|--before-context= -C|--context= -W|--function-context -p|--show-function --cached --and --or --not --all-match --heading --break --full-name
			--column --color=? --no-color --max-depth= -m|--max-count=`,
	},
	{
		names: "git", global: gitGlobal, verbs: "ls-files", operands: words, check: checkGit,
		options: `-c|--cached -d|--deleted -m|--modified -o|--others -i|--ignored -s|--stage -u|--unmerged -z -t -v --exclude-standard -x|--exclude= --directory
			--error-unmatch --full-name --eol --recurse-submodules --deduplicate`,
	},
	{names: "git", global: gitGlobal, verbs: "ls-tree", options: "-r -d -t -l|--long -z --name-only --full-name --full-tree --abbrev=?", operands: words, check: checkGit},
	{names: "git", global: gitGlobal, verbs: "cat-file", options: "-p -t -s -e", operands: words, check: checkGit},
	{
		names: "git", global: gitGlobal, operands: words, check: checkGit,
		verbs: "rev-parse|merge-base|describe|name-rev|show-ref|count-objects|check-ignore|check-attr|cherry|show-branch|for-each-ref",
		options: gitRefOptions + `--abbrev-ref=? --short=? --verify -q|--quiet --show-toplevel --show-prefix --show-cdup --git-dir --git-common-dir --absolute-git-dir
			--is-inside-work-tree --is-inside-git-dir --is-bare-repository --is-shallow-repository --symbolic-full-name --is-ancestor --fork-point -a|--all --tags --heads --always
			--long --dirty=? --abbrev=? --exact-match --match= --name-only --hash=? -v|--verbose -H -n --no-index --count=
			--symbolic --show-superproject-working-tree --first-parent --human-readable --non-matching --head --dereference --octopus --independent`,
	},
	{
		names: "git", global: gitGlobal, verbs: "branch", operands: words, patterns: "--sort", check: checkListing,
		options: gitRefOptions + "-a|--all -r|--remotes -v|--verbose --show-current --abbrev=? --no-abbrev",
	},
	{names: "git", global: gitGlobal, verbs: "tag", options: gitRefOptions + "-n=?", operands: words, patterns: "--sort", check: checkListing},
	{names: "git", global: gitGlobal, verbs: "symbolic-ref", options: "--short -q|--quiet", operands: words, most: 1, check: checkGit},
	{
		names: "git", global: gitGlobal, verbs: "config", operands: words, check: checkGitConfig,
		options: "--get --get-all --get-regexp -l|--list --local --global --system --worktree --show-origin --show-scope --name-only --bool --int --all --type= --default= -z",
	},
	{names: "git", global: gitGlobal, verbs: "remote, submodule", options: "-v|--verbose", check: checkGit},
	{names: "git", global: gitGlobal, verbs: "remote get-url|show, ls-remote", options: "-n -q --push --all --heads --branches -t|--tags --refs --symref --exit-code --get-url --sort=", patterns: "--sort", operands: words, check: checkRemoteName},
	{
		names: "git", global: gitGlobal, operands: words, check: checkGit,
		verbs:   "worktree list, submodule status|summary, notes list|show, lfs ls-files|status|env|version, sparse-checkout list, bisect log",
		options: "--porcelain -v|--verbose -l|--long -s -n --recursive --cached",
	},
	{names: "git", global: gitGlobal, verbs: "clean", options: "-n|--dry-run -d -x -X", needs: "-n", operands: words, check: checkGit},
}

// checkGit keeps git in the project, and away from secrets in the work tree and in history.
func checkGit(c *Checker, cmd *word.Command, args word.Args) error {
	git := sh.ParseGit(cmd)
	if err := c.word(cmd, git.Dir, reading{kind: listed}); err != nil {
		return err
	}
	if hasOperand(args, "-") {
		return errors.New("git could take the operand for an option") // "stash list" drops "--" and hands the rest to log
	}
	there := *cmd
	there.Dir = git.Dir
	printsContent := !word.Listed("status ls-files ls-tree check-ignore check-attr clean", git.Subcommand)
	for _, operand := range append(args.Values("-L"), args.Operands...) {
		name := operand.Tail(strings.LastIndexAny(operand.Text, ":)") + 1)
		if strings.HasPrefix(operand.Text, ":!") || strings.HasPrefix(operand.Text, ":^") || strings.HasPrefix(operand.Text, ":(exclude") {
			continue
		}
		if strings.HasPrefix(operand.Text, ":/") {
			name = operand.Tail(len(":/"))
		}
		if !name.Known() && isPlainText(name) {
			continue
		}
		how := reading{kind: listed}
		if printsContent && knownLister(name) == nil {
			how.kind = measured
		}
		if printsContent && secret.MatchedBy(name.Text) {
			return fmt.Errorf("%s is a secret", name)
		}
		if err := c.word(&there, name, how); err != nil {
			return err
		}
	}
	return nil
}

// checkGitDiff covers the implied --no-index. With a path outside the work tree, git compares whole folders, ignored files too.
func checkGitDiff(c *Checker, cmd *word.Command, args word.Args) error {
	if err := checkGit(c, cmd, args); err != nil || len(args.Operands) == 0 {
		return err
	}
	facts, there := c.Call.Places.Facts, *cmd
	there.Dir = word.Literal(machine.RealPath(facts, sh.ParseGit(cmd).Dir.Text))
	repo := c.Call.Repo(there.Dir.Text)
	if repo != nil && !machine.Within(repo.Root+"/.git", there.Dir.Text) && !slices.ContainsFunc(args.Operands, func(operand word.Word) bool {
		if lister := knownLister(operand); lister != nil {
			return lister.Name != "git"
		}
		if path.IsAbs(operand.Text) {
			return !machine.Within(repo.Root, path.Clean(operand.Text))
		}
		return !machine.Within(repo.Root, path.Join(there.Dir.Text, operand.Text))
	}) {
		return nil
	}
	return c.paths(&there, args.Operands, reading{kind: shown, recursive: true})
}

func checkGitGrep(c *Checker, cmd *word.Command, args word.Args) error {
	if !args.Has("-e") {
		args.Operands = args.After(1)
	}
	return cmp.Or(checkGit(c, cmd, args), c.trackedAmong(cmd, args.Operands, false))
}

// tracked checks the files that a git lister may print.
func (c *Checker) tracked(lister *word.Command) error {
	git := sh.ParseGit(lister)
	args := word.ParseArgs("-o|--others -i|--ignored -x|--exclude=", git.Args)
	if git.Subcommand == "ls-files" && (args.Has("-i") || args.Has("-o") && !args.Has("--exclude-standard")) {
		return errors.New("ignored files could be secrets")
	}
	if git.Subcommand != "ls-files" {
		args.Operands = nil
	}
	return c.trackedAmong(lister, args.Operands, args.Has("-o"))
}

func (c *Checker) trackedAmong(cmd *word.Command, operands []word.Word, untracked bool) error {
	dir := machine.RealPath(c.Call.Places.Facts, sh.ParseGit(cmd).Dir.Text)
	repo := c.Call.Repo(dir)
	if repo == nil {
		return errors.New("it is not in a git repository")
	}
	var pathspecs []string
	for _, operand := range operands {
		// An operand that is no path is a revision, and then all files count.
		if !operand.Known() || !strings.ContainsAny(operand.Text, "*:") && !machine.Exists(c.Call.Places.Facts, dir+"/"+operand.Text) {
			pathspecs = nil
			break
		}
		pathspecs = append(pathspecs, operand.Text)
	}
	files, err := repo.Files(dir, untracked, pathspecs...)
	return cmp.Or(err, c.names(dir, files, reading{}))
}

func checkReflog(c *Checker, cmd *word.Command, args word.Args) error {
	return cmp.Or(objectIf(word.Listed("expire delete drop write", args.Operand(0)) || !word.Join("", args.Operands...).Known(), "this changes the reflog"), checkGit(c, cmd, args))
}

func checkListing(c *Checker, cmd *word.Command, args word.Args) error {
	// To git tag, -n-1 is the same as no -n.
	lists := args.Has("-l", "--contains", "--no-contains", "--merged", "--no-merged", "--points-at") || args.Has("-n") && strings.Trim(args.Text("-n"), "0123456789") == ""
	return cmp.Or(objectIf(len(args.Operands) > 0 && !lists, "with a name, this makes a branch or a tag"), checkGit(c, cmd, word.Args{}))
}

func checkGitConfig(c *Checker, cmd *word.Command, args word.Args) error {
	// Options after the first operand are values to git config.
	leading := word.ParseLeading("--type= --default=", sh.ParseGit(cmd).Args)
	gets := leading.Has("--get", "--get-all", "--get-regexp", "-l", "--list")
	isOneKey := len(leading.Operands) == 1 && strings.Contains(leading.Operand(0), ".") && !leading.Operands[0].Wild()
	return cmp.Or(
		objectIf(!gets && !isOneKey && !word.Listed("get list", args.Operand(0)), "this changes git's configuration"),
		objectIf(slices.ContainsFunc(args.Operands, func(key word.Word) bool { return secret.IsVariable(key.Text) || !key.Known() }), "the setting may hold a secret"),
		checkGit(c, cmd, word.Args{}))
}

func checkRemoteName(c *Checker, cmd *word.Command, args word.Args) error {
	names := args.Operands
	if sh.ParseGit(cmd).Subcommand == "ls-remote" {
		names = names[:min(1, len(names))]
	}
	return cmp.Or(objectIf(strings.ContainsAny(word.Join("", names...).Text, ":/"+word.HoleMark), "it contacts an arbitrary URL"), checkGit(c, cmd, word.Args{}))
}
