package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/desk"
	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/undo"
	"example.com/hookkit/cmd/internal/terminal"
)

// A listing is one row of hookgen undo --list.
type listing struct {
	Version    int       `json:"version"`
	ID         string    `json:"id"`
	Time       time.Time `json:"time"`
	Project    string    `json:"project"`
	Worktree   string    `json:"worktree"`
	Instance   string    `json:"instance"`
	SessionID  string    `json:"session_id"`
	Command    string    `json:"command"`
	Checkpoint bool      `json:"checkpoint"`
	// Observed is false where the change is inferred, and Uncertain true where calls overlapped.
	Observed  bool           `json:"observed"`
	Uncertain bool           `json:"uncertain"`
	Losses    []archive.Loss `json:"losses"`
	// Files are those that were lost and are saved, with their Bytes, and LeftOut those that are not.
	Files   []listedFile `json:"files"`
	Bytes   int64        `json:"bytes"`
	LeftOut []string     `json:"left_out,omitempty"`
	// With --path, Change and Lines say what the call did there.
	Change change.Verb `json:"change,omitempty"`
	*change.Lines

	// what is the last column of the text.
	what string
}

type listedFile struct {
	Path     string      `json:"path"`
	Mode     fs.FileMode `json:"mode"`
	DirMode  fs.FileMode `json:"dir_mode"`
	Modified time.Time   `json:"modified_at"`
	Link     string      `json:"link,omitempty"`
}

func newListing(c *change.Change) listing {
	return listing{
		Version: 1, ID: c.ID, Time: c.Before.Time, Project: c.Project, Worktree: c.Worktree,
		Instance: c.Agent.Instance, SessionID: c.Agent.Session, Command: c.Command, Checkpoint: c.Whole,
		Observed: c.IsObserved(), Uncertain: len(c.Uncertain) > 0, Losses: []archive.Loss{}, Files: []listedFile{},
	}
}

func (u *undoing) list() error {
	var listings []listing
	var heading string
	switch {
	case u.path != "":
		listings, heading = u.listPath(), "LINES"
	case u.IsSet("run") || u.id != "":
		listings, heading = u.listCalls(true), "CHANGED"
	default:
		listings, heading = u.listCalls(false), "LOST"
	}
	u.progress.end()
	if slices.Reverse(listings); u.Bool("json") {
		return printJSON(listings...)
	} else if len(listings) == 0 {
		warn("no rescues")
		return nil
	}
	rows := [][]string{{"ID", "AGE", "AGENT", "CALL", heading}}
	for _, l := range listings {
		if l.Uncertain {
			l.Instance += " (uncertain)"
		}
		rows = append(rows, []string{l.ID, terminal.Age(time.Since(l.Time)), l.Instance, terminal.Clip(l.Command, 50), l.what})
	}
	return terminal.Table(os.Stdout, rows)
}

// listCalls lists those that lost something, or all that changed something.
func (u *undoing) listCalls(listsAll bool) (listings []listing) {
	isWanted := mayHaveLost
	if listsAll {
		isWanted = anyCall
	}
	for _, d := range u.damages(isWanted) {
		if len(d.Losses) == 0 && u.id == "" && (!listsAll || d.IsEmpty()) {
			continue
		}
		l := newListing(d.Change)
		l.Losses, l.what = append(l.Losses, d.Losses...), describeDamage(d)
		for _, file := range d.LostFiles() {
			l.addFile(d, file, u.Bool("json"))
		}
		if isEvicted := len(l.LeftOut) > 0 && !strings.Contains(l.what, "NOT SAVED"); isEvicted {
			l.what += " (" + disk.Relative(l.Worktree, l.LeftOut[0]) + " is no longer kept)"
		}
		listings = append(listings, l)
	}
	return listings
}

