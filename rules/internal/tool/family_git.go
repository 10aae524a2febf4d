package tool

import (
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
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
	rewritesHistory = []Danger{{Rule: "git.rewrite-history"}}
	expiresHistory  = []Danger{{Rule: "git.expire-history"}}
	skipsHooks      = []Danger{{Rule: "git.no-verify", When: avoidsHooks}}
)

// gitFamily has git, and the programs that rewrite its history.
var gitFamily = family{rules: gitRules, tools: []Tool{
	{
		Names: "git", Syntax: getopt.Abbreviated, OptionsFirst: true, Subcommands: gitSubcommands,
		Options: "-C= -P|--no-pager --no-optional-locks --literal-pathspecs",
		Opaque: `-c= --config-env= --git-dir= --work-tree= --namespace= --exec-path=? --attr-source= -p|--paginate
			--bare --no-replace-objects -v|--version -h|--help`,
		Does: worksInGitDir, Runs: runsAlias, Relays: true, Queries: usual + " -v version", HelpAfter: []string{"*"},
		Allows: "TOOL -C src status", Asks: "TOOL lfs env", Blocks: "TOOL diff --output=.env",
		Passes: "TOOL reset --hard -h",
	},
	{
		Names: "git-filter-repo git-filter-branch bfg", Opaque: filterOptions, Inert: filterDryRun,
		Dangers: rewritesHistory, Blocks: "TOOL --force", Passes: "TOOL -h",
	},
}}

