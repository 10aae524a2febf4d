package change

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// A Change is what one call did in one worktree.
type Change struct {
	*archive.Record
	History *History
	// Old and New are the snapshots around the call.
	Old, New snapshot.Snapshot
	// Files holds files and folders. Of a repository's own it has only those that are not refs.
	Files []snapshot.Change
	// Uncertain holds the paths that an overlapping call may have changed instead.
	Uncertain map[string]bool

	newGit, newHead string
}

// Git returns how the repository changed.
func (c *Change) Git() repo.Change {
	if c.Before.Git == c.newGit {
		return repo.Change{}
	}
	return repo.Change{Before: c.History.State(c.Before.Git), After: c.History.State(c.newGit)}
}

// IsEmpty reports whether the call changed nothing.
func (c *Change) IsEmpty() bool { return len(c.Files) == 0 && c.Git().IsEmpty() }

// A Point is the start or the end of a call.
type Point struct {
	Call  *archive.Record
	IsEnd bool
}

// Moment returns the snapshot that was taken at the point.
func (p Point) Moment() archive.Moment {
	if p.IsEnd {
		return p.Call.After.Moment
	}
	return p.Call.Before
}

// Line returns the point's place in the log.
func (p Point) Line() int {
	if p.IsEnd {
		return p.Call.Ended
	}
	return p.Call.Began
}

// Timeline returns the points in the order in which they were logged.
func (h *History) Timeline() []Point {
	points := make([]Point, 0, 2*len(h.Calls))
	for _, call := range h.Calls {
		if points = append(points, Point{call, false}); call.IsObserved() {
			points = append(points, Point{call, true})
		}
	}
	slices.SortStableFunc(points, func(a, b Point) int { return a.Line() - b.Line() })
	return points
}

// Changes yields those of the calls that are wanted, the latest first. With a path, they hold only
// the files at or below it.
func (h *History) Changes(path string, isWanted func(*archive.Record) bool) iter.Seq[*Change] {
	return func(yield func(*Change) bool) {
		firstInferred := slices.IndexFunc(h.Calls, func(call *archive.Record) bool {
			return !call.IsObserved() && isWanted(call)
		})
		// later lays the snapshots that follow a point over each other, the nearest on top.
		var later snapshot.Snapshot
		var laterWhole *archive.Moment
		for _, point := range slices.Backward(h.Timeline()) {
			call := point.Call
			isYielded := !point.IsEnd && !call.IsExpired() && isWanted(call)
			isNeeded := firstInferred >= 0 && point.Line() >= h.Calls[firstInferred].Began
			if !isYielded && !isNeeded {
				continue
			}
			taken := h.within(h.Snapshot(point.Moment()), path)
			switch {
			case !isYielded:
			case call.IsObserved() && !yield(h.observed(call, taken, path)):
				return
			case !call.IsObserved() && !yield(h.inferred(call, taken, &later, laterWhole)):
				return
			}
			if moment := point.Moment(); isNeeded && !call.IsExpired() {
				if later.Overlay(taken); call.Whole {
					laterWhole = &moment
				}
			}
		}
	}
}

func (h *History) within(s snapshot.Snapshot, path string) snapshot.Snapshot {
	if path == "" {
		return s
	}
	return h.Within(s, path)
}

// Observed returns the change of a call whose end was seen.
func (h *History) Observed(call *archive.Record) *Change {
	return h.observed(call, h.Snapshot(call.Before), "")
}

func (h *History) observed(call *archive.Record, before snapshot.Snapshot, path string) *Change {
	end := call.After.Moment
	c := &Change{Record: call, History: h, Old: before, New: before, newGit: end.Git, newHead: end.Head}
	if call.IsIdle() || len(before.Tops) == 0 {
		return c
	}
	c.New, c.Uncertain = h.within(h.Snapshot(end), path), map[string]bool{}
	c.Files = slices.DeleteFunc(h.Differences(c.Old, c.New), func(file snapshot.Change) bool {
		author := h.authorOf(call, file)
		if author == eitherCall {
			c.Uncertain[file.Path] = true
		}
		return author == otherCall
	})
	return c
}

