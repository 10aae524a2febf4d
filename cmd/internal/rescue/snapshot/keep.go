package snapshot

import (
	"cmp"
	"errors"
	"io/fs"
	"math/bits"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/hookkit/host/git"
)

const (
	// LargestFile is the size from which a file is left out: a hook has no time for more.
	LargestFile = 1 << 30
	// largestByproduct is the size from which a log, or the like, is not worth the reading.
	largestByproduct = 16 << 20
	// bulk is the size from which a file counts against [Request.MostBytes].
	bulk = 256 << 10
)

// keepAll finds the entries of the changed files, and stores the most valuable first.
func (w *walk) keepAll() {
	var unkept []*file
	for _, c := range w.files {
		c.entry = Entry{Name: c.name(), Kind: Stored, Mode: c.info.Mode}
		c.entry.Size, c.entry.Modified = c.info.Size, c.info.Modified
		isByproduct := c.info.Size >= largestByproduct && generated.Byproduct(c.name())
		switch {
		case !c.isPlain():
			c.entry = Entry{Name: c.name()}
		case w.isAnothersIndex(c), isByproduct && !w.isDestroyed(c.path):
			c.entry = Entry{Name: c.name(), Kind: Skipped}
		default:
			unkept = append(unkept, c)
		}
	}
	unkept = w.leaveToGit(unkept)
	ranks := make(map[*file]int, len(unkept))
	for _, c := range unkept {
		ranks[c] = w.rank(c)
	}
	slices.SortFunc(unkept, func(a, b *file) int {
		return cmp.Or(ranks[a]-ranks[b], strings.Compare(a.path, b.path))
	})

	// A file that is named may also lie in a folder that is walked.
	first := map[string]*file{}
	unique := slices.DeleteFunc(slices.Clone(unkept), func(c *file) bool {
		first[c.path] = cmp.Or(first[c.path], c)
		return first[c.path] != c
	})
	unique = w.withinLimits(unique)
	if slices.ContainsFunc(unique, func(c *file) bool { return c.info.Size > 16*bulk }) {
		// A large file makes garbage in step with its size.
		defer debug.SetGCPercent(debug.SetGCPercent(100))
	}
	inParallel(len(unique), func(i int) { w.keep(unique[i]) })
	for _, c := range unkept {
		c.entry, c.isSettled = first[c.path].entry, first[c.path].isSettled
		if c.entry.Name = c.name(); !c.isSettled {
			c.folder.setStamp(c.index, 0)
		}
	}
}

func (w *walk) isDestroyed(path string) bool {
	return slices.ContainsFunc(w.Destroyed, func(destroyed string) bool { return disk.Holds(destroyed, path) })
}

// rank orders the files by worth: what the call destroys or names, and then source before bulk data.
func (w *walk) rank(c *file) int {
	const smallest, step = 16 << 10, 100
	rank := bits.Len64(uint64(c.info.Size / smallest))
	if generated.Byproduct(c.name()) {
		rank += 16
	}
	if c.folder.inCrowd && !isSource(c.path) {
		rank += 8
	}
	if c.folder.path == "" || len(w.Destroyed) < crowd && w.isDestroyed(c.path) {
		rank -= step
	}
	return rank
}

func isSource(path string) bool {
	const extensions = " .go .py .js .jsx .ts .tsx .rs .c .h .cc .cpp .java .kt .swift .rb .php" +
		" .cs .sh .sql .md "
	return filepath.Ext(path) != "" && strings.Contains(extensions, " "+filepath.Ext(path)+" ")
}

