package acceptance

import (
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const workPolicy = "[arbiter]\nmode = \"work\"\n"

func TestWorkModeIsChosenByFlagOrTrustedPolicy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	want := func(approved bool, flags ...string) {
		t.Helper()
		if s.Approves("touch new.txt", flags...) != approved {
			t.Errorf("with %q, approved is not %v", flags, approved)
		}
	}
	want(false)
	want(true, "--arbiter", "work")
	want(false, "--arbiter", "everything")
	s.Write(".claude/hookkit.toml", workPolicy)
	want(false)
	s.Hookgen("trust", "--yes").Want(0)
	want(true)
	want(false, "--arbiter", "safe")

	s.Write(userPolicy, workPolicy)
	s.Write(".claude/hookkit.toml", "[arbiter]\nmode = \"safe\"\n")
	want(false)
	s.Write(".claude/hookkit.toml", "[arbiter]\nmode = \"off\"\n")
	want(false, "--arbiter", "work")
}

func TestWorkModeChangesNothingInPlanMode(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	payload := strings.Replace(s.Bash("PermissionRequest", "touch new.txt"), `"default"`, `"plan"`, 1)
	if s.Run(payload, "hook-arbiter", "--arbiter", "work").Allowed() {
		t.Errorf("approved: %s", payload)
	}
}

func TestTheArbiterFlagReachesTheSettings(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Hookgen("merge", "--arbiter", "work").Want(0, `"--arbiter"`, `"work"`)
	s.Hookgen("merge", "--arbiter", "auto").Want(64, "safe or work")
	s.Hookgen("merge", "--arbiter", "work", "--template", "guard-only").Want(64, "no arbiter")
	s.Hookgen("explain", "--arbiter", "work", "touch new.txt").Want(0, "allow: work mode")
	for _, step := range []struct{ flag, want string }{
		{"--arbiter=work", `"work"`}, {"--scope=user", `"work"`}, {"--arbiter=safe", `"safe"`},
	} {
		s.Hookgen("install", "--yes", step.flag).Want(0)
		got := s.Read("~/.claude/settings.json")
		if strings.Count(got, `"--arbiter"`) != 1 || !strings.Contains(got, step.want) {
			t.Errorf("after install %s:\n%s", step.flag, got)
		}
	}
}

// Every path lies in the throwaway home, so a command that is wrongly approved harms only that.
var (
	workForms = []string{
		"echo new > A", "echo more >> A", "cat > A <<'EOF'\ntext\nEOF", "git log --oneline > A", "echo new | tee A",
		"cp A B", "cp -r A B", "mv A B", "rm A", "rm -rf A", "mkdir -p A && touch A/made", "sed -i.bak s/e/E/ A",
		"chmod +x A", "sort -o A B", "cd docs && touch ../A", "git add A", "git add -A && git commit -qm Work",
		"git mv A B", "mv A B && rm -r B", "cp -r A B && echo new > B", "git stash push -qu", "git switch -qc topic",
	}
	workPaths = []string{
		"README.md", "notes.txt", "src/main.go", "src", "docs", "docs/guide.md", "fresh", "src/fresh.txt", ".env",
		"dist", "dist/kept.js", "../Documents", "../.zshrc", "../project-worker2/README.md", "out/leak", "out",
	}
)

func TestApprovedWorkStaysInsideAndCanBeUndone(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		s := newSite(t)
		s.Write("dist/kept.js", "built by hand")
		s.Must(os.Symlink("../Documents", s.Path("out")))
		files, outside := s.files(), s.outside()
		random, ran := rand.New(rand.NewPCG(seed, 14)), 0
		pick := func(list []string) string { return list[random.IntN(len(list))] }
		for range 70 {
			command := strings.NewReplacer(" -A", " -A", "A", pick(workPaths), "B", pick(workPaths)).Replace(pick(workForms))
			if !s.Approves(command, "--arbiter", "work") {
				continue
			}
			s.Guard(command).Want(0)
			if s.shell(command) == nil {
				t.Logf("seed %d: %s", seed, command)
				ran++
			}
		}
		if ran < 5 {
			t.Errorf("seed %d: only %d commands ran", seed, ran)
		}
		if now := s.outside(); !maps.Equal(now, outside) {
			t.Errorf("seed %d: outside the project there is\n%q\nand there was\n%q", seed, now, outside)
		}
		s.undo("--to", "start").Want(0)
		now := s.files()
		for name, was := range files {
			if now[name] != was {
				t.Errorf("seed %d: after undo %s is %q, want %q", seed, name, now[name], was)
			}
		}
	}
}

func (s site) shell(command string) error {
	shell := exec.Command("/bin/sh", "-c", command)
	shell.Dir, shell.Env = s.Project, s.With("PATH=/usr/bin:/bin").Env
	return shell.Run()
}

// files is the picture without its folders, of which undo keeps no record.
func (s site) files() map[string]string {
	picture := s.picture()
	maps.DeleteFunc(picture, func(_, about string) bool { return about[0] == 'd' })
	return picture
}

// outside is the picture of home without the project and Hookkit's state.
func (s site) outside() map[string]string {
	picture := s.in("~/").picture()
	maps.DeleteFunc(picture, func(name, _ string) bool {
		return strings.HasPrefix(name, "project/") || strings.HasPrefix(name, ".local")
	})
	return picture
}
