package report

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit/host/git"
)

const branchPrefix = "refs/heads/"

// A repository is how one stands now.
type repository struct {
	isGone bool
	// checkout is the main worktree, and current the branch there. Both are "" in a bare one.
	checkout, current string
	// trunk is the default branch, if there is one.
	trunk string
	// branches is nil where git could not tell, and says of each whether it is merged.
	branches map[string]bool
}

func (b *builder) repository(dir string) *repository {
	if b.repositories[dir] != nil {
		return b.repositories[dir]
	}
	r, ctx, runner := &repository{}, context.Background(), git.Runner{Dir: dir}
	b.repositories[dir] = r
	if _, err := os.Stat(dir); err != nil {
		r.isGone = os.IsNotExist(err)
		return r
	}
	list := func(options ...string) ([]string, error) {
		args := append([]string{"for-each-ref", "--format=%(refname:strip=2)"}, options...)
		listing, err := runner.Output(ctx, append(args, branchPrefix)...)
		return strings.Fields(listing), err
	}
	all, err := list()
	if err != nil {
		return r
	}
	r.branches = map[string]bool{}
	for _, name := range all {
		r.branches[name] = false
	}
	remotes := ""
	if checkout := git.At(git.Local(ctx), filepath.Dir(dir)); checkout != nil && filepath.Base(dir) == ".git" {
		r.checkout, r.current = checkout.Root, checkout.Branch()
		remotes = strings.TrimPrefix(checkout.Target("refs/remotes/origin/HEAD"), "refs/remotes/origin/")
	}
	for _, name := range []string{"trunk", "master", "main", remotes} {
		if _, exists := r.branches[name]; exists {
			r.trunk = name
		}
	}
	for _, base := range slices.Compact([]string{r.trunk, r.current}) {
		merged, _ := list("--merged=" + branchPrefix + base)
		for _, name := range merged {
			if name != base && name != r.trunk {
				r.branches[name] = true
			}
		}
	}
	return r
}

// fateOf finds out whether a person has dealt with the work of a run that has ended.
func (b *builder) fateOf(run *Run) Fate {
	if run.result.Repository != "" && run.Branch != "" && run.result.Tip != "" {
		r := b.repository(run.result.Repository)
		isMerged, exists := r.branches[run.Branch]
		switch {
		case r.isGone, r.branches != nil && !exists:
			return Gone
		case isMerged && run.isCommitted() && !b.isUndone(run):
			return Merged
		}
	}
	if b.isUndone(run) {
		return Gone
	}
	return ""
}

// isUndone reports whether the run's own undo command has been used, and not been taken back.
func (b *builder) isUndone(run *Run) (isUndone bool) {
	if run.result.FirstCall == "" {
		return false
	}
	undos, isRead := b.undos[run.Worktree]
	if !isRead {
		filter := archive.Filter{Marks: []string{archive.Mark("kind", string(archive.Undo))}}
		undos, _ = archive.ReadLog(b.Archive.LogPath(run.Worktree), filter) // then it still needs a person
		b.undos[run.Worktree] = undos
	}
	latest := run.result.FirstCall
	for _, undo := range undos {
		isOfWholeRun := strings.Contains(undo.Command, " --run") || strings.Contains(undo.Command, " --to")
		if undo.Undoes == run.result.FirstCall && isOfWholeRun {
			isUndone, latest = true, undo.ID
		} else if undo.Undoes == latest && latest != run.result.FirstCall {
			isUndone, latest = !isUndone, undo.ID
		}
	}
	return isUndone
}

// mergeCommand returns what brings a run's work into the main worktree, or "" if it is there.
func (b *builder) mergeCommand(run *Run) string {
	if run.result.Repository == "" || run.Branch == "" || run.Fate != "" {
		return ""
	}
	r := b.repository(run.result.Repository)
	if r.checkout == "" || run.Branch == r.trunk || len(run.Commits)+len(run.Diff) == 0 {
		return ""
	}
	var steps []string
	in := func(dir string, args ...string) {
		steps = append(steps, terminal.Quote(append([]string{"git", "-C", dir}, args...)...))
	}
	if run.hasUncommitted() {
		in(run.Worktree, "add", "--all")
		in(run.Worktree, "commit", "-m", "Finish the work of "+run.Instance)
	}
	if r.current == run.Branch && r.trunk != "" {
		in(r.checkout, "switch", r.trunk)
	}
	in(r.checkout, "merge", run.Branch)
	return strings.Join(steps, " && ")
}

// isCommitted reports whether the run committed its work, or a person has done that since.
func (r *Run) isCommitted() bool {
	if len(r.Commits) > 0 || len(r.Diff) == 0 {
		return len(r.Commits) > 0
	}
	runner := git.Runner{Dir: r.result.Repository}
	tip, _ := runner.Output(context.Background(), "rev-parse", branchPrefix+r.Branch)
	return strings.TrimSpace(tip) != r.result.Tip && !r.hasUncommitted()
}

// hasUncommitted looks only in a worktree that is still on the run's branch.
func (r *Run) hasUncommitted() bool {
	ctx := context.Background()
	if worktree := git.At(git.Local(ctx), r.Worktree); worktree == nil || worktree.Branch() != r.Branch {
		return false
	}
	listing, _ := (&git.Runner{Dir: r.Worktree}).Output(ctx, "status", "--porcelain", "-z", "-uall", "--no-renames")
	return slices.ContainsFunc(git.Items(listing), func(item string) bool {
		_, isRuns := slices.BinarySearch(r.FilesChanged, item[min(len(item), len("XY ")):])
		return isRuns
	})
}
