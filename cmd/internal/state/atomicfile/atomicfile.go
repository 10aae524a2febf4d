// Package atomicfile replaces files so that a reader, or a crash, sees the old or the new one.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces a private file, making its folder if need be. It does not wait
// for the disk, which a hook has no time for.
func Write(path string, data []byte) error { return write(path, data, 0o600, false) }

// WriteDurable replaces a file, or what it links to, and waits for the disk.
func WriteDurable(path string, data []byte, mode fs.FileMode) error {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, _ := filepath.EvalSymlinks(filepath.Dir(path)); !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return write(path, data, mode, true)
}

func write(path string, data []byte, mode fs.FileMode, durable bool) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	dir, pattern := filepath.Dir(path), "."+filepath.Base(path)+".*.tmp"
	file, err := os.CreateTemp(dir, pattern)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(dir, 0o700) == nil {
		file, err = os.CreateTemp(dir, pattern)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	_, err = file.Write(data)
	if durable {
		err = errors.Join(err, file.Chmod(mode), file.Sync())
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
