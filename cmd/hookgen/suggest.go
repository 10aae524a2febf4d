package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/history/suggest"
	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit"
)

func suggestCommand() *cli.Command {
	return &cli.Command{
		Name:      "suggest",
		Usage:     "suggest rules for the permission dialogs that recur",
		ArgsUsage: "[TRANSCRIPT...] [FILE.toml]",
		Description: example(
			"It lists the narrowest rules that would have saved the most dialogs. --write\n"+
				"adds those that you choose to FILE.toml, to --policy, or else to the project's\n"+
				"policy.",
			"hookgen suggest --since 7d",
			"hookgen suggest --replay --write",
		),
		Flags: []cli.Flag{
			textFlag("since", "only history after `TIME`, or within a duration such as 12h or 7d"),
			switchFlag("replay", "also read each TRANSCRIPT, or with none all of Claude Code's"),
			switchFlag("write", "ask about each suggestion, and add the chosen ones to a policy file"),
			&cli.StringSliceFlag{Name: "only", Usage: "keep only the suggestion with this `RULE`; may be repeated"},
			yesFlag(), policyFlag(), stateDirFlag(), jsonFlag(),
		},
		Action: runSuggest,
	}
}

func runSuggest(c *cli.Context) error {
	target, transcripts := pathFlag(c, "policy"), c.Args().Slice()
	isTarget := func(arg string) bool { return !c.Bool("replay") || strings.HasSuffix(arg, ".toml") }
	if i := slices.IndexFunc(transcripts, isTarget); i >= 0 && c.Bool("write") {
		target = transcripts[i]
		transcripts = slices.Delete(transcripts, i, i+1)
	}
	if len(transcripts) > 0 && !c.Bool("replay") {
		return usage(fmt.Errorf("%q is read only with --replay", transcripts[0]))
	}
	suggestions, err := findSuggestions(c, transcripts)
	if err != nil {
		return err
	}
	if only := c.StringSlice("only"); len(only) > 0 {
		isLeftOut := func(s suggest.Suggestion) bool { return !slices.Contains(only, s.Rule) }
		suggestions = slices.DeleteFunc(suggestions, isLeftOut)
		if len(suggestions) == 0 {
			return usage(errors.New("--only names no rule that is suggested"))
		}
	}
	if err := printSuggestions(c, suggestions); err != nil || !c.Bool("write") {
		return err
	}
	return writeSuggestions(c, target, suggestions)
}

// pastCalls counts equal calls, so that each is judged once.
type pastCalls map[pastCallKey]suggest.Call

type pastCallKey struct{ dir, tool, subject string }

func (p pastCalls) add(call suggest.Call) {
	key := pastCallKey{call.Event.CWD, call.Event.Tool.Name, hookenv.Subject(call.Event.Tool)}
	call.Count += p[key].Count
	p[key] = call
}

func findSuggestions(c *cli.Context, transcripts []string) ([]suggest.Suggestion, error) {
	since, err := sinceFlag(c)
	if err != nil {
		return nil, err
	}
	options := ruleOptions(c)
	if _, err := os.Stat(options.PolicyFile); err != nil && c.Bool("write") {
		options.PolicyFile = "" // it is about to be made
	}
	j, err := newJudge(c, options)
	if err != nil {
		return nil, err
	}
	records, err := store.Records(stateDir(c), since, warn)
	if err != nil {
		return nil, err
	}
	dialogs, letThrough, replayed := pastCalls{}, pastCalls{}, pastCalls{}
	for _, r := range records {
		switch {
		case r.Kind == journal.Abstain:
			dialogs.add(suggest.Call{Event: suggest.Event(r), Policy: j.policy(r.CWD), Count: r.Count})
		case r.Kind == journal.Allow && r.Rule != "":
			letThrough.add(suggest.Call{Event: suggest.Event(r), Policy: j.policy(r.CWD), Count: r.Count})
		}
	}
	if c.Bool("replay") {
		_, err = eachPastCall(transcripts, func(_, project string, event *hookkit.Event) {
			name := event.Tool.Name
			// A transcript does not say what was asked, and for these tools the client asks by default.
			if event.Tool.Source() != "" || strings.HasPrefix(name, "Web") || strings.HasPrefix(name, "mcp__") {
				replayed.add(suggest.Call{Event: event, Policy: j.policy(project), Count: 1})
			}
		})
		if err != nil {
			return nil, err
		}
	}
	for key, call := range replayed {
		if call.Count > dialogs[key].Count { // the history holds some of the same calls
			dialogs[key] = call
		}
	}
	return suggest.From(slices.Collect(maps.Values(dialogs)), slices.Collect(maps.Values(letThrough))), nil
}

func printSuggestions(c *cli.Context, suggestions []suggest.Suggestion) error {
	if len(suggestions) == 0 {
		warn("nothing to suggest")
		return nil
	}
	if c.Bool("json") {
		return printJSON(suggestions...)
	}
	rows := [][]string{{"SAVES", "SUGGESTION"}}
	for _, s := range suggestions {
		rows = append(rows, []string{strconv.Itoa(s.Count), describeSuggestion(s)})
	}
	return terminal.Table(os.Stdout, rows)
}

func describeSuggestion(s suggest.Suggestion) string {
	switch s.Kind {
	case suggest.Except:
		return "an exception to " + s.Rule + " for " + s.Command
	case suggest.Mode:
		return "work mode: [arbiter] " + s.Rule
	default:
		return "allow " + s.Rule
	}
}
