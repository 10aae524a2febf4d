package desk

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"example.com/hookkit/cmd/internal/run/answer"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
)

// A rig is a desk, and the fleet behind it.
type rig struct {
	t     *testing.T
	model *model
	did   []string
	log   []string
	err   error
}

func (r *rig) Agents() ([]Agent, error)     { return nil, nil }
func (r *rig) Log(string) ([]string, error) { return r.log, r.err }

func (r *rig) Answer(instance string, request session.Request, given answer.Answer) error {
	r.did = append(r.did, instance+" "+request.ID+" "+given.Describe(request))
	return errors.Join(r.err, given.Fits(request))
}

func (r *rig) Stop(instance, run string) error {
	r.did = append(r.did, "stop "+instance+" "+run)
	return r.err
}

var noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.Local)

func newRig(t *testing.T, agents ...Agent) *rig {
	r := &rig{t: t}
	r.model = &model{fleet: r, width: 80, height: 24}
	return r.show(agents...)
}

func (r *rig) show(agents ...Agent) *rig {
	r.model.Update(refreshed{agents: agents, at: noon})
	return r
}

// press takes the names of keys, and types any other word.
func (r *rig) press(words ...string) *rig {
	named := map[string]rune{
		"enter": tea.KeyEnter, "esc": tea.KeyEscape, "down": tea.KeyDown, "end": tea.KeyEnd, "back": tea.KeyBackspace,
	}
	for _, word := range words {
		keys := []tea.KeyPressMsg{{Code: named[word]}}
		if named[word] == 0 {
			keys = nil
			for _, letter := range word {
				keys = append(keys, tea.KeyPressMsg{Code: letter, Text: string(letter)})
			}
		}
		for _, key := range keys {
			if _, command := r.model.Update(key); command != nil {
				r.model.Update(command())
			}
		}
	}
	return r
}

func (r *rig) screen() string { return ansi.Strip(r.model.View().Content) }

// shows wants texts in this order, whatever the spaces.
func (r *rig) shows(texts ...string) *rig {
	r.t.Helper()
	rest, found := strings.Join(strings.Fields(r.screen()), " "), false
	for _, text := range texts {
		if _, rest, found = strings.Cut(rest, text); !found {
			r.t.Fatalf("no %q in its place:\n%s", text, r.screen())
		}
	}
	return r
}

func (r *rig) has(done ...string) *rig {
	r.t.Helper()
	if !slices.Equal(r.did, done) {
		r.t.Fatalf("did %q, want %q", r.did, done)
	}
	return r
}

func agent(name string, status outcome.Status, age time.Duration) Agent {
	return Agent{View: session.View{
		Outcome: outcome.Outcome{Instance: name, Status: status}, UpdatedAt: noon.Add(-age),
	}}
}

func asking(name string, age time.Duration, request session.Request) Agent {
	a := agent(name, outcome.Waiting, age)
	request.Since = a.UpdatedAt
	a.Request, a.Requests = &request, []session.Request{request}
	return a
}

func bash(id string) session.Request {
	return session.Request{ID: id, Tool: "Bash", Command: "touch " + id}
}

func TestRows(t *testing.T) {
	busy := agent("busy", outcome.Running, time.Hour)
	busy.Tool, busy.ToolSince = "Bash: make", noon.Add(-3*time.Minute)
	busy.Denied, busy.GrantedUntil = 2, noon.Add(time.Hour)
	newRig(t, agent("old", outcome.Failed, time.Hour), agent("new", outcome.Completed, 0), busy,
		asking("a", time.Second, bash("1")), asking("b", time.Minute, bash("2")), agent("c", outcome.Running, 0),
	).shows("2 waiting for you, 4 live, 2 ended", "> b waiting 1m 0 - Bash: touch 2", "a waiting",
		"busy running 3m 2 to 13:00 Bash: make", "c running", "new completed", "old failed")
}

func TestSelectionFollowsItsInstance(t *testing.T) {
	mine, earlier := asking("mine", time.Second, bash("1")), asking("earlier", time.Hour, bash("2"))
	r := newRig(t, mine).show(earlier, mine).shows("earlier", "> mine").press("enter", "y").has("mine 1 allowed")
	r.show(earlier).shows("> earlier").show().press("enter", "y", "s", "y", "l").has("mine 1 allowed")
}

func TestNoKeyReachesARequestThatWasNotOpened(t *testing.T) {
	next := asking("w", 0, bash("2"))
	next.Run = "r"
	newRig(t, asking("w", 0, bash("1"))).press("enter").show(next).shows("touch 1", "has ended").press("y").has()
	newRig(t, asking("w", 0, bash("1"))).press("d", "not").show(next).press(" today, sy", "enter", "y").has()
	newRig(t, asking("w", 0, bash("1"))).press("enter", "y").show(next).press("y").has("w 1 allowed")
}

