package appendlog_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"example.com/hookkit/cmd/internal/state/appendlog"
)

func TestATornLineDoesNotSwallowTheNext(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(path, []byte("tor"), 0o600); err != nil {
		t.Fatal(err)
	}
	if size, err := appendlog.Append(path, []byte("whole")); size != 3 || err != nil {
		t.Fatal(size, err)
	}
	if lines, err := appendlog.Read(path); fmt.Sprintf("%s", lines) != "[tor whole]" {
		t.Errorf("got %s, %v", lines, err)
	}
}

func TestCompactingKeepsWhatOthersAppend(t *testing.T) {
	const writers, each = 4, 50
	path := filepath.Join(t.TempDir(), "new", "log")
	join := func(lines [][]byte) ([]byte, error) { return bytes.Join(lines, nil), nil }
	var writing sync.WaitGroup
	for range writers {
		writing.Go(func() {
			for range each {
				if _, err := appendlog.Append(path, []byte("x")); err != nil {
					t.Error(err)
				}
			}
			if err := appendlog.Compact(path, join); err != nil {
				t.Error(err)
			}
		})
	}
	writing.Wait()
	if err := appendlog.Compact(path, join); err != nil {
		t.Fatal(err)
	}
	if lines, err := appendlog.Read(path); len(lines) != 1 || len(lines[0]) != writers*each {
		t.Errorf("got %s, %v", lines, err)
	}
}
