// Package undo takes back what calls did, and keeps what came later.
//
// It never writes part of a file, it replaces or removes nothing that it has not saved first, and
// what it cannot bring back it names. An undo is logged as a change like any other.
package undo

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/hookkit/host/spelling"
)

// A Plan is what an undo would do in one worktree.
type Plan struct {
	// Source is the call that it takes back or goes back to, or the first of several.
	Source *archive.Record

	history *change.History
	// force replaces what would otherwise be left alone for a conflict.
	force bool
	files map[string]*target
	git   gitPlan
	// notes say what is left that is no file.
	notes []string
}

// A target is one path, with what is there and what the plan puts there.
type target struct {
	path      string
	now, want snapshot.Entry
	// merged is the content to write where that is in no store.
	merged *string
	// conflict says why it is left alone, lines are those that do not agree, and refused is what
	// force would put there.
	conflict, lines string
	refused         snapshot.Entry
	// lack says why it cannot be brought back.
	lack string
	// isForced means that content is replaced which no call is known to have put there.
	isForced bool
}

// The conflicts.
const (
	differs    = "now differs, and was left alone; --force replaces it"
	isDeleted  = "has been deleted since, and was left so; --force brings it back"
	isFolder   = "is now a folder, and was left alone; move it away first"
	isDoubtful = "may be somebody else's doing, and was left alone; --force takes it back"
)

func (t *target) isLeft() bool    { return t.conflict != "" || t.lack != "" }
func (t *target) isChanged() bool { return !t.isLeft() && !t.want.Same(t.now) }

func newPlan(h *change.History, source *archive.Record, force bool) *Plan {
	return &Plan{Source: source, force: force, history: h, files: map[string]*target{}}
}

func (p *Plan) targets() []*target {
	targets := make([]*target, 0, len(p.files))
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		targets = append(targets, p.files[path])
	}
	return targets
}

// HasChanges reports whether the plan would change anything.
func (p *Plan) HasChanges() bool {
	return slices.ContainsFunc(p.targets(), (*target).isChanged) || len(p.git.steps()) > 0
}

// HasWork reports whether it would, or has to leave anything.
func (p *Plan) HasWork() bool {
	return p.HasChanges() || slices.ContainsFunc(p.targets(), (*target).isLeft) || p.notes != nil
}

// look finds what is there now at those of some paths that the plan does not know yet.
func (p *Plan) look(paths ...string) {
	var files []string
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return p.files[path] != nil })
	for _, path := range paths {
		p.files[path] = &target{path: path}
	}
	speller := spelling.New(spelling.Local{})
	for _, path := range paths {
		t, stored := p.files[path], speller.Path(path)
		// After a rename that only changed the case, both names reach the file. It has only one.
		isOldName := stored != path && p.files[stored] != nil
		switch info, err := disk.Lstat(path); {
		case err != nil, isOldName:
		case info.Mode.IsDir():
			t.now = snapshot.Entry{Kind: snapshot.Folder, Mode: info.Mode}
			t.want = t.now
		default:
			files = append(files, path)
		}
	}
	if files == nil {
		return
	}
	now := p.history.Look(files...)
	for _, path := range files {
		t := p.files[path]
		t.now = p.history.Lookup(now, path)
		t.want = t.now
	}
}

// holds reports whether what the plan has for a path so far is an entry's file, or both are folders.
func (p *Plan) holds(t *target, e snapshot.Entry) bool {
	switch {
	case t.want.Mode.IsDir() || e.Mode.IsDir():
		return t.want.Mode.IsDir() && e.Mode.IsDir()
	case t.want.SameContent(e), e.Kind != snapshot.Filtered, t.want.Kind != snapshot.Stored:
		return t.want.SameContent(e)
	}
	// Git's id is of what its filters made of the file.
	digest := store.NewHash(t.want.Size)
	return p.history.Copy(digest, t.path, e) == nil && store.ID(digest.Sum(nil)) == t.want.ID
}

// A method says how far a file that has changed again may be touched.
type method int

const (
	// restoring only brings back what is missing. It is for a change that is not known for sure.
	restoring method = iota
	// reversing takes the change back, and merges where the file has changed since.
	reversing
)

// takeBack plans that for some of the differences between a snapshot and a later one.
func (p *Plan) takeBack(before snapshot.Snapshot, files []snapshot.Change, how method) {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	p.look(paths...)
	isPlanned := map[string]bool{}
	for _, file := range files {
		t, group := p.files[file.Path], snapshot.DatabaseFiles(file.Path)
		isDatabase := file.Before.IsDatabase || file.After.IsDatabase || t.now.IsDatabase ||
			group[0] != file.Path && p.history.Lookup(before, group[0]).IsDatabase
		if !isDatabase {
			p.file(t, file, how)
		} else if !isPlanned[group[0]] {
			isPlanned[group[0]] = true
			p.database(before, files, group, how)
		}
		if t.now.Kind == snapshot.Absent && t.want.Kind != snapshot.Absent {
			p.addFolders(before, file)
		}
	}
}

