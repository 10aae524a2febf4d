package undo

import (
	"maps"

	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// Around returns how the files that some calls in one worktree could change stood before the first of them, and
// when they were next seen after the last. The commits are those that were checked out, where known.
func (h *History) Around(positions []int) (before, after snapshot.Files, commits [2]string) {
	worktree, region := h.Records[positions[0]].Worktree, snapshot.Region{}
	for _, position := range positions {
		if maps.Copy(region, h.tree(h.Records[position]).Region()); region[snapshot.Root] {
			break
		}
	}
	then, next := h.from(positions[0], worktree), h.from(positions[len(positions)-1]+1, worktree)
	if region[snapshot.Root] {
		commits = [2]string{commitOf(then[len(then)-1]), commitOf(next[len(next)-1])}
	}
	return h.state(then, region), h.state(next, region), commits
}

func commitOf(tree snapshot.Tree) string {
	for _, repository := range tree.Of(snapshot.Repository) {
		if repository.Path == snapshot.Root {
			return string(repository.ID)
		}
	}
	return ""
}
