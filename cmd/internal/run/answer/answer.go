// Package answer lets a person answer an agent's request from outside its terminal.
//
// The arbiter holds the request open with a [Hold]. Any other process finds it with [Pending] and answers it with
// [Send]. An answer reaches that one request or none, and only the first answer counts.
package answer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/hookkit"
)

// An Answer allows a request, or refuses it with a reason for the model.
type Answer struct {
	Allow  bool   `json:"allow"`
	Reason string `json:"reason,omitempty"`
	// Choices has one entry for each question.
	Choices []Choice `json:"choices,omitempty"`
}

// A Choice answers one question with options or with free text.
type Choice struct {
	// Options count from 1. They are not labels, since the labels on record have their secrets hidden.
	Options []int  `json:"options,omitempty"`
	Text    string `json:"text,omitempty"`
}

// A MisfitError says why an answer is none to its request.
type MisfitError struct{ error }

func misfit(format string, args ...any) error { return MisfitError{fmt.Errorf(format, args...)} }

// ErrBlocked is the error for allowing what the guard blocks.
var ErrBlocked = errors.New("an answer cannot lift a block of the guard")

// Choose reads an option's label or number, or several with commas between them where the question takes several.
func Choose(question session.Question, text string) (Choice, error) {
	if number := optionNumber(question, text); number > 0 {
		return Choice{Options: []int{number}}, nil
	}
	var choice Choice
	for part := range strings.SplitSeq(text, ",") {
		number := optionNumber(question, part)
		if number == 0 || !question.MultiSelect && len(choice.Options) > 0 {
			var offered []string
			for i, option := range question.Options {
				offered = append(offered, fmt.Sprintf("%d %q", i+1, option.Label))
			}
			return Choice{}, misfit("%q is no choice for %q, which has %s",
				text, question.Question, strings.Join(offered, ", "))
		}
		if !slices.Contains(choice.Options, number) {
			choice.Options = append(choice.Options, number)
		}
	}
	return choice, nil
}

// optionNumber returns 0 for no option. A label goes before a number, since it may be one.
func optionNumber(question session.Question, text string) int {
	text = strings.TrimSpace(text)
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 || number > len(question.Options) {
		number = 0
	}
	exact := slices.IndexFunc(question.Options, func(o session.Option) bool { return o.Label == text })
	anyCase := slices.IndexFunc(question.Options, func(o session.Option) bool {
		return strings.EqualFold(o.Label, text)
	})
	// Claude Code has the model add this to the option that it favours.
	favoured := slices.IndexFunc(question.Options, func(o session.Option) bool {
		return strings.EqualFold(o.Label, text+" (Recommended)")
	})
	return cmp.Or(exact+1, anyCase+1, favoured+1, number)
}

// Fits returns nil when the answer may be given to the request.
func (a Answer) Fits(request session.Request) error {
	switch {
	case !a.Allow:
		return nil
	case request.BlockedBy != "":
		return fmt.Errorf("%w (%s)", ErrBlocked, request.BlockedBy)
	case len(request.Questions) == 0 && len(a.Choices) > 0:
		return misfit("the request is no question: allow it or deny it")
	case len(a.Choices) != len(request.Questions):
		return misfit("the request takes one choice for each question: %d, not %d",
			len(request.Questions), len(a.Choices))
	}
	for i, choice := range a.Choices {
		question := request.Questions[i]
		isUnknown := func(number int) bool { return number < 1 || number > len(question.Options) }
		if slices.ContainsFunc(choice.Options, isUnknown) || strings.TrimSpace(choice.words(question)) == "" {
			return misfit("%q has no answer", question.Question)
		}
	}
	return nil
}

func (c Choice) words(question session.Question) string {
	var labels []string
	for _, number := range c.Options {
		labels = append(labels, question.Options[number-1].Label)
	}
	return cmp.Or(c.Text, strings.Join(labels, ", "))
}

// Describe returns an answer that fits its request in a few words.
func (a Answer) Describe(request session.Request) string {
	switch {
	case !a.Allow:
		return strings.TrimSuffix("denied: "+a.Reason, ": ")
	case len(a.Choices) == 0:
		return "allowed"
	}
	var chosen []string
	for i, choice := range a.Choices {
		chosen = append(chosen, choice.words(request.Questions[i]))
	}
	return "answered: " + strings.Join(chosen, "; ")
}

// Reply returns an answer that fits the tool's request as the client takes it.
func (a Answer) Reply(tool hookkit.Tool) hookkit.Reply {
	input := map[string]json.RawMessage{}
	switch {
	case !a.Allow:
		return hookkit.Deny(cmp.Or(strings.TrimSpace(a.Reason), "A person denied this request."))
	case len(a.Choices) > 0:
		answers := map[string]string{}
		for i, question := range session.Questions(tool, func(text string) string { return text }) {
			answers[question.Question] = a.Choices[i].words(question)
		}
		input["answers"], _ = json.Marshal(answers)
	case tool.Name != session.PlanTool:
		return hookkit.Allow("")
	}
	// The client ignores a bare allow of a question or a plan.
	for name, value := range gjson.Parse(tool.Input).Map() {
		if input[name] == nil {
			input[name] = json.RawMessage(value.Raw)
		}
	}
	updated, _ := json.Marshal(input)
	return hookkit.Allow("").WithInput(string(updated))
}
