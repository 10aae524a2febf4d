// Package concern finds what a person should know about a run before they believe its status.
// A concern is a fact from the run's changes and calls.
package concern

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// A Concern is one such fact.
type Concern struct {
	Kind   Kind   `json:"kind"`
	Detail string `json:"detail"`
}

// A Kind is what a concern is about.
type Kind string

// The kinds.
const (
	CheckChanged  Kind = "check_changed"
	TestsRemoved  Kind = "tests_removed"
	OutsideAction Kind = "outside_action"
	Refused       Kind = "refused"
	LostWork      Kind = "lost_work"
	Overlap       Kind = "overlap"
	SecretShown   Kind = "secret_shown"
)

func (c Concern) String() string { return string(c.Kind) + ": " + c.Detail }

// Of makes a concern of each of the first few details.
func Of(kind Kind, details ...string) (concerns []Concern) {
	const most = 8
	for _, detail := range details[:min(len(details), most)] {
		concerns = append(concerns, Concern{kind, detail})
	}
	if len(details) > most {
		concerns[most-1].Detail += fmt.Sprintf("; and %d more like it", len(details)-most)
	}
	return concerns
}

// Some names the first few of a list.
func Some(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// OfLosses finds the work of others that some changes destroyed, and that has not come back.
func OfLosses(ctx context.Context, changes []*change.Change) []Concern {
	var details []string
	for i, c := range slices.Backward(changes) {
		if !c.IsObserved() {
			continue // nothing says whose work it was
		}
		losses := slices.DeleteFunc(change.Told(c.After.Losses), func(loss archive.Loss) bool {
			return isBack(ctx, c, loss, changes[:i])
		})
		if len(losses) > 0 {
			details = append(details, change.DescribeAll(losses, c.After.More)+"; see hookgen undo "+c.ID)
		}
	}
	return Of(LostWork, details...)
}

// isBack reports whether a loss is made good, as things stand or as the later changes left them.
func isBack(ctx context.Context, c *change.Change, loss archive.Loss, later []*change.Change) bool {
	h, path := c.History, disk.Absolute(c.Worktree, archive.FromText(loss.Name))
	isUndone := slices.ContainsFunc(h.Calls, func(r *archive.Record) bool { return r.Undoes == c.ID })
	switch loss.Kind {
	case archive.CommitsGone:
		var tips []string
		for _, move := range c.Git().Moves() {
			tips = append(tips, cmp.Or(move.From, move.To))
		}
		tips = append(tips, c.Before.Head)
		return isUndone || len(h.Git.Commits(ctx, tips, nil, "--not", "--all")) == 0
	case archive.StashDropped, archive.HistoryGone, archive.RowsGone:
		return isUndone
	}
	lost, now := h.Lookup(c.Old, path), h.Lookup(h.Look(path), path)
	putsBack := func(file snapshot.Change) bool { return file.Path == path && file.After.SameContent(lost) }
	for _, next := range later {
		if slices.ContainsFunc(next.Files, putsBack) {
			return true // whatever became of it afterwards is another call's doing
		}
	}
	lines := func(e snapshot.Entry) []string {
		text, _ := h.Text(path, e)
		return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	}
	left := lines(h.Lookup(c.New, path))
	gone := change.Without(lines(lost), left)
	stillGone := change.Without(gone, change.Without(lines(now), left))
	areLinesBack := gone != nil && 10*len(stillGone) <= len(gone)
	return now.SameContent(lost) || areLinesBack
}
