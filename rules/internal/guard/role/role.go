// Package role holds the rules that keep each agent to the paths of its role, and to its own worktree.
package role

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
)

// Rules is the pack.
var Rules = []*rule.Rule{&writeFence, &otherWorktree}

var writeFence = rule.Rule{
	Text: rule.Text{
		ID:      "role.write-fence",
		Reason:  "With --role, an agent writes only to its role's paths; the others have other writers.",
		Advice:  "Report what should change there. Temp folders are free",
		Instead: "echo 'what should change' > /tmp/request.md",
		Pass:    []string{"echo x > /dev/null"},
	},
	File:    writesOutside,
	Command: changesForeignRepository,
}

func writesOutside(call *rule.Call, e effect.Effect, t place.Target) rule.Finding {
	if call.Policy.Role == "" || t.Remote || t.Zone == place.Device || call.Places.IsTemp(t.Path) {
		return rule.Finding{}
	}
	if mayWrite(call, e, t) {
		return rule.Finding{}
	}
	name := call.Places.Show(t.Path)
	if t.Zone == place.Unknown || strings.HasPrefix(name, "…") {
		name = e.File.String() + ", which could be anywhere"
	}
	return refusal(call, name)
}

func mayWrite(call *rule.Call, e effect.Effect, t place.Target) bool {
	isTree := e.Recursive && (e.Kind == effect.Create || call.IsDir(t.Path))
	isDir := isTree || t.Extent != place.Itself
	return t.Zone != place.Unknown && slices.ContainsFunc(call.Fence(), func(fence place.Pattern) bool {
		switch {
		case e.Kind == effect.MakeDir:
			return fence.Matches(t.Path) || machine.Within(t.Path, fence.Base)
		case isDir: // the fence must take any name in it, at any depth
			return fence.Matches(t.Path+"/…") && fence.Matches(t.Path+"/…/…")
		}
		return fence.Matches(t.Path)
	})
}

// mayCommit lets a role commit, merge and switch in a worktree where it may write something.
func mayCommit(call *rule.Call, root string) bool {
	return slices.ContainsFunc(call.Fence(), func(fence place.Pattern) bool {
		return fence.Matches(root+"/…") || call.Places.Checkout(fence.Base) == root
	})
}

func changesForeignRepository(call *rule.Call, u *tool.Use) rule.Finding {
	if call.Policy.Role == "" || u.Remote != nil {
		return rule.Finding{}
	}
	for _, dir := range call.Resolve(u.Command, u.Effects().Repository, true) {
		root := dir.Path
		if repo := call.Repo(dir.Path); repo != nil {
			root = repo.Root
		}
		if !call.Places.IsTemp(dir.Path) && !mayCommit(call, root) {
			return refusal(call, "the repository in "+call.Places.Show(root))
		}
	}
	return rule.Finding{}
}

func refusal(call *rule.Call, what string) rule.Finding {
	policy := call.Policy
	switch {
	case policy.RoleProblem != "":
		return rule.Because("All writes are blocked, because " + policy.RoleProblem + ".")
	case len(policy.RoleWrite) == 0:
		return rule.Because(fmt.Sprintf("The role %s is read-only, and this writes %s.", policy.Role, what))
	}
	paths := strings.Join(policy.RoleWrite, ", ")
	return rule.Because(fmt.Sprintf("This writes %s, and the role %s may write: %s.", what, policy.Role, paths))
}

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
