// Package shell says how a system runs a line of shell source, in the way that Claude Code runs a hook in shell form.
package shell

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// A System is an operating system and what is installed on it.
type System struct {
	// OS is a value of runtime.GOOS.
	OS       string
	Getenv   func(name string) string
	LookPath func(program string) (string, error)
}

// Local returns this computer.
func Local() System { return System{runtime.GOOS, os.Getenv, exec.LookPath} }

// IsWindows reports whether the system is Windows itself. WSL is Linux.
func (s System) IsWindows() bool { return s.OS == "windows" }

// Executable returns the name of a program's file.
func (s System) Executable(program string) string {
	if s.IsWindows() {
		return program + ".exe"
	}
	return program
}

// Sh returns the shell that reads sh, or "" on a Windows without Git Bash.
func (s System) Sh() string {
	if !s.IsWindows() {
		return "/bin/sh"
	}
	// The bash on PATH is not asked for: it is often WSL's, which runs on another system.
	candidates := []string{s.Getenv("CLAUDE_CODE_GIT_BASH_PATH")}
	if git, err := s.LookPath("git"); err == nil {
		// Git's folder has a git.exe in cmd, in bin and in mingw64\bin.
		root := parent(parent(git))
		candidates = append(candidates, root+`\bin\bash.exe`, parent(root)+`\bin\bash.exe`)
	}
	for _, candidate := range candidates {
		if found, err := s.LookPath(candidate); err == nil {
			return found
		}
	}
	return ""
}

func parent(name string) string { return name[:max(0, strings.LastIndexAny(name, `\/`))] }

// Argv returns the command that runs source: in sh, or where there is none in PowerShell.
func (s System) Argv(source string) []string {
	if sh := s.Sh(); sh != "" {
		return []string{sh, "-c", source}
	}
	return s.PowerShell(source)
}

// PowerShell returns the command that runs source in PowerShell 7, or else in the one that Windows comes with.
func (s System) PowerShell(source string) []string {
	program, err := s.LookPath("pwsh")
	if err != nil {
		program = s.Executable("powershell")
	}
	return []string{program, "-NoProfile", "-NonInteractive", "-Command", source}
}
