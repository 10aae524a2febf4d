package client

// Cursor describes Cursor.
var Cursor = Client{
	Name:  "cursor",
	Title: "Cursor",
	Setup: &cursorSetup,
}

var cursorSetup = Setup{
	Programs:    []string{"cursor", "cursor-agent"},
	Home:        Home{Default: ".cursor"},
	UserFile:    "{home}/hooks.json",
	ProjectFile: "{project}/.cursor/hooks.json",
	Form:        Flat,
	Versioned:   true,

	// preToolUse covers the shell too, so beforeShellExecution would count a call twice.
	GuardEvent:      "preToolUse",
	RecorderEvents:  []string{"sessionStart", "beforeSubmitPrompt", "postToolUse", "stop", "sessionEnd"},
	GuardHandler:    `{"command": $COMMAND, "timeout": 10}`,
	RecorderHandler: `{"command": $COMMAND, "timeout": 5}`,

	ShellTool: "Shell",
	Trial: `{"conversation_id": $SESSION, "cursor_version": "trial", "workspace_roots": [$CWD], "cwd": $CWD,
		"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": {"command": $COMMAND}}`,
	FolderTrust: FolderTrust{Advice: "open the project in Cursor, and trust the workspace"},
}
