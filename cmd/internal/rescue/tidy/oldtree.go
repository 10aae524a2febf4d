package tidy

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/hookkit/host/git"
)

// An oldEntry is a line of a tree of version 1, which listed only what differed from a commit. Its
// fields are a letter for its kind, mode, size, time, stamp, id, and the quoted path and git folder.
type oldEntry struct {
	snapshot.Entry
	kind             byte
	path, id, gitDir string
}

func (m *migration) readOldTree(id string) (entries []oldEntry) {
	data, _ := disk.ReadFile(m.Dir.Path(checkpointsFolder, "content", id))
	if store.Sum(data).String() != id {
		return nil
	}
	for _, e := range parseOldTree(string(data)) {
		if e.kind == 'p' { // a part of a long tree
			entries = append(entries, m.readOldTree(e.id)...)
		} else {
			entries = append(entries, e)
		}
	}
	return entries
}

func parseOldTree(text string) (entries []oldEntry) {
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) != 8 {
			return nil
		}
		number := func(i int) int64 { n, _ := strconv.ParseInt(fields[i], 10, 64); return n }
		e := oldEntry{kind: line[0], id: fields[5]}
		e.Mode, e.Size, e.Modified, e.ID = fs.FileMode(number(1)), number(2), number(3), store.ParseID(e.id)
		e.path, _ = strconv.Unquote(fields[6])
		e.gitDir, _ = strconv.Unquote(fields[7])
		entries = append(entries, e)
	}
	return entries
}

// convert stores the snapshot that an old tree stands for.
func (m *migration) convert(old oldRecord) (moment archive.Moment, err error) {
	var scope []string
	var root draft
	saved, staged := snapshot.Snapshot{Tops: map[string]snapshot.Entry{}}, map[string]snapshot.Entry{}
	outside := map[string]snapshot.Entry{}
	entries := m.readOldTree(old.Tree)
	// The commits come first, since the other entries say what differs from them.
	isCommit := func(e oldEntry) bool { return e.kind == 'r' }
	commits := slices.DeleteFunc(slices.Clone(entries), func(e oldEntry) bool { return !isCommit(e) })
	for _, e := range append(commits, slices.DeleteFunc(entries, isCommit)...) {
		switch e.kind {
		case 's':
			scope = append(scope, disk.Absolute(old.Worktree, e.path))
			continue
		case 'c': // a clean file that is stored all the same
			continue
		case 'r':
			if e.Entry = m.commitTree(e); e.path == "." {
				moment.Head = e.id
			}
			saved.GitDirs = append(saved.GitDirs, e.gitDir)
		case 'f', 'i':
			e.Kind = snapshot.Stored
			m.keep(&e.Entry, m.Dir.Path(checkpointsFolder, "content", e.id))
		case 'x':
			e.Kind, e.Reason = snapshot.LeftOut, snapshot.TooLarge
		case 'g':
			e.Kind = snapshot.Filtered
		case 'd':
			e.Kind = snapshot.Folder
		case 'y':
			e.Kind = snapshot.Skipped
		}
		switch e.Name = disk.Absolute(old.Worktree, e.path); {
		case e.kind == 'i':
			staged[e.Name] = e.Entry
		case filepath.IsAbs(e.path):
			outside[e.path] = e.Entry
		default:
			root.set(m.Trees, e.path, e.Entry)
		}
	}
	top, err := root.save(m.Store, cmp.Or(root.Mode, fs.ModeDir|0o755))
	top.Name = old.Worktree
	whole := snapshot.Snapshot{Tops: map[string]snapshot.Entry{old.Worktree: top}}
	for _, path := range scope {
		e, parent := outside[path], outside[filepath.Dir(path)]
		if disk.Holds(old.Worktree, path) {
			e, parent = m.Lookup(whole, path), m.Lookup(whole, filepath.Dir(path))
		}
		e.Name, e.ParentMode = path, parent.Mode
		saved.Tops[path] = e
	}
	if err == nil && len(staged) > 0 { // what only the index held becomes a call of its own
		var tree store.ID
		tree, err = snapshot.Snapshot{Tops: staged}.Save(m.Store)
		old.ID, old.Whole = old.ID+"-staged", false
		m.add(old, archive.Moment{Tree: tree.String(), Head: moment.Head})
	}
	tree, saveErr := saved.Save(m.Store)
	moment.Tree = tree.String()
	return moment, cmp.Or(err, saveErr)
}

