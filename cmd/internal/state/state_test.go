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

func TestExpiryGoesByAgeAndKeepsTrust(t *testing.T) {
	dir := state.Dir(t.TempDir())
	files := []struct {
		name string
		days int
		kept bool
	}{
		{"runs/a", 29, true}, {"runs/b", 31, false},
		{"offered/a", 6, true}, {"offered/b", 8, false},
		{"trust/a", 400, true},
		{"pruned", 1, true},
	}
	for _, file := range files {
		path, then := dir.Path(filepath.FromSlash(file.name)), time.Now().AddDate(0, 0, -file.days)
		if err := errors.Join(atomicfile.Write(path, nil), os.Chtimes(path, then, then)); err != nil {
			t.Fatal(err)
		}
	}
	dir.Expire()
	for _, file := range files {
		if _, err := os.Stat(dir.Path(file.name)); (err == nil) != file.kept {
			t.Errorf("%+v: %v", file, err)
		}
	}
}

func TestExpiryDropsTheOldestSegmentsOfAFullLog(t *testing.T) {
	dir, then := state.Dir(t.TempDir()), time.Now().Add(-2*time.Hour)
	err := errors.Join(atomicfile.Write(dir.Path("pruned"), nil), os.Chtimes(dir.Path("pruned"), then, then))
	for _, name := range []string{"1", "2", "3"} {
		path := dir.Path(state.Sealed, name)
		err = errors.Join(err, atomicfile.Write(path, nil), os.Truncate(path, 12<<20))
	}
	dir.Expire()
	if left, _ := os.ReadDir(dir.Path(state.Sealed)); err != nil || len(left) != 2 || left[0].Name() != "2" {
		t.Errorf("left %v: %v", left, err)
	}
}
