// Package git describes git.
package git

import (
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/tool"
)

const (
	gitDiffOptions = ` -p|-u|--patch -s|--no-patch -U|--unified=? --raw --stat=? --stat-width= --numstat --shortstat
		--dirstat=? --summary --compact-summary --name-only --name-status --check --color=? --no-color --word-diff=?
		--color-words=? --color-moved=? -w|--ignore-all-space -b|--ignore-space-change --ignore-blank-lines
		--ignore-space-at-eol --ignore-cr-at-eol -M|--find-renames=? -C|--find-copies=? -B=? --no-renames --diff-filter=
		-S= -G= --pickaxe-regex --pickaxe-all -R --relative=? -a|--text -W|--function-context --exit-code --quiet
		--no-ext-diff --no-textconv --no-prefix --minimal --patience --histogram --full-index --abbrev=? --binary
		--submodule=? --ignore-submodules=? -z --stat-name-width= --stat-graph-width= --stat-count= --patch-with-stat
		--diff-algorithm= --word-diff-regex= --color-moved-ws= --ws-error-highlight= -I|--ignore-matching-lines=
		--inter-hunk-context= --src-prefix= --dst-prefix= --default-prefix -D|--irreversible-delete --find-copies-harder
		--find-object= --output= `
	gitRevisionOptions = ` --max-count= --skip= --since|--after= --until|--before= --author= --grep= --all-match
		--invert-grep -i|--regexp-ignore-case -E|--extended-regexp -F|--fixed-strings -P|--perl-regexp --basic-regexp
		--all --branches=? --tags=? --remotes=? --not --merges --no-merges --first-parent --ancestry-path=? --left-right
		--left-only --right-only --cherry --cherry-pick --cherry-mark --boundary --reverse --topo-order --date-order
		--full-history --simplify-by-decoration --max-parents= --min-parents= --no-walk=? -g|--walk-reflogs --oneline
		--pretty|--format=? --date= --relative-date --abbrev-commit --graph --parents --decorate=? --no-decorate
		--source --count --no-notes --author-date-order --simplify-merges --no-abbrev-commit --exclude= --glob= --reflog
		--children --full-diff --diff-merges= --decorate-refs= --decorate-refs-exclude= --notes=?
		--mailmap|--use-mailmap --no-show-signature `
	gitLogOptions = gitDiffOptions + gitRevisionOptions +
		"-n= --committer= --follow -L= -m -c --cc --no-abbrev --objects"
	gitRefOptions = ` -l|--list --contains=? --no-contains=? --merged=? --no-merged=? --points-at= --sort= --format=
		--color=? --no-color --column=? --no-column -i|--ignore-case --omit-empty `
	gitQueryOptions = gitRefOptions + `--abbrev-ref=? --short=? --verify -q|--quiet --show-toplevel --show-prefix
		--show-cdup --git-dir --git-common-dir --absolute-git-dir --is-inside-work-tree --is-inside-git-dir
		--is-bare-repository --is-shallow-repository --symbolic-full-name --is-ancestor --fork-point -a|--all --tags
		--heads --always --long --dirty=? --abbrev=? --exact-match --match= --name-only --hash=? -v|--verbose -H -n
		--no-index --count= --symbolic --show-superproject-working-tree --first-parent --human-readable --non-matching
		--head --dereference --octopus --independent`
	gitCheckoutOptions = ` -f|--force -q|--quiet -m|--merge --conflict= --progress --recurse-submodules=?
		--no-recurse-submodules --ignore-skip-worktree-bits `
	gitPathOptions   = ` -p|--patch -2|--ours -3|--theirs --overlay --pathspec-from-file= `
	gitBranchOptions = ` --orphan= -d|--detach -t|--track=? --guess --ignore-other-worktrees `

	gitSubmoduleOptions = `-f|--force --all --init --remote --recursive --checkout --merge --rebase -q|--quiet
		-N|--no-fetch --depth= -j|--jobs= --reference= --filter=`

	gitDryRun     = "-h -n|--dry-run"
	filterOptions = "-f|--force --path= --invert-paths --tree-filter= --index-filter= --env-filter= --msg-filter="
	filterDryRun  = "-h --analyze --dry-run --version"
)

