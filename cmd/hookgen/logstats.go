package main

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/history/suggest"
	"example.com/hookkit/rules"
)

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
	}{
		kinds[journal.Allow], kinds[journal.Abstain], kinds[journal.Block],
		mostFrequent(byRule, shown), mostFrequent(left, shown),
	}
	if c.Bool("json") {
		return printJSON(stats)
	}
	fmt.Printf("%d dialogs saved, %d left to a person, %d blocks\n",
		stats.DialogsSaved, stats.LeftToPerson, stats.Blocks)
	return cmp.Or(
		printTallies("Noisiest rules", stats.Rules),
		printTallies("Most often left to a person", stats.Commands),
	)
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