func (h *History) inferred(
	call *archive.Record, before snapshot.Snapshot, later *snapshot.Snapshot, laterWhole *archive.Moment,
) *Change {
	c := &Change{Record: call, History: h, Old: before, newGit: call.Before.Git, newHead: call.Before.Head}
	if call.Whole && laterWhole != nil {
		c.newGit, c.newHead = laterWhole.Git, laterWhole.Head
	} else if call.Whole && len(before.Tops) > 0 {
		c.newGit, c.newHead = h.Present().Git.String(), h.Present().Head
	}
	h.Complete(later, before.Paths())
	c.New = later.Around(before)
	c.Files = h.Differences(c.Old, c.New)
	for _, staged := range c.stagedOnly() {
		if !slices.ContainsFunc(c.Files, func(file snapshot.Change) bool { return file.Path == staged.Path }) {
			c.Files = append(c.Files, staged)
		}
	}
	return c
}

// Complete makes a snapshot tell about some paths, by how they stand now where it does not.
func (h *History) Complete(s *snapshot.Snapshot, paths []string) {
	s.Overlay(snapshot.Snapshot{})
	for _, path := range paths {
		if h.Lookup(*s, path).Kind != snapshot.Unknown {
			continue
		}
		e := snapshot.Entry{Kind: snapshot.Unknown}
		if info, _ := disk.Lstat(path); h.present != nil || info.Mode.IsDir() && disk.Holds(h.Worktree, path) {
			e = h.Lookup(h.Present().Snapshot, path)
		}
		if e.Kind == snapshot.Unknown {
			e = h.Lookup(h.Look(path), path)
		}
		e.Name = path
		s.Tops[path] = e
	}
}

// stagedOnly returns the versions that only the index held, and that it has lost.
func (c *Change) stagedOnly() (files []snapshot.Change) {
	h, git := c.History, c.Git()
	if git.Before.Head != git.After.Head || len(git.Stashed()) > 0 {
		return nil // a commit or the stash may hold them
	}
	for _, staged := range git.Before.Staged {
		path := disk.Absolute(h.Worktree, staged.Path)
		if staged.IsDeletion() || slices.Contains(git.After.Staged, staged) {
			continue
		}
		// Where the worktree had a version of its own, that one is the newer.
		was, is := h.Lookup(c.Old, path), h.Lookup(c.New, path)
		isOnlyThere := was.Kind == snapshot.Absent || was.ID.String() == staged.OldID
		if !isOnlyThere {
			continue
		}
		if version := h.BlobEntry(staged.ID); version.ID != is.ID {
			files = append(files, snapshot.Change{Path: path, Before: version, After: is})
		}
	}
	return files
}

// Differences is [snapshot.Trees.Diff] without what git itself changes in a repository that lives
// on. Its refs and its index are told by [Change.Git].
func (h *History) Differences(before, after snapshot.Snapshot) []snapshot.Change {
	gitDirs := slices.Concat(before.GitDirs, after.GitDirs)
	type fate struct{ wasAlive, isAlive bool }
	fates := map[string]fate{}
	fateOf := func(dir string) fate {
		if _, isKnown := fates[dir]; !isKnown {
			fates[dir] = fate{h.isRepository(before, dir), h.isRepository(after, dir)}
		}
		return fates[dir]
	}
	return slices.DeleteFunc(h.Diff(before, after), func(file snapshot.Change) bool {
		home := ""
		for _, gitDir := range gitDirs {
			if disk.Holds(gitDir, file.Path) && len(gitDir) > len(home) {
				home = gitDir
			}
		}
		if home == "" {
			return false
		}
		first, rest, _ := strings.Cut(disk.Relative(home, file.Path), "/")
		if name, below, _ := strings.Cut(rest, "/"); first == "worktrees" && name != "" {
			home = filepath.Join(home, first, name)
			first, _, _ = strings.Cut(below, "/")
		}
		isLost := fateOf(home).wasAlive && !fateOf(home).isAlive
		return !isLost && (!fateOf(home).wasAlive || !isSetting(first))
	})
}

// isRepository reports whether a snapshot has a folder as git's, of a repository or of a worktree.
func (h *History) isRepository(s snapshot.Snapshot, dir string) bool {
	has := func(name string) bool { return h.Lookup(s, filepath.Join(dir, name)).Kind != snapshot.Absent }
	return has("HEAD") && (has("commondir") || has("objects") && has("refs"))
}

// isSetting knows the files of a repository that a call changes on purpose, and that are no refs.
func isSetting(name string) bool {
	switch name {
	case "config", "config.worktree", "hooks", "MERGE_HEAD", "MERGE_MODE", "MERGE_MSG",
		"CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-apply", "rebase-merge", "sequencer":
		return true
	}
	return false
}

