package place

import (
	"path"
	"strings"

	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// worktrees sorts the checkouts of the project's repository by owner.
type worktrees struct {
	own, others []string
	commonDir   string
}

func (m *Map) checkouts() *worktrees {
	if m.worktrees != nil {
		return m.worktrees
	}
	m.worktrees = &worktrees{}
	if m.Project == "" || m.IsTempRoot(m.Project) {
		return m.worktrees
	}
	m.worktrees.own = []string{m.Project}
	repo := gitrepo.Find(m.Facts, m.Project)
	if repo == nil || repo.Root != m.Project {
		return m.worktrees
	}
	m.worktrees.commonDir = repo.CommonDir()
	for _, other := range repo.OtherWorktrees() {
		// An agent that has entered a worktree works there.
		if machine.Within(other.Root, m.Dir) && !machine.Within(other.Root, m.Project) {
			m.worktrees.own = append(m.worktrees.own, other.Root)
		} else {
			m.worktrees.others = append(m.worktrees.others, other.Root)
		}
	}
	return m.worktrees
}

// Checkout returns the root of the agent's own worktree that holds name, or "".
func (m *Map) Checkout(name string) string { return deepest(m.checkouts().own, name) }

// OtherCheckout returns the root of another worktree of the repository that holds name, or "".
func (m *Map) OtherCheckout(name string) string { return deepest(m.checkouts().others, name) }

// InSharedGitDir reports whether name lies in the folder that all worktrees of the repository share.
func (m *Map) InSharedGitDir(name string) bool { return machine.Within(m.checkouts().commonDir, name) }

func deepest(roots []string, name string) string {
	found := ""
	for _, root := range roots {
		if machine.Within(root, name) && len(root) > len(found) {
			found = root
		}
	}
	return found
}

func (m *Map) zoneInRepository(name string) (Zone, bool) {
	trees := m.checkouts()
	own, other := deepest(trees.own, name), deepest(trees.others, name)
	for _, root := range trees.others {
		if machine.Within(name, root) {
			return OtherWorktree, true
		}
	}
	for _, root := range trees.own {
		if machine.Within(name, root) {
			return ProjectRoot, true
		}
	}
	gitDir := deepest([]string{trees.commonDir, own + "/.git"}, name)
	switch {
	case gitDir != "" && gitDir != "/.git":
		if isGitScratch(machine.Relative(gitDir, name)) {
			return InProject, true
		}
		return GitData, true
	case len(other) > len(own):
		return OtherWorktree, true
	}
	return InProject, own != ""
}

// isGitScratch reports whether a path in .git holds no history: a stale lock, a
// hook, the state of an operation, or what another tool keeps there.
func isGitScratch(relative string) bool {
	top, below, _ := strings.Cut(relative, "/")
	if _, inWorktree, ok := strings.Cut(below, "/"); ok && top == "worktrees" {
		return isGitScratch(inWorktree)
	}
	const passingState = `rebase-merge rebase-apply sequencer rr-cache gc.log gc.pid description MERGE_HEAD MERGE_MSG
		MERGE_MODE CHERRY_PICK_HEAD REVERT_HEAD ORIG_HEAD FETCH_HEAD COMMIT_EDITMSG`
	isLeftOver := path.Ext(relative) == ".lock" || path.Ext(top) == ".swp"
	isLocalSetup := below != "" && word.Listed("hooks info", top)
	return !isGitsOwn(top) || isLeftOver || isLocalSetup || word.Listed(passingState, top)
}

// isGitsOwn reports whether a name at the top of .git is git's, may be, or holds the content or keys of an extension.
func isGitsOwn(name string) bool {
	const own = `. objects refs logs head index config config.worktree packed-refs reftable shallow worktrees modules
		branches remotes hooks info common commondir gitdir locked lost-found svn lfs annex git-crypt`
	isState := name == strings.ToUpper(name) && strings.Contains(name, "_") // as BISECT_LOG is
	return word.Listed(own, strings.ToLower(name)) || isState || strings.HasPrefix(name, "sharedindex.") ||
		strings.ContainsAny(name, Unnamed+"*?[")
}
