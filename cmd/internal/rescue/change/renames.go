package change

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// Renames returns the present paths of some of a call's files that are gone. As in git, a file was
// renamed if it shares most of its lines with one that is new; here no other may do so too.
func (c *Change) Renames(gone []snapshot.Change) map[string]string {
	const mostCompared = 200
	h, renames := c.History, map[string]string{}
	if len(gone) == 0 {
		return renames
	}
	arrivals, namesakes := c.madeSince(), map[string][]snapshot.Change{}
	for _, file := range arrivals {
		namesakes[filepath.Base(file.Path)] = append(namesakes[filepath.Base(file.Path)], file)
	}
	read := map[string][]string{}
	linesOf := func(file snapshot.Change) []string {
		if _, isRead := read[file.Path]; !isRead {
			text, _ := h.Text(file.Path, file.After)
			read[file.Path] = filledLines(text)
		}
		return read[file.Path]
	}
	claims := map[string]int{}
	for _, file := range gone {
		candidates := arrivals
		if len(candidates) > mostCompared {
			candidates = namesakes[filepath.Base(file.Path)]
		}
		if len(candidates) > mostCompared {
			continue
		}
		alike := slices.DeleteFunc(slices.Clone(candidates), func(other snapshot.Change) bool {
			return !sharesMostLines(linesOf(file), linesOf(other))
		})
		if len(alike) == 1 {
			renames[file.Path] = alike[0].Path
			claims[alike[0].Path]++
		}
	}
	maps.DeleteFunc(renames, func(_, path string) bool { return claims[path] > 1 })
	return renames
}

// madeSince returns the files that the worktree has now, and lacked at the checkpoint nearest to
// the call's end.
func (c *Change) madeSince() []snapshot.Change {
	h := c.History
	var nearest Point
	for _, point := range h.Timeline() {
		isInReach := point.Line() <= c.Ended || nearest.Call == nil
		if point.Call.Whole && !point.Call.IsExpired() && isInReach {
			nearest = point
		}
	}
	if nearest.Call == nil {
		return nil
	}
	files := h.Differences(h.Snapshot(nearest.Moment()), h.Present().Snapshot)
	return slices.DeleteFunc(files, func(file snapshot.Change) bool {
		return file.Before.Kind != snapshot.Absent || !file.After.HasContent()
	})
}

func filledLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func sharesMostLines(one, other []string) bool {
	return 2*(len(one)-len(Without(one, other))) > max(len(one), len(other))
}
