package role

import (
	"path"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
)

var otherWorktree = rule.Rule{
	Text: rule.Text{
		ID:      "role.other-worktree",
		Reason:  "With --unattended, an agent writes only in its own worktree; the others have other writers.",
		Advice:  "Make the change in your own worktree, or report what should change there. Reading is free",
		Instead: "echo 'what should change' > /tmp/request.md",
		Pass:    []string{"git -C ../project-worker2 status"},
	},
	File:    writesInOtherWorktree,
	Command: changesOtherWorktree,
}

func writesInOtherWorktree(call *rule.Call, e effect.Effect, t place.Target) rule.Finding {
	if !call.Unattended || t.Remote {
		return rule.Finding{}
	}
	root := foreignWorktree(call, t.Path)
	if root == "" || call.Places.IsWritable(t.Path) || mayWrite(call, e, t) {
		return rule.Finding{}
	}
	return rule.Because("This writes " + call.Places.Show(t.Path) + ", in the worktree " + call.Places.Show(root) + ".")
}

func changesOtherWorktree(call *rule.Call, u *tool.Use) rule.Finding {
	if !call.Unattended || u.Remote != nil {
		return rule.Finding{}
	}
	for _, dir := range call.Resolve(u.Command, u.Effects().Repository, true) {
		root := foreignWorktree(call, dir.Path)
		if root != "" && !u.IsInert() && !call.Places.IsWritable(root) && !mayCommit(call, root) {
			return rule.Because("This changes the repository in the worktree " + call.Places.Show(root) + ".")
		}
	}
	return rule.Finding{}
}

// foreignWorktree returns the root of the worktree that holds name, unless that is the agent's own.
func foreignWorktree(call *rule.Call, name string) string {
	places := call.Places
	own, other := places.Checkout(name), places.OtherCheckout(name)
	switch {
	case places.InSharedGitDir(name):
		return ""
	case len(other) > len(own):
		return other
	case own == "" || own == places.Project:
		return ""
	}
	// The agent stands in it. The client moves agents only to worktrees of its own making; elsewhere it was a cd.
	if strings.HasSuffix(path.Dir(own), "/.claude/worktrees") && len(call.Others(own)) == 0 {
		return ""
	}
	return own
}
