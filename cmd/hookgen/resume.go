package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/run/launch"
	"example.com/hookkit/cmd/internal/run/session"
)

func resumeCommand() *cli.Command {
	var sources sourceList
	namesTheRun := func(flag cli.Flag) bool { return flag.Names()[0] == "instance" }
	return &cli.Command{
		Name:      "resume",
		Usage:     "continue a finished run's session, in its folder and with its settings",
		ArgsUsage: "NAME [-- PROMPT or ARGS...]",
		Description: example(
			"It reuses the flags that the run and Claude Code were started with. Those given\n"+
				"here win.\n\n"+exitCodeHelp,
			"hookgen resume w1 -- 'Now add a test'",
		),
		Flags:  slices.DeleteFunc(runFlags(&sources), namesTheRun),
		Action: func(c *cli.Context) error { return resume(c, sources) },
	}
}

// A resume does not repeat these: the sources are in the merged file by then, and the others are about one call.
var unrepeatedFlags = []string{
	"file", "inline", "command", "config", "agent", "auto-yes", "instance", "state-dir", "dry-run", "json",
}

func repeatedFlags(c *cli.Context) map[string]string {
	flags := map[string]string{}
	for _, name := range c.LocalFlagNames() {
		if !slices.Contains(unrepeatedFlags, name) {
			flags[name] = c.String(name)
		}
	}
	return flags
}

func resume(c *cli.Context, sources sourceList) error {
	name, more := c.Args().First(), c.Args().Tail()
	recipe, sessionID, err := launch.Resumable(session.Log{Dir: stateDir(c), Instance: name})
	if err == nil {
		err = restore(c, recipe, sources)
	}
	if err != nil {
		return usage(err)
	}
	line, err := launch.ParseCommandLine(slices.Concat(recipe.Client, more))
	if err != nil {
		return usage(err)
	}
	// Parsing has taken any --settings out of the new arguments, which follow the run's own.
	own := len(recipe.Client) - 1
	line.Args, more = line.Args[:own], line.Args[own:]
	isUnattended := line.Print || c.Bool("exit-on-stop") || c.IsSet("verify")
	if isUnattended && !launch.HasPrompt(more) {
		more = append([]string{launch.ContinuePrompt}, more...)
	}
	line = line.Resume(sessionID, more...)
	request, err := runRequest(c, append(sourceList{{"file", recipe.Settings}}, sources...), line)
	if err != nil {
		return usage(err)
	}
	request.Instance = name
	if !c.IsSet("auto-yes") && !recipe.AutoUntil.IsZero() {
		grant := consent.Grant{AutoYes: recipe.AutoID, Until: recipe.AutoUntil}
		if consent.GrantedUntil(stateDir(c), grant).After(time.Now()) {
			request.AutoUntil, request.AutoID = recipe.AutoUntil, recipe.AutoID
		} else {
			warn("warning: the run's --auto-yes has ended; give it again to renew it")
		}
	}
	return runClient(c, line, request)
}

// restore goes to the run's folder, and sets those of its flags that are not given anew.
func restore(c *cli.Context, recipe launch.Recipe, sources sourceList) (err error) {
	for _, name := range []string{"outcome", "policy", "state-dir"} {
		if c.IsSet(name) {
			err = cmp.Or(err, c.Set(name, pathFlag(c, name)))
		}
	}
	for i, source := range sources {
		if (source.flag == "file" || source.flag == "config") && source.value != "-" {
			sources[i].value = absolute(source.value)
		}
	}
	for name, value := range recipe.Flags {
		if !c.IsSet(name) {
			err = cmp.Or(err, c.Set(name, value))
		}
	}
	if dirErr := os.Chdir(recipe.Dir); dirErr != nil {
		return fmt.Errorf("going to the run's folder: %w", dirErr)
	}
	return cmp.Or(err, os.Setenv("PWD", recipe.Dir))
}
