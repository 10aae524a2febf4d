//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/cmd/internal/testbed"
)

// A pane is a terminal on a tmux server of the test's own.
type pane struct {
	*scene
	socket string
}

// open starts a command in a terminal, on a home where the client has nothing left to ask.
func (s *scene) open(argv ...string) *pane {
	s.T.Helper()
	s.Write("~/.claude.json", `{"hasCompletedOnboarding": true,
		"projects": {`+testbed.JSON(s.Project)+`: {"hasTrustDialogAccepted": true}},
		"customApiKeyResponses": {"approved": [`+testbed.JSON(apiKey[len(apiKey)-20:])+`]}}`)
	// A socket's path must be short.
	dir, err := os.MkdirTemp("", "tmux")
	s.Must(err)
	p := &pane{s, filepath.Join(dir, "socket")}
	p.tmux("new-session", "-d", "-x", "160", "-y", "50",
		terminal.Quote(argv...)+"; echo $? > "+terminal.Quote(s.Path("~/exit-code"))+"; exec cat").Want(0)
	s.T.Cleanup(func() {
		p.tmux("kill-server")
		s.awaitQuiet()
		_ = os.RemoveAll(dir)
	})
	return p
}

// awaitQuiet waits until the client has ended, so that it no longer writes to the folder that is about to be removed.
func (s *scene) awaitQuiet() {
	for range 100 {
		if sessions, _ := filepath.Glob(s.Path("~/.claude/sessions/*.json")); len(sessions) == 0 {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	for try := 0; try < 20 && (try < 3 || os.RemoveAll(s.Home) != nil); try++ {
		time.Sleep(150 * time.Millisecond)
	}
}

func (p *pane) tmux(args ...string) testbed.Result {
	return p.Run("", "tmux", append([]string{"-S", p.socket, "-f", "/dev/null"}, args...)...)
}

func (p *pane) screen() string { return p.tmux("capture-pane", "-p").Stdout }

func (p *pane) await(what string, happened func() bool) {
	p.T.Helper()
	if !eventually(happened) {
		p.T.Fatalf("waited in vain for %s:\n%s", what, p.screen())
	}
}

func (p *pane) awaitText(text string) {
	p.T.Helper()
	p.await(text, func() bool { return strings.Contains(p.screen(), text) })
}

func eventually(happened func() bool) bool {
	for deadline := time.Now().Add(90 * time.Second); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if happened() {
			return true
		}
	}
	return false
}

// enter types a line. The client takes an Enter that comes with the text for part of a paste.
func (p *pane) enter(line string) {
	p.T.Helper()
	p.tmux("send-keys", "-l", line)
	p.awaitText(line)
	time.Sleep(300 * time.Millisecond)
	p.tmux("send-keys", "Enter")
}
