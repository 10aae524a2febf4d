// Package handlers finds Hookkit's programs, and their entries in Claude Code's settings.
package handlers

import (
	"fmt"
	"os"
	"path/filepath"

	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/cmd/internal/terminal"
)

// The hook programs.
const (
	Guard    = "hook-guard"
	Arbiter  = "hook-arbiter"
	Recorder = "hook-recorder"
)

// Programs lists the hook programs.
var Programs = []string{Guard, Arbiter, Recorder}

// Unguarded tells a teammate that a project's guard is missing.
const Unguarded = "This project uses Hookkit, but hook-guard is not on your PATH, so commands are not guarded."

const unguardedReply = `{"systemMessage": "` + Unguarded + `"}`

// IfOnPath returns sh that runs start only where the program is on PATH. Where the guard is missing, it warns.
func IfOnPath(program, start string) string {
	otherwise := "exit 0"
	if program == Guard {
		otherwise = "{ echo " + terminal.Quote(unguardedReply) + "; exit 0; }"
	}
	return "command -v " + program + " >/dev/null || " + otherwise + "; exec " + start
}

// IfOnPathInPowerShell is [IfOnPath] for PowerShell.
func IfOnPathInPowerShell(program, start string) string {
	otherwise := "exit 0"
	if program == Guard {
		otherwise = "'" + unguardedReply + "'; exit 0"
	}
	return "if (!(Get-Command " + program + " -ErrorAction Ignore)) { " + otherwise + " }; " + start
}

// Locate returns the absolute path of a hook program: beside hookgen, or else on PATH.
func Locate(system shell.System, program string) (string, error) {
	program = system.Executable(program) // the exec form cannot start a .cmd of that name
	self, _ := os.Executable()
	for _, candidate := range []string{filepath.Join(filepath.Dir(self), program), program} {
		if found, err := system.LookPath(candidate); err == nil {
			return filepath.Abs(found)
		}
	}
	return "", fmt.Errorf("%s is neither beside hookgen, in %s, nor on PATH; install all four programs together",
		program, filepath.Dir(self))
}
