package compose

import "os/exec"

// endWithChildren leaves the default, which ends the program alone.
func endWithChildren(*exec.Cmd) {}
