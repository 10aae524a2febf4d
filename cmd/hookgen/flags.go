package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/run/answer"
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

// durationFlag returns a flag's positive duration, or 0 when it is not given.
func durationFlag(c *cli.Context, name string) (time.Duration, error) {
	if c.String(name) == "" {
		return 0, nil
	}
	duration, err := parseDuration(c.String(name))
	if err != nil {
		return 0, usage(fmt.Errorf("--%s: %q is not a duration such as 90s, 30m, 8h or 7d", name, c.String(name)))
	}
	return duration, nil
}

func parseDuration(text string) (time.Duration, error) {
	number, inDays := strings.CutSuffix(text, "d")
	if days, err := strconv.ParseUint(number, 10, 16); err == nil && inDays {
		return time.Duration(days) * 24 * time.Hour, nil
	}
	duration, err := time.ParseDuration(text)
	if duration < 0 {
		return 0, errors.New("negative duration")
	}
	return duration, err
}

// grantFlag returns when a grant for a flag's duration ends, or the zero time.
func grantFlag(c *cli.Context, name string) (time.Time, error) {
	duration, err := durationFlag(c, name)
	switch {
	case err != nil || c.String(name) == "":
		return time.Time{}, err
	case duration == 0 || duration > 24*time.Hour:
		return time.Time{}, usage(fmt.Errorf("--%s: a grant lasts more than 0s and at most 24h, not %s",
			name, c.String(name)))
	}
	return time.Now().Add(duration), nil
}

// sinceFlag returns the time of --since, or the zero time.
func sinceFlag(c *cli.Context) (time.Time, error) {
	if c.String("since") == "" {
		return time.Time{}, nil
	}
	return parseTime("since", c.String("since"))
}

// parseTime reads a flag's value as a time, a date, a time of day, Unix seconds, or a duration before now.
func parseTime(flag, text string) (time.Time, error) {
	if duration, err := parseDuration(text); err == nil {
		return time.Now().Add(-duration), nil
	}
	if seconds, err := strconv.ParseInt(strings.TrimPrefix(text, "@"), 10, 64); err == nil && seconds > 1e9 {
		return time.Unix(seconds, 0), nil
	}
	layouts := []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", time.DateOnly}
	for _, layout := range layouts {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return at, nil
		}
	}
	for _, layout := range []string{time.DateTime, "2006-01-02 15:04"} {
		if at, err := time.ParseInLocation(layout, time.Now().Format(time.DateOnly)+" "+text, time.Local); err == nil {
			if at.After(time.Now()) {
				at = at.AddDate(0, 0, -1)
			}
			return at, nil
		}
	}
	const forms = "neither a duration such as 8h or 7d, nor a time such as 2026-01-02T03:04:05Z"
	return time.Time{}, usage(fmt.Errorf("--%s: %q is %s", flag, text, forms))
}

func onPromptFlag() cli.Flag {
	return textFlag("on-prompt", "for a request that is not approved: `ACTION` is wait (for hookgen answer) or deny")
}

func promptTimeoutFlag() cli.Flag {
	return textFlag("prompt-timeout", "wait for an answer, and deny the request after a `DURATION`")
}

func promptFlags(c *cli.Context) (answer.Prompting, error) {
	var prompting answer.Prompting
	var modeErr error
	if c.IsSet("on-prompt") {
		modeErr = prompting.SetMode(c.String("on-prompt"))
	}
	timeout, err := durationFlag(c, "prompt-timeout")
	if err == nil && c.IsSet("prompt-timeout") {
		err = prompting.SetTimeout(timeout.String())
	}
	return prompting, usage(cmp.Or(modeErr, err))
}
