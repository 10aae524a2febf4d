package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/history/events"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/run/session"
)

func eventsCommand() *cli.Command {
	return &cli.Command{
		Name:  "events",
		Usage: "stream status changes, requests, blocks and rescues",
		Description: example(
			"Each event is printed once, in the order in which it was recorded.",
			"hookgen events --since 12h --json",
		),
		Flags: []cli.Flag{
			textFlag("since", "only events after `TIME`, or within a duration such as 12h or 7d"),
			textFlag("after", "only events after the one with this `ID`"),
			switchFlag("follow", "go on with new events until interrupted"),
			notifyFlag(), stateDirFlag(), jsonFlag(),
		},
		Action: showEvents,
	}
}

func notifyFlag() cli.Flag {
	return textFlag("notify", "run the shell `COMMAND` when an agent needs a person or ends; JSON is on stdin")
}

func showEvents(c *cli.Context) error {
	since, err := sinceFlag(c)
	stream := store.Stream{Dir: stateDir(c), After: store.Cursor(c.String("after")), Since: since, Warn: warn}
	show := func(batch []store.Event) error { return printEvents(batch, c.Bool("json")) }
	switch {
	case err != nil:
		return err
	case !stream.After.Valid():
		return usage(errors.New("--after takes the id of an event, as --json shows it"))
	case c.IsSet("notify") && !c.Bool("follow"):
		return usage(errors.New("--notify needs --follow"))
	}
	if noticeDeaths(c); !c.Bool("follow") {
		return stream.Read(show)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if c.String("notify") == "" {
		return stream.Follow(ctx, show)
	}
	// The notifications have a stream of their own, so that a slow command holds up no line.
	alerts, notifier, failure := stream, events.NewNotifier(ctx, c.String("notify"), reportRequest(c)), make(chan error)
	if since.IsZero() && stream.After == "" {
		alerts.Since = time.Now()
	}
	go func() {
		defer stop()
		failure <- notifier.Follow(ctx, &alerts)
	}()
	err = stream.Follow(ctx, show)
	stop()
	if alertsErr := <-failure; err == nil {
		return alertsErr
	}
	return err
}

func printEvents(batch []store.Event, asJSON bool) error {
	batch = slices.DeleteFunc(batch, func(event store.Event) bool { return !events.Shown(event) })
	if asJSON {
		return printJSON(batch...)
	}
	for _, event := range batch {
		say(strings.Join(slices.DeleteFunc(logRow(event.Record), func(cell string) bool { return cell == "" }), "  "))
	}
	return nil
}

// noticeDeaths adds killed clients to the history, since they fire no hook. With --follow it keeps looking.
func noticeDeaths(c *cli.Context) {
	const interval = 2 * time.Second
	dir := stateDir(c)
	if err := session.RecordDeaths(dir); err != nil {
		warn(err.Error())
	}
	if c.Bool("follow") {
		go func() {
			for range time.Tick(interval) {
				_ = session.RecordDeaths(dir) // the next look tries again
			}
		}()
	}
}
