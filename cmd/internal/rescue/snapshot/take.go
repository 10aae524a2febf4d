package snapshot

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"time"

	"example.com/hookkit/cmd/internal/rescue/blob"
)

// What one snapshot keeps at most, beside the files that are required.
const (
	MostFiles     = 20_000
	MostFileBytes = 64 << 20
	MostBytes     = 256 << 20
)

// A Request says what to take a snapshot of. Its paths are absolute and real.
type Request struct {
	// Root is the worktree, or empty when there is none.
	Root string
	// Whole takes all of the worktree. The Named files and folders are taken either way, and first.
	Whole bool
	Named []string
	// Required files must be kept, whatever the limits.
	Required []string
	// Bytes lowers the limit on what is kept, when it is not 0.
	Bytes int64
	Store *blob.Store
	Memo  *Memo
	// OnlyLook stores nothing.
	OnlyLook bool

	scope        Region
	namesOneFile bool
}

// Relative returns a path as a tree of the worktree at root spells it.
func Relative(root, name string) string {
	if inside, err := filepath.Rel(root, name); root != "" && err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return name
}

// Absolute undoes [Relative].
func Absolute(root, name string) string { return resolve(root, name) }

// Take makes a snapshot. What is over a limit, cannot be read or is not reached before the
// context ends is listed as left out. The only error is that a required file was not kept.
func Take(ctx context.Context, request Request) (Tree, error) {
	w := &walk{Request: request, ctx: ctx, wanted: map[string][]string{}}
	named := w.setScope()
	if w.Whole || len(w.wanted) > 0 {
		w.run()
	}
	k := keeper{walk: w, known: map[string]Entry{}, required: Region{}, began: time.Now().UnixNano()}
	if w.Whole {
		latest, _ := Load(w.Store, w.Memo.Latest())
		for _, e := range latest.Of(Stored, InGit) {
			k.known[e.Path] = e
		}
	}
	for _, name := range w.Required {
		k.required[Relative(w.Root, name)] = true
	}
	k.addMissed()
	err := k.keepAll(named)
	k.keepStaged()
	w.tree.sort()
	return w.tree, err
}

// setScope returns the named paths, each raised to the topmost folder that does not exist yet.
func (w *walk) setScope() Region {
	named := Region{}
	for _, name := range w.Named {
		for Relative(w.Root, name) != name && !exists(filepath.Dir(name)) && name != w.Root {
			name = filepath.Dir(name)
		}
		named[Relative(w.Root, name)] = true
	}
	w.scope = Region{}
	w.Whole = w.Root != "" && (w.Whole || named[Root])
	if w.Whole {
		w.scope[Root] = true
	}
	listed := Region{}
	for name := range named {
		w.scope[name] = true
		if filepath.IsAbs(name) {
			if info, err := lstat(nil, name); err == nil && info.mode&(fs.ModeDir|fs.ModeIrregular) == 0 {
				w.candidates = append(w.candidates, candidate{path: name, stat: info})
				w.addFoldersAbove(name, listed)
			}
			continue
		}
		for ; name != Root && !listed[name]; name = path.Dir(name) {
			listed[name] = true
			w.wanted[path.Dir(name)] = append(w.wanted[path.Dir(name)], path.Base(name))
		}
	}
	for name := range w.scope {
		w.tree = append(w.tree, Entry{Path: name, Kind: Scope})
	}
	if len(w.Named) == 1 {
		info, err := lstat(nil, w.Named[0])
		w.namesOneFile = err == nil && !info.mode.IsDir()
	}
	return named
}

// addFoldersAbove records the modes of the folders that hold a file outside the worktree.
func (w *walk) addFoldersAbove(name string, listed Region) {
	for dir := filepath.Dir(name); dir != filepath.Dir(dir) && !listed[dir]; dir = filepath.Dir(dir) {
		if info, err := lstat(nil, dir); err == nil {
			listed[dir], w.tree = true, append(w.tree, Entry{Path: dir, Kind: Folder, Mode: info.mode})
		}
	}
}
