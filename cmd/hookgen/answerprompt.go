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
