package desk

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"example.com/hookkit/cmd/internal/terminal"
)

// A pager fills the screen with a text that scrolls, between a title and a footer.
type pager struct{ top int }

const titleAndFooter = 2

func (p *pager) scroll(key string, height int) { p.top += step(key, max(1, height-titleAndFooter)) }

func (p *pager) page(title, text, footer string, width, height int) []string {
	lines, room := wrap(text, width), max(1, height-titleAndFooter)
	p.top = clamp(p.top, len(lines)-room)
	if len(lines) > room {
		// This leads, so that no narrow screen hides that there is more to a command.
		title = fmt.Sprintf("↑↓ %d/%d  %s", p.top+room, len(lines), title)
		lines = lines[p.top : p.top+room]
	}
	return frame(bold(terminal.Safe(title)), lines, footer, height)
}

// frame puts the footer on the last line. On a tiny screen the title gives way first, and then the footer.
func frame(title string, body []string, footer string, height int) []string {
	lines := make([]string, max(1, height-titleAndFooter))
	copy(lines, body)
	if height > titleAndFooter {
		lines = append([]string{title}, lines...)
	}
	return append(lines, footer)[:height]
}

func wrap(text string, width int) []string {
	return strings.Split(ansi.Hardwrap(terminal.SafeLines(text), width, true), "\n")
}

// A logPage shows an instance's history, and opens at its end.
type logPage struct {
	pager
	instance, text string
}

type logRead struct {
	page  *logPage
	lines []string
	err   error
}

func (m *model) openLog(instance string) tea.Cmd {
	page := &logPage{instance: instance, text: "reading…"}
	m.log = page
	return func() tea.Msg {
		lines, err := m.fleet.Log(instance)
		return logRead{page, lines, err}
	}
}

func (p *logPage) show(lines []string, err error) {
	if err != nil {
		lines = append(lines, err.Error())
	}
	p.text, p.top = cmp.Or(strings.Join(lines, "\n"), "no records"), farthest
}

func (m *model) pressInLog(key string) tea.Cmd {
	switch key {
	case "esc", "q", "l":
		m.log = nil
	case "r":
		return m.openLog(m.log.instance)
	default:
		m.log.scroll(key, m.height)
	}
	return nil
}

func (p *logPage) view(width, height int) []string {
	return p.page("log of "+p.instance, p.text, "esc back  r reload", width, height)
}
