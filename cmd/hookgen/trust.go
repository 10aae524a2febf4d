package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/rules"
)

func trustCommand() *cli.Command {
	return &cli.Command{
		Name:  "trust",
		Usage: "let this project's policy loosen the guard",
		Description: example(
			"It shows what .claude/hookkit.toml loosens, and asks. The trust lasts until the\n"+
				"file changes, and holds in the repository's other worktrees too.",
			"hookgen trust --yes",
		),
		Flags:  []cli.Flag{yesFlag(), switchFlag("revoke", "withdraw the trust"), stateDirFlag(), jsonFlag()},
		Action: trust,
	}
}

func trust(c *cli.Context) error {
	// The bytes that are shown are the ones that get trusted, whatever happens to the file meanwhile.
	policy := rules.Load(rules.Options{})
	file := policy.ProjectPolicy()
	if c.Bool("revoke") {
		warn("this project's policy can now only tighten")
		return consent.Distrust(stateDir(c), file)
	}
	if file.Path == "" {
		return usage(errors.New("this project has no .claude/hookkit.toml"))
	}
	if err := policy.Err(); err != nil {
		return usage(err)
	}
	warnAbout(policy)
	report := struct {
		Path    string   `json:"path"`
		Loosens []string `json:"loosens"`
	}{file.Path, append([]string{}, policy.Withheld()...)}
	switch {
	case c.Bool("json"):
		if err := printJSON(report); err != nil {
			return err
		}
	case len(report.Loosens) == 0:
		say(file.Path + " loosens nothing.")
	default:
		say(file.Path + " loosens:")
		for _, change := range report.Loosens {
			say("  " + change)
		}
	}
	if len(report.Loosens) > 0 && !consent.IsTrusted(stateDir(c), file) {
		if err := confirm(c, "Trust it?"); err != nil {
			return err
		}
	}
	if err := consent.Trust(stateDir(c), file); err != nil {
		return err
	}
	warn("trusted, until the file changes")
	return nil
}
