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

func reference(list []rules.Rule) string {
	var page strings.Builder
	page.WriteString(`# Rules

<!-- Generated from the rules by make docs. -->

Each rule blocks unless it says otherwise, and a [policy](policy.md) can change that. ` +
		`The examples are run as tests, on the
[fixtures' machine](tables.md#the-machine). [The guard](guard.md) explains how commands and paths are resolved.
`)
	previous := ""
	for _, r := range list {
		if pack, _, _ := strings.Cut(r.ID, "."); pack != previous {
			fmt.Fprintf(&page, "\n## %s\n", pack)
			previous = pack
		}
		fmt.Fprintf(&page, "\n### %s\n\n%s", r.ID, r.Reason)
		if r.Action != rules.Block {
			fmt.Fprintf(&page, " Its action is `%s`.", r.Action)
		}
		fmt.Fprintf(&page, "\n\n%s\n\n```text\n", alternative(r, "`"))
		for _, row := range details(r)[4:] {
			fmt.Fprintf(&page, "%-8s%s\n", row[0], row[1])
		}
		page.WriteString("```\n")
	}
	return page.String()
}
