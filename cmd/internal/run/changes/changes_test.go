package changes

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const repository = `git init -q -b main; printf '1\n2\n' >clean; echo 1 >dirty; echo '*.log' >.gitignore
	echo 1 >kept.log; git add -f .; git commit -qm first; git branch old; echo 2 >>dirty; echo 1 >loose`

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = dir
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=a", "GIT_COMMITTER_NAME=a", "EMAIL=a@example.com",
	}
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

func folder(t *testing.T, script string) string {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	dir := t.TempDir()
	shell(t, dir, script)
	return dir
}

func describe(t *testing.T, b *Baseline) string {
	t.Helper()
	summary, err := b.Since()
	if err != nil {
		t.Fatal(err)
	}
	parts := []string{summary.Branch}
	for _, commit := range summary.Commits {
		parts = append(parts, commit.Subject)
	}
	for _, file := range summary.Files {
		parts = append(parts, fmt.Sprint(file.Change, " ", file.Path, " ", file.Lines))
	}
	return strings.Join(parts, "; ")
}

func TestSince(t *testing.T) {
	const worktree = "git worktree add -q .claude/worktrees/w; cd .claude/worktrees/w; "
	for _, test := range []struct{ before, run, want string }{
		{repository, "touch clean dirty; git add .; mkdir empty state; echo >a.log; echo >state/a", "main"},
		{repository, "echo 3 >>dirty; rm loose", "main; modified dirty &{1 0}; deleted loose &{0 1}"},
		{repository, "git checkout -q dirty", "main; modified dirty &{0 1}"},
		{repository, "echo 2 >kept.log; chmod +x clean", "main; modified clean &{0 0}; modified kept.log &{1 1}"},
		{repository, "printf '1\n3\n4\n' >clean; git commit -qam 'An edit'", "main; An edit; modified clean &{2 1}"},
		{repository, "git switch -qc side; git commit -q --allow-empty -m aside; git switch -q main", "main; aside"},
		{repository, "git switch -q old", "old"},
		{repository, worktree + "echo >new; git add .; git commit -qm theirs", "main"},
		{repository, `printf '\0' >':a b'`, "main; added :a b <nil>"},
		{"git init -q -b main", "echo >a; git add a; git commit -qm root", "main; root; added a &{1 0}"},
		{"git init -q -b main; echo >a", "true", "main"},
		{"echo 1 >a; echo 1 >b", "echo 2 >a; touch b; ln -s b c", "; modified a &{1 1}; added c <nil>"},
	} {
		t.Run(test.run, func(t *testing.T) {
			dir := folder(t, test.before)
			baseline := Take(dir, filepath.Join(dir, "state"))
			shell(t, dir, test.run)
			if got := describe(t, baseline); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestFollowsIntoTheClientsWorktree(t *testing.T) {
	dir := folder(t, repository)
	baseline := Take(dir)
	shell(t, dir, "git worktree add -q .claude/worktrees/w")
	entered := filepath.Join(dir, ".claude/worktrees/w")
	if got := describe(t, baseline.Follow(entered)); got != "w" {
		t.Errorf("before any work: %q", got)
	}
	shell(t, entered, "echo 3 >>clean; git commit -qam more")
	if got := describe(t, baseline.Follow(entered)); got != "w; more; modified clean &{1 0}" {
		t.Errorf("after a commit: %q", got)
	}
}

func TestLeavesGitAlone(t *testing.T) {
	const listing = "find .git -type f -exec cksum {} +"
	dir := folder(t, repository+"; touch clean")
	before := shell(t, dir, listing)
	describe(t, Take(dir))
	if after := shell(t, dir, listing); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}
