package desk

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/terminal"
)

func (m *model) View() tea.View {
	var lines []string
	switch {
	case m.width < 1 || m.height < 1 || m.now.IsZero():
	case m.form != nil:
		lines = m.form.view(m.width, m.height)
	case m.log != nil:
		lines = m.log.view(m.width, m.height)
	default:
		lines = frame(m.title(), m.list(), m.footer(), m.height)
	}
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, m.width, "…")
	}
	return tea.View{Content: strings.Join(lines, "\n"), AltScreen: true}
}

func (m *model) title() string {
	waiting, inDoubt, live := 0, 0, 0
	for _, agent := range m.agents {
		if agent.NeedsPerson() {
			waiting++
		} else if agent.InDoubt {
			inDoubt++
		}
		if agent.Active() {
			live++
		}
	}
	title := fmt.Sprintf("%d waiting for you, %d live, %d ended", waiting, live, len(m.agents)-live)
	if inDoubt > 0 {
		title += fmt.Sprintf("; %d to look at", inDoubt)
	}
	if len(m.agents) > m.listRows() {
		title += fmt.Sprintf("  (row %d of %d)", m.cursor()+1, len(m.agents))
	}
	return bold(title) + "  " + terminal.Safe(m.trouble)
}

func (m *model) footer() string {
	if m.stopping != nil {
		return bold("Stop " + terminal.Safe(m.stopping.Instance) + "? y/n")
	}
	if m.notice != "" && m.now.Sub(m.noticedAt) < noticeLasts {
		return terminal.Safe(m.notice)
	}
	return "enter answer  d deny  s stop  l log  q quit  ↑↓ select"
}

// detailRows is the room below the table, which a short screen does without.
func (m *model) detailRows() int {
	if m.height < 14 {
		return 0
	}
	return 6
}

func (m *model) listRows() int { return max(1, m.height-titleAndFooter-1-m.detailRows()) }

func (m *model) list() []string {
	if len(m.agents) == 0 {
		return []string{"No agent to show yet."}
	}
	cursor, rows := m.cursor(), m.listRows()
	m.top = clamp(min(max(m.top, cursor-rows+1), cursor), len(m.agents)-rows)
	lines := make([]string, 1+rows)
	copy(lines, table(m.agents[m.top:min(len(m.agents), m.top+rows)], cursor-m.top, m.width, m.now))
	if noRoomForHeadings := m.height-titleAndFooter < len(lines); noRoomForHeadings {
		return lines[1:]
	}
	return append(lines, m.detail(m.agents[cursor])...)
}

// detail returns the selected agent's lines, of which the frame keeps as many as fit.
func (m *model) detail(agent Agent) []string {
	about, text := agent.Instance+" in "+agent.CWD, agent.Message
	switch {
	case agent.Request != nil:
		text = describe(*agent.Request)
	case agent.Tool != "":
		text = agent.Tool
	case agent.Status == outcome.Unverified:
		text = agent.Excerpt(3 * m.width)
	}
	if agent.Request == nil {
		for _, c := range slices.Backward(agent.Concerns) {
			text = c.String() + "\n" + text
		}
	}
	if len(agent.Requests) > 1 {
		about = fmt.Sprintf("1 of %d requests of %s", len(agent.Requests), about)
	}
	if agent.TmuxPane != "" {
		about += ", tmux pane " + agent.TmuxPane
	}
	return append([]string{faint(strings.Repeat("─", m.width)), bold(terminal.Safe(about))}, wrap(text, m.width)...)
}

func bold(text string) string { return ansi.Style{}.Bold().Styled(text) }

func coloured(c ansi.Color, text string) string { return ansi.Style{}.ForegroundColor(c).Styled(text) }

func faint(text string) string { return ansi.Style{}.Faint().Styled(text) }

type column struct {
	heading string
	// from is the narrowest screen that has room for it.
	from int
	cell func(a Agent, now time.Time) string
}

func columns() []column {
	return []column{
		{"INSTANCE", 0, func(a Agent, _ time.Time) string { return a.Instance }},
		{"STATUS", 0, func(a Agent, _ time.Time) string {
			return string(a.Status) + strings.Repeat(" !", min(1, len(a.Concerns)))
		}},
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
	case a.NeedsPerson(), a.Concerns != nil:
		return ansi.Yellow
	case a.Status == outcome.Completed:
		return ansi.Green
	case a.Active():
		return nil
	}
	return ansi.Red
}

func activity(a Agent, _ time.Time) string {
	text := a.Excerpt(120)
	switch {
	case a.Request == nil && a.Concerns != nil:
		text = a.Concerns[0].String()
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
