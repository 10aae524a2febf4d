package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/install"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules"
)

func installCommand() *cli.Command {
	return &cli.Command{
		Name:  "install",
		Usage: "add the hooks to Claude Code's own settings",
		Description: example("It shows the difference and asks, and keeps a backup. Run it again after the\nprograms have moved or Claude Code has been upgraded.",
			"hookgen install --dry-run", "hookgen install --scope project --yes"),
		Flags:  append(installFlags(), arbiterFlag(), onPromptFlag(), promptTimeoutFlag()),
		Action: addHooks,
	}
}

func installFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "scope", Value: "user", Usage: "whose settings: `SCOPE` is user, project (shared) or local"},
		templateFlag(), clientVersionFlag(), switchFlag("dry-run", "only show the difference"), yesFlag(), stateDirFlag(), jsonFlag(),
	}
}

func scopeFile(c *cli.Context) (hookkit.SettingsFile, error) {
	scope := c.String("scope")
	if !slices.Contains([]string{"user", "project", "local"}, scope) {
		return hookkit.SettingsFile{}, fmt.Errorf("--scope is user, project or local, not %q", scope)
	}
	for _, file := range hookkit.SettingsFiles(rules.Load(rules.Options{}).Project()) {
		if file.Scope == scope {
			file.Path, _ = filepath.Abs(file.Path)
			return file, nil
		}
	}
	return hookkit.SettingsFile{}, errors.New("home and the root directory are no project; go to one, or use --scope user")
}

func addHooks(c *cli.Context) error {
	file, scopeErr := scopeFile(c)
	template, templateErr := handlers.Template(c.String("template"))
	client, clientErr := clientVersion(c, "claude")
	prompting, promptErr := promptFlags(c)
	if err := cmp.Or(scopeErr, templateErr, clientErr, promptErr); err != nil {
		return usage(err)
	}
	if err := cmp.Or(template.SetArbiterMode(c.String("arbiter")), template.SetPrompting(prompting)); err != nil {
		return usage(err)
	}
	// A file holds for whoever uses it, so only the policies of the same reach may drop a deny entry.
	policy := consent.Load(stateDir(c), rules.Options{SkipProjectPolicy: file.Scope == "user", SkipUserPolicy: file.Scope == "project"})
	template.KeepDenyEntries(policy.DenyEntries())
	unguarded := template.FitTo(client())
	change, err := install.Addition(stateDir(c), file, template)
	if err != nil {
		return usage(err)
	}
	if unguarded != "" {
		change.Warnings = append(change.Warnings, unguarded)
	}
	return applyChange(c, change, "Installed. Check it with hookgen doctor.")
}

func applyChange(c *cli.Context, change *install.Change, done string) error {
	for _, warning := range change.Warnings {
		warn("warning: " + warning)
	}
	report := struct {
		Path    string `json:"path"`
		Diff    string `json:"diff"`
		Changed bool   `json:"changed"`
		Backup  string `json:"backup,omitempty"`
	}{Path: change.File.Path, Diff: string(diff.Diff(change.File.Path, change.Before, change.File.Path, change.After))}
	if !c.Bool("json") {
		fmt.Print(terminal.SafeLines(report.Diff))
	}
	switch {
	case !change.Needed():
		warn("nothing to change in " + report.Path)
	case !c.Bool("dry-run"):
		err := confirm(c, "Change "+terminal.Safe(report.Path)+"?")
		if err != nil {
			return err
		}
		if report.Backup, err = change.Apply(); err != nil {
			return usage(err)
		}
		if report.Changed = true; report.Backup != "" {
			done += " The backup is " + report.Backup
		}
		warn(done)
	}
	if c.Bool("json") {
		return printJSON(report)
	}
	return nil
}