func (p *Plan) file(t *target, file snapshot.Change, how method) {
	before := file.Before
	isSameType := t.want.Kind != snapshot.Absent && t.want.Mode.Type() == before.Mode.Type()
	if hasLaterMode := t.want.Mode != file.After.Mode; how == reversing && hasLaterMode && isSameType {
		before.Mode = t.want.Mode
	}
	isMadeFolder := before.Kind == snapshot.Absent && file.After.Mode.IsDir()
	switch {
	case t.conflict != "":
	case p.holds(t, before), how == reversing && file.IsOnlyOfMode():
		if how == reversing && isSameType {
			t.want.Mode = before.Mode
		}
	case before.Kind == snapshot.LeftOut:
		t.lack = "it was not saved (" + before.Reason.String() + ")"
	case how == restoring && t.want.Kind == snapshot.Absent, how == reversing && p.holds(t, file.After):
		t.want, t.merged = before, nil
	case isMadeFolder:
	case how == reversing && p.merge(t, file):
		t.want.Mode = before.Mode
	case t.want.Mode.IsDir():
		t.conflict, t.refused = isFolder, before
	case p.force:
		t.want, t.merged, t.isForced, t.lines = before, nil, true, ""
	case t.want.Kind == snapshot.Absent:
		t.conflict, t.refused = isDeleted, before
	default:
		t.conflict, t.refused = differs, before
	}
}

func (p *Plan) merge(t *target, file snapshot.Change) bool {
	if !file.Before.HasContent() || !file.After.HasContent() || !t.want.HasContent() {
		return false
	}
	before, wasText := p.history.Text(t.path, file.Before)
	after, isText := p.history.Text(t.path, file.After)
	now, isStillText := "", true
	if t.merged != nil {
		now = *t.merged
	} else {
		now, isStillText = p.history.Text(t.path, t.want)
	}
	if !wasText || !isText || !isStillText {
		return false
	}
	merged, conflicts := Merge(after, before, now)
	if t.lines = conflicts; conflicts != "" {
		return false
	}
	t.merged = &merged
	t.want = snapshot.Entry{Kind: snapshot.Stored, ID: store.Sum([]byte(merged)), Size: int64(len(merged))}
	return true
}

// database puts all the files of one back as they were together, or leaves all of them alone. An old
// file under a newer log is corrupt.
func (p *Plan) database(before snapshot.Snapshot, files []snapshot.Change, group []string, how method) {
	const sharedMemory = 2
	p.look(group...)
	isBack, isAsLeft, lack := true, how == reversing, ""
	saved := make([]snapshot.Entry, len(group))
	for i, path := range group {
		t := p.files[path]
		if e := p.history.Lookup(before, path); e.IsFile() {
			saved[i] = e
		}
		left := saved[i]
		if at := slices.IndexFunc(files, func(file snapshot.Change) bool { return file.Path == path }); at >= 0 {
			saved[i], left = files[at].Before, files[at].After
		}
		// Any reader changes the shared memory, and may leave an empty log.
		matches := func(e snapshot.Entry) bool {
			return i == sharedMemory || i > 0 && e.Size+t.want.Size == 0 || p.holds(t, e)
		}
		isBack, isAsLeft = isBack && matches(saved[i]), isAsLeft && matches(left)
		if saved[i].Kind == snapshot.LeftOut {
			lack = filepath.Base(path) + " was not saved (" + saved[i].Reason.String() + ")"
		}
	}
	main := p.files[group[0]]
	isFree := isAsLeft || main.want.Kind == snapshot.Absent && how == restoring
	switch {
	case isBack, main.conflict != "":
	case lack != "":
		main.lack = lack
	case !isFree && !p.force:
		main.conflict, main.refused = differs, saved[0]
	default:
		for i, path := range group {
			p.files[path].want, p.files[path].isForced = saved[i], !isFree
		}
	}
}

// addFolders plans the folders that are missing above a file.
func (p *Plan) addFolders(before snapshot.Snapshot, file snapshot.Change) {
	mode := fs.ModeDir | 0o755
	if file.Before.ParentMode.IsDir() {
		mode = file.Before.ParentMode
	}
	for dir := filepath.Dir(file.Path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		known := p.files[dir]
		if known == nil && disk.Exists(dir) || known != nil && known.want.Kind != snapshot.Absent {
			return
		}
		if e := p.history.Lookup(before, dir); e.Mode.IsDir() {
			mode = e.Mode
		}
		p.look(dir)
		p.files[dir].want = snapshot.Entry{Kind: snapshot.Folder, Mode: mode}
	}
}
