package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/fixture"
	"example.com/hookkit/rules"
)

func testCommand() *cli.Command {
	return &cli.Command{
		Name:      "test",
		Usage:     "check the hooks against fixtures",
		ArgsUsage: "[PATH...]",
		Description: example(
			"Each fixture is piped to the hook's stdin in a throwaway home. No command in it\n"+
				"is run. It exits 1 on a mismatch, or when it finds no fixture. With --policy it\n"+
				"also checks that policy's examples, and that the commands which its rules\n"+
				"suggest instead are not blocked.",
			"hookgen test --policy .claude/hookkit.toml",
		),
		Flags:  []cli.Flag{policyFlag(), roleFlag(), roleInstanceFlag(), arbiterFlag(), jsonFlag()},
		Action: runTests,
	}
}

type testReport struct {
	Passed     int                `json:"passed"`
	Failed     int                `json:"failed"`
	Mismatches []fixture.Mismatch `json:"mismatches"`
}

func runTests(c *cli.Context) error {
	if c.NArg() == 0 && !c.IsSet("policy") {
		return flagError(c, errors.New("give a PATH with fixtures, or --policy"), true)
	}
	cases, err := fixture.Load(c.Args().Slice()...)
	if err != nil {
		return usage(err)
	}
	missing := c.NArg() > 0 && len(cases) == 0
	var flags []string
	for _, name := range []string{"role", "instance"} {
		if c.IsSet(name) {
			flags = append(flags, "--"+name, c.String(name))
		}
	}
	if c.IsSet("policy") {
		// The hooks run in a throwaway home, so this file is their only layer beside the organisation's.
		options := ruleOptions(c)
		options.SkipUserPolicy, options.SkipProjectPolicy = true, true
		policy := rules.Load(options)
		if err := cmp.Or(policy.Err(), policy.RoleErr()); err != nil {
			return usage(err)
		}
		warnAbout(policy)
		flags = append(flags, "--policy", pathFlag(c, "policy"))
		cases = append(cases, fixture.Examples(policy.Rules())...)
	}
	if c.IsSet("arbiter") {
		fixture.SetArbiterMode(cases, c.String("arbiter"))
	}
	mismatches, err := fixture.Run(cases, flags)
	if err != nil {
		return usage(err)
	}
	report := testReport{len(cases) - len(mismatches), len(mismatches), append([]fixture.Mismatch{}, mismatches...)}
	if c.Bool("json") {
		err = printJSON(report)
	} else {
		report.print()
	}
	if missing {
		warn("found no fixture in " + strings.Join(c.Args().Slice(), ", "))
	}
	if err == nil && (report.Failed > 0 || missing) {
		return exitCode(exitCheckFailed)
	}
	return err
}

func (r testReport) print() {
	for _, m := range r.Mismatches {
		say(strings.TrimSuffix(fmt.Sprintf("%s: want %s, got %s: %s", m.Place, m.Want, m.Got, m.Command), ": "))
		if m.Detail != "" {
			say("    " + m.Detail)
		}
	}
	fmt.Printf("%d passed, %d failed\n", r.Passed, r.Failed)
}
