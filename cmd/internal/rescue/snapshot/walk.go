package snapshot

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"example.com/hookkit/cmd/internal/rescue/blob"
	"example.com/hookkit/rules"
)

// mostUntracked bounds the files that one walk looks at beside git's. It goes level by level, so the deepest are
// left out.
const mostUntracked = 100_000

// A walk finds the files that git cannot vouch for.
type walk struct {
	Request
	ctx context.Context
	// wanted lists, for a folder above the scope, the names in it that lead there.
	wanted   map[string][]string
	rootMode fs.FileMode

	mutex sync.Mutex
	findings
	repositories []*repository
}

// findings is what some folders hold.
type findings struct {
	tree       Tree
	candidates []candidate
	next       []folder
	// doubtful folders are named like a build's, and git has yet to say whether they are ignored.
	doubtful []folder
}

type folder struct {
	path    string
	mode    fs.FileMode
	inScope bool
	repo    *repository // nil outside git
	tracked span
	// ignores stamps the files that decide whether git ignores what is in it.
	ignores uint64
}

// A candidate is a file whose content has to be looked at.
type candidate struct {
	path string
	stat
	// committed is the commit's version, if the index tells it.
	committed blob.ID
	// isSpare means that another copy most likely exists.
	isSpare bool
	// isFiltered means that it is clean, so past a limit the commit's version stands in for it.
	isFiltered bool
}

func (w *walk) run() {
	info, err := lstat(nil, w.Root)
	if err != nil {
		return
	}
	w.rootMode = info.mode
	w.tree = append(w.tree, Entry{Path: Root, Kind: Folder, Mode: info.mode})
	for w.next = []folder{{path: Root, mode: info.mode, inScope: w.scope[Root]}}; len(w.next) > 0; {
		level := w.next
		w.next = nil
		if w.visitAll(level); len(w.next) == 0 {
			w.settleDoubts()
		}
	}
	for _, repo := range w.repositories {
		w.addAbsent(repo)
	}
}

func (w *walk) visitAll(level []folder) {
	var taken atomic.Int64
	work := func() {
		for i := taken.Add(1); i <= int64(len(level)); i = taken.Add(1) {
			w.visit(level[i-1])
		}
	}
	var workers sync.WaitGroup
	for range min(len(level), runtime.GOMAXPROCS(0), 8) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}

