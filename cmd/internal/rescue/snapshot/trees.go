package snapshot

import (
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/hookkit/host/spelling"
)

// Trees reads snapshots from a store, and remembers the pieces that it has decoded.
type Trees struct {
	Store *store.Store

	mutex  sync.Mutex
	pieces map[store.ID][]Entry
	err    error
}

// Err returns the first failure to read a folder. What lay in it has counted as [Unknown].
func (t *Trees) Err() error { return t.err }

func (t *Trees) fail(id store.ID, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.err == nil {
		t.err = fmt.Errorf("the saved folder %.12s cannot be read: %w", id, err)
	}
}

func (t *Trees) piece(id store.ID) ([]Entry, bool) {
	const mostPieces = 20_000
	t.mutex.Lock()
	entries, isKnown := t.pieces[id]
	t.mutex.Unlock()
	if isKnown {
		return entries, true
	}
	data, err := t.Store.Read(id)
	if err == nil {
		entries, err = decode(data)
	}
	if err != nil {
		t.fail(id, err)
		return nil, false
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.pieces == nil || len(t.pieces) == mostPieces {
		t.pieces = map[store.ID][]Entry{}
	}
	t.pieces[id] = entries
	return entries, true
}

func (t *Trees) piecesOf(id store.ID) ([]store.ID, bool) {
	pieces, err := t.Store.Pieces(id)
	if err != nil {
		t.fail(id, err)
	}
	return pieces, err == nil
}

// Entries returns those that are stored under an id, but for the pieces that skip selects.
// It reports false when some cannot be read.
func (t *Trees) Entries(id store.ID, skip func(piece store.ID) bool) (entries []Entry, isWhole bool) {
	pieces, isWhole := t.piecesOf(id)
	for _, id := range pieces {
		if skip == nil || !skip(id) {
			piece, isRead := t.piece(id)
			entries, isWhole = append(entries, piece...), isWhole && isRead
		}
	}
	return entries, isWhole
}

// Load returns the snapshot with an id. One that cannot be read tells nothing.
func (t *Trees) Load(id store.ID) Snapshot {
	s := Snapshot{Tops: map[string]Entry{}}
	if id.IsZero() {
		return s
	}
	entries, _ := t.Entries(id, nil)
	for _, e := range entries {
		if e.Kind == GitDir {
			s.GitDirs = append(s.GitDirs, e.Name)
		} else {
			s.Tops[e.Name] = e
		}
	}
	return s
}

// Save stores a snapshot.
func (s Snapshot) Save(objects *store.Store) (store.ID, error) {
	var entries []Entry
	for _, path := range s.Paths() {
		entries = append(entries, s.Tops[path])
	}
	for _, gitDir := range s.GitDirs {
		entries = append(entries, Entry{Name: gitDir, Kind: GitDir})
	}
	return Put(objects, entries)
}

func find(entries []Entry, name string) Entry {
	byName := func(e Entry, name string) int { return strings.Compare(e.Name, name) }
	if i, found := slices.BinarySearchFunc(entries, name, byName); found {
		return entries[i]
	}
	return Entry{Name: name}
}

func (t *Trees) child(parent Entry, name string) Entry {
	switch {
	case parent.Kind == Absent, parent.IsFile():
		return Entry{}
	case parent.Kind != Folder:
		return Entry{Kind: Unknown}
	}
	pieces, isRead := t.piecesOf(parent.ID)
	var entries []Entry
	sort.Search(len(pieces), func(i int) bool {
		piece, ok := t.piece(pieces[i])
		isRead = isRead && ok
		isFarEnough := len(piece) == 0 || piece[len(piece)-1].Name >= name
		if isFarEnough {
			entries = piece
		}
		return isFarEnough
	})
	if !isRead {
		return Entry{Kind: Unknown}
	}
	return find(entries, name)
}

// Lookup returns what a snapshot tells of an absolute path.
func (t *Trees) Lookup(s Snapshot, path string) Entry {
	e, found := s.top(path)
	if !found {
		return Entry{Kind: Unknown}
	}
	if e.Name != path {
		for name := range strings.SplitSeq(disk.Relative(e.Name, path), "/") {
			e = t.child(e, name)
		}
	}
	return e
}

// Spelling returns the path of what a snapshot has under a name in any case and Unicode form, or "".
func (t *Trees) Spelling(s Snapshot, path string) string {
	folded := spelling.Fold(path)
	for top, e := range s.Tops {
		if !disk.Holds(spelling.Fold(top), folded) {
			continue
		}
		for e.Kind == Folder && spelling.Fold(top) != folded {
			entries, _ := t.Entries(e.ID, nil)
			e = Entry{}
			for _, entry := range entries {
				if below := filepath.Join(top, entry.Name); disk.Holds(spelling.Fold(below), folded) {
					top, e = below, entry
					break
				}
			}
		}
		if e.Kind != Absent && spelling.Fold(top) == folded {
			return top
		}
	}
	return ""
}

// Within returns what a snapshot tells of a path and of what lies below it.
func (t *Trees) Within(s Snapshot, path string) Snapshot {
	within := Snapshot{Tops: map[string]Entry{}, GitDirs: s.GitDirs}
	for below, top := range s.Tops {
		if disk.Holds(path, below) {
			within.Tops[below] = top
		}
	}
	if e := t.Lookup(s, path); e.Kind != Unknown {
		e.Name = path
		within.Tops[path] = e
	}
	return within
}

// A Change is a file or a folder that differs between two snapshots.
type Change struct {
	Path          string
	Before, After Entry
}

// IsOfFile reports whether there was a file on either side, and not only a folder.
func (c Change) IsOfFile() bool { return c.Before.IsFile() || c.After.IsFile() }

// IsOnlyOfMode reports whether both sides have the same content, or are folders.
func (c Change) IsOnlyOfMode() bool {
	return c.Before.SameContent(c.After) || c.Before.Mode.IsDir() && c.After.Mode.IsDir()
}

// Diff returns the changes at and below the tops of the first snapshot, by path. A folder is among
// them when it was made or removed, or its mode changed. What either does not tell of is not.
func (t *Trees) Diff(before, after Snapshot) []Change {
	d := differ{Trees: t, tops: map[string]bool{}}
	for path := range before.Tops {
		d.tops[path] = true
	}
	for path := range after.Tops {
		if _, isInside := before.top(path); isInside {
			d.tops[path] = true
		}
	}
	for path := range d.tops {
		d.compare(path, t.Lookup(before, path), t.Lookup(after, path))
	}
	slices.SortFunc(d.changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return d.changes
}

type differ struct {
	*Trees
	// tops are compared by themselves, and passed over on the way down.
	tops    map[string]bool
	changes []Change
}

func (d *differ) compare(path string, before, after Entry) {
	isUntold := func(e Entry) bool { return e.Kind == Unknown || e.Kind == Skipped }
	if isUntold(before) || isUntold(after) {
		return
	}
	if !before.Same(after) {
		d.changes = append(d.changes, Change{path, before, after})
	}
	isUnlisted := func(e Entry) bool { return e.Kind == LeftOut && e.Mode.IsDir() }
	hasFolder := before.Kind == Folder || after.Kind == Folder
	isShared := before.Kind == after.Kind && before.ID == after.ID
	if hasFolder && !isShared && !isUnlisted(before) && !isUnlisted(after) {
		d.compareFolders(path, before, after)
	}
}

func (d *differ) compareFolders(path string, before, after Entry) {
	old, isOldWhole := d.unshared(before, after)
	current, isWhole := d.unshared(after, before)
	for isOldWhole && isWhole && len(old)+len(current) > 0 {
		var was, is Entry
		isInOld := len(current) == 0 || len(old) > 0 && old[0].Name <= current[0].Name
		isInCurrent := len(old) == 0 || len(current) > 0 && current[0].Name <= old[0].Name
		if isInOld {
			was, old = old[0], old[1:]
		}
		if isInCurrent {
			is, current = current[0], current[1:]
		}
		if was == is {
			continue
		}
		if below := filepath.Join(path, max(was.Name, is.Name)); !d.tops[below] {
			d.compare(below, was, is)
		}
	}
}

// unshared returns a folder's entries in the pieces that another's does not have.
func (d *differ) unshared(folder, other Entry) ([]Entry, bool) {
	if folder.Kind != Folder {
		return nil, true
	}
	var shared []store.ID
	if other.Kind == Folder {
		shared, _ = d.piecesOf(other.ID)
	}
	return d.Entries(folder.ID, func(piece store.ID) bool { return slices.Contains(shared, piece) })
}
