package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules"
)

func replayCommand() *cli.Command {
	return &cli.Command{
		Name:      "replay",
		Usage:     "judge the tool calls in past transcripts, to try a policy out",
		ArgsUsage: "[TRANSCRIPT...]",
		Description: example(
			"With no TRANSCRIPT it reads all of Claude Code's. Nothing is run, rescued or\n"+
				"recorded. Calls are judged against the files as they are now. OLD stands in for\n"+
				"--policy, or else for the project's policy.",
			"hookgen replay --policy .claude/hookkit.toml",
		),
		Flags: []cli.Flag{
			policyFlag(), roleFlag(), arbiterFlag(),
			textFlag("against", "list only the verdicts that differ from those under the policy `OLD`"),
			stateDirFlag(), jsonFlag(),
		},
		Action: replay,
	}
}

type replaySummary struct {
	Transcripts  int            `json:"transcripts"`
	Calls        int            `json:"calls"`
	Blocked      int            `json:"blocked"`
	DialogsSaved int            `json:"dialogs_saved"`
	Rules        map[string]int `json:"rules"`
	Dialogs      int            `json:"dialogs"`
	// Unprompted counts the dialogs that a permission mode kept from showing.
	Unprompted struct {
		Dialogs int `json:"dialogs"`
		Saved   int `json:"dialogs_saved"`
	} `json:"unprompted"`
	Blocks []replayBlock `json:"blocks"`
}

type replayBlock struct {
	Transcript string `json:"transcript"`
	Rule       string `json:"rule"`
	Command    string `json:"command"`
	Part       string `json:"part,omitempty"`
}

type replayChange struct {
	Transcript string   `json:"transcript"`
	Command    string   `json:"command"`
	Old        replayed `json:"old"`
	New        replayed `json:"new"`
}

func replay(c *cli.Context) error {
	options := ruleOptions(c)
	current, err := newJudge(c, options)
	judges := []*judge{current}
	if c.IsSet("against") && err == nil {
		options.PolicyFile, options.SkipProjectPolicy = pathFlag(c, "against"), options.PolicyFile == ""
		judges = append(judges, nil)
		judges[1], err = newJudge(c, options)
	}
	if err != nil {
		return err
	}
	summary := replaySummary{Rules: map[string]int{}, Blocks: []replayBlock{}}
	var changes []replayChange
	line := startProgress("finding the transcripts")
	summary.Transcripts, err = eachPastCall(c.Args().Slice(), judges, line, func(call *pastCall) {
		now, old := call.verdicts[0], call.verdicts[len(judges)-1]
		if summary.add(call.file, call.event, now); old.Verdict != now.Verdict || old.Approved != now.Approved {
			changes = append(changes, replayChange{call.file, redacted(hookenv.Subject(call.event.Tool)), old, now})
		}
	})
	switch line.end(); {
	case err != nil:
		return err
	case !c.IsSet("against") && c.Bool("json"):
		return printJSON(summary)
	case !c.IsSet("against"):
		return summary.print()
	}
	defer warn(fmt.Sprintf("%d of %d verdicts change", len(changes), summary.Calls))
	if c.Bool("json") {
		return printJSON(changes...)
	}
	for _, change := range changes {
		say(fmt.Sprintf("%s -> %s: %s", change.Old, change.New, terminal.Clip(change.Command, 200)))
	}
	return nil
}

func redacted(text string) string { return secret.Redact(text, 2000) }

func (s *replaySummary) add(file string, event *hookkit.Event, a replayed) {
	s.Calls++
	if a.Rule != "" {
		s.Rules[a.Rule]++
	}
	if a.Verdict == rules.Block {
		s.Blocked++
		command := redacted(hookenv.Subject(event.Tool))
		s.Blocks = append(s.Blocks, replayBlock{file, a.Rule, command, redacted(a.part)})
	}
	dialogs, saved := &s.Dialogs, &s.DialogsSaved
	if slices.Contains([]string{"auto", "dontAsk", "bypassPermissions"}, event.PermissionMode) {
		dialogs, saved = &s.Unprompted.Dialogs, &s.Unprompted.Saved
	}
	if a.asks {
		*dialogs++
	}
	if a.Approved {
		*saved++
	}
}

func (s *replaySummary) print() error {
	const mostShown, longestWhole = 30, 60
	fmt.Printf("%d tool calls in %d transcripts: %d blocked, %d of about %d dialogs saved\n",
		s.Calls, s.Transcripts, s.Blocked, s.DialogsSaved, s.Dialogs)
	if s.Unprompted.Dialogs > 0 {
		fmt.Printf("In modes without dialogs: %d of about %d more, had the mode been default\n",
			s.Unprompted.Saved, s.Unprompted.Dialogs)
	}
	blocks := map[string]int{}
	for _, block := range s.Blocks {
		if len(block.Command) > longestWhole {
			block.Command = cmp.Or(block.Part, block.Command)
		}
		blocks[block.Rule+": "+block.Command]++
	}
	heading := "Blocked"
	if len(blocks) > mostShown {
		heading = "Blocked most often (--json lists all)"
	}
	return errors.Join(printTallies("By rule", mostFrequent(s.Rules, len(s.Rules))),
		printTallies(heading, mostFrequent(blocks, mostShown)))
}