var gitSubcommands = []Tool{
	{
		Verbs: []string{"status"}, Takes: names, Does: looksAtPathspecs, Prints: printsSomeFiles,
		Options: `-s|--short -b|--branch --porcelain=? --long -v|--verbose -u|--untracked-files=? --ignored=?
			--show-stash -z --ahead-behind --no-renames --ignore-submodules=?`,
	},
	{
		Verbs: []string{"diff|diff-tree|diff-index|diff-files"}, Takes: names, Does: diffs, Prints: printsChangedFiles,
		Options: gitDiffOptions + "--cached|--staged --merge-base -r --no-commit-id --root", Opaque: "--no-index",
	},
	{
		// No value may look like an option: these parse in two passes, and the first takes its options anywhere.
		Verbs:   []string{"log|show|whatchanged|rev-list|range-diff", "reflog show", "stash list|show"},
		Options: gitLogOptions, Syntax: getopt.Numeric, Takes: names, Does: readsHistory, Prints: printsRevisions,
	},
	{
		Verbs: []string{"shortlog"}, Syntax: getopt.Numeric, Takes: names, Does: readsHistory,
		Options: gitRevisionOptions + "-s|--summary -n|--numbered -e|--email -c|--committer --group=",
	},
	{
		Verbs: []string{"blame|annotate"}, Takes: names, Does: readsHistory,
		Options: `-L= -w -M=? -C=? -s -e|--show-email -l -n|--show-number -f|--show-name -t -b -c -p|--porcelain
			--line-porcelain --date= --since= --root --abbrev=? --ignore-rev=`,
		Opaque: "--contents=", Values: []Value{{"--contents", effect.Print}},
	},
	{
		Verbs: []string{"grep"}, Syntax: getopt.Numeric, Takes: names, Program: true, ProgramOptions: "-e -f",
		Dashed: "-e",
		Options: `-n|--line-number -i|--ignore-case -w|--word-regexp -v|--invert-match -E|--extended-regexp
			-F|--fixed-strings -P|--perl-regexp -I -a|--text -l|--files-with-matches|--name-only
			-L|--files-without-match -c|--count -o|--only-matching -h -H -q|--quiet -z|--null -e= -A|--after-context=
			-B|--before-context= -C|--context= -W|--function-context -p|--show-function --cached --and --or --not
			--all-match --heading --break --full-name --column --color=? --no-color --max-depth= -m|--max-count=`,
		Opaque: "-f= --no-index --untracked", Values: patternFile, Does: grepsTracked, Prints: printsMatchingFiles,
	},
	{
		Verbs: []string{"ls-files"}, Takes: names, Does: looksAtPathspecs, Prints: printsIndex,
		Options: `-c|--cached -d|--deleted -m|--modified -o|--others -i|--ignored -s|--stage -u|--unmerged -z -t -v
			--eol --exclude-standard -x|--exclude= --directory --error-unmatch --full-name --recurse-submodules
			--deduplicate`,
	},
	{
		Verbs: []string{"ls-tree"}, Options: "-r -d -t -l|--long -z --name-only --full-name --full-tree --abbrev=?",
		Takes: names, Does: looksAtPathspecs, Prints: printsSomeFiles,
	},
	{Verbs: []string{"cat-file"}, Options: "-p -t -s -e", Takes: names, Does: readsHistory},
	{Verbs: []string{"check-ignore|check-attr"}, Options: gitQueryOptions, Takes: names, Does: looksAtPathspecs},
	{
		Verbs: []string{
			"rev-parse|merge-base|describe|name-rev|show-ref|count-objects|cherry|show-branch|for-each-ref",
		},
		Options: gitQueryOptions, Takes: names, Does: readsHistory, Computes: findsTopLevel, Prints: printsRevisions,
	},
	{
		Verbs: []string{"symbolic-ref"}, Options: "--short -q|--quiet", Takes: names, Most: 1, Does: readsHistory,
		Prints: printsRevisions,
	},
	{
		Verbs: []string{"branch"}, Takes: names, Dashed: "--sort", Does: listsOrMakesRefs, Prints: printsRevisions,
		Options: gitRefOptions + "-a|--all -r|--remotes -v|--verbose --show-current --abbrev=? --no-abbrev",
		Opaque:  "-d|--delete -D -f|--force -m|--move -M -q|--quiet -u|--set-upstream-to=", Inert: "-h",
		Dangers: []Danger{{Rule: "git.branch-delete", Lines: []string{"-D", "-d -f"}}},
	},
	{
		Verbs: []string{"tag"}, Options: gitRefOptions + "-n=?", Opaque: "-a -s -d -f -m|--message= -F|--file=",
		Takes: names, Dashed: "--sort", Does: listsOrMakesRefs,
	},
	{
		Verbs: []string{"config"}, Takes: names, Opaque: "-f|--file= --add --unset --unset-all", Does: configuresGit,
		Options: `--get --get-all --get-regexp -l|--list --local --global --system --worktree --show-origin --show-scope
			--name-only --bool --int --all --type= --default= -z`,
	},
	{
		Verbs: []string{"remote get-url|show", "ls-remote"}, Takes: names, Dashed: "--sort", Does: namesKnownRemote,
		Options: "-n -q --push --all --heads --branches -t|--tags --refs --symref --exit-code --get-url --sort=",
	},
	{
		Verbs: []string{
			"worktree list", "submodule status|summary", "notes list|show", "lfs ls-files|status|version",
			"sparse-checkout list", "bisect log",
		},
		Options: "--porcelain -v|--verbose -l|--long -s -n --recursive --cached", Takes: names, Does: readsHistory,
	},
	{Verbs: []string{"remote"}, Options: "-v|--verbose", Takes: nothing, Does: changesUnlessListing},
	{Verbs: []string{"notes"}, Does: changesUnlessListing},
	{
		Verbs: []string{"submodule"}, Options: "-v|--verbose", Opaque: "-q|--quiet --cached", Syntax: getopt.InOrder,
		Takes: nothing, Does: changesUnlessListing, Runs: runsInSubmodules,
	},
	{Verbs: []string{"bisect run"}, Syntax: getopt.InOrder, Runs: runsBisection},

	{
		Verbs: []string{"add|stage"}, Does: changesRepository,
		Opaque: "-A|--all -u|--update -f|--force -v|--verbose -n|--dry-run -N|--intent-to-add -p|--patch",
	},
	{Verbs: []string{"cherry-pick|pull|revert|update-index"}, Does: changesRepository},
	{
		Verbs: []string{"commit"}, Inert: "-h --dry-run", Does: changesRepository, Dangers: skipsHooks,
		Opaque: `-n|--no-verify -a|--all -q|--quiet -s|--signoff -m|--message= -F|--file= -C= -c= -u=? -S=? --amend
			--no-edit --allow-empty --no-gpg-sign --author= --date= --fixup=`,
	},
	{
		Verbs: []string{"merge|rebase|am"}, Inert: "-h", Does: changesRepository, Runs: runsAfterCommits,
		Dangers: skipsHooks,
		Opaque:  "--no-verify -x|--exec= --onto= -s|--strategy= -X|--strategy-option= -i|--interactive -F|--file= -S=?",
	},
	{
		Verbs: []string{"push"}, Inert: gitDryRun, Does: changesRepository, Dangers: skipsHooks,
		Opaque: `-f|--force --force-with-lease=? --force-if-includes --mirror --all|--branches --tags --follow-tags
			--prune -d|--delete -u|--set-upstream -o|--push-option= --repo= --receive-pack|--exec= --recurse-submodules=
			--signed=? --no-verify --verify -v|--verbose -q|--quiet --progress --porcelain --atomic --thin -4|--ipv4
			-6|--ipv6`,
	},
	{
		Verbs: []string{"checkout"}, Opaque: gitCheckoutOptions + gitPathOptions + gitBranchOptions + "-b= -B= -l",
		Inert: "-h", Does: editsPathspecs,
	},
	{
		Verbs: []string{"switch"}, Inert: "-h", Does: changesRepository,
		Opaque: gitCheckoutOptions + gitBranchOptions + "-c|--create= -C|--force-create= --discard-changes",
	},
	{
		Verbs: []string{"restore"}, Inert: "-h", Does: editsPathspecs,
		Opaque: gitCheckoutOptions + gitPathOptions + "-s|--source= -S|--staged -W|--worktree",
	},
	{
		Verbs: []string{"rm|mv"}, Inert: gitDryRun, Does: editsPathspecs,
		Opaque: "-f|--force -r -k -q|--quiet -v|--verbose --cached --ignore-unmatch --pathspec-from-file=",
	},
	{
		Verbs: []string{"checkout-index|read-tree"}, Inert: gitDryRun, Does: changesRepository,
		Opaque: "-f|--force -a|--all -q|--quiet -u -m --reset --prefix= --recurse-submodules --no-recurse-submodules",
	},
	{
		// Git does not abbreviate --help, so --h is --hard.
		Verbs: []string{"reset"}, Inert: "-h", Does: changesRepository,
		Opaque: `--hard|--h --soft --mixed --merge --keep -q|--quiet -p|--patch --pathspec-from-file=
			--recurse-submodules=? --no-recurse-submodules`,
	},
	{
		Verbs: []string{"clean"}, Options: "-n|--dry-run -d -x -X", Inert: gitDryRun, Needs: "-n", Takes: names,
		Opaque: "-f|--force -e|--exclude= -i|--interactive -q|--quiet", Does: cleans,
	},
	{Verbs: []string{"apply"}, Opaque: "--check --stat --numstat --apply", Does: appliesPatch},
	{
		Verbs: []string{"stash"}, Inert: "-h", Does: changesRepository,
		Opaque:  "-m|--message= -q|--quiet -u|--include-untracked -a|--all -k|--keep-index --index",
		Dangers: []Danger{{Rule: "git.stash-drop", Lines: []string{"drop|clear"}}},
	},
	{
		Verbs: []string{"update-ref"}, Opaque: "-d -m= --no-deref", Inert: "-h", Does: changesRepository,
		Dangers: []Danger{{Rule: "git.stash-drop", Lines: []string{"-d refs/stash"}}},
	},
	{
		Verbs: []string{"worktree"}, Inert: "-h", Does: managesWorktrees,
		Opaque: "-f|--force -b= -B= -d|--detach -q|--quiet --checkout --track --orphan --lock --reason=",
	},
	{
		Verbs: []string{"clone|init"}, Inert: "-h", Does: makesRepository,
		Opaque: `-b|--branch|--initial-branch= --depth= -o|--origin= -c|--config= -j|--jobs= --filter= --reference=
			--template= --separate-git-dir= -q|--quiet --bare --mirror --single-branch
			--recursive|--recurse-submodules=?`,
	},
	{Verbs: []string{"archive"}, Opaque: "-o|--output= --format= --prefix= --remote=", Inert: "-h"},
	{
		Verbs: []string{"format-patch|bugreport|diagnose"}, Opaque: "-o|--output-directory= --output= --stdout",
		Inert:  "-h",
		Syntax: getopt.Numeric, Does: fillsOutputFolder,
	},
	{Verbs: []string{"bundle create"}, Opaque: "-q|--quiet --progress --all", Inert: "-h", Does: writesBundle},

	{Verbs: []string{"reflog expire|delete|drop", "prune"}, Inert: gitDryRun, Dangers: expiresHistory},
	{
		Verbs: []string{"reflog"}, Options: gitRevisionOptions + "-n= --committer=", Syntax: getopt.Numeric,
		Takes: names,
		Does:  showsReflog,
	},
	{
		Verbs: []string{"gc"}, Opaque: "--prune=? --aggressive --auto", Inert: "-h",
		Dangers: []Danger{{Rule: "git.expire-history", When: prunesNow}},
	},
	{
		Verbs: []string{"filter-branch|filter-repo"}, Opaque: filterOptions, Inert: filterDryRun,
		Dangers: rewritesHistory,
	},
}

