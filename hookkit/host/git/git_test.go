package git_test

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hookkit/hookkit/host/git"
	"example.com/hookkit/hookkit/host/hosttest"
)

// inRepository returns an empty folder, and a shell that works in it with a recent git.
func inRepository(t *testing.T) (string, func(script string) string) {
	t.Helper()
	t.Setenv("PATH", filepath.Dir(hosttest.RecentGit(t))+":/usr/bin:/bin")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	sh := func(script string) string {
		t.Helper()
		shell := exec.Command("sh", "-ec", script)
		shell.Dir = dir
		shell.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
		output, err := shell.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	sh("git config --global user.name Dev; git config --global user.email dev@example.invalid")
	return dir, sh
}

func TestRefsAreThoseThatGitShows(t *testing.T) {
	for _, format := range []string{"--ref-format=files", "--ref-format=reftable", "--object-format=sha256"} {
		t.Run(format, func(t *testing.T) {
			dir, sh := inRepository(t)
			for _, step := range []struct{ script, worktree string }{
				{"git init -q -b main " + format, "."},
				{"touch a; git add a; git commit -qm One; git tag -am Tag v1; git branch x/y", "."},
				{"git pack-refs --all", "."},
				{"git commit -qm Two --allow-empty; git update-ref refs/bisect/bad HEAD", "."},
				{"git symbolic-ref refs/remotes/origin/HEAD refs/heads/x/y", "."},
				{"for n in 1 2; do echo $n > a; git stash -qm $n; done", "."},
				{"git worktree add -q linked; git -C linked update-ref refs/worktree/w HEAD", "linked"},
				{"git checkout -q --detach", "."},
			} {
				sh(step.script)
				ask := func(args string) string { return sh("git -C " + step.worktree + " " + args) }
				repo := git.Find(git.Local(t.Context()), filepath.Join(dir, step.worktree, "no/such"))
				want := git.Head{Ref: ask("symbolic-ref -q HEAD || :"), ID: ask("rev-parse -q --verify HEAD || :")}
				if got, err := repo.Head(); got != want || err != nil {
					t.Errorf("after %s: HEAD is %v (%v), want %v", step.script, got, err, want)
				}
				refs := map[string]string{}
				for line := range strings.Lines(ask("for-each-ref --exclude=refs/remotes")) {
					refs[strings.Fields(line)[2]] = strings.Fields(line)[0]
				}
				if got, err := repo.Refs(); !maps.Equal(got, refs) || err != nil {
					t.Errorf("after %s: the refs are %v (%v), want %v", step.script, got, err, refs)
				}
				stashes, err := repo.Stashes()
				var listed []string
				for _, stash := range stashes {
					listed = append(listed, stash.ID+" "+stash.Message)
				}
				if strings.Join(listed, "\n") != ask("stash list --format='%H %gs'") || err != nil {
					t.Errorf("after %s: the stashes are %v (%v)", step.script, stashes, err)
				}
			}
			if got := git.At(git.Local(t.Context()), dir).Target("refs/remotes/origin/HEAD"); got != "refs/heads/x/y" {
				t.Errorf("origin/HEAD points to %q", got)
			}
		})
	}
}

func TestNothingThatARepositoryNamesIsStarted(t *testing.T) {
	dir, sh := inRepository(t)
	sh(`git init -q; mkdir ran; echo text > a; git add a; git commit -qm One
		echo 'a filter=x.y' > .gitattributes
		git config filter.x.y.clean 'touch ran/clean; cat'; git config filter.x.y.required true
		git config filter.x.y.smudge 'touch ran/smudge; cat'
		git config core.fsmonitor 'touch ran/fsmonitor; false'
		git config hook.spy.command 'touch ran/configured; :'; git config hook.spy.event reference-transaction
		printf '#!/bin/sh\ntouch ran/file\n' > .git/hooks/reference-transaction; chmod +x .git/hooks/*`)
	const work = "status; add --renormalize a; checkout-index -f --prefix=out/ a; branch -f other"
	for filters, want := range map[bool]string{false: "", true: "clean\nsmudge"} {
		runner := git.Runner{Dir: dir, Filters: filters}
		for command := range strings.SplitSeq(work, ";") {
			if _, err := runner.Output(t.Context(), strings.Fields(command)...); err != nil {
				t.Fatal(command, err)
			}
		}
		if ran := sh("ls ran; rm -f ran/*"); ran != want {
			t.Errorf("with Filters %v, these ran: %q", filters, ran)
		}
	}
	plain := "git " + strings.ReplaceAll(work, ";", " >/dev/null; git") + "2; ls ran"
	if ran := sh(plain); ran != "clean\nconfigured\nfile\nfsmonitor\nsmudge" {
		t.Errorf("plain git ran only %q", ran)
	}
}

func TestACommandHasItsInputAndEnvironment(t *testing.T) {
	dir, sh := inRepository(t)
	sh("git init -q; touch a")
	t.Setenv("GIT_DIR", "/elsewhere")
	runner := git.Runner{Dir: dir}
	err := runner.Run(t.Context(), git.Command{
		Args: []string{"update-index", "--add", "--stdin"}, Stdin: strings.NewReader("a\n"),
		Env: []string{"GIT_INDEX_FILE=" + dir + "/other"},
	})
	if got := sh("git ls-files; GIT_INDEX_FILE=other git ls-files"); got != "a" || err != nil {
		t.Errorf("the indexes hold %q: %v", got, err)
	}
	if _, err := runner.Output(t.Context(), "check-ignore", "a"); !git.IsNo(err) {
		t.Errorf("got %v, want a no", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := runner.Output(ended, "status"); err == nil || git.IsNo(err) {
		t.Errorf("after the time limit: %v", err)
	}
}
