package acceptance

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/hookkit/host/hosttest"
)

func TestALargeFileIsKeptWhateverReplacesIt(t *testing.T) {
	long(t)
	s, content := newSite(t), noise(1, 70<<20)
	s.Write("model.bin", content)
	for _, command := range []string{"echo x > model.bin", "sed -i s/a/b/ model.bin", opaque} {
		s.Guard(command).Silent()
		s.Write("model.bin", "x")
		s.undo("--list").Want(0, command)
		s.undo("--force").Want(0, "1 restored")
		s.wantFile("model.bin", content)
	}
}

func TestSourceComesBeforeFreshData(t *testing.T) {
	long(t)
	s := newSite(t)
	s.Must(os.Chtimes(s.Write("work/old.go", "package old"), time.Time{}, time.Unix(1e9, 0)))
	for i := range 21_000 {
		s.Write(fmt.Sprintf("data/%d/%d.json", i/3000, i), strconv.Itoa(i))
	}
	s.Guard(opaque).Want(0)
	s.remove("work")
	s.undo().Want(0, "1 restored")
	s.wantFile("work/old.go", "package old")
}

func TestNamedFilesAreKeptInABuildFolder(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		"rm out/a out/b", "sed -i s/a/b/ out/a out/b", "rm out/[ab]", "rm out/*", "sed -i s/a/b/ out/*",
	} {
		w := newWorker(t)
		w.Write("out/a", "first")
		w.Write("out/b", "second")
		w.Guard(command).Silent()
		w.remove("out/a", "out/b")
		w.undo().Want(0, "2 restored")
	}
	w := newWorker(t)
	w.Write("dist/app.js", "built")
	w.writes("dist/report.md", "by the agent").Silent()
	w.hides("rm -r dist").Silent()
	w.undo("dist/report.md").Want(0, "1 restored")
}

func TestOtherPlacesOfWorkAreKept(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	added, repo := s.in("~/shared"), s.newRepository("~/repo")
	s.Write(".claude/settings.local.json", `{"permissions":{"additionalDirectories":["../shared"]}}`)
	added.Write("plan.md", "added")
	s.Guard(opaque).Silent()
	added.remove("plan.md")
	s.undo().Want(0, "1 restored")
	added.wantFile("plan.md", "added")

	repo.Write("plan.md", "entered")
	repo.With("CLAUDE_PROJECT_DIR=" + s.Home).Guard(opaque).Silent()
	repo.remove("plan.md")
	repo.undo().Want(0, "1 restored")
	repo.wantFile("plan.md", "entered")
}

func TestTheGuardAloneKeepsGitsOwnState(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.shell("git switch -qc topic; git commit -qam Idea; git switch -q main; git tag v1; git stash -qu")
	refs := w.Git("show-ref")
	for _, script := range []string{
		`git branch -qD topic; git tag -d v1; git stash clear
		git reflog expire --expire=now --all; git gc -q --prune=now`,
		"rm -rf .git lib",
	} {
		w.Guard(opaque).Silent()
		w.shell(script)
		w.undo().Want(0)
		if w.Git("fsck", "--strict"); w.Git("show-ref") != refs || w.Git("status", "--porcelain") != "" {
			t.Errorf("after %s the refs are\n%s", script, w.Git("show-ref"))
		}
	}
}

func TestJujutsusFolderIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.Write(".jj/op_heads/first", "x")
	id := w.hides("rm notes.md; mv .jj/op_heads/first .jj/op_heads/second").tells("notes.md")
	w.undo(id).Want(0).Without(".jj")
	w.wantFile(".jj/op_heads/second", "x")
}

func TestADamagedCopyIsStoredAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Write("thesis.md", noise(1, 50_000))
	s.Guard(opaque).Silent()
	packs, _ := filepath.Glob(s.State("undo/objects/*.pack"))
	s.Write(packs[0], strings.Repeat("?", len(s.Read(packs[0]))))
	s.Hookgen("doctor").Want(1, "saved pieces are damaged")
	s.Guard(opaque).Silent()
	s.remove("thesis.md")
	s.undo().Want(0, "1 restored")
	s.wantFile("thesis.md", noise(1, 50_000))
}

