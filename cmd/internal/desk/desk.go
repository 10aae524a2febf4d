// Package desk is the operator's screen: every agent, those that need a person first, with keys to answer, stop and
// look into one.
//
// An answer goes only to the request that was opened, and a stop only to the run that was confirmed, however the rows
// change meanwhile. No text of an agent reaches the terminal as a control sequence.
package desk

import (
	"errors"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"

	"example.com/hookkit/cmd/internal/history/concern"
	"example.com/hookkit/cmd/internal/run/answer"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/terminal"
)

// An Agent is one row.
type Agent struct {
	session.View
	// Run is the id of its hookgen run, while there is one to stop.
	Run string
	// Tool is the call that it has been in since ToolSince, if any.
	Tool         string
	ToolSince    time.Time
	GrantedUntil time.Time
	// Concerns are those of its runs that need a person, and InDoubt means that there is such a run.
	Concerns []concern.Concern
	InDoubt  bool
	// Tokens is the count as it is shown, which may be "unknown".
	Tokens string
}

// A Fleet is what the desk shows and acts on. Its methods may be slow, and are called side by side.
type Fleet interface {
	// Agents may return those that it could read together with an error.
	Agents() ([]Agent, error)
	Answer(instance string, request session.Request, given answer.Answer) error
	Stop(instance, run string) error
	Log(instance string) ([]string, error)
}

// HasScreen reports whether stdout is a terminal that can be drawn on.
func HasScreen() bool {
	width, height, err := term.GetSize(int(os.Stdout.Fd()))
	return err == nil && width > 0 && height > 0 && os.Getenv("TERM") != "dumb"
}

// Run shows the desk until a person leaves it.
func Run(fleet Fleet) error { return show(&model{fleet: fleet}) }

func show(screen tea.Model) error {
	// Sixteen colours follow the terminal's theme, and need no probing.
	profile := colorprofile.ANSI
	if os.Getenv("NO_COLOR") != "" {
		profile = colorprofile.ASCII
	}
	options := []tea.ProgramOption{tea.WithColorProfile(profile), tea.WithFPS(20)}
	if !terminal.Is(os.Stdin) {
		options = append(options, tea.WithInput(nil))
	}
	_, err := tea.NewProgram(screen, options...).Run()
	if errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}
