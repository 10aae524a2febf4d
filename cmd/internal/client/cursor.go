package client

import (
	"cmp"
	"path/filepath"
	"strings"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/scope"
)

// Cursor describes Cursor.
var Cursor = Client{
	Name:  "cursor",
	Title: "Cursor",
	Setup: &cursorSetup,

	Protection: &cursorProtection,

	// All of this is from its documentation, by which preToolUse does not enforce an ask.
	Protocol: Protocol{
		Borrows: true,
		sent:    sentByCursor,
		events: `PreToolUse=preToolUse PreToolUse=beforeShellExecution PreToolUse=beforeReadFile PostToolUse=postToolUse
			PostToolUseFailure=postToolUseFailure UserPromptSubmit=beforeSubmitPrompt Stop=stop
			SessionStart=sessionStart SessionEnd=sessionEnd`,
		read:        readCursor,
		spell:       spellForCursor,
		decides:     "permission",
		result:      "tool_output",
		keepsResult: true,
		spellAfter:  func(r reply) string { return object("additional_context", r.context) },
		tools: []tool{
			{names: "Shell", is: "Bash", args: "command", dir: "working_directory"},
			{names: "Write", is: "Write", args: "file_path=file_path|path content=content|contents"},
			{names: "StrReplace Edit", is: "Edit", args: "file_path=file_path|path old_string new_string replace_all"},
			{names: "Delete", is: "Delete", args: "file_path=file_path|path"},
			{names: "Read", is: "Read", args: "file_path=file_path|path"},
			{names: "Grep", is: "Grep", args: "pattern path=path|file_path glob output_mode"},
			{names: "List SemanticSearch ReadLints", is: "Glob"},
		},
	},
}

func sentByCursor(payload members) bool {
	return payload.has("cursor_version") || payload.has("workspace_roots")
}

func readCursor(payload members, event *hookkit.Event) string {
	event.SessionID = cmp.Or(payload["conversation_id"].Str, event.SessionID)
	event.PromptID = payload["generation_id"].Str
	switch status := payload["status"].Str; payload["hook_event_name"].Str {
	case "beforeShellExecution":
		event.Tool = hookkit.Tool{Name: "Shell", Input: object("command", payload["command"].Str)}
	case "beforeReadFile":
		event.Tool = hookkit.Tool{Name: "Read", Input: object("file_path", payload["file_path"].Str)}
	case "stop", "Stop":
		if status == "aborted" {
			event.Name = hookkit.Interrupt
		} else if status != "completed" {
			failTurn(event, status, "The turn did not complete.")
		}
	}

	event.CWD = cursorPath(event.CWD)
	for _, root := range payload["workspace_roots"].Array() {
		if way, err := filepath.Rel(cursorPath(root.Str), event.CWD); err == nil && filepath.IsLocal(way) {
			return cursorPath(root.Str)
		}
	}
	return cursorPath(payload["workspace_roots"].Get("0").Str)
}

// cursorPath reads the path of a URI, in which a slash precedes a drive: /c:/Users.
func cursorPath(path string) string {
	if len(path) >= len("/c:") && path[0] == '/' && path[2] == ':' {
		return filepath.FromSlash(strings.ToUpper(path[1:2]) + path[2:])
	}
	return path
}

// spellForCursor never says nothing, which under failClosed is a failure.
func spellForCursor(r reply) string {
	shown := cmp.Or(r.reason, r.warning)
	return cmp.Or(object("permission", r.decision, "user_message", shown, "agent_message", r.reason), "{}")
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
	GuardHandler:    `{"command": $COMMAND, "timeout": 10, "failClosed": true}`,
	RecorderHandler: `{"command": $COMMAND, "timeout": 5}`,

	ShellTool: "Shell",
	Trial: `{"conversation_id": $SESSION, "cursor_version": "trial", "workspace_roots": [$CWD], "cwd": $CWD,
		"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": {"command": $COMMAND}}`,
	FolderTrust: FolderTrust{Advice: "open the project in Cursor, and trust the workspace"},
}

var cursorProtection = scope.Protection{
	Files: []scope.ProtectedFile{
		{Paths: "{home}/hooks.json {project}/.cursor/hooks.json /etc/cursor/hooks.json", Kept: "version=*"},
	},
}
