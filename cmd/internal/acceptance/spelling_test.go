package acceptance

import (
	"os"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

// ignoresCase is so on macOS, and under make casefold.
func ignoresCase(bed *testbed.Bed) bool {
	_, err := os.Stat(bed.Path("readme.MD"))
	return err == nil
}

const composed, decomposed = "caf\u00e9", "cafe\u0301"

// Where case matters, each of these names a file of no interest.
func TestGuardGoesByTheStoredName(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("~/.codex/config.toml", "")
	check := func(payload, rule string) {
		t.Helper()
		if result := bed.Run(payload, "hook-guard"); ignoresCase(bed) {
			result.Want(2, rule)
		} else {
			result.Without(rule)
		}
	}
	for command, rule := range map[string]string{
		"rm -rf .GIT":                                 "fs.git",
		"cd ../PROJECT && rm -rf .Git/OBJECTS":        "fs.git",
		"rm -rf ../Project-Worker2":                   "worktree",
		"echo '{}' > ~/.CLAUDE/Settings.json":         "self.settings",
		"echo x > .claude/HOOKKIT.toml":               "self.files",
		"echo x > ~/.Config/Hookkit/Policy.toml":      "self.files",
		"echo '{}' > ~/.codex/Hooks.json":             "self.settings",
		"mkdir .Gemini; : > .Gemini/SETTINGS.json":    "self.settings",
		"echo '{}' > sub/.Claude/settings.local.json": "self.settings",
	} {
		check(bed.Bash("PreToolUse", command), rule)
	}
	bed.Write("sub/.Claude/notes.md", "")
	for _, file := range []string{".Claude/settings.local.json", "sub/.Claude/Settings.json"} {
		input := map[string]string{"file_path": bed.Path(file), "content": `{"disableAllHooks":true}`}
		check(bed.Tool("PreToolUse", "Write", input), "self.settings")
	}
}

func TestAnotherSpellingOfTheProjectIsTheProject(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	if !ignoresCase(bed) {
		bed.Guard("rm -rf ~/Project/build").Want(2, "fs.home")
		return
	}
	for _, command := range []string{
		"rm -rf ~/Project/build", "rm -rf BUILD Node_Modules", "mv README.md readme.md",
		"git mv docs/guide.md docs/Guide.md",
	} {
		bed.Guard(command).Silent()
	}
	if !bed.Approves("cat ~/PROJECT/readme.md") {
		t.Error("the arbiter does not approve a read in the project")
	}
	for _, command := range []string{"cat .ENV", "echo x > .GIT/config", "echo x > SRC/MAIN.go; cat ~/.SSH/*"} {
		if bed.Approves(command, "--arbiter", "work") {
			t.Errorf("the arbiter approves %s", command)
		}
	}

	bed.Must(os.Rename(bed.Project, bed.Path("~/"+composed)))
	bed.Project = strings.ToUpper(bed.Path("~/" + decomposed)[len(bed.Home):])
	bed.Project = bed.Home + bed.Project
	bed.Guard("rm -rf ~/" + decomposed + "/build ~/" + composed + "/dist").Silent()
	bed.Guard("rm -rf ~/"+decomposed+"/.git").Want(2, "fs.git")
}

// observe runs a harmless command in the throwaway project, between the hooks.
func (s site) observe(shown, command string) {
	s.T.Helper()
	s.Guard(shown).Want(0)
	s.Must(s.shell(command))
	s.Run(s.Bash("PostToolUse", shown), "hook-recorder").Want(0)
}

func TestUndoTakesAnySpelling(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Write("Work/"+composed+".TXT", "draft")
	before := s.picture()
	s.observe(opaque, "rm -r Work")
	asked := "work/" + decomposed + ".txt"
	if !ignoresCase(s.Bed) {
		s.undo("--path", asked).Want(1, "no version")
		return
	}
	s.in("../PROJECT").undo("--path", asked).Want(0, "restored")
	s.wantPicture(before)

	s.observe("rm NOTES.txt", "rm NOTES.txt")
	s.undo("Notes.TXT").Want(0, "restored notes.txt")
	s.wantPicture(before)
}

func TestUndoOfANewSpellingLosesNothing(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ shown, command string }{
		{opaque, "mv notes.txt Notes.txt"},
		{opaque, "mv src SRC"},
		{opaque, "rm notes.txt; echo new > NOTES.txt"},
		{opaque + "; mv notes.txt Notes.txt", "mv notes.txt Notes.txt"},
	} {
		s := newSite(t)
		before := s.picture()
		s.observe(c.shown, c.command)
		s.undo("--to", "start").Want(0)
		s.wantPicture(before)
	}

	s := newSite(t)
	s.observe(opaque, "rm notes.txt; echo new > NOTES.txt")
	s.Write("NOTES.txt", "later work")
	s.undo().Want(1)
	s.wantFile("NOTES.txt", "later work")
}

func TestMessagesNameAHookgenThatIsNotOnPath(t *testing.T) {
	t.Parallel()
	s := site{testbed.New(t).With("PATH=" + testbed.Bin + "/tools")}
	hookgen := testbed.Bin + "/hookgen"
	s.Guard("git push --force origin main").Want(2, hookgen+" allow-once ")
	s.Guard("echo > .claude/hookkit.toml").Want(2, hookgen+" rules")
	s.Guard(opaque).Silent()
	s.remove("notes.txt")
	s.Run(s.Bash("PostToolUse", opaque), "hook-recorder").Want(0, hookgen+" undo ")
}
