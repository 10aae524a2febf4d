package desk

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"example.com/hookkit/cmd/internal/run/answer"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/terminal"
)

// A form shows one request whole, and gathers its answer.
type form struct {
	pager
	instance string
	request  session.Request
	// over means that the request has ended. The form stays, so that what is still being typed is no command.
	over bool
	// choices are for the questions before the one that shows, and marked its options so far.
	choices []answer.Choice
	marked  []int
	// text is the reason when denying, and otherwise a free answer.
	typing, denying bool
	text            string
}

func (m *model) pressInForm(key tea.KeyPressMsg) tea.Cmd {
	f := m.form
	var given *answer.Answer
	switch name := key.String(); {
	case name == "esc" && f.typing && !f.over:
		f.typing, f.denying, f.text = false, false, ""
	case name == "esc", name == "q" && !f.typing:
		m.form = nil
	case f.over:
	case f.typing:
		given = f.edit(key)
	case name == "d" || name == "n":
		f.typing, f.denying = true, true
	case step(name, 1) != 0:
		f.scroll(name, m.height)
	case f.question() != nil:
		given = f.pick(name)
	case name == "y" && f.request.BlockedBy == "":
		given = &answer.Answer{Allow: true}
	}
	if given == nil {
		return nil
	}
	m.form = nil
	return m.act(f.instance, "sending…", given.Describe(f.request), func() error {
		return m.fleet.Answer(f.instance, f.request, *given)
	})
}

// question returns the one to answer next, or nil.
func (f *form) question() *session.Question {
	if len(f.choices) < len(f.request.Questions) {
		return &f.request.Questions[len(f.choices)]
	}
	return nil
}

// edit, pick and choose return the answer once it is complete.
func (f *form) edit(key tea.KeyPressMsg) *answer.Answer {
	switch key.String() {
	case "enter":
		if text := strings.TrimSpace(f.text); f.denying {
			return &answer.Answer{Reason: text}
		} else if text != "" {
			return f.choose(answer.Choice{Text: text})
		}
	case "backspace", "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(f.text)
		f.text = f.text[:len(f.text)-size]
	case "ctrl+u":
		f.text = ""
	default:
		f.text += key.Text
	}
	return nil
}

func (f *form) pick(key string) *answer.Answer {
	number, _ := strconv.Atoi(key)
	switch at := slices.Index(f.marked, number); {
	case key == "t":
		f.typing = true
	case key == "enter" && len(f.marked) > 0:
		return f.choose(answer.Choice{Options: slices.Sorted(slices.Values(f.marked))})
	case number < 1 || number > len(f.question().Options):
	case !f.question().MultiSelect:
		f.marked = []int{number}
	case at >= 0:
		f.marked = slices.Delete(f.marked, at, at+1)
	default:
		f.marked = append(f.marked, number)
	}
	return nil
}

func (f *form) choose(choice answer.Choice) *answer.Answer {
	*f = form{instance: f.instance, request: f.request, choices: append(f.choices, choice)}
	if f.question() != nil {
		return nil
	}
	return &answer.Answer{Allow: true, Choices: f.choices}
}

func (f *form) view(width, height int) []string {
	title := f.instance + " asks: " + f.request.Tool
	if f.question() != nil {
		title = fmt.Sprintf("%s asks: question %d of %d", f.instance, len(f.choices)+1, len(f.request.Questions))
	}
	return f.page(title, f.body(), f.footer(width), width, height)
}

func (f *form) body() string {
	question := f.question()
	if question == nil {
		return describe(f.request)
	}
	lines := []string{question.Question}
	for i, option := range question.Options {
		mark := ' '
		if slices.Contains(f.marked, i+1) {
			mark = 'x'
		}
		line := fmt.Sprintf("[%c] %d. %s: %s", mark, i+1, option.Label, option.Description)
		lines = append(lines, terminal.Safe(strings.TrimSuffix(line, ": ")))
	}
	return strings.Join(lines, "\n")
}

func describe(request session.Request) string {
	text := cmp.Or(strings.TrimSpace(request.Plan), request.Summary())
	if request.Reason != "" && request.Reason != text {
		text += "\nwhy: " + request.Reason
	}
	if request.BlockedBy != "" {
		text += "\nThe guard blocks this (" + request.BlockedBy + "), so it can only be denied."
	}
	return text
}

func (f *form) footer(width int) string {
	switch {
	case f.over:
		return "This request has ended.  esc back"
	case f.typing:
		prompt := "your answer: "
		if f.denying {
			prompt = "deny, saying: "
		}
		line := prompt + terminal.Safe(f.text) + "_"
		return ansi.TruncateLeft(line, ansi.StringWidth(line)-width+1, "")
	case f.question() != nil && f.question().MultiSelect:
		return "1-9 mark any  enter send  t type  d deny  esc back"
	case f.question() != nil:
		return "1-9 mark one  enter send  t type  d deny  esc back"
	case f.request.BlockedBy != "":
		return "d deny  esc back"
	case f.request.Tool == session.PlanTool:
		return "y approve  d send back  esc back"
	}
	return "y allow  d deny  esc back"
}
