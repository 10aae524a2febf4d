package undo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/cmd/internal/rescue"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/run/process"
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

// Apply saves what is there, as the work of a command, and then carries the plan out.
// It goes on after a file that fails.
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
	contents, done, err := p.history.Contents(p.Write)
	defer done()
	errs := []error{err}
	p.removeLeftovers()
	for _, e := range slices.Backward(p.Remove) {
		// A folder stays if it holds something that no checkpoint looks at.
		if err := os.Remove(p.absolute(e.Path)); e.Kind != snapshot.Folder && err == nil {
			report.Removed = append(report.Removed, p.absolute(e.Path))
		} else if e.Kind != snapshot.Folder && !errors.Is(err, fs.ErrNotExist) {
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
			errs = append(errs, os.Chmod(p.absolute(e.Path), e.Mode))
		}
	}
	slices.Sort(report.Removed)
	return report, errors.Join(errs...)
}

// removeLeftovers clears away the unfinished files of an undo that was killed.
func (p *Plan) removeLeftovers() {
	folders := map[string]bool{}
	for _, e := range p.Write {
		folders[filepath.Dir(p.absolute(e.Path))] = true
	}
	for folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			text, isOurs := strings.CutPrefix(entry.Name(), unfinished)
			if pid, _ := strconv.Atoi(text); isOurs && (process.ID{PID: pid}).Dead() {
				_ = os.Remove(filepath.Join(folder, entry.Name()))
			}
		}
	}
}

// savePresent fails only if something would be lost. Its record lets a later undo go back to before this one.
func (p *Plan) savePresent(command string) (id string, err error) {
	request := snapshot.Request{
		Root:     p.Source.Worktree,
		Required: slices.Concat(p.names(p.Replaced.Sorted()), p.names(p.Remove)),
	}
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