var (
	rewritesHistory = []tool.Danger{{Rule: "git.rewrite-history"}}
	expiresHistory  = []tool.Danger{{Rule: "git.expire-history"}}
	skipsHooks      = []tool.Danger{{Rule: "git.no-verify", When: avoidsHooks}}
)

// Family has git, and the programs that rewrite its history.
var Family = tool.Family{Rules: gitRules, Tools: []tool.Tool{
	{
		Names: "git", Traits: tool.OwnDangers | tool.Relays,
		Grammar: tool.Grammar{Syntax: getopt.GNU, OptionsFirst: true, Help: tool.Usual + " -v version",
			HelpAfter: []string{"*"}, Options: "-C= -P|--no-pager --no-optional-locks --literal-pathspecs",
			Opaque: `-c= --config-env= --git-dir= --work-tree= --namespace= --exec-path=? --attr-source=
				-p|--paginate --bare --no-replace-objects -v|--version -h|--help`},
		Effects: tool.Effects{Func: worksInGitDir}, Runs: tool.Runs{Func: runsAlias, Alias: isOnlyAlias},
		Subcommands: gitSubcommands,
		Examples: tool.Examples{Blocks: "TOOL diff --output=.env", Passes: "TOOL reset --hard -h",
			Allows: "TOOL -C src status", Asks: "TOOL lfs env"},
	}, {
		Names:   "git-filter-repo git-filter-branch bfg",
		Grammar: tool.Grammar{Inert: filterDryRun, Opaque: filterOptions}, Dangers: rewritesHistory,
		Examples: tool.Examples{Blocks: "TOOL --force", Passes: "TOOL -h"},
	},
}}

