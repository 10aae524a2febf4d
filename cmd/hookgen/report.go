package main

import (
	"bufio"
	"cmp"
	"errors"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/history/page"
	"example.com/hookkit/cmd/internal/history/report"
	"example.com/hookkit/cmd/internal/rescue"
	"example.com/hookkit/rules"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:  "report",
		Usage: "show what each run cost, how long it took and what it changed",
		Description: example(
			"What needs a person comes first. With --json, the runs are oldest first.",
			"hookgen report --since 12h",
		),
		Flags: []cli.Flag{
			textFlag("since", "only runs active after `TIME`, or within a duration such as 12h or 7d"),
			textFlag("html", "write a self-contained page to `FILE` instead of the text"),
			stateDirFlag(), jsonFlag(),
		},
		Action: showReport,
	}
}

func showReport(c *cli.Context) error {
	since, err := sinceFlag(c)
	if err != nil {
		return err
	}
	if c.IsSet("html") && c.String("html") == "" {
		return usage(errors.New("--html needs the name of a file"))
	}
	dir := stateDir(c)
	request := report.Request{Shelf: rescue.ShelfOf(dir, consent.Load(dir, rules.Options{})), Since: since, Warn: warn}
	if c.IsSet("state-dir") {
		request.UndoFlags = []string{"--state-dir", string(dir)}
	}
	built := report.Build(request)
	if c.IsSet("html") {
		if err := page.Write(c.String("html"), built, time.Local); err != nil || !c.Bool("json") {
			return usage(err)
		}
	}
	switch {
	case c.Bool("json"):
		return printJSON(built)
	case len(built.Runs) == 0:
		warn("there is no run to report on")
		return nil
	}
	out := bufio.NewWriter(os.Stdout)
	return cmp.Or(built.WriteText(out), out.Flush())
}
