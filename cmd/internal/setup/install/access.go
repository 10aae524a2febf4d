package install

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/hookkit/host/spelling"
)

// The bits of a mode that hold for all users.
const (
	allRead fs.FileMode = 0o004
	allRun  fs.FileMode = 0o001
)

// ReadOnly says why the file must not be replaced, or returns "". Root could often do it anyway,
// and a rename ignores the file's own mode, so the modes count as their owner's wish.
func (c *Change) ReadOnly() string {
	target := atomicfile.Target(c.File.Path)
	folder := filepath.Dir(target)
	isFolderReadOnly := lacks(folder, 0o222) && !shell.Local().IsWindows() // where it means nothing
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

// CheckOpenToAll returns an error if some users cannot read a managed file, or start a program
// that its settings name. A guard that cannot start blocks their every call.
func CheckOpenToAll(path string, managed *handlers.Settings) error {
	const shut = "other users cannot %s %s, because of the mode of %s"
	if closed := closedPart(path, allRead); closed != "" {
		return fmt.Errorf(shut, "read", path, closed)
	}
	for _, handler := range managed.Handlers() {
		if closed := closedPart(handler.Command, allRun); closed != "" && handler.Program() != "" {
			return fmt.Errorf(shut, "run", handler.Command, closed)
		}
	}
	return nil
}

// closedPart returns the file or folder whose mode keeps other users from a path, or "".
func closedPart(path string, need fs.FileMode) string {
	if !filepath.IsAbs(path) || shell.Local().IsWindows() { // which has no modes
		return ""
	}
	if lacks(path, need) {
		return path
	}
	for _, part := range []string{path, spelling.Real(path)} {
		for part != filepath.Dir(part) {
			if part = filepath.Dir(part); lacks(part, allRun) {
				return part
			}
		}
	}
	return ""
}
