// Package undo tells what was lost after each rescue or checkpoint, and brings files back.
//
// It never writes part of a file, and it replaces or removes nothing that it has not saved first.
package undo

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue"
	"example.com/hookkit/cmd/internal/rescue/blob"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// A History is all that a shelf holds.
type History struct {
	// Records are in the order of their times.
	Records []rescue.Record
	// Problems is what could not be read on the way, such as a commit that git no longer has.
	Problems []error

	shelf    rescue.Shelf
	store    *blob.Store
	lister   snapshot.Lister
	trees    map[blob.ID]snapshot.Tree
	presents map[string]snapshot.Tree
	numbered numbered
}

// Open reads a shelf. What cannot be read is left out, and is in the error.
func Open(shelf rescue.Shelf) (*History, error) {
	shelf.Tidy("")
	h := &History{shelf: shelf, store: shelf.Store(), trees: map[blob.ID]snapshot.Tree{}, presents: map[string]snapshot.Tree{}}
	records, err := shelf.All()
	old, oldErr := h.numbered.read(shelf.Dir)
	h.Records = slices.DeleteFunc(append(old, records...), func(r rescue.Record) bool { return time.Since(r.Time) > shelf.Age })
	slices.SortStableFunc(h.Records, func(a, b rescue.Record) int { return a.Time.Compare(b.Time) })
	return h, errors.Join(oldErr, err)
}

func (h *History) note(err error) {
	if err != nil && !slices.ContainsFunc(h.Problems, func(known error) bool { return known.Error() == err.Error() }) {
		h.Problems = append(h.Problems, err)
	}
}

func (h *History) tree(r rescue.Record) snapshot.Tree {
	const mostKept = 32
	if r.Tree == "" {
		return h.numbered.tree(r.ID)
	}
	tree, known := h.trees[r.Tree]
	if !known {
		if len(h.trees) >= mostKept {
			clear(h.trees)
		}
		var err error
		tree, err = snapshot.Load(h.store, r.Tree)
		h.note(err)
		h.trees[r.Tree] = tree
	}
	return tree
}

// present returns how a worktree stands now.
func (h *History) present(worktree string) snapshot.Tree {
	if h.presents[worktree] == nil {
		h.presents[worktree], _ = snapshot.Take(context.Background(), snapshot.Request{
			Root: worktree, Whole: true, OnlyLook: true, Store: h.store, Memo: h.shelf.Memo(worktree),
		})
	}
	return h.presents[worktree]
}

func (h *History) files(tree snapshot.Tree, region snapshot.Region) snapshot.Files {
	files, err := h.lister.Files(tree, region)
	h.note(err)
	return files
}

// from returns the trees that tell how a worktree stood at the record in a position: those
// from there up to the first whole one, or else up to the present.
func (h *History) from(position int, worktree string) (trees []snapshot.Tree) {
	for _, r := range h.Records[position:] {
		if r.Worktree != worktree {
			continue
		}
		if trees = append(trees, h.tree(r)); r.Whole && len(trees[len(trees)-1]) > 0 {
			return trees
		}
	}
	return append(trees, h.present(worktree))
}

// state lays trees over each other. Of each path, the first that tells about it is right.
func (h *History) state(trees []snapshot.Tree, region snapshot.Region) snapshot.Files {
	state, told := snapshot.Files{}, snapshot.Region{}
	for _, tree := range trees {
		for name, e := range h.files(tree, region) {
			if _, known := state[name]; !known && !told.Holds(name) {
				state[name] = e
			}
		}
		maps.Copy(told, tree.Region())
	}
	return state
}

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
		maps.DeleteFunc(loss.Files, func(_ string, e snapshot.Entry) bool { return !e.IsFile() && e.Kind != snapshot.Folder })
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
			now = snapshot.Look(r.Worktree, name) // no later tree need tell about a file outside the worktree
		case !exists && unknown.Holds(name):
			continue
		}
		if e.Kind == snapshot.Folder || h.isLost(r.Worktree, e, now) {
			addWithFolders(loss.Files, before, name)
		}
	}
	return loss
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

// isLiveHistory reports whether a path lies in a .git that is still there. Git changes those files, and undo leaves them to it.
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
	return err != nil || start != was.ID || now.Size <= was.Size && now.Kind == snapshot.Stored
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
