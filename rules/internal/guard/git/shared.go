package git

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// The rules here protect what all worktrees of a repository share.

var gitTool = rule.Tool{Names: "git", Options: "-C= -c= --git-dir= --work-tree= -m|--message= -n|--dry-run", Harmless: "-h"}

var stashDrop = rule.Rule{
	ID:      "git.stash-drop",
	Reason:  "A stash may be the only copy of someone's work, and all worktrees share the list.",
	Advice:  "Leave it, since a stash costs nothing; pop removes one once it has applied cleanly",
	Instead: "git stash list",
	Uses:    []rule.Use{{Tool: &gitTool, Lines: "stash drop|clear\n update-ref -d refs/stash"}},
	Block:   []string{"git stash drop", "git stash clear", "git stash drop stash@{1}"},
	Pass:    []string{"git stash pop", "git stash push -m drop"},
}

var foreignStash = rule.Rule{
	ID:       "git.foreign-stash",
	Reason:   "All worktrees share one stash list, and this entry is another worktree's.",
	Advice:   "Find your own entry and pop it by number",
	Instead:  "git stash list",
	Programs: "git",
	Command: func(call *rule.Call, cmd *word.Command) rule.Finding {
		stash, ok := parse(call, cmd, "stash", "")
		if !ok || stash.Operand(0) != "pop" || slices.ContainsFunc(call.Earlier(cmd), pushesStash) {
			return rule.Finding{}
		}
		repo, _ := stash.repo()
		if repo == nil {
			return rule.Finding{}
		}
		n, _ := strconv.Atoi(strings.TrimFunc(stash.Operand(1), func(r rune) bool { return !unicode.IsDigit(r) }))
		branch := repo.StashBranch(n)
		for _, other := range repo.OtherWorktrees() {
			if branch != "" && other.Branch() == branch && repo.Branch() != branch {
				return rule.Because("It was made on " + branch + ", which is checked out in " + call.Places.Show(other.Root) + ".")
			}
		}
		return rule.Finding{}
	},
	Block: []string{"git -C ../project-worker2 stash pop"},
	Pass:  []string{"git stash pop", "cd ../project-worker2 && git stash && git pull && git stash pop"},
}

func pushesStash(cmd *word.Command) bool {
	if cmd.Name != "git" {
		return false
	}
	git := sh.ParseGit(cmd)
	return git.Subcommand == "stash" && (len(git.Args) == 0 || strings.HasPrefix(git.Args[0].Text, "-") || word.Listed("push save", git.Args[0].Text))
}

var worktreeRemove = rule.Rule{
	ID:       "git.worktree-remove",
	Reason:   "Forced removal deletes the worktree's uncommitted work.",
	Advice:   "Commit or stash there first, then remove it without force",
	Instead:  "git worktree remove ../project-worker2",
	Programs: "git",
	Command: func(call *rule.Call, cmd *word.Command) rule.Finding {
		in, ok := parse(call, cmd, "worktree", "-f|--force")
		if !ok || in.Operand(0) != "remove" || !in.Has("-f") || len(in.Operands) < 2 {
			return rule.Finding{}
		}
		repo, dir := in.repo()
		if repo == nil {
			return rule.Because("The repository cannot be checked from here.")
		}
		for _, tree := range append(repo.OtherWorktrees(), repo) {
			if names(call, in.Operands[1], dir, tree) {
				if finding := dirty(call, tree); finding.Matched {
					return finding
				}
			}
		}
		return rule.Finding{}
	},
	Block: []string{"git worktree remove --force ../project-worker2", "git worktree remove -f w3"},
	Pass:  []string{"git worktree add /tmp/try && git worktree remove --force /tmp/try", "git worktree prune"},
}

// names reports whether operand may name the worktree, which git also finds by the end of its path.
func names(call *rule.Call, operand word.Word, dir string, tree *gitrepo.Repo) bool {
	if !operand.Known() || operand.Wild() {
		return tree.GitDir() != tree.CommonDir()
	}
	return strings.HasSuffix(tree.Root, "/"+strings.TrimSuffix(operand.Text, "/")) ||
		tree.Root == machine.RealPath(call.Places.Facts, word.Under(word.Literal(dir), operand).Text)
}

