package snapshot

import (
	"maps"
	"path/filepath"
	"slices"

	"example.com/hookkit/cmd/internal/rescue/disk"
)

// A Snapshot tells how some files and folders stood, each with all that lies below it.
type Snapshot struct {
	// Tops maps absolute paths to their entries. Where one lies below another, it is the one that holds.
	Tops map[string]Entry
	// GitDirs are the repositories in it, the worktree's own first.
	GitDirs []string
}

// Paths returns the paths of the tops, sorted.
func (s Snapshot) Paths() []string { return slices.Sorted(maps.Keys(s.Tops)) }

// top returns the deepest top that holds a path.
func (s Snapshot) top(path string) (Entry, bool) {
	for {
		if e, found := s.Tops[path]; found {
			return e, true
		}
		parent := filepath.Dir(path)
		if parent == path {
			return Entry{}, false
		}
		path = parent
	}
}

// Overlay makes another snapshot hold wherever it tells anything.
func (s *Snapshot) Overlay(other Snapshot) {
	if s.Tops == nil {
		s.Tops = map[string]Entry{}
	}
	for path, e := range other.Tops {
		if !e.IsFile() {
			maps.DeleteFunc(s.Tops, func(below string, _ Entry) bool { return disk.Holds(path, below) })
		}
	}
	maps.Copy(s.Tops, other.Tops)
	for _, gitDir := range other.GitDirs {
		if !slices.Contains(s.GitDirs, gitDir) {
			s.GitDirs = append(slices.Clip(s.GitDirs), gitDir)
		}
	}
}

// Around returns a copy that tells what this one does about the tops of another, and maybe more.
func (s Snapshot) Around(other Snapshot) Snapshot {
	around := Snapshot{Tops: map[string]Entry{}, GitDirs: s.GitDirs}
	for path, e := range other.Tops {
		if top, found := s.top(path); found {
			around.Tops[top.Name] = top
		}
		if e.IsFile() {
			continue
		}
		for below, top := range s.Tops {
			if disk.Holds(path, below) {
				around.Tops[below] = top
			}
		}
	}
	return around
}
