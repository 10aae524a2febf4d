package gitrepo_test

import (
	"slices"
	"testing"

	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/machine/machinetest"
)

const project, worker, nested = machinetest.Project, project + "-worker2", project + "/.claude/worktrees/w3"

func TestWorktreesAreReadWithoutGit(t *testing.T) {
	for _, c := range []struct {
		dir, root, branch string
		others            []string
	}{
		{project + "/src/missing", project, "main", []string{worker, nested}},
		{worker, worker, "project-worker2", []string{project, nested}},
		{nested + "/src", nested, "w3", []string{project, worker}},
	} {
		repo := gitrepo.Find(machinetest.New(), c.dir)
		var others []string
		for _, other := range repo.OtherWorktrees() {
			others = append(others, other.Root)
		}
		if repo.Root != c.root || repo.Branch() != c.branch || repo.CommonDir() != project+"/.git" {
			t.Errorf("%s: root %s, branch %s, common folder %s", c.dir, repo.Root, repo.Branch(), repo.CommonDir())
		}
		if !slices.Equal(others, c.others) {
			t.Errorf("%s: the other worktrees are %v", c.dir, others)
		}
	}
	if repo := gitrepo.Find(machinetest.New(), "/home/dev/Documents"); repo != nil {
		t.Errorf("found %s outside any repository", repo.Root)
	}
}

func TestBranchesAreReadWithoutGit(t *testing.T) {
	repo := gitrepo.Find(machinetest.New().
		Write(".git/HEAD", "4b825dc642cb6eb9a060e54bf8d69288fbee4904\n").
		Write(".git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/release/2\n").
		Write(".git/logs/refs/stash", "0 1 Dev\tWIP on main: Start\n1 2 Dev\tOn topic: fix: half done\n"), project)
	got := []string{
		repo.Branch(), repo.DefaultBranch("origin"), repo.DefaultBranch("fork"),
		repo.StashBranch(0), repo.StashBranch(1), repo.StashBranch(2),
	}
	if want := []string{"", "release/2", "", "topic", "main", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChangesAreReadFromGitStatus(t *testing.T) {
	facts := machinetest.New()
	facts.RunGit = func(string, []string) (string, error) {
		return " M a b\x00A  new\x00MM both\x00 D gone\x00UU conflict\x00?? nested/\x00", nil
	}
	got, err := gitrepo.Find(facts, project).Changes(project, true)
	want := []gitrepo.Change{
		{Path: "a b", Unstaged: true},
		{Path: "new", Staged: true},
		{Path: "both", Staged: true, Unstaged: true},
		{Path: "gone"},
		{Path: "conflict", Unmerged: true},
		{Path: "nested", Untracked: true, Folder: true},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAFailingGitIsNotACleanTree(t *testing.T) {
	if _, err := gitrepo.Find(machinetest.New(), project).Changes(project, true); err == nil {
		t.Error("no error")
	}
}
