package acceptance

import (
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

const madeUpSecret = "zq81Kd7mPx4Vb2Nw9Ls5"

func afterPrinting(b *testbed.Bed, stdout string) testbed.Result {
	response := `"tool_response":` + testbed.JSON(map[string]string{"stdout": stdout, "stderr": ""})
	payload := b.Event("PostToolUse", `"tool_name":"Bash"`, `"tool_input":{"command":"./app"}`, response)
	return b.Run(payload, "hook-recorder")
}

func TestRecorderMasksKnownValues(t *testing.T) {
	b := testbed.New(t)
	b.Write("apps/web/.env", "MAILER="+madeUpSecret+"\n")
	afterPrinting(b, "token = next_token()").Silent()
	afterPrinting(b, "using "+madeUpSecret).
		Want(0, `"updatedToolOutput":{"stderr":"","stdout":"using [MAILER is set but hidden by Hookkit]"}`)
}

func TestProjectNeedsTrustToTurnMasksOff(t *testing.T) {
	b := testbed.New(t)
	b.Write(".claude/hookkit.toml", "[guard.rules]\n\"secrets.mask\" = \"off\"\n")
	afterPrinting(b, "API_KEY="+madeUpSecret).Want(0, "hidden by Hookkit")
	b.Hookgen("trust", "--yes").Want(0)
	afterPrinting(b, "API_KEY="+madeUpSecret).Silent()
}

func TestSavedContentIsASecretToTheAgent(t *testing.T) {
	b := testbed.New(t)
	for _, command := range []string{
		"grep -r KEY " + b.State(""), "cat " + b.State("undo/blobs/ab"),
		"find " + b.State("") + " -type f | xargs grep KEY", "find " + b.State("undo") + " -exec cat {} +",
	} {
		b.Guard(command).Want(2, "secrets.print")
	}
	b.Guard("ls " + b.State("undo")).Silent()
}

func TestRemoteWithATokenIsNotApproved(t *testing.T) {
	b := testbed.New(t)
	if !b.Approves("git remote -v") {
		t.Error("plain remotes need a person")
	}
	b.Git("remote", "add", "backup", "https://ann:"+madeUpSecret+"@example.invalid/r.git")
	for _, command := range []string{"git remote -v", "git remote get-url backup", "git config --list"} {
		if b.Approves(command) {
			t.Errorf("%s is approved", command)
		}
	}
}
