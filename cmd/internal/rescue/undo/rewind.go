package undo

import (
	"context"
	"maps"
	"slices"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/hookkit/host/generated"
)

// Rewind plans to put the files at and below a path back as they were before a call. For all of the
// worktree it also brings back the refs and stashes that have gone. It returns the files in which
// that takes back what is known to be somebody else's work.
func Rewind(h *change.History, call *archive.Record, path string) (p *Plan, others []string) {
	p = newPlan(h, call, true)
	points := h.Timeline()
	points = points[slices.IndexFunc(points, func(point change.Point) bool { return point.Call == call }):]
	// Of each path, the first snapshot from then on that tells about it is right.
	var then, now snapshot.Snapshot
	now.Overlay(h.Present().Snapshot)
	if end := slices.IndexFunc(points, func(point change.Point) bool { return point.Call.Whole }); end < 0 {
		then.Overlay(now)
	} else if points = points[:end+1]; path == h.Worktree {
		gone := repo.Change{Before: h.State(points[end].Moment().Git), After: h.State(h.Present().Git.String())}
		p.restoreRefs(gone, nil)
	}
	var passed []*archive.Record
	for _, point := range slices.Backward(points) {
		then.Overlay(h.Snapshot(point.Moment()))
		passed = append(passed, point.Call)
	}
	p.noteExpired(passed, func(*archive.Record) bool { return true })
	then = h.Within(then, path)
	h.Complete(&now, then.Paths())
	files := slices.DeleteFunc(h.Differences(then, now), func(file snapshot.Change) bool {
		holds := func(gitDir string) bool { return disk.Holds(gitDir, file.Path) }
		return slices.ContainsFunc(now.GitDirs, holds) && file.After.Kind != snapshot.Absent
	})
	p.takeBack(then, files, reversing)
	return p, othersWork(h, call, files)
}

// othersWork returns those of some files that another agent, or a person between two calls, is known
// to have changed since a call began.
func othersWork(h *change.History, since *archive.Record, files []snapshot.Change) []string {
	calls := slices.DeleteFunc(slices.Clone(h.Calls), func(call *archive.Record) bool {
		return call.Began < since.Began || call.Kind == archive.Undo || call.Kind == archive.Run
	})
	if !slices.ContainsFunc(calls, (*archive.Record).IsObserved) {
		return nil
	}
	// expected follows each file back from now. Where a call left something else, no call did that.
	expected, others := map[string]snapshot.Entry{}, map[string]bool{}
	for _, file := range files {
		if file.IsOfFile() && !generated.Byproduct(h.Relative(file.Path)) {
			expected[file.Path] = file.After
		}
	}
	isLater := func(call *archive.Record) bool { return call.Began >= since.Began && call.Kind != archive.Run }
	for c := range h.Changes("", isLater) {
		isAnothers := c.Kind != archive.Undo && !c.Agent.Is(calls[0].Agent)
		for _, file := range c.Files {
			e, counts := expected[file.Path]
			if !counts || e.Same(file.Before) {
				continue
			}
			if expected[file.Path] = file.Before; c.IsObserved() && (isAnothers || !e.Same(file.After)) {
				others[file.Path] = true
			}
		}
	}
	for _, file := range files {
		if e, counts := expected[file.Path]; counts && !e.Same(file.Before) {
			others[file.Path] = true
		}
	}
	return slices.Sorted(maps.Keys(others))
}

