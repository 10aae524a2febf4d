package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/desk"
	"example.com/hookkit/cmd/internal/run/launch"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/cmd/internal/terminal"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name:      "status",
		Usage:     "show what each agent is doing, or how it ended",
		ArgsUsage: "[NAME...]",
		Description: example(
			"An instance is one running or finished agent, known by its name. Those that\n"+
				"need a person come first, and then the newest. With one NAME it exits with that\n"+
				"instance's code.\n\n"+exitCodeHelp,
			"hookgen status",
			"hookgen status --needs-me",
		),
		Flags: []cli.Flag{
			switchFlag("watch", "keep showing it; on a terminal, with keys to answer, stop and read the log"),
			textFlag("since", "only those with an event after `TIME`, or within a duration such as 12h"),
			switchFlag("live", "only those that have not ended"),
			switchFlag("needs-me", "only those that wait for a person"),
			switchFlag("all", fmt.Sprintf("list all that have ended, not only the newest %d", endedRows)),
			stateDirFlag(), jsonFlag(),
		},
		Action: status,
	}
}

// endedRows is how many ended instances the table has when nothing else is asked for.
const endedRows = 20

type statusRow struct {
	session.View
	// Tokens is 0 unless TokensKnown, which needs a transcript of Claude Code's.
	Tokens      int64 `json:"tokens"`
	TokensKnown bool  `json:"tokens_known"`
	// hidden means that a filter leaves it out.
	hidden bool
	// run is the id of its hookgen run, while there is one to stop.
	run string
}

func (r statusRow) tokensText() string {
	if !r.TokensKnown {
		return "unknown"
	}
	return strconv.FormatInt(r.Tokens, 10)
}

func status(c *cli.Context) error {
	if _, err := sinceFlag(c); err != nil {
		return err
	}
	if c.Bool("watch") && !c.Bool("json") && desk.HasScreen() {
		return desk.Run(deskFleet{c, stateDir(c)})
	}
	for shown := ""; ; time.Sleep(time.Second) {
		all, err := statusRows(c, func(err error) { warn(err.Error()) })
		if err != nil {
			return err
		}
		rows := slices.DeleteFunc(slices.Clone(all), func(row statusRow) bool { return row.hidden })
		// Without a screen to redraw, only a change is printed.
		if now := fmt.Sprint(len(rows), summarize(rows)); now != shown {
			shown = now
			if err := printStatus(c, rows, len(all)); err != nil {
				return err
			}
		}
		switch {
		case c.Bool("watch"):
		case c.NArg() == 1:
			return exitCode(all[0].Status.ExitCode())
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

func statusRows(c *cli.Context, unreadable func(error)) ([]statusRow, error) {
	since, err := sinceFlag(c)
	if err != nil {
		return nil, err
	}
	var states []session.State
	for _, name := range c.Args().Slice() {
		state, err := session.Log{Dir: stateDir(c), Instance: name}.Read()
		if err != nil {
			return nil, err
		}
		states = append(states, state)
	}
	if c.NArg() == 0 {
		if states, err = session.All(stateDir(c)); err != nil {
			unreadable(err)
		}
		slices.SortFunc(states, func(a, b session.State) int { return a.UpdatedAt.Compare(b.UpdatedAt) })
	}
	rows, transcripts := make([]statusRow, len(states)), make([]string, len(states))
	for i := range states {
		row := &rows[i]
		row.View = states[i].View(time.Now())
		failsLive, failsNeedsMe := c.Bool("live") && !row.Active(), c.Bool("needs-me") && !row.NeedsPerson()
		row.hidden = row.UpdatedAt.Before(since) || failsLive || failsNeedsMe
		if !row.hidden && row.Client == "" {
			transcripts[i] = row.TranscriptPath
		}
		if launch.IsRunning(states[i]) {
			row.run = states[i].Run.ID
		}
	}
	tokens := transcript.Tokens(stateDir(c).Path("tokens.json"), transcripts)
	for i := range rows {
		rows[i].Tokens, rows[i].TokensKnown = tokens[transcripts[i]]
	}
	return rows, nil
}

// withoutOlder keeps the active rows and the first few others.
func withoutOlder(rows []statusRow) []statusRow {
	ended := 0
	rows = slices.DeleteFunc(rows, func(row statusRow) bool {
		if row.Active() {
			return false
		}
		ended++
		return ended > endedRows
	})
	if ended > endedRows {
		warn(fmt.Sprintf("%d older instances are left out; --all or --since shows them", ended-endedRows))
	}
	return rows
}

func printStatus(c *cli.Context, rows []statusRow, recorded int) error {
	if c.Bool("json") {
		return printJSON(rows...)
	}
	switch {
	case recorded == 0:
		warn("no hook has recorded anything yet")
		return nil
	case len(rows) == 0:
		warn("no instance matches")
		return nil
	case c.NArg() == 0:
		slices.SortFunc(rows, func(a, b statusRow) int { return session.ByUrgency(a.View, b.View) })
		if !c.Bool("all") && !c.IsSet("since") {
			rows = withoutOlder(rows)
		}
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
		table = append(table, []string{
			row.Instance, string(row.Status), age, dir,
			strconv.Itoa(row.Blocks), strconv.Itoa(row.Approvals), row.tokensText(), last,
		})
	}
	return terminal.Table(os.Stdout, table)
}
