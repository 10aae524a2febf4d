package snapshot

import (
	"os"
	"path/filepath"
)

// lstat describes a file in an open folder. With no folder the name is absolute.
func lstat(folder *os.File, name string) (stat, error) {
	if folder != nil {
		name = filepath.Join(folder.Name(), name)
	}
	info, err := os.Lstat(name)
	if err != nil {
		return stat{}, err
	}
	modified := info.ModTime().UnixNano()
	return stat{mode: info.Mode(), size: info.Size(), modified: modified, changed: modified}, nil
}