func (w *walk) visit(f folder) {
	w.mutex.Lock()
	isOverLimit := len(w.candidates) > mostUntracked && len(f.tracked.entries) == 0 || w.ctx.Err() != nil
	w.mutex.Unlock()
	found := findings{tree: Tree{{Path: f.path, Kind: LeftOut, Mode: f.mode}}}
	if dir, err := blob.Open(filepath.Join(w.Root, f.path)); err == nil {
		if !isOverLimit || !f.inScope {
			found = w.read(f, dir)
		}
		_ = dir.Close()
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.tree, w.candidates = append(w.tree, found.tree...), append(w.candidates, found.candidates...)
	w.next, w.doubtful = append(w.next, found.next...), append(w.doubtful, found.doubtful...)
}

func (w *walk) read(f folder, dir *os.File) (found findings) {
	names, err := w.wanted[f.path], error(nil)
	has := func(name string) bool {
		_, err := lstat(dir, name)
		return err == nil
	}
	if f.inScope {
		names, err = dir.Readdirnames(-1)
		has = func(name string) bool { return slices.Contains(names, name) }
	}
	switch {
	case err != nil:
		return findings{tree: Tree{{Path: f.path, Kind: LeftOut, Mode: f.mode}}}
	case has(".git") && !w.enter(&f), w.isMarkedAsBuilt(f, has):
		return findings{tree: Tree{{Path: f.path, Kind: Foreign, Mode: f.mode}}}
	case f.path != Root && (len(names) == 0 || f.mode != w.rootMode):
		found.tree = Tree{{Path: f.path, Kind: Folder, Mode: f.mode}}
	}
	if has(".gitignore") {
		f.ignores = stampOf(f.ignores, filepath.Join(dir.Name(), ".gitignore"))
	}
	for _, name := range names {
		info, err := lstat(dir, name)
		switch {
		case err != nil, info.mode&fs.ModeIrregular != 0, f.inScope && f.path == Root && name == ".git":
		case info.mode.IsDir():
			w.addFolder(&found, f, name, info)
		default:
			found.addFile(f, name, info)
		}
	}
	return found
}

// enter moves into the repository whose root a folder is. It reports false for another agent's worktree.
func (w *walk) enter(f *folder) bool {
	repo := locate(w.Root, f.path)
	if f.path != Root && repo.commonDir != repo.gitDir {
		return false
	}
	repo.read(w.ctx, w.Memo)
	f.repo, f.tracked = repo, span{entries: repo.entries}
	f.ignores = stampOf(0, repo.commonDir+"/info/exclude", repo.commonDir+"/config")
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.repositories = append(w.repositories, repo)
	return true
}

// isMarkedAsBuilt knows the files with which tools mark the folders that they fill.
func (w *walk) isMarkedAsBuilt(f folder, has func(string) bool) bool {
	switch {
	case f.path == Root, len(f.tracked.entries) > 0, !w.mayPassOver(f):
		return false
	case path.Base(f.path) == "node_modules":
		marks := []string{".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"}
		return slices.ContainsFunc(marks, has)
	}
	isCMakeBuild := has("CMakeCache.txt") && !has("CMakeLists.txt")
	return has("CACHEDIR.TAG") || has("pyvenv.cfg") || has("conda-meta") || isCMakeBuild
}

// mayPassOver is false on the way to a single file that is edited by name, wherever that lies.
func (w *walk) mayPassOver(f folder) bool { return f.inScope || !w.namesOneFile }

func (w *walk) addFolder(found *findings, parent folder, name string, info stat) {
	f := parent
	f.path, f.mode, f.tracked = path.Join(parent.path, name), info.mode, parent.tracked.below(name)
	f.inScope = parent.inScope || w.scope[f.path]
	isDoubtful := f.repo != nil && len(f.tracked.entries) == 0 && rules.UsuallyBuilt(name) && w.mayPassOver(f)
	if isDoubtful && !strings.Contains("/"+f.path, "/.git/") && parent.tracked.find(name) == nil {
		found.doubtful = append(found.doubtful, f)
	} else {
		found.next = append(found.next, f)
	}
}

func (found *findings) addFile(f folder, name string, info stat) {
	tracked := f.tracked.find(name)
	if tracked == nil {
		c := candidate{path: path.Join(f.path, name), stat: info}
		c.isSpare = strings.Contains(c.path, "/.git/")
		found.candidates = append(found.candidates, c)
		return
	}
	tracked.seen = true
	repo := f.repo
	isUnchanged := repo.isCommitted(tracked) && repo.vouchesFor(tracked, info) && repo.hasModeOf(tracked, info)
	if isUnchanged && !repo.isNested && !repo.filtered[tracked.name] {
		if info.mode != gitMode(repo.field(tracked, modeAt), repo.usual) {
			found.tree = append(found.tree, Entry{
				Path: path.Join(f.path, name), Kind: InGit, Mode: info.mode, ID: repo.id(tracked),
			})
		}
		return
	}
	c := candidate{path: path.Join(f.path, name), stat: info, isSpare: isUnchanged}
	if c.isFiltered = isUnchanged && !repo.isNested; c.isFiltered {
		found.tree = append(found.tree, Entry{Path: c.path, Kind: Filtered})
	}
	if repo.isCommitted(tracked) && !repo.isNested {
		c.committed = repo.id(tracked)
	}
	found.candidates = append(found.candidates, c)
}

func (w *walk) settleDoubts() {
	byRepository := map[*repository][]folder{}
	for _, f := range w.doubtful {
		byRepository[f.repo] = append(byRepository[f.repo], f)
	}
	w.doubtful = nil
	for repo, folders := range byRepository {
		ignored := repo.ignored(w.ctx, w.Memo, folders)
		for _, f := range folders {
			if ignored[f.path] {
				w.tree = append(w.tree, Entry{Path: f.path, Kind: Foreign, Mode: f.mode})
			} else {
				w.next = append(w.next, f)
			}
		}
	}
}

// addAbsent lists a repository's commit, and the files of it that the worktree lacks.
func (w *walk) addAbsent(repo *repository) {
	if repo.head == "" || repo.isNested {
		return
	}
	w.tree = append(w.tree, Entry{
		Path: repo.path, Kind: Repository, ID: repo.head, Mode: repo.usual, GitDir: repo.commonDir,
	})
	add := func(name string) {
		if repo.path != Root {
			name = repo.path + "/" + name
		}
		if w.scope.Holds(name) {
			w.tree = append(w.tree, Entry{Path: name, Kind: Absent})
		}
	}
	// Outside a sparse checkout, the same mark only hides a file's changes.
	isSparse := exists(repo.gitDir + "/info/sparse-checkout")
	for _, tracked := range w.trackedInScope(repo) {
		isExpected := !tracked.sparse || !isSparse
		if !tracked.seen && isExpected && !repo.isSubmodule(&tracked) && !repo.staged[tracked.name] {
			add(tracked.name)
		}
	}
	for name := range repo.staged {
		if info, err := lstat(nil, filepath.Join(repo.dir, name)); err != nil || info.mode.IsDir() {
			add(name)
		}
	}
}

func (w *walk) trackedInScope(repo *repository) (entries []indexEntry) {
	if w.scope.Holds(repo.path) {
		return repo.entries
	}
	all := span{entries: repo.entries}
	for name := range w.scope {
		if inside, ok := strings.CutPrefix(name, repo.path+"/"); ok || repo.path == Root {
			if entries = append(entries, all.below(inside).entries...); all.find(inside) != nil {
				entries = append(entries, *all.find(inside))
			}
		}
	}
	return entries
}
