package session

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
)

// RunVariable holds the private folder of the hookgen run that a process belongs to.
//
// Hooks that are installed fire beside a run's own. So the run's recorder
// claims its client there, and the installed hooks stand aside for that client.
// A nested client inherits the variable but has no claim, and keeps them.
const RunVariable = "HOOKKIT_RUN"

func claimPath() string { return filepath.Join(os.Getenv(RunVariable), "client") }

// claimant falls back on the parent, which is the client for a hook in exec form.
func claimant() string { return strconv.Itoa(cmp.Or(ClientPID(), os.Getppid())) }

// Claim marks this hook's client as one that a run's hooks cover.
func Claim() {
	if os.Getenv(RunVariable) != "" {
		_ = os.Remove(claimPath())
		_ = os.Symlink(claimant(), claimPath())
	}
}

// Claimed reports whether a run's hooks cover this hook's client. With
// starting, so does a run whose first hook has yet to claim anything.
func Claimed(starting bool) bool {
	if os.Getenv(RunVariable) == "" {
		return false
	}
	claim, err := os.Readlink(claimPath())
	if err != nil {
		return starting
	}
	return claim == claimant()
}
