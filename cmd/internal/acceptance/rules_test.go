package acceptance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/hookkit/host/hosttest"
	"example.com/hookkit/rules"
)

func TestRuleExamples(t *testing.T) {
	long(t)
	bed := testbed.New(t)
	// These rules need a policy, many files or another agent, and have tests of their own.
	const needSetUp = "fs.uncommitted git.protected-branch git.never-push git.worktree-in-use " +
		"role.write-fence role.other-worktree"
	allOn := bed.Write(bed.Root+"/all-on.toml", `guard.rules = { "*" = "block" }`)
	var table strings.Builder
	add := func(command, want, rule string, args ...string) {
		table.WriteString(`{"cmd":` + testbed.JSON(command) + `,"want":"` + want + `","rule":"` + rule + `","args":` +
			testbed.JSON(args) + "}\n")
	}
	for line := range strings.Lines(bed.Hookgen("rules", "--json").Want(0).Stdout) {
		var r rules.Rule
		bed.Must(json.Unmarshal([]byte(line), &r))
		lacksBlock := len(r.Block) == 0 && !strings.Contains(needSetUp, r.ID)
		if r.Reason == "" || r.Advice == "" || r.Instead == "" || len(r.Pass) == 0 || lacksBlock {
			t.Errorf("%s lacks a reason, an alternative or examples", r.ID)
		}
		for _, command := range r.Block {
			if r.Action == rules.Off {
				add(command, "pass", "")
				add(command, "block", r.ID, "--policy", allOn)
			} else {
				add(command, "block", r.ID)
			}
		}
		for _, command := range append(r.Pass, r.Instead) {
			add(command, "pass", "", "--policy", allOn)
		}
	}
	if result := bed.Hookgen("test", bed.Write("~/examples.jsonl", table.String())); result.Code != 0 {
		t.Error(result.Stdout, result.Stderr)
	}
}

func TestRuleReferenceIsCurrent(t *testing.T) {
	t.Parallel()
	committed, _ := os.ReadFile(testbed.Root("docs", "rules.md"))
	if testbed.New(t).Hookgen("rules", "--markdown").Want(0).Stdout != string(committed) {
		t.Error("docs/rules.md is out of date; run make docs")
	}
}

func TestRulesCommand(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Hookgen("rules", "git.force-push").Want(0, "git push --mirror", "--force-with-lease")
	bed.Hookgen("rules", "k8s").Want(0, "k8s.delete-crd").Without("git.")
	bed.Hookgen("rules", "git.forcepush").Want(64, "the nearest is git.force-push")
}

func TestExplainHasNoSideEffects(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Hookgen("explain", `G=git; cd src && sudo $G push -f`).
		Want(0, "git push -f   (in "+bed.Path("src"), "block git.force-push", "no decision")
	bed.Hookgen("explain", "rm notes.txt", "--json").
		Want(0, `"verdict":"pass"`, `"args":["rm","notes.txt"]`, `"rescue":[`)
	if _, err := os.Stat(bed.Path("~/.local")); err == nil || bed.Read("notes.txt") == "" {
		t.Error("explain changed something")
	}
}

func TestDiscardNamesTheFiles(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Guard("git checkout .").Want(2, "Changed: src/main.go")
	bed.Git("add", "src/main.go")
	bed.Guard("git checkout .").Silent()
	bed.Guard("git checkout HEAD -- .").Want(2, "src/main.go")
	bed.Write(".git/index", "not an index")
	bed.Guard("git checkout -- README.md").Want(2, "unknown")
}

func TestEitherRefBackendGetsTheSameVerdicts(t *testing.T) {
	t.Parallel()
	git := hosttest.RecentGit(t)
	for _, backend := range []string{"files", "reftable"} {
		bed := testbed.New(t).With("PATH=" + filepath.Dir(git) + ":" + testbed.Path())
		bed.Project = filepath.Dir(bed.Write("~/refs/a", "one"))
		bed.Run("", "sh", "-ec", `git init -q -b work --ref-format=`+backend+`; git add a; git commit -qm One
			git update-ref refs/remotes/origin/develop HEAD
			git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/develop
			echo mine > a; git stash -q
			git worktree add -q ../theirs; cd ../theirs; echo theirs > a; git stash -q`).Want(0)

		bed.Guard("git push origin --delete develop").Want(2, "git.delete-default-branch")
		bed.Guard("git push origin --delete topic").Silent()
		bed.Guard("git stash pop").Want(2, "It was made on theirs")
		bed.Guard("git stash pop stash@{1}").Silent()
	}
}

func TestAskingGitRunsNoRepositoryCode(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	spy := bed.Write("~/spy", "#!/bin/sh\n: > \"$HOME/ran\"\ncat\n")
	bed.Write(".gitattributes", "* filter=spy\n")
	bed.Git("config", "filter.spy.clean", spy)
	bed.Git("config", "filter.spy.required", "true")
	bed.Git("config", "core.fsmonitor", spy)
	bed.Write("README.md", bed.Read("README.md")) // touched, so git must compare the content
	index := bed.Read(".git/index")

	bed.Guard("git checkout -- README.md").Silent()
	bed.Guard("rm -rf README.md src").Silent()
	if _, err := os.Stat(bed.Path("~/ran")); err == nil || bed.Read(".git/index") != index {
		t.Error("git ran the repository's program, or wrote the index")
	}
}
