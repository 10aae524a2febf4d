package spelling_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/hookkit/hookkit/host/spelling"
)

// A volume is one folder, which finds a name by its key.
type volume struct {
	files fstest.MapFS
	key   func(string) string
}

func (v volume) ReadDir(dir string) ([]fs.DirEntry, error) { return v.files.ReadDir("." + dir[1:]) }

func (v volume) Lstat(path string) (fs.FileInfo, error) {
	for name := range v.files {
		if v.key(name) == v.key(path[1:]) {
			return v.files.Lstat(name)
		}
	}
	return nil, fs.ErrNotExist
}

func TestName(t *testing.T) {
	files := fstest.MapFS{"README.md": {}, "cafe\u0301": {}, "2024": {}}
	folding, exact := volume{files, spelling.Fold}, volume{files, strings.Clone}
	for asked, stored := range map[string]string{
		"readme.MD": "README.md", "README.md": "README.md", "CAF\u00c9": "cafe\u0301",
		"2024": "2024", "Missing": "Missing",
	} {
		if got := spelling.New(folding).Name("/", asked); got != stored {
			t.Errorf("%q is stored as %q, want %q", asked, got, stored)
		}
		if got := spelling.New(exact).Name("/", asked); got != asked {
			t.Errorf("where case matters, %q became %q", asked, got)
		}
	}
	if !spelling.IgnoresCase(folding, "/missing/too") || spelling.IgnoresCase(exact, "/") {
		t.Error("the volumes are not told apart")
	}
}

func TestTwinsStayApart(t *testing.T) {
	twins := volume{fstest.MapFS{"A": {}, "a": {}}, strings.Clone}
	if got := spelling.New(twins).Name("/", "a"); got != "a" || spelling.IgnoresCase(twins, "/") {
		t.Errorf("a is taken for %s, or the folder for one that ignores case", got)
	}
}
