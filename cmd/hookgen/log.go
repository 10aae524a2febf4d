package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/history/suggest"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/rules"
)

func logCommand() *cli.Command {
	return &cli.Command{
		Name:        "log",
		Usage:       "list blocks, arbiter decisions and outcomes",
		Description: example("The newest record comes last. Calls that the guard passed are not recorded.", "hookgen log --since 12h --rule 'git.*'"),
		Flags: []cli.Flag{
			textFlag("since", "only records after `TIME`, or within a duration such as 12h or 7d"),
			textFlag("instance", "only records of the instance `NAME`"),
			textFlag("rule", "only records of the rule `ID`, which may end in *"),
			textFlag("kind", "only one `KIND`: block, ask, warn, rescue, allow, abstain, answer, deny or outcome"),
			&cli.IntFlag{Name: "limit", Value: 50, Usage: "at most the newest `N` records; 0 is all"},
			switchFlag("stats", "count the dialogs saved, the noisiest rules and the commands most often left to a person"),
			stateDirFlag(), jsonFlag(),
		},
		Action: showLog,
	}
}

func showLog(c *cli.Context) error {
	since, err := sinceFlag(c)
	if err != nil {
		return err
	}
	limit := c.Int("limit")
	if limit < 0 {
		return usage(errors.New("--limit must be 0 or more"))
	}
	records, err := store.Records(stateDir(c), since, warn)
	if err != nil {
		return err
	}
	records = slices.DeleteFunc(records, func(r journal.Record) bool {
		ruleMatches, _ := path.Match(c.String("rule"), r.Rule)
		return c.IsSet("rule") && (!ruleMatches || r.Rule == "") || c.IsSet("instance") && r.Instance != c.String("instance") ||
			c.IsSet("kind") && string(r.Kind) != c.String("kind")
	})
	if c.Bool("stats") {
		return showStats(c, records)
	}
	if limit > 0 {
		records = records[max(0, len(records)-limit):]
	}
	if c.Bool("json") {
		return printJSON(records...)
	}
	if len(records) == 0 {
		warn("no records")
	}
	var rows [][]string
	for _, r := range records {
		kind := string(r.Kind)
		if r.Count > 1 {
			kind += fmt.Sprintf(" ×%d", r.Count)
		}
		subject, why := r.Command, cmp.Or(r.Rule, r.Reason)
		if r.Kind == journal.Outcome {
			subject, why = r.Status, r.Reason
		}
		if r.Code != "" {
			why += " (allow-once " + r.Code + ")"
		}
		rows = append(rows, []string{r.Time.Local().Format(time.DateTime), r.Instance, kind, terminal.Clip(subject, 70), terminal.Clip(why, 120)})
	}
	return terminal.Table(os.Stdout, rows)
}

func showStats(c *cli.Context, records []journal.Record) error {
	const shown = 10
	kinds, byRule, left := map[journal.Kind]int{}, map[string]int{}, leftByShape(c, records)
	for _, r := range records {
		switch {
		case r.Rule != "" && r.Kind == journal.Allow:
			continue // an allow-once saves no dialog
		case r.Rule != "":
			byRule[r.Rule] += r.Count
		}
		kinds[r.Kind] += r.Count
	}
	stats := struct {
		DialogsSaved int     `json:"dialogs_saved"`
		LeftToPerson int     `json:"left_to_person"`
		Blocks       int     `json:"blocks"`
		Rules        []tally `json:"rules"`
		Commands     []tally `json:"commands"`
	}{kinds[journal.Allow], kinds[journal.Abstain], kinds[journal.Block], mostFrequent(byRule, shown), mostFrequent(left, shown)}
	if c.Bool("json") {
		return printJSON(stats)
	}
	fmt.Printf("%d dialogs saved, %d left to a person, %d blocks\n", stats.DialogsSaved, stats.LeftToPerson, stats.Blocks)
	return cmp.Or(printTallies("Noisiest rules", stats.Rules), printTallies("Most often left to a person", stats.Commands))
}

// leftByShape counts the dialogs by the shape of their cause. A shape with only one command goes by that command.
func leftByShape(c *cli.Context, records []journal.Record) map[string]int {
	j, _ := newJudge(c, rules.Options{}) // under a broken policy an older record stays by itself
	byShape := map[string]map[string]int{}
	for _, r := range records {
		if r.Kind != journal.Abstain {
			continue
		}
		if r.Shape == "" {
			r.Shape = cmp.Or(j.policy(r.CWD).Arbitrate(suggest.Event(r), rules.ArbiterOptions{}).Shape, r.Command)
		}
		if byShape[r.Shape] == nil {
			byShape[r.Shape] = map[string]int{}
		}
		byShape[r.Shape][r.Command] += r.Count
	}
	left := map[string]int{}
	for name, commands := range byShape {
		for command, count := range commands {
			if len(commands) == 1 {
				name = command
			}
			left[name] += count
		}
	}
	return left
}
