package undo

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/change"
)

// An edit is a hunk of one of the two texts that are merged.
type edit struct {
	change.Hunk
	lines []string
}

func editsOf(base, text []string) (edits []edit) {
	for _, h := range change.Hunks(base, text) {
		edits = append(edits, edit{h, text[h.ReplStart:h.ReplEnd]})
	}
	return edits
}

func (e edit) isInPlace() bool { return e.End-e.Start == len(e.lines) }

// clashes reports whether two edits meet. Where they only touch, their order is in doubt, unless
// each replaces as many lines as it puts there.
func (e edit) clashes(other edit) bool {
	if e.isInPlace() && other.isInPlace() {
		return e.Start < other.End && other.Start < e.End
	}
	return e.Start <= other.End && other.Start <= e.End
}

// linesOf ends the last line too, or it would differ from itself once lines follow it.
func linesOf(text string) (lines []string, isEnded bool) {
	if isEnded = text == "" || strings.HasSuffix(text, "\n"); !isEnded {
		text += "\n"
	}
	return slices.Collect(strings.Lines(text)), isEnded
}

// Merge makes the changes from base to wanted in a text that has changed from base in other ways.
// Where both changed the same lines it returns those, as they are now and as they are wanted.
func Merge(base, wanted, now string) (merged, conflicts string) {
	lines, wasEnded := linesOf(base)
	wantedLines, wantsEnd := linesOf(wanted)
	nowLines, isEnded := linesOf(now)
	ours, theirs := editsOf(lines, wantedLines), editsOf(lines, nowLines)
	var text, report strings.Builder
	done := 0
	apply := func(edits *[]edit) {
		e := (*edits)[0]
		text.WriteString(strings.Join(lines[min(done, e.Start):e.Start], "") + strings.Join(e.lines, ""))
		done, *edits = e.End, (*edits)[1:]
	}
	for len(ours)+len(theirs) > 0 {
		switch {
		case len(ours) > 0 && len(theirs) > 0 && ours[0].clashes(theirs[0]):
			a, b := ours[0], theirs[0]
			if a.Start != b.Start || a.End != b.End || !slices.Equal(a.lines, b.lines) {
				fmt.Fprintf(&report, "@@ line %d\n", b.ReplStart+1)
				report.WriteString(shown("  now:    ", b.lines) + shown("  before: ", a.lines))
			}
			apply(&ours)
			theirs = theirs[1:]
		case len(theirs) == 0 || len(ours) > 0 && ours[0].Start < theirs[0].Start:
			apply(&ours)
		default:
			apply(&theirs)
		}
	}
	merged = text.String() + strings.Join(lines[done:], "")
	if wantsEnd != wasEnded {
		isEnded = wantsEnd
	}
	if !isEnded {
		merged = strings.TrimSuffix(merged, "\n")
	}
	return merged, report.String()
}

func shown(label string, lines []string) string {
	const mostLines = 12
	if len(lines) == 0 {
		return label + "(nothing)\n"
	}
	text := label + strings.Join(lines[:min(len(lines), mostLines)], label)
	if len(lines) > mostLines {
		text += label + "(and " + change.Count(len(lines)-mostLines, "more line") + ")\n"
	}
	return text
}
