package client

// Codex describes Codex.
var Codex = Client{
	Name:  "codex",
	Title: "Codex",
	Setup: &codexSetup,
}

var codexSetup = Setup{
	Programs:    []string{"codex"},
	Home:        Home{Variable: "CODEX_HOME", Default: ".codex"},
	UserFile:    "{home}/hooks.json",
	ProjectFile: "{project}/.codex/hooks.json",
	RefusesBOM:  true,

	GuardEvent:     "PreToolUse",
	RecorderEvents: []string{"SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"},
	// Codex drops args, and warns of a timeout above 3 seconds at SessionEnd.
	GuardHandler:    `{"type": "command", "command": $COMMAND, "timeout": 10, "onFailure": "block"}`,
	RecorderHandler: `{"type": "command", "command": $COMMAND, "timeout": 3}`,

	ShellTool: "Bash",
	Trial: `{"session_id": $SESSION, "turn_id": "trial", "cwd": $CWD, "hook_event_name": "PreToolUse",
		"tool_name": "Bash", "tool_input": {"command": $COMMAND}}`,
	OffSwitches: []Switch{
		{Files: []string{"{home}/config.toml", "{project}/.codex/config.toml"}, Key: "features.hooks", Value: "false"},
	},
	FolderTrust: FolderTrust{
		File: "{home}/config.toml", Key: "projects", LevelKey: "trust_level", Trusted: "trusted",
		Advice: "start codex in the project, and trust the folder when it asks",
	},
	HookTrust: HookTrust{
		File: "{home}/config.toml", Key: "hooks.state",
		Advice: `start codex, and trust Hookkit's hooks at "Hooks need review" or in /hooks`,
	},
}
