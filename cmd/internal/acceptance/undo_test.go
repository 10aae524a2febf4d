package acceptance

import (
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

func TestUndoPath(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, version := range []string{"first", "second", "third"} {
		s.Write("work/a", version)
		s.Guard(opaque).Silent()
	}
	s.undo("--path", "work/a").Want(1, "now differs", "--force")
	s.wantFile("work/a", "third")
	s.in("work").undo("--path", "a", "--force").Want(0, "1 restored")
	s.wantFile("work/a", "second")
	s.undo("--path", "work/a", "--force").Want(0)
	s.wantFile("work/a", "first")
	s.Write("work/a", "third")

	before := s.picture()
	s.remove("src", "notes.txt")
	s.undo("--path", "src/").Want(0, "2 restored")
	delete(before, "notes.txt")
	s.wantPicture(before)
	s.undo("--path", "src").Want(1, "is the same")
	s.undo("--path", "never").Want(1, "no version")
	s.undo("--run", "w1", "--to", "start").Want(64, "only one")
}

func TestUndoTo(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.undo("--to", "start").Want(1, "no checkpoint")
	first := s.picture()
	s.edit("Write", "new/deep/file")
	s.Write("new/deep/file", "made")
	s.edit("Edit", "README.md")
	s.Write("README.md", "edited")
	second, between := s.picture(), time.Now().Format(time.RFC3339Nano)
	s.Guard(opaque).Silent()
	s.remove("docs", "README.md")
	s.Write("docs", "a file where a folder was")
	s.Git("commit", "--quiet", "--all", "--message=Ruin")
	last, head := s.picture(), s.Git("rev-parse", "HEAD")
	id := gjson.Get(s.undo("--list", "--json").Stdout, "id").Str

	for point, want := range map[string]map[string]string{"start": first, between: second, id: second} {
		report := s.undo("--to", point, "--json").Want(0)
		s.wantPicture(want)
		s.undo("--to", gjson.Get(report.Stdout, "saved_as").Str).Want(0)
		s.wantPicture(last)
	}
	if s.Git("rev-parse", "HEAD") != head {
		t.Error("undo moved the branch")
	}
	s.undo("--to", "whenever").Want(64, "whenever")
}

func TestUndoToLeavesABuildFolderThatWasNeverKept(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Write("dist/other.js", "built")
	before := s.picture()
	s.edit("Write", "dist/app.js")
	s.Write("dist/app.js", "edited")
	s.Guard(opaque).Silent()
	s.remove(".gitignore")
	s.undo("--to", "start").Want(0)
	s.wantPicture(before)
}

func TestUndoByInstance(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	other := s.in("../project-worker2")
	s.as("w1", opaque).Silent()
	s.remove("notes.txt")
	s.as("w2", opaque).Silent()
	s.remove(".env")
	other.as("w3", opaque).Silent()
	other.remove("src")
	s.undo("--list", "--instance", "w1").Want(0, "w1", "notes.txt").Without("w2", ".env")
	s.undo("--list", "--all").Want(0, "w1", "w2", "w3")
	s.undo("--to", "start", "--instance", "w2").Want(0, ".env").Without("notes.txt")
	s.undo("--to", "start", "--instance", "w1").Want(0, "notes.txt")
	s.undo("--to", "start", "--instance", "w3").Want(0)
	other.wantFile("src/main.go", "package main // worker 2\n")
	s.undo("--instance", "w4").Want(1, "w4 has no rescue")
}

func TestPreviewsChangeNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Guard(opaque).Silent()
	s.remove("notes.txt", "docs")
	s.Write("src/main.go", "ruined\n")
	s.Write("litter", "new\n")
	before := s.picture()
	for _, way := range [][]string{nil, {"--path", "."}, {"--to", "start"}} {
		s.undo(append(way, "--dry-run")...).Want(0, "would restore "+s.Path("notes.txt"))
		s.undo(append(way, "--diff")...).Want(0, "+placeholder", "+# Guide", "-ruined", "+package main // edited")
	}
	s.undo("--to", "start", "--dry-run").Want(0, "would remove "+s.Path("litter"))
	s.undo("--to", "start", "--diff").Want(0, "-new")
	s.wantPicture(before)
}

func TestListShowsOnlyLosses(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Guard("./idle").Silent()
	s.edit("Edit", "README.md")
	s.Write("README.md", "git has the old text")
	s.Guard("./adds").Silent()
	s.Write("notes.txt", s.Read("notes.txt")+"more\n")
	s.Write("new.txt", "new")
	s.Guard("./commits").Silent()
	s.commit()
	s.Write("draft.md", "draft")
	s.as("w1", "./destroys").Silent()
	s.remove("draft.md")
	s.Guard("./idle").Silent()
	s.undo("--list").Want(0, "AGE", "w1", "./destroys", "draft.md").Without("idle", "Edit", "adds", "commits")
	listing := s.undo("--list", "--json").Stdout
	got := gjson.Get(listing, "[instance,session_id,command,checkpoint,bytes,files.#.path]").Raw
	if want := `["w1","of-w1","./destroys",true,5,["` + s.Path("draft.md") + `"]]`; got != want {
		t.Errorf("the listing is %s, want %s", listing, want)
	}
}

