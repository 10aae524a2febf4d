package change

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/hookkit/host/git"
)

// A Summary is what an agent has changed in a worktree, all its calls taken together.
type Summary struct {
	Worktree string `json:"worktree"`
	// Branch is the one that it left checked out, if any.
	Branch  string        `json:"branch,omitempty"`
	Commits []repo.Commit `json:"commits"`
	Files   []File        `json:"files"`
	// Partial means that something was left out of a snapshot, so that more may have changed.
	Partial bool `json:"partial,omitempty"`
}

// Empty reports whether no changed file and no commit was found.
func (s Summary) Empty() bool { return len(s.Commits)+len(s.Files) == 0 }

// A Verb is what happened to a file. A rename is a delete and an addition.
type Verb string

// The verbs.
const (
	Added    Verb = "added"
	Modified Verb = "modified"
	Deleted  Verb = "deleted"
)

// A File is one that differs from how the agent found it, whether or not that is committed.
type File struct {
	// Path is relative to the worktree, with slashes.
	Path   string `json:"path"`
	Change Verb   `json:"change"`
	// Lines is nil for a binary or a large file, and past the first few hundred.
	Lines *Lines `json:"lines,omitempty"`
}

// VerbOf says what a change did to its file.
func VerbOf(file snapshot.Change) Verb {
	switch {
	case !file.Before.IsFile():
		return Added
	case !file.After.IsFile():
		return Deleted
	}
	return Modified
}

// Net returns each file that some changes, the latest first, have left other than they found it.
// It passes over what git ignores, git's own files, and what lies outside the worktree.
func (h *History) Net(ctx context.Context, changes []*Change) []snapshot.Change {
	net := map[string]snapshot.Change{}
	for _, c := range changes {
		for _, file := range c.Files {
			if later, found := net[file.Path]; found {
				file.After = later.After
			}
			if !c.InGitDir(file.Path) && !filepath.IsAbs(h.Relative(file.Path)) {
				net[file.Path] = file
			}
		}
	}
	var files []snapshot.Change
	var paths []string
	for _, path := range slices.Sorted(maps.Keys(net)) {
		const executable = 0o100
		before, after := net[path].Before, net[path].After
		isSame := before.SameContent(after) && (before.Mode^after.Mode)&executable == 0
		if !isSame && net[path].IsOfFile() {
			files, paths = append(files, net[path]), append(paths, h.Relative(path))
		}
	}
	ignored, _ := repo.Ignored(ctx, h.Worktree, paths) // outside git, nothing is
	var names []string
	for path := range ignored {
		names = append(names, h.NameIn(changes[len(changes)-1].Before.Head, path), h.NameIn(changes[0].newHead, path))
	}
	tracked := h.Git.Lookup(ctx, names)
	return slices.DeleteFunc(files, func(file snapshot.Change) bool {
		was, is := h.NameIn(changes[len(changes)-1].Before.Head, file.Path), h.NameIn(changes[0].newHead, file.Path)
		return ignored[h.Relative(file.Path)] && tracked[was].ID+tracked[is].ID == ""
	})
}

// Summarize tells what some changes, the latest first, and their [History.Net] come to.
func (h *History) Summarize(ctx context.Context, changes []*Change, net []snapshot.Change) Summary {
	const mostCounted = 300
	s := Summary{Worktree: h.Worktree, Commits: h.commitsOf(ctx, changes), Files: []File{}}
	for i, changed := range net {
		file := File{Path: h.Relative(changed.Path), Change: VerbOf(changed)}
		if i < mostCounted {
			file.Lines = h.LinesOf(changed)
		}
		s.Files = append(s.Files, file)
	}
	if i := slices.IndexFunc(changes, func(c *Change) bool { return c.newGit != "" }); i >= 0 {
		s.Branch = strings.TrimPrefix(h.State(changes[i].newGit).Head.Ref, "refs/heads/")
	} else if worktree := git.At(git.Local(ctx), h.Worktree); worktree != nil {
		s.Branch = worktree.Branch()
	}
	s.Partial = h.Err() != nil
	return s
}

