package snapshot

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/hookkit/host/git"
)

// A doubt is a reason to pass over a folder, which git has to confirm.
type doubt byte

const (
	namedAsBuilt  doubt = iota // it must be ignored, and hold nothing that is committed
	markedAsBuilt              // it must hold nothing that is committed
	noDoubt
)

// placeTop finds out what a walk from the worktree's root would have handed down to a folder.
func (w *walk) placeTop(f *folder) {
	if f.path == w.Root || f.path == w.commonDir {
		f.doubt, f.inGitDir = noDoubt, f.path == w.commonDir
		return
	}
	if f.worktree = git.Find(git.Local(w.ctx), filepath.Dir(f.path)); f.worktree == nil {
		return
	}
	f.ignores = stampOfRules(f.worktree)
	relative := disk.Relative(f.worktree.Root, f.path)
	for i, dir := 0, f.worktree.Root; i <= strings.Count(relative, "/"); i++ {
		if info, err := disk.Lstat(filepath.Join(dir, ".gitignore")); err == nil {
			f.ignores = info.Stamp(f.ignores)
		}
		dir = filepath.Join(dir, strings.Split(relative, "/")[i])
	}
	f.inBuild = generated.Usually(relative)
}

func stampOfRules(worktree *git.Repo) uint64 {
	return disk.StampOf(0, worktree.CommonDir()+"/info/exclude", worktree.CommonDir()+"/config")
}

// enter moves into the repository whose root a folder is. It reports false for another agent's worktree.
func (w *walk) enter(f *folder) bool {
	worktree := git.At(git.Local(w.ctx), f.path)
	if worktree == nil || f.inGitDir || f.worktree != nil && f.worktree.Root == f.path {
		return true
	}
	if f.path != w.Root && worktree.CommonDir() != worktree.GitDir() {
		return false
	}
	f.worktree, f.ignores, f.doubt = worktree, stampOfRules(worktree), noDoubt
	w.allowance.Add(int64(repo.CountTracked(worktree)))
	return true
}

// isNeverEntered knows Hookkit's own state, and Jujutsu's, which has an undo of its own.
func (w *walk) isNeverEntered(f *folder) bool {
	return f.path == w.StateDir || filepath.Base(f.entry.Name) == ".jj"
}

func (f *folder) isNamedAsBuilt() bool {
	if f.doubt != namedAsBuilt {
		return false
	}
	isNamed := f.inBuild || generated.Usually(filepath.Base(f.entry.Name))
	if !isNamed || f.worktree == nil || f.inGitDir {
		f.doubt = markedAsBuilt
	}
	return f.doubt == namedAsBuilt
}

// isMarkedAsBuilt knows the files with which tools mark the folders that they fill.
func (f *folder) isMarkedAsBuilt() bool {
	switch {
	case f.doubt != markedAsBuilt, f.inGitDir:
		return false
	case filepath.Base(f.entry.Name) == "node_modules":
		marks := []string{".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"}
		return slices.ContainsFunc(marks, f.has)
	}
	isCMakeBuild := f.has("CMakeCache.txt") && !f.has("CMakeLists.txt")
	return f.has("CACHEDIR.TAG") || f.has("pyvenv.cfg") || f.has("conda-meta") || isCMakeBuild
}

func (w *walk) settleDoubts() {
	byWorktree := map[*git.Repo][]*folder{}
	for _, f := range w.doubtful {
		byWorktree[f.worktree] = append(byWorktree[f.worktree], f)
	}
	w.doubtful = nil
	for worktree, folders := range byWorktree {
		isConfirmed := func(*folder) bool { return true }
		if worktree != nil {
			isConfirmed = w.confirm(worktree, folders)
		}
		for _, f := range folders {
			if isConfirmed(f) {
				w.finish(f, Skipped, 0)
			} else {
				f.doubt, w.next = f.doubt+1, append(w.next, f)
			}
		}
	}
}

// confirm asks git about those of some folders for which the answer may have changed.
func (w *walk) confirm(worktree *git.Repo, folders []*folder) func(*folder) bool {
	if w.verdicts == nil {
		w.verdicts = loadVerdicts(w.CachePath + ".folders")
	}
	head, _ := worktree.Head()
	keyOf := func(f *folder, dependsOn string) string {
		return strconv.FormatUint(xxhash.Sum64String(f.path+"\x00"+dependsOn), 36)
	}
	ignoredKey := func(f *folder) string { return keyOf(f, strconv.FormatUint(f.ignores, 36)) }
	mayBeBuilt := func(f *folder) bool { return f.doubt == markedAsBuilt || w.verdicts.known[ignoredKey(f)] }
	unanswered := func(isAsked func(*folder) bool, key func(*folder) string) (asked []*folder, paths []string) {
		for _, f := range folders {
			if _, isKnown := w.verdicts.known[key(f)]; !isKnown && isAsked(f) {
				asked, paths = append(asked, f), append(paths, disk.Relative(worktree.Root, f.path))
			}
		}
		return asked, paths
	}

	asked, paths := unanswered(func(f *folder) bool { return f.doubt == namedAsBuilt }, ignoredKey)
	if ignored, err := repo.Ignored(w.ctx, worktree.Root, paths); err == nil {
		for i, f := range asked {
			w.verdicts.remember(ignoredKey(f), ignored[paths[i]])
		}
	}
	uncommittedKey := func(f *folder) string { return keyOf(f, head.ID) }
	if asked, paths = unanswered(mayBeBuilt, uncommittedKey); head.ID != "" && asked != nil {
		names := []string{head.ID} // which proves that git has answered
		for _, path := range paths {
			names = append(names, head.ID+":"+path)
		}
		found := (&repo.Objects{GitDirs: []string{worktree.CommonDir()}}).Lookup(w.ctx, names)
		for i := 0; i < len(asked) && found[head.ID].ID != ""; i++ {
			w.verdicts.remember(uncommittedKey(asked[i]), found[names[i+1]].ID == "")
		}
	}
	return func(f *folder) bool {
		return mayBeBuilt(f) && (head.ID == "" || w.verdicts.known[uncommittedKey(f)])
	}
}

// worthKeeping returns those of the names in a folder of a repository that a snapshot holds. The
// objects are left to its mirror.
func worthKeeping(path string, names []string) []string {
	isRepository := slices.Contains(names, "HEAD") && slices.Contains(names, "objects")
	inObjects := func(dir string) bool {
		return filepath.Base(dir) == "objects" && repo.IsAlive(filepath.Dir(dir))
	}
	isObjects := inObjects(path)
	isObjectsInfo := filepath.Base(path) == "info" && inObjects(filepath.Dir(path))
	return slices.DeleteFunc(names, func(name string) bool {
		switch {
		case isObjects:
			return name != "info"
		case isObjectsInfo:
			return name != "alternates"
		case isRepository && (name == "lfs" || name == "annex"):
			return true
		}
		return strings.HasSuffix(name, ".lock")
	})
}

// isAnothersIndex reports whether a file is the index of another worktree of the same repository.
func (w *walk) isAnothersIndex(c *file) bool {
	dir := c.folder.path
	isOfAWorktree := dir == w.commonDir || filepath.Dir(dir) == filepath.Join(w.commonDir, "worktrees")
	return c.folder.inGitDir && isOfAWorktree && dir != w.gitDir && c.name() == "index"
}
