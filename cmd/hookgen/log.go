package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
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
		Name:  "log",
		Usage: "list blocks, arbiter decisions and outcomes",
		Description: example(
			"The newest record comes last. Calls that the guard passed are not recorded.",
			"hookgen log --since 12h --rule 'git.*'",
		),
		Flags: []cli.Flag{
			textFlag("since", "only records after `TIME`, or within a duration such as 12h or 7d"),
			textFlag("instance", "only records of the instance `NAME`"),
			textFlag("rule", "only records of the rule `ID`, which may end in *"),
			textFlag("kind", "only one `KIND`: block, ask, warn, rescue, allow, abstain, answer, deny, "+
				"outcome, status or request"),
			&cli.IntFlag{Name: "limit", Value: 50, Usage: "at most the newest `N` records; 0 is all"},
			switchFlag("stats", "count the dialogs saved, the noisiest rules and what is most often left to a person"),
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
	query := store.Query{Since: since, Wants: logFilter(c), Limit: limit}
	if c.Bool("stats") {
		query.Limit = 0
	}
	line := startProgress("reading the history")
	records, older, err := store.Newest(stateDir(c), query, warn)
	if line.end(); err != nil {
		return err
	}
	if c.Bool("stats") {
		return showStats(c, records)
	}
	defer noteLeftOut(len(records), older)
	for i := range records {
		records[i] = records[i].Redacted()
	}
	if c.Bool("json") {
		return printJSON(records...)
	}
	if len(records) == 0 {
		warn("no records")
	}
	var rows [][]string
	for _, r := range records {
		rows = append(rows, logRow(r))
	}
	return terminal.Table(os.Stdout, rows)
}

// logFilter leaves the kinds that hookgen events is for until they are asked for.
func logFilter(c *cli.Context) func(store.Label) bool {
	kind, rule, instance := journal.Kind(c.String("kind")), c.String("rule"), c.String("instance")
	byKind, byRule, byInstance := c.IsSet("kind"), c.IsSet("rule"), c.IsSet("instance")
	return func(label store.Label) bool {
		isOtherKind, isOtherInstance := byKind && label.Kind != kind, byInstance && label.Instance != instance
		if isOtherKind || isOtherInstance {
			return false
		}
		if byRule {
			matches, _ := path.Match(rule, label.Rule)
			return matches && label.Rule != ""
		}
		isForEvents := label.Kind == journal.Status || label.Kind == journal.Request
		return byKind || !isForEvents
	}
}

func noteLeftOut(shown, older int) {
	total := strconv.Itoa(shown + older)
	if older == store.MostCounted {
		total = "more than " + strconv.Itoa(older)
	}
	if older > 0 {
		warn(fmt.Sprintf("these are the newest %d of %s records; --limit 0 shows all", shown, total))
	}
}

func logRow(r journal.Record) []string {
	kind := string(r.Kind)
	if r.Count > 1 {
		kind += fmt.Sprintf(" ×%d", r.Count)
	}
	subject, why := r.Command, cmp.Or(r.Rule, r.Reason)
	if r.Kind == journal.Outcome || r.Kind == journal.Status {
		subject, why = r.Status, cmp.Or(r.Reason, r.Command)
	} else if r.IsLeak() {
		why = r.Reason // which names what to rotate
	}
	if r.Code != "" {
		why += " (allow-once " + r.Code + ")"
	}
	when := r.Time.Local().Format(time.DateTime)
	return []string{
		when, r.Instance, kind, terminal.Clip(r.Tool, 40), terminal.Clip(subject, 70), terminal.Clip(why, 120),
	}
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

// A tally is how often something happened.
type tally struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

func mostFrequent(counts map[string]int, limit int) []tally {
	tallies := []tally{}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		tallies = append(tallies, tally{name, counts[name]})
	}
	slices.SortStableFunc(tallies, func(a, b tally) int { return b.Count - a.Count })
	return tallies[:min(limit, len(tallies))]
}

func printTallies(heading string, tallies []tally) error {
	if len(tallies) > 0 {
		fmt.Printf("\n%s\n", heading)
	}
	var rows [][]string
	for _, entry := range tallies {
		rows = append(rows, []string{strconv.Itoa(entry.Count), terminal.Clip(entry.Name, 100)})
	}
	return terminal.Table(os.Stdout, rows)
}

// inspectStoreCommand lets package store open a database in a child process, since a damaged one can crash its reader.
func inspectStoreCommand() *cli.Command {
	inspect := func(c *cli.Context) error {
		answer, err := store.Inspect(c.Args().First())
		if err == nil {
			fmt.Print(answer)
		}
		return err
	}
	return &cli.Command{Name: store.InspectCommand, ArgsUsage: "FILE", Hidden: true, Action: inspect}
}
