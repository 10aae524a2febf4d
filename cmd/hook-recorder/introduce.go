package main

import (
	"os"
	"os/exec"
	"path/filepath"

	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit"
)

// introduceHookgen helps a person who has only the plugin, and so no hookgen on PATH, to the one beside this program.
func introduceHookgen(event *hookkit.Event) hookkit.Reply {
	self, selfErr := os.Executable()
	if _, err := exec.LookPath("hookgen"); err == nil || selfErr != nil {
		return hookkit.Reply{}
	}
	dir := filepath.Dir(self)
	// The client runs this file before each shell command of the session.
	if file, err := os.OpenFile(os.Getenv("CLAUDE_ENV_FILE"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteString("\nexport PATH=\"$PATH\":" + terminal.Quote(dir) + "\n")
		_ = file.Close()
	}
	if event.Source != "startup" {
		return hookkit.Reply{}
	}
	undo := terminal.Quote(filepath.Join(dir, "hookgen"), "undo")
	return hookkit.Reply{}.WithWarning("Hookkit is on, but hookgen is not on your PATH. To get files back, run " + undo)
}
