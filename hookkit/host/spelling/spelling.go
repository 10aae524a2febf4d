// Package spelling finds the name under which a file is stored. On macOS and Windows many names
// reach one file, so two paths can only be compared once both are spelled as the disk spells them.
// It asks each folder, and not which system this is, since any system can mount either kind. It
// is not part of the public API.
package spelling

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Files answers as package os does.
type Files interface {
	Lstat(path string) (fs.FileInfo, error)
	ReadDir(path string) ([]fs.DirEntry, error)
}

// A Speller remembers the folders that it has looked at.
type Speller struct {
	files    Files
	exact    map[string]bool // the folders in which case matters
	listings map[string][]fs.DirEntry
}

// New returns a speller for one short task, during which no file is renamed.
func New(files Files) *Speller {
	return &Speller{files, map[string]bool{}, map[string][]fs.DirEntry{}}
}

// Name returns the stored name of what name reaches in dir, or name itself if it reaches nothing.
func (s *Speller) Name(dir, name string) string {
	// Even a volume on which case matters may ignore the Unicode form.
	isASCII := utf8.RuneCountInString(name) == len(name)
	if isASCII && (s.exact[dir] || otherCase(name) == name) {
		return name
	}
	file, err := s.files.Lstat(child(dir, name))
	if err != nil {
		return name
	}
	entries, isListed := s.listings[dir]
	if !isListed {
		if isASCII && !exists(s.files, child(dir, otherCase(name))) {
			s.exact[dir] = true
			return name
		}
		entries, _ = s.files.ReadDir(dir)
		s.listings[dir] = entries
	}
	folded := Fold(name)
	for _, isIt := range []func(fs.DirEntry) bool{
		func(entry fs.DirEntry) bool { return entry.Name() == name },
		func(entry fs.DirEntry) bool { return Fold(entry.Name()) == folded },
		func(entry fs.DirEntry) bool { // as for a short name on Windows, such as PROGRA~1
			other, err := s.files.Lstat(child(dir, entry.Name()))
			return err == nil && os.SameFile(file, other)
		},
	} {
		if i := slices.IndexFunc(entries, isIt); i >= 0 {
			return entries[i].Name()
		}
	}
	return name
}

// Fold returns the same text for names that differ only in case and Unicode form.
func Fold(name string) string { return strings.ToLower(strings.ToUpper(norm.NFD.String(name))) }

// IgnoresCase reports whether a file that is made in dir will answer to its name in another case.
// An empty or missing folder is taken to be like the one above it.
func IgnoresCase(files Files, dir string) bool {
	entries, _ := files.ReadDir(dir)
	for _, entry := range entries {
		other := otherCase(entry.Name())
		if other != entry.Name() {
			isTwin := func(twin fs.DirEntry) bool { return twin.Name() == other }
			return exists(files, child(dir, other)) && !slices.ContainsFunc(entries, isTwin)
		}
	}
	above := path.Dir(filepath.ToSlash(dir))
	return len(above) < len(dir) && IgnoresCase(files, above)
}

func otherCase(name string) string {
	if upper := strings.ToUpper(name); upper != name {
		return upper
	}
	return strings.ToLower(name)
}

func child(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

func exists(files Files, path string) bool {
	_, err := files.Lstat(path)
	return err == nil
}

// Local is this computer's files.
type Local struct{}

// Lstat implements [Files].
func (Local) Lstat(path string) (fs.FileInfo, error) { return os.Lstat(path) }

// ReadDir implements [Files].
func (Local) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// Real returns a path on this computer as it is stored: absolute, and without links, as far as it
// exists.
func Real(name string) string {
	name, _ = filepath.Abs(name)
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return New(Local{}).Path(resolved)
	} else if name == filepath.Dir(name) {
		return name
	}
	return Entry(name)
}

// Entry is [Real], but a final link stands for itself.
func Entry(name string) string {
	name, _ = filepath.Abs(name)
	if name == filepath.Dir(name) {
		return name
	}
	dir := Real(filepath.Dir(name))
	return filepath.Join(dir, New(Local{}).Name(dir, filepath.Base(name)))
}

// Path spells each part of an absolute path, and leaves its links.
func (s *Speller) Path(name string) string {
	if name == filepath.Dir(name) {
		return name
	}
	dir := s.Path(filepath.Dir(name))
	return filepath.Join(dir, s.Name(dir, filepath.Base(name)))
}
