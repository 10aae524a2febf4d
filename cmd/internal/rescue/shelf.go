package rescue

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/versioned"
)

const (
	maxAge        = 7 * 24 * time.Hour
	maxTotalBytes = 1 << 30
)

// expire removes the rescues that are too old, then the oldest past the total size, and what a crash left half built.
func expire(dir state.Dir, keep string) {
	entries, _ := os.ReadDir(dir.Path(folder))
	var total int64
	for _, entry := range slices.Backward(entries) {
		name, unfinished := strings.CutPrefix(entry.Name(), ".")
		id, size, _ := strings.Cut(name, ".")
		made, err := time.Parse(idTime, id[:min(len(id), len(idTime))])
		bytes, _ := strconv.ParseInt(size, 10, 64)
		total += bytes
		expired := time.Since(made) > maxAge || total > maxTotalBytes
		if unfinished {
			expired = time.Since(made) > time.Hour
		}
		if err == nil && expired && id != keep {
			// Renaming first keeps a half-removed rescue from being listed.
			hidden := dir.Path(folder, "."+name)
			_ = os.Rename(dir.Path(folder, entry.Name()), hidden)
			_ = os.RemoveAll(hidden)
		}
	}
}

// List returns the rescues, oldest first. One that cannot be read is left out, and is in the error.
func List(dir state.Dir) ([]Rescue, error) {
	expire(dir, "")
	entries, err := os.ReadDir(dir.Path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var rescues []Rescue
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if r, readErr := versioned.Read[Rescue](dir.Path(folder, entry.Name(), manifestName), version); readErr != nil {
			err = errors.Join(err, readErr)
		} else {
			rescues = append(rescues, r)
		}
	}
	slices.SortFunc(rescues, func(a, b Rescue) int { return a.Time.Compare(b.Time) })
	return rescues, err
}
