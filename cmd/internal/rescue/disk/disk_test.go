package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The way in which a folder is asked changes once many have been opened.
func TestAFolderDescribesItsFilesAsTheirPathsDo(t *testing.T) {
	dir, names := t.TempDir(), []string{"file", strings.Repeat("n", 255), "link", "folder"}
	err := errors.Join(
		os.WriteFile(filepath.Join(dir, names[0]), []byte("text"), 0o640),
		os.WriteFile(filepath.Join(dir, names[1]), nil, 0o600),
		os.Symlink("nowhere", filepath.Join(dir, "link")), os.Mkdir(filepath.Join(dir, "folder"), 0o750))
	if err != nil {
		t.Fatal(err)
	}
	for range 1000 {
		folder, err := OpenFolder(dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range names {
			want, _ := Lstat(filepath.Join(dir, name))
			if got, err := folder.Lstat(name); err != nil || got != want || got == (Info{}) {
				t.Fatalf("%s: got %+v and %v, want %+v", name, got, err, want)
			}
		}
		if _, err = folder.Lstat("absent"); !errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("an absent file gave %v", err)
		}
		folder.Close()
	}
}

func TestAFolderHoldsOnlyWhatLiesBelowIt(t *testing.T) {
	for path, want := range map[string]bool{"/a/b": true, "/a/b/c": true, "/a/bc": false, "/a": false} {
		if Holds(filepath.FromSlash("/a/b"), filepath.FromSlash(path)) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}