func TestAFileThatIsBackIsUnchanged(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		repo := newSite(t).newRepository("~/repo", "--object-format="+format)
		repo.Write("lib/new.txt", "new")
		repo.Guard("rm -r lib").Silent()
		repo.remove("lib")
		repo.undo().Want(0, "3 restored")
		repo.undo().Want(0, "3 unchanged")
	}
}

func TestFoldersOutsideTheProjectKeepTheirModes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	other := s.in("~/other")
	other.Write("shared/notes.md", "mine")
	before := other.picture()
	s.Guard("echo x > ~/other/shared/notes.md").Silent()
	other.remove("shared")
	s.undo().Want(0, "1 restored")
	other.wantPicture(before)
}

// A vandal makes random changes, and tells the guard about each one first unless it is quiet.
type vandal struct {
	site
	*rand.Rand
	isQuiet bool
}

func (v vandal) pick(names ...string) string { return names[v.IntN(len(names))] }

// existing picks a path whose type is one of some letters of a mode, or "".
func (v vandal) existing(types string) string {
	picture := v.picture()
	maps.DeleteFunc(
		picture,
		func(name, about string) bool { return name == ".git" || !strings.Contains(types, about[:1]) },
	)
	if len(picture) == 0 {
		return ""
	}
	return v.pick(slices.Sorted(maps.Keys(picture))...)
}

// fresh picks a path that does not exist, among so few names that files, folders and links take each other's places.
func (v vandal) fresh() string {
	for {
		name := path.Join(
			v.pick("", v.existing("d")),
			v.pick("a.txt", "lib", "bin", "x y", "n"+strconv.Itoa(v.IntN(20))),
		)
		if _, err := os.Lstat(v.Path(name)); err != nil {
			return name
		}
	}
}

// may reports whether the guard lets a command through, which half of the time it cannot read.
func (v vandal) may(command string, names ...string) bool {
	for _, name := range names {
		command += " '" + name + "'"
	}
	if v.IntN(2) == 0 {
		command = opaque
	}
	v.T.Log(command, names)
	return !slices.Contains(names, "") && (v.isQuiet || v.Guard(command).Code == 0)
}

func (v vandal) strike() {
	file, anything, fresh, text := v.existing("-"), v.existing("-dL"), v.fresh(), strconv.Itoa(v.Int())
	switch v.IntN(11) {
	case 0, 1:
		if name := v.pick(fresh, fresh+"/below"); v.may("echo x | tee", name) {
			v.Write(name, text)
		} else if !v.isQuiet {
			v.T.Errorf("a write to %s was blocked", name)
		}
	case 2:
		if v.may(v.pick("sed -i s/a/b/", "echo x >", "echo x >>", "truncate -s 0"), file) {
			v.Write(file, text)
		}
	case 3, 4:
		if v.may("rm -rf", anything) {
			v.remove(anything)
		}
	case 5:
		if !strings.HasPrefix(fresh, anything+"/") && v.may("mv", anything, fresh) {
			v.Must(os.Rename(v.Path(anything), v.Path(fresh)))
		}
	case 6:
		if name := v.existing("-d"); v.may("chmod 750", name) {
			v.Must(os.Chmod(v.Path(name), 0o750))
		}
	case 7:
		if v.may("mkdir", fresh) {
			v.Must(os.Mkdir(v.Path(fresh), 0o700))
		}
	case 8:
		if target := v.pick("lib", "a.txt", "nowhere"); v.may("ln -s", target, fresh) {
			v.Must(os.Symlink(target, v.Path(fresh)))
		}
	case 9:
		if v.may("git add --all") {
			v.Run("", "git", "add", "--all")
		}
	default:
		if v.may("git commit -m Work") {
			v.Run("", "git", "commit", "--message=Work")
		}
	}
}

func TestUndoToStartGivesTheFirstTree(t *testing.T) {
	long(t)
	for seed := range uint64(40) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Parallel()
			v := vandal{newSite(t).newRepository("~/repo"), rand.New(rand.NewPCG(seed, 12)), true}
			switch seed % 4 {
			case 0:
				v.remove(".git")
			case 1:
				v.Git("config", "core.splitIndex", "true")
				v.Git("config", "splitIndex.maxPercentChange", "100")
				v.Git("update-index", "--split-index")
			}
			for range 12 {
				v.strike()
			}
			first := v.picture()
			v.isQuiet = false
			v.edit("Write", v.fresh())
			for range 12 {
				v.strike()
			}
			v.undo("--to", "start").Want(0)
			v.wantPicture(first)
		})
	}
}
