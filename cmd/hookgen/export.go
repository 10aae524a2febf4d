package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/history/export"
	"example.com/hookkit/cmd/internal/rescue/change"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name:  "export",
		Usage: "send the history to an OpenTelemetry collector",
		Description: example(
			"It sends what the collector has not yet accepted, as OTLP logs over HTTP, and\n"+
				"exits 1 when that fails. The standard OTEL_* variables configure it. Set at\n"+
				"least OTEL_EXPORTER_OTLP_ENDPOINT.",
			"hookgen export --follow",
		),
		Flags: []cli.Flag{
			switchFlag("follow", "keep sending until interrupted, and wait out a collector's outage"),
			stateDirFlag(), jsonFlag(),
		},
		Action: exportHistory,
	}
}

func exportHistory(c *cli.Context) error {
	collector, err := export.FromEnvironment(c.Context)
	if err != nil {
		return usage(err)
	}
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal does not wait for the request in flight
	noticeDeaths(c)
	exporter := export.Exporter{Dir: stateDir(c), Collector: collector, Warn: warn}
	deliver := exporter.CatchUp
	if c.Bool("follow") {
		deliver = exporter.Follow
	}
	if err = deliver(ctx); errors.As(err, new(export.DeliveryError)) {
		warn(err.Error())
		err = exitCode(exitCheckFailed)
	} else if err != nil {
		return err
	}
	if exporter.Refused > 0 && !c.Bool("follow") {
		err = exitCode(exitCheckFailed)
	}
	if c.Bool("json") {
		return errors.Join(err, printJSON(struct {
			Endpoint string `json:"endpoint"`
			Sent     int    `json:"sent"`
			Refused  int    `json:"refused"`
		}{collector.Endpoint, exporter.Sent, exporter.Refused}))
	}
	summary := "sent " + change.Count(exporter.Sent, "record") + " to " + collector.Endpoint
	if exporter.Refused > 0 {
		summary += fmt.Sprintf(", which refused %d more", exporter.Refused)
	}
	say(summary)
	return err
}
