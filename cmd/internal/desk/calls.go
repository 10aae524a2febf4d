package desk

import (
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"example.com/hookkit/cmd/internal/terminal"
)

// A Call is one that changed something, as hookgen undo -i shows it.
type Call struct {
	ID, Agent, Command string
	Time               time.Time
	// Summary says what it lost if HasLost, and else what it changed.
	Summary string
	HasLost bool
	Files   []File
}

// A File is one that a call changed. Its patch is only made when it is shown.
type File struct {
	Path, Name string
	Patch      func() string
}

// PickCall shows some calls, the latest first, until a person picks one, or one of its files, to take
// back. The id is "" if they pick none.
func PickCall(calls []Call) (id, path string, err error) {
	p := &callPicker{calls: calls}
	err = show(p)
	return p.pickedID, p.pickedPath, err
}

type callPicker struct {
	calls         []Call
	width, height int
	call, file    int
	// top is the first call on the screen, and line the first line of the patch.
	top, line            int
	patch                []string
	pickedID, pickedPath string
}

func (p *callPicker) Init() tea.Cmd { return nil }

func (p *callPicker) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if size, isSize := msg.(tea.WindowSizeMsg); isSize {
		p.width, p.height = size.Width, size.Height
	}
	press, isKey := msg.(tea.KeyPressMsg)
	if !isKey {
		return p, nil
	}
	files := p.calls[p.call].Files
	switch key := press.String(); key {
	case "q", "esc", "ctrl+c":
		return p, tea.Quit
	case "u", "f":
		if key == "f" && files == nil {
			break
		} else if key == "f" {
			p.pickedPath = files[p.file].Path
		}
		p.pickedID = p.calls[p.call].ID
		return p, tea.Quit
	case "pgup", "pgdown", "space":
		p.line += step(key, max(1, p.height/3))
	case "tab", "right", "l":
		p.file, p.line, p.patch = (p.file+1)%max(1, len(files)), 0, nil
	case "shift+tab", "left", "h":
		p.file, p.line, p.patch = max(0, p.file-1), 0, nil
	default:
		if moved := clamp(p.call+step(key, 1), len(p.calls)-1); moved != p.call {
			p.call, p.file, p.line, p.patch = moved, 0, 0, nil
		}
	}
	return p, nil
}

func (p *callPicker) View() tea.View {
	const keys = "↑↓ call  ←→ file  PgUp PgDn scroll  u take back the call  f only this file  q quit"
	rows := min(len(p.calls), max(1, (p.height-titleAndFooter)/3))
	p.top = min(max(p.top, p.call-rows+1), p.call)
	var body []string
	for i := p.top; i < p.top+rows; i++ {
		body = append(body, p.row(i))
	}
	body = append(body, p.details(max(0, p.height-titleAndFooter-rows))...)
	title := bold(fmt.Sprintf("Call %d of %d; ! marks a loss", p.call+1, len(p.calls)))
	lines := frame(title, body, keys, max(1, p.height))
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, p.width, "…")
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen = true
	return view
}

func (p *callPicker) row(i int) string {
	call, cursor, mark := p.calls[i], " ", " "
	if call.HasLost {
		mark = "!"
	}
	text := terminal.Safe(fmt.Sprintf("%s %4s  %s  %s  → %s", mark, terminal.Age(time.Since(call.Time)),
		call.Agent, terminal.Clip(call.Command, 40), call.Summary))
	if call.HasLost {
		text = coloured(ansi.Red, text)
	}
	if i == p.call {
		cursor, text = ">", bold(text)
	}
	return cursor + text
}

// details shows the selected file's patch.
func (p *callPicker) details(room int) []string {
	call := p.calls[p.call]
	if call.Files == nil {
		return []string{"", bold(call.ID) + "  " + terminal.Safe(call.Summary)}
	}
	file := call.Files[p.file]
	if p.patch == nil {
		patch := file.Patch()
		p.patch = strings.Split(terminal.SafeLines(patch[max(0, strings.Index(patch, "\n@@")+1):]), "\n")
	}
	title := fmt.Sprintf("%s  file %d of %d: %s", call.ID, p.file+1, len(call.Files), terminal.Safe(file.Name))
	lines := []string{"", bold(title)}
	p.line = clamp(p.line, len(p.patch)-room+len(lines))
	for _, line := range p.patch[p.line:min(len(p.patch), p.line+room)] {
		switch line = strings.ReplaceAll(line, "\t", "    "); {
		case strings.HasPrefix(line, "+"):
			line = coloured(ansi.Green, line)
		case strings.HasPrefix(line, "-"):
			line = coloured(ansi.Red, line)
		}
		lines = append(lines, line)
	}
	return lines
}
