package desk

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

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
	waiting, live := 0, 0
	for _, agent := range m.agents {
		if agent.NeedsPerson() {
			waiting++
		}
		if agent.Active() {
			live++
		}
	}
	title := fmt.Sprintf("%d waiting for you, %d live, %d ended", waiting, live, len(m.agents)-live)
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

func faint(text string) string { return ansi.Style{}.Faint().Styled(text) }
