package client

// Claude describes Claude Code.
var Claude = Client{
	Name:  "claude",
	Title: "Claude Code",
}

// permissionPrompt is its type of notification for a dialog that waits for a person.
const permissionPrompt = "permission_prompt"
