package whoami

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.com/hookkit/cmd/internal/run/transcript"
)

type transcriptFile struct {
	path     string
	modified time.Time
}

func (t transcriptFile) sessionID() string {
	return strings.TrimSuffix(filepath.Base(t.path), ".jsonl")
}

// isOf follows the client, which names a project's folder by its path with dashes for all but letters and digits.
func (t transcriptFile) isOf(dir string) bool {
	return filepath.Base(filepath.Dir(t.path)) == strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r < 0x80 && unicode.IsLetter(r) {
			return r
		}
		return '-'
	}, dir)
}

// transcripts returns the sessions' transcripts, the most recently active first.
func transcripts() []transcriptFile {
	var files []transcriptFile
	projects, _ := os.ReadDir(transcript.Root())
	for _, project := range projects {
		dir := filepath.Join(transcript.Root(), project.Name())
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			info, err := entry.Info()
			if err == nil && info.Mode().IsRegular() && filepath.Ext(entry.Name()) == ".jsonl" {
				files = append(files, transcriptFile{filepath.Join(dir, entry.Name()), info.ModTime()})
			}
		}
	}
	slices.SortFunc(files, func(a, b transcriptFile) int { return b.modified.Compare(a.modified) })
	return files
}

func nearestStart(files []transcriptFile, start time.Time) (nearest transcriptFile, found bool) {
	const window = 120 * time.Second
	least := window
	for _, file := range files {
		if start.IsZero() || file.modified.Before(start.Add(-window)) {
			break
		}
		if distance := transcript.Began(file.path).Sub(start).Abs(); distance <= least {
			nearest, least, found = file, distance, true
		}
	}
	return nearest, found
}
