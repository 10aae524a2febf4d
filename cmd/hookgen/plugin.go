package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/setup/plugin"
	"example.com/hookkit/cmd/internal/terminal"
)

func pluginCommand() *cli.Command {
	return &cli.Command{
		Name:  "plugin",
		Usage: "write a Claude Code plugin that holds the hooks and their programs",
		Description: example(
			"The folder becomes a marketplace named hookkit. It must be new or empty, or one\n"+
				"that this command has written.",
			"hookgen plugin -o ~/hookkit-marketplace",
		),
		Flags: []cli.Flag{
			outputFlag("write the marketplace into `DIR`"),
			&cli.StringSliceFlag{
				Name: "platform", Usage: "pack the programs of each `OS/ARCH=DIR`, and not this machine's",
			},
			jsonFlag(),
		},
		Action: writePlugin,
	}
}

func writePlugin(c *cli.Context) error {
	dir := pathFlag(c, "output")
	if dir == "" {
		return usage(errors.New("name the marketplace's folder with -o DIR"))
	}
	builds, err := plugin.Builds(c.StringSlice("platform"))
	if err != nil {
		return usage(err)
	}
	if err := plugin.Write(dir, builds); err != nil {
		return usage(err)
	}
	report := struct {
		Path      string   `json:"path"`
		Plugin    string   `json:"plugin"`
		Platforms []string `json:"platforms"`
		Hookgen   string   `json:"hookgen"`
	}{Path: dir, Plugin: plugin.ID, Hookgen: plugin.Hookgen(dir)}
	for _, build := range builds {
		report.Platforms = append(report.Platforms, build.Platform)
	}
	if c.Bool("json") {
		return printJSON(report)
	}
	say(fmt.Sprintf("Wrote the plugin for %s.", strings.Join(report.Platforms, ", ")))
	say("Keep the folder, since Claude Code runs it from there. To install it:")
	say("  claude plugin marketplace add " + terminal.Quote(dir))
	say("  claude plugin install " + plugin.ID)
	return nil
}
