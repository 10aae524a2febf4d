package state

import (
	"os"
	"time"
)

// PruneIsDue reports true about once a day.
func (d Dir) PruneIsDue() bool {
	stamp := d.Path("pruned")
	info, err := os.Stat(stamp)
	isOld := err == nil && time.Since(info.ModTime()) >= 24*time.Hour && info.Mode().IsRegular()
	if err == nil && !isOld {
		return false
	}
	// The first stamp only starts the clock.
	return os.WriteFile(stamp, []byte("\n"), 0o600) == nil && isOld
}

// Prune removes the files that nothing has written for too long.
func (d Dir) Prune() {
	const week = 7 * 24 * time.Hour
	for folder, kept := range map[string]time.Duration{
		"runs": Retention, "outcomes": Retention, "baselines": Retention, "launch": Retention,
		"offered": week, "allowed": week, "grants": week, "deliveries": time.Hour,
		"told": Retention, "recipes": Retention, "pauses": Retention, "requests": Retention,
		"past": Retention, "results": Retention,
	} {
		entries, _ := os.ReadDir(d.Path(folder))
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > kept {
				_ = os.RemoveAll(d.Path(folder, entry.Name()))
			}
		}
	}
}
