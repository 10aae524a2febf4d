package rescue

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/hookkit/cmd/internal/state/appendlog"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/cmd/internal/state/versioned"
)

// Records returns a worktree's records, oldest first.
func (s Shelf) Records(worktree string) ([]Record, error) { return readLog(s.logPath(worktree)) }

// All returns the records of every worktree, each one's in order. A log that cannot be read is in the error.
func (s Shelf) All() (all []Record, err error) {
	logs, _ := os.ReadDir(s.path("logs"))
	for _, log := range logs {
		if filepath.Ext(log.Name()) == ".jsonl" {
			records, readErr := readLog(s.path("logs", log.Name()))
			all, err = append(all, records...), errors.Join(err, readErr)
		}
	}
	return all, err
}

func readLog(path string) (records []Record, err error) {
	lines, err := appendlog.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, line := range lines {
		var r Record
		isWhole := jsonline.Decode(line, &r)
		if err := versioned.Check(path, r.Version, Version); err != nil {
			return nil, err
		}
		if isWhole {
			records = append(records, r)
		}
	}
	return records, err
}
