package acceptance

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/testbed"
)

// opaque is a command whose effects the guard cannot know. Nothing runs it: each test does the damage itself.
const opaque = "./tidy-up"

// A site is a bed in which a test plays the agent.
type site struct{ *testbed.Bed }

func newSite(t *testing.T) site {
	t.Helper()
	return site{testbed.New(t)}
}

// in moves to another folder.
func (s site) in(dir string) site {
	moved := s.With()
	moved.Project = s.Path(dir)
	s.Must(os.MkdirAll(moved.Project, 0o755))
	return site{moved}
}

// newRepository makes a repository with one commit.
func (s site) newRepository(dir string, options ...string) site {
	repo := s.in(dir)
	repo.Git(append([]string{"init", "--quiet"}, options...)...)
	for _, name := range []string{"a.txt", "lib/b.txt", "lib/c.txt"} {
		repo.Write(name, "committed "+name+"\n")
	}
	repo.commit()
	return repo
}

// commit first ages the files, since git does not vouch for one that is as young as its index.
func (s site) commit() {
	old := time.Now().Add(-time.Hour)
	for name, about := range s.picture() {
		if strings.HasPrefix(about, "-") {
			s.Must(os.Chtimes(s.Path(name), old, old))
		}
	}
	s.Git("add", "--all")
	s.Git("commit", "--quiet", "--allow-empty", "--message=Work")
}

func (s site) remove(names ...string) {
	s.T.Helper()
	for _, name := range names {
		s.Must(os.RemoveAll(s.Path(name)))
	}
}

// as hands the guard a command of one agent among several.
func (s site) as(instance, command string) testbed.Result {
	input := `"tool_input":{"command":` + testbed.JSON(command) + "}"
	payload := s.Event("PreToolUse", `"tool_name":"Bash"`, input, `"session_id":"of-`+instance+`"`)
	return s.Run(strings.Replace(payload, `"session_id":"s1",`, "", 1), "hook-guard", "--instance="+instance)
}

func (s site) edit(tool, name string) {
	s.T.Helper()
	input := map[string]string{"file_path": s.Path(name), "content": "x", "old_string": "a", "new_string": "b"}
	if tool == "NotebookEdit" {
		input = map[string]string{"notebook_path": s.Path(name), "new_source": "x"}
	}
	s.Run(s.Tool("PreToolUse", tool, input), "hook-guard").Silent()
}

func (s site) undo(args ...string) testbed.Result {
	return s.Hookgen(append([]string{"undo"}, args...)...)
}

func (s site) limit(keys string) { s.Write(userPolicy, "[guard]\n"+keys+"\n") }

// picture maps each path outside the top .git to its mode, and its content or target.
func (s site) picture() map[string]string {
	picture := map[string]string{}
	s.Must(filepath.WalkDir(s.Project, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == s.Project {
			return err
		} else if path == s.Path(".git") && entry.IsDir() {
			return filepath.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content = s.Read(path)
		}
		picture[path[len(s.Project)+1:]] = info.Mode().String() + " " + content
		return nil
	}))
	return picture
}

func (s site) wantPicture(want map[string]string) {
	s.T.Helper()
	got := s.picture()
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if got[name] != want[name] {
			s.T.Errorf("%q is %.80q, want %.80q", name, got[name], want[name])
		}
	}
}

func (s site) wantFile(name, want string) {
	s.T.Helper()
	if got := s.Read(name); got != want {
		s.T.Errorf("%s holds %.80q, want %.80q", name, got, want)
	}
}

// survives deletes paths after a command, twice, and wants them back by both kinds of undo.
func (s site) survives(command string, names ...string) {
	s.T.Helper()
	before := s.picture()
	for _, args := range [][]string{nil, {"--to", "start"}} {
		s.Guard(command).Silent()
		s.remove(names...)
		s.undo(args...).Want(0)
		s.wantPicture(before)
	}
	s.undo("--to", "start").Want(0, ": 0 restored").Without("removed")
}

// stored returns the bytes of disk that undo's folder takes.
func (s site) stored() (size int64) {
	s.AwaitHousekeeping()
	s.Must(filepath.WalkDir(s.State("undo"), func(path string, _ fs.DirEntry, err error) error {
		if info, _ := disk.Lstat(path); info.Links == 1 {
			size += info.Allocated
		}
		return err
	}))
	return size
}