// Earlier plans to bring back the newest saved version of a file that differs from what is there, or
// that of each file in a folder. It returns nil if there is none, and reports whether any version at
// all is saved.
func Earlier(
	h *change.History, path string, counts func(*archive.Record) bool, force bool,
) (p *Plan, isSaved bool) {
	p = newPlan(h, nil, force)
	p.look(path)
	t := p.files[path]
	points := slices.DeleteFunc(h.Timeline(), func(point change.Point) bool { return !counts(point.Call) })
	how := restoring
	if last := p.lastToChange(t, points); last != nil {
		how = reversing // a call put that there, so nobody's work is replaced
		points = p.beforeUndone(t, points, last)
	}
	for i, point := range slices.Backward(points) {
		saved := h.Snapshot(point.Moment())
		e := versionAt(h, point, saved, path)
		switch {
		case e.Kind == snapshot.Folder, e.Kind == snapshot.Unknown && len(h.Within(saved, path).Tops) > 0:
			return earlierInFolder(p, points[:i+1], path), true
		case e.IsFile() && !p.holds(t, e):
			p.Source = point.Call
			p.takeBack(saved, []snapshot.Change{{Path: path, Before: e, After: t.now}}, how)
			return p, true
		}
		isSaved = isSaved || e.IsFile()
	}
	return nil, isSaved
}

// lastToChange returns the observed call that left a file as it is now, if one did.
func (p *Plan) lastToChange(t *target, points []change.Point) *archive.Record {
	h := p.history
	for _, point := range slices.Backward(points) {
		switch e := h.Lookup(h.Snapshot(point.Moment()), t.path); {
		case e.Kind == snapshot.Unknown:
		case !t.now.IsFile() || !p.holds(t, e):
			return nil
		case point.IsEnd && !h.Lookup(h.Snapshot(point.Call.Before), t.path).SameContent(e):
			return point.Call
		}
	}
	return nil
}

// beforeUndone cuts the points at the one from which an undo took a file, so that the next goes on.
func (p *Plan) beforeUndone(t *target, points []change.Point, last *archive.Record) []change.Point {
	h := p.history
	for i, point := range points {
		if point.Call.ID == last.Undoes && p.holds(t, h.Lookup(h.Snapshot(point.Moment()), t.path)) {
			return points[:i+1]
		}
	}
	return points
}

// versionAt returns a file as a snapshot has it or, if it was absent, as the index did.
func versionAt(h *change.History, point change.Point, saved snapshot.Snapshot, path string) snapshot.Entry {
	e := h.Lookup(saved, path)
	if e.Kind != snapshot.Absent {
		return e
	}
	for _, staged := range h.State(point.Moment().Git).Staged {
		if staged.Path == h.Relative(path) && !staged.IsDeletion() {
			return h.BlobEntry(staged.ID)
		}
	}
	return e
}

// earlierInFolder passes over a version that was committed, unless the file is missing and the same
// commit is still checked out: a file that an old commit had was most likely removed on purpose.
func earlierInFolder(p *Plan, points []change.Point, path string) *Plan {
	type candidate struct {
		snapshot.Change
		change.Point
	}
	var candidates []candidate
	var names []string
	var later snapshot.Snapshot
	h, isChosen := p.history, map[string]bool{}
	h.Complete(&later, []string{path})
	for _, point := range slices.Backward(points) {
		saved := h.Within(h.Snapshot(point.Moment()), path)
		h.Complete(&later, saved.Paths())
		for _, file := range h.Differences(saved, later) {
			if file.Before.Kind != snapshot.Absent && !file.IsOnlyOfMode() && !isChosen[file.Path] {
				isChosen[file.Path], candidates = true, append(candidates, candidate{file, point})
				names = append(names, h.NameIn(point.Moment().Head, file.Path))
			}
		}
		later.Overlay(saved)
	}
	committed, head := h.Git.Lookup(context.Background(), names), h.Head()
	chosen := map[change.Point][]snapshot.Change{}
	for i, c := range candidates {
		blob := committed[names[i]]
		isGits := blob.ID != "" && (c.Before.Mode.IsDir() || h.IsBlob(c.Path, c.Before, blob))
		if isMissed := !disk.Exists(c.Path) && c.Moment().Head == head; !isGits || isMissed {
			chosen[c.Point] = append(chosen[c.Point], c.Change)
		}
	}
	for _, point := range points {
		if chosen[point] != nil {
			p.Source = point.Call
			p.takeBack(h.Snapshot(point.Moment()), chosen[point], restoring)
		}
	}
	if !p.HasWork() {
		return nil
	}
	return p
}
