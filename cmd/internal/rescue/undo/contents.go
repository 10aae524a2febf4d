package undo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"example.com/hookkit/cmd/internal/rescue/blob"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// Contents gives the content of saved files.
type Contents struct {
	history *History
	// checkout holds the files that come from git.
	checkout string
}

// Contents makes the content of some files available until done is called.
func (h *History) Contents(files snapshot.Tree) (c Contents, done func(), err error) {
	c.history = h
	if len(files.Of(snapshot.InGit)) == 0 {
		return c, func() {}, nil
	}
	scratch, err := os.MkdirTemp("", "hookkit-undo-")
	if err == nil {
		c.checkout = filepath.Join(scratch, "files")
		err = snapshot.CheckOut(files, c.checkout)
	}
	if err != nil {
		c.checkout = "" // git may have stopped in the middle of a file
	}
	return c, func() { _ = os.RemoveAll(scratch) }, err
}

// learnCheckouts finds what git would write for those of its files that seem to differ from the ones there now.
// With converted line endings, or LFS, a file's id in the commit is not that of its content.
func (h *History) learnCheckouts(worktree string, files snapshot.Tree) {
	doubtful := slices.DeleteFunc(files.Of(snapshot.InGit), func(e snapshot.Entry) bool {
		if _, isKnown := h.checkouts[checkout{e.Path, e.ID}]; isKnown || e.IsLink() || e.From == nil {
			return true
		}
		now := snapshot.Look(worktree, e.Path)
		return !now.IsFile() || h.hasContent(worktree, e, now)
	})
	contents, done, _ := h.Contents(doubtful) // if git fails, they count as different
	defer done()
	for _, e := range doubtful {
		h.checkouts[checkout{e.Path, e.ID}], _, _ = blob.SumFile(contents.path(e))
	}
}

// A checkout is a file of a commit, at the path whose attributes convert it.
type checkout struct {
	path string
	id   blob.ID
}

// hasContent reports whether the file that is there now has a saved one's content.
func (h *History) hasContent(worktree string, saved, now snapshot.Entry) bool {
	isCheckout := saved.Kind == snapshot.InGit && now.ID != "" && h.checkouts[checkout{saved.Path, saved.ID}] == now.ID
	return isCheckout || saved.ID.Matches(now.ID, snapshot.Absolute(worktree, saved.Path))
}

func (h *History) link(e snapshot.Entry) (string, error) {
	if target, ok := h.numbered.links[e.ID]; ok {
		return target, nil
	}
	target, err := h.store.Read(e.ID)
	return string(target), err
}

func (c Contents) path(e snapshot.Entry) string {
	if e.Kind == snapshot.InGit {
		return filepath.Join(cmp.Or(c.checkout, os.DevNull), e.Path)
	}
	return cmp.Or(c.history.numbered.copies[e.ID], c.history.store.Path(e.ID))
}

// Read returns a file's content, or a link's target.
func (c Contents) Read(e snapshot.Entry) ([]byte, error) {
	if !e.IsLink() {
		return os.ReadFile(c.path(e))
	}
	target, err := c.history.link(e)
	if e.Kind == snapshot.InGit {
		target, err = os.Readlink(c.path(e))
	}
	return []byte(target), err
}

// unfinished starts the name of a file that is being written, and the writer's pid ends it.
const unfinished = ".hookkit-undo-"

// write makes a file under another name and renames it, so that it is never there in part.
func (c Contents) write(e snapshot.Entry, path string) error {
	if err := makeFolder(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if e.Kind == snapshot.Folder {
		if info, err := os.Lstat(path); err == nil && !info.IsDir() {
			_ = os.Remove(path) // the plan has saved it
		}
		return makeFolder(path, e.Mode.Perm()|0o700)
	}
	temporary := filepath.Join(filepath.Dir(path), unfinished+strconv.Itoa(os.Getpid()))
	_ = os.Remove(temporary)
	defer os.RemoveAll(temporary)
	if err := c.make(e, temporary); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

func (c Contents) make(e snapshot.Entry, path string) error {
	if e.IsLink() {
		target, err := c.Read(e)
		if err != nil {
			return err
		}
		return os.Symlink(string(target), path)
	}
	if err := blob.Copy(c.path(e), path); err != nil {
		return err
	}
	if id, _, err := blob.SumFile(path); e.Kind != snapshot.InGit && id != e.ID {
		return errors.Join(err, fmt.Errorf("its copy %s is damaged", c.path(e)))
	}
	if modified := time.Unix(0, e.ModTime); e.ModTime != 0 {
		_ = os.Chtimes(path, modified, modified)
	}
	return os.Chmod(path, e.Mode.Perm())
}

// makeFolder makes a folder and those above it.
// The path was real when it was saved, so a link in it now leads somewhere else.
func makeFolder(dir string, mode fs.FileMode) error {
	resolved, err := filepath.EvalSymlinks(dir)
	switch {
	case err == nil && resolved != dir:
		return fmt.Errorf("%s is now a link to %s", dir, resolved)
	case !errors.Is(err, fs.ErrNotExist), dir == filepath.Dir(dir):
		return err
	}
	if err := makeFolder(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	return os.Mkdir(dir, mode)
}