// noise returns bytes that neither compress nor repeat.
func noise(seed, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(data)
	return string(data)
}

func TestEditsAreKept(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for name, call := range map[string]func(name string){
		"write.txt": func(name string) { s.edit("Write", name) },
		"edit.txt":  func(name string) { s.edit("Edit", name) },
		"a.ipynb":   func(name string) { s.edit("NotebookEdit", name) },
		"dist/own":  func(name string) { s.edit("Write", name) },
		"sed.txt":   func(name string) { s.Guard("sed -i s/a/b/ " + name).Silent() },
		"perl.txt":  func(name string) { s.Guard("perl -pi -e s/a/b/ " + name).Silent() },
		"app.db":    func(name string) { s.Guard("sqlite3 " + name + " 'update t set a = 1 where b = 2'").Silent() },
		"script":    func(string) { s.Guard(opaque).Silent() },
		"~/outside": func(name string) { s.Guard("cp README.md " + name + "; " + opaque).Silent() },
	} {
		s.Write(name, "work in "+name)
		call(name)
		s.Write(name, "ruined")
		s.undo("--path", s.Path(name), "--force").Want(0, "1 restored")
		s.wantFile(name, "work in "+name)
	}
}

func TestAReadKeepsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Guard("cat notes.txt | grep -c a; ls src; git status").Silent()
	s.edit("Read", "notes.txt")
	if _, err := os.Stat(s.State("undo")); err == nil {
		t.Error("a read made a checkpoint")
	}
}

func TestEqualContentIsStoredOnceAndNotInGit(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for i := range 5 {
		s.Write("copy"+strconv.Itoa(i), noise(1, 100_000))
	}
	history := s.in(".git").picture()
	for range 3 {
		s.Guard(opaque).Silent()
	}
	if size := s.stored(); size < 100_000 || size > 199_000 {
		t.Errorf("the store holds %d bytes", size)
	}
	s.in(".git").wantPicture(history)
}

func TestEveryKindOfFileComesBack(t *testing.T) {
	t.Parallel()
	for _, command := range []string{opaque, "rm -rf work src docs notes.txt local.ini"} {
		s := newSite(t)
		for _, name := range []string{
			"caf\xe9", "two\nlines", "tab\t\"quote\\", "-rf", " ", ":(glob)*", "private/key",
		} {
			s.Write("work/"+name, name)
		}
		s.Write("work/run.sh", "#!/bin/sh\n")
		s.Write("work/nothing", "")
		s.Write(".git/info/exclude", "local.ini\n")
		s.Write("local.ini", "ignored")
		s.Write("work/staged", "staged")
		s.Git("add", "work/staged")
		s.Must(os.Chmod(s.Path("work/private"), 0o700))
		s.Must(os.Chmod(s.Path("work"), 0o755))
		s.Must(os.MkdirAll(s.Path("work/empty/inside"), 0o750))
		for link, target := range map[string]string{"file": "run.sh", "folder": "../docs", "dangling": "/no/such"} {
			s.Must(os.Symlink(target, s.Path("work/"+link)))
		}
		s.survives(command, "work", "src", "docs", "notes.txt", "local.ini")
	}
}

func TestWhatOnlyTheIndexHeldComesBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	unborn := s.in("~/unborn")
	unborn.Git("init", "--quiet")
	for _, repo := range []site{s, unborn, s.newRepository("~/sha256", "--object-format=sha256")} {
		repo.Write("plan.md", "only staged")
		repo.Git("add", "plan.md")
		repo.remove("plan.md")
		repo.Guard(opaque).Silent()
		repo.undo("--list").Want(0, "no rescues")
		repo.Git("update-index", "--force-remove", "plan.md")
		repo.Git("prune")
		for _, args := range [][]string{nil, {"--path", "plan.md"}} {
			repo.undo(args...).Want(0, "1 restored")
			repo.wantFile("plan.md", "only staged")
			repo.remove("plan.md")
		}
	}
}

