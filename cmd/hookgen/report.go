package main

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/history/page"
	"example.com/hookkit/cmd/internal/history/report"
	"example.com/hookkit/rules"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "show what each run did and cost, and which need a person",
		ArgsUsage: "[NAME]",
		Description: example(
			"What needs a person comes first. With a NAME it shows that run whole, and the\n"+
				"commands to merge it, to resume it and to throw it away.",
			"hookgen report --since 12h",
			"hookgen report w1 --diff",
		),
		Flags: []cli.Flag{
			textFlag("since", "only runs active after `TIME`, or within a duration such as 12h or 7d"),
			switchFlag("diff", "with a NAME, show the run's patch too"),
			textFlag("html", "write a self-contained page to `FILE` instead of the text"),
			stateDirFlag(), jsonFlag(),
		},
		Action: showReport,
	}
}

func reportRequest(c *cli.Context) report.Request {
	request := report.Request{Archive: openArchive(c, consent.Load(stateDir(c), rules.Options{})), Warn: warn}
	if c.IsSet("state-dir") {
		request.Flags = []string{"--state-dir", string(stateDir(c))}
	}
	return request
}

func buildReport(request report.Request) report.Report {
	line := startProgress("reading the history")
	defer line.end()
	request.Progress = line.show
	return report.Build(request)
}

func showReport(c *cli.Context) error {
	const detailedOnPage, patchOnPage = 40, 32 << 10
	since, err := sinceFlag(c)
	switch {
	case err != nil:
		return err
	case c.IsSet("html") && c.String("html") == "":
		return usage(errors.New("--html needs the name of a file"))
	case c.Bool("diff") && c.NArg() == 0:
		return usage(errors.New("--diff needs the NAME of a run"))
	}
	request := reportRequest(c)
	if request.Name, request.Since = c.Args().First(), since; c.IsSet("html") {
		request.Detailed, request.PatchBytes = detailedOnPage, patchOnPage
	} else if request.Name != "" {
		request.Detailed = math.MaxInt
	}
	if c.Bool("diff") && !c.IsSet("html") {
		request.PatchBytes = math.MaxInt
	}
	built := buildReport(request)
	if request.Name != "" && len(built.Runs) == 0 {
		return usage(fmt.Errorf("no run is named %q; hookgen report lists them", request.Name))
	}
	if c.IsSet("html") {
		if err := page.Write(c.String("html"), built, time.Local); err != nil || !c.Bool("json") {
			return usage(err)
		}
	}
	for _, run := range built.Runs {
		if c.Bool("diff") && run.Patch == "" && len(run.Diff) > 0 {
			warn("the checkpoints of " + run.Instance + " are no longer kept, so there is no patch")
		}
	}
	switch {
	case c.Bool("json"):
		err = printJSON(built)
	case request.Name != "":
		_, err = fmt.Print(built.Whole())
	case len(built.Runs) > 0:
		_, err = fmt.Print(built.Overview())
	default:
		warn("there is no run to report on")
	}
	return err
}
