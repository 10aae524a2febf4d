package state_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/atomicfile"
)

func TestFind(t *testing.T) {
	for _, c := range []struct{ flag, xdg, home, want string }{
		{"/flag", "/xdg", "/home/dev", "/flag"},
		{"", "/xdg", "/home/dev", "/xdg/hookkit"},
		{"", "relative", "/home/dev", "/home/dev/.local/state/hookkit"},
		{"", "", "", ""},
	} {
		t.Setenv("XDG_STATE_HOME", c.xdg)
		t.Setenv("HOME", c.home)
		if got := state.Find(c.flag); string(got) != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestPruneGoesByAgeAndKeepsTrust(t *testing.T) {
	dir := state.Dir(t.TempDir())
	files := []struct {
		name string
		days int
		kept bool
	}{
		{"runs/a", 29, true}, {"runs/b", 31, false},
		{"offered/a", 6, true}, {"offered/b", 8, false},
		{"trust/a", 400, true},
	}
	for _, file := range files {
		path, then := dir.Path(filepath.FromSlash(file.name)), time.Now().AddDate(0, 0, -file.days)
		if err := errors.Join(atomicfile.Write(path, nil), os.Chtimes(path, then, then)); err != nil {
			t.Fatal(err)
		}
	}
	dir.Prune()
	for _, file := range files {
		if _, err := os.Stat(dir.Path(file.name)); (err == nil) != file.kept {
			t.Errorf("%+v: %v", file, err)
		}
	}
}
