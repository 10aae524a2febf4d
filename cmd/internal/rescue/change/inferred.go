package change

import (
	"context"
	"slices"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// A Damage is what a call is listed for.
type Damage struct {
	*Change
	// Losses may be only the first few, and More counts the rest.
	Losses []archive.Loss
	More   int
	// Lost holds the files of an inferred change that an undo brings back.
	Lost []snapshot.Change
}

// LostFiles returns the files that the losses are of.
func (d Damage) LostFiles() []snapshot.Change {
	if !d.IsObserved() {
		return slices.DeleteFunc(slices.Clone(d.Lost), func(file snapshot.Change) bool {
			return file.Before.Kind == snapshot.Folder
		})
	}
	return slices.DeleteFunc(slices.Clone(d.Files), func(file snapshot.Change) bool {
		name := archive.Text(d.History.Relative(file.Path))
		isAmongMore := d.More > 0 && file.Before.IsFile() && file.After.Kind == snapshot.Absent
		isOfFile := func(loss archive.Loss) bool { return loss.Name == name }
		return file.Before.Kind == snapshot.Folder || !isAmongMore && !slices.ContainsFunc(d.Losses, isOfFile)
	})
}

// Damages returns what each of some changes of one worktree has lost. That of an observed call was
// logged at its end. Of any other nothing says whose work it was, so all counts that is gone, unless
// the file has only grown or git has its old content.
func (h *History) Damages(ctx context.Context, changes []*Change) []Damage {
	damages := make([]Damage, len(changes))
	var names, tips []string
	for i, c := range changes {
		if damages[i].Change = c; c.IsObserved() {
			damages[i].Losses, damages[i].More = c.After.Losses, c.After.More
			continue
		}
		for _, file := range c.Files {
			if file.Before.HasContent() && file.After.IsFile() {
				names = append(names, h.NameIn(c.Before.Head, file.Path))
			}
		}
		for _, tip := range abandonedTips(c.Git()) {
			tips = append(tips, tip.commit)
		}
	}
	committed, unreachable := h.Git.Lookup(ctx, names), map[string]bool{}
	for _, commit := range h.Git.Commits(ctx, tips, nil, "--not", "--all") {
		unreachable[commit.ID] = true
	}
	for i, c := range changes {
		if c.IsObserved() {
			continue
		}
		d := &damages[i]
		isUnreachable := func(tip abandonedTip) bool { return unreachable[tip.commit] }
		if slices.ContainsFunc(abandonedTips(c.Git()), isUnreachable) {
			d.Losses = c.inquire(ctx).lostCommits()
		}
		for _, file := range c.foreseenOrChanged() {
			d.add(file, committed[h.NameIn(c.Before.Head, file.Path)])
		}
	}
	return damages
}

// foreseenOrChanged adds the files that a call was known to destroy, which another call may have put
// back before they were next looked at. Beside a recorder, such a call was refused and never ran.
func (c *Change) foreseenOrChanged() []snapshot.Change {
	files := c.Files
	isWatched := func(call *archive.Record) bool { return call.IsObserved() && call.Agent.Is(c.Agent) }
	if !c.Foreseen || c.Whole || len(files) > 0 || slices.ContainsFunc(c.History.Calls, isWatched) {
		return files
	}
	for _, path := range c.Old.Paths() {
		if e := c.Old.Tops[path]; e.HasContent() {
			files = append(files, snapshot.Change{Path: path, Before: e})
		}
	}
	return files
}

func (d *Damage) add(file snapshot.Change, committed repo.Blob) {
	h := d.History
	loss := archive.Loss{
		Kind: archive.Replaced, Name: archive.Text(h.Relative(file.Path)), Bytes: file.Before.Size,
		IsUnsaved: file.Before.Kind == snapshot.LeftOut,
	}
	switch {
	case file.Before.Kind == snapshot.Absent, file.Before.Mode.IsDir() && file.After.Mode.IsDir():
		return
	case file.Before.Kind == snapshot.Folder:
		d.Lost = append(d.Lost, file)
		return
	case !file.After.IsFile():
		loss.Kind = archive.Deleted
	case file.Before.SameContent(file.After), loss.IsUnsaved && file.After.Size > file.Before.Size:
		return
	case h.IsBlob(file.Path, file.Before, committed), h.hasOnlyGrown(file):
		if d.Foreseen && !d.Whole { // no loss, but surely this call's doing
			d.Lost = append(d.Lost, file)
		}
		return
	}
	d.Lost = append(d.Lost, file)
	if !d.InGitDir(file.Path) {
		d.Losses = append(d.Losses, loss)
	} else if gitDir, isLost := d.lostRepository(file); isLost {
		d.Losses = append(d.Losses, archive.Loss{Kind: archive.HistoryGone, Name: h.Relative(gitDir)})
	}
}