func TestEveryKindOfRepository(t *testing.T) {
	t.Parallel()
	after := func(commands ...string) func(site) site {
		return func(s site) site {
			repo := s.newRepository("~/repo")
			for _, command := range commands {
				repo.Git(strings.Fields(command)...)
			}
			return repo
		}
	}
	for name, build := range map[string]func(site) site{
		"index v4":         after("update-index --index-version 4"),
		"split index":      after("update-index --split-index"),
		"no index":         after("read-tree --empty"),
		"unborn":           after("checkout --quiet --orphan fresh"),
		"detached":         after("checkout --quiet --detach"),
		"assume-unchanged": after("update-index --assume-unchanged a.txt"),
		"skip-worktree":    after("update-index --skip-worktree a.txt lib/b.txt"),
		"sha256":           func(s site) site { return s.newRepository("~/repo", "--object-format=sha256") },
		"linked worktree":  func(s site) site { after("worktree add --quiet ../linked")(s); return s.in("~/linked") },
		"outside git":      func(s site) site { repo := after()(s); repo.remove(".git"); return repo },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := build(newSite(t))
			repo.Write("a.txt", "edited")
			repo.Write("bin/deploy.sh", "#!/bin/sh\n")
			repo.survives(opaque, "a.txt", "lib", "bin")
		})
	}
}

func TestSubmodulesAndNestedClones(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Git(
		"-c",
		"protocol.file.allow=always",
		"submodule",
		"--quiet",
		"add",
		s.newRepository("~/library").Project,
		"sub",
	)
	s.Git("commit", "--quiet", "--message=Add a submodule")
	for _, repo := range []site{s.in("sub"), s.newRepository("tools/clone")} {
		repo.Write("a.txt", "edited")
		repo.Write("new.txt", "untracked")
	}
	s.survives(opaque, "sub", "tools")
	for _, repo := range []site{s.in("sub"), s.in("tools/clone")} {
		repo.Git("fsck", "--strict")
		if status := repo.Git("status", "--porcelain"); status != "M a.txt\n?? new.txt" {
			t.Errorf("%s stands as %q", repo.Project, status)
		}
	}
}

func TestWithoutGitMoreIsKept(t *testing.T) {
	t.Parallel()
	for _, command := range []string{opaque, "rm bin/deploy.sh src/main.go docs/guide.md build/app"} {
		for _, program := range []string{"git", "other"} {
			s := newSite(t)
			s.Write("bin/deploy.sh", "#!/bin/sh\n")
			broken := site{s.With("PATH=" + filepath.Dir(s.Write("~/broken/"+program, "#!/bin/sh\nexit 128\n")))}
			broken.survives(command, "bin/deploy.sh", "src/main.go", "docs/guide.md", "build/app")
		}
	}
}

func TestOnlyConfirmedBuildFoldersAreLeftOut(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	isKept := map[string]bool{
		"node_modules/a/index.js": false, "dist/app.js": false, "env/pyvenv.cfg": false, "odd/CACHEDIR.TAG": false,
		".claude/worktrees/w3/src/main.go": false, "bin/deploy.sh": true, "target/notes": true, "build/rules.mk": true,
	}
	for name := range isKept {
		s.Write(name, "committed")
	}
	s.Git("add", "--force", "build/rules.mk")
	s.Git("commit", "--quiet", "--message=Track a file in build")
	for name := range isKept {
		s.Write(name, "work")
	}
	s.Guard(opaque).Silent()
	for name := range isKept {
		s.remove(name)
	}
	s.undo().Want(0, "3 restored")
	for name, want := range isKept {
		if got := s.Read(name) == "work"; got != want {
			t.Errorf("%s was kept: %v", name, got)
		}
	}
}

func TestAHugeFileIsLeftOutAndLeftAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const huge = 1 << 30
	s.Must(os.Truncate(s.Write("old.img", ""), huge))
	s.Guard(opaque).Want(0, "could not save old.img (too large)")
	s.Guard(opaque).Silent()
	s.remove("notes.txt")
	s.Must(os.Truncate(s.Write("new.img", ""), huge))
	s.undo("--to", "start").Want(1, "1 restored", "new.img cannot be taken back")
	for _, name := range []string{"old.img", "new.img"} {
		if info, err := os.Stat(s.Path(name)); err != nil || info.Size() != huge {
			t.Errorf("%s was touched: %v", name, err)
		}
	}
}

