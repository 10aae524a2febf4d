package snapshot

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/rescue/store"
)

// A plot is a folder outside git, and the store of its snapshots.
type plot struct {
	t *testing.T
	Request
}

func newPlot(t *testing.T) plot {
	t.Helper()
	state := t.TempDir()
	root, _ := filepath.EvalSymlinks(t.TempDir())
	objects, err := store.Join(filepath.Join(state, "objects"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(objects.Close)
	scope := Scope{Root: root, Whole: true}
	return plot{t, Request{Scope: scope, Store: objects, CachePath: filepath.Join(state, "cache")}}
}

func (p plot) write(name, content string) {
	path := filepath.Join(p.Root, name)
	_ = os.MkdirAll(filepath.Dir(path), 0o755) // the write tells
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		p.t.Fatal(err)
	}
}

func (p plot) take() Result {
	result, err := Take(p.t.Context(), p.Request)
	if err != nil {
		p.t.Fatal(err)
	}
	result.Remember()
	return result
}

func (p plot) changed(before, after Result) string {
	var names []string
	for _, change := range (&Trees{Store: p.Store}).Diff(before.Snapshot, after.Snapshot) {
		names = append(names, filepath.ToSlash(change.Path[len(p.Root)+1:]))
	}
	return strings.Join(names, " ")
}

func TestTheDiffHoldsWhatChanged(t *testing.T) {
	p := newPlot(t)
	for i := range 300 {
		p.write(fmt.Sprint("many/", i), "same")
	}
	p.write("gone/file", "x")
	before := p.take()
	if again := p.take(); again.Tree != before.Tree {
		t.Error("the same files have another id")
	}
	p.write("many/7", "SAME") // of the same size, and within the clock's step
	p.write("new", "")
	p.write("venv/pyvenv.cfg", "")
	_ = os.RemoveAll(filepath.Join(p.Root, "gone"))
	if got := p.changed(before, p.take()); got != "gone gone/file many/7 new" {
		t.Errorf("the changes are %q", got)
	}
}

func TestBulkIsLeftOutBeforeSource(t *testing.T) {
	p := newPlot(t)
	p.MostBytes = 3 * bulk
	for _, name := range []string{"a.log", "main.c"} {
		p.write(name, strings.Repeat("x", 2*bulk))
	}
	if left := p.take().LeftOut; len(left) != 1 || filepath.Base(left[0].Name) != "a.log" {
		t.Errorf("it left out %v", left)
	}
}

func FuzzEntries(f *testing.F) {
	f.Add(Entry{Name: "a.db", Kind: Stored, Size: 9, IsDatabase: true, Rows: 3}.appendTo(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, _ := decode(data)
		var encoded []byte
		for _, e := range entries {
			encoded = e.appendTo(encoded)
		}
		if again, err := decode(encoded); err != nil || !slices.Equal(again, entries) {
			t.Errorf("%v came back as %v, %v", entries, again, err)
		}
	})
}

// The sample has an indexed table of 90 rows, and one WITHOUT ROWID of 110.
const sampleDatabase = "testdata/rows.sqlite"

func TestEachRowCountsOnce(t *testing.T) {
	file, err := os.Open(sampleDatabase)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	info, _ := file.Stat()
	if rows, isDatabase := countRows(sampleDatabase, file, info.Size()); rows != 200 || !isDatabase {
		t.Errorf("got %d rows, and %v", rows, isDatabase)
	}
}

func FuzzDatabase(f *testing.F) {
	sample, _ := os.ReadFile(sampleDatabase)
	f.Add(sample)
	f.Add(append([]byte("SQLite format 3\x00\x02\x00"), make([]byte, 1006)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		p := newPlot(t)
		p.write("a.db", string(data)+strings.Repeat("\x00", -len(data)&511))
		p.write("a.db-wal", string(data[len(data)/2:]))
		if left := p.take().LeftOut; left != nil {
			t.Errorf("it left out %v", left)
		}
	})
}
