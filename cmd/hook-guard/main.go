// Command hook-guard is the PreToolUse hook that blocks what destroys.
package main

import (
	"flag"

	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/rescue/tidy"
	"example.com/hookkit/cmd/internal/version"
	"example.com/hookkit/hookkit"
)

type guard struct {
	hookenv.Flags
	unattended bool
}

func main() {
	tidy.Serve()
	hookenv.TuneRuntime()
	var g guard
	g.Main(hookkit.Hook{
		Name:    "hook-guard",
		Version: version.Version,
		Usage: "A Claude Code PreToolUse hook. It exits 2 on a tool call that destroys something, and 0 otherwise.\n" +
			"Another coding agent gets the block in its own form.",
		Flags: func(set *flag.FlagSet) {
			g.Declare(set)
			set.BoolVar(&g.unattended, "unattended", false,
				"nobody is there to ask, so block instead; and block writes into other worktrees")
		},
		BadFlag:    g.Reject,
		FailClosed: true,
		Timeout:    hookenv.Watchdog,
		Handle:     g.handle,
	})
}