func TestAtALimitSourceIsKeptFirst(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.limit(`rescue_size = "2MiB"`)
	for _, name := range []string{"a.log", "main.c", "z.log"} {
		s.Write(name, name+strings.Repeat("x", 600<<10))
	}
	s.Guard(opaque).Silent()
	s.remove("a.log", "main.c", "z.log", "notes.txt")
	s.undo().Want(1, "main.c", "notes.txt", "2 restored", "a.log cannot be taken back")
}

func TestDumpsDoNotPushOutTheOnlyCopy(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"pg_dump app > d.sql", "cat names.txt > d.sql"} {
		s := newSite(t)
		s.limit(`rescue_size = "2MiB"`)
		thesis := strings.Repeat("thesis", 50_000)
		s.Write("thesis.md", thesis)
		s.Guard("rm thesis.md").Silent()
		s.remove("thesis.md")
		for i := range 18 {
			s.Write("d.sql", strconv.Itoa(i)+noise(i, 400<<10))
			s.Guard(command).Silent()
		}
		if size := s.stored(); size > 2<<20 {
			t.Errorf("the store holds %d bytes", size)
		}
		s.undo("--path", "thesis.md").Want(0)
		s.wantFile("thesis.md", thesis)
	}
}

// age makes all that is saved older.
func (s site) age(by time.Duration) {
	s.AwaitHousekeeping()
	logs, _ := filepath.Glob(s.State("undo/logs/*"))
	stamp := regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)
	for _, log := range logs {
		s.Write(log, stamp.ReplaceAllStringFunc(s.Read(log), func(text string) string {
			at, err := time.Parse(time.RFC3339Nano, text)
			s.Must(err)
			return at.Add(-by).Format(time.RFC3339Nano)
		}))
	}
	s.Must(os.Chtimes(s.State("undo/tidied"), time.Time{}, time.Now().Add(-by)))
}

func TestTheLastCopyOutlivesTheDefaultAge(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	for _, c := range []struct {
		policy string
		kept   time.Duration
	}{{"", 29 * day}, {`rescue_age = "2d"`, day}} {
		s := newSite(t)
		s.limit(c.policy)
		s.Write("thesis.md", noise(1, 1<<20))
		s.Guard("rm thesis.md").Silent()
		s.remove("thesis.md")
		s.age(c.kept)
		s.undo("--dry-run").Want(0, "would restore "+s.Path("thesis.md"))
		s.age(2 * day)
		s.undo().Want(1, "no rescue")
		if size := s.stored(); size > 100<<10 {
			t.Errorf("%d bytes are still stored", size)
		}
	}
}

func TestTwentyAgentsAtOnceLoseNothing(t *testing.T) {
	long(t)
	s := newSite(t)
	s.limit(`rescue_size = "1MiB"`)
	const agents, rounds = 20, 3
	var group sync.WaitGroup
	for agent := range agents {
		group.Go(func() {
			for round := range rounds {
				name := fmt.Sprintf("work/%d-%d", agent, round)
				s.Write(name, name)
				s.as("w"+strconv.Itoa(agent), []string{opaque, "rm " + name}[(agent+round)%2]).Silent()
				s.remove(name)
				// Housekeeping then seems overdue, and runs beside the calls.
				_ = os.Chtimes(s.State("undo/tidied"), time.Time{}, time.Unix(1, 0))
			}
		})
	}
	group.Wait()
	s.undo("--path", "work").Want(0, strconv.Itoa(agents*rounds)+" restored")
	for i := range agents * rounds {
		name := fmt.Sprintf("work/%d-%d", i/rounds, i%rounds)
		s.wantFile(name, name)
	}
}

func TestACallLetThroughOnceGetsItsRescue(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"git reset --hard", "git clean -fd", "git push -f; rm notes.txt"} {
		s := newSite(t)
		_, code, _ := strings.Cut(s.Guard(command).Want(2).Stderr, "hookgen allow-once ")
		s.Hookgen("allow-once", strings.TrimSpace(code)).Want(0)
		before := s.picture()
		s.Guard(command).Want(0)
		s.remove(map[bool]string{true: "src/main.go", false: "notes.txt"}[command == "git reset --hard"])
		s.undo().Want(0)
		s.wantPicture(before)
	}
}