var gitRules = []Rule{
	{
		ID:      "git.stash-drop",
		Reason:  "A stash may be the only copy of someone's work, and all worktrees share the list.",
		Advice:  "Leave it, since a stash costs nothing; pop removes one once it has applied cleanly",
		Instead: "git stash list",
		Block:   []string{"git stash drop", "git stash clear", "git stash drop stash@{1}"},
		Pass:    []string{"git stash pop", "git stash push -m drop"},
	},
	{
		ID:      "git.expire-history",
		Reason:  "The reflog and unreachable objects are the only way back from a bad reset, rebase or dropped stash.",
		Advice:  "Let git expire them on its own schedule",
		Instead: "git gc",
		Block:   []string{"git reflog expire --expire=now --all", "git gc --prune=now", "git prune"},
		Pass:    []string{"git reflog", "git gc --aggressive", "git fetch --prune", "git remote prune origin"},
	},
	{
		ID:      "git.rewrite-history",
		Reason:  "This rewrites every commit, and can drop the old ones and the remotes.",
		Advice:  "Leave it to the user, who should do it in a fresh clone. To look first",
		Instead: "git filter-repo --analyze",
		Block:   []string{"git filter-branch --tree-filter 'rm -f secret' HEAD", "git filter-repo --path src"},
		Pass:    []string{"git rebase -i HEAD~3"},
	},
	{
		ID:      "git.branch-delete",
		Off:     true,
		Reason:  "Forced deletion drops a branch whose commits may be nowhere else.",
		Advice:  "Delete it in the way that refuses unmerged work",
		Instead: "git branch -d topic",
		Block:   []string{"git branch -D topic", "git branch --delete --force topic"},
		Pass:    []string{"git branch -f topic HEAD"},
	},
	{
		ID:      "git.no-verify",
		Off:     true,
		Reason:  "This skips the repository's own checks.",
		Advice:  "Fix what the hook reports",
		Instead: "git commit -m 'Fix the lint errors'",
		Block: []string{
			"git commit --no-verify -m wip", "git commit -anm wip",
			"git -c core.hooksPath=/dev/null push",
		},
		Pass: []string{"git commit -m --no-verify", "git push -n"},
	},
}
