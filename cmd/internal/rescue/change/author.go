package change

import (
	"context"
	"math"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/store"
)

// An authorship traces files back through the observed calls of some agents. It reads only as far
// back as its questions need.
type authorship struct {
	history *History
	// unread are the calls that have not been looked at, the oldest first.
	unread []*archive.Record
	// steps holds what the others did to each path, the latest first.
	steps map[string][]step
	// written lists the files that they left, the latest first.
	written []string
	// isStrict means that a change counts only if no other agent may have made it.
	isStrict bool
}

type step struct {
	snapshot.Change
	// movedFrom is the path of the file that the same call removed, if it had this content.
	movedFrom string
	call      *archive.Record
}

// authorshipOf traces the calls that ended before a line of the log.
func (h *History) authorshipOf(agents []archive.Agent, line int) *authorship {
	a := &authorship{history: h, steps: map[string][]step{}}
	for _, call := range h.Calls {
		hasChanged := call.IsObserved() && !call.IsIdle() && call.Kind != archive.Run
		if hasChanged && call.Ended < line && slices.ContainsFunc(agents, call.Agent.Is) {
			a.unread = append(a.unread, call)
		}
	}
	return a
}

// readCall reports false when there is none left.
func (a *authorship) readCall() bool {
	if len(a.unread) == 0 {
		return false
	}
	h, call := a.history, a.unread[len(a.unread)-1]
	a.unread = a.unread[:len(a.unread)-1]
	c := h.Observed(call)
	if bringsOthersWork(c.Git()) {
		return true
	}
	isShared := h.IsShared(call)
	removed := map[store.ID]string{}
	for _, file := range c.Files {
		if file.Before.HasContent() && file.After.Kind == snapshot.Absent && file.Before.Size > 0 {
			removed[file.Before.ID] = file.Path
		}
	}
	for _, file := range c.Files {
		isDoubtful := a.isStrict && isShared && c.Uncertain[file.Path]
		if isDoubtful || file.Before.SameContent(file.After) {
			continue
		}
		if file.IsOfFile() {
			a.steps[file.Path] = append(a.steps[file.Path], step{file, removed[file.After.ID], call})
		}
		if file.After.HasContent() {
			a.written = append(a.written, file.Path)
		}
	}
	return true
}

// bringsOthersWork recognises a call that put in the worktree what was in git before.
func bringsOthersWork(git repo.Change) bool {
	head := git.After.Head.ID
	hasCheckedOut := head != git.Before.Head.ID && slices.Contains(git.Before.Tips(), head)
	return hasCheckedOut || len(git.Dropped()) > 0
}

// latest returns the latest step at a path, in a call that began before a line, that matches.
func (a *authorship) latest(path string, line int, matches func(step) bool) (step, bool) {
	for seen := 0; ; {
		for _, s := range a.steps[path][seen:] {
			if s.call.Began < line && matches(s) {
				return s, true
			}
		}
		if seen = len(a.steps[path]); !a.readCall() {
			return step{}, false
		}
	}
}

// A version is one that a file has had.
type version struct {
	path  string
	entry snapshot.Entry
	// isForeign means that somebody else made it from the next one in its lineage, or from nothing.
	isForeign bool
}

// lineage returns a file's versions from one back to its making, or as far as they are known.
func (a *authorship) lineage(path string, e snapshot.Entry) (versions []version) {
	for line := math.MaxInt; ; {
		if e.Kind == snapshot.Absent && versions != nil {
			return versions
		}
		s, isOwn := a.latest(path, line, func(s step) bool { return s.After.SameContent(e) })
		versions = append(versions, version{path, e, !isOwn})
		if isOwn {
			if e, line = s.Before, s.call.Began; s.movedFrom != "" {
				path, e = s.movedFrom, s.After
			}
		} else if s, found := a.latest(path, line, func(step) bool { return true }); found {
			e, line = s.After, s.call.Began+1
		} else {
			return versions
		}
	}
}

// sinceCommit cuts a lineage at the version that is committed.
func (h *History) sinceCommit(versions []version, committed func(path string) []repo.Blob) []version {
	for i, v := range versions {
		isVersion := func(blob repo.Blob) bool { return h.IsBlob(v.path, v.entry, blob) }
		if slices.ContainsFunc(committed(v.path), isVersion) {
			return versions[:i]
		}
	}
	return versions
}

// IsBlob reports whether git would store a file as a blob, or there is neither.
func (h *History) IsBlob(path string, e snapshot.Entry, blob repo.Blob) bool {
	if !e.HasContent() || blob.ID == "" {
		return e.Kind == snapshot.Absent && blob.ID == ""
	}
	hasOtherHash := len(blob.ID) != len(e.ID.String())
	mayBeConverted := e.Size > blob.Size && e.Size <= 2*blob.Size
	if blob.ID == e.ID.String() || !hasOtherHash && !mayBeConverted {
		return blob.ID == e.ID.String()
	}
	text, isText := h.Text(path, e)
	unix := func(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
	return isText && (hasOtherHash || strings.Contains(text, "\r\n")) && unix(text) == unix(h.blobText(blob))
}

// hasForeign passes over an empty version, which is nobody's work. A call that runs beside a write
// may see one.
func hasForeign(versions []version) bool {
	return slices.ContainsFunc(versions, func(v version) bool {
		isEmpty := v.entry.HasContent() && v.entry.Size == 0
		return v.isForeign && !isEmpty
	})
}

// Owns reports whether all that is uncommitted in some files was made by an agent's observed calls.
func (h *History) Owns(ctx context.Context, agent archive.Agent, paths []string) bool {
	own := h.authorshipOf([]archive.Agent{agent}, math.MaxInt)
	if own.isStrict = true; len(own.unread) == 0 {
		return len(paths) == 0
	}
	now := h.look(snapshot.Scope{Named: paths, Destroyed: paths})
	var lineages [][]version
	var names []string
	for _, path := range paths {
		files := []snapshot.Change{{Path: path, After: h.Lookup(now.Snapshot, path)}}
		if files[0].After.Kind == snapshot.Folder {
			nothing := snapshot.Snapshot{Tops: map[string]snapshot.Entry{path: {Name: path}}}
			files = h.Diff(nothing, now.Snapshot)
		}
		for _, file := range files {
			if file.After.Kind == snapshot.Folder || file.After.Kind == snapshot.Skipped {
				continue
			}
			versions := own.lineage(file.Path, file.After)
			for _, v := range versions {
				names = append(names, h.NameIn(now.Head, v.path))
			}
			lineages = append(lineages, versions)
		}
	}
	committed := h.Git.Lookup(ctx, names)
	return !slices.ContainsFunc(lineages, func(versions []version) bool {
		return hasForeign(h.sinceCommit(versions, func(path string) []repo.Blob {
			return []repo.Blob{committed[h.NameIn(now.Head, path)]}
		}))
	})
}

// NameIn returns git's name for a file of a commit.
func (h *History) NameIn(commit, path string) string {
	if commit == "" {
		commit = strings.Repeat("0", 40) // with none at all, git would look in the index
	}
	return commit + ":" + h.Relative(path)
}
