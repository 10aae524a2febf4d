package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/setup/compose"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/cmd/internal/state/atomicfile"
)

func mergeCommand() *cli.Command {
	var sources sourceList
	return &cli.Command{
		Name:  "merge",
		Usage: "merge your settings and the hooks into one file for claude --settings",
		Description: example(
			"Sources apply in the order given, and the later wins. It refuses settings that\n"+
				"would make Claude Code ignore the file.",
			"hookgen merge --inline '{\"model\": \"opus\"}' --outcome outcome.json -o settings.json",
		),
		Flags: append(mergeFlags(&sources), outputFlag("write to `FILE` instead of stdout")),
		Action: func(c *cli.Context) error {
			request, err := mergeRequest(c, sources, "claude")
			if err != nil {
				return err
			}
			merged, err := build(request)
			if err != nil {
				return err
			}
			if err := cmp.Or(prepareFor(merged), removeOutcome(request.Outcome)); err != nil {
				return err
			}
			noteAutoYes(request)
			if output := c.String("output"); output != "" && output != "-" {
				return usage(atomicfile.WriteDurable(pathFlag(c, "output"), merged, 0o600))
			}
			_, err = os.Stdout.Write(merged)
			return err
		},
	}
}

func outputFlag(help string) cli.Flag {
	return &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: help}
}

// sourceList keeps the order between the four source flags, which the library forgets.
type sourceList []struct{ flag, value string }

type sourceFlag struct {
	name string
	list *sourceList
}

func (f sourceFlag) String() string { return "" }

func (f sourceFlag) Set(value string) error {
	*f.list = append(*f.list, struct{ flag, value string }{f.name, value})
	return nil
}

func mergeFlags(sources *sourceList) []cli.Flag {
	source := func(name, help string) cli.Flag {
		return &cli.GenericFlag{Name: name, Usage: help, Value: sourceFlag{name, sources}}
	}
	return []cli.Flag{
		source("file", "a settings `FILE`, or - for stdin"),
		source("inline", "settings as `JSON`"),
		source("command", "a shell `COMMAND` that prints settings"),
		source("config", "a TOML `FILE` whose claude_settings lists sources"),
		textFlag("agent", "also use the [[agents]] entry of this `NAME` in --config"),
		flagWithDefault("command-timeout", "10s", "how long a source's command may run, as a `DURATION`"),
		templateFlag(),
		clientVersionFlag(),
		textFlag("outcome", "write how the run ends to `FILE`; an old one is removed first"),
		textFlag("instance", "record the run under this `NAME`"),
		textFlag("auto-yes",
			"approve most requests, as hookgen grant does, for a `DURATION` of at most 24h"),
		onPromptFlag(), promptTimeoutFlag(),
		policyFlag(), roleFlag(), arbiterFlag(), sandboxFlag(), stateDirFlag(),
	}
}

func mergeRequest(c *cli.Context, sources sourceList, client string) (compose.Request, error) {
	request := compose.Request{
		Template: c.String("template"), Instance: c.String("instance"), ArbiterMode: c.String("arbiter"),
		Policy: pathFlag(c, "policy"), Role: c.String("role"), Sandbox: c.Bool("sandbox"),
		Outcome: pathFlag(c, "outcome"), StateDir: pathFlag(c, "state-dir"),
	}
	var grantErr, clientErr, promptErr error
	request.Prompting, promptErr = promptFlags(c)
	request.AutoUntil, grantErr = grantFlag(c, "auto-yes")
	if !request.AutoUntil.IsZero() {
		request.AutoID = rand.Text()
	}
	request.Client, clientErr = clientVersion(c, client)
	limit, limitErr := durationFlag(c, "command-timeout")
	if err := cmp.Or(grantErr, clientErr, promptErr, limitErr); err != nil {
		return request, err
	}
	if c.IsSet("agent") && !c.IsSet("config") {
		return request, usage(errors.New("--agent names an entry of a --config file, and none is given"))
	}
	inlines := 0
	for _, source := range sources {
		loader := compose.File(source.value)
		switch source.flag {
		case "inline":
			inlines++
			loader = compose.Inline(fmt.Sprintf("--inline #%d", inlines), source.value)
		case "command":
			argv := shell.Local().Argv(source.value)
			loader = compose.Command(fmt.Sprintf("--command %q", source.value), "", limit, argv...)
		case "config":
			loader = compose.Config(source.value, c.String("agent"), limit)
		}
		request.Sources = append(request.Sources, loader)
	}
	return request, nil
}

func build(request compose.Request) ([]byte, error) {
	result, err := compose.Build(request)
	for _, warning := range result.Warnings {
		warn("warning: " + warning)
	}
	if request.Sandbox && err == nil {
		err = checkSandbox(request.Run != "")
	}
	return result.JSON, usage(err)
}

// removeOutcome keeps yesterday's outcome from standing for the next run.
func removeOutcome(path string) error {
	if path == "" {
		return nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return usage(fmt.Errorf("--outcome: %s is not a regular file", path))
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return usage(fmt.Errorf("--outcome: removing the old %s: %w", path, err))
	}
	return nil
}
