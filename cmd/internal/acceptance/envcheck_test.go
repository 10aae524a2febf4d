package acceptance

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

// TestEnvCheck is not parallel, and asserts only on its own listener, since it sees the whole machine's.
func TestEnvCheck(t *testing.T) {
	bed := testbed.New(t)
	tmux := bed.Write("~/Desktop/bin/tmux",
		"#!/bin/sh\ncat ~/Desktop/sessions || { echo 'no server running' >&2; exit 1; }\n")
	bed = bed.With("PATH=" + filepath.Dir(tmux) + ":" + testbed.Path())
	bed.Hookgen("env", "check").Want(20, "no baseline")
	bed.Hookgen("env", "snapshot").Want(0, "0 tmux sessions")
	bed.Write("~/.claude.json", "{}")
	bed.Hookgen("env", "check").Without("home entry", "tmux")

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	bed.Must(err)
	bed.Write("~/Desktop/sessions", "dev\n")
	bed.Must(os.Rename(bed.Path("~/.zshrc"), bed.Path("~/stray")))
	bed.Hookgen("env", "check").Want(20, "listener added: "+listener.Addr().String(), "tmux session added: dev",
		"removed: .zshrc", "added: stray")
	bed.Must(listener.Close())

	newAgent(bed, "other").send("UserPromptSubmit", `"prompt_id":"p2"`, `"cwd":`+testbed.JSON(bed.Path("~/stray")))
	bed.Write(tmux, "#!/bin/sh\necho 'lost server' >&2; exit 1\n")
	bed.Hookgen("env", "check").Want(20, "tmux session: unknown").Without("stray")

	bed.Must(os.Remove(tmux))
	bed = bed.With("TMUX_TMPDIR=" + bed.Root)
	bed.Hookgen("run", "--env-clean", "--", fakeClient(bed, "touch ~/left")).Want(21, "home entry added: left")
	bed.Hookgen("run", "--", fakeClient(bed, "touch ~/left2")).Want(21)
}
