// Package process holds the rules that protect other people's processes.
package process

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/word"
)

// Rules is the pack.
var Rules = []*rule.Rule{&killByName, &killAll, &killByLookup, &killAgent, &tmuxKillServer, &shutdown, &forkBomb}

const byPID = "Keep the pid of what you start (cmd & echo $! > app.pid), and end that one process"

var killByName = rule.Rule{
	ID:       "process.kill-by-name",
	Reason:   "A name matches other agents' processes, the user's, and Claude Code itself.",
	Advice:   byPID,
	Instead:  `kill "$(cat app.pid)"`,
	Programs: "pkill killall killall5 skill taskkill pskill",
	Command: func(_ *rule.Call, cmd *word.Command) rule.Finding {
		if cmd.Name == "taskkill" {
			return rule.When(slices.ContainsFunc(cmd.Args, func(arg word.Word) bool {
				return word.Listed("im fi", strings.ToLower(strings.TrimLeft(arg.Text, "/-")))
			}))
		}
		for i, arg := range cmd.Args {
			if arg.Text == "--" {
				break
			}
			setsSignal := arg.Text == "--signal" || cmd.Name == "killall" && arg.Text == "-s"
			sendsNothing := word.Listed("-0 --signal=0", arg.Text) || setsSignal && i+1 < len(cmd.Args) && cmd.Args[i+1].Text == "0"
			if sendsNothing || len(cmd.Args) == 1 && word.Listed("-l --list -V -h", arg.Text) {
				return rule.Finding{}
			}
		}
		return rule.When(len(cmd.Args) > 0 || cmd.Name == "killall5")
	},
	Block: []string{"pkill -f node", "sudo killall -9 python3", "taskkill /F /IM node.exe"},
	Pass:  []string{"pgrep -f node", "pkill -0 node", "killall -l", "taskkill /PID 4242"},
}

// killTargets returns the pids that a kill command signals.
func killTargets(cmd *word.Command) []word.Word {
	words, signal := cmd.Args, ""
	if len(words) > 0 && strings.HasPrefix(words[0].Text, "-") && words[0].Text != "--" {
		signal, words = strings.TrimPrefix(words[0].Text[1:], "-signal="), words[1:]
		if word.Listed("s n -signal", signal) && len(words) > 0 {
			signal, words = words[0].Text, words[1:]
		}
	}
	if word.Listed("0 s0 n0 l L -list -table", signal) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(words), func(w word.Word) bool { return w.Text == "--" })
}

var killAll = rule.Rule{
	ID:       "process.kill-all",
	Reason:   "The pid -1 means every process that the user owns.",
	Advice:   byPID,
	Instead:  "kill 4242",
	Programs: "kill",
	Command: func(_ *rule.Call, cmd *word.Command) rule.Finding {
		return rule.When(slices.ContainsFunc(killTargets(cmd), func(pid word.Word) bool { return pid.Text == "-1" }))
	},
	Block: []string{"kill -9 -1", "kill -s TERM -- -1"},
	Pass:  []string{"kill -1 4242", "kill -0 -1", "kill -- -4242"},
}
