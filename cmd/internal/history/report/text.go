package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"example.com/hookkit/cmd/internal/history/concern"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/terminal"
)

const width = 100

// A text gathers lines that fit the width, and are safe to show.
type text struct{ strings.Builder }

// section begins with an empty line, unless it is the first.
func (t *text) section() {
	if t.Len() > 0 {
		t.WriteByte('\n')
	}
}

func (t *text) line(line string) {
	t.WriteString(strings.TrimRight(ansi.Truncate(terminal.Safe(line), width, "…"), " ") + "\n")
}

// field writes a label and all of its value, if it has one.
func (t *text) field(label, value string) {
	const labelWidth = 18
	if value = strings.TrimSpace(value); value == "" {
		return
	}
	for line := range strings.SplitSeq(ansi.Wrap(terminal.SafeLines(value), width-labelWidth, ""), "\n") {
		t.line(fmt.Sprintf("  %-*s%s", labelWidth-2, label, line))
		label = ""
	}
}

// command is never cut, so that it can be copied. It breaks where a shell allows that.
func (t *text) command(label, command string) {
	if command == "" {
		return
	}
	line, isQuoted := fmt.Sprintf("  %-15s", label), false
	words := strings.FieldsFunc(terminal.Safe(command), func(r rune) bool {
		isQuoted = isQuoted != (r == '\'')
		return r == ' ' && !isQuoted
	})
	for _, word := range words {
		if ansi.StringWidth(line+word) > width-len("  \\") && strings.TrimSpace(line) != label {
			t.WriteString(line + " \\\n")
			line = "   "
		}
		line += " " + word
	}
	t.WriteString(line + "\n")
}

// Overview returns what needs a person, a row for each run with the totals, and what each changed.
func (r Report) Overview() string {
	var t text
	order := r.Urgent()
	if order != nil {
		t.line("NEEDS A PERSON")
	}
	for _, i := range order {
		run := &r.Runs[i]
		t.line(run.Instance + "  " + run.statusText() + "  " + run.Task)
		for _, c := range run.Concerns {
			t.field(string(c.Kind), terminal.Clip(c.Detail, 240))
		}
		t.field("message", run.Why(240))
	}
	for i := range r.Runs {
		if !r.Runs[i].NeedsPerson {
			order = append(order, i)
		}
	}
	t.section()
	r.writeTable(&t, order)
	order = slices.DeleteFunc(order, func(i int) bool {
		run := &r.Runs[i]
		mayHaveChanged := run.Undo != "" && !run.ChangesKnown
		return len(run.Diff)+len(run.Commits)+len(run.Outside) == 0 && !mayHaveChanged
	})
	if len(order) > 0 {
		t.section()
		t.line("CHANGED BY")
	}
	for _, i := range order {
		run := &r.Runs[i]
		t.line(run.Instance + "  " + run.extent() + "  " + concern.Some(run.FilesChanged))
		for _, action := range run.Outside {
			if action.Own {
				t.field("outside", action.String())
			}
		}
		t.command("throw away", run.Undo)
	}
	t.section()
	t.line("hookgen report NAME shows one run whole.")
	return t.String()
}