// LinesOf returns nil for a file that is not one of lines.
func (h *History) LinesOf(file snapshot.Change) *Lines {
	before, wasText := h.Text(file.Path, file.Before)
	after, isText := h.Text(file.Path, file.After)
	if !wasText || !isText {
		return nil
	}
	count := CountLines(before, after)
	return &count
}

// commitsOf lists the commits that some changes made and left on a ref, the oldest first.
func (h *History) commitsOf(ctx context.Context, changes []*Change) []repo.Commit {
	var first []string
	// left has where each ref was last put. Any tip that was not put by them is somebody else's.
	left, own, foreign := map[string]string{}, map[string]bool{}, map[string]bool{}
	for _, c := range slices.Backward(changes) {
		git := c.Git()
		if first == nil && (!git.Before.IsZero() || c.Before.Head != "") { // an older record has only the head
			first = append(git.Before.Tips(), c.Before.Head)
		}
		for _, tip := range git.Before.Tips() {
			foreign[tip] = !own[tip]
		}
		moves := git.Moves()
		if git.Before.IsZero() && c.Whole && c.newHead != c.Before.Head { // it made the repository
			moves = []repo.Move{{Ref: h.State(c.newGit).Head.Ref, To: c.newHead}}
		}
		for _, move := range moves {
			left[move.Ref], own[move.To] = move.To, !foreign[move.To]
		}
	}
	isNone := func(id string) bool { return id == "" }
	tips := slices.DeleteFunc(slices.Collect(maps.Values(left)), isNone)
	commits := h.Git.Commits(ctx, tips, slices.DeleteFunc(first, isNone))
	return append([]repo.Commit{}, slices.DeleteFunc(commits, func(c repo.Commit) bool { return foreign[c.ID] })...)
}

// Around returns the part of the history on which the changes of some of its calls depend, which is
// quicker to ask. Its Git needs closing.
func (h *History) Around(calls []*archive.Record) *History {
	const mostUnderWay = 64
	after := func(line int) int {
		return sort.Search(len(h.Calls), func(i int) bool { return h.Calls[i].Began > line })
	}
	end := 0
	for _, call := range calls {
		if end = max(end, after(max(call.Began, call.Ended))); call.Kind == archive.Run && !call.IsObserved() {
			end = len(h.Calls)
		}
	}
	// The next checkpoint stands in for an end that was not seen.
	for end < len(h.Calls) && (!h.Calls[end].Whole || h.Calls[end].IsExpired()) {
		end++
	}
	first := max(0, after(calls[0].Began)-mostUnderWay)
	return New(h.Archive, h.Trees, h.Worktree, h.Calls[first:min(end+1, len(h.Calls))])
}

// OfAgent returns the changes of an agent's calls, the latest first. Where a hookgen run logged
// none, it returns what changed during the run, but for what other agents' calls did.
func (h *History) OfAgent(isAgent func(*archive.Record) bool) []*Change {
	changes := slices.Collect(h.Changes("", func(r *archive.Record) bool { return r.Kind != archive.Run && isAgent(r) }))
	if len(changes) > 0 {
		return changes
	}
	changes = slices.Collect(h.Changes("", isAgent))
	for _, run := range changes {
		others := map[string]bool{}
		isDuring := func(r *archive.Record) bool {
			return r.IsObserved() && r.Kind != archive.Run && r.Ended > run.Began && (!run.IsObserved() || r.Began < run.Ended)
		}
		for c := range h.Changes("", isDuring) {
			for _, file := range c.Files {
				others[file.Path] = true
			}
			if len(c.Git().Moves()) > 0 {
				run.newGit, run.newHead = run.Before.Git, run.Before.Head
			}
		}
		run.Files = slices.DeleteFunc(run.Files, func(file snapshot.Change) bool { return others[file.Path] })
	}
	return changes
}
