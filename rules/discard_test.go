package rules

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hookkit/hookkit"
)

// A checkout is a throwaway repository, with a.txt and src/b.txt committed, in a throwaway home.
type checkout struct {
	t        *testing.T
	root     string
	sessions Sessions
}

func newCheckout(t *testing.T, setUp string) *checkout {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	script := exec.CommandContext(t.Context(), "sh", "-ec", `
		git config --global user.name Dev; git config --global user.email dev@example.invalid
		git config --global protocol.file.allow always
		git init -qb main project; cd project; mkdir src; echo a > a.txt; echo b > src/b.txt
		git add .; git commit -qm Start
		`+setUp)
	script.Dir, script.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	if output, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return &checkout{t: t, root: home + "/project"}
}

func (c *checkout) want(action Action, commands ...string) (verdict Verdict) {
	c.t.Helper()
	for _, command := range commands {
		event := &hookkit.Event{CWD: c.root, Tool: hookkit.Tool{Name: "Bash", Command: command}}
		var err error
		verdict, err = Load(Options{ProjectDir: c.root, Sessions: c.sessions}).Guard(event)
		if err != nil || verdict.Action != action || strings.Contains(verdict.Reason, "is unknown") {
			c.t.Errorf("%s: want %s, got %s %s %v", command, action, verdict.Action, verdict.Reason, err)
		}
	}
	return verdict
}

// fakeSessions owns the files of some names, and knows the other agents by their worktree's name.
type fakeSessions struct {
	owned  []string
	others map[string][]string
}

func (f fakeSessions) Others(worktree string) []string { return f.others[filepath.Base(worktree)] }

func (f fakeSessions) OwnsChanges(worktree string, files []string) bool {
	return !slices.ContainsFunc(files, func(file string) bool {
		return !slices.Contains(f.owned, strings.TrimPrefix(file, worktree+"/"))
	})
}

func TestOwnChangesAreDiscardedAfterARescue(t *testing.T) {
	c := newCheckout(t, "echo edit | tee a.txt src/b.txt new.txt")
	c.want(Block, "git restore src/b.txt")

	own := fakeSessions{owned: []string{"src/b.txt", "new.txt"}}
	c.sessions = own
	c.want(Block, "git restore a.txt src/b.txt", "git checkout .", "git reset --hard")
	for command, file := range map[string]string{
		"git restore src/b.txt": "src/b.txt", "cd src && git checkout HEAD -- b.txt": "src/b.txt",
		"git rm -f src/b.txt": "src/b.txt", "git clean -f new.txt": "new.txt",
		"git restore src": "src/b.txt", "git restore 'src/*'": "src/b.txt", "git clean -f": "new.txt",
	} {
		verdict := c.want(Pass, command)
		if want := []RescueFile{{Path: c.root + "/" + file, Required: true}}; !slices.Equal(verdict.Rescue, want) {
			t.Errorf("%s rescues %v", command, verdict.Rescue)
		}
		if verdict.Unrescued(errors.New("the disk is full")).Action != Block {
			t.Errorf("%s passes without its copy", command)
		}
	}

	c.sessions = fakeSessions{owned: append(own.owned, "a.txt")}
	c.want(Pass, "git checkout .", "git reset --hard", "git reset --hard && git clean -fd")
}

func TestRemovingAWorktree(t *testing.T) {
	c := newCheckout(t, "git worktree add -q ../busy; git worktree add -q ../idle")
	c.sessions = fakeSessions{others: map[string][]string{"busy": {"w2"}}}
	if verdict := c.want(Block, "git worktree remove ../busy"); !strings.Contains(verdict.Reason, "w2") {
		t.Errorf("the agent is not named: %s", verdict.Reason)
	}
	verdict := c.want(Pass, "git worktree remove ../idle", "git worktree remove -f idle")
	if !slices.Contains(verdict.Checkpoints, filepath.Dir(c.root)+"/idle") {
		t.Errorf("the checkpoints are %v", verdict.Checkpoints)
	}
}

func TestACommandsPermissionDoesNotApproveExitWorktree(t *testing.T) {
	c := newCheckout(t, "git worktree add -q ../idle")
	exit := hookkit.Tool{Name: "ExitWorktree", Input: `{"action": "remove"}`}
	event := &hookkit.Event{CWD: filepath.Dir(c.root) + "/idle", Tool: exit}
	for allowed, want := range map[string]bool{"Bash(git:*)": false, "ExitWorktree": true} {
		decision := Load(Options{ProjectDir: c.root}).Arbitrate(event, ArbiterOptions{Allow: []string{allowed}})
		if decision.Allow != want {
			t.Errorf("with %s: %+v", allowed, decision)
		}
	}
}

