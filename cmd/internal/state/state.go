// Package state locates the folder in which Hookkit keeps its state.
package state

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/setup/locate"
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

// The folders of the log: each instance's latest segment, the earlier ones, and those of them that
// hookgen has indexed.
const (
	Heads   = "runs"
	Sealed  = "runs/sealed"
	Indexed = "runs/indexed"
)

// Expire removes what has been kept for long enough. It does so about once an hour.
func (d Dir) Expire() {
	const week, logBytes = 7 * 24 * time.Hour, 32 << 20
	stamp := d.Path("pruned")
	last, err := os.Stat(stamp)
	isDue := err == nil && time.Since(last.ModTime()).Abs() >= time.Hour && last.Mode().IsRegular()
	if err == nil && !isDue {
		return
	}
	// The first stamp only starts the clock.
	if os.WriteFile(stamp, []byte("\n"), 0o600) != nil || !isDue {
		return
	}
	for folder, kept := range map[string]time.Duration{
		Heads: Retention, Sealed: Retention, Indexed: Retention, "outcomes": Retention,
		"baselines": Retention, "launch": Retention, "told": Retention, "recipes": Retention,
		"pauses": Retention, "requests": Retention,
		"offered": week, "allowed": week, "grants": week, "deliveries": time.Hour, "secret-files": time.Hour,
	} {
		entries, _ := os.ReadDir(d.Path(folder))
		var newer int64 // a segment's name begins with its time
		for _, entry := range slices.Backward(entries) {
			info, err := entry.Info()
			if err != nil {
				continue
			}
			newer += info.Size()
			isTooMuch := newer > logBytes && (folder == Sealed || folder == Indexed)
			if isTooMuch || time.Since(info.ModTime()) > kept {
				_ = os.RemoveAll(d.Path(folder, entry.Name()))
			}
		}
	}
}

// Hookgen returns a command line for a message, which acts on this folder.
func (d Dir) Hookgen(args ...string) string {
	if d != Find("") {
		args = append(args, "--state-dir", string(d))
	}
	return locate.Hookgen(args...)
}