// commitTree returns the folder that a checkout of an old entry's commit would make. Its mode is that
// of the checkout's plain files. Where git has lost the commit, the folder is empty.
func (m *migration) commitTree(e oldEntry) snapshot.Entry {
	key := e.id + e.Mode.String()
	if folder, isKnown := m.commits[key]; isKnown {
		return folder
	}
	objects := repo.Objects{GitDirs: []string{e.gitDir}}
	listing, _ := objects.Ask(context.Background(), "", "ls-tree", "-rlz", "--full-tree", e.id)
	executable := e.Mode | e.Mode&0o444>>2
	modes := map[string]fs.FileMode{
		"100644": e.Mode, "100755": executable, "120000": fs.ModeSymlink | fs.ModePerm,
	}
	var root draft
	for _, item := range git.Items(listing) {
		about, path, _ := strings.Cut(item, "\t")
		fields := strings.Fields(about)
		file := snapshot.Entry{Kind: snapshot.Filtered, Mode: modes[fields[0]], ID: store.ParseID(fields[2])}
		if file.Size, _ = strconv.ParseInt(fields[3], 10, 64); file.Mode != 0 && !file.ID.IsZero() {
			root.set(m.Trees, path, file)
		}
	}
	m.commits[key], _ = root.save(m.Store, fs.ModeDir|executable) // Flush tells
	return m.commits[key]
}

// A draft is a folder that is being edited, or an entry in one.
type draft struct {
	snapshot.Entry
	// children is nil until the folder is opened.
	children map[string]*draft
	// isListed means that the folder existed even if it is empty.
	isListed bool
}

func (d *draft) set(trees *snapshot.Trees, path string, e snapshot.Entry) {
	if path == "." {
		isOnlyMode := e.Kind == snapshot.Folder && e.ID.IsZero()
		if d.isListed = isOnlyMode; isOnlyMode && d.Kind == snapshot.Folder {
			d.Mode = e.Mode
		} else if e.Kind != snapshot.Absent || d.children == nil {
			d.Entry, d.children = e, nil
		}
		return
	}
	if d.Kind == snapshot.LeftOut || d.Kind == snapshot.Skipped || d.IsFile() && e.Kind == snapshot.Absent {
		return
	} else if d.Kind != snapshot.Folder {
		d.Entry = snapshot.Entry{Kind: snapshot.Folder}
	}
	if d.children == nil {
		d.children = map[string]*draft{}
		entries, _ := trees.Entries(cmp.Or(d.ID, store.Empty), nil)
		for _, child := range entries {
			d.children[child.Name] = &draft{Entry: child}
		}
	}
	name, rest, _ := strings.Cut(path, "/")
	if d.children[name] == nil {
		d.children[name] = &draft{}
	}
	d.children[name].set(trees, cmp.Or(rest, "."), e)
}

// save stores the folders that were edited. One whose mode is not told has the usual one.
func (d *draft) save(objects *store.Store, usual fs.FileMode) (e snapshot.Entry, err error) {
	if e = d.Entry; e.Kind != snapshot.Folder || d.children == nil && !e.ID.IsZero() {
		return e, nil
	}
	var entries []snapshot.Entry
	for _, name := range slices.Sorted(maps.Keys(d.children)) {
		child, err := d.children[name].save(objects, usual)
		if child.Name = name; err != nil {
			return e, err
		} else if child.Kind != snapshot.Absent {
			entries = append(entries, child)
		}
	}
	if entries == nil && !d.isListed {
		return snapshot.Entry{}, nil
	}
	e.Mode = cmp.Or(e.Mode, usual)
	e.ID, err = snapshot.Put(objects, entries)
	return e, err
}
