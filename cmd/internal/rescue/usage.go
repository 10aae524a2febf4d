package rescue

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"example.com/hookkit/cmd/internal/rescue/blob"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// usage counts who holds each piece of the store, and so what dropping a record would free.
type usage struct {
	store *blob.Store
	nodes map[blob.ID]*node
	bytes int64
	// unreadable is set when a tree is there and could not be read, so that what it holds is unknown.
	unreadable error
}

// A node is content, a tree or a part of one.
type node struct {
	size    int64
	holders int
	isTree  bool
	below   []child
}

type child struct {
	*node
	path string
}

// hold adds a holder of a tree, or with -1 takes one away.
func (u *usage) hold(tree blob.ID, change int) { u.change(u.load(tree), change) }

func (u *usage) change(n *node, change int) {
	wasHeld := n.holders > 0
	if n.holders += change; wasHeld == (n.holders > 0) {
		return
	}
	u.bytes += int64(change) * n.size
	for _, c := range n.below {
		u.change(c.node, change)
	}
}

func (u *usage) node(id blob.ID, size int64) *node {
	if u.nodes[id] == nil {
		u.nodes[id] = &node{size: size}
	}
	return u.nodes[id]
}

func (u *usage) load(id blob.ID) *node {
	n := u.node(id, 0)
	if n.isTree {
		return n
	}
	n.isTree = true
	entries, err := snapshot.LoadPart(u.store, id)
	if cause := new(fs.PathError); errors.As(err, &cause) && !errors.Is(err, fs.ErrNotExist) {
		u.unreadable = err
	}
	if info, err := os.Stat(u.store.Path(id)); err == nil {
		n.size = info.Size()
	}
	for _, e := range entries.Of(snapshot.Stored, snapshot.Staged, snapshot.Part) {
		if e.Kind == snapshot.Part {
			n.below = append(n.below, child{node: u.load(e.ID)})
		} else {
			n.below = append(n.below, child{u.node(e.ID, e.Size), e.Path})
		}
	}
	return n
}

// lastCopies returns the records, given oldest first, that hold the latest copy of a file which is now missing.
func (u *usage) lastCopies(records []Record) map[string]bool {
	type visit struct {
		worktree string
		*node
	}
	precious, seenFiles, seenNodes := map[string]bool{}, map[string]bool{}, map[visit]bool{}
	var look func(r Record, n *node)
	look = func(r Record, n *node) {
		if seenNodes[visit{r.Worktree, n}] {
			return
		}
		seenNodes[visit{r.Worktree, n}] = true
		for _, c := range n.below {
			if c.path == "" {
				look(r, c.node)
			} else if name := snapshot.Absolute(r.Worktree, c.path); !seenFiles[name] {
				_, err := os.Lstat(name)
				seenFiles[name], precious[r.ID] = true, precious[r.ID] || err != nil
			}
		}
	}
	for _, r := range slices.Backward(records) {
		look(r, u.load(r.Tree))
	}
	return precious
}
