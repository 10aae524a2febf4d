package desk

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/terminal"
)

type column struct {
	heading string
	// from is the narrowest screen that has room for it.
	from int
	cell func(a Agent, now time.Time) string
}

func columns() []column {
	return []column{
		{"INSTANCE", 0, func(a Agent, _ time.Time) string { return a.Instance }},
		{"STATUS", 0, func(a Agent, _ time.Time) string { return string(a.Status) }},
		{"FOR", 0, elapsed},
		{"REFUSED", 60, func(a Agent, _ time.Time) string { return strconv.Itoa(max(a.Denied, a.Blocks)) }},
		{"GRANT", 70, grantEnd},
		{"TOKENS", 100, func(a Agent, _ time.Time) string { return a.Tokens }},
		{"NOW", 0, activity},
	}
}

// table returns the headings and a line for each agent. The last column runs on to the screen's edge.
func table(agents []Agent, selected, width int, now time.Time) []string {
	lines := slices.Repeat([]string{" "}, 1+len(agents))
	lines[1+selected] = ">"
	shown := slices.DeleteFunc(columns(), func(c column) bool { return c.from > width })
	for n, c := range shown {
		cells, widest := []string{c.heading}, len(c.heading)
		for _, agent := range agents {
			cell := terminal.Safe(c.cell(agent, now))
			if n < len(shown)-1 {
				cell = ansi.Truncate(cell, max(12, width/4), "…")
				widest = max(widest, ansi.StringWidth(cell))
			}
			cells = append(cells, cell)
		}
		for i, cell := range cells {
			lines[i] += " " + cell + strings.Repeat(" ", max(0, widest+1-ansi.StringWidth(cell)))
		}
	}
	lines[0] = faint(lines[0])
	for i, agent := range agents {
		style := ansi.Style{}.ForegroundColor(colour(agent))
		if i == selected {
			style = style.Reverse(true)
		}
		lines[1+i] = style.Styled(lines[1+i])
	}
	return lines
}

// colour returns nil for the terminal's own.
func colour(a Agent) ansi.Color {
	switch {
	case a.NeedsPerson():
		return ansi.Yellow
	case a.Status == outcome.Completed:
		return ansi.Green
	case a.Active():
		return nil
	}
	return ansi.Red
}

func activity(a Agent, _ time.Time) string {
	text := a.Message
	switch {
	case a.Request != nil && a.Request.Command != "" && a.Request.Plan == "":
		text = a.Request.Tool + ": " + a.Request.Command
	case a.Request == nil && a.Tool != "":
		text = a.Tool
	}
	return strings.Join(strings.Fields(terminal.Clip(text, 400)), " ")
}

// elapsed returns for how long the activity has lasted.
func elapsed(a Agent, now time.Time) string {
	since := a.UpdatedAt
	if a.Request != nil {
		since = a.Request.Since
	} else if a.Tool != "" {
		since = a.ToolSince
	}
	if since.IsZero() {
		return "-"
	}
	return terminal.Age(now.Sub(since))
}

func grantEnd(a Agent, now time.Time) string {
	if !a.GrantedUntil.After(now) {
		return "-"
	}
	return "to " + a.GrantedUntil.Local().Format("15:04")
}