func TestABusyDatabaseEmptiesNoOtherProject(t *testing.T) {
	long(t)
	s := newSite(t)
	s.limit(`rescue_size = "8MiB"`)
	quiet, busy := s.newRepository("~/quiet"), s.newRepository("~/busy")
	for _, project := range []site{quiet, busy} {
		project.Write("only.py", "the only copy in "+project.Project)
		project.Guard(opaque).Silent()
		project.Write("only.py", "overwritten")
	}
	for i := range 30 {
		busy.Write("app.db", noise(i, 1<<20))
		busy.Guard(opaque).Silent()
	}
	if size := s.stored(); size > 8<<20 {
		t.Errorf("the store takes %d bytes", size)
	}
	for _, project := range []site{quiet, busy} {
		project.undo("--to", "start", "--path", "only.py").Want(0)
		project.wantFile("only.py", "the only copy in "+project.Project)
	}
}

func TestAnUndoNamesWhatWasNotSaved(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.Must(os.Truncate(w.Write("disk.img", ""), 1<<30))
	id := w.hides("rm disk.img notes.md").tells("deleted disk.img (1.1 GB), NOT SAVED")
	w.undo("--list").Want(0, "NOT SAVED")
	w.undo(id).Want(1, "1 restored", "disk.img cannot be taken back")
}

// A simulation destroys files in several projects that share a small store.
type simulation struct {
	*rand.Rand
	projects []site
	strace   string
	// promised holds the small files that are gone, of which nobody said that they were not saved.
	promised map[string]string
}

// announce hands a call to a guard that may be killed or meet a full disk. It reports whether the
// call goes on, and whether its session has been warned.
func (sim *simulation) announce(s site, command, session string) (goesOn, isWarned bool) {
	argv := []string{"hook-guard"}
	switch sim.IntN(6) {
	case 0:
		argv = []string{"bash", "-c", fmt.Sprintf("ulimit -f %d; exec hook-guard", sim.IntN(400))}
	case 1:
		argv = []string{
			sim.strace, "-f", "-o", os.DevNull, "-e", "trace=write,renameat",
			"-e", fmt.Sprintf("inject=write,renameat:signal=KILL:when=%d", 1+sim.IntN(5)), "hook-guard",
		}
	}
	payload := strings.Replace(s.Bash("PreToolUse", command), `"s1"`, testbed.JSON(session), 1)
	result := s.Run(payload, argv[0], argv[1:]...)
	return result.Code == 0, strings.Contains(result.Stdout, "could not save")
}

func (sim *simulation) step(number int) {
	s, name := sim.projects[sim.IntN(len(sim.projects))], fmt.Sprintf("src/%d.py", number)
	content := noise(number, 1+sim.IntN(8000))
	s.Write(name, content)
	s.Write(fmt.Sprint("bulk", sim.IntN(2)), noise(1000+number, sim.IntN(900<<10)))
	command := []string{opaque, "rm " + name, "echo x > " + name}[sim.IntN(3)]
	goesOn, isWarned := sim.announce(s, command, fmt.Sprint("session", number))
	if !goesOn {
		return
	}
	if s.remove(name); !isWarned {
		sim.promised[s.Path(name)] = content
	}
}

func TestWhatIsDestroyedWasSavedOrBlockedOrTold(t *testing.T) {
	long(t)
	for seed := range uint64(3) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Parallel()
			const limit = 6 << 20
			s := newSite(t)
			s.limit("rescue_size = " + strconv.Itoa(limit))
			sim := simulation{
				Rand: rand.New(rand.NewPCG(seed, 23)), strace: hosttest.Program(t, "strace"),
				projects: []site{s.newRepository("~/a"), s.newRepository("~/b"), s.in("~/plain")},
				promised: map[string]string{},
			}
			for number := 0; number < 40 && !t.Failed(); number++ {
				sim.step(number)
				if size := s.stored(); size > limit {
					t.Errorf("after step %d the store takes %d bytes", number, size)
				}
				for _, project := range sim.projects {
					sim.check(project)
				}
			}
			if len(sim.promised) < 15 {
				t.Errorf("only %d losses were saved", len(sim.promised))
			}
		})
	}
}

// check brings a project's promised files back, and takes them away again. It does so in a copy of
// the state, since an undo saves more.
func (sim *simulation) check(s site) {
	trial := s.Path("~/trial")
	s.Run("", "cp", "-a", s.State(""), trial)
	defer s.remove(trial)
	restored := s.undo("--path", "src", "--state-dir", trial).Stdout
	for path, content := range sim.promised {
		if strings.HasPrefix(path, s.Project+"/") {
			s.wantFile(path, content)
		}
	}
	for line := range strings.Lines(restored) {
		if path, isFile := strings.CutPrefix(strings.TrimSpace(line), "restored "); isFile {
			s.remove(path)
		}
	}
}
