package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/history/redact"
	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit"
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

// replayed is what the guard and the arbiter make of one call.
type replayed struct {
	Verdict  rules.Action `json:"verdict"`
	Rule     string       `json:"rule,omitempty"`
	Approved bool         `json:"approved"`
}

func (a replayed) String() string {
	if a.Approved {
		return "approved"
	}
	return strings.TrimSpace(string(a.Verdict) + " " + a.Rule)
}

func (j *judge) replayed(project string, event *hookkit.Event) replayed {
	policy := j.policy(project)
	verdict, err := policy.Guard(event)
	if err != nil {
		return replayed{Verdict: rules.Block, Rule: "over the limits"}
	}
	// Only shell commands count as dialogs: the client asks about few other reads.
	approved := event.Tool.Source() != "" && policy.Arbitrate(event, j.arbiter).Allow
	return replayed{verdict.Action, verdict.Rule, approved}
}

type replaySummary struct {
	Transcripts  int            `json:"transcripts"`
	Calls        int            `json:"calls"`
	Blocked      int            `json:"blocked"`
	DialogsSaved int            `json:"dialogs_saved"`
	Rules        map[string]int `json:"rules"`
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
	var old *judge
	if c.IsSet("against") && err == nil {
		options.PolicyFile, options.SkipProjectPolicy = pathFlag(c, "against"), options.PolicyFile == ""
		old, err = newJudge(c, options)
	}
	if err != nil {
		return err
	}

	summary, changes := replaySummary{Rules: map[string]int{}}, 0
	summary.Transcripts, err = eachPastCall(c.Args().Slice(), func(file, project string, event *hookkit.Event) {
		now := current.replayed(project, event)
		summary.add(now)
		if old == nil {
			return
		}
		command := redact.Text(hookenv.Subject(event.Tool), 2000)
		if printChange(c, replayChange{file, command, old.replayed(project, event), now}) {
			changes++
		}
	})
	if err != nil {
		return err
	}
	if old != nil {
		warn(fmt.Sprintf("%d of %d verdicts change", changes, summary.Calls))
		return nil
	}
	if c.Bool("json") {
		return printJSON(summary)
	}
	return summary.print()
}

func printChange(c *cli.Context, change replayChange) (changed bool) {
	switch {
	case change.Old.Verdict == change.New.Verdict && change.Old.Approved == change.New.Approved:
		return false
	case c.Bool("json"):
		_ = printJSON(change)
	default:
		say(fmt.Sprintf("%s -> %s: %s", change.Old, change.New, terminal.Clip(change.Command, 200)))
	}
	return true
}

func (s *replaySummary) add(a replayed) {
	s.Calls++
	if a.Rule != "" {
		s.Rules[a.Rule]++
	}
	if a.Verdict == rules.Block {
		s.Blocked++
	}
	if a.Approved {
		s.DialogsSaved++
	}
}

func (s *replaySummary) print() error {
	fmt.Printf("%d tool calls in %d transcripts: %d blocked, up to %d dialogs saved\n",
		s.Calls, s.Transcripts, s.Blocked, s.DialogsSaved)
	return printTallies("By rule", mostFrequent(s.Rules, len(s.Rules)))
}