func TestAnswers(t *testing.T) {
	options := []session.Option{{Label: "A"}, {Label: "B"}, {Label: "C"}}
	questions := session.Request{ID: "q", Questions: []session.Question{
		{Question: "One?", Options: options}, {Question: "Some?", Options: options, MultiSelect: true},
	}}
	plan := session.Request{ID: "p", Tool: session.PlanTool, Plan: "# Plan"}
	blocked := session.Request{ID: "b", BlockedBy: "git.force-push"}
	for _, test := range []struct {
		request    session.Request
		keys, want string
	}{
		{bash("1"), "d|quité|back| it|enter", "w 1 denied: quit it"},
		{bash("1"), "enter|d|enter", "w 1 denied"},
		{bash("1"), "d|no|esc|esc|y", ""},
		{bash("1"), "enter|enter|1", ""},
		{bash(""), "enter|y", ""},
		{plan, "a|y", "w p allowed"},
		{blocked, "enter|y", ""},
		{blocked, "d|no|enter", "w b denied: no"},
		{questions, "enter|y|enter|4|0|enter", ""},
		{questions, "enter|12|enter|3212|enter", "w q answered: B; A, C"},
		{questions, "enter|t|enter|Neither|enter|1|enter", "w q answered: Neither; A"},
	} {
		r := newRig(t, asking("w", 0, test.request)).press(strings.Split(test.keys, "|")...)
		if got := strings.Join(r.did, "\n"); got != test.want {
			t.Errorf("%s did %q, want %q", test.keys, got, test.want)
		}
	}
}

func TestAPasteIsOnlyText(t *testing.T) {
	r := newRig(t, asking("w", 0, bash("1"))).press("enter")
	r.model.Update(tea.PasteMsg{Content: "y"})
	r.press("d").model.Update(tea.PasteMsg{Content: "one\ntwo"})
	r.has().press("enter").has("w 1 denied: one\ntwo")
}

func TestStop(t *testing.T) {
	first, second := agent("w", outcome.Running, 0), agent("w", outcome.Running, 0)
	r := newRig(t, first).press("s").shows("no live run")
	first.Run, second.Run = "r1", "r2"
	r.show(first).press("s").shows("Stop w? y/n").press("n", "y").has()
	r.err = errors.New("it is gone")
	r.press("s").show(second).press("y").has("stop w r1").shows("w: it is gone")
	r.model.Update(refreshed{at: noon.Add(noticeLasts), err: errors.New("a log is damaged")})
	r.shows("a log is damaged", "q quit")
}

func TestLongListsAndTextsScroll(t *testing.T) {
	var agents []Agent
	var lines []string
	for i := range 500 {
		agents = append(agents, agent(fmt.Sprint("w", i), outcome.Completed, time.Duration(i)))
		lines = append(lines, fmt.Sprintf("line %d.", i))
	}
	r := newRig(t, agents...).press("end").shows("row 500 of 500", "> w499")
	r.log = lines
	r.press("l").shows("log of w499", "line 499.").press("g").shows("line 0.").press("esc", "g").shows("> w0")
	long := session.Request{ID: "1", Command: strings.Repeat("x", 1990) + " last"}
	newRig(t, asking("w", 0, long)).press("enter").shows("↑↓ 22/25").press("end").shows("25/25", "last")
}

func TestAnyTextFitsAnyScreen(t *testing.T) {
	const hostile = "\x1b]0;title\a\x1b[2J\r\u009b\u202e\xff日本語\t👩‍👩‍👧\n"
	text := strings.Repeat(hostile, 5)
	question := session.Question{Question: text, Options: []session.Option{{Label: text, Description: text}}}
	for _, request := range []session.Request{
		{ID: "1", Tool: text, Command: text, Reason: text}, {ID: "1", Questions: []session.Question{question}},
	} {
		a := asking(text, 0, request)
		a.CWD, a.TmuxPane, a.Run, a.Status = text, text, "r", hostile
		for _, size := range [][2]int{{1, 1}, {2, 2}, {10, 3}, {30, 4}, {61, 14}, {200, 60}} {
			for _, keys := range []string{"", "a", "d" + hostile, "s", "sy", "l"} {
				r := newRig(t, a)
				r.log, r.err = []string{text}, errors.New(text)
				r.model.Update(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
				content := r.press(keys).model.View().Content
				isControl := func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }
				isWide := func(line string) bool { return ansi.StringWidth(line) > size[0] }
				lines := strings.Split(content, "\n")
				if strings.Contains(content, "\x1b]") || strings.Contains(content, "\x1b[2J") ||
					strings.ContainsFunc(r.screen(), isControl) ||
					len(lines) != size[1] || slices.ContainsFunc(lines, isWide) {
					t.Errorf("%v after %q: %q", size, keys, content)
				}
			}
		}
	}
}
