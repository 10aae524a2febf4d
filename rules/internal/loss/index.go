package loss

import (
	"path"

	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/machine"
)

// An index is what git knows of some files, by their paths from root. When git
// fails it is empty, so that every file counts as at risk.
type index struct {
	root string
	// answered is false when git failed, and outsideGit.
	answered, outsideGit bool
	safe                 map[string]bool // tracked and unchanged
	modified             map[string]bool
	// work holds the changed and untracked files, and the folders above them.
	work map[string]bool
}

// readIndex asks about the candidates, or about the whole worktree when there are none or many.
func readIndex(repo *gitrepo.Repo, candidates []candidate, fallbackRoot string) *index {
	const mostPathspecs = 100
	if repo == nil {
		return &index{root: fallbackRoot, outsideGit: true}
	}
	var pathspecs []string
	if len(candidates) <= mostPathspecs {
		for _, c := range candidates {
			pathspecs = append(pathspecs, ":(literal)"+machine.Relative(repo.Root, c.path))
		}
	}
	x := &index{root: repo.Root, modified: map[string]bool{}, work: map[string]bool{}}
	changes, err := repo.Changes(repo.Root, true, pathspecs...)
	if err != nil {
		return x
	}
	x.answered = true
	if x.safe, err = repo.Tracked(pathspecs...); err != nil {
		x.safe = nil
	}
	for _, change := range changes {
		delete(x.safe, change.Path)
		x.modified[change.Path] = !change.Untracked
		for name := change.Path; name != "." && !x.work[name]; name = path.Dir(name) {
			x.work[name] = true
		}
	}
	return x
}

// isWork reports whether git sees uncommitted work at or below a path.
func (x *index) isWork(relative string) bool { return x.work[relative] }