var gitSubcommands = []tool.Tool{
	{
		Verbs: []string{"status"},
		Grammar: tool.Grammar{Options: `-s|--short -b|--branch --porcelain=? --long -v|--verbose
			-u|--untracked-files=? --ignored=? --show-stash -z --ahead-behind --no-renames
			--ignore-submodules=?`},
		Effects: tool.Effects{Operands: tool.Names, Func: looksAtPathspecs},
		Prints:  tool.Prints{Shape: printsSomeFiles},
	}, {
		Verbs: []string{"diff|diff-tree|diff-index|diff-files"},
		Grammar: tool.Grammar{
			Options: gitDiffOptions + "--cached|--staged --merge-base -r --no-commit-id --root",
			Opaque:  "--no-index",
		},
		Effects: tool.Effects{Operands: tool.Names, Func: diffs},
		Prints:  tool.Prints{Shape: printsChangedFiles},
	}, {
		// No value may look like an option: these parse in two passes, and the first takes its options anywhere.
		Verbs:   []string{"log|show|whatchanged|rev-list|range-diff", "reflog show", "stash list|show"},
		Grammar: tool.Grammar{Syntax: getopt.Numeric, Options: gitLogOptions},
		Effects: tool.Effects{Operands: tool.Names, Func: readsHistory},
		Prints:  tool.Prints{Shape: printsRevisions},
	}, {
		Verbs: []string{"shortlog"},
		Grammar: tool.Grammar{Syntax: getopt.Numeric,
			Options: gitRevisionOptions + "-s|--summary -n|--numbered -e|--email -c|--committer --group="},
		Effects: tool.Effects{Operands: tool.Names, Func: readsHistory},
	}, {
		Verbs: []string{"blame|annotate"},
		Grammar: tool.Grammar{Options: `-L= -w -M=? -C=? -s -e|--show-email -l -n|--show-number
			-f|--show-name -t -b -c -p|--porcelain --line-porcelain --date= --since= --root --abbrev=?
			--ignore-rev=`,
			Opaque: "--contents="},
		Effects: tool.Effects{Operands: tool.Names, Values: tool.Values{effect.Print: "--contents"},
			Func: readsHistory},
	}, {
		Verbs: []string{"grep"},
		Grammar: tool.Grammar{Syntax: getopt.Numeric, Dashed: "-e",
			Options: `-n|--line-number -i|--ignore-case -w|--word-regexp -v|--invert-match
				-E|--extended-regexp -F|--fixed-strings -P|--perl-regexp -I -a|--text
				-l|--files-with-matches|--name-only -L|--files-without-match -c|--count -o|--only-matching -h
				-H -q|--quiet -z|--null -e= -A|--after-context= -B|--before-context= -C|--context=
				-W|--function-context -p|--show-function --cached --and --or --not --all-match --heading
				--break --full-name --column --color=? --no-color --max-depth= -m|--max-count=`,
			Opaque: "-f= --no-index --untracked"},
		Effects: tool.Effects{Operands: tool.Names, Pattern: true, PatternOptions: "-e -f",
			Values: tool.Values{effect.Print: "-f"}, Func: grepsTracked},
		Prints: tool.Prints{Shape: printsMatchingFiles},
	}, {
		Verbs: []string{"ls-files"},
		Grammar: tool.Grammar{Options: `-c|--cached -d|--deleted -m|--modified -o|--others -i|--ignored
			-s|--stage -u|--unmerged -z -t -v --eol --exclude-standard -x|--exclude= --directory
			--error-unmatch --full-name --recurse-submodules --deduplicate`},
		Effects: tool.Effects{Operands: tool.Names, Func: looksAtPathspecs},
		Prints:  tool.Prints{Shape: printsIndex},
	}, {
		Verbs:   []string{"ls-tree"},
		Grammar: tool.Grammar{Options: "-r -d -t -l|--long -z --name-only --full-name --full-tree --abbrev=?"},
		Effects: tool.Effects{Operands: tool.Names, Func: looksAtPathspecs},
		Prints:  tool.Prints{Shape: printsSomeFiles},
	}, {
		Verbs: []string{"cat-file"}, Grammar: tool.Grammar{Options: "-p -t -s -e"},
		Effects: tool.Effects{Operands: tool.Names, Func: readsHistory},
	}, {
		Verbs: []string{"check-ignore|check-attr"}, Grammar: tool.Grammar{Options: gitQueryOptions},
		Effects: tool.Effects{Operands: tool.Names, Func: looksAtPathspecs},
	}, {
		Verbs: []string{
			"rev-parse|merge-base|describe|name-rev|show-ref|count-objects|cherry|show-branch|for-each-ref",
		},
		Grammar: tool.Grammar{Options: gitQueryOptions},
		Effects: tool.Effects{Operands: tool.Names, Func: readsHistory},
		Prints:  tool.Prints{Text: findsTopLevel, Shape: printsRevisions},
	}, {
		Verbs: []string{"symbolic-ref"}, Grammar: tool.Grammar{Options: "--short -q|--quiet"},
		Effects: tool.Effects{Operands: tool.Names, Max: 1, Func: readsHistory},
		Prints:  tool.Prints{Shape: printsRevisions},
	}, {
		Verbs: []string{"branch"},
		Grammar: tool.Grammar{Dashed: "--sort", Inert: "-h",
			Options: gitRefOptions + "-a|--all -r|--remotes -v|--verbose --show-current --abbrev=? --no-abbrev",
			Opaque:  "-d|--delete -D -f|--force -m|--move -M -q|--quiet -u|--set-upstream-to="},
		Effects: tool.Effects{Operands: tool.Names, Func: listsOrMakesRefs},
		Prints:  tool.Prints{Shape: printsRevisions},
		Dangers: []tool.Danger{{Rule: "git.branch-delete", Lines: []string{"-D", "-d -f"}}},
	}, {
		Verbs: []string{"tag"},
		Grammar: tool.Grammar{Dashed: "--sort", Options: gitRefOptions + "-n=?",
			Opaque: "-a -s -d -f -m|--message= -F|--file="},
		Effects: tool.Effects{Operands: tool.Names, Func: listsOrMakesRefs},
	}, {
		Verbs: []string{"config"},
		Grammar: tool.Grammar{Options: `--get --get-all --get-regexp -l|--list --local --global
			--system --worktree --show-origin --show-scope --name-only --bool --int --all --type=
			--default= -z`,
			Opaque: "-f|--file= --add --unset --unset-all"},
		Effects: tool.Effects{Operands: tool.Names, Func: configuresGit},
	}, {
		Verbs: []string{"remote get-url|show", "ls-remote"},
		Grammar: tool.Grammar{Dashed: "--sort",
			Options: "-n -q --push --all --heads --branches -t|--tags --refs --symref --exit-code --get-url --sort="},
		Effects: tool.Effects{Operands: tool.Names, Func: namesKnownRemote},
	}, {
		Verbs: []string{
			"worktree list", "submodule status|summary", "notes list|show", "lfs ls-files|status|version",
			"sparse-checkout list", "bisect log",
		},
		Grammar: tool.Grammar{Options: "--porcelain -v|--verbose -l|--long -s -n --recursive --cached"},
		Effects: tool.Effects{Operands: tool.Names, Func: readsHistory},
	}, {
		Verbs: []string{"remote"}, Grammar: tool.Grammar{Options: "-v|--verbose"},
		Effects: tool.Effects{Operands: tool.NoOperands, Func: listsRemotes},
	},
	{Verbs: []string{"notes"}, Effects: tool.Effects{Func: changesUnlessListing}},
	{
		Verbs:   []string{"submodule"},
		Grammar: tool.Grammar{Syntax: getopt.InOrder, Options: "-v|--verbose", Opaque: "-q|--quiet --cached"},
		Effects: tool.Effects{Operands: tool.NoOperands, Func: changesUnlessListing},
		Runs:    tool.Runs{Func: runsInSubmodules},
	}, {
		Verbs: []string{"bisect run"}, Grammar: tool.Grammar{Syntax: getopt.InOrder},
		Runs: tool.Runs{Func: runsBisection},
	}, {
		Verbs: []string{"add|stage"},
		Grammar: tool.Grammar{Opaque: `-A|--all -u|--update -f|--force -v|--verbose -n|--dry-run
			-N|--intent-to-add -p|--patch`},
		Effects: tool.Effects{Func: changesRepository},
	},
	{Verbs: []string{"cherry-pick|pull|revert|update-index"}, Effects: tool.Effects{Func: changesRepository}},
	{
		Verbs: []string{"commit"},
		Grammar: tool.Grammar{Inert: "-h --dry-run",
			Opaque: `-n|--no-verify -a|--all -q|--quiet -s|--signoff -m|--message= -F|--file= -C= -c=
				-u=? -S=? --amend --no-edit --allow-empty --no-gpg-sign --author= --date= --fixup=`},
		Effects: tool.Effects{Func: changesRepository}, Dangers: skipsHooks,
	}, {
		Verbs: []string{"merge|rebase|am"},
		Grammar: tool.Grammar{Inert: "-h",
			Opaque: `--no-verify -x|--exec= --onto= -s|--strategy= -X|--strategy-option= -i|--interactive
				-F|--file= -S=?`},
		Effects: tool.Effects{Func: changesRepository}, Runs: tool.Runs{Func: runsAfterCommits},
		Dangers: skipsHooks,
	}, {
		Verbs: []string{"push"},
		Grammar: tool.Grammar{Inert: gitDryRun,
			Opaque: `-f|--force --force-with-lease=? --force-if-includes --mirror --all|--branches --tags
				--follow-tags --prune -d|--delete -u|--set-upstream -o|--push-option= --repo=
				--receive-pack|--exec= --recurse-submodules= --signed=? --no-verify --verify -v|--verbose
				-q|--quiet --progress --porcelain --atomic --thin -4|--ipv4 -6|--ipv6`},
		Effects: tool.Effects{Func: changesRepository, StaysRemote: onlyAddsToServer},
		Dangers: skipsHooks,
	}, {
		Verbs: []string{"checkout"},
		Grammar: tool.Grammar{Inert: "-h",
			Opaque: gitCheckoutOptions + gitPathOptions + gitBranchOptions + "-b= -B= -l"},
		Effects: tool.Effects{Func: editsPathspecs},
	}, {
		Verbs: []string{"switch"},
		Grammar: tool.Grammar{Inert: "-h",
			Opaque: gitCheckoutOptions + gitBranchOptions + "-c|--create= -C|--force-create= --discard-changes"},
		Effects: tool.Effects{Func: changesRepository},
	}, {
		Verbs: []string{"restore"},
		Grammar: tool.Grammar{Inert: "-h",
			Opaque: gitCheckoutOptions + gitPathOptions + "-s|--source= -S|--staged -W|--worktree"},
		Effects: tool.Effects{Func: editsPathspecs},
	}, {
		Verbs: []string{"rm|mv"},
		Grammar: tool.Grammar{Inert: gitDryRun,
			Opaque: "-f|--force -r -k -q|--quiet -v|--verbose --cached --ignore-unmatch --pathspec-from-file="},
		Effects: tool.Effects{Func: editsPathspecs},
	}, {
		Verbs: []string{"checkout-index|read-tree"},
		Grammar: tool.Grammar{Inert: gitDryRun,
			Opaque: `-f|--force -a|--all -q|--quiet -u -m --reset --prefix= --recurse-submodules
				--no-recurse-submodules`},
		Effects: tool.Effects{Func: changesRepository},
	}, {
		// Git does not abbreviate --help, so --h is --hard.
		Verbs: []string{"reset"},
		Grammar: tool.Grammar{Inert: "-h",
			Opaque: `--hard|--h --soft --mixed --merge --keep -q|--quiet -p|--patch --pathspec-from-file=
				--recurse-submodules=? --no-recurse-submodules`},
		Effects: tool.Effects{Func: changesRepository},
	}, {
		Verbs: []string{"clean"},
		Grammar: tool.Grammar{Inert: gitDryRun, Options: "-n|--dry-run -d -x -X",
			Opaque: "-f|--force -e|--exclude= -i|--interactive -q|--quiet"},
		Effects: tool.Effects{Operands: tool.Names, Requires: "-n", Func: cleans},
	}, {
		Verbs: []string{"apply"}, Grammar: tool.Grammar{Opaque: "--check --stat --numstat --apply"},
		Effects: tool.Effects{Func: appliesPatch},
	}, {
		Verbs: []string{"stash"},
		Grammar: tool.Grammar{Inert: "-h",
			Opaque: "-m|--message= -q|--quiet -u|--include-untracked -a|--all -k|--keep-index --index"},
		Effects: tool.Effects{Func: changesRepository},
		Dangers: []tool.Danger{{Rule: "git.stash-drop", Lines: []string{"drop|clear"}}},
	}, {
		Verbs:   []string{"update-ref", "refs delete|update|rename"},
		Grammar: tool.Grammar{Inert: "-h", Opaque: "-d -m|--message= --no-deref --stdin -z"},
		Effects: tool.Effects{Func: changesRepository},
		Dangers: []tool.Danger{{Rule: "git.stash-drop", When: deletesStashRef}},
	}, {
		Verbs: []string{"worktree"},
		Grammar: tool.Grammar{Inert: "-h",
			Opaque: "-f|--force -b= -B= -d|--detach -q|--quiet --checkout --track --orphan --lock --reason="},
		Effects: tool.Effects{Func: managesWorktrees},
	}, {
		Verbs: []string{"clone|init"},
		Grammar: tool.Grammar{Inert: "-h",
			Opaque: `-b|--branch|--initial-branch= --depth= -o|--origin= -c|--config= -j|--jobs=
				--filter= --reference= --template= --separate-git-dir= -q|--quiet --bare --mirror
				--single-branch --recursive|--recurse-submodules=?`},
		Effects: tool.Effects{Func: makesRepository},
	}, {
		Verbs:   []string{"archive"},
		Grammar: tool.Grammar{Inert: "-h", Opaque: "-o|--output= --format= --prefix= --remote="},
	}, {
		Verbs:   []string{"format-patch|bugreport|diagnose"},
		Grammar: tool.Grammar{Syntax: getopt.Numeric, Inert: "-h", Opaque: "-o|--output-directory= --output= --stdout"},
		Effects: tool.Effects{Func: fillsOutputFolder},
	}, {
		Verbs:   []string{"bundle create"},
		Grammar: tool.Grammar{Inert: "-h", Opaque: "-q|--quiet --progress --all"},
		Effects: tool.Effects{Func: writesBundle},
	}, {
		Verbs: []string{"reflog expire|delete|drop", "prune"}, Grammar: tool.Grammar{Inert: gitDryRun},
		Dangers: expiresHistory,
	}, {
		Verbs:   []string{"reflog"},
		Grammar: tool.Grammar{Syntax: getopt.Numeric, Options: gitRevisionOptions + "-n= --committer="},
		Effects: tool.Effects{Operands: tool.Names, Func: showsReflog},
	}, {
		Verbs:   []string{"gc"},
		Grammar: tool.Grammar{Inert: "-h", Opaque: "--prune=? --aggressive --auto"},
		Dangers: []tool.Danger{{Rule: "git.expire-history", When: prunesNow}},
	}, {
		Verbs:   []string{"filter-branch|filter-repo"},
		Grammar: tool.Grammar{Inert: filterDryRun, Opaque: filterOptions}, Dangers: rewritesHistory,
	},
}

