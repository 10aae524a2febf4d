package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/cmd/internal/terminal"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name:        "status",
		Usage:       "show how each instance stands",
		ArgsUsage:   "[NAME...]",
		Description: example("With one NAME it exits with that instance's code.\n\n"+exitCodeHelp, "hookgen status"),
		Flags:       []cli.Flag{switchFlag("watch", "keep showing it"), stateDirFlag(), jsonFlag()},
		Action:      status,
	}
}

type statusRow struct {
	session.View
	Tokens int64 `json:"tokens"`
}

func status(c *cli.Context) error {
	redraws := c.Bool("watch") && !c.Bool("json") && terminal.Is(os.Stdout)
	for shown := ""; ; time.Sleep(time.Second) {
		rows, err := statusRows(c)
		if err != nil {
			return err
		}
		// Without a screen to redraw, only a change is printed.
		if now := fmt.Sprint(len(rows), summarize(rows)); redraws || now != shown {
			if shown = now; redraws {
				fmt.Print("\x1b[H\x1b[2J")
			}
			if err := printStatus(c, rows); err != nil {
				return err
			}
		}
		switch {
		case c.Bool("watch"):
		case c.NArg() == 1:
			return exitCode(rows[0].Status.ExitCode())
		default:
			return nil
		}
	}
}

func summarize(rows []statusRow) string {
	var summary strings.Builder
	for _, row := range rows {
		summary.WriteString(string(row.Status) + strconv.FormatInt(row.UpdatedAt.UnixNano(), 10))
	}
	return summary.String()
}

func statusRows(c *cli.Context) ([]statusRow, error) {
	var states []session.State
	for _, name := range c.Args().Slice() {
		state, err := session.Log{Dir: stateDir(c), Instance: name}.Read()
		if err != nil {
			return nil, err
		}
		states = append(states, state)
	}
	if c.NArg() == 0 {
		var err error
		if states, err = session.All(stateDir(c)); err != nil {
			warn(err.Error())
		}
		slices.SortFunc(states, func(a, b session.State) int { return a.UpdatedAt.Compare(b.UpdatedAt) })
	}
	rows, transcripts := make([]statusRow, len(states)), make([]string, len(states))
	for i := range states {
		rows[i].View, transcripts[i] = states[i].View(time.Now()), states[i].Outcome.TranscriptPath
	}
	tokens := transcript.Tokens(stateDir(c).Path("tokens.json"), transcripts)
	for i := range rows {
		rows[i].Tokens = tokens[transcripts[i]]
	}
	return rows, nil
}

func printStatus(c *cli.Context, rows []statusRow) error {
	if c.Bool("json") {
		return printJSON(rows...)
	}
	if len(rows) == 0 {
		warn("no hook has recorded anything yet")
		return nil
	}
	home, _ := os.UserHomeDir()
	table := [][]string{{"INSTANCE", "STATUS", "AGE", "DIRECTORY", "BLOCKS", "APPROVALS", "TOKENS", "LAST"}}
	for _, row := range rows {
		age, dir := "-", row.CWD
		if !row.UpdatedAt.IsZero() {
			age = terminal.Age(time.Since(row.UpdatedAt))
		}
		if below, ok := strings.CutPrefix(dir, home+"/"); ok {
			dir = "~/" + below
		}
		last := terminal.Clip(strings.Join(strings.Fields(terminal.Clip(row.Message, 400)), " "), 80)
		table = append(table, []string{row.Instance, string(row.Status), age, dir, strconv.Itoa(row.Blocks), strconv.Itoa(row.Approvals), strconv.FormatInt(row.Tokens, 10), last})
	}
	return terminal.Table(os.Stdout, table)
}
