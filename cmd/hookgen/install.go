package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/install"
	"example.com/hookkit/cmd/internal/setup/locate"
	"example.com/hookkit/cmd/internal/setup/sandbox"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/cmd/internal/version"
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
		Flags:  append(installFlags(), arbiterFlag(), sandboxFlag(), onPromptFlag(), promptTimeoutFlag()),
		Action: forEachClient(addHooks),
	}
}

func uninstallCommand() *cli.Command {
	return &cli.Command{
		Name:  "uninstall",
		Usage: "take the hooks out of a coding agent's own settings",
		Description: example(
			"It removes only what install added, whatever the template. A file that nothing\n"+
				"else has changed is put back exactly as it was.",
			"hookgen uninstall --dry-run",
		),
		Flags: installFlags(),
		Action: forEachClient(func(c *cli.Context, site install.Site, file scope.File) error {
			plan := func() (*install.Change, error) { return site.Removal(stateDir(c), file) }
			return applyChange(c, site.Client, plan)
		}),
	}
}

func installFlags() []cli.Flag {
	return []cli.Flag{
		clientFlag(),
		flagWithDefault("scope", "user",
			"whose settings: `SCOPE` is user, project (shared), local or managed"),
		templateFlag(), clientVersionFlag(), switchFlag("dry-run", "only show the difference"), yesFlag(),
		stateDirFlag(), jsonFlag(),
	}
}

const allClients = "all"

func clientFlag() cli.Flag {
	return flagWithDefault("client", client.Claude.Name, "the agent's `NAME`: "+clientChoices())
}

func clientChoices() string { return client.Names() + ", or all (for those found here)" }

func chosenClients(c *cli.Context) ([]*client.Client, error) {
	name := c.String("client")
	if named := client.Named(name); named != nil {
		return []*client.Client{named}, nil
	}
	if name != allClients {
		return nil, usage(fmt.Errorf("--client is %s, not %q", clientChoices(), name))
	}
	if found := install.Found(); len(found) > 0 {
		return found, nil
	}
	return nil, usage(errors.New("no coding agent was found on PATH or by its folder; " +
		"name one with --client"))
}

// forEachClient goes on after a failure, so that one broken file leaves no other client out.
func forEachClient(action func(*cli.Context, install.Site, scope.File) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		clients, err := chosenClients(c)
		project := rules.Load(rules.Options{}).Project()
		for _, each := range clients {
			site := install.Site{Client: each, Project: project}
			file, failure := site.File(c.String("scope"))
			if failure != nil {
				failure = usage(failure)
			} else {
				failure = action(c, site, file)
			}
			if _, isSaid := errors.AsType[exitCode](failure); failure != nil && !isSaid && len(clients) > 1 {
				warn(failure.Error())
				failure = exitCode(exitUsage)
			}
			err = cmp.Or(err, failure)
		}
		return err
	}
}

func addHooks(c *cli.Context, site install.Site, file scope.File) error {
	template, err := handlers.Template(c.String("template"))
	var unguarded string
	if err == nil && site.Client == &client.Claude {
		unguarded, err = fitToClaude(c, template, file)
	}
	for _, flag := range []string{"arbiter", "on-prompt", "prompt-timeout", "sandbox"} {
		if c.IsSet(flag) && site.Client != &client.Claude && c.String("client") != allClients {
			err = fmt.Errorf("%s gets no arbiter or sandbox, so --%s would change nothing",
				site.Client.Title, flag)
		}
	}
	if err != nil {
		return usage(err)
	}
	return applyChange(c, site.Client, func() (*install.Change, error) {
		change, err := site.Addition(stateDir(c), file, template)
		if err == nil && unguarded != "" {
			change.Warnings = append(change.Warnings, unguarded)
		}
		return change, err
	})
}

// fitToClaude adapts a template to the flags, the policy and the client's version. It says what
// goes unguarded for want of a newer client.
func fitToClaude(c *cli.Context, template *handlers.Settings, file scope.File) (string, error) {
	claudeVersion, versionErr := clientVersion(c, "claude")
	prompting, promptErr := promptFlags(c)
	arbiterErr := template.SetArbiter(c.String("arbiter"), prompting)
	if err := cmp.Or(versionErr, promptErr, arbiterErr); err != nil {
		return "", err
	}
	// A file holds for whoever uses it, so only the policies of the same reach may drop a deny
	// entry.
	isShared := file.Scope == scope.Project || file.Scope == scope.Managed
	policy := consent.Load(stateDir(c), rules.Options{
		SkipProjectPolicy: file.Scope == scope.User || file.Scope == scope.Managed,
		SkipUserPolicy:    isShared,
	})
	template.KeepDenyEntries(policy.DenyEntries())
	if c.Bool("sandbox") {
		template.Sandbox = sandbox.Settings(policy, isShared)
		_ = checkSandbox(false)
	} else if isUpgrade := !c.IsSet("sandbox") && len(template.Hooks) > 0; isUpgrade {
		template.Sandbox = handlers.Read(handlers.ReadFile(file.Path)).Sandbox
	}
	if file.Scope == scope.Project && template.HasNewEvents() {
		return "a teammate's Claude Code may be older: " + template.DropNewEvents() +
			". Your own hookgen install adds what is missing", nil
	}
	return template.FitTo(claudeVersion()), nil
}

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
		if isUpgrade := change.Added != nil && !dryRun; isUpgrade {
			err = prepareFor(change.Added)
		}
	case dryRun:
		showText(c, report.Diff)
		if report.ReadOnly = readOnly; readOnly != "" {
			warn("warning: " + readOnly + ", so this change cannot be made")
		}
	case readOnly != "":
		if report.ReadOnly = readOnly; json.Valid(change.Added) { // a plugin is not
			report.Add = change.Added
		}
		if change.Added != nil {
			err = prepareFor(change.Added) // the printed settings name them
		}
		return cmp.Or(err, explainReadOnly(c, change, report))
	case lockErr != nil:
		return usage(lockErr)
	default:
		if !c.Bool("yes") {
			showText(c, report.Diff)
		}
		if err := confirm(c, "Change "+terminal.Safe(path)+"?"); err != nil {
			return err
		}
		if change.Added != nil {
			if err := prepareFor(change.Added); err != nil {
				return err
			}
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
		return cmp.Or(err, printJSON(report))
	}
	return err
}

func sandboxFlag() cli.Flag {
	return switchFlag("sandbox", "confine commands with Claude Code's sandbox")
}

// checkSandbox stops a run in which the client would start, and then fail every command.
func checkSandbox(isRun bool) error {
	err := sandbox.Check()
	if isFatal := isRun && !errors.Is(err, sandbox.ErrUnavailable); err == nil || isFatal {
		return err
	}
	warn("warning: " + err.Error() + "; no command will run under these settings")
	return nil
}

// prepareFor puts in place what settings name: the programs, and the sandbox's caches.
func prepareFor(settings []byte) error {
	sandbox.MakeCaches(handlers.Read(settings).Sandbox)
	folder, err := locate.Keep(handlers.WithHookgen()...)
	if folder != "" {
		warn("copied the programs of version " + version.Version + " to " + folder)
	}
	return usage(err)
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
	doctor := locate.Hookgen("doctor")
	if agent != &client.Claude {
		doctor += " --client " + agent.Name
	}
	return "Installed Hookkit's hooks in " + change.File.Path + "\n" + backup +
		"They apply from the next session on. Check them with: " + doctor + "\n" +
		"If an agent deletes or overwrites your work, get it back with: " +
		locate.Hookgen("undo") + "\n"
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