var gitRules = []tool.Rule{
	{
		ID:       "git.stash-drop",
		Reason:   "A stash may be the only copy of someone's work, and all worktrees share the list.",
		Advice:   "Leave it, since a stash costs nothing; pop removes one once it has applied cleanly",
		Instead:  "git stash list",
		Block:    []string{"git stash drop", "git stash clear", "git stash drop stash@{1}"},
		Pass:     []string{"git stash pop", "git stash push -m drop"},
		Remedies: []tool.Remedy{{Run: "TOOL stash list"}},
	}, {
		ID:     "git.expire-history",
		Reason: "The reflog and unreachable objects are the only way back from a bad reset, rebase or dropped stash.",
		Advice: "Let git expire them on its own schedule", Instead: "git gc",
		Block:    []string{"git reflog expire --expire=now --all", "git gc --prune=now", "git prune"},
		Pass:     []string{"git reflog", "git gc --aggressive", "git fetch --prune", "git remote prune origin"},
		Remedies: []tool.Remedy{{Run: "TOOL gc"}},
	}, {
		ID:       "git.rewrite-history",
		Reason:   "This rewrites every commit, and can drop the old ones and the remotes.",
		Advice:   "Leave it to the user, who should do it in a fresh clone. To look first",
		Instead:  "git filter-repo --analyze",
		Block:    []string{"git filter-branch --tree-filter 'rm -f secret' HEAD", "git filter-repo --path src"},
		Pass:     []string{"git rebase -i HEAD~3"},
		Remedies: []tool.Remedy{{When: "filter-repo", Run: "TOOL filter-repo --analyze"}},
	}, {
		ID: "git.branch-delete", Action: "off",
		Reason: "Forced deletion drops a branch whose commits may be nowhere else.",
		Advice: "Delete it in the way that refuses unmerged work", Instead: "git branch -d topic",
		Block:    []string{"git branch -D topic", "git branch --delete --force topic"},
		Pass:     []string{"git branch -f topic HEAD"},
		Remedies: []tool.Remedy{{Drop: "-D -d -f", From: "branch", To: "branch -d"}},
	}, {
		ID: "git.no-verify", Action: "off", Reason: "This skips the repository's own checks.",
		Advice: "Fix what the hook reports", Instead: "git commit -m 'Fix the lint errors'",
		Block: []string{
			"git commit --no-verify -m wip", "git commit -anm wip", "git -c core.hooksPath=/dev/null push",
		},
		Pass:     []string{"git commit -m --no-verify", "git push -n"},
		Remedies: []tool.Remedy{{Drop: "--no-verify", Advice: "Let the hook run, and fix what it reports"}},
	},
}