// leaveToGit returns the files that git does not have. It asks only where that is cheaper than
// storing them, and not about those that git lacked at the last checkpoint.
func (w *walk) leaveToGit(files []*file) []*file {
	const cheapBytes, bytesPerFile = 4 << 20, 16 << 10
	costs, byPath := map[*git.Repo]int64{}, map[*git.Repo]map[string]*file{}
	for _, c := range files {
		worktree := c.folder.worktree
		if worktree == nil || c.folder.inGitDir {
			continue
		}
		if byPath[worktree] == nil {
			byPath[worktree] = map[string]*file{}
		}
		byPath[worktree][filepath.ToSlash(c.path[len(worktree.Root)+1:])] = c
		if wasLacked := c.old.Kind == Stored || c.old.Kind == LeftOut && c.old.Reason != NoTime; !wasLacked {
			costs[worktree] += c.info.Size + bytesPerFile
		}
	}
	for worktree, cost := range costs {
		if cost <= cheapBytes && (!w.Store.Writes() || cost <= w.Store.Room()/4) {
			continue
		}
		asked := time.Now()
		isWanted := func(path string) bool { return byPath[worktree][path] != nil }
		for path, clean := range repo.Clean(w.ctx, worktree, isWanted) {
			c, id := byPath[worktree][path], store.ParseID(clean.ID)
			if id.IsZero() || clean.Size != c.info.Size && !clean.IsLFS {
				continue
			}
			if c.entry.Kind, c.entry.ID, c.entry.Modified = InGit, id, 0; clean.Size != c.info.Size {
				c.entry.Kind = Filtered
			}
			if c.info.SettlesAt().After(asked) {
				c.folder.setStamp(c.index, 0)
			}
		}
		w.reliedOn = append(w.reliedOn, worktree.CommonDir())
	}
	return slices.DeleteFunc(files, func(c *file) bool { return c.entry.Kind != Stored })
}

// withinLimits leaves out the files that are too large, by themselves or with those before them.
func (w *walk) withinLimits(files []*file) []*file {
	total := int64(0)
	if root := w.cache.folders[w.Root]; root != nil {
		total = root.size
	}
	for _, c := range files {
		if c.old.Kind == Stored && c.folder.path != "" {
			total -= c.old.Size
		}
	}
	return slices.DeleteFunc(files, func(c *file) bool {
		isCounted := c.info.Size >= bulk && c.folder.path != "" && !w.isDestroyed(c.path)
		switch {
		case c.info.Size >= LargestFile:
			c.entry.Kind, c.entry.Reason = LeftOut, TooLarge
		case isCounted && w.MostBytes > 0 && total+c.info.Size > w.MostBytes:
			c.entry.Kind, c.entry.Reason = LeftOut, TooLarge
		default:
			total += c.info.Size
		}
		return c.entry.Kind == LeftOut
	})
}

func (w *walk) keep(c *file) {
	err := w.ctx.Err()
	isNewBulk := c.info.Size >= bulk && c.old.Kind != Stored && !w.isDestroyed(c.path)
	if err == nil && isNewBulk && w.Store.Writes() && c.info.Size > w.Store.Room() {
		err = store.ErrFull // what it would write before it failed is of no use
	}
	if err == nil {
		if err = w.read(c); err != nil && w.ctx.Err() == nil && !errors.Is(err, store.ErrFull) {
			err = w.read(c) // it may have been in the middle of a rewrite
		}
	}
	switch {
	case err == nil:
		return
	case errors.Is(err, fs.ErrNotExist) && !disk.Exists(c.path):
		c.entry = Entry{}
	case errors.Is(err, store.ErrFull):
		c.entry.Kind, c.entry.Reason = LeftOut, NoRoom
	case w.ctx.Err() != nil:
		c.entry.Kind, c.entry.Reason = LeftOut, NoTime
	default:
		c.entry.Kind, c.entry.Reason = LeftOut, Unreadable
	}
	c.entry.ID, c.isSettled = store.ID{}, false
}

func (w *walk) read(c *file) (err error) {
	// A file that is read this soon would have to be read again, which for a large one takes longer.
	if wait := time.Until(c.info.SettlesAt()); c.info.Size > 16*bulk && wait < 50*time.Millisecond {
		time.Sleep(wait)
	}
	c.isSettled = c.info.SettlesAt().Before(time.Now())
	if c.entry.IsLink() {
		var target string
		if target, err = os.Readlink(c.path); err == nil {
			c.entry.Size = int64(len(target))
			c.entry.ID, err = w.Store.Put(w.ctx, strings.NewReader(target), c.entry.Size)
		}
		return err
	}
	source, err := disk.Open(c.path)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return errors.Join(err, fs.ErrInvalid)
	}
	c.entry.Size, c.entry.Modified = info.Size(), info.ModTime().UnixNano()
	c.entry.Rows, c.entry.IsDatabase = countRows(c.path, source, info.Size())
	c.entry.ID, err = w.Store.Put(w.ctx, source, info.Size())
	return err
}
