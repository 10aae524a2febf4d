package main

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules"
)

func rulesCommand() *cli.Command {
	return &cli.Command{
		Name:      "rules",
		Usage:     "list the guard's rules, or show one",
		ArgsUsage: "[ID]",
		Description: example(
			"ID is a rule, a pack, or a pattern such as 'git.*'.",
			"hookgen rules git.force-push",
		),
		Flags: []cli.Flag{
			switchFlag("markdown", "print the rule reference"), policyFlag(), roleFlag(), stateDirFlag(), jsonFlag(),
		},
		Action: showRules,
	}
}

func showRules(c *cli.Context) error {
	if err := wantArgs(c, 0, 1); err != nil {
		return err
	}
	policy, err := loadPolicy(c)
	if err != nil {
		return err
	}
	list := policy.Rules()
	if id := c.Args().First(); id != "" {
		var ids []string
		list = slices.DeleteFunc(list, func(r rules.Rule) bool {
			ids = append(ids, r.ID)
			matched, _ := path.Match(id, r.ID)
			return !matched && !strings.HasPrefix(r.ID, id+".")
		})
		if len(list) == 0 {
			return usage(fmt.Errorf("there is no rule %q; the nearest is %s", id, userfile.Nearest(id, ids)))
		}
	}
	switch {
	case c.Bool("json"):
		return printJSON(list...)
	case c.Bool("markdown"):
		_, err := fmt.Print(terminal.SafeLines(reference(list)))
		return err
	case len(list) == 1:
		return terminal.Table(os.Stdout, details(list[0]))
	}
	rows := [][]string{{"RULE", "ACTION", "REASON"}}
	for _, r := range list {
		rows = append(rows, []string{r.ID, shownAction(r), r.Reason})
		for _, exception := range r.Exceptions {
			rows = append(rows, []string{"", "except", exception.For})
		}
	}
	return terminal.Table(os.Stdout, rows)
}

func shownAction(r rules.Rule) string {
	if r.Locked {
		return string(r.Action) + " (locked)"
	}
	return string(r.Action)
}

func alternative(r rules.Rule, quote string) string {
	if r.Instead == "" {
		return r.Advice
	}
	return strings.TrimPrefix(r.Advice+": "+quote+r.Instead+quote, ": ")
}

func details(r rules.Rule) [][]string {
	rows := [][]string{
		{"rule:", r.ID}, {"action:", shownAction(r)}, {"why:", r.Reason}, {"instead:", alternative(r, "")},
	}
	for _, command := range r.Block {
		rows = append(rows, []string{"stops:", command})
	}
	for _, command := range r.Pass {
		rows = append(rows, []string{"passes:", command})
	}
	for _, exception := range r.Exceptions {
		rows = append(rows, []string{"except:", exception.String() + "   (from " + exception.Source + ")"})
	}
	return rows
}
