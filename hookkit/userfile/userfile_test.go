package userfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestUTF8TakesWhatEditorsSave(t *testing.T) {
	for _, saved := range []string{"ab", "\xef\xbb\xbfab", "\xff\xfea\x00b\x00", "\xfe\xff\x00a\x00b"} {
		if got := string(UTF8([]byte(saved))); got != "ab" {
			t.Errorf("UTF8(%q) = %q", saved, got)
		}
	}
	for _, unmarked := range []string{"", "a", "a\x00b\x00", "caf\xe9"} {
		if got := string(UTF8([]byte(unmarked))); got != unmarked {
			t.Errorf("UTF8(%q) = %q", unmarked, got)
		}
	}
}

func TestReadTakesOnlyARegularFileWithinTheLimit(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "a")
	if err := os.WriteFile(file, []byte("abc"), 0o600); err != nil {
		t.Fatal(err)
	}
	if data, err := Read(file, 3); string(data) != "abc" || err != nil {
		t.Errorf("at the limit: got %q, %v", data, err)
	}
	if _, err := Read(file, 2); err == nil {
		t.Error("a file over the limit is read")
	}
	if _, err := Read(dir, 1<<20); err == nil {
		t.Error("a folder is read")
	}
}

func TestNearest(t *testing.T) {
	if got := Nearest("wirtable", []string{"rules", "writable", "readable"}); got != "writable" {
		t.Errorf("got %q", got)
	}
}
