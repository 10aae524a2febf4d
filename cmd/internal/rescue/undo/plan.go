package undo

import (
	"maps"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/rescue"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// A Plan is what an undo would do in one worktree. Its paths are as a tree spells them.
type Plan struct {
	// Source is the record that it goes back to, or the latest that it takes a file from.
	Source rescue.Record
	// Write holds files and folders, and Remove what did not exist then.
	Write, Remove snapshot.Tree
	// Replaced is what stands now where Write puts something else.
	Replaced snapshot.Files
	// Differing files are left as they are. So are Unkept ones, which are or were over a limit.
	Unchanged, Differing snapshot.Tree
	Unkept               []string

	history *History
}

// Restore plans to put files back. Without force it leaves those alone that exist and differ.
func (h *History) Restore(source rescue.Record, files snapshot.Files, force bool) *Plan {
	p := &Plan{Source: source, Replaced: snapshot.Files{}, history: h}
	h.learnCheckouts(source.Worktree, files.Sorted())
	for _, e := range files.Sorted() {
		switch now := snapshot.Look(source.Worktree, e.Path); {
		case now.Kind == 0:
			p.Write = append(p.Write, e)
		case e.Kind == snapshot.Folder && (now.Kind == snapshot.Folder || now.IsLink()):
		case h.hasContent(source.Worktree, e, now) && now.IsLink() == e.IsLink() && e.IsFile():
			p.Unchanged = append(p.Unchanged, e)
		case force && now.Kind != snapshot.Folder:
			p.Write, p.Replaced[e.Path] = append(p.Write, e), now
		default:
			p.Differing = append(p.Differing, e)
		}
	}
	return p
}

// Latest returns, for each file at or below a path, the newest saved version that differs from what is
// there now, and the newest record that has one. It reports whether any version at all is saved.
func (h *History) Latest(path string) (source rescue.Record, files snapshot.Files, isSaved bool) {
	files = snapshot.Files{}
	present := map[string]snapshot.Entry{}
	// What a worktree is expected to hold, and yet lacks, lies outside its sparse checkout.
	expected := map[string]snapshot.Files{}
	for _, r := range slices.Backward(h.Records) {
		name := snapshot.Relative(r.Worktree, path)
		if len(files) > 0 && r.Worktree != source.Worktree {
			continue
		}
		if files[name].IsFile() {
			break
		}
		tree := h.tree(r)
		saved := h.files(tree, snapshot.RegionOf(name))
		if name == path && len(saved) == 0 {
			continue // another project's
		}
		// A file that an old commit had was most likely removed on purpose.
		isCurrent := !r.Whole ||
			slices.Equal(tree.Of(snapshot.Repository), h.present(r.Worktree).Of(snapshot.Repository))
		h.learnCheckouts(r.Worktree, snapshot.Tree{saved[name]})
		if expected[r.Worktree] == nil && saved[name].Kind != snapshot.Stored && name != path {
			expected[r.Worktree] = h.files(h.present(r.Worktree), snapshot.RegionOf(name))
		}
		for _, e := range slices.Concat(saved.Sorted(), tree.Of(snapshot.Staged)) {
			isWanted := snapshot.RegionOf(name).Holds(e.Path) && (e.IsFile() || e.Kind == snapshot.Folder)
			if _, chosen := files[e.Path]; chosen || !isWanted || r.Whole && isLiveHistory(r.Worktree, e.Path) {
				continue
			}
			now, looked := present[e.Path]
			if !looked {
				now = snapshot.Look(r.Worktree, e.Path)
				present[e.Path] = now
			}
			isSaved = true
			isMissed := now.Kind == 0 && isCurrent && expected[r.Worktree][e.Path].Kind == 0
			isGitsToTell := e.Kind != snapshot.Stored && e.Path != name && !isMissed
			if now.Kind != 0 && h.hasContent(r.Worktree, e, now) || isGitsToTell {
				continue
			}
			if len(files) == 0 {
				source = r
			}
			saved[e.Path] = e
			addWithFolders(files, saved, e.Path)
		}
	}
	return source, files, isSaved
}

// Rewind plans to put a worktree's files back as they were at the record in a position.
func (h *History) Rewind(position int) *Plan {
	r, all := h.Records[position], snapshot.RegionOf(snapshot.Root)
	p := &Plan{Source: r, Replaced: snapshot.Files{}, history: h}
	then, now := h.state(h.from(position, r.Worktree), all), h.files(h.present(r.Worktree), all)
	unknownThen, unknownNow := then.Unknown(), now.Unknown()
	// A repository that is in both keeps its history.
	isOutOfReach := func(name string) bool {
		repository, _, inHistory := strings.Cut("/"+name+"/", "/.git/")
		head := strings.TrimPrefix(repository+"/.git/HEAD", "/")
		keepsHistory := inHistory && (repository == "" || then[head].Kind != 0 && now[head].Kind != 0)
		return keepsHistory || snapshot.Absolute(r.Worktree, name) == name
	}
	isKept := snapshot.Region{}
	for _, files := range []snapshot.Files{then, now} {
		for name := range files {
			isKept[name] = isOutOfReach(name)
		}
	}
	for _, files := range []snapshot.Files{then, now} {
		maps.DeleteFunc(files, func(name string, _ snapshot.Entry) bool { return isKept[name] })
	}

	hasSameID := func(e snapshot.Entry) bool { return e.ID == now[e.Path].ID }
	h.learnCheckouts(r.Worktree, slices.DeleteFunc(then.Sorted(), hasSameID))
	for _, e := range then.Sorted() {
		current := now[e.Path]
		// A file that is clean now may have been converted, or lie outside a sparse checkout.
		isClean := current.Kind == snapshot.InGit
		if isClean && !hasSameID(e) || unknownNow.Holds(e.Path) && e.Kind != snapshot.LeftOut {
			current = snapshot.Look(r.Worktree, e.Path)
		}
		switch {
		case e.Kind == snapshot.LeftOut:
			p.Unkept = append(p.Unkept, e.Path)
		case e.Kind == snapshot.Foreign, current.Mode == e.Mode && h.hasContent(r.Worktree, e, current):
		case e.Kind == snapshot.InGit && isClean && current.Kind == 0:
		default:
			if p.Write = append(p.Write, e); current.Kind != 0 && current.Kind != snapshot.Folder {
				p.Replaced[e.Path] = current
			}
		}
	}
	for _, e := range now.Sorted() {
		was, existed := then[e.Path]
		isFolder := e.Mode.IsDir()
		isInTheWay := existed && isFolder && was.IsFile()
		switch {
		case existed && !isInTheWay, unknownThen.Holds(e.Path), isFolder && e.Kind != snapshot.Folder:
		case e.Size > snapshot.MostFileBytes:
			p.Unkept = append(p.Unkept, e.Path) // removing it would mean copying it first
		default:
			p.Remove = append(p.Remove, e)
		}
	}
	return p
}
