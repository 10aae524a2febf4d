package main

import (
	"cmp"
	"errors"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/rules"
)

func revokeCommand() *cli.Command {
	return &cli.Command{
		Name:  "revoke",
		Usage: "end the grants that hookgen grant or --auto-yes gave",
		Description: example(
			"By default it ends those that were given in this project, in any of its\n"+
				"worktrees.",
			"hookgen revoke",
		),
		Flags: []cli.Flag{
			textFlag("instance", "end the grants of the instance `NAME`"),
			switchFlag("all", "end every grant, in every project"),
			stateDirFlag(), jsonFlag(),
		},
		Action: revoke,
	}
}

func revoke(c *cli.Context) error {
	here := repositoryOf("")
	isMeant := func(g consent.Grant) bool {
		if c.IsSet("instance") {
			return g.Instance == c.String("instance")
		}
		if g.Repository == "" && g.Project != "" {
			g.Repository = repositoryOf(g.Project)
		}
		return c.Bool("all") || g.Repository == here
	}
	grants, err := consent.Grants(stateDir(c))
	var ended []consent.Grant
	for _, grant := range grants {
		if !isMeant(grant) {
			continue
		}
		if failure := grant.Revoke(stateDir(c)); failure != nil {
			err = errors.Join(err, failure)
		} else if !runHasEnded(stateDir(c), grant) {
			ended = append(ended, grant)
		}
	}
	if c.Bool("json") {
		return cmp.Or(err, printJSON(ended...))
	}
	for _, grant := range ended {
		say("ended the grant for " + grantee(grant))
	}
	if len(ended) == 0 && err == nil {
		warn("no grant was in force")
	}
	return err
}

func repositoryOf(dir string) string {
	return rules.Load(rules.Options{ProjectDir: dir}).ProjectPolicy().Repository
}
