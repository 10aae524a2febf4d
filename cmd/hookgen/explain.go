package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "show what the guard and the arbiter make of a command",
		ArgsUsage: "COMMAND",
		Description: example(
			"The command is judged as if an agent ran it here. Nothing is run, rescued or\n"+
				"recorded. A COMMAND of - is read from stdin.",
			`hookgen explain 'cd src && sudo sh -c "rm -rf ~"'`,
			`hookgen explain --powershell 'ri -Recurse $HOME'`,
		),
		Flags: []cli.Flag{
			policyFlag(), roleFlag(), arbiterFlag(), switchFlag("unattended", "judge as the unattended guard would"),
			switchFlag("powershell", "read the command as a call of the PowerShell tool"),
			roleInstanceFlag(), stateDirFlag(), jsonFlag(),
		},
		Action: explain,
	}
}

type explanation struct {
	Commands      []rules.Command   `json:"commands"`
	Gaps          []string          `json:"gaps,omitempty"`
	Verdict       rules.Action      `json:"verdict"`
	Rule          string            `json:"rule,omitempty"`
	Reason        string            `json:"reason,omitempty"`
	Instead       string            `json:"instead,omitempty"`
	LockedBy      string            `json:"locked_by,omitempty"`
	Exceptions    []rules.Exception `json:"exceptions,omitempty"`
	Rescue        []string          `json:"rescue,omitempty"`
	Checkpoint    *checkpoint       `json:"checkpoint,omitempty"`
	Arbiter       string            `json:"arbiter"`
	ArbiterReason string            `json:"arbiter_reason"`
	Trust         string            `json:"trust,omitempty"`
}

type checkpoint struct {
	Worktrees []string `json:"worktrees"`
	Reason    string   `json:"reason"`
}

func explain(c *cli.Context) error {
	command := c.Args().First()
	if command == "-" {
		input, err := io.ReadAll(io.LimitReader(os.Stdin, 16<<20))
		if err != nil {
			return err
		}
		command = string(input)
	}
	policy, err := loadPolicy(c)
	if err != nil {
		return err
	}
	event := &hookkit.Event{
		Name: hookkit.PreToolUse, PermissionMode: "default", Tool: hookkit.Tool{Name: "Bash", Command: command},
	}
	if c.Bool("powershell") {
		event.Tool.Name = "PowerShell"
	}
	verdict, err := policy.Guard(event)
	if err != nil {
		verdict = rules.Verdict{Action: rules.Block, Reason: err.Error()}
	}
	options := arbiterOptions(c)
	options.AutoUntil = consent.GrantedUntil(stateDir(c), consent.GrantIn(policy))
	decision := policy.Arbitrate(event, options)
	e := explanation{
		Verdict: verdict.Action, Rule: verdict.Rule, Reason: verdict.Reason, Instead: verdict.Advice,
		Arbiter: "no-allow", ArbiterReason: decision.Reason,
	}
	if decision.Allow {
		e.Arbiter = "allow"
	}
	e.Trust, e.LockedBy = consent.Lapse(stateDir(c), policy), verdict.LockedBy
	commands, gaps, _ := policy.Resolve(event)
	e.Commands, e.Gaps, e.Exceptions = append([]rules.Command{}, commands...), gaps, verdict.Excepted
	for _, file := range verdict.Rescue {
		e.Rescue = append(e.Rescue, file.Path)
	}
	if len(verdict.Checkpoints) > 0 {
		e.Checkpoint = &checkpoint{Worktrees: verdict.Checkpoints, Reason: verdict.CheckpointReason}
	}
	if c.Bool("json") {
		return printJSON(e)
	}
	return terminal.Table(os.Stdout, e.rows())
}

func (e explanation) rows() [][]string {
	here, _ := os.Getwd()
	var rows [][]string
	add := func(label, text string) {
		if text != "" {
			rows = append(rows, []string{label, text})
		}
	}
	for _, cmd := range e.Commands {
		line := terminal.Clip(terminal.Quote(cmd.Args...), 200)
		if cmd.Remote != "" {
			line += "   (on " + cmd.Remote + ")"
		} else if cmd.Dir != here {
			line += "   (in " + cmd.Dir + ")"
		}
		if cmd.From != "" {
			line += "   (from " + cmd.From + ")"
		}
		add("runs:", line)
	}
	add("not followed:", strings.Join(e.Gaps, "; "))
	add("guard:", strings.TrimSpace(fmt.Sprint(e.Verdict, " ", e.Rule)))
	add("why:", e.Reason)
	add("instead:", e.Instead)
	add("locked by:", e.LockedBy)
	for _, exception := range e.Exceptions {
		add("exception:", exception.String()+"   (from "+exception.Source+")")
	}
	add("rescues:", terminal.Clip(strings.Join(e.Rescue, ", "), 400))
	if e.Checkpoint != nil {
		add("checkpoint:", strings.Join(e.Checkpoint.Worktrees, ", ")+": "+terminal.Clip(e.Checkpoint.Reason, 200))
	}
	add("arbiter:", strings.Replace(e.Arbiter, "no-allow", "no decision", 1)+": "+e.ArbiterReason)
	add("trust:", e.Trust)
	return rows
}
