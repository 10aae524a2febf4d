package undo

import (
	"context"
	"slices"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// Call plans to take back one call. Of one whose end was not seen, it only brings back what was lost.
func Call(d change.Damage, force bool) *Plan {
	p := newPlan(d.History, d.Record, force)
	if d.IsObserved() {
		p.reverse(d.Change, d.Files)
		p.reverseRefs(d.Git(), d.Losses)
	} else {
		p.takeBack(d.Old, d.Lost, restoring)
		p.restoreRefs(d.Git(), d.Losses)
	}
	return p
}

// PartOfCall plans to take back what a call did at and below a path. With force, or where the call
// is not known to have changed it, a file becomes what it was before the call.
func PartOfCall(c *change.Change, path string, force bool) *Plan {
	p := newPlan(c.History, c.Record, force)
	files := slices.DeleteFunc(slices.Clone(c.Files), func(file snapshot.Change) bool {
		return !disk.Holds(path, file.Path) || !c.IsObserved() && file.Before.Kind == snapshot.Absent
	})
	before := c.History.Lookup(c.Old, path)
	switch {
	case before.IsFile() && (force || len(files) == 0):
		p.takeBack(c.Old, []snapshot.Change{{Path: path, Before: before}}, restoring)
	case c.IsObserved():
		p.reverse(c, files)
	default:
		p.takeBack(c.Old, files, restoring)
	}
	return p
}

// reverse plans to take back what a call did to some files, also where one has been renamed since.
func (p *Plan) reverse(c *change.Change, files []snapshot.Change) {
	p.takeBack(c.Old, files, reversing)
	gone := slices.DeleteFunc(slices.Clone(files), func(file snapshot.Change) bool {
		return p.files[file.Path].conflict != isDeleted || !p.files[file.Path].refused.Same(file.Before)
	})
	renames := c.Renames(gone)
	for _, file := range gone {
		path, isRenamed := renames[file.Path]
		if !isRenamed {
			continue
		}
		p.look(path)
		moved := *p.files[path] // a copy, since a merge that fails leaves its marks
		if !moved.isLeft() && p.merge(&moved, file) {
			moved.want.Mode = p.files[path].want.Mode
			p.files[path], p.files[file.Path].conflict = &moved, ""
		}
	}
}

// Run plans to take back all of an agent's calls in a worktree, the latest first. It returns nil if
// there is none. What the agent may not have done, it leaves and names, unless forced.
func Run(h *change.History, isOfAgent func(*archive.Record) bool, force bool) *Plan {
	first := slices.IndexFunc(h.Calls, isOfAgent)
	if first < 0 {
		return nil
	}
	p := newPlan(h, h.Calls[first], force)
	for _, c := range h.OfAgent(isOfAgent) {
		var sure, doubtful []snapshot.Change
		for _, file := range c.Files {
			mayBeAnothers := c.Uncertain[file.Path] && h.IsShared(c.Record)
			if isSure := c.IsObserved() && !mayBeAnothers; isSure || force {
				sure = append(sure, file)
			} else if file.IsOfFile() {
				doubtful = append(doubtful, file)
			}
		}
		p.reverse(c, sure)
		for _, file := range doubtful {
			if p.look(file.Path); !p.holds(p.files[file.Path], file.Before) {
				p.files[file.Path].conflict, p.files[file.Path].refused = isDoubtful, file.Before
			}
		}
		if c.IsObserved() || force {
			p.reverseRefs(c.Git(), nil)
		} else if len(c.Git().Moves()) > 0 {
			p.notes = append(p.notes, "what call "+c.ID+" did to the refs "+isDoubtful)
		}
	}
	p.noteExpired(h.Calls[first:], isOfAgent)
	return p
}

func (p *Plan) noteExpired(calls []*archive.Record, counts func(*archive.Record) bool) {
	if slices.ContainsFunc(calls, func(call *archive.Record) bool { return call.IsExpired() && counts(call) }) {
		p.notes = append(p.notes, "some of those calls are no longer kept, so not all may have been taken back")
	}
}

// IsSuperseded reports whether each file that a call lost has been replaced and committed since, so
// that taking the call back would put an old draft over committed work.
func IsSuperseded(d change.Damage) bool {
	h, then := d.History, d.Before.Head
	if d.IsObserved() {
		then = d.After.Moment.Head
	}
	now := h.Head()
	var names []string
	for _, loss := range d.Losses {
		path := disk.Absolute(h.Worktree, archive.FromText(loss.Name))
		if !loss.IsOfFile() || !disk.Exists(path) || now == then {
			return false
		}
		names = append(names, h.NameIn(then, path), h.NameIn(now, path))
	}
	found := h.Git.Lookup(context.Background(), names)
	for pair := range slices.Chunk(names, 2) {
		if committed := found[pair[1]]; committed.ID == "" || committed == found[pair[0]] {
			return false
		}
	}
	return names != nil
}
