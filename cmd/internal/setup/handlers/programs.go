// Package handlers names Hookkit's programs, and reads and writes their entries in Claude Code's
// settings.
package handlers

import (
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

// WithHookgen lists all four programs.
func WithHookgen() []string { return append([]string{"hookgen"}, Programs...) }

// Unguarded tells a teammate that a project's guard is missing.
const Unguarded = "This project uses Hookkit, but hook-guard is not on your PATH, " +
	"so commands are not guarded."

const unguardedReply = `{"systemMessage": "` + Unguarded + `"}`

// IfOnPath returns sh that runs start only where the program is on PATH. Where the guard is
// missing, it warns.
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
