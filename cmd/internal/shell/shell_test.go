package shell

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// system has the given files, each of which is on PATH.
func system(os, gitBash string, files ...string) System {
	return System{
		OS:     os,
		Getenv: func(name string) string { return map[string]string{"CLAUDE_CODE_GIT_BASH_PATH": gitBash}[name] },
		LookPath: func(program string) (string, error) {
			for _, file := range files {
				if file == program || strings.HasSuffix(file, `\`+program+".exe") {
					return file, nil
				}
			}
			return "", exec.ErrNotFound
		},
	}
}

func TestArgv(t *testing.T) {
	const (
		git, bash = `C:\Program Files\Git\cmd\git.exe`, `C:\Program Files\Git\bin\bash.exe`
		innerGit  = `C:\Program Files\Git\mingw64\bin\git.exe`
		wsl, own  = `C:\Windows\System32\bash.exe`, `D:\my tools\bash.exe`
		pwsh      = `C:\Program Files\PowerShell\7\pwsh.exe`
	)
	powerShell := func(program string) []string {
		return []string{program, "-NoProfile", "-NonInteractive", "-Command"}
	}
	for name, test := range map[string]struct {
		system System
		want   []string
	}{
		"Linux":               {system("linux", own, own), []string{"/bin/sh", "-c"}},
		"Git Bash":            {system("windows", "", wsl, git, bash, pwsh), []string{bash, "-c"}},
		"inside Git Bash":     {system("windows", "", innerGit, bash), []string{bash, "-c"}},
		"a bash that is set":  {system("windows", own, git, bash, own), []string{own, "-c"}},
		"a bash that is gone": {system("windows", own, git, bash), []string{bash, "-c"}},
		"only WSL's bash":     {system("windows", "", wsl, git, pwsh), powerShell(pwsh)},
		"nothing installed":   {system("windows", ""), powerShell("powershell.exe")},
	} {
		if got := test.system.Argv(`echo "a b"`); !slices.Equal(got, append(test.want, `echo "a b"`)) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
