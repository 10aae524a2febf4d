package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/install"
	"example.com/hookkit/cmd/internal/setup/registration"
	"example.com/hookkit/rules"
)

const allClients = "all"

func clientFlag() cli.Flag {
	return flagWithDefault("client", client.Claude.Name, "the agent's `NAME`: "+clientChoices())
}

func clientChoices() string {
	var names []string
	for _, each := range client.All() {
		names = append(names, each.Name)
	}
	return strings.Join(names, ", ") + ", or all (for those found here)"
}

func chosenClients(c *cli.Context) ([]*client.Client, error) {
	name := c.String("client")
	if named := client.Named(name); named != nil {
		return []*client.Client{named}, nil
	}
	if name != allClients {
		return nil, usage(fmt.Errorf("--client is %s, not %q", clientChoices(), name))
	}
	if found := registration.Found(); len(found) > 0 {
		return found, nil
	}
	return nil, usage(errors.New("no coding agent was found on PATH or by its folder; name one with --client"))
}

// A clientAction edits the file of a client other than Claude Code.
type clientAction func(*cli.Context, registration.Site) error

// forEachClient goes on after a failure, so that one broken file leaves no other client out.
func forEachClient(forClaude cli.ActionFunc, forOthers clientAction) cli.ActionFunc {
	return func(c *cli.Context) error {
		clients, err := chosenClients(c)
		project := rules.Load(rules.Options{}).Project()
		for _, each := range clients {
			var failure error
			if each == &client.Claude {
				failure = forClaude(c)
			} else {
				failure = forOthers(c, registration.Site{Client: each, Project: project})
			}
			if _, isSaid := errors.AsType[exitCode](failure); failure != nil && !isSaid && len(clients) > 1 {
				warn(failure.Error())
				failure = exitCode(exitUsage)
			}
			err = cmp.Or(err, failure)
		}
		return err
	}
}

func addClientHooks(c *cli.Context, site registration.Site) error {
	for _, flag := range []string{"arbiter", "on-prompt", "prompt-timeout"} {
		if c.IsSet(flag) && c.String("client") != allClients {
			return usage(fmt.Errorf("%s gets no arbiter, so --%s would change nothing", site.Client.Title, flag))
		}
	}
	file, scopeErr := site.File(c.String("scope"))
	template, templateErr := handlers.Template(c.String("template"))
	if err := cmp.Or(scopeErr, templateErr); err != nil {
		return usage(err)
	}
	return applyChange(c, site.Client, func() (*install.Change, error) {
		return install.ClientAddition(stateDir(c), site, file, template)
	})
}

func removeClientHooks(c *cli.Context, site registration.Site) error {
	file, err := site.File(c.String("scope"))
	if err != nil {
		return usage(err)
	}
	return applyChange(c, site.Client, func() (*install.Change, error) {
		return install.ClientRemoval(stateDir(c), site, file)
	})
}
