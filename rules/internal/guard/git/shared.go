package git

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/guard/rule"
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
