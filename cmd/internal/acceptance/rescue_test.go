package acceptance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

func TestWhatIsRescued(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(".git/info/exclude", "*.db\n")
	bed.Write("data/app.db", "rows")
	bed.Write("data/node_modules/x.js", "")
	bed.Write("internal/cache/new.go", "package cache")
	bed.Write("~/notes.md", "mine")
	bed.Git("update-index", "--assume-unchanged", "go.sum")
	for command, want := range map[string]string{
		"rm -rf src data":                   "data/app.db src/main.go",
		"rm -rf internal":                   "internal/cache/new.go",
		"rm go.sum":                         "go.sum",
		"cd src && rm -f *":                 "src/main.go",
		"find . -name '*.txt' -delete":      "notes.txt",
		`rm "no$(cat x).txt"`:               "notes.txt",
		"echo x > notes.txt":                "notes.txt",
		"ls | tee src/main.go":              "src/main.go",
		"cp docs/main.go src":               "src/main.go",
		"mv names.txt notes.txt":            "notes.txt",
		"mv notes.txt /tmp/":                "notes.txt",
		"cp README.md ~/notes.md":           "../notes.md",
		"rm -rf build node_modules docs":    "",
		"echo x >> notes.txt; mv src lib":   "",
		"echo x > README.md; rm -f no-such": "",
	} {
		var got []string
		explained := bed.Hookgen("explain", "--json", command).Want(0, `"verdict":"pass"`).Stdout
		for _, file := range gjson.Get(explained, "rescue").Array() {
			relative, _ := filepath.Rel(bed.Project, file.Str)
			got = append(got, relative)
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s rescues %q, want %q", command, got, want)
		}
	}
}

func TestUndo(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Hookgen("undo").Want(1, "no rescue")
	bed.Write("work/run.sh", "#!/bin/sh\n")
	bed.Write("work/caf\xe9\n.txt", "latin-1")
	bed.Must(os.Symlink("run.sh", bed.Path("work/link")))
	bed.Guard("rm -rf work").Silent()
	bed.Must(os.RemoveAll(bed.Path("work")))
	first := gjson.Get(bed.Hookgen("undo", "--list", "--json").Want(0).Stdout, "id").Str

	bed.Guard("echo new > notes.txt").Silent()
	bed.Write("notes.txt", "new")
	bed.Hookgen("undo").Want(1, "notes.txt now differs")
	if bed.Read("notes.txt") != "new" {
		t.Error("undo overwrote a file that differs")
	}
	bed.Hookgen("undo", "--force").Want(0, "1 restored")
	bed.Hookgen("undo", "--list").Want(0, "rm -rf work", "undo --force")

	bed.Hookgen("undo", first).Want(0, "3 restored")
	info, err := os.Stat(bed.Path("work/link"))
	target, _ := os.Readlink(bed.Path("work/link"))
	if err != nil || info.Mode().Perm() != 0o755 || target != "run.sh" || bed.Read("work/caf\xe9\n.txt") != "latin-1" ||
		bed.Read("notes.txt") != "placeholder\n" {
		t.Errorf("the files did not come back as they were: %v, %v, %q", info, err, target)
	}
	bed.Hookgen("undo", first).Want(0, "3 unchanged")
	bed.Hookgen("undo", "nope").Want(64, "no rescue")
}

func TestDeleteThatCannotBeRescuedIsBlocked(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Must(os.Truncate(bed.Write("big.db", ""), 1<<30))
	for _, command := range []string{"rm big.db", "echo x > big.db", "cp README.md big.db", "mv README.md big.db"} {
		bed.Guard(command).Want(2, "fs.uncommitted", "big.db: too large")
	}

	broken := "--state-dir=" + bed.Path("README.md/state")
	bed.Guard("rm notes.txt", broken).Want(2, "The rescue failed")
	bed.Guard("echo x > notes.txt", broken).Want(2, "The rescue failed")
	bed.Guard("rm -rf docs", broken).Want(0)
}
