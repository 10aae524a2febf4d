package main

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/undo"
	"example.com/hookkit/cmd/internal/terminal"
)

func (u undoing) list() error {
	var listings []undo.Listing
	for _, position := range slices.Backward(u.positions()) {
		if loss := u.Loss(position); !loss.IsEmpty() || u.Args().Present() {
			listings = append(listings, u.Listing(loss))
		}
	}
	if u.Bool("json") {
		return printJSON(listings...)
	}
	if len(listings) == 0 {
		warn("no rescues")
		return nil
	}
	rows := [][]string{{"ID", "AGE", "AGENT", "CALL", "FILES"}}
	for _, l := range listings {
		age := terminal.Age(time.Since(l.Time))
		rows = append(rows, []string{l.ID, age, l.Instance, terminal.Clip(l.Command, 60), someFiles(l)})
	}
	return terminal.Table(os.Stdout, rows)
}

func someFiles(l undo.Listing) string {
	const shown = 3
	var names []string
	for _, file := range l.Files[:min(len(l.Files), shown)] {
		names = append(names, snapshot.Relative(l.Worktree, string(file.Path)))
	}
	text := strings.Join(names, ", ")
	if len(l.Files) == 0 {
		text = "only folders"
	} else if len(l.Files) > shown {
		text += " and " + strconv.Itoa(len(l.Files)-shown) + " more"
	}
	if len(l.LeftOut) > 0 {
		text += fmt.Sprintf(
			" (%d left out, such as %s)",
			len(l.LeftOut),
			snapshot.Relative(l.Worktree, string(l.LeftOut[0])),
		)
	}
	return text
}

func printRestored(report undo.Report, isPreview bool) {
	restored, removed := "restored", "removed"
	if isPreview {
		restored, removed = "would restore", "would remove"
	}
	for _, path := range report.Restored {
		say(restored + " " + path)
	}
	for _, path := range report.Removed {
		say(removed + " " + path)
	}
	if isPreview {
		return
	}
	summary := fmt.Sprintf(
		"rescue %s: %d restored, %d unchanged",
		report.ID,
		len(report.Restored),
		len(report.Unchanged),
	)
	if len(report.Removed) > 0 {
		summary += fmt.Sprintf(", %d removed", len(report.Removed))
	}
	say(summary)
	if report.SavedAs != "" {
		say("what was there is kept; to go back: hookgen undo --to " + report.SavedAs)
	}
}

// printPatch shows the way from the files as they are to the saved ones, also for those that only --force replaces.
func (u undoing) printPatch(plan *undo.Plan) error {
	saved := slices.Concat(plan.Write, plan.Differing)
	contents, done, err := u.Contents(saved)
	defer done()
	if err != nil {
		return err
	}
	for i, e := range slices.Concat(saved, plan.Remove) {
		if e.Kind == snapshot.Folder {
			continue
		}
		path := snapshot.Absolute(plan.Source.Worktree, e.Path)
		var now, then []byte
		if target, err := os.Readlink(path); err == nil {
			now = []byte(target)
		} else if snapshot.Look(plan.Source.Worktree, e.Path).IsFile() {
			now, _ = os.ReadFile(path)
		}
		if i < len(saved) {
			if then, err = contents.Read(e); err != nil {
				return err
			}
		}
		patch := string(diff.Diff("a/"+e.Path, now, "b/"+e.Path, then))
		if bytes.IndexByte(now, 0) >= 0 || bytes.IndexByte(then, 0) >= 0 {
			patch = "Binary file " + e.Path + " differs\n"
		}
		if terminal.Is(os.Stdout) {
			patch = terminal.SafeLines(patch)
		}
		fmt.Print(patch)
	}
	return nil
}
