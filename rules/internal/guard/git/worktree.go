package git

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

var worktreeInUse = rule.Rule{
	Text: rule.Text{
		ID:      "git.worktree-in-use",
		Reason:  "Another agent is working in this worktree.",
		Advice:  "Leave it until that agent has ended. To see the worktrees",
		Instead: "git worktree list",
		Pass:    []string{"git worktree remove ../project-worker2"},
	},
	Program: "git",
	Command: func(call *rule.Call, u *tool.Use) rule.Finding { return judge(call, u, "worktree", evictsAgent) },
}

// evictsAgent also notes each worktree that goes, whose ignored files git deletes without a word.
func evictsAgent(in invocation) (finding rule.Finding) {
	for _, tree := range in.removedWorktrees() {
		if !slices.Contains(in.call.Removed, tree.Root) {
			in.call.Removed = append(in.call.Removed, tree.Root)
		}
		if others := in.call.Others(tree.Root); len(others) > 0 {
			finding = rule.Because("Live in " + in.call.Places.Show(tree.Root) + ": " + rule.Some(others) + ".")
		}
	}
	return finding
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
	if !in.removesWorktree() || !in.Has("-f") {
		return rule.Finding{}
	}
	if repo, _ := in.repo(); repo == nil {
		return uncheckable()
	}
	everything := selection{loses: tracked | hidden | unmerged | untracked | nested, submodules: removed}
	for _, tree := range in.removedWorktrees() {
		lost, err := in.lost(tree, tree.Root, everything)
		if err != nil {
			return unknown(err)
		}
		if len(lost) > 0 {
			return rule.Because("Changed in " + in.call.Places.Show(tree.Root) + ": " + rule.Some(lost.names()) + ".")
		}
	}
	return rule.Finding{}
}

func (in invocation) removesWorktree() bool { return in.Operand(0) == "remove" && len(in.Operands) > 1 }

// removedWorktrees returns the linked worktrees that the command may remove. Git also finds one by the end of its path.
func (in invocation) removedWorktrees() []*gitrepo.Repo {
	if !in.removesWorktree() {
		return nil
	}
	repo, dir := in.repo()
	if repo == nil {
		return nil
	}
	operand := in.Inner(in.Operands[1])
	return slices.DeleteFunc(append(repo.OtherWorktrees(), repo), func(tree *gitrepo.Repo) bool {
		mayBeNamed := !operand.Exact() || strings.HasSuffix(tree.Root, "/"+strings.TrimSuffix(operand.Text, "/")) ||
			tree.Root == machine.RealPath(in.call.Places.Facts, word.Under(word.Literal(dir), operand).Text)
		return !mayBeNamed || tree.GitDir() == tree.CommonDir()
	})
}
