package changes

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// A Change is what happened to a file. A rename is a delete and an addition.
type Change string

// The changes.
const (
	Added    Change = "added"
	Modified Change = "modified"
	Deleted  Change = "deleted"
)

// A File is one that differs from the baseline, whether or not that is committed.
type File struct {
	// Path is relative to the worktree, with slashes.
	Path   string `json:"path"`
	Change Change `json:"change"`
	// Lines is nil for a binary or a large file, and past the first few hundred.
	Lines *Lines `json:"lines,omitempty"`
}

func (b *Baseline) compare(ctx context.Context, tree snapshot.Tree, summary *Summary) error {
	var lister snapshot.Lister
	before, beforeErr := lister.Files(b.tree, b.tree.Region())
	after, afterErr := lister.Files(tree, tree.Region())
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return err
	}
	skipped := b.ownRegion()
	for _, e := range slices.Concat(b.tree, tree).Of(snapshot.Foreign, snapshot.LeftOut) {
		if e.Kind == snapshot.Foreign || e.Mode.IsDir() {
			skipped[e.Path], summary.Partial = true, summary.Partial || e.Kind == snapshot.LeftOut
		}
	}
	summary.Files = b.differing(ctx, tree, before, after, skipped)
	for i, file := range summary.Files[:min(len(summary.Files), mostCounted)] {
		summary.Files[i].Lines = b.countLines(ctx, before[file.Path], after[file.Path])
	}
	return nil
}

func (b *Baseline) differing(
	ctx context.Context, tree snapshot.Tree, before, after snapshot.Files, skipped snapshot.Region,
) []File {
	all := snapshot.Files{}
	maps.Copy(all, before)
	maps.Copy(all, after)
	var changed, untracked []string
	for name := range all {
		isGitData := strings.Contains("/"+name+"/", "/.git/")
		if isGitData || b.same(before[name], after[name]) || skipped.Holds(name) || isOutput(b.path(name)) {
			continue
		}
		if changed = append(changed, name); before[name].From == nil && after[name].From == nil {
			untracked = append(untracked, name)
		}
	}
	ignored := b.ignored(ctx, tree, untracked)
	changed = slices.DeleteFunc(changed, func(name string) bool { return ignored[name] })
	slices.Sort(changed)
	files := []File{}
	for _, name := range changed {
		file := File{Path: name, Change: Modified}
		if !isFile(before[name]) {
			file.Change = Added
		} else if !isFile(after[name]) {
			file.Change = Deleted
		}
		files = append(files, file)
	}
	return files
}

func (b *Baseline) path(name string) string { return snapshot.Absolute(b.root, name) }

func isFile(e snapshot.Entry) bool {
	return e.IsFile() || e.Kind == snapshot.LeftOut && !e.Mode.IsDir()
}

func (b *Baseline) same(before, after snapshot.Entry) bool {
	const executable = 0o100
	switch {
	case b.isInferred && after.Kind == snapshot.Stored && after.ModTime < b.taken.UnixNano():
		return true
	case !isFile(before) || !isFile(after):
		return isFile(before) == isFile(after)
	case before.IsLink() != after.IsLink(), !before.IsLink() && (before.Mode^after.Mode)&executable != 0:
		return false
	case before.Kind == snapshot.LeftOut, after.Kind == snapshot.LeftOut:
		return before.Size == after.Size && before.ModTime == after.ModTime
	case before.ID != after.ID && before.Kind == snapshot.Stored && after.Kind == snapshot.InGit:
		// Git names the content after its filters, as for line endings.
		return before.ID == snapshot.Look(b.root, after.Path).ID
	}
	return before.ID == after.ID
}
