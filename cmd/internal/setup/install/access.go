package install

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/cmd/internal/state/atomicfile"
)

// The bits of a mode that hold for all users.
const (
	allRead fs.FileMode = 0o004
	allRun  fs.FileMode = 0o001
)

// ReadOnly says why the file must not be replaced, or returns "". Root could often do it anyway, and a rename
// ignores the file's own mode, so the modes count as their owner's wish.
func (c *Change) ReadOnly() string {
	target := atomicfile.Target(c.File.Path)
	folder := filepath.Dir(target)
	isFolderReadOnly := lacks(folder, 0o222) && !shell.Local().IsWindows() // which ignores that mark on a folder
	var reason string
	switch {
	case lacks(target, 0o222) || isWriteDenied(target):
		reason = target + " is read-only"
	case isFolderReadOnly || isWriteDenied(nearestExisting(folder)):
		reason = target + " is in a read-only folder"
	default:
		return ""
	}
	if target != c.File.Path {
		return c.File.Path + " is a link, and " + reason
	}
	return reason
}

// lacks reports whether a file is there and has none of the bits.
func lacks(path string, bits fs.FileMode) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&bits == 0
}

func nearestExisting(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Stat(path); err == nil {
			break
		}
	}
	return path
}

// CheckReadableByAll returns an error if some users cannot read a managed file.
func CheckReadableByAll(path string) error {
	if closed := closedPart(path, allRead); closed != "" {
		return fmt.Errorf("other users cannot read %s, because of the mode of %s", path, closed)
	}
	return nil
}

// CheckRunnableByAll returns an error if some users cannot start a program that managed settings name.
// A guard that cannot start blocks their every call.
func CheckRunnableByAll(managed *handlers.Settings) (err error) {
	managed.Each(func(_ string, _ *handlers.Group, handler *handlers.Handler) {
		if handler.Program() == "" || !filepath.IsAbs(handler.Command) {
			return
		}
		if closed := closedPart(handler.Command, allRun); closed != "" && err == nil {
			err = fmt.Errorf("other users cannot run %s, because of the mode of %s", handler.Command, closed)
		}
	})
	return err
}

// closedPart returns the file or folder whose mode keeps other users from a path, or "".
func closedPart(path string, need fs.FileMode) string {
	if shell.Local().IsWindows() { // which has no modes
		return ""
	}
	if lacks(path, need) {
		return path
	}
	resolved, _ := filepath.EvalSymlinks(path)
	for _, part := range []string{path, cmp.Or(resolved, path)} {
		for part != filepath.Dir(part) {
			if part = filepath.Dir(part); lacks(part, allRun) {
				return part
			}
		}
	}
	return ""
}
