// Package undo tells what was lost after each rescue or checkpoint, and brings files back.
//
// It never writes part of a file, and it replaces or removes nothing that it has not saved first.
package undo

import (
	"context"
	"errors"
	"maps"
	"slices"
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
	// checkouts holds the ids of what git would write.
	checkouts map[checkout]blob.ID
}

// Open reads a shelf. What cannot be read is left out, and is in the error.
func Open(shelf rescue.Shelf) (*History, error) {
	shelf.Tidy("")
	h := &History{
		shelf:     shelf,
		store:     shelf.Store(),
		trees:     map[blob.ID]snapshot.Tree{},
		presents:  map[string]snapshot.Tree{},
		checkouts: map[checkout]blob.ID{},
	}
	records, err := shelf.All()
	old, oldErr := h.numbered.read(shelf.Dir)
	h.Records = slices.DeleteFunc(
		append(old, records...),
		func(r rescue.Record) bool { return time.Since(r.Time) > shelf.Age },
	)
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
			// An earlier tree may have passed through a folder of which this one knows that it was not kept.
			isUnkept := e.Kind == snapshot.Foreign || e.Kind == snapshot.LeftOut
			if _, known := state[name]; (!known || isUnkept) && !told.Holds(name) {
				state[name] = e
			}
		}
		maps.Copy(told, tree.Region())
	}
	return state
}
