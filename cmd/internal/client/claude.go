package client

// Claude describes Claude Code.
var Claude = Client{
	Name:  "claude",
	Title: "Claude Code",
	Setup: &claudeSetup,
}

// permissionPrompt is its type of notification for a dialog that waits for a person.
const permissionPrompt = "permission_prompt"

// claudeSetup has no handlers, since they come from the settings templates.
var claudeSetup = Setup{
	Programs: []string{"claude"},
	Home:     Home{Variable: "CLAUDE_CONFIG_DIR", Default: ".claude"},
	Trial: `{"session_id": $SESSION, "cwd": $CWD, "hook_event_name": $EVENT, "permission_mode": "dontAsk",
		"tool_name": "Bash", "tool_input": {"command": $COMMAND}}`,
}
