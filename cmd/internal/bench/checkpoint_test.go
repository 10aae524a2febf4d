//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/testbed"
)

// repositoryOf returns the default world with many more committed files, twenty to a folder.
func repositoryOf(t *testing.T, files int) *testbed.Bed {
	bed := testbed.New(t)
	for i := range files {
		dir := bed.Path(fmt.Sprintf("p%d/d%d", i/2000, i/20))
		if i%20 == 0 {
			bed.Must(os.MkdirAll(dir, 0o700))
		}
		file := filepath.Join(dir, fmt.Sprintf("file%d.go", i))
		bed.Must(os.WriteFile(file, []byte(strings.Repeat("a", i%100)), 0o600))
	}
	// Git rereads a file that is as young as its index.
	time.Sleep(time.Second)
	bed.Git("add", "p*")
	bed.Git("-c", "gc.auto=0", "commit", "--quiet", "--message", "More")
	bed.Git("status")
	return bed
}

func TestCheckpoints(t *testing.T) {
	prepareCopies(testbed.New(t))
	for _, size := range []struct{ files, rounds int }{{2000, 101}, {20_000, 31}, {200_000, 9}} {
		bed := repositoryOf(t, size.files)
		bed.Guard("make").Silent()
		edit := bed.Tool("PreToolUse", "Edit", map[string]string{"file_path": bed.Path("src/main.go")})
		shadow := bed.With("GIT_DIR="+bed.Path("~/shadow"), "GIT_WORK_TREE="+bed.Project)
		shadow.Git("init", "--quiet")
		shadow.Git("add", "--all")
		name := fmt.Sprintf("a shadow git's `add -A` and `write-tree`, %d files", size.files)
		table(size.rounds,
			fixed(name, shadow, "", "sh", "-c", "git add -A && exec git write-tree"),
			guard("a checkpoint", bed, "make", 0),
			fixed("guard, an Edit", bed, edit, "hook-guard"))
	}
}
