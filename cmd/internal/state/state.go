// Package state locates the folder in which Hookkit keeps its state.
package state

import (
	"os"
	"path/filepath"
	"time"
)

// Retention is how long history and finished runs are kept.
const Retention = 30 * 24 * time.Hour

// A Dir is a state folder. It is empty when there is no home to put one in.
type Dir string

// Find returns the folder that a flag names, or the default one.
func Find(flag string) Dir {
	if flag != "" {
		absolute, _ := filepath.Abs(flag)
		return Dir(absolute)
	}
	if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) {
		return Dir(filepath.Join(base, "hookkit"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		return Dir(filepath.Join(home, ".local", "state", "hookkit"))
	}
	return ""
}

// Path returns a path in the folder. With no folder it is one that cannot be opened.
func (d Dir) Path(elements ...string) string {
	if d == "" {
		return filepath.Join(os.DevNull, filepath.Join(elements...))
	}
	return filepath.Join(string(d), filepath.Join(elements...))
}
