package snapshot

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/rescue/blob"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTreesComeBackAndShareTheirParts(t *testing.T) {
	store := &blob.Store{Dir: t.TempDir()}
	var tree Tree
	for i := range 5000 {
		tree = append(
			tree,
			Entry{Path: fmt.Sprintf("\xe9\t\n%d", i), Kind: Stored, Mode: 0o640, Stamp: 1 << 63, ID: "id"},
		)
	}
	for _, want := range []Tree{tree[:3], tree} {
		id, err := want.Save(store)
		must(t, err)
		if got, err := Load(store, id); !slices.Equal(got, want) {
			t.Errorf("%d entries came back as %d others: %v", len(want), len(got), err)
		}
	}
	first := store.Added
	tree[2500].Size++
	if _, err := tree.Save(store); err != nil || store.Added-first > first/2 {
		t.Errorf("one change added %d bytes to %d: %v", store.Added-first, first, err)
	}
}

func TestRegionHolds(t *testing.T) {
	for name, want := range map[string]bool{"a/b": true, "a/b/c": true, "a": false, "a/bc": false, "/a/b": false} {
		if RegionOf("a/b").Holds(name) != want || RegionOf(Root).Holds(name) == filepath.IsAbs(name) {
			t.Errorf("Holds(%q) is wrong", name)
		}
	}
}

func TestTheIndexReadsAsGitListsIt(t *testing.T) {
	for _, form := range []string{"--index-version=2", "--index-version=4", "--split-index"} {
		for format, idSize := range map[string]int{"sha1": 20, "sha256": 32} {
			dir := t.TempDir()
			run := func(args ...string) string {
				command := exec.Command("git", append([]string{"-c", "splitIndex.maxPercentChange=100"}, args...)...)
				command.Dir, command.Env = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
				output, err := command.Output()
				must(t, err)
				return string(output)
			}
			write := func(from, to int, text string) {
				for i := from; i < to; i++ {
					must(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("f%03d", i)), []byte(text), 0o600))
				}
				run("add", "--all")
			}
			run("init", "--object-format="+format)
			write(1, 300, "first")
			run("update-index", form)
			run("rm", "--force", "f003", "f29*")
			write(60, 200, "second")
			write(0, 1, "new")

			x := readIndex(dir+"/.git", idSize)
			var got strings.Builder
			for _, e := range x.entries {
				fmt.Fprintf(&got, "%o %s 0\t%s\n", x.field(&e, modeAt), x.id(&e), e.name)
			}
			if want := run("ls-files", "--stage"); got.String() != want {
				t.Errorf("%s, %s: read\n%.300s\nwant\n%.300s", form, format, &got, want)
			}
			for size := 0; size < len(x.data); size += 97 {
				must(t, os.WriteFile(dir+"/.git/index", []byte(x.data[:size]), 0o600))
				if cut := readIndex(dir+"/.git", idSize); size < 1000 && !cut.isUnreadable {
					t.Errorf("%s, %s: its first %d bytes pass for an index", form, format, size)
				}
			}
		}
	}
}

func TestOutOfTimeOnlyTheRequiredIsKept(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"required", "other"} {
		must(t, os.WriteFile(filepath.Join(root, name), []byte(name), 0o600))
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	required := []string{filepath.Join(root, "required")}
	tree, err := Take(ctx, Request{
		Root: root, Whole: true, Named: required, Required: required,
		Store: &blob.Store{Dir: t.TempDir()}, Memo: LoadMemo(filepath.Join(t.TempDir(), "memo")),
	})
	must(t, err)
	leftOut := RegionOf(tree.Of(LeftOut).Paths()...)
	if !slices.Equal(tree.Of(Stored).Paths(), []string{"required"}) || !leftOut.Holds("other") {
		t.Errorf("the tree is %v", tree)
	}
}
