package git

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// The rules here protect what all worktrees of a repository share.

var foreignStash = rule.Rule{
	Text: rule.Text{
		ID:      "git.foreign-stash",
		Reason:  "All worktrees share one stash list, and this entry is another worktree's.",
		Advice:  "Find your own entry and pop it by number",
		Instead: "git stash list",
		Block:   []string{"git -C ../project-worker2 stash pop"},
		Pass:    []string{"git stash pop", "cd ../project-worker2 && git stash && git pull && git stash pop"},
	},
	Program: "git",
	Command: func(call *rule.Call, u *tool.Use) rule.Finding { return judge(call, u, "stash", popsForeignStash) },
}

func popsForeignStash(in invocation) rule.Finding {
	if in.Operand(0) != "pop" || slices.ContainsFunc(in.earlier(), pushesStash) {
		return rule.Finding{}
	}
	repo, _ := in.repo()
	if repo == nil {
		return rule.Finding{}
	}
	n, _ := strconv.Atoi(strings.TrimFunc(in.Operand(1), func(r rune) bool { return !unicode.IsDigit(r) }))
	branch := repo.StashBranch(n)
	for _, other := range repo.OtherWorktrees() {
		if branch != "" && other.Branch() == branch && repo.Branch() != branch {
			where := in.call.Places.Show(other.Root)
			return rule.Because("It was made on " + branch + ", which is checked out in " + where + ".")
		}
	}
	return rule.Finding{}
}

func pushesStash(in invocation) bool {
	isImplied := len(in.Rest) == 0 || strings.HasPrefix(in.Rest[0].Text, "-")
	pushes := isImplied || word.Listed("push save", in.Operand(0))
	return in.Verb == "stash" && pushes
}

var worktreeRemove = rule.Rule{
	Text: rule.Text{
		ID:      "git.worktree-remove",
		Reason:  "Forced removal deletes the worktree's uncommitted work.",
		Advice:  "Commit or stash there first, then remove it without force",
		Instead: "git worktree remove ../project-worker2",
		Block:   []string{"git worktree remove --force ../project-worker2", "git worktree remove -f w3"},
		Pass:    []string{"git worktree add /tmp/try && git worktree remove --force /tmp/try", "git worktree prune"},
	},
	Program: "git",
	Command: func(call *rule.Call, u *tool.Use) rule.Finding { return judge(call, u, "worktree", removesWork) },
}

func removesWork(in invocation) rule.Finding {
	if in.Operand(0) != "remove" || !in.Has("-f") || len(in.Operands) < 2 {
		return rule.Finding{}
	}
	repo, dir := in.repo()
	if repo == nil {
		return rule.Because("The repository cannot be checked from here.")
	}
	for _, tree := range append(repo.OtherWorktrees(), repo) {
		if names(in.call, in.Operands[1], dir, tree) {
			if finding := dirty(in.call, tree); finding.Matched {
				return finding
			}
		}
	}
	return rule.Finding{}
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
	detail := "Changed in " + call.Places.Show(tree.Root) + ": " + rule.Some(files) + "."
	return rule.Finding{Matched: files != nil, Detail: detail}
}
