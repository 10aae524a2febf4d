package process

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

var tmuxKillServer = rule.Rule{
	ID:       "process.tmux-kill-server",
	Reason:   "The default tmux server holds the user's sessions, and often other agents.",
	Advice:   "End your own session, or use a private socket (tmux -L NAME)",
	Instead:  "tmux kill-session -t mine",
	Programs: "tmux",
	Command: func(_ *rule.Call, cmd *word.Command) rule.Finding {
		global, commands := sh.ParseTmux(cmd)
		// TMUX_TMPDIR does not count: inside tmux, $TMUX still leads to the default server.
		if socket := global.Text("-L", "-S"); socket != "" && path.Base(socket) != "default" {
			return rule.Finding{}
		}
		return rule.When(slices.ContainsFunc(commands, func(words []word.Word) bool {
			verb := words[0].Text
			return strings.HasPrefix(verb, "kill-ser") || strings.HasPrefix(verb, "kill-ses") && word.ParseArgs("-t=", words[1:]).Has("-a")
		}))
	},
	Block: []string{"tmux kill-server", "tmux -L default kill-server", "tmux kill-session -a"},
	Pass:  []string{"tmux -L trial kill-server", "tmux -S /tmp/trial.sock kill-server"},
}

var shutdown = rule.Rule{
	ID:      "process.shutdown",
	Reason:  "This ends every process on the machine, and unsaved work with them.",
	Advice:  "Ask the user, or restart only the service that needs it",
	Instead: "systemctl restart nginx",
	Uses: []rule.Use{
		{Tool: &rule.Tool{Names: "shutdown reboot halt poweroff"}, Lines: "!-c|-k|-w|--show|--wtmp-only"},
		{Tool: &rule.Tool{Names: "systemctl loginctl launchctl", Options: "-H|--host= -M|--machine=", Harmless: "--dry-run -h"}, Lines: `
			reboot|poweroff|halt|kexec|soft-reboot|emergency|rescue|terminate-user|kill-user
			start|isolate reboot.target|poweroff.target|halt.target|rescue.target`},
		{Tool: &rule.Tool{Names: "init telinit"}, Lines: "0|1|6"},
	},
	Block: []string{"sudo reboot", "shutdown -h now", "systemctl poweroff", "ssh db1 sudo init 6"},
	Pass:  []string{"shutdown -c", "last reboot", "shutdown() { echo bye; }; shutdown"},
}

var forkBomb = rule.Rule{
	ID:      "process.fork-bomb",
	Reason:  "A function that starts copies of itself fills the machine with processes.",
	Advice:  "Use a loop with a bound",
	Instead: "seq 8 | xargs -P 4 -n 1 ./job.sh",
	Command: func(_ *rule.Call, cmd *word.Command) rule.Finding { return rule.When(cmd.Forks) },
	Block:   []string{":(){ :|:& };:", "bomb() { bomb & bomb; }; bomb"},
	Pass:    []string{`retry() { make || retry; }; retry`, "echo ':(){ :|:& };:'"},
}
