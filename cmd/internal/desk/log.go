package desk

import (
	"cmp"
	"strings"

	tea "charm.land/bubbletea/v2"
)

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
