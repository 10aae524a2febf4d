package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/terminal"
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
	records, older, err := store.Newest(stateDir(c), query, warn)
	if err != nil {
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
	}
	if r.Code != "" {
		why += " (allow-once " + r.Code + ")"
	}
	when := r.Time.Local().Format(time.DateTime)
	return []string{
		when, r.Instance, kind, terminal.Clip(r.Tool, 40), terminal.Clip(subject, 70), terminal.Clip(why, 120),
	}
}
