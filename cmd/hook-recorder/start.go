package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/setup/locate"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/host/proc"
)

//go:embed placeholders.sh
var ignorePlaceholders string

// prepareShell helps the commands of a session that starts: git under the sandbox, and hookgen for
// a person who has only the plugin.
func (r *recorder) prepareShell(event *hookkit.Event) (reply hookkit.Reply) {
	project := r.ProjectDir(event)
	confines := func(file hookenv.Settings) bool {
		return gjson.GetBytes(file.Data, "sandbox.enabled").Bool()
	}
	loaded := hookenv.ClientSettings(proc.Args(r.Process().PID), project)
	if runtime.GOOS == "linux" && slices.ContainsFunc(loaded, confines) {
		beforeEachCommand(fmt.Sprintf("hookkit_project=%s hookkit_session=%s\n%s",
			terminal.Quote(project), terminal.Quote(event.SessionID), ignorePlaceholders))
	}
	hookgen := locate.HookgenOffPath()
	if !r.Plugin || hookgen == "" {
		return reply
	}
	beforeEachCommand(`export PATH="$PATH":` + terminal.Quote(filepath.Dir(hookgen)))
	if event.Source != "startup" {
		return reply
	}
	const notice = "Hookkit is on, but hookgen is not on your PATH. To get files back, run "
	return reply.WithWarning(notice + locate.Hookgen("undo"))
}

// beforeEachCommand has Claude Code run shell source.
func beforeEachCommand(source string) {
	file, err := os.OpenFile(os.Getenv("CLAUDE_ENV_FILE"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, _ = file.WriteString("\n" + source + "\n")
		_ = file.Close()
	}
}
