// Package locate says where Hookkit's programs are, for a settings file or a message to name them.
//
// Programs that npm has unpacked do not last, since it empties its cache at will. Their place is
// then ~/.local/bin, to which [Keep] copies them.
package locate

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/cmd/internal/terminal"
)

func ownFolder() string {
	self, _ := os.Executable()
	return filepath.Dir(self)
}

func isFromNPM() bool {
	return slices.Contains(strings.Split(filepath.ToSlash(ownFolder()), "/"), "node_modules")
}

// Present returns where a program is now: beside this one, or else on PATH.
func Present(program string) (string, error) {
	program = shell.Local().Executable(program) // the exec form cannot start a .cmd of that name
	for _, candidate := range []string{filepath.Join(ownFolder(), program), program} {
		if found, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(found)
		}
	}
	const missing = "%s is neither beside hookgen, in %s, nor on PATH; " +
		"install all four programs together"
	return "", fmt.Errorf(missing, program, ownFolder())
}

// Lasting returns where a program stays.
func Lasting(program string) (string, error) {
	if !isFromNPM() {
		return Present(program)
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "bin", shell.Local().Executable(program)), err
}

// Keep puts programs where they stay. It returns the folder if it had to change anything there.
func Keep(programs ...string) (folder string, err error) {
	if !isFromNPM() {
		return "", nil
	}
	for _, program := range programs {
		data, err := os.ReadFile(filepath.Join(ownFolder(), shell.Local().Executable(program)))
		if err != nil {
			return "", err
		}
		path, err := Lasting(program)
		if kept, _ := os.ReadFile(path); err == nil && !bytes.Equal(kept, data) {
			folder, err = filepath.Dir(path), replace(path, data)
		}
		if err != nil {
			return "", fmt.Errorf("copying %s out of npm's cache: %w", program, err)
		}
	}
	return folder, nil
}

// replace renames a program into place, since a guard that is missing for an instant blocks a call.
func replace(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	fresh := fmt.Sprintf("%s.%d.new", path, os.Getpid())
	defer func() { _ = os.Remove(fresh) }()
	if err := os.WriteFile(fresh, data, 0o755); err != nil {
		return err
	}
	if os.Rename(fresh, path) == nil {
		return nil
	}
	// Windows lets a running program be renamed, but not replaced.
	if shell.Local().IsWindows() {
		_ = os.Rename(path, path+".old")
	}
	return os.Rename(fresh, path)
}

// HookgenOffPath returns the path of hookgen, if its name alone does not start it.
func HookgenOffPath() string {
	if _, err := exec.LookPath("hookgen"); err == nil {
		return ""
	}
	path, _ := Lasting("hookgen")
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

// Hookgen returns a command line for hookgen that works as a person or an agent pastes it.
func Hookgen(args ...string) string {
	words := append([]string{HookgenOffPath()}, args...)
	if words[0] == "" {
		words[0] = "hookgen"
	}
	// Every shell on Windows takes slashes, and those need no quotes.
	words[0] = filepath.ToSlash(words[0])
	line := terminal.Quote(words...)
	if isPowerShell := shell.Local().Sh() == ""; isPowerShell && line[0] == '\'' {
		return "& " + strings.ReplaceAll(line, `'\''`, "''")
	}
	return line
}
