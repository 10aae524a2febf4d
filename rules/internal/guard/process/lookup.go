package process

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

var killByLookup = rule.Rule{
	ID:      "process.kill-by-lookup",
	Reason:  "A name, a pattern or a port can lead to other agents' processes, the user's, and Claude Code itself.",
	Advice:  byPID,
	Instead: `kill "$(cat app.pid)"`,
	Command: func(_ *rule.Call, cmd *word.Command) rule.Finding {
		switch cmd.Name {
		case "kill":
			return rule.When(slices.ContainsFunc(word.Upstream(killTargets(cmd)...), searchesProcesses))
		case "taskkill":
			return rule.When(slices.ContainsFunc(word.Upstream(cmd.Args...), searchesProcesses))
		case "fuser":
			return rule.When(slices.ContainsFunc(cmd.Args, func(arg word.Word) bool {
				return arg.Text == "--kill" || strings.HasPrefix(arg.Text, "-") && !strings.HasPrefix(arg.Text, "--") && strings.Contains(arg.Text, "k")
			}))
		case "kill-port", "killport", "fkill", "fkill-cli":
			return rule.When(len(cmd.Args) > 0)
		case "":
			// As in ps | awk '{print "kill " $2}' | sh.
			sources := word.Upstream(cmd.Program)
			return rule.When(slices.ContainsFunc(sources, searchesProcesses) && slices.ContainsFunc(sources, mentionsKill))
		case "awk":
			return rule.When(mentionsKill(cmd) && strings.Contains(cmd.String(), "system(") && slices.ContainsFunc(word.Upstream(cmd.Stdin), searchesProcesses))
		}
		return rule.Finding{}
	},
	Block: []string{
		"kill $(pgrep node)", "lsof -ti:3000 | xargs kill -9", "fuser -k 8080/tcp", "npx kill-port 3000",
		`for p in $(pidof python3); do kill "$p"; done`, `ps aux | grep vite | while read -r _ pid _; do kill "$pid"; done`,
	},
	Pass: []string{"lsof -i :3000", "kill $(jobs -p)", "kill -0 $(pgrep node)", "sleep 9 & kill $(pgrep -P $!)"},
}

func mentionsKill(cmd *word.Command) bool { return strings.Contains(cmd.String(), "kill ") }

// searchesProcesses reports whether a command finds pids by anything but another pid.
func searchesProcesses(cmd *word.Command) bool {
	switch cmd.Name {
	case "pgrep":
		args := cmd.Parse("-P|--parent= -g|--pgroup= -F|--pidfile= -d|--delimiter=")
		return !args.Has("-P", "-g", "-F") || args.Text("-P") == "1"
	case "ps":
		args := cmd.Parse("-p|-q|--pid= --ppid= -o|--format=")
		return !args.Has("-p", "--ppid") && (len(args.Operands) != 1 || strings.Trim(args.Operand(0), "0123456789"+word.HoleMark) != "")
	}
	return cmd.Is("pidof lsof fuser ss netstat sockstat top tasklist jps pstree nvidia-smi wmic")
}

var killAgent = rule.Rule{
	ID:       "process.kill-agent",
	Reason:   "This ends Claude Code itself, or the process that the whole machine hangs on.",
	Advice:   byPID,
	Instead:  "kill 4242",
	Programs: "kill",
	Command: func(call *rule.Call, cmd *word.Command) rule.Finding {
		reloads := len(cmd.Args) > 0 && (strings.Contains(cmd.String(), "HUP") || strings.Contains(cmd.String(), "USR"))
		return rule.When(slices.ContainsFunc(killTargets(cmd), func(pid word.Word) bool {
			if cmd.Remote != nil {
				return pid.Text == "1" && !reloads
			}
			agent := machine.Getenv(call.Places.Facts, "CLAUDE_PID")
			return pid.Text == "1" || agent != "" && strings.TrimPrefix(pid.Text, "-") == agent || slices.ContainsFunc(pid.Holes, isAgent)
		}))
	},
	Block: []string{"kill $PPID", "kill -9 1", `kill "$CLAUDE_PID"`, "kill $(ps -o ppid= -p $$)"},
	Pass:  []string{"kill $$", "kill -0 $PPID", "docker exec web kill -HUP 1"},
}

func isAgent(hole *word.Hole) bool {
	return hole.Kind == word.ParentPID || hole.Source == "$CLAUDE_PID" || slices.ContainsFunc(hole.From, func(source *word.Command) bool {
		line := source.String()
		return source.Name == "ps" && (strings.Contains(line, "ppid=") && strings.Contains(line, "$$") || strings.Contains(line, "$PPID"))
	})
}