func dirty(call *rule.Call, tree *gitrepo.Repo) rule.Finding {
	changes, err := tree.Changes(tree.Root, true)
	if err != nil {
		return rule.Because("What would be lost is unknown: " + err.Error() + ".")
	}
	var files []string
	for _, change := range changes {
		files = append(files, change.Path)
	}
	return rule.Finding{Matched: files != nil, Detail: "Changed in " + call.Places.Show(tree.Root) + ": " + rule.Some(files) + "."}
}

var expireHistory = rule.Rule{
	ID:       "git.expire-history",
	Reason:   "The reflog and unreachable objects are the only way back from a bad reset, rebase or dropped stash.",
	Advice:   "Let git expire them on its own schedule",
	Instead:  "git gc",
	Uses:     []rule.Use{{Tool: &gitTool, Lines: "reflog expire|delete|drop !-n\n prune !-n"}},
	Programs: "git",
	Command: func(call *rule.Call, cmd *word.Command) rule.Finding {
		gc, ok := parse(call, cmd, "gc", "--prune=?")
		if !ok {
			return rule.Finding{}
		}
		limits := gc.Values("--prune")
		for _, setting := range []string{"gc.pruneExpire", "gc.reflogExpire", "gc.reflogExpireUnreachable"} {
			limit, _ := gc.git.Config(setting)
			limits = append(limits, limit)
		}
		return rule.When(slices.ContainsFunc(limits, func(limit word.Word) bool { return word.Listed("now all 0", limit.Text) }))
	},
	Block: []string{"git reflog expire --expire=now --all", "git gc --prune=now", "git prune"},
	Pass:  []string{"git reflog", "git gc --aggressive", "git fetch --prune", "git remote prune origin"},
}

var rewriteHistory = rule.Rule{
	ID:      "git.rewrite-history",
	Reason:  "This rewrites every commit, and can drop the old ones and the remotes.",
	Advice:  "Leave it to the user, who should do it in a fresh clone. To look first",
	Instead: "git filter-repo --analyze",
	Uses: []rule.Use{
		{Tool: &gitTool, Lines: "filter-branch\n filter-repo !--analyze|--dry-run|--version"},
		{Tool: &rule.Tool{Names: "git-filter-repo git-filter-branch bfg", Harmless: "-h"}, Lines: "!--analyze|--dry-run"},
	},
	Block: []string{"git filter-branch --tree-filter 'rm -f secret' HEAD", "git filter-repo --path src"},
	Pass:  []string{"git rebase -i HEAD~3"},
}

var branchDelete = rule.Rule{
	ID:       "git.branch-delete",
	Off:      true,
	Reason:   "Forced deletion drops a branch whose commits may be nowhere else.",
	Advice:   "Delete it in the way that refuses unmerged work",
	Instead:  "git branch -d topic",
	Programs: "git",
	Command: func(call *rule.Call, cmd *word.Command) rule.Finding {
		branch, ok := parse(call, cmd, "branch", "-d|--delete -f|--force")
		return rule.When(ok && (branch.Has("-D") || branch.Has("-d") && branch.Has("-f")))
	},
	Block: []string{"git branch -D topic", "git branch --delete --force topic"},
	Pass:  []string{"git branch -f topic HEAD"},
}

var noVerify = rule.Rule{
	ID:       "git.no-verify",
	Off:      true,
	Reason:   "This skips the repository's own checks.",
	Advice:   "Fix what the hook reports",
	Instead:  "git commit -m 'Fix the lint errors'",
	Programs: "git",
	Command: func(call *rule.Call, cmd *word.Command) rule.Finding {
		in, ok := parse(call, cmd, "commit push merge rebase am", "--no-verify -m|--message= -F|--file= -C= -c= -u=? -S=?")
		_, hooksMoved := in.git.Config("core.hooksPath")
		return rule.When(ok && (hooksMoved || in.Has("--no-verify") || in.git.Subcommand == "commit" && in.Has("-n")))
	},
	Block: []string{"git commit --no-verify -m wip", "git commit -anm wip", "git -c core.hooksPath=/dev/null push"},
	Pass:  []string{"git commit -m --no-verify", "git push -n"},
}
