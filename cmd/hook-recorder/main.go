// Command hook-recorder is the lifecycle hook that writes how a run stands.
package main

import (
	"flag"
	"os/signal"
	"syscall"
	"time"

	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/version"
	"example.com/hookkit/hookkit"
)

type recorder struct {
	hookenv.Flags
	out string
}

func main() {
	// Under -p the client sends SIGTERM right after it starts a StopFailure hook.
	signal.Ignore(syscall.SIGTERM)
	var r recorder
	r.Main(hookkit.Hook{
		Name:    "hook-recorder",
		Version: version.Version,
		Usage:   "A Claude Code hook for Stop, StopFailure and the other lifecycle events. It only writes files.",
		Flags: func(set *flag.FlagSet) {
			r.Declare(set)
			set.StringVar(&r.out, "out", "", "also write the outcome to `FILE`")
		},
		Timeout: 4 * time.Second,
		Handle:  r.handle,
	})
}

func (r *recorder) handle(event *hookkit.Event) (reply hookkit.Reply, err error) {
	if r.Plugin && event.Name == hookkit.SessionStart && event.SessionID != hookenv.TrialSession {
		reply = introduceHookgen(event)
	}
	return reply, r.record(event)
}
