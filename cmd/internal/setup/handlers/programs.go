// Package handlers finds Hookkit's programs, and their entries in Claude Code's settings.
package handlers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// The hook programs.
const (
	Guard    = "hook-guard"
	Arbiter  = "hook-arbiter"
	Recorder = "hook-recorder"
)

// Programs lists the hook programs.
var Programs = []string{Guard, Arbiter, Recorder}

// Locate returns the absolute path of a hook program: beside hookgen, or else on PATH.
func Locate(program string) (string, error) {
	self, _ := os.Executable()
	for _, candidate := range []string{filepath.Join(filepath.Dir(self), program), program} {
		if found, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(found)
		}
	}
	return "", fmt.Errorf("%s is neither beside hookgen, in %s, nor on PATH; install all four programs together", program, filepath.Dir(self))
}
