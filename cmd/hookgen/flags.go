package main

import (
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/setup/compose"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/rules"
)

func switchFlag(name, help string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: help, DisableDefaultText: true}
}

func textFlag(name, help string) cli.Flag { return &cli.StringFlag{Name: name, Usage: help} }

func flagWithDefault(name, value, help string) cli.Flag {
	return &cli.StringFlag{Name: name, Value: value, Usage: help}
}

func jsonFlag() cli.Flag { return switchFlag("json", "print JSON") }

func stateDirFlag() cli.Flag {
	return textFlag("state-dir", "the state folder `DIR` (default: ~/.local/state/hookkit)")
}

func stateDir(c *cli.Context) state.Dir { return state.Find(pathFlag(c, "state-dir")) }

func policyFlag() cli.Flag {
	return textFlag("policy", "apply the policy `FILE` on top of the user's and the project's")
}

func roleFlag() cli.Flag { return textFlag("role", "limit the agent to the policy's role `NAME`") }

func arbiterFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "arbiter", Usage: "the arbiter's `MODE`, safe or work, instead of the policy's",
		Action: func(_ *cli.Context, mode string) error { return usage(new(rules.ArbiterOptions).SetMode(mode)) },
	}
}

// arbiterOptions returns the options that --arbiter gives.
func arbiterOptions(c *cli.Context) rules.ArbiterOptions {
	return rules.ArbiterOptions{Work: c.String("arbiter") == "work", Safe: c.String("arbiter") == "safe"}
}

func roleInstanceFlag() cli.Flag {
	return textFlag("instance", "the `NAME` that {instance} stands for in the role")
}

// ruleOptions returns the options that the policy flags give, for the current directory.
func ruleOptions(c *cli.Context) rules.Options {
	return rules.Options{
		PolicyFile: pathFlag(c, "policy"), Role: c.String("role"), Instance: c.String("instance"),
		Unattended: c.Bool("unattended"),
	}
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

func templateFlag() cli.Flag {
	return flagWithDefault("template", "default",
		"the hooks to register: `NAME` is default, unattended, guard-only or none")
}

func clientVersionFlag() cli.Flag {
	return textFlag("client-version", "the `VERSION` of Claude Code to assume (default: ask the claude on PATH)")
}

// clientVersion returns a function, so that the client is started only when its version matters.
func clientVersion(c *cli.Context, program string) (func() handlers.ClientVersion, error) {
	if !c.IsSet("client-version") {
		return func() handlers.ClientVersion { return handlers.AskClientVersion(program) }, nil
	}
	version, err := handlers.ParseClientVersion(c.String("client-version"))
	if err != nil {
		return nil, usage(fmt.Errorf("--client-version: %w", err))
	}
	return func() handlers.ClientVersion { return version }, nil
}

func backgroundFlag() cli.Flag {
	return flagWithDefault("background", "wait", "what to do about background work: `ACTION` is wait or ignore")
}

// choiceFlag reports whether a flag with two values has the second.
func choiceFlag(c *cli.Context, name, first, second string) (bool, error) {
	if value := c.String(name); value != first && value != second {
		return false, usage(fmt.Errorf("--%s is %s or %s, not %q", name, first, second, value))
	}
	return c.String(name) == second, nil
}
