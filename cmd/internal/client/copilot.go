package client

// Copilot describes Copilot CLI.
var Copilot = Client{
	Name:  "copilot",
	Title: "Copilot CLI",
	Setup: &copilotSetup,
}

var copilotSetup = Setup{
	Programs:    []string{"copilot"},
	Home:        Home{Variable: "COPILOT_HOME", Default: ".copilot"},
	UserFile:    "{home}/hooks/hookkit.json",
	ProjectFile: "{project}/.github/hooks/hookkit.json",
	Form:        Flat,
	Versioned:   true,

	// One dialect only: an event that is registered in both fires twice.
	GuardEvent:      "preToolUse",
	RecorderEvents:  []string{"sessionStart", "userPromptSubmitted", "postToolUse", "agentStop", "sessionEnd"},
	GuardHandler:    `{"type": "command", "bash": $SH, "powershell": $POWERSHELL, "timeoutSec": 10}`,
	RecorderHandler: `{"type": "command", "bash": $SH, "powershell": $POWERSHELL, "timeoutSec": 5}`,

	ShellTool: "bash",
	Trial: `{"sessionId": $SESSION, "timestamp": 1, "cwd": $CWD, "toolName": "bash",
		"toolArgs": {"command": $COMMAND}}`,
	OffSwitches: []Switch{
		{Key: "disableAllHooks", Value: "true", Files: []string{
			"{home}/config.json", "{home}/settings.json",
			"{project}/.claude/settings.json", "{project}/.claude/settings.local.json",
			"{project}/.github/copilot/settings.json", "{project}/.github/copilot/settings.local.json",
		}},
	},
	FolderTrust: FolderTrust{
		File: "{home}/config.json", Key: "trustedFolders", CoversSubfolders: true,
		Advice: "start copilot in the project, and let it remember the folder as trusted",
	},
}
