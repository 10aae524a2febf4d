package concern

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// An Edit marks the lines of one file that a run changed, so that two runs can be compared after
// their snapshots have expired, and although they began at different commits.
type Edit struct {
	Path string `json:"path"`
	// Base marks the version that it found. Whole means that it counts as changing all of that.
	Base  int  `json:"base"`
	Whole bool `json:"whole,omitempty"`
	// Old marks the lines that it replaced and the gaps that it filled, and New the lines it wrote.
	Old []int `json:"old,omitempty"`
	New []int `json:"new,omitempty"`
}

// Edits returns those of the files that a run has changed.
func Edits(h *change.History, changed []snapshot.Change) (edits []Edit) {
	const mostFiles, mostCompared, mostMarks = 1000, 200, 400
	for i, file := range changed[:min(len(changed), mostFiles)] {
		if file.Before.Size == 0 && file.After.Size == 0 {
			continue // an empty file, such as __init__.py, has no line to share
		}
		edit := Edit{Path: h.Relative(file.Path), Base: mark(file.Before.ID.String()), Whole: true}
		if i < mostCompared && file.Before.IsFile() && file.After.IsFile() {
			before, wasText := h.Text(file.Path, file.Before)
			if after, isText := h.Text(file.Path, file.After); wasText && isText {
				edit.Old, edit.New = changedLines(before, after)
				edit.Whole = len(edit.Old) > mostMarks
			}
		}
		edit.Old, edit.New = edit.Old[:min(len(edit.Old), mostMarks)], edit.New[:min(len(edit.New), mostMarks)]
		edits = append(edits, edit)
	}
	return edits
}

func mark(text string) int { return int(int32(crc32.ChecksumIEEE([]byte(text)))) }

func changedLines(before, after string) (replaced, written []int) {
	old, oldMarks := markLines(before)
	now, nowMarks := markLines(after)
	for _, hunk := range change.Hunks(old, now) {
		if hunk.Start == hunk.End {
			replaced = append(replaced, ^oldMarks[hunk.Start]) // the gap before that line
		}
		replaced = append(replaced, oldMarks[hunk.Start:hunk.End]...)
		written = append(written, nowMarks[hunk.ReplStart:hunk.ReplEnd]...)
	}
	return replaced, written
}

// markLines knows a line by its text, the one before it, and how many such pairs came earlier.
// There is one more mark for the end.
func markLines(text string) (lines []string, marks []int) {
	lines = strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	previous, seen := 0, make(map[int]int, len(lines))
	for _, line := range append(lines, "\x00") {
		own := mark(line)
		pair := own ^ previous>>1
		marks, previous = append(marks, pair^seen[pair]), own
		seen[pair]++
	}
	return lines, marks
}

// A Footprint is where and when one run changed lines.
type Footprint struct {
	Name string
	// Project is the same for all worktrees and clones of a repository.
	Project, Worktree string
	From, To          time.Time
	Edits             []Edit
}

// A spot is something in a file that two runs may both have touched.
type spot struct {
	project, path string
	kind          spotKind
	mark          int
}

type spotKind int

const (
	oldLine spotKind = iota
	newLine
	partOfVersion
	wholeVersion
)

// Overlaps returns each run's concerns. Two runs overlap where they changed the same old lines, or
// where one changed the other's new lines while both were at work in one worktree. To build on
// finished work is no overlap.
func Overlaps(runs []Footprint) [][]Concern {
	visitors := map[spot][]int{}
	for i, run := range runs {
		for _, edit := range run.Edits {
			visit := func(kind spotKind, marks ...int) {
				for _, mark := range marks {
					at := spot{run.Project, edit.Path, kind, mark}
					visitors[at] = append(visitors[at], i)
				}
			}
			visit(oldLine, edit.Old...)
			visit(newLine, edit.New...)
			if visit(partOfVersion, edit.Base); edit.Whole {
				visit(wholeVersion, edit.Base)
			}
		}
	}
	concerns := make([][]Concern, len(runs))
	for i, run := range runs {
		var details []string
		shared := run.sharedFiles(runs, visitors)
		for _, other := range slices.Sorted(maps.Keys(shared)) {
			details = append(details, fmt.Sprintf("%s changed the same lines of %s", other, Some(shared[other])))
		}
		concerns[i] = Of(Overlap, details...)
	}
	return concerns
}

// sharedFiles returns the files in which the run overlaps, by the other run's name.
func (f Footprint) sharedFiles(runs []Footprint, visitors map[spot][]int) map[string][]string {
	const mostPerSpot = 20
	shared := map[string][]string{}
	for _, edit := range f.Edits {
		meet := func(kind spotKind, onlyBeside bool, marks ...int) {
			for _, mark := range marks {
				found := visitors[spot{f.Project, edit.Path, kind, mark}]
				for _, i := range found[max(0, len(found)-mostPerSpot):] {
					other, files := &runs[i], shared[runs[i].Name]
					isBeside := other.Worktree == f.Worktree && other.From.Before(f.To) && f.From.Before(other.To)
					isListed := files != nil && files[len(files)-1] == edit.Path
					if counts := isBeside || !onlyBeside; counts && other.Name != f.Name && !isListed {
						shared[other.Name] = append(files, edit.Path)
					}
				}
			}
		}
		meet(oldLine, false, edit.Old...)
		meet(newLine, true, edit.Old...)
		meet(oldLine, true, edit.New...)
		if meet(wholeVersion, false, edit.Base); edit.Whole {
			meet(partOfVersion, false, edit.Base)
		}
	}
	return shared
}
