package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/hookkit/host/git"
	"example.com/hookkit/hookkit/host/spelling"
)

// A Scope says what to take a snapshot of. Its paths are absolute and real.
type Scope struct {
	// Root is the worktree, or empty when there is none.
	Root string
	// Whole takes all of the worktree, and its repository. What is Named is taken either way.
	Whole bool
	Named []string
	// Destroyed lists what the call is known to delete or overwrite, which is kept before all else.
	Destroyed []string
}

// A Request is a scope, and where to keep it.
type Request struct {
	Scope
	// Store may be one that only reads, to learn how the files stand and keep nothing.
	Store *store.Store
	// CachePath is the file of the worktree's [Cache], and Mirrors the folder of [repo.Mirror].
	CachePath, Mirrors string
	// StateDir is never entered.
	StateDir string
	// MostBytes limits the large files of one worktree together, unless it is 0.
	MostBytes int64
}

// A Result is a snapshot that has been taken.
type Result struct {
	Snapshot
	// Tree is the snapshot's id, and Git that of the repository's state, for a whole one.
	Tree, Git store.ID
	// Head is the commit that is checked out, if any.
	Head string
	// LeftOut is what was not kept, by its path. GitErr is why some of git's objects were not.
	LeftOut []Entry
	GitErr  error
	// MirrorBytes is what the mirrors have grown by, and IsRepacked that one holds a dropped pack.
	MirrorBytes int64
	IsRepacked  bool

	walk *walk
}

// Take makes a snapshot. What is over a limit, cannot be read or is not reached before the context
// ends is listed as left out. It fails only when the store cannot be written.
func Take(ctx context.Context, request Request) (Result, error) {
	cache := &Cache{}
	if request.Whole {
		cache = LoadCache(request.CachePath)
	}
	result, err := take(ctx, request, cache)
	if result.walk.trees.Err() != nil { // the cache names what the store has lost
		return take(ctx, request, &Cache{})
	}
	return result, err
}

func take(ctx context.Context, request Request, cache *Cache) (r Result, err error) {
	w := &walk{Request: request, ctx: ctx, trees: &Trees{Store: request.Store}, cache: cache}
	w.allowance.Store(mostUntracked)
	r.walk = w
	var worktree *git.Repo
	if w.Root != "" {
		worktree = git.At(git.Local(ctx), w.Root)
	}
	var head git.Head
	if worktree != nil {
		head, _ = worktree.Head()
		w.gitDir, w.commonDir, r.Head = worktree.GitDir(), worktree.CommonDir(), head.ID
	}
	staged := w.startStaged(head)

	top := &folder{names: joinNames(w.tops()), old: cache.folders[""]}
	w.run(top)
	w.keepAll()
	if err = w.build(top); err != nil {
		return r, err
	}
	r.Snapshot = Snapshot{Tops: map[string]Entry{}, GitDirs: w.listGitDirs()}
	for _, e := range w.gather(top) {
		parent, _ := disk.Lstat(filepath.Dir(e.Name))
		e.ParentMode = parent.Mode
		r.Tops[e.Name] = e
	}
	if r.Tree, err = r.Save(w.Store); err != nil {
		return r, err
	}
	top.entry.ID, r.LeftOut = r.Tree, w.listLeftOut()
	if w.Whole && head != (git.Head{}) {
		r.Git, err = w.keepState(worktree, staged)
	}
	if w.Store.Writes() {
		r.syncMirrors()
		err = cmp.Or(err, w.Store.Flush())
	}
	return r, err
}

// tops returns the paths from which the walk starts, sorted.
func (w *walk) tops() (tops []string) {
	var folders []string
	if w.Whole {
		folders = append(folders, w.Root)
		if w.commonDir != "" && !disk.Holds(w.Root, w.commonDir) {
			folders = append(folders, w.commonDir)
		}
	}
	speller := spelling.New(spelling.Local{})
	for _, path := range slices.Sorted(slices.Values(w.Named)) {
		if w.Whole && disk.Holds(w.Root, path) {
			path = speller.Path(path) // or a file could be in the snapshot under two names
		}
		info, err := disk.Lstat(path)
		// A call that makes a file makes the folders above it too.
		for err != nil && !disk.Exists(filepath.Dir(path)) && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
		isWalked := slices.ContainsFunc(folders, func(folder string) bool { return disk.Holds(folder, path) })
		switch {
		case info.Mode.IsDir() && !isWalked:
			folders = append(folders, path)
		case info.Mode.IsDir():
		case err == nil && IsDatabase(DatabaseFiles(path)[0]):
			tops = append(tops, DatabaseFiles(path)...)
		default:
			tops = append(tops, path)
		}
	}
	tops = append(tops, folders...)
	slices.Sort(tops)
	return slices.Compact(tops)
}

