package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/setup/doctor"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:  "doctor",
		Usage: "check that the hooks are installed and work",
		Description: example(
			"It starts each of Hookkit's registered hooks as the client would, and checks the\n"+
				"settings, the policy, the state folder and the versions. It exits 1 on an error.",
			"hookgen doctor",
		),
		Flags: []cli.Flag{
			clientFlag(), textFlag("settings", "also check a `FILE` for claude --settings"),
			clientVersionFlag(), stateDirFlag(), jsonFlag(),
		},
		Action: func(c *cli.Context) error {
			version, versionErr := clientVersion(c, "claude")
			clients, clientErr := chosenClients(c)
			if err := cmp.Or(versionErr, clientErr); err != nil {
				return err
			}
			line := startProgress("checking the hooks and what they have saved")
			findings := doctor.Exam{
				SettingsFile: pathFlag(c, "settings"), Dir: stateDir(c), ClaudeVersion: version,
			}.Run(clients)
			line.end()
			var code exitCode
			isFailure := func(f doctor.Finding) bool { return f.Level == doctor.Failure }
			if slices.ContainsFunc(findings, isFailure) {
				code = exitCheckFailed
			}
			if c.Bool("json") {
				return cmp.Or[error](printJSON(findings...), code)
			}
			for _, f := range findings {
				if len(clients) > 1 && f.Client != "" {
					f.Check = f.Client + ": " + f.Check
				}
				say(fmt.Sprintf("%-8s %s: %s", f.Level, f.Check, f.Message))
				if f.Fix != "" {
					say("         fix: " + f.Fix)
				}
			}
			return code
		},
	}
}
