package undo

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/rescue"
	"example.com/hookkit/cmd/internal/rescue/blob"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// A Loss is what can be brought back of one call.
type Loss struct {
	rescue.Record
	// Files also holds the folders above them.
	Files snapshot.Files
	// LeftOut is what was over a limit, and so not kept.
	LeftOut []string
}

// IsEmpty reports whether the call is not known to have lost anything.
func (l Loss) IsEmpty() bool { return len(l.Files) == 0 }

// Loss returns the files of the record in a position that the call was known to destroy, or that were
// different or missing afterwards. Of what git has, only a deleted file counts.
func (h *History) Loss(position int) Loss {
	r := h.Records[position]
	tree := h.tree(r)
	loss := Loss{Record: r, Files: snapshot.Files{}, LeftOut: tree.Of(snapshot.LeftOut).Paths()}
	named := tree.Region()
	delete(named, snapshot.Root)
	if r.Foreseen {
		loss.Files = h.files(tree, named)
		maps.DeleteFunc(
			loss.Files,
			func(_ string, e snapshot.Entry) bool { return !e.IsFile() && e.Kind != snapshot.Folder },
		)
		if len(loss.Files.Sorted().Of(snapshot.Stored, snapshot.InGit)) == 0 {
			clear(loss.Files)
		}
	}
	if r.Foreseen && !r.Whole {
		return loss
	}
	later := h.from(position+1, r.Worktree)
	region := suspects(tree, later[len(later)-1])
	maps.Copy(region, named)
	before, after := h.files(tree, region), h.state(later, region)
	unknown := after.Unknown()
	for name, e := range before {
		now, exists := after[name]
		switch {
		case r.Whole && isLiveHistory(r.Worktree, name), now.Kind == snapshot.Folder && e.Kind == snapshot.Folder:
			continue
		case e.Kind == snapshot.Folder && (!region.Holds(name) || unknown.Holds(name)):
			continue
		case snapshot.Absolute(r.Worktree, name) == name:
			// No later tree need tell about a file outside the worktree.
			if now = snapshot.Look(r.Worktree, name); e.Kind == snapshot.Folder {
				continue
			}
		case !exists && unknown.Holds(name):
			continue
		}
		if e.Kind == snapshot.Folder || h.isLost(r.Worktree, e, now) {
			addWithFolders(loss.Files, before, name)
		}
	}
	h.addStaged(loss.Files, tree, later[len(later)-1])
	return loss
}

// addStaged adds the versions that only the index held, and that a later whole tree has nowhere.
func (h *History) addStaged(lost snapshot.Files, tree, later snapshot.Tree) {
	staged := tree.Of(snapshot.Staged)
	// A commit made since then may hold them, or a newer version on purpose.
	if len(staged) == 0 || !slices.Equal(tree.Of(snapshot.Repository), later.Of(snapshot.Repository)) {
		return
	}
	held := map[blob.ID]bool{}
	for _, e := range later.Of(snapshot.Stored, snapshot.Staged) {
		held[e.ID] = true
	}
	// Where the worktree had a version of its own, that one is the newer.
	superseded := snapshot.RegionOf(tree.Of(snapshot.Stored, snapshot.LeftOut).Paths()...)
	for _, e := range staged {
		if !held[e.ID] && !superseded[e.Path] {
			e.Kind = snapshot.Stored
			lost[e.Path] = e
		}
	}
}

// suspects returns the paths that may have been lost between a tree and a later whole one.
func suspects(tree, later snapshot.Tree) snapshot.Region {
	type version struct {
		path string
		kind snapshot.Kind
		id   blob.ID
	}
	versions := func(t snapshot.Tree) map[version]bool {
		set := make(map[version]bool, len(t))
		for _, e := range t {
			set[version{e.Path, e.Kind, e.ID}] = true
		}
		return set
	}
	region, was, is := snapshot.Region{}, versions(tree), versions(later)
	for v := range was {
		if (v.kind == snapshot.Stored || v.kind == snapshot.Folder) && !is[v] && v.path != snapshot.Root {
			region[v.path] = true
		}
	}
	for v := range is {
		if v.kind == snapshot.Absent && !was[v] {
			region[v.path] = true
		}
	}
	for _, repo := range tree.Of(snapshot.Repository) {
		isGone := !slices.Contains(later.Of(snapshot.Repository).Paths(), repo.Path)
		region[repo.Path] = region[repo.Path] || isGone
	}
	maps.DeleteFunc(region, func(_ string, isSuspect bool) bool { return !isSuspect })
	return region
}

// isLiveHistory reports whether a path lies in a .git that is still there.
// Git changes those files, and undo leaves them to it.
func isLiveHistory(worktree, name string) bool {
	repository, _, inHistory := strings.Cut("/"+name+"/", "/.git/")
	if !inHistory {
		return false
	}
	_, err := os.Stat(snapshot.Absolute(worktree, strings.TrimPrefix(repository+"/.git/HEAD", "/")))
	return err == nil
}

func (h *History) isLost(worktree string, was, now snapshot.Entry) bool {
	switch {
	case !was.IsFile(), now.ID == was.ID:
		return false
	case now.Kind == snapshot.LeftOut:
		return now.Size != was.Size || now.ModTime != was.ModTime
	case !now.IsFile():
		return true
	case was.Kind == snapshot.InGit:
		return false
	}
	// A file that has only grown, as a log does, has lost nothing.
	file, err := blob.Open(h.store.Path(now.ID))
	if err != nil {
		if file, err = blob.Open(snapshot.Absolute(worktree, now.Path)); err != nil {
			return true
		}
	}
	defer file.Close()
	start, err := blob.Sum(file, was.Size)
	hasNotGrown := now.Kind == snapshot.Stored && now.Size <= was.Size
	return err != nil || start != was.ID || hasNotGrown
}

// addWithFolders copies an entry, and those of the folders above it.
func addWithFolders(to, from snapshot.Files, name string) {
	to[name] = from[name]
	for i := range name {
		if folder, ok := from[name[:i]]; name[i] == '/' && ok {
			to[name[:i]] = cmp.Or(to[name[:i]], folder)
		}
	}
}
