package install

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"example.com/hookkit/cmd/internal/setup/jsonedit"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/hookkit/host/lock"
	"example.com/hookkit/hookkit/scope"
)

// Lock keeps other installs out from the planning of a change to its end, so that a file and its
// receipt agree.
func Lock(dir state.Dir) (unlock func(), err error) {
	const patience = 30 * time.Second
	if isSudoInAnotherHome(dir.Path()) {
		return nil, fmt.Errorf("this would leave root's files in %s, which is another user's; "+
			"use sudo -H", dir)
	}
	_ = os.MkdirAll(dir.Path(), 0o700)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	file, err := lock.Hold(ctx, dir.Path("install.lock"))
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%w; another install may be waiting for an answer", err)
	}
	return func() { _ = file.Close() }, err
}

// Tidy removes what a killed install has left. The caller holds the lock.
func (c *Change) Tidy() {
	atomicfile.Sweep(c.staging())
	atomicfile.Sweep(c.File.Path)
}

// staging is where files are written before they move into place, so that a kill leaves none among
// the user's.
func (c *Change) staging() string { return c.dir.Path("install") }

// Apply makes the change, and returns where the backup is, if there was a file.
func (c *Change) Apply() (backup string, err error) {
	if now, err := read(c.File.Path); err != nil || !bytes.Equal(now, c.Before) {
		return "", cmp.Or(err, fmt.Errorf("%s changed in the meantime; run this again", c.File.Path))
	}
	if c.Before != nil {
		stamp := time.Now().UTC().Format("20060102-150405.000000")
		backup = c.dir.Path("backups",
			fmt.Sprintf("%s-settings-%s%s", c.File.Scope, stamp, filepath.Ext(c.File.Path)))
		if err := atomicfile.WriteStaged(c.staging(), backup, c.Before, 0o600); err != nil {
			return "", err
		}
	}
	// The receipt goes first, and holds for the file both before and after.
	if c.receipt != nil {
		data := jsonedit.Compact(c.receipt)
		if err := atomicfile.WriteStaged(c.staging(), c.receiptPath(), data, 0o600); err != nil {
			return backup, err
		}
	}
	if err = c.write(); err == nil && c.receipt == nil {
		_ = os.Remove(c.receiptPath())
	}
	return backup, err
}

func (c *Change) write() error {
	if c.After == nil {
		defer c.removeMadeFolders()
		return os.Remove(atomicfile.Target(c.File.Path))
	}
	folder := filepath.Dir(c.File.Path)
	_, err := os.Stat(folder)
	isNewFolder := errors.Is(err, fs.ErrNotExist)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	if c.File.Scope != scope.Managed {
		return atomicfile.WriteStaged(c.staging(), c.File.Path, c.After, c.mode())
	}
	if isNewFolder {
		if err := os.Chmod(folder, 0o755); err != nil { // whatever the umask
			return err
		}
	}
	// A staged file would bring along the access list or security label of the private state
	// folder.
	return atomicfile.WriteDurable(c.File.Path, c.After, c.mode())
}

func outermostMissing(folder string) (missing string) {
	for existing := nearestExisting(folder); folder != existing; folder = filepath.Dir(folder) {
		missing = folder
	}
	return missing
}

// removeMadeFolders stops at a folder that holds anything else by now, or has become a link.
func (c *Change) removeMadeFolders() {
	for folder := filepath.Dir(c.File.Path); c.madeFolder != "" && len(folder) >= len(c.madeFolder); {
		if syscall.Rmdir(folder) != nil {
			return
		}
		folder = filepath.Dir(folder)
	}
}

func (c *Change) mode() fs.FileMode {
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(c.File.Path); err == nil {
		mode = info.Mode().Perm()
	} else if c.File.Scope == scope.Project {
		mode = 0o644
	}
	if c.File.Scope == scope.Managed && c.receipt != nil {
		mode |= 0o044
	}
	return mode
}
