package snapshot

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/hookkit/host/git"
)

const (
	// A folder with more names than crowd most likely holds data. It is looked at last, and not at
	// all once the walk has seen mostUntracked more files than git tracks.
	crowd         = 256
	mostUntracked = 200_000
)

// A walk finds the files that differ from the cache.
type walk struct {
	Request
	ctx      context.Context
	trees    *Trees
	cache    *Cache
	verdicts *verdicts
	// gitDir and commonDir are those of the worktree's repository, if it has one.
	gitDir, commonDir string
	// allowance is how many more files may be looked at in crowded folders.
	allowance atomic.Int64

	mutex   sync.Mutex
	folders []*folder
	files   []*file
	// next, doubtful and crowded are the folders to visit, in that order.
	next, doubtful, crowded []*folder
	// gitDirs are the repositories that were met, and reliedOn those to which files were left.
	gitDirs      []*folder
	reliedOn     []string
	isCacheStale bool
}

type folder struct {
	path string
	info disk.Info
	place
	old *cachedFolder
	// inBuild marks a top that lies in a folder which is named like a build's.
	inBuild bool
	// doubt is the next reason to pass over it that has not been ruled out.
	doubt     doubt
	isAllowed bool // although it is crowded

	stamp    uint64
	names    string
	stamps   []byte
	isListed bool
	folders  []*folder
	// files are those that have changed, and entries what the folder held before, if any has.
	files   []*file
	entries []Entry
	// isChanged means that its entries have to be stored again.
	isChanged bool
	entry     Entry
}

// A place is what a folder hands down to those in it.
type place struct {
	worktree *git.Repo // nil outside git
	// ignores stamps the files that decide what git ignores here.
	ignores           uint64
	inGitDir, inCrowd bool
}

type file struct {
	folder *folder
	index  int // among the folder's names
	path   string
	info   disk.Info
	// old is its entry at the last checkpoint.
	old, entry Entry
	// isSettled means that its stamp will show any change since it was read.
	isSettled bool
}

func (w *walk) run(top *folder) {
	for w.next = []*folder{top}; len(w.next) > 0; {
		level := w.next
		w.next = nil
		if inParallel(len(level), func(i int) { w.visit(level[i]) }); len(w.next) == 0 {
			w.settleDoubts()
		}
		if len(w.next) == 0 {
			w.admitCrowds()
		}
	}
}

func inParallel(jobs int, do func(i int)) {
	var taken atomic.Int64
	work := func() {
		for i := taken.Add(1); i <= int64(jobs); i = taken.Add(1) {
			do(int(i - 1))
		}
	}
	var workers sync.WaitGroup
	for range min(jobs/4, disk.Workers()-1) {
		workers.Go(work)
	}
	work()
	workers.Wait()
}

func (w *walk) admitCrowds() {
	slices.SortFunc(w.crowded, func(a, b *folder) int { return len(a.names) - len(b.names) })
	for _, f := range w.crowded {
		if w.allowance.Add(-int64(strings.Count(f.names, "\x00"))) < 0 {
			w.finish(f, LeftOut, TooMany)
		} else {
			f.isAllowed, f.inCrowd, w.next = true, true, append(w.next, f)
		}
	}
	w.crowded = nil
}

// finish ends the visit of a folder that is not entered.
func (w *walk) finish(f *folder, kind Kind, reason Reason) {
	f.entry.Kind, f.entry.Reason = kind, reason
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.folders = append(w.folders, f)
}

func (w *walk) postpone(queue *[]*folder, f *folder) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	*queue = append(*queue, f)
}

func (w *walk) visit(f *folder) {
	switch {
	case f.path == "":
		w.scan(f, disk.Lstat)
		return
	case w.isNeverEntered(f):
		w.finish(f, Skipped, 0)
		return
	case f.isNamedAsBuilt():
		w.postpone(&w.doubtful, f)
		return
	case w.ctx.Err() != nil:
		w.finish(f, LeftOut, NoTime)
		return
	}
	if !f.isListed && w.list(f) != nil {
		w.finish(f, LeftOut, Unreadable)
		return
	}
	count := strings.Count(f.names, "\x00")
	switch {
	case f.has(".git") && !w.enter(f):
		w.finish(f, Skipped, 0)
	case f.isMarkedAsBuilt():
		w.postpone(&w.doubtful, f)
	case f.isAllowed:
		w.scanFolder(f)
	case count > crowd:
		w.postpone(&w.crowded, f)
	case w.allowance.Add(-int64(count)) < 0 && f.inCrowd:
		w.finish(f, LeftOut, TooMany)
	default:
		w.scanFolder(f)
	}
}

