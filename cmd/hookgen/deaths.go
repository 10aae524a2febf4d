package main

import (
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/run/session"
)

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