// writeTable leaves out the columns that say nothing, and then those for which there is no room.
func (r Report) writeTable(t *text, order []int) {
	const leastForTask, longestName = 16, 32
	totals := r.Totals
	rows := [][]string{strings.Fields(
		"INSTANCE STARTED STATUS ATTEMPTS TOOK WAITED TOKENS COST COMMITS FILES BLOCKS REFUSALS ANSWERS TASK")}
	for _, i := range order {
		run := &r.Runs[i]
		tokens, files, status := "unknown", strconv.Itoa(len(run.Diff)), string(run.Status)
		if run.Tokens != nil {
			tokens = strconv.FormatInt(*run.Tokens, 10)
		}
		if !run.ChangesKnown {
			files = "~" + files
		}
		if len(run.Concerns) > 0 {
			status += " !"
		}
		rows = append(rows, []string{
			terminal.Clip(run.Instance, longestName), run.startText(), status, strconv.Itoa(run.Attempts),
			length(run.DurationSeconds), length(run.WaitingSeconds), tokens, Dollars(run.CostUSD),
			strconv.Itoa(len(run.Commits)), files, strconv.Itoa(run.Blocks), strconv.Itoa(run.Refusals),
			strconv.Itoa(run.Answers), run.Task,
		})
	}
	rows = append(rows, []string{
		fmt.Sprintf("Total of %d", totals.Runs), "", "", "", length(totals.DurationSeconds),
		length(totals.WaitingSeconds), strconv.FormatInt(totals.Tokens, 10), Dollars(totals.CostUSD),
		strconv.Itoa(totals.Commits), strconv.Itoa(totals.FilesChanged), strconv.Itoa(totals.Blocks),
		strconv.Itoa(totals.Refusals), strconv.Itoa(totals.Answers), "",
	})
	widths, needed := map[string]int{}, 0
	for column, heading := range rows[0] {
		blanks := []string{"", "0", "~0", "0s", "unknown"}
		if heading == "ATTEMPTS" {
			blanks = []string{"1"}
		}
		saysSomething := func(row []string) bool { return !slices.Contains(blanks, row[column]) }
		if !slices.ContainsFunc(rows[1:len(rows)-1], saysSomething) {
			continue
		}
		for _, row := range rows {
			widths[heading] = max(widths[heading], ansi.StringWidth(terminal.Safe(row[column]))+2)
		}
		if heading == "TASK" {
			widths[heading] = min(widths[heading], leastForTask)
		}
		needed += widths[heading]
	}
	for heading := range strings.FieldsSeq("ANSWERS COMMITS REFUSALS ATTEMPTS WAITED FILES STARTED TOKENS") {
		if needed > width {
			needed, widths[heading] = needed-widths[heading], 0
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for column, cell := range row {
			if cell, room := terminal.Safe(cell), widths[rows[0][column]]; room > 0 {
				line.WriteString(cell + strings.Repeat(" ", max(0, room-ansi.StringWidth(cell))))
			}
		}
		t.line(strings.TrimRight(line.String(), " "))
	}
	if totals.UnknownTokens > 0 && totals.UnknownTokens < totals.Runs {
		t.line(fmt.Sprintf("The tokens of %d are unknown.", totals.UnknownTokens))
	}
	if totals.UnknownCosts > 0 && totals.CostUSD != nil {
		t.line(fmt.Sprintf("The cost of %d is unknown.", totals.UnknownCosts))
	}
}

// Whole returns all that is known of each run, and ends with what a person can do about it.
func (r Report) Whole() string {
	var t text
	for i := range r.Runs {
		run := &r.Runs[i]
		t.section()
		run.writeFacts(&t)
		if run.Patch != "" {
			t.WriteString("\n" + run.safePatch())
		}
		t.section()
		if run.Merge == "" && run.Fate == "" && len(run.Diff)+len(run.Commits) > 0 {
			t.field("merge", "no need: its work is on no branch of its own")
		}
		t.command("merge", run.Merge)
		t.command("resume", run.Resume)
		t.command("throw away", run.Undo)
	}
	return t.String()
}

func (r *Run) writeFacts(t *text) {
	heading := r.Instance + "  " + r.statusText()
	if r.NeedsPerson {
		heading += ", and needs a person"
	} else if r.Fate != "" {
		heading += ", and its work is " + string(r.Fate)
	}
	t.line(heading)
	t.field("task", r.Task)
	spent := fmt.Sprintf("%s for %s, in %s", r.startText(), length(r.DurationSeconds), change.Count(r.Attempts, "attempt"))
	if r.Tokens != nil {
		spent += fmt.Sprintf("; %d tokens, cost %s", *r.Tokens, Dollars(r.CostUSD))
	}
	t.field("ran", spent)
	t.field("worktree", r.Worktree)
	t.field("message", r.Message)
	t.field("agent said", r.Said)
	for _, c := range r.Concerns {
		t.field(string(c.Kind), c.Detail)
	}
	t.field("changed", r.extent())
	for _, commit := range r.Commits {
		t.field("commit", fmt.Sprintf("%.7s %s", commit.ID, commit.Subject))
	}
	for _, file := range r.Diff {
		if file.Lines != nil {
			file.Path += fmt.Sprintf("  +%d -%d", file.Lines.Added, file.Lines.Removed)
		}
		t.field(string(file.Change), file.Path)
	}
	for _, action := range r.Outside {
		t.field("outside", action.String())
	}
	for _, block := range r.Blocked {
		t.field("blocked", block.Rule+": "+terminal.Clip(block.Command, 240))
	}
	for _, rescue := range r.Rescues {
		t.field("saved from", terminal.Clip(rescue.Command, 80)+"\n"+rescue.Undo)
	}
}

// safePatch keeps the tabs, without which it would not apply.
func (r *Run) safePatch() string {
	lines := strings.Split(r.Patch, "\t")
	for i, line := range lines {
		lines[i] = terminal.SafeLines(line)
	}
	return strings.Join(lines, "\t")
}

func (r *Run) startText() string { return r.StartedAt.Local().Format("Jan 02 15:04") }

func (r *Run) statusText() string {
	if r.Reason == "" {
		return string(r.Status)
	}
	return fmt.Sprintf("%s (%s)", r.Status, r.Reason)
}

func (r *Run) extent() string {
	extent := change.Count(len(r.Diff), "file")
	if !r.ChangesKnown {
		extent = "about " + extent
	}
	if len(r.Commits) > 0 {
		extent += ", " + change.Count(len(r.Commits), "commit")
	}
	if r.Branch != "" {
		extent += " on " + r.Branch
	}
	return extent
}

func length(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}

// Dollars writes a cost, which may be unknown.
func Dollars(cost *float64) string {
	switch {
	case cost == nil:
		return "unknown"
	case *cost > 0 && *cost < 0.1:
		return fmt.Sprintf("$%.4f", *cost)
	}
	return fmt.Sprintf("$%.2f", *cost)
}
