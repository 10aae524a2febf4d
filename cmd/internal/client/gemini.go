package client

// Gemini describes Gemini CLI.
var Gemini = Client{
	Name:  "gemini",
	Title: "Gemini CLI",
	Setup: &geminiSetup,
}

var geminiSettings = []string{"{home}/settings.json", "{project}/.gemini/settings.json"}

var geminiSetup = Setup{
	Programs:      []string{"gemini"},
	Home:          Home{Variable: "GEMINI_CLI_HOME", Below: ".gemini"},
	UserFile:      "{home}/settings.json",
	ProjectFile:   "{project}/.gemini/settings.json",
	ReadsComments: true,
	RefusesBOM:    true,

	GuardEvent:     "BeforeTool",
	RecorderEvents: []string{"SessionStart", "BeforeAgent", "AfterTool", "Notification", "AfterAgent", "SessionEnd"},
	// The timeouts are in milliseconds.
	GuardHandler:    `{"type": "command", "command": $COMMAND, "timeout": 10000}`,
	RecorderHandler: `{"type": "command", "command": $COMMAND, "timeout": 5000}`,

	ShellTool: "run_shell_command",
	Trial: `{"session_id": $SESSION, "cwd": $CWD, "hook_event_name": "BeforeTool",
		"tool_name": "run_shell_command", "tool_input": {"command": $COMMAND}}`,
	OffSwitches:   []Switch{{Files: geminiSettings, Key: "hooksConfig.enabled", Value: "false"}},
	DisabledHooks: Switch{Files: geminiSettings, Key: "hooksConfig.disabled"},
	FolderTrust: FolderTrust{
		File: "{home}/trustedFolders.json", FileVariable: "GEMINI_CLI_TRUSTED_FOLDERS_PATH",
		Trusted: "TRUST_FOLDER", ParentTrusted: "TRUST_PARENT", CoversSubfolders: true, CoversUserHooks: true,
		Waivers: []Switch{
			{Key: "GEMINI_CLI_TRUST_WORKSPACE", Value: "true"},
			{Files: []string{"{home}/settings.json"}, Key: "security.folderTrust.enabled", Value: "false"},
		},
		Advice: "start gemini in each project, and trust the folder when it asks or with /permissions",
	},
}