func (w *walk) listGitDirs() []string {
	gitDirs := slices.Clone(w.reliedOn)
	for _, f := range w.gitDirs {
		gitDirs = append(gitDirs, f.path)
	}
	slices.Sort(gitDirs)
	gitDirs = slices.DeleteFunc(slices.Compact(gitDirs), func(dir string) bool { return dir == w.commonDir })
	if w.commonDir != "" {
		gitDirs = slices.Insert(gitDirs, 0, w.commonDir)
	}
	return gitDirs
}

func (w *walk) listLeftOut() (leftOut []Entry) {
	add := func(path string, e Entry) {
		if e.Name = path; e.Kind == LeftOut {
			leftOut = append(leftOut, e)
		}
	}
	for _, f := range w.folders {
		add(f.path, f.entry)
	}
	for _, c := range w.files {
		add(c.path, c.entry)
	}
	slices.SortFunc(leftOut, func(a, b Entry) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(leftOut, func(a, b Entry) bool { return a.Name == b.Name })
}

// startStaged has git compare the index with the commit during the walk, if either has changed.
// It returns nil if the cache knows.
func (w *walk) startStaged(head git.Head) <-chan []repo.Difference {
	if !w.Whole || head == (git.Head{}) {
		return nil
	}
	stamp := disk.StampOf(xxhash.Sum64String(head.ID), w.gitDir+"/index")
	if stamp == w.cache.stagedStamp && w.Store.Has(w.cache.Git) {
		return nil
	}
	result := make(chan []repo.Difference, 1)
	go func() {
		staged, err := repo.ReadStaged(w.ctx, w.Root, head.ID)
		if w.cache.stagedStamp = stamp; err != nil {
			w.cache.stagedStamp = 0
		}
		result <- staged
	}()
	return result
}

// keepState stores the repository's state, unless none of its files has changed.
func (w *walk) keepState(worktree *git.Repo, staged <-chan []repo.Difference) (store.ID, error) {
	var stamp uint64
	for _, f := range w.gitDirs {
		if f.path == w.commonDir {
			stamp = xxhash.Sum64(f.entry.ID[:])
		}
	}
	if staged == nil && stamp == w.cache.gitStamp && stamp != 0 {
		return w.cache.Git, nil
	}
	state, err := repo.ReadRefs(worktree)
	if staged != nil {
		state.Staged = <-staged
	} else {
		old, _ := w.Store.Read(w.cache.Git)
		state.Staged = repo.DecodeState(old).Staged
	}
	if w.cache.gitStamp, w.isCacheStale = stamp, true; err != nil {
		w.cache.gitStamp, w.cache.stagedStamp = 0, 0
		return store.ID{}, nil // its files are kept all the same
	}
	return w.Store.PutPieces(store.CutAtLines(state.Encode()))
}

// syncMirrors keeps the objects of the repositories in which something has changed.
func (r *Result) syncMirrors() {
	w := r.walk
	isDue := map[string]bool{}
	for _, f := range w.gitDirs {
		isDue[f.path] = f.isChanged
	}
	for _, gitDir := range w.reliedOn {
		isDue[gitDir] = true
	}
	for gitDir, isChanged := range isDue {
		mirror := repo.MirrorOf(w.Mirrors, gitDir)
		if !isChanged && mirror.IsComplete() {
			continue
		}
		added, err := mirror.Sync(w.ctx, w.Store.Room()-r.MirrorBytes)
		r.MirrorBytes, r.IsRepacked = r.MirrorBytes+added, r.IsRepacked || mirror.HasDroppedPacks()
		if err != nil {
			r.GitErr = errors.Join(r.GitErr, fmt.Errorf("the objects in %s: %w", gitDir, err))
		}
	}
}

// Remember writes the caches. It must wait until a log names the snapshot, since the next one
// builds on it and only what a log names is safe from a collection.
func (r Result) Remember() {
	w := r.walk
	w.verdicts.save()
	isStale := w.isCacheStale || slices.ContainsFunc(w.folders, func(f *folder) bool {
		return f.old == nil || f.old.stamp != f.stamp || !bytes.Equal(f.old.stamps, f.stamps)
	})
	if w.Whole && (isStale || w.cache.Tree != r.Tree) {
		w.cache.Tree, w.cache.Git = r.Tree, r.Git
		replace(w.CachePath, w.cache.encode(w.folders))
	}
}
