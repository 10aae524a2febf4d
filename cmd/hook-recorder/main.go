// Command hook-recorder is the lifecycle hook that writes how a run stands.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/rescue/tidy"
	"example.com/hookkit/cmd/internal/version"
	"example.com/hookkit/hookkit"
)

type recorder struct {
	hookenv.Flags
	out string
}

func main() {
	tidy.Serve()
	// Under -p the client sends SIGTERM right after it starts a StopFailure hook.
	signal.Ignore(syscall.SIGTERM)
	var r recorder
	r.Main(hookkit.Hook{
		Name:    "hook-recorder",
		Version: version.Version,
		Usage:   "A Claude Code hook for Stop, StopFailure and the other lifecycle events. It also masks secrets in what tools return.",
		Flags: func(set *flag.FlagSet) {
			r.Declare(set)
			set.StringVar(&r.out, "out", "", "also write the outcome to `FILE`")
		},
		Timeout: 4 * time.Second,
		Handle:  r.handle,
	})
}

func (r *recorder) handle(event *hookkit.Event) (reply hookkit.Reply, err error) {
	started := time.Now()
	if event.Name == hookkit.SessionStart && event.SessionID != hookenv.TrialSession {
		reply = r.prepareShell(event)
	}
	if reply = r.mask(event, reply); reply == (hookkit.Reply{}) {
		return r.finish(event, reply)
	}
	// A timeout would drop the masks. Codex has the shortest, of 3 seconds.
	const patience = 2500 * time.Millisecond
	finished := make(chan hookkit.Reply, 1)
	go func() {
		whole, _ := r.finish(event, reply)
		finished <- whole
	}()
	select {
	case whole := <-finished:
		return whole, nil
	case <-time.After(time.Until(started.Add(patience))):
		return reply, nil
	}
}

func (r *recorder) finish(event *hookkit.Event, reply hookkit.Reply) (hookkit.Reply, error) {
	reply = r.observe(event, reply)
	err := r.record(event)
	if err != nil && reply != (hookkit.Reply{}) {
		// A failure would drop the reply, and with it the masks and the notice.
		fmt.Fprintln(os.Stderr, "hook-recorder:", err)
		return reply, nil
	}
	return reply, err
}

func isAfterCall(event *hookkit.Event) bool {
	return event.Name == hookkit.PostToolUse || event.Name == hookkit.PostToolUseFailure
}
