package rescue

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/rules"
)

// A Report says what became of each file of a rescue.
type Report struct {
	ID        string   `json:"id"`
	Restored  []string `json:"restored"`
	Unchanged []string `json:"unchanged"`
	// Differing files were left as they are.
	Differing []string `json:"differing"`
}

// Restore puts the files back. With force it replaces those that now differ,
// after rescuing them in turn. It goes on after a file that fails.
func (r *Rescue) Restore(dir state.Dir, force bool) (Report, error) {
	report := Report{ID: r.ID, Restored: []string{}, Unchanged: []string{}, Differing: []string{}}
	copyOf := func(i int) string { return dir.Path(folder, r.folderName(), strconv.Itoa(i)) }
	var pending []int
	var replaced []rules.RescueFile
	for i, file := range r.Files {
		path := string(file.Path)
		switch info, err := os.Lstat(path); {
		case err != nil:
			pending = append(pending, i)
		case file.matches(info, copyOf(i)):
			report.Unchanged = append(report.Unchanged, path)
		case force && !info.IsDir():
			pending, replaced = append(pending, i), append(replaced, rules.RescueFile{Path: path, Required: true})
		default:
			report.Differing = append(report.Differing, path)
		}
	}
	if replaced != nil {
		if err := newRescue(r.Project, "hookgen undo --force "+r.ID).save(dir, replaced); err != nil {
			return report, fmt.Errorf("keeping the files that would be replaced: %w", err)
		}
	}
	var errs []error
	for _, i := range pending {
		if err := r.Files[i].restore(copyOf(i)); err != nil {
			errs = append(errs, fmt.Errorf("restoring %s: %w", r.Files[i].Path, err))
		} else {
			report.Restored = append(report.Restored, string(r.Files[i].Path))
		}
	}
	return report, errors.Join(errs...)
}

func (f File) matches(info fs.FileInfo, saved string) bool {
	if f.Link != "" {
		target, _ := os.Readlink(string(f.Path))
		return target == string(f.Link)
	}
	want, err := os.ReadFile(saved)
	if err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(want)) {
		return false
	}
	got, err := os.ReadFile(string(f.Path))
	return err == nil && bytes.Equal(got, want)
}

func (f File) restore(saved string) error {
	path := string(f.Path)
	parent := filepath.Dir(path)
	if err := makeParent(parent, f.DirMode|0o700); err != nil {
		return err
	}
	temporary := filepath.Join(parent, ".hookkit-undo-"+strconv.Itoa(os.Getpid()))
	defer os.RemoveAll(temporary)
	var err error
	if f.Link != "" {
		err = os.Symlink(string(f.Link), temporary)
	} else if err = copyFile(saved, temporary); err == nil {
		err = errors.Join(os.Chmod(temporary, f.Mode), os.Chtimes(temporary, f.ModTime, f.ModTime))
	}
	if err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// makeParent makes a file's folder. The path was real when it was rescued, so a link in it now leads somewhere else.
func makeParent(dir string, mode fs.FileMode) error {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved != dir {
		return fmt.Errorf("%s is now a link to %s", dir, resolved)
	} else if err == nil || dir == filepath.Dir(dir) {
		return err
	}
	if err := makeParent(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	return os.Mkdir(dir, mode)
}