// describeDamage says what a call lost, or else what it changed.
func describeDamage(d change.Damage) string {
	if len(d.Losses) > 0 {
		return change.DescribeAll(d.Losses, d.More)
	}
	var names []string
	for _, file := range d.Files {
		if file.IsOfFile() && !d.InGitDir(file.Path) {
			names = append(names, d.History.Relative(file.Path))
		}
	}
	if len(names) > 3 {
		names = append(names[:3], fmt.Sprintf("and %d more", len(names)-3))
	}
	if !d.Git().IsEmpty() {
		names = append(names, "git's refs or index")
	}
	return strings.Join(names, ", ")
}

func (l *listing) addFile(d change.Damage, file snapshot.Change, inFull bool) {
	e, h := file.Before, d.History
	if !e.HasContent() || e.Kind == snapshot.Stored && !h.Store.Has(e.ID) {
		l.LeftOut = append(l.LeftOut, archive.Text(file.Path))
		return
	} else if !inFull {
		return
	}
	listed := listedFile{Path: archive.Text(file.Path), Mode: e.Mode.Perm(), Modified: l.Time}
	listed.DirMode = cmp.Or(e.ParentMode, h.Lookup(d.Old, filepath.Dir(file.Path)).Mode).Perm()
	if e.Modified != 0 {
		listed.Modified = time.Unix(0, e.Modified).UTC()
	}
	if target := new(strings.Builder); e.IsLink() && h.Copy(target, file.Path, e) == nil {
		listed.Link = archive.Text(target.String())
	}
	l.Files, l.Bytes = append(l.Files, listed), l.Bytes+e.Size
}

// listPath lists the calls that changed a file, or the files in a folder.
func (u *undoing) listPath() (listings []listing) {
	byCall := map[*archive.Record]listing{}
	isWanted := func(call *archive.Record) bool {
		return call.Kind != archive.Run && !call.IsIdle() && u.isSelected(call)
	}
	for _, h := range u.histories {
		for c := range h.Changes(u.path, isWanted) {
			l := newListing(c)
			for _, file := range c.Files {
				if !file.IsOfFile() || !disk.Holds(u.path, file.Path) {
					continue
				}
				if l.Change = change.VerbOf(file); file.Path != u.path {
					l.Change = change.Modified
				}
				if lines := h.LinesOf(file); lines != nil {
					l.Lines = cmp.Or(l.Lines, new(change.Lines))
					l.Added, l.Removed = l.Added+lines.Added, l.Removed+lines.Removed
				}
			}
			if l.what = string(l.Change); l.Lines != nil {
				l.what = fmt.Sprintf("+%d -%d %s", l.Added, l.Removed, strings.TrimSuffix(l.what, string(change.Modified)))
			}
			if l.Change != "" {
				byCall[c.Record] = l
			}
		}
	}
	for _, call := range slices.Backward(u.histories.Calls()) {
		if l, found := byCall[call]; found {
			listings = append(listings, l)
		}
	}
	return listings
}

// browse lets a person pick a call, or one of its files, and then takes that back.
func (u *undoing) browse() error {
	if !desk.HasScreen() || !terminal.Is(os.Stdin) {
		return usage(errors.New("-i needs a terminal; hookgen undo --list shows the losses"))
	}
	var calls []desk.Call
	for _, d := range u.damages(func(call *archive.Record) bool { return !call.IsIdle() }) {
		call := desk.Call{
			ID: d.ID, Time: d.Before.Time, Agent: d.Agent.Instance, Command: d.Command,
			Summary: describeDamage(d), HasLost: len(d.Losses) > 0,
		}
		for _, file := range d.Files {
			isShown := file.IsOfFile() && !d.InGitDir(file.Path)
			if isShown && (u.path == "" || disk.Holds(u.path, file.Path)) {
				patch := func() string { return undo.Patch(d.History, file) }
				call.Files = append(call.Files, desk.File{Path: file.Path, Name: d.History.Relative(file.Path), Patch: patch})
			}
		}
		if call.Files != nil || u.path == "" && !d.IsEmpty() {
			calls = append(calls, call)
		}
	}
	if u.progress.end(); calls == nil {
		return nothingToUndo("no call has changed anything in this project")
	}
	var err error
	if u.id, u.path, err = desk.PickCall(calls); err != nil || u.id == "" {
		return err
	}
	return u.carryOut()
}
