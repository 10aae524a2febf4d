package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/hookkit/host/proc"
)

// Apply saves what is there, carries the plan out, logs that as a call with an id and a command, and
// adds what became of everything to a report. It goes on after a file that fails.
func (p *Plan) Apply(r *Report, id, command string) {
	changed := slices.DeleteFunc(p.targets(), func(t *target) bool { return !t.isChanged() })
	if len(changed)+len(p.git.steps()) == 0 {
		p.Preview(r)
		return
	}
	call := archive.Record{
		ID: id, Kind: archive.Undo, Project: p.Source.Project, Command: command, Undoes: p.Source.ID,
	}
	saving := p.savePresent(&call, changed)
	changed = slices.DeleteFunc(changed, (*target).isLeft)
	p.change(changed)
	refs, err := p.applyGit()
	for _, gitDir := range p.history.Git.GitDirs {
		if p.files[filepath.Join(gitDir, "HEAD")] != nil || p.files[filepath.Join(gitDir, "objects")] != nil {
			err = errors.Join(err, p.restoreObjects(gitDir))
		}
	}
	if err != nil {
		p.notes = append(p.notes, err.Error())
	}
	p.report(r, refs)
	if saving == nil {
		return
	}
	defer saving.Close()
	if saving.TakeAgain(context.Background(), &call) != nil {
		return
	}
	call.After = saving.Ending()
	for _, t := range changed {
		if t.isForced && t.now.IsFile() {
			name := archive.Text(p.history.Relative(t.path))
			loss := archive.Loss{Kind: archive.Replaced, Name: name, Bytes: t.now.Size, IsQuiet: true}
			call.After.Losses = append(call.After.Losses, loss)
		}
	}
	if saving.End(&call) == nil && !call.IsIdle() {
		r.SavedAs = id
	}
}

// savePresent leaves alone the files that it cannot save. It returns nil if it can save nothing, and
// then only what is missing comes back.
func (p *Plan) savePresent(call *archive.Record, changed []*target) *archive.Saving {
	scope := snapshot.Scope{Root: p.history.Worktree, Whole: len(p.git.steps()) > 0}
	for _, t := range changed {
		scope.Named = append(scope.Named, t.path)
	}
	scope.Destroyed = scope.Named
	a := p.history.Archive
	a.Bytes *= 2 // a full archive must not stand in the way of an undo; the next call has it tidied
	saving, err := a.Save(context.Background(), scope)
	if err == nil {
		if *call, err = saving.Begin(*call); err != nil {
			saving.Close()
		}
	}
	var trees snapshot.Trees
	for _, t := range changed {
		if !t.now.IsFile() {
			continue
		} else if err != nil {
			t.lack = "what is there now cannot be saved first: " + err.Error()
			continue
		}
		trees.Store = saving.Store
		saved := trees.Lookup(saving.Snapshot, t.path)
		if !saved.HasContent() || !saved.SameContent(t.now) && saved.Kind != snapshot.Filtered {
			t.lack = "what is there now is too large to be saved first, or has just changed"
		}
	}
	if err != nil {
		return nil
	}
	return saving
}

// change removes what is in the way from the bottom up, and then writes from the top down.
func (p *Plan) change(targets []*target) {
	removeLeftovers(targets)
	databaseOf := func(t *target) *target {
		main := p.files[snapshot.DatabaseFiles(t.path)[0]]
		if main == nil || !main.want.IsFile() || !main.want.IsDatabase && !main.now.IsDatabase {
			return nil
		}
		return main
	}
	for _, t := range slices.Backward(targets) {
		isInTheWay := t.want.Kind == snapshot.Absent || t.want.Mode.IsDir() != t.now.Mode.IsDir()
		if t.now.Kind != snapshot.Absent && isInTheWay && databaseOf(t) == nil {
			t.remove()
		}
	}
	databases := map[*target][]*target{}
	for _, t := range targets {
		switch main := databaseOf(t); {
		case t.isLeft(), main != nil && main.isLeft():
		case main != nil:
			databases[main] = append(databases[main], t)
		case t.want.Kind != snapshot.Absent:
			p.write(t)
		}
	}
	for _, files := range databases {
		p.write(files...)
	}
	// A folder gets its mode last, since that may forbid writing in it.
	for _, t := range slices.Backward(targets) {
		if t.want.Mode.IsDir() && !t.isLeft() {
			t.fail(os.Chmod(t.path, t.want.Mode))
		}
	}
}

