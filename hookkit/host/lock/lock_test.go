package lock_test

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/hookkit/hookkit/host/lock"
)

func TestReadersShareALockThatEndsWithTheirFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	open := func() *os.File {
		file, err := os.Create(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = file.Close() })
		return file
	}
	first, second, sole := open(), open(), open()
	if !lock.Try(first, false) || !lock.Try(second, false) {
		t.Fatal("a shared lock is not shared")
	}
	if lock.Wait(sole, 0) == nil {
		t.Fatal("the exclusive lock is given beside shared ones")
	}
	_, _ = first.Close(), second.Close()
	if err := lock.Wait(sole, 0); err != nil {
		t.Fatal(err)
	}
}
