package acceptance

import (
	"os"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

// guardPatch hands the guard a patch, as the tool or through the shell.
func guardPatch(bed *testbed.Bed, tool, sections string, flags ...string) testbed.Result {
	text := "*** Begin Patch\n" + sections + "\n*** End Patch\n"
	if tool == "Bash" {
		text = "apply_patch <<'EOF'\n" + text + "EOF"
	}
	return bed.Run(bed.Tool("PreToolUse", tool, map[string]string{"command": text}), "hook-guard", flags...)
}

func TestUndoPatch(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"apply_patch", "Bash"} {
		bed := testbed.New(t)
		bed.Write("old.txt", "moved\n")
		source := bed.Read("src/main.go")
		guardPatch(bed, tool, "*** Delete File: notes.txt\n*** Update File: src/main.go\n@@\n+edited\n"+
			"*** Update File: old.txt\n*** Move to: new.txt\n@@\n-moved\n+changed").Silent()
		bed.Must(os.Remove(bed.Path("notes.txt")))
		bed.Must(os.Remove(bed.Path("old.txt")))
		bed.Write("new.txt", "changed\n")
		bed.Write("src/main.go", source+"edited\n")
		if tool == "apply_patch" {
			bed.Hookgen("undo", "--list").Want(0, "apply_patch new.txt notes.txt old.txt src/main.go")
		}
		bed.Hookgen("undo", "--force").Want(0, "3 restored")
		if bed.Read("notes.txt") != "placeholder\n" || bed.Read("old.txt") != "moved\n" ||
			bed.Read("src/main.go") != source {
			t.Errorf("%s: the files did not come back", tool)
		}
	}
}

func TestUnreadPatchGetsCheckpoint(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"apply_patch", "Bash"} {
		bed := testbed.New(t)
		guardPatch(bed, tool, "*** Add File: a\n+x\n*** Remove File: notes.txt").Silent()
		bed.Must(os.Remove(bed.Path("notes.txt")))
		bed.Hookgen("undo", "--force").Want(0)
		if bed.Read("notes.txt") != "placeholder\n" {
			t.Errorf("%s: the file did not come back", tool)
		}
	}
}

func TestPolicyAppliesToPatches(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("~/.config/hookkit/policy.toml", `roles.writer.write = ["docs/**"]
		[[guard.rule]]
		id = "team.generated"
		tool = "Edit"
		input = { file_path = "*/go.sum" }`)
	for _, tool := range []string{"apply_patch", "Bash"} {
		const docs = "*** Update File: docs/guide.md\n"
		guardPatch(bed, tool, docs+"+x", "--role", "writer").Silent()
		guardPatch(bed, tool, docs+"+x\n*** Add File: src/a.go\n+x", "--role", "writer").Want(2, "role.write-fence")
		guardPatch(bed, tool, docs+"*** Move to: src/guide.md", "--role", "writer").Want(2, "role.write-fence")
		guardPatch(bed, tool, docs+"+x\n*** Update File: go.sum\n+x").Want(2, "team.generated")
	}
}

func TestNoGrantCoversHookFiles(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Hookgen("grant").Want(0)
	add := func(name string) string {
		return "apply_patch '*** Begin Patch\n*** Add File: " + name + "\n+{}\n*** End Patch'"
	}
	wantApprovals(bed, []string{add("a.json"), add(".github/a.json")}, []string{
		add(".gemini/settings.json"), add(".github/hooks/a.json"), add("../.cursor/hooks.json"), "mv docs .codex",
	})
}
