package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/terminal"
)

// WriteText writes what needs a person, then a row for each run with the totals, and then what each changed.
func (r Report) WriteText(out io.Writer) error {
	var urgent, others []*Run
	for i := range r.Runs {
		if run := &r.Runs[i]; run.NeedsPerson {
			urgent = append(urgent, run)
		} else {
			others = append(others, run)
		}
	}
	// One that waits is losing time now.
	slices.SortStableFunc(urgent, func(a, b *Run) int { return cmp.Compare(urgency(b), urgency(a)) })
	needs := [][]string{{"NEEDS A PERSON", "STATUS", "WHY"}}
	changed := [][]string{{"CHANGED BY", "STARTED", "FILES", "UNDO"}}
	rows := [][]string{{
		"INSTANCE", "STARTED", "STATUS", "ATTEMPTS", "TOOK", "WAITED", "TOKENS", "COST", "BRANCH", "COMMITS", "FILES",
		"BLOCKS", "REFUSALS", "ANSWERS", "TASK",
	}}
	for _, run := range slices.Concat(urgent, others) {
		if rows = append(rows, run.row()); run.NeedsPerson {
			needs = append(needs, []string{run.Instance, run.statusText(), oneLine(run.Message, 160)})
		}
		mayHaveChanged := len(run.Commits) > 0 || !run.ChangesKnown
		if len(run.FilesChanged) > 0 || run.Undo != "" && mayHaveChanged {
			changed = append(changed, []string{run.Instance, run.startText(), run.filesText(), cmp.Or(run.Undo, "-")})
		}
		for _, rescue := range run.Rescues {
			saved := "saved from: " + oneLine(rescue.Command, 48)
			changed = append(changed, []string{run.Instance, run.startText(), saved, rescue.Undo})
		}
	}
	gap := ""
	for _, table := range [][][]string{needs, append(rows, r.Totals.row()), changed} {
		if len(table) == 1 {
			continue
		}
		_, err := io.WriteString(out, gap)
		if err = cmp.Or(err, terminal.Table(out, table)); err != nil {
			return err
		}
		gap = "\n"
	}
	return nil
}

func urgency(run *Run) int {
	if run.Status == outcome.Waiting {
		return 1
	}
	return 0
}

func (r *Run) row() []string {
	tokens, files := "unknown", strconv.Itoa(len(r.FilesChanged))
	if r.Tokens != nil {
		tokens = strconv.FormatInt(*r.Tokens, 10)
	}
	if !r.ChangesKnown {
		files = "~" + files
	}
	return []string{
		r.Instance, r.startText(), r.statusText(), strconv.Itoa(r.Attempts), length(r.DurationSeconds),
		length(r.WaitingSeconds), tokens, Dollars(r.CostUSD),
		cmp.Or(r.Branch, "-"), strconv.Itoa(len(r.Commits)), files,
		strconv.Itoa(r.Blocks), strconv.Itoa(r.Refusals), strconv.Itoa(r.Answers), oneLine(r.Task, 80),
	}
}

func (t Totals) row() []string {
	tokens := strconv.FormatInt(t.Tokens, 10)
	var notes []string
	if t.UnknownTokens == t.Runs {
		tokens = "unknown"
	} else if t.UnknownTokens > 0 {
		notes = append(notes, fmt.Sprintf("(the tokens of %d are unknown)", t.UnknownTokens))
	}
	if t.UnknownCosts > 0 && t.CostUSD != nil {
		notes = append(notes, fmt.Sprintf("(the cost of %d is unknown)", t.UnknownCosts))
	}
	return []string{
		fmt.Sprintf("Total of %d", t.Runs), "", "", "", length(t.DurationSeconds), length(t.WaitingSeconds),
		tokens, Dollars(t.CostUSD), "", strconv.Itoa(t.Commits), strconv.Itoa(t.FilesChanged),
		strconv.Itoa(t.Blocks), strconv.Itoa(t.Refusals), strconv.Itoa(t.Answers), strings.Join(notes, " "),
	}
}

func (r *Run) startText() string { return r.StartedAt.Local().Format("Jan 02 15:04") }

func (r *Run) statusText() string {
	if r.Reason == "" {
		return string(r.Status)
	}
	return fmt.Sprintf("%s (%s)", r.Status, r.Reason)
}

func (r *Run) filesText() string {
	const mostNamed = 3
	named := strings.Join(r.FilesChanged[:min(len(r.FilesChanged), mostNamed)], ", ")
	if more := len(r.FilesChanged) - mostNamed; more > 0 {
		return fmt.Sprintf("%s and %d more", named, more)
	}
	return cmp.Or(named, "-")
}

func oneLine(text string, limit int) string {
	return terminal.Clip(strings.Join(strings.Fields(text), " "), limit)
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