// InGitDir reports whether a path is one of a repository's own files.
func (c *Change) InGitDir(path string) bool {
	holds := func(gitDir string) bool { return disk.Holds(gitDir, path) }
	return slices.ContainsFunc(c.Old.GitDirs, holds) || slices.ContainsFunc(c.New.GitDirs, holds)
}

// lostRepository returns the repository for whose loss a file stands, which its settings do.
func (c *Change) lostRepository(file snapshot.Change) (gitDir string, isLost bool) {
	gitDir = filepath.Dir(file.Path)
	isSettings := filepath.Base(file.Path) == "config" && slices.Contains(c.Old.GitDirs, gitDir)
	return gitDir, isSettings && !c.History.isRepository(c.New, gitDir)
}

// An author is which of the calls that ran side by side changed a file.
type author int

const (
	thisCall author = iota
	eitherCall
	otherCall
)

// authorOf gives a file to the calls that named it, rather than to one that could change any.
func (h *History) authorOf(call *archive.Record, file snapshot.Change) author {
	names := func(r *archive.Record) bool { return !r.Whole || r.Kind == archive.Undo }
	found := thisCall
	var named []snapshot.Entry // what the calls that named it found there, and left
	for _, other := range h.overlapping(call) {
		was := h.Lookup(h.Snapshot(other.Before), file.Path)
		switch {
		case was.Kind == snapshot.Unknown, names(call) && !names(other):
		case !other.IsObserved():
			found = eitherCall
		default:
			is := h.Lookup(h.Snapshot(other.After.Moment), file.Path)
			if was.Same(is) {
				continue
			}
			if found = eitherCall; names(other) && !names(call) {
				named = append(named, was, is)
			}
		}
	}
	if named != nil && named[0].Same(file.Before) && named[len(named)-1].Same(file.After) {
		return otherCall
	}
	return found
}

// AgentsDuring returns an observed call's agent, and the others whose calls ran at the same time.
func (h *History) AgentsDuring(call *archive.Record) []archive.Agent {
	agents := []archive.Agent{call.Agent}
	for _, other := range h.overlapping(call) {
		if !slices.ContainsFunc(agents, other.Agent.Is) {
			agents = append(agents, other.Agent)
		}
	}
	return agents
}

// IsShared reports whether another agent's call ran at the same time as an observed one.
func (h *History) IsShared(call *archive.Record) bool { return len(h.AgentsDuring(call)) > 1 }

// overlapping returns the calls that ran at the same time as an observed one. A call whose end is
// not logged counts as running until its agent's next, for as long as a command may take.
func (h *History) overlapping(call *archive.Record) []*archive.Record {
	const longestCommand, longestSnapshot = 10 * time.Minute, 10 * time.Second
	if h.overlaps != nil {
		return h.overlaps[call]
	}
	h.overlaps = map[*archive.Record][]*archive.Record{}
	// A call is logged after its snapshot, which may have begun before an earlier line was written.
	earliest := make([]time.Time, len(h.Calls))
	for i, next := range slices.Backward(h.Calls) {
		earliest[i] = next.Before.Time
		if i+1 < len(h.Calls) && earliest[i+1].Before(earliest[i]) {
			earliest[i] = earliest[i+1]
		}
	}
	hasEnded := func(r, next *archive.Record, by time.Time) bool {
		lag := r.After.Moment.Time.Sub(by)
		return r.Ended < next.Began && (lag <= 0 || lag > longestSnapshot)
	}
	var running []*archive.Record
	for i, next := range h.Calls {
		if next.Kind == archive.Run || next.IsExpired() {
			continue
		}
		running = slices.DeleteFunc(running, func(r *archive.Record) bool {
			if r.IsObserved() {
				return hasEnded(r, next, earliest[i])
			}
			return r.Agent.Is(next.Agent) || next.Before.Time.Sub(r.Before.Time) > longestCommand
		})
		for _, r := range running {
			if r.IsObserved() && hasEnded(r, next, next.Before.Time) {
				continue
			}
			if next.IsObserved() {
				h.overlaps[next] = append(h.overlaps[next], r)
			}
			if r.IsObserved() && (next.IsObserved() || !r.Agent.Is(next.Agent)) {
				h.overlaps[r] = append(h.overlaps[r], next)
			}
		}
		running = append(running, next)
	}
	return h.overlaps[call]
}
