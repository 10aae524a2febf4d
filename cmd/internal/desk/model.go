package desk

import (
	"cmp"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/hookkit/cmd/internal/run/session"
)

const (
	refreshEvery = time.Second
	// noticeLasts is for how long a notice takes the place of the keys' help.
	noticeLasts = 10 * time.Second
)

// A model shows the list, or else one of its pages.
type model struct {
	fleet         Fleet
	width, height int
	now           time.Time
	agents        []Agent
	// selected is an instance's name, so that the selection stays with it when the rows move.
	selected string
	// top is the first row on the screen.
	top int
	// trouble is what the latest refresh could not read, and notice how the latest key ended.
	trouble, notice string
	noticedAt       time.Time

	form     *form
	log      *logPage
	stopping *Agent
}

type (
	refreshed struct {
		agents []Agent
		at     time.Time
		err    error
	}
	noticed string
)

func (m *model) Init() tea.Cmd { return func() tea.Msg { return m.refresh(time.Now()) } }

func (m *model) refresh(at time.Time) tea.Msg {
	agents, err := m.fleet.Agents()
	return refreshed{agents, at, err}
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case refreshed:
		m.take(msg)
		return m, tea.Tick(refreshEvery, m.refresh)
	case noticed:
		m.say(string(msg))
	case logRead:
		msg.page.show(msg.lines, msg.err)
	case tea.PasteMsg:
		if m.form != nil && m.form.typing {
			m.form.text += msg.Content
		}
	case tea.KeyPressMsg:
		return m, m.press(msg)
	}
	return m, nil
}

func (m *model) say(notice string) { m.notice, m.noticedAt = notice, m.now }

func (m *model) take(fresh refreshed) {
	was := m.cursor()
	m.agents, m.now, m.trouble = slices.SortedStableFunc(slices.Values(fresh.agents), byUrgency), fresh.at, ""
	if fresh.err != nil {
		m.trouble = fresh.err.Error()
	}
	if m.cursor() < 0 {
		m.moveTo(was)
	}
	if m.form != nil {
		m.form.over = !m.isPending(m.form.request.ID)
	}
}

// byUrgency keeps the agents at work in the order of their names, since each tool call would reorder them by time.
func byUrgency(a, b Agent) int {
	switch {
	case a.NeedsPerson() || b.NeedsPerson():
		return session.ByUrgency(a.View, b.View)
	case !a.Active() && !b.Active():
		rank := map[bool]int{false: 1}
		return cmp.Or(rank[a.InDoubt]-rank[b.InDoubt], session.ByUrgency(a.View, b.View))
	case !a.Active():
		return 1
	case !b.Active():
		return -1
	}
	return cmp.Compare(a.Instance, b.Instance)
}

func (m *model) isPending(id string) bool {
	return slices.ContainsFunc(m.agents, func(a Agent) bool {
		return slices.ContainsFunc(a.Requests, func(r session.Request) bool { return r.ID == id })
	})
}

// cursor returns the selected row, or -1.
func (m *model) cursor() int {
	return slices.IndexFunc(m.agents, func(a Agent) bool { return a.Instance == m.selected })
}

func (m *model) moveTo(row int) {
	if len(m.agents) > 0 {
		m.selected = m.agents[clamp(row, len(m.agents)-1)].Instance
	}
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	m.notice = ""
	switch name := key.String(); {
	case name == "ctrl+c":
		return tea.Quit
	case m.form != nil:
		return m.pressInForm(key)
	case m.stopping != nil:
		return m.confirmStop(name == "y")
	case m.log != nil:
		return m.pressInLog(name)
	case name == "q":
		return tea.Quit
	case m.cursor() >= 0:
		return m.pressInList(name, m.agents[m.cursor()])
	}
	return nil
}

func (m *model) pressInList(key string, agent Agent) tea.Cmd {
	switch key {
	case "enter", "a", "d":
		switch {
		case agent.Request == nil:
			m.say(agent.Instance + " is asking nothing")
		case agent.Request.ID == "":
			m.say(agent.Instance + " takes its answer in its own terminal; --on-prompt wait holds requests")
		default:
			m.form = &form{instance: agent.Instance, request: *agent.Request}
			m.form.typing, m.form.denying = key == "d", key == "d"
		}
	case "s":
		if agent.Run == "" {
			m.say(agent.Instance + " is no live run of hookgen run")
		} else {
			m.stopping = &agent
		}
	case "l":
		return m.openLog(agent.Instance)
	default:
		m.moveTo(m.cursor() + step(key, m.listRows()))
	}
	return nil
}

func (m *model) confirmStop(confirmed bool) tea.Cmd {
	agent := *m.stopping
	if m.stopping = nil; !confirmed {
		return nil
	}
	return m.act(agent.Instance, "stopping…", "stopped", func() error {
		return m.fleet.Stop(agent.Instance, agent.Run)
	})
}

// act does something slow while the screen goes on.
func (m *model) act(instance, doing, done string, action func() error) tea.Cmd {
	m.say(instance + ": " + doing)
	return func() tea.Msg {
		if err := action(); err != nil {
			return noticed(instance + ": " + err.Error())
		}
		return noticed(instance + ": " + done)
	}
}

// farthest is a step to the end of anything.
const farthest = 1 << 24

// step returns by how many lines a key moves.
func step(key string, page int) int {
	switch key {
	case "up", "k":
		return -1
	case "down", "j":
		return 1
	case "pgup":
		return -page
	case "pgdown":
		return page
	case "home", "g":
		return -farthest
	case "end", "G":
		return farthest
	}
	return 0
}

func clamp(n, most int) int { return max(0, min(n, most)) }
