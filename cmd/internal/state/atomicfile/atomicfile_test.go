package atomicfile_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"example.com/hookkit/cmd/internal/state/atomicfile"
)

func TestADurableWriteGoesThroughALink(t *testing.T) {
	dir := t.TempDir()
	link, target := filepath.Join(dir, "link"), filepath.Join(dir, "dotfiles", "settings")
	err := errors.Join(
		atomicfile.Write(target, []byte("old")),
		os.Symlink("dotfiles/settings", link),
		atomicfile.WriteDurable(link, []byte("new"), 0o640),
	)
	if err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(target); string(data) != "new" {
		t.Fatalf("the target holds %q", data)
	}
	if info, _ := os.Stat(target); info.Mode() != 0o640 {
		t.Errorf("its mode is %v", info.Mode())
	}
	if entries, _ := os.ReadDir(filepath.Dir(target)); len(entries) != 1 {
		t.Errorf("its folder holds %v", entries)
	}
}

func TestOnlyARegularFileIsReplaced(t *testing.T) {
	if dir := t.TempDir(); fmt.Sprint(atomicfile.Write(dir, nil)) != dir+" is not a regular file" {
		t.Error("a folder was not refused")
	}
}
