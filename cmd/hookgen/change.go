package main

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/install"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit/scope"
)

// A changeReport is what install and uninstall print with --json.
type changeReport struct {
	Client   string          `json:"client"`
	Path     string          `json:"path"`
	Diff     string          `json:"diff"`
	Changed  bool            `json:"changed"`
	Backup   string          `json:"backup,omitempty"`
	ReadOnly string          `json:"read_only,omitempty"`
	Add      json.RawMessage `json:"add,omitempty"`
	Steps    []string        `json:"steps,omitempty"`
}

// applyChange plans an edit of a settings file, asks, makes it and sums it up.
func applyChange(c *cli.Context, agent *client.Client, plan func() (*install.Change, error)) error {
	dryRun := c.Bool("dry-run")
	var lockErr error // matters only if there is something to write
	if !dryRun {
		var unlock func()
		if unlock, lockErr = install.Lock(stateDir(c)); lockErr == nil {
			defer unlock()
		}
	}
	change, err := plan()
	if err != nil {
		return usage(err)
	}
	if !dryRun && lockErr == nil {
		change.Tidy()
	}
	for _, warning := range change.Warnings {
		warn("warning: " + warning)
	}
	path := change.File.Path
	report := changeReport{
		Client: agent.Name, Path: path, Steps: change.Steps,
		Diff: string(diff.Diff(path, change.Before, path, change.After)),
	}
	switch readOnly := change.ReadOnly(); {
	case !change.Needed():
		warn("nothing to change in " + path)
	case dryRun:
		showText(c, report.Diff)
		if report.ReadOnly = readOnly; readOnly != "" {
			warn("warning: " + readOnly + ", so this change cannot be made")
		}
	case readOnly != "":
		if report.ReadOnly = readOnly; json.Valid(change.Added) { // a plugin is not
			report.Add = change.Added
		}
		return explainReadOnly(c, change, report)
	case lockErr != nil:
		return usage(lockErr)
	default:
		if !c.Bool("yes") {
			showText(c, report.Diff)
		}
		if err := confirm(c, "Change "+terminal.Safe(path)+"?"); err != nil {
			return err
		}
		if report.Backup, err = change.Apply(); err != nil {
			return usage(err)
		}
		report.Changed = true
		showText(c, summary(agent, change, report.Backup))
	}
	for _, step := range change.Steps {
		showText(c, "Left for you to do: "+step+"\n")
	}
	if c.Bool("json") {
		return printJSON(report)
	}
	return nil
}

func showText(c *cli.Context, lines string) {
	if !c.Bool("json") {
		fmt.Print(terminal.SafeLines(lines))
	}
}

func summary(agent *client.Client, change *install.Change, backup string) string {
	if backup != "" {
		backup = "The backup is " + backup + "\n"
	}
	if change.Added == nil {
		return "Took Hookkit's hooks out of " + change.File.Path + "\n" + backup
	}
	doctor := "hookgen doctor"
	if agent != &client.Claude {
		doctor += " --client " + agent.Name
	}
	return "Installed Hookkit's hooks in " + change.File.Path + "\n" + backup +
		"They apply from the next session on. Check them with: " + doctor + "\n" +
		"If an agent deletes or overwrites your work, get it back with: hookgen undo\n"
}

// explainReadOnly keeps stdout for what the person has to carry over.
func explainReadOnly(c *cli.Context, change *install.Change, report changeReport) error {
	if c.Bool("json") {
		if err := printJSON(report); err != nil {
			return err
		}
	}
	showText(c, cmp.Or(string(change.Added), report.Diff))
	advice := "If Nix or another tool makes the file, add the printed settings to its source"
	if change.Added == nil {
		advice = "If Nix or another tool makes the file, make the printed change in its source"
	}
	if change.File.Scope == scope.Managed {
		advice += "; otherwise run this as an administrator (sudo -H)"
	}
	return usage(fmt.Errorf("%s, so nothing was changed. %s", report.ReadOnly, advice))
}