func (t *target) fail(err error) {
	if err != nil && t.lack == "" {
		t.lack = err.Error()
	}
}

// checkPlace fails for a path that was real when it was saved, and now leads somewhere else.
func checkPlace(path string) error {
	dir := filepath.Dir(path)
	if dir == path {
		return nil
	} else if !disk.Exists(dir) {
		return checkPlace(dir)
	}
	now, _ := filepath.EvalSymlinks(dir)
	if way, _ := filepath.Rel(dir, now); way != "." { // which on Windows ignores case
		return fmt.Errorf("%s is now a link to %s", dir, cmp.Or(now, "nothing"))
	}
	return nil
}

func (t *target) remove() {
	err := checkPlace(t.path)
	if err == nil {
		err = os.Remove(t.path)
	}
	switch {
	case err == nil, errors.Is(err, fs.ErrNotExist):
	case t.now.Mode.IsDir() && t.want.Kind == snapshot.Absent: // it holds what came later
	case t.now.Mode.IsDir():
		t.conflict = isFolder
	default:
		t.fail(err)
	}
}

// unfinished starts the name of a file that is being written, and the writer's pid follows.
const unfinished = ".hookkit-undo-"

// write makes all of some files under other names before it renames any, so that none is ever there
// in part. Those after the first are a database's logs, and the old ones go before it changes.
func (p *Plan) write(files ...*target) {
	temporaries := make([]string, len(files))
	err := checkPlace(files[0].path)
	for i, t := range files {
		switch {
		case err != nil, t.want.Kind == snapshot.Absent:
		case t.want.Mode.IsDir():
			err = os.MkdirAll(t.path, t.want.Mode.Perm()|0o700)
		case t.now.Kind == snapshot.Absent && disk.Exists(t.path): // as under another spelling
			err = errors.New("another file has its name now")
		case t.want.SameContent(t.now):
			err = os.Chmod(t.path, t.want.Mode.Perm())
		default:
			name := unfinished + strconv.Itoa(os.Getpid()) + "-" + strconv.Itoa(i)
			temporaries[i] = filepath.Join(filepath.Dir(t.path), name)
			defer os.RemoveAll(temporaries[i])
			err = p.make(t, temporaries[i])
		}
	}
	for i, t := range files {
		isReplacedLog := i > 0 && temporaries[i] != ""
		if err == nil && (isReplacedLog || t.want.Kind == snapshot.Absent) {
			t.remove()
		}
	}
	for i, t := range files {
		if err == nil && temporaries[i] != "" {
			err = os.Rename(temporaries[i], t.path)
		}
		t.fail(err)
	}
}

func (p *Plan) make(t *target, path string) error {
	fill := func(w io.Writer) error {
		if t.merged != nil {
			_, err := io.WriteString(w, *t.merged)
			return err
		}
		return p.history.Copy(w, t.path, t.want)
	}
	if t.want.IsLink() {
		var link strings.Builder
		if err := fill(&link); err != nil {
			return err
		}
		return os.Symlink(link.String(), path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	digest := store.NewHash(t.want.Size)
	if err = errors.Join(fill(io.MultiWriter(file, digest)), file.Close()); err != nil {
		return err
	}
	if t.want.Kind == snapshot.Stored && store.ID(digest.Sum(nil)) != t.want.ID {
		return store.ErrMissing
	}
	// A file that takes another's place is new, or a build would go on using what it made of that one.
	if modified := time.Unix(0, t.want.Modified); t.want.Modified != 0 && t.now.Kind == snapshot.Absent {
		_ = os.Chtimes(path, modified, modified)
	}
	return os.Chmod(path, t.want.Mode.Perm())
}

// removeLeftovers clears away the unfinished files of an undo that was killed.
func removeLeftovers(targets []*target) {
	folders := map[string]bool{}
	for _, t := range targets {
		folders[filepath.Dir(t.path)] = true
	}
	for folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			text, isOurs := strings.CutPrefix(entry.Name(), unfinished)
			text, _, _ = strings.Cut(text, "-")
			if pid, _ := strconv.Atoi(text); isOurs && (proc.ID{PID: pid}).Dead() {
				_ = os.Remove(filepath.Join(folder, entry.Name()))
			}
		}
	}
}