func TestACommitsFilesOverwriteUntrackedOnes(t *testing.T) {
	c := newCheckout(t, `git switch -qc topic; echo theirs > src/new.txt; git add .; git commit -qm Add
		git switch -q main; git branch same; echo mine > src/new.txt`)
	c.want(Pass, "git reset --hard same", "git stash -u && git reset --hard topic", "git checkout topic -- a.txt")
	verdict := c.want(Block, "git switch -f topic", "git checkout topic -- src", "git restore -s topic .",
		"git stash && git reset --hard topic", "cd src && git reset --hard topic")
	if !strings.Contains(verdict.Reason, "src/new.txt") {
		t.Errorf("the file is not named: %s", verdict.Reason)
	}
}

func TestStagedChanges(t *testing.T) {
	c := newCheckout(t, "echo edit > a.txt; git add a.txt")
	c.want(Pass, "git checkout .", "git commit -m Save && git reset --hard")
	c.want(Block, "git reset --merge", "git reset && git checkout .", "git diff --quiet && git reset --hard")
}

func TestEditsThatGitOverlooks(t *testing.T) {
	c := newCheckout(t, `git update-index --assume-unchanged a.txt src/b.txt; echo edit > a.txt`)
	c.want(Block, "git checkout -- a.txt", "git restore .", "git stash && git reset --hard")
	c.want(Pass, "git restore src")

	c = newCheckout(t, `echo two > a.txt; git commit -qam Two
		git update-index --skip-worktree a.txt; echo edit > a.txt`)
	c.want(Block, "git reset --hard HEAD~1", "git restore --ignore-skip-worktree-bits .")
	c.want(Pass, "git reset --hard", "git checkout .")
}

// Each of these programs leaves a marker if the guard runs it.
const traps = `git config filter.lfs.clean 'touch ~/ran; cat'; git config core.fsmonitor 'touch ~/ran; false'`

func (c *checkout) ranNothing() {
	c.t.Helper()
	if _, err := os.Stat(filepath.Dir(c.root) + "/ran"); err == nil {
		c.t.Error("the guard ran a program that the repository names")
	}
}

func TestWorkInSubmodules(t *testing.T) {
	const setUp = `git clone -q . ../lib; git submodule -q add ../lib edited; git submodule -q add ../lib tidy
		git submodule -q add ../lib extra; git commit -qm Add; echo new > extra/new.txt
		(cd edited; echo e > a.txt; echo '* filter=lfs' > .gitattributes; ` + traps + ")\n"
	c := newCheckout(t, setUp)
	c.want(Block, "git rm -f edited", "git rm -f extra", "git submodule deinit -f extra",
		"git submodule deinit --all -f", "git submodule update --init --force", "git restore --recurse-submodules .",
		"git stash && git reset --hard --recurse-submodules", "git -c submodule.recurse=true checkout .")
	c.want(Pass, "git rm -f tidy", "git submodule deinit -f tidy", "git submodule update --init",
		"git submodule update -f extra", "git checkout .", "git reset --hard", "git clean -fd")
	c.ranNothing()

	c = newCheckout(t, setUp+"git config submodule.recurse true")
	c.want(Block, "git checkout .", "git checkout -f main", "git reset --hard")
	c.want(Pass, "git checkout --no-recurse-submodules .", "git checkout src")
}

func TestATouchedLFSFileIsNoLoss(t *testing.T) {
	content := strings.Repeat("x", 2<<20)
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n",
		sha256.Sum256([]byte(content)), len(content))
	c := newCheckout(t, `printf '`+pointer+`' | tee touched.bin edited.bin; echo '*.bin filter=lfs' > .gitattributes
		git add .; git commit -qm Add; echo edit > a.txt; `+traps)
	for name, text := range map[string]string{"touched.bin": content, "edited.bin": content[1:] + "y"} {
		if err := os.WriteFile(c.root+"/"+name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c.want(Pass, "git checkout -- touched.bin")
	c.want(Block, "git checkout -- edited.bin", "git checkout -- a.txt")
	c.ranNothing()
}

func TestAFailingGitBlocksADiscard(t *testing.T) {
	c := newCheckout(t, "echo broken > .git/index")
	for _, command := range []string{"git reset --hard", "git clean -f", "git stash && git checkout ."} {
		event := &hookkit.Event{CWD: c.root, Tool: hookkit.Tool{Name: "Bash", Command: command}}
		if verdict, _ := Load(Options{ProjectDir: c.root}).Guard(event); verdict.Action != Block {
			t.Errorf("%s: %s", command, verdict.Action)
		}
	}
}
