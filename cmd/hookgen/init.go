package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/rules"
)

func initCommand() *cli.Command {
	const about = "It looks at the branches, languages, tasks and deployment files, and writes\n" +
		".claude/hookkit.toml. It never replaces one that is there."
	return &cli.Command{
		Name:        "init",
		Usage:       "write a starting policy for this repository",
		Description: example(about, "hookgen init --dry-run"),
		Flags:       []cli.Flag{switchFlag("dry-run", "print the policy, and write nothing"), jsonFlag()},
		Action:      initPolicy,
	}
}

func initPolicy(c *cli.Context) error {
	policy := rules.Load(rules.Options{})
	if policy.Project() == "" {
		return usage(errNoProject)
	}
	report := struct {
		Path    string `json:"path"`
		Policy  string `json:"policy"`
		Written bool   `json:"written"`
	}{filepath.Join(policy.Project(), ".claude", "hookkit.toml"), string(policy.Starter()), !c.Bool("dry-run")}
	if report.Written {
		if err := createPolicy(report.Path, report.Policy); err != nil {
			return usage(err)
		}
	}
	switch {
	case c.Bool("json"):
		return printJSON(report)
	case report.Written:
		say("Wrote " + report.Path + ". Read it, and commit it.")
		say("It only tightens, so it applies now. What it offers in comments needs hookgen trust.")
	default:
		fmt.Print(report.Policy)
	}
	return nil
}

func createPolicy(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists and was left as it is; --dry-run prints what init would write", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
