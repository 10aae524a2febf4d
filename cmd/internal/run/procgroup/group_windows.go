// Package procgroup ends a command together with what it has started.
package procgroup

import "os/exec"

// EndWithChildren leaves the default, which ends the program alone.
func EndWithChildren(*exec.Cmd) {}
