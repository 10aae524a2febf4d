package main

import (
	"path/filepath"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/setup/compose"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/rules"
)

func switchFlag(name, help string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: help, DisableDefaultText: true}
}

func textFlag(name, help string) cli.Flag { return &cli.StringFlag{Name: name, Usage: help} }

func jsonFlag() cli.Flag { return switchFlag("json", "print JSON") }

func stateDirFlag() cli.Flag {
	return textFlag("state-dir", "the state folder `DIR` (default: ~/.local/state/hookkit)")
}

func stateDir(c *cli.Context) state.Dir { return state.Find(pathFlag(c, "state-dir")) }

func policyFlag() cli.Flag {
	return textFlag("policy", "lay the policy `FILE` over the user's and the project's")
}

func roleFlag() cli.Flag { return textFlag("role", "keep the agent to the role `NAME`") }

func arbiterFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "arbiter", Usage: "the arbiter's `MODE`, safe or work, in the place of the policy's",
		Action: func(_ *cli.Context, mode string) error { return usage(new(rules.ArbiterOptions).SetMode(mode)) },
	}
}

// arbiterOptions returns the options that --arbiter gives.
func arbiterOptions(c *cli.Context) rules.ArbiterOptions {
	return rules.ArbiterOptions{Work: c.String("arbiter") == "work", Safe: c.String("arbiter") == "safe"}
}

// ruleOptions returns the options that the policy flags give, for the current directory.
func ruleOptions(c *cli.Context) rules.Options {
	return rules.Options{PolicyFile: pathFlag(c, "policy"), Role: c.String("role"), Unattended: c.Bool("unattended")}
}

// loadPolicy returns the policy for the current directory, or its mistakes.
func loadPolicy(c *cli.Context) (*rules.Policy, error) {
	policy := consent.Load(stateDir(c), ruleOptions(c))
	warnAbout(policy)
	return policy, usage(policy.Err())
}

func warnAbout(policy *rules.Policy) {
	for _, warning := range policy.Warnings() {
		warn(warning)
	}
}

// pathFlag returns a flag's absolute path, or "". Hooks run wherever the agent has gone.
func pathFlag(c *cli.Context, name string) string {
	if c.String(name) == "" {
		return ""
	}
	return absolute(c.String(name))
}

func absolute(path string) string {
	path, _ = filepath.Abs(compose.ExpandHome(path))
	return path
}
