// Package hosttest finds the programs that tests need. It is not part of the public API.
package hosttest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Program returns the path of a program on PATH. See [Missing] for one that is not there.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Missing skips a test for want of a program. In CI, which must run every test, it fails it.
func Missing(t testing.TB, program string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is missing, and .ci/run should have installed it", program)
	}
	t.Skipf("%s is missing", program)
}

// RecentGit returns the path of a git that has reftable and hooks in its configuration: the one
// on PATH, or else the one that .ci/run installs.
func RecentGit(t testing.TB) string {
	t.Helper()
	const oldestMinor = 54
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	for _, name := range []string{"git", filepath.Join(cache, "hookkit/git/bin/git")} {
		git := exec.Command(name, "version")
		version, _ := git.Output()
		var major, minor int
		_, _ = fmt.Sscanf(string(version), "git version %d.%d", &major, &minor)
		if major > 2 || minor >= oldestMinor {
			return git.Path
		}
	}
	Missing(t, fmt.Sprintf("git 2.%d or later", oldestMinor))
	return ""
}
