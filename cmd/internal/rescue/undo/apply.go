package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"example.com/hookkit/cmd/internal/rescue"
	"example.com/hookkit/cmd/internal/rescue/blob"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// A Report says what became of each file, or in a dry run what would.
type Report struct {
	ID        string   `json:"id"`
	Restored  []string `json:"restored"`
	Unchanged []string `json:"unchanged"`
	// Differing files were left as they are.
	Differing []string `json:"differing"`
	Removed   []string `json:"removed"`
	// LeftOut files were over a limit when the checkpoint was taken, and are left as they are too.
	LeftOut []string `json:"left_out"`
	// SavedAs is the id under which the files that were replaced or removed are kept.
	SavedAs string `json:"saved_as,omitempty"`
}

func (p *Plan) absolute(name string) string { return snapshot.Absolute(p.Source.Worktree, name) }

// names returns the absolute paths of the entries that are no folders.
func (p *Plan) names(entries snapshot.Tree) []string {
	names := []string{}
	for _, e := range entries {
		if e.Kind != snapshot.Folder {
			names = append(names, p.absolute(e.Path))
		}
	}
	return names
}

// Report tells what the plan would do.
func (p *Plan) Report() Report {
	report := Report{
		ID: p.Source.ID, Restored: p.names(p.Write), Unchanged: p.names(p.Unchanged), Differing: p.names(p.Differing),
		Removed: p.names(p.Remove), LeftOut: []string{},
	}
	for _, name := range p.Unkept {
		report.LeftOut = append(report.LeftOut, p.absolute(name))
	}
	return report
}

// Apply saves what is there, as the work of a command, and then carries the plan out. It goes on after a file that fails.
func (p *Plan) Apply(command string) (Report, error) {
	report := p.Report()
	report.Restored, report.Removed = []string{}, []string{}
	if len(p.Write)+len(p.Remove) == 0 {
		return report, nil
	}
	var err error
	if report.SavedAs, err = p.savePresent(command); err != nil {
		return report, fmt.Errorf("keeping the files that would be replaced: %w", err)
	}
	contents, done, err := p.Contents(p.Write)
	defer done()
	errs := []error{err}
	for _, e := range slices.Backward(p.Remove) {
		// A folder stays if it holds something that no checkpoint looks at.
		if err := os.Remove(p.absolute(e.Path)); e.Kind != snapshot.Folder && err == nil {
			report.Removed = append(report.Removed, p.absolute(e.Path))
		} else if e.Kind != snapshot.Folder {
			errs = append(errs, err)
		}
	}
	for _, e := range p.Write {
		if err := contents.write(e, p.absolute(e.Path)); err != nil {
			errs = append(errs, fmt.Errorf("restoring %s: %w", p.absolute(e.Path), err))
		} else if e.Kind != snapshot.Folder {
			report.Restored = append(report.Restored, p.absolute(e.Path))
		}
	}
	// A folder gets its mode last, since that may forbid writing in it.
	for _, e := range slices.Backward(p.Write.Of(snapshot.Folder)) {
		if info, err := os.Lstat(p.absolute(e.Path)); err == nil && info.IsDir() {
			errs = append(errs, os.Chmod(p.absolute(e.Path), e.Mode.Perm()))
		}
	}
	slices.Sort(report.Removed)
	return report, errors.Join(errs...)
}

// savePresent fails only if something would be lost. Its record lets a later undo go back to before this one.
func (p *Plan) savePresent(command string) (id string, err error) {
	request := snapshot.Request{Root: p.Source.Worktree, Required: slices.Concat(p.names(p.Replaced.Sorted()), p.names(p.Remove))}
	for _, e := range slices.Concat(p.Write, p.Remove) {
		request.Named = append(request.Named, p.absolute(e.Path))
	}
	call := rescue.Record{Project: p.Source.Project, Command: command, Foreseen: len(request.Required) > 0}
	saved, err := p.history.shelf.Save(context.Background(), call, request)
	if !call.Foreseen {
		return "", nil
	}
	return saved.ID, err
}

// Contents gives the content of saved files.
type Contents struct {
	history *History
	// checkout holds the files that come from git.
	checkout string
}

// Contents makes the content of some files available until done is called.
func (p *Plan) Contents(files snapshot.Tree) (c Contents, done func(), err error) {
	c.history = p.history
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

// write makes a file under another name and renames it, so that it is never there in part.
func (c Contents) write(e snapshot.Entry, path string) error {
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	if e.Kind == snapshot.Folder {
		if info, err := os.Lstat(path); err == nil && !info.IsDir() {
			_ = os.Remove(path) // the plan has saved it
		}
		return makeFolder(path)
	}
	temporary := filepath.Join(filepath.Dir(path), ".hookkit-undo-"+strconv.Itoa(os.Getpid()))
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

// makeFolder makes a folder and those above it. The path was real when it was saved, so a link in it now leads somewhere else.
func makeFolder(dir string) error {
	resolved, err := filepath.EvalSymlinks(dir)
	switch {
	case err == nil && resolved != dir:
		return fmt.Errorf("%s is now a link to %s", dir, resolved)
	case !errors.Is(err, fs.ErrNotExist), dir == filepath.Dir(dir):
		return err
	}
	if err := makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	return os.Mkdir(dir, 0o700)
}
