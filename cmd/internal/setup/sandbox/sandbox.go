// Package sandbox writes the settings of Claude Code's own sandbox, and tells whether it can start.
package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/rules"
)

// Settings returns those that confine writes to the working directory and to what the policy takes
// for scratch space. A file that others share gets no folder that only this machine has.
func Settings(policy *rules.Policy, isShared bool) handlers.Sandbox {
	s := handlers.Sandbox{Enabled: new(true), MustStart: new(true), MayLeave: new(false)}
	s.Approves = new(false)                 // or the client would run every confined command unasked
	s.Network.AllowLocalBinding = new(true) // tests listen on loopback, which macOS would refuse
	s.Filesystem.AllowWrite = policy.ScratchFolders(isShared)
	return s
}

// MakeCaches makes those of the toolchains on PATH, and those that a variable has moved, as their
// first use would. On Linux the sandbox opens only the folders that exist.
func MakeCaches(s handlers.Sandbox) {
	if s.Enabled == nil || !*s.Enabled {
		return
	}
	users := map[string]string{
		"~/.npm": "npm", "~/go/pkg": "go", "~/.cargo/registry": "cargo", "~/.cargo/git": "cargo",
		"~/.m2/repository": "mvn", "~/.gradle/caches": "gradle", "~/.bun/install/cache": "bun",
		"~/.local/share/pnpm/store": "pnpm", "~/.nuget/packages": "dotnet", "~/.cache": "sh",
	}
	home, _ := os.UserHomeDir()
	for _, folder := range s.Filesystem.AllowWrite {
		namesIt := func(entry string) bool {
			_, value, _ := strings.Cut(entry, "=")
			return slices.Contains([]string{value, value + "/pkg", value + "/registry"}, folder)
		}
		if _, err := exec.LookPath(users[folder]); err == nil && home != "" {
			_ = os.MkdirAll(filepath.Join(home, folder[1:]), 0o755)
		} else if slices.ContainsFunc(os.Environ(), namesIt) {
			_ = os.MkdirAll(folder, 0o755)
		}
	}
}

// ErrUnavailable is what the client finds out for itself, and refuses to start over.
var ErrUnavailable = errors.New("the sandbox is unavailable")

// Check says why the sandbox cannot start here.
func Check() error {
	switch runtime.GOOS {
	case "darwin":
		return try("/usr/bin/sandbox-exec", "-p", "(version 1)(allow default)", "/usr/bin/true")
	case "linux":
		for _, program := range []string{"bwrap", "socat"} {
			if _, err := exec.LookPath(program); err != nil {
				return fmt.Errorf("%w: %s is not on PATH", ErrUnavailable, program)
			}
		}
		const isolation = "--ro-bind / / --dev /dev --unshare-net --unshare-pid --proc /proc"
		return try("bwrap", append(strings.Fields(isolation), "/bin/sh", "-c", ":")...)
	}
	return fmt.Errorf("%w on %s", ErrUnavailable, runtime.GOOS)
}

func try(program string, args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	said, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("the sandbox cannot start: %s: %w: %s", program, err, bytes.TrimSpace(said))
	}
	return nil
}
