// Package disk looks at files as cheaply as each system allows, and never hangs on a FIFO.
package disk

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"example.com/hookkit/hookkit/userfile"
)

// Info describes a file. Its times are in Unix nanoseconds.
type Info struct {
	Mode                    fs.FileMode
	Size, Modified, Changed int64
	// Allocated is the bytes of disk that it takes, and Links the number of names that it has.
	Allocated    int64
	Inode, Links uint64
}

// Stamp mixes all that changes with a file into a seed. It is never 0.
func (i Info) Stamp(seed uint64) uint64 {
	parts := [...]uint64{uint64(i.Mode), uint64(i.Size), uint64(i.Modified), uint64(i.Changed), i.Inode}
	for _, part := range parts {
		seed = (seed ^ part) * 0x9E3779B97F4A7C15
		seed ^= seed >> 29
	}
	return seed | 1
}

// SettlesAt returns the time from which another change to the file is sure to change its stamp.
func (i Info) SettlesAt() time.Time {
	tick := 12 * time.Millisecond
	if i.Changed%1e9 == 0 { // some file systems count in seconds
		tick = 2 * time.Second
	}
	return time.Unix(0, i.Changed).Add(tick)
}

// StampOf stamps files by their paths, whether or not they exist.
func StampOf(seed uint64, paths ...string) uint64 {
	for _, path := range paths {
		info, _ := Lstat(path)
		seed = info.Stamp(seed + 1)
	}
	return seed
}

// Exists reports whether anything has a path.
func Exists(path string) bool {
	_, err := Lstat(path)
	return err == nil
}

// Open opens a file for reading.
func Open(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) }

// ReadFile returns the bytes of a regular file.
func ReadFile(path string) ([]byte, error) { return userfile.Read(path, 1<<30) }

// Touch gives a file a time, and makes it empty if there is none.
func Touch(path string, at time.Time) error {
	if os.Chtimes(path, at, at) == nil {
		return nil
	}
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	return os.Chtimes(path, at, at)
}

// Append writes to a file that was opened for appending, and returns where the data ends.
func Append(file *os.File, data []byte) (end int64, err error) {
	if _, err = file.Write(data); err != nil {
		return 0, err
	}
	return file.Seek(0, io.SeekCurrent)
}

// Holds reports whether a clean path is a folder's, or lies below it.
func Holds(folder, path string) bool {
	rest, isPrefix := strings.CutPrefix(path, folder)
	if !isPrefix || folder == "" {
		return false
	}
	return rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(folder[len(folder)-1])
}

// Relative returns a path as seen from a folder that holds it, with slashes, or else as it is.
func Relative(folder, path string) string {
	if inside, err := filepath.Rel(folder, path); err == nil && Holds(folder, path) {
		return filepath.ToSlash(inside)
	}
	return path
}

// Absolute undoes [Relative].
func Absolute(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// Workers returns how many goroutines should look at files at once.
func Workers() int { return min(runtime.NumCPU(), 8) }
