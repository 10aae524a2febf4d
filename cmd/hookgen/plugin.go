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
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the marketplace into `DIR`"},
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
	builds, err := pluginBuilds(c.StringSlice("platform"))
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
	say(fmt.Sprintf("Wrote the plugin for %s. Keep the folder, since Claude Code runs it from there. To install it:",
		strings.Join(report.Platforms, ", ")))
	say("  claude plugin marketplace add " + terminal.Quote(dir))
	say("  claude plugin install " + plugin.ID)
	return nil
}

func pluginBuilds(platforms []string) ([]plugin.Build, error) {
	if len(platforms) == 0 {
		local, err := plugin.LocalBuild()
		return []plugin.Build{local}, err
	}
	var builds []plugin.Build
	for _, platform := range platforms {
		build, err := plugin.ParseBuild(platform)
		if err != nil {
			return nil, fmt.Errorf("--platform: %w", err)
		}
		builds = append(builds, build)
	}
	return builds, nil
}
