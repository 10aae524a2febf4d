package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/install"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/rules"
)

func installCommand() *cli.Command {
	return &cli.Command{
		Name:  "install",
		Usage: "add the hooks to a coding agent's own settings",
		Description: example(
			"It shows the difference and asks, and keeps a backup. For a read-only file it\n"+
				"prints what to add. Run it again after the programs have moved or Claude Code\n"+
				"has been upgraded.",
			"hookgen install --dry-run",
			"hookgen install --scope project --yes",
			"hookgen install --client all --dry-run",
		),
		Flags:  append(installFlags(), arbiterFlag(), onPromptFlag(), promptTimeoutFlag()),
		Action: forEachClient(addHooks, addClientHooks),
	}
}

func installFlags() []cli.Flag {
	return []cli.Flag{
		clientFlag(),
		flagWithDefault("scope", "user", "whose settings: `SCOPE` is user, project (shared), local or managed"),
		templateFlag(), clientVersionFlag(), switchFlag("dry-run", "only show the difference"), yesFlag(),
		stateDirFlag(), jsonFlag(),
	}
}

func scopeFile(c *cli.Context) (hookkit.SettingsFile, error) {
	name := c.String("scope")
	if !slices.Contains([]string{scope.User, scope.Project, scope.Local, scope.Managed}, name) {
		return hookkit.SettingsFile{}, fmt.Errorf("--scope is user, project, local or managed, not %q", name)
	}
	for _, file := range hookkit.SettingsFiles(rules.Load(rules.Options{}).Project()) {
		if file.Scope == name {
			file.Path, _ = filepath.Abs(file.Path)
			return file, nil
		}
	}
	return hookkit.SettingsFile{}, fmt.Errorf("%w, or use --scope user", errNoProject)
}

func addHooks(c *cli.Context) error {
	file, scopeErr := scopeFile(c)
	template, templateErr := handlers.Template(c.String("template"))
	version, clientErr := clientVersion(c, "claude")
	prompting, promptErr := promptFlags(c)
	if err := cmp.Or(scopeErr, templateErr, clientErr, promptErr); err != nil {
		return usage(err)
	}
	if err := cmp.Or(template.SetArbiterMode(c.String("arbiter")), template.SetPrompting(prompting)); err != nil {
		return usage(err)
	}
	// A file holds for whoever uses it, so only the policies of the same reach may drop a deny entry.
	policy := consent.Load(stateDir(c), rules.Options{
		SkipProjectPolicy: file.Scope == scope.User || file.Scope == scope.Managed,
		SkipUserPolicy:    file.Scope == scope.Project || file.Scope == scope.Managed,
	})
	template.KeepDenyEntries(policy.DenyEntries())
	var unguarded string
	if file.Scope == scope.Project {
		unguarded = template.FitToTeam()
	} else {
		unguarded = template.FitTo(version())
	}
	return applyChange(c, &client.Claude, func() (*install.Change, error) {
		change, err := install.Addition(stateDir(c), file, template)
		if err == nil && unguarded != "" {
			change.Warnings = append(change.Warnings, unguarded)
		}
		return change, err
	})
}
