package client

// OpenCode describes OpenCode.
var OpenCode = Client{
	Name:  "opencode",
	Title: "OpenCode",
	Setup: &openCodeSetup,
}

var openCodeSetup = Setup{
	Programs:    []string{"opencode"},
	Home:        Home{Variable: "XDG_CONFIG_HOME", Default: ".config", Below: "opencode"},
	UserFile:    "{home}/plugins/hookkit.js",
	ProjectFile: "{project}/.opencode/plugins/hookkit.js",
	Form:        Plugin,
	Script:      openCodePlugin,

	Trial: `{"hook_event_name": "tool.execute.before", "directory": $CWD, "worktree": $CWD,
		"input": {"tool": "bash", "sessionID": $SESSION}, "output": {"args": {"command": $COMMAND}}}`,
	OffSwitches: []Switch{{Key: "OPENCODE_PURE", Value: "1"}, {Key: "OPENCODE_PURE", Value: "true"}},
}

const openCodePlugin = `// Written by hookgen install.
import { spawnSync } from "node:child_process"

const guard = $GUARD
const recorder = $RECORDER

export const Hookkit = async ({ directory, worktree }) => {
  const start = (program, payload) => spawnSync(program, ["--client", "opencode"],
    { input: JSON.stringify({ directory, worktree, ...payload }), encoding: "utf8", timeout: 10000 })
  return {
    "tool.execute.before": async (input, output) => {
      const done = start(guard, { hook_event_name: "tool.execute.before", input, output })
      if (done.status === 2) throw new Error(done.stderr)
    },
    event: async ({ event }) => {
      if (recorder && event.type.startsWith("session.")) start(recorder, { hook_event_name: "event", event })
    },
  }
}
`
