// Package atomicfile replaces files so that a reader, or a crash, sees the old or the new one.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write replaces a private file, making its folder if need be. It does not wait
// for the disk, which a hook has no time for.
func Write(path string, data []byte) error { return write(path, path, writing(data), 0o600, false) }

// Stream is Write for content that is too large to hold.
func Stream(path string, content func(io.Writer) error) error {
	return write(path, path, content, 0o600, false)
}

func writing(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// WriteDurable replaces a file, or what it links to, and waits for the disk.
func WriteDurable(path string, data []byte, mode fs.FileMode) error {
	path = Target(path)
	return write(path, path, writing(data), mode, true)
}

// WriteStaged is WriteDurable with the temporary file beside staging, so that a kill leaves none beside path.
// That takes one file system; across two it is WriteDurable.
func WriteStaged(staging, path string, data []byte, mode fs.FileMode) error {
	path = Target(path)
	if os.MkdirAll(filepath.Dir(path), 0o700) == nil && write(staging, path, writing(data), mode, true) == nil {
		return nil
	}
	return WriteDurable(path, data, mode)
}

// Sweep removes the temporary files of killed writes to a path, or staged at it. A write that is under way fails.
func Sweep(path string) {
	path = Target(path)
	prefix, suffix, _ := strings.Cut(temporaryName(path), "*")
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		rest, hasPrefix := strings.CutPrefix(entry.Name(), prefix)
		if hasPrefix && strings.TrimLeft(rest, "0123456789") == suffix {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

func temporaryName(path string) string { return "." + filepath.Base(path) + ".*.tmp" }

// Target returns the file that a path links to, whether or not it exists, or else the path.
func Target(path string) string {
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
	return path
}

func write(beside, path string, content func(io.Writer) error, mode fs.FileMode, durable bool) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	dir, pattern := filepath.Dir(beside), temporaryName(beside)
	file, err := os.CreateTemp(dir, pattern)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(dir, 0o700) == nil {
		file, err = os.CreateTemp(dir, pattern)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	if err = content(file); durable {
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
