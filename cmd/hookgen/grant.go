package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/setup/compose"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/rules"
)

func grantCommand() *cli.Command {
	return &cli.Command{
		Name:  "grant",
		Usage: "let the arbiter approve most requests, for a while",
		Description: example(
			"The arbiter then approves most requests, not only those that it knows to be\n"+
				"safe. The guard, and your ask and deny rules, still apply. A running Claude Code\n"+
				"follows the grant from its next request.",
			"hookgen grant --for 30m",
		),
		Flags: []cli.Flag{
			flagWithDefault("for", "1h", "how long, as a `DURATION` of at most 24h"),
			textFlag("instance", "only for the instance `NAME`, not for every agent in this project"),
			switchFlag("list", "grant nothing, and list each grant and --auto-yes that is in force"),
			stateDirFlag(), jsonFlag(),
		},
		Action: func(c *cli.Context) error {
			// The guard lets an agent run --list, so --list=false must not grant.
			if c.IsSet("list") {
				return listGrants(c)
			}
			return giveGrant(c)
		},
	}
}

func giveGrant(c *cli.Context) error {
	until, err := grantFlag(c, "for")
	if err != nil {
		return err
	}
	policy := rules.Load(rules.Options{})
	if organisation := policy.Organisation(); organisation.LocksArbiterMode {
		return usage(fmt.Errorf("arbiter.mode is locked by %s, so a grant would have no effect", organisation.Path))
	}
	grant := consent.GrantIn(policy)
	grant.Instance, grant.Until = c.String("instance"), until
	if grant.Project == "" && grant.Instance == "" {
		return usage(fmt.Errorf("%w, or pass --instance", errNoProject))
	}
	if err := grant.Save(stateDir(c)); err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(grant)
	}
	say(fmt.Sprintf("granted for %s until %s", grantee(grant), until.Format(time.DateTime)))
	return nil
}

func listGrants(c *cli.Context) error {
	if c.IsSet("for") {
		return usage(errors.New("--list grants nothing, so it takes no --for"))
	}
	grants, err := consent.Grants(stateDir(c))
	grants = slices.DeleteFunc(grants, func(g consent.Grant) bool {
		isAnothers := c.IsSet("instance") && g.Instance != c.String("instance")
		return isAnothers || runHasEnded(stateDir(c), g)
	})
	slices.SortFunc(grants, func(a, b consent.Grant) int { return a.Until.Compare(b.Until) })
	if c.Bool("json") {
		return cmp.Or(err, printJSON(grants...))
	}
	if len(grants) == 0 && err == nil {
		warn("no grant is in force")
	}
	var rows [][]string
	for _, g := range grants {
		until := g.Until.Local().Format(time.DateTime)
		rows = append(rows, []string{grantee(g), "until " + until, "given in " + cmp.Or(g.Project, "no project")})
	}
	return cmp.Or(err, terminal.Table(os.Stdout, rows))
}

func grantee(g consent.Grant) string {
	switch {
	case g.Launcher.PID != 0:
		return g.Instance + " (run --auto-yes)"
	case g.AutoYes != "":
		return cmp.Or(g.Instance, "a settings file") + " (merge --auto-yes)"
	}
	return cmp.Or(g.Instance, g.Project)
}

// runHasEnded allows for a client that has outlived its launcher.
func runHasEnded(dir state.Dir, g consent.Grant) bool {
	if !g.Launcher.Dead() {
		return false
	}
	instance, _ := session.Log{Dir: dir, Instance: g.Instance}.Read()
	return instance.Run.Launcher != g.Launcher || !instance.View(time.Now()).Live
}

// noteAutoYes puts a request's --auto-yes, if it has one, where grant --list and revoke find it.
func noteAutoYes(request compose.Request) {
	if request.AutoID == "" {
		return
	}
	grant := consent.GrantIn(rules.Load(rules.Options{}))
	grant.AutoYes, grant.Instance, grant.Until = request.AutoID, request.Instance, request.AutoUntil
	if request.Run != "" {
		grant.Launcher = proc.Identify(os.Getpid())
	}
	if err := grant.Save(state.Find(request.StateDir)); err != nil {
		warn("revoke will not reach this --auto-yes: " + err.Error())
	}
}
