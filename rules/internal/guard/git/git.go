// Package git holds the rules for git that need the repository or the policy.
package git

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/catalog/git"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Rules is the pack.
var Rules = []*rule.Rule{
	&protectedBranch, &neverPush, &forcePush, &deleteDefaultBranch,
	&resetHard, &resetMerge, &clean, &discard, &foreignStash, &worktreeInUse, &worktreeRemove,
}

// An invocation is one reading of a git command in a call.
type invocation struct {
	*tool.Use
	call *rule.Call
}

// judge applies a check to the subcommands that it is about, unless they are help or a dry run.
func judge(call *rule.Call, u *tool.Use, verbs string, check func(invocation) rule.Finding) rule.Finding {
	if !word.Listed(verbs, u.Verb) || u.IsInert() {
		return rule.Finding{}
	}
	return check(invocation{u, call})
}

// earlier returns the git commands that stand before this one.
func (in invocation) earlier() []invocation {
	var found []invocation
	for _, cmd := range in.call.Earlier(in.Command) {
		if cmd.Name == "git" {
			found = append(found, invocation{in.call.Use(cmd), in.call})
		}
	}
	return found
}

// repo returns the worktree that git works in and the real directory, or nil when that cannot be known.
func (in invocation) repo() (*gitrepo.Repo, string) {
	dir := git.RealDir(in.Use)
	if dir == "" {
		return nil, ""
	}
	return in.call.Repo(dir), dir
}

// isInNewCheckout reports whether git works in a repository or worktree that the script has made,
// and to which it has brought no work that exists only there.
func (in invocation) isInNewCheckout() bool {
	earlier := in.earlier()
	if git.IsRelocated(in.Use) || slices.ContainsFunc(earlier, invocation.popsStash) {
		return false
	}
	return slices.ContainsFunc(earlier, func(maker invocation) bool {
		root, makes := git.NewCheckout(maker.Use)
		if !makes || maker.Remote != in.Remote || !in.call.Possible(maker.Command) {
			return false
		}
		// Unlike init, clone and worktree add refuse a folder that holds anything.
		wasEmpty := maker.Verb != "init" && slices.Contains(in.Succeeded, maker.Command)
		dir := git.RealDir(in.Use)
		if dir == "" || !root.Exact() {
			return wasEmpty && root.Equal(git.Dir(in.Use))
		}
		return in.isNewFolder(maker, machine.RealPath(in.call.Places.Facts, root.Text), dir, wasEmpty)
	})
}

func (in invocation) isNewFolder(maker invocation, root, dir string, wasEmpty bool) bool {
	if !machine.Within(root, dir) {
		return false
	}
	if entries, _ := in.call.Places.Facts.ReadDir(root); len(entries) > 0 && !wasEmpty {
		return false
	}
	// If a clone fails and the folder is there all the same, git finds the repository above it.
	mayFallThrough := maker.Verb != "init" && !wasEmpty && in.call.Repo(dir) != nil
	if mayFallThrough && in.call.Exists(root) {
		return false
	}
	for _, cmd := range in.call.Earlier(in.Command) {
		for _, e := range in.call.Use(cmd).Effects().Files {
			makesFolder := e.Kind == effect.MakeDir && mayFallThrough && in.reaches(e, root)
			if makesFolder || in.movesInto(e, root) {
				return false
			}
		}
	}
	return true
}

func (in invocation) reaches(e effect.Effect, root string) bool {
	return in.mayLieIn(root, e.Command.Path(e.File))
}

func (in invocation) movesInto(e effect.Effect, root string) bool {
	return e.Kind == effect.Move && in.mayLieIn(root, e.Command.Path(e.Other)) && !in.reaches(e, root)
}

func (in invocation) mayLieIn(root string, file word.Word) bool {
	return !strings.HasPrefix(file.Text, "/") || machine.Within(root, machine.RealPath(in.call.Places.Facts, file.Text))
}

var worktreeInUse = rule.Rule{
	Text: rule.Text{
		ID:       "git.worktree-in-use",
		Reason:   "Another agent is working in this worktree.",
		Advice:   "Leave it until that agent has ended. To see the worktrees",
		Instead:  "git worktree list",
		Remedies: []tool.Remedy{{Run: "TOOL worktree list"}},
		Pass:     []string{"git worktree remove ../project-worker2"},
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
		ID:       "git.worktree-remove",
		Reason:   "Forced removal deletes the worktree's uncommitted work.",
		Advice:   "Commit or stash there first, then remove it without force",
		Instead:  "git worktree remove ../project-worker2",
		Remedies: []tool.Remedy{{Drop: "-f"}},
		Block:    []string{"git worktree remove --force ../project-worker2", "git worktree remove -f w3"},
		Pass:     []string{"git worktree add /tmp/try && git worktree remove --force /tmp/try", "git worktree prune"},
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

// The rules here protect what all worktrees of a repository share.

var foreignStash = rule.Rule{
	Text: rule.Text{
		ID:       "git.foreign-stash",
		Reason:   "All worktrees share one stash list, and this entry is another worktree's.",
		Advice:   "Find your own entry and pop it by number",
		Instead:  "git stash list",
		Remedies: []tool.Remedy{{Run: "TOOL stash list"}},
		Block:    []string{"git -C ../project-worker2 stash pop"},
		Pass:     []string{"git stash pop", "cd ../project-worker2 && git stash && git pull && git stash pop"},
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