// list finds the folder's names, in the cache if it has not changed.
func (w *walk) list(f *folder) error {
	f.isListed, f.stamp = true, f.info.Stamp(0)
	if f.old != nil && f.old.stamp == f.stamp {
		f.names = f.old.names
		return nil
	}
	if f.info.SettlesAt().After(time.Now()) {
		f.stamp = 0
	}
	dir, err := disk.Open(f.path)
	if err != nil {
		f.stamp = 0
		return err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(-1)
	if err != nil && !errors.Is(err, io.EOF) {
		f.stamp = 0
		return err
	}
	if f.inGitDir {
		names = worthKeeping(f.path, names)
	}
	slices.Sort(names)
	f.names = joinNames(names)
	return nil
}

func joinNames(names []string) string { return strings.Join(append(names, ""), "\x00") }

func (f *folder) has(name string) bool {
	return strings.HasPrefix(f.names, name+"\x00") || strings.Contains(f.names, "\x00"+name+"\x00")
}

func (w *walk) scanFolder(f *folder) {
	dir, err := disk.OpenFolder(f.path)
	if err != nil {
		w.finish(f, LeftOut, Unreadable)
		return
	}
	defer dir.Close()
	if f.has(".gitignore") {
		info, _ := dir.Lstat(".gitignore")
		f.ignores = info.Stamp(f.ignores)
	}
	w.scan(f, dir.Lstat)
}

// scan compares each of the folder's names with the cache. It allocates only for what has changed.
func (w *walk) scan(f *folder, lstat func(name string) (disk.Info, error)) {
	var known map[string]uint64
	hasSameNames := f.old != nil && f.old.kind == Folder && f.old.names == f.names
	if hasSameNames {
		f.stamps = f.old.stamps
	} else {
		known = f.old.stampsByName()
		f.stamps, f.isChanged = make([]byte, stampSize*strings.Count(f.names, "\x00")), true
	}
	for i, rest := 0, f.names; rest != ""; i++ {
		var name string
		name, rest, _ = strings.Cut(rest, "\x00")
		info, _ := lstat(name) // what has gone meanwhile has the zero Info
		stamp, was := info.Stamp(0), known[name]
		if info.Mode.IsDir() {
			stamp = disk.Info{Mode: info.Mode}.Stamp(0)
			f.folders = append(f.folders, w.subfolder(f, name, info))
		}
		if hasSameNames {
			was = binary.LittleEndian.Uint64(f.stamps[i*stampSize:])
		}
		if stamp != was || !hasSameNames {
			f.setStamp(i, stamp)
		}
		if stamp != was && !info.Mode.IsDir() {
			f.files = append(f.files, &file{folder: f, index: i, path: f.join(name), info: info})
		}
	}
	if f.files != nil {
		w.recall(f)
	}
	f.entry.Kind = Folder
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.folders, w.files = append(w.folders, f), append(w.files, f.files...)
	w.next = append(w.next, f.folders...)
	if f.inGitDir && f.has("HEAD") && f.has("objects") {
		w.gitDirs = append(w.gitDirs, f)
	}
}

func (f *folder) setStamp(index int, stamp uint64) {
	if !f.isChanged {
		f.stamps, f.isChanged = slices.Clone(f.stamps), true
	}
	binary.LittleEndian.PutUint64(f.stamps[index*stampSize:], stamp)
}

func (c *cachedFolder) stampsByName() map[string]uint64 {
	if c == nil || c.kind != Folder {
		return nil
	}
	stamps := make(map[string]uint64, len(c.stamps)/stampSize)
	for i, name := range strings.Split(c.names, "\x00")[:len(c.stamps)/stampSize] {
		stamps[name] = binary.LittleEndian.Uint64(c.stamps[i*stampSize:])
	}
	return stamps
}

func (f *folder) join(name string) string {
	if f.path == "" {
		return name
	}
	return strings.TrimSuffix(f.path, string(os.PathSeparator)) + string(os.PathSeparator) + name
}

func (w *walk) subfolder(parent *folder, name string, info disk.Info) *folder {
	f := &folder{path: parent.join(name), info: info, place: parent.place}
	f.old, f.entry = w.cache.folders[f.path], Entry{Name: name, Mode: info.Mode}
	f.inGitDir = f.inGitDir || filepath.Base(name) == ".git"
	if parent.path == "" {
		w.placeTop(f)
	}
	return f
}

// recall loads the entries that a folder had, and gives its changed files theirs.
func (w *walk) recall(f *folder) {
	if f.entries != nil || f.old == nil || f.old.kind != Folder {
		return
	}
	f.entries, _ = w.trees.Entries(f.old.id, nil) // Take starts over if that fails
	f.entries = slices.DeleteFunc(f.entries, func(e Entry) bool { return e.Kind == GitDir })
	for _, changed := range f.files {
		changed.old = find(f.entries, changed.name())
	}
}

func (c *file) name() string {
	if c.folder.path == "" {
		return c.path
	}
	return filepath.Base(c.path)
}

func (c *file) isPlain() bool { return c.info != disk.Info{} && c.info.Mode&fs.ModeIrregular == 0 }

// gather returns a folder's entries, once those below it are stored.
func (w *walk) gather(f *folder) (entries []Entry) {
	w.recall(f)
	folders, files := f.folders, f.files
	for i, rest := 0, f.names; rest != ""; i++ {
		var e Entry
		switch e.Name, rest, _ = strings.Cut(rest, "\x00"); {
		case len(folders) > 0 && folders[0].entry.Name == e.Name:
			e, folders = folders[0].entry, folders[1:]
		case len(files) > 0 && files[0].index == i:
			e, files = files[0].entry, files[1:]
		default:
			e = find(f.entries, e.Name)
		}
		if e.Kind != Absent || f.path == "" {
			entries = append(entries, e)
		}
	}
	return entries
}

// build stores the folders below one that have changed, from the bottom up.
func (w *walk) build(parent *folder) (err error) {
	for _, f := range parent.folders {
		if err := w.build(f); err != nil {
			return err
		}
		switch {
		case f.entry.Kind != Folder:
		case f.isChanged:
			entries := w.gather(f)
			for _, e := range entries {
				if e.Kind == Stored || e.Kind == Folder {
					f.entry.Size += e.Size
				}
			}
			if f.entry.ID, err = Put(w.Store, entries); err != nil {
				return err
			}
		default:
			f.entry.ID, f.entry.Size = f.old.id, f.old.size
		}
		if f.old == nil || f.old.kind != f.entry.Kind || f.old.id != f.entry.ID {
			parent.isChanged = true
		}
	}
	return nil
}
