package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/history/suggest"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules"
)

// writeSuggestions adds the chosen ones to a policy file, by default the project's.
func writeSuggestions(c *cli.Context, target string, suggestions []suggest.Suggestion) error {
	var chosen []rules.Addition
	for _, s := range suggestions {
		if s.Kind == suggest.Mode {
			continue
		}
		if agreed, err := agrees(c, "Add "+terminal.Safe(describeSuggestion(s))+"?"); err != nil {
			return err
		} else if agreed {
			chosen = append(chosen, s.Addition())
		}
	}
	if len(chosen) == 0 {
		warn("nothing was changed")
		return nil
	}
	policy := consent.Load(stateDir(c), rules.Options{})
	project := policy.ProjectPolicy()
	project.Path = filepath.Join(policy.Project(), ".claude", "hookkit.toml")
	if target == "" {
		if policy.Project() == "" {
			return usage(errors.New("this is no project; name the policy file to write"))
		}
		target = project.Path
	}
	before, after, err := amendPolicy(target, chosen)
	if err != nil {
		return usage(err)
	}
	warn(fmt.Sprintf("added %d to %s", len(chosen), target))
	if absolute, _ := filepath.Abs(target); absolute != project.Path {
		return nil
	}
	// The person has agreed to the additions, and not to anything else that awaits trust.
	if len(policy.Withheld()) > 0 || string(before) != string(project.Content) {
		warn("this policy is not trusted, so they apply only after hookgen trust")
		return nil
	}
	project.Content = after
	return consent.Trust(stateDir(c), project)
}

// amendPolicy writes all the additions or none.
func amendPolicy(path string, additions []rules.Addition) (before, after []byte, err error) {
	const largestPolicy = 1 << 20
	if before, err = userfile.Read(path, largestPolicy); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	after = before
	for _, addition := range additions {
		if after, err = addition.Apply(path, after); err != nil {
			return nil, nil, err
		}
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return before, after, atomicfile.WriteDurable(path, after, mode)
}
