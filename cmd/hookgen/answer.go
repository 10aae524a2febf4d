package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/run/answer"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/terminal"
)

func answerCommand() *cli.Command {
	return &cli.Command{
		Name:      "answer",
		Usage:     "answer the request that an instance is waiting on",
		ArgsUsage: "NAME [CHOICE...]",
		Description: example(
			"The instance must run with --on-prompt wait. Give one CHOICE for each question,\n"+
				"by label or number. With no answer it shows the request and asks. It exits 1\n"+
				"when nothing is pending, and 64 when the answer does not fit.",
			"hookgen answer w1 --allow",
			"hookgen answer w1 --deny 'Use the staging database'",
			"hookgen answer w1 Postgres 2",
		),
		Flags: []cli.Flag{
			switchFlag("allow", "allow the call, or approve the plan"),
			textFlag("deny", "refuse it, or send the plan back, and tell the model `TEXT`"),
			textFlag("text", "answer with your own `TEXT` instead of one CHOICE"),
			textFlag("request", "answer only the request with this `ID`, which status --json shows"),
			stateDirFlag(), jsonFlag(),
		},
		Action: func(c *cli.Context) error {
			err := sendAnswer(c)
			switch {
			case errors.As(err, new(answer.MisfitError)):
				return usage(fmt.Errorf("%w; nothing was sent", err))
			case errors.Is(err, answer.ErrNothingPending), errors.Is(err, answer.ErrTooLate),
				errors.Is(err, answer.ErrBlocked):
				warn(err.Error())
				return exitCode(exitCheckFailed)
			}
			return err
		},
	}
}

// A word is an argument, or the value of a --text among the arguments.
type word struct {
	text string
	free bool
}

func answerWords(args []string) (name string, words []word) {
	for _, arg := range args {
		if text, free := strings.CutPrefix(arg, freeTextPrefix); free || name != "" {
			words = append(words, word{text, free})
		} else {
			name = arg
		}
	}
	return name, words
}

func sendAnswer(c *cli.Context) error {
	name, words := answerWords(c.Args().Slice())
	allows, denies := c.Bool("allow"), c.IsSet("deny")
	switch {
	case name == "":
		return flagError(c, errors.New("NAME is missing"), true)
	case allows && denies, (allows || denies) && len(words) > 0:
		return flagError(c, errors.New("give only one of --allow, --deny and choices"), true)
	case c.IsSet("request") && c.String("request") == "":
		return flagError(c, errors.New("--request is empty"), true)
	}
	log := session.Log{Dir: stateDir(c), Instance: name}
	request, err := answer.Pending(log, c.String("request"))
	if err != nil {
		return err
	}
	given := answer.Answer{Allow: allows, Reason: c.String("deny")}
	if len(words) > 0 {
		given, err = chosenAnswer(request, words)
	} else if !allows && !denies {
		given, err = askForAnswer(c, request)
	}
	if err != nil {
		return err
	}
	if err := answer.Send(log, request, given); err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(struct {
			Instance string          `json:"instance"`
			Request  session.Request `json:"request"`
			Answer   answer.Answer   `json:"answer"`
		}{name, request, given})
	}
	say(fmt.Sprintf("%s: %s (%s)", name, given.Describe(request), terminal.Clip(request.Summary(), 100)))
	return nil
}

func chosenAnswer(request session.Request, words []word) (given answer.Answer, err error) {
	given = answer.Answer{Allow: true, Choices: make([]answer.Choice, len(words))}
	if len(words) != len(request.Questions) {
		return given, given.Fits(request)
	}
	for i, word := range words {
		if word.free {
			given.Choices[i].Text = word.text
		} else if given.Choices[i], err = answer.Choose(request.Questions[i], word.text); err != nil {
			break
		}
	}
	return given, err
}

func askForAnswer(c *cli.Context, request session.Request) (answer.Answer, error) {
	shown := os.Stdout
	if c.Bool("json") {
		shown = os.Stderr
	}
	printRequest(shown, request)
	input := bufio.NewReader(os.Stdin)
	ask := func(question string) (string, error) {
		fmt.Fprint(os.Stderr, terminal.Safe(question)+" ")
		line, err := input.ReadString('\n')
		if err != nil && line == "" {
			fmt.Fprintln(os.Stderr)
			const advice = "pass --allow, --deny TEXT or choices"
			return "", usage(errors.New("no answer was given, so nothing was sent; " + advice))
		}
		return strings.TrimSpace(line), nil
	}
	if len(request.Questions) == 0 {
		return askToAllow(ask)
	}
	given := answer.Answer{Allow: true}
	for len(given.Choices) < len(request.Questions) {
		question := request.Questions[len(given.Choices)]
		line, err := ask(question.Question + " [number, label, or : and your own words]")
		if err != nil {
			return given, err
		}
		choice, err := answer.Choose(question, line)
		if text, free := strings.CutPrefix(line, ":"); err != nil && free && text != "" {
			choice, err = answer.Choice{Text: strings.TrimSpace(text)}, nil
		}
		if err != nil {
			warn(err.Error())
			continue
		}
		given.Choices = append(given.Choices, choice)
	}
	return given, nil
}

func askToAllow(ask func(question string) (string, error)) (answer.Answer, error) {
	for {
		line, err := ask("Allow it? [y/n]")
		switch line = strings.ToLower(line); {
		case err != nil:
			return answer.Answer{}, err
		case line == "y" || line == "yes":
			return answer.Answer{Allow: true}, nil
		case line == "n" || line == "no":
			reason, err := ask("What should the model be told?")
			return answer.Answer{Reason: reason}, err
		}
	}
}

func printRequest(out *os.File, request session.Request) {
	show := func(text string) { _, _ = fmt.Fprintln(out, "  "+terminal.Safe(text)) }
	if request.Plan != "" {
		show(request.Tool + ":")
		for line := range strings.SplitSeq(strings.TrimSpace(request.Plan), "\n") {
			show("  " + line)
		}
	} else if request.Command != "" {
		show(request.Tool + ": " + request.Command)
	}
	for _, question := range request.Questions {
		show(question.Question)
		for i, option := range question.Options {
			show(fmt.Sprintf("  %d. %s: %s", i+1, option.Label, option.Description))
		}
	}
	show("why: " + request.Reason)
	if request.ID != "" {
		show("request: " + request.ID)
	}
}
