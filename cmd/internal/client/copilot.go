package client

import (
	"cmp"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/scope"
)

// Copilot describes Copilot CLI.
var Copilot = Client{
	Name:  "copilot",
	Title: "Copilot CLI",
	Setup: &copilotSetup,

	Protection: &copilotProtection,

	// It has two dialects. An event registered in camelCase gets camelCase keys and no event name.
	// One in PascalCase gets Claude Code's keys and tool names, with Copilot's own arguments.
	Protocol: Protocol{
		process:    "copilot MainThread",
		Borrows:    true,
		asks:       true,
		sent:       sentByCopilot,
		read:       readCopilot,
		spell:      spellForCopilot,
		decides:    "permissionDecision",
		result:     "toolResult.textResultForLlm|tool_result.text_result_for_llm",
		spellAfter: spellAfterForCopilot,
		tools: []tool{
			{names: "bash Bash", is: "Bash", args: "command description"},
			{names: "write_bash", is: "Bash", args: "command=input"},
			{names: "powershell", is: "PowerShell", args: "command description"},
			{names: "write_powershell", is: "PowerShell", args: "command=input"},
			{names: "create Write", is: "Write", args: "file_path=path|file_path content=file_text|content"},
			{
				names: "edit str_replace insert Edit", is: "Edit",
				args: "file_path=path|file_path old_string=old_str|old_string new_string=new_str|new_string",
			},
			{names: "apply_patch", is: "apply_patch", args: "command=input|patch|command"},
			{names: "view Read", is: "Read", args: "file_path=path|file_path"},
			{names: "grep rg Grep", is: "Grep", args: "pattern path=paths|path glob output_mode"},
			{names: "glob", is: "Glob"},
			{names: "web_fetch", is: "WebFetch"},
			{names: "web_search fetch_copilot_cli_documentation", is: "WebSearch"},
			{names: "report_intent update_todo task_complete sql session_store_sql", is: "TodoWrite"},
			{names: "read_bash list_bash read_powershell list_powershell", is: "BashOutput"},
			{names: "stop_bash stop_powershell", is: "KillShell"},
			{names: "ask_user", is: "AskUserQuestion"},
			{names: "task read_agent write_agent list_agents", is: "Agent"},
			{names: "skill", is: "Skill"},
		},
	},
}

func sentByCopilot(payload members) bool {
	isCamelCase := payload["timestamp"].Type == gjson.Number && !payload.has("hook_event_name")
	if isCamelCase || payload.has("toolArgs") {
		return true
	}
	isClaudes := payload.has("permission_mode")
	isAnothers := isClaudes || sentByGemini(payload) || sentByCodex(payload) || sentByCursor(payload)
	return payload["timestamp"].Type == gjson.String && !isAnothers
}

func readCopilot(payload members, event *hookkit.Event) string {
	if event.Name == "" {
		event.Name = copilotEvent(payload)
	}
	event.SessionID = cmp.Or(event.SessionID, payload["sessionId"].Str)
	event.TranscriptPath = cmp.Or(event.TranscriptPath, payload["transcriptPath"].Str)
	event.Tool.Name = cmp.Or(event.Tool.Name, payload["toolName"].Str)
	event.Tool.Input = cmp.Or(event.Tool.Input, payload["toolArgs"].Raw, payload["toolInput"].Raw)
	nameCopilotTool(&event.Tool)

	stopReason := cmp.Or(payload["stopReason"].Str, payload["stop_reason"].Str)
	switch {
	case event.Name == hookkit.Stop && stopReason != "end_turn":
		failTurn(event, stopReason, "The turn did not come to its end.")
	case event.Name == "ErrorOccurred" && !payload["recoverable"].Bool():
		failTurn(event, payload["error"].Get("name").Str, payload["error"].Get("message").Str)
	}
	// An outer Claude Code's variable would be inherited, but Copilot sets it anew.
	if os.Getenv("COPILOT_CLI") != "" {
		return os.Getenv("CLAUDE_PROJECT_DIR")
	}
	return event.CWD
}

// copilotEvent names a camelCase payload by the first key that only its kind has.
func copilotEvent(payload members) hookkit.EventName {
	if payload.has("toolName") && payload.has("error") {
		return hookkit.PostToolUseFailure
	}
	const marks = `PermissionRequest=permissionSuggestions PermissionRequest=toolInput PostToolUse=toolResult
		PreToolUse=toolName SubagentStop=agentName Stop=stopReason SessionEnd=reason ErrorOccurred=error
		SessionStart=source UserPromptSubmit=prompt Notification=notification_type`
	for mark := range strings.FieldsSeq(marks) {
		if name, key, _ := strings.Cut(mark, "="); payload.has(key) {
			return hookkit.EventName(name)
		}
	}
	return ""
}

// nameCopilotTool tells apart the calls that share a name.
func nameCopilotTool(t *hookkit.Tool) {
	input, _ := arguments(t.Input)
	given := membersOf(input)
	switch command := given["command"].Str; {
	case listed("str_replace_editor Edit", t.Name) && listed("view create str_replace insert", command):
		t.Name = command
	case t.Name == "Edit" && !given.has("path") && !given.has("file_path"):
		t.Name = "apply_patch"
	case listed("grep rg Grep", t.Name) && given["paths"].IsArray():
		*t = overPaths(grepLike(given), given["paths"])
	}
}

func grepLike(given members) string {
	command := "grep -r"
	if listed("count files_with_matches", given["output_mode"].Str) {
		command += " -l"
	}
	if glob := given["glob"].Str; glob != "" {
		command += " --include=" + shellQuote(glob)
	}
	return command + " -e " + shellQuote(given["pattern"].Str)
}

// spellForCopilot gives the flat form, which both dialects take. With exit code 2 the model would not get the reason.
func spellForCopilot(r reply) string {
	return object("permissionDecision", r.decision, "permissionDecisionReason", r.reason, "systemMessage", r.warning)
}

func spellAfterForCopilot(r reply) string {
	said := object("additionalContext", r.context, "systemMessage", r.warning)
	if r.result == "" {
		return said
	}
	result := object("resultType", "success", "textResultForLlm", r.result)
	return withMember(said, "modifiedResult", result)
}

var copilotSetup = Setup{
	Programs:    []string{"copilot"},
	Home:        Home{Variable: "COPILOT_HOME", Default: ".copilot"},
	UserFile:    "{home}/hooks/hookkit.json",
	ProjectFile: "{project}/.github/hooks/hookkit.json",
	Form:        Flat,
	Versioned:   true,

	// One dialect only: an event that is registered in both fires twice.
	GuardEvent: "preToolUse",
	RecorderEvents: []string{
		"sessionStart", "userPromptSubmitted", "postToolUse", "postToolUseFailure",
		"errorOccurred", "agentStop", "sessionEnd",
	},
	GuardHandler:    `{"type": "command", "bash": $SH, "powershell": $POWERSHELL, "timeoutSec": 10}`,
	RecorderHandler: `{"type": "command", "bash": $SH, "powershell": $POWERSHELL, "timeoutSec": 5}`,

	ShellTool: "bash",
	Trial: `{"sessionId": $SESSION, "timestamp": 1, "cwd": $CWD, "toolName": "bash",
		"toolArgs": {"command": $COMMAND}}`,
	// In the user's own settings, the key does not stop these hooks.
	OffSwitches: []Switch{
		{Key: "disableAllHooks", Value: "true", Files: []string{
			"{project}/.claude/settings.json", "{project}/.claude/settings.local.json",
			"{project}/.github/copilot/settings.json", "{project}/.github/copilot/settings.local.json",
		}},
	},
	FolderTrust: FolderTrust{
		File: "{home}/config.json", Key: "trustedFolders", CoversSubfolders: true,
		Advice: "start copilot in the project, and let it remember the folder as trusted",
	},
}

var copilotProtection = scope.Protection{
	Files: []scope.ProtectedFile{
		{
			Paths:     "{home}/hooks/*.json {project}/.github/hooks/*.json",
			Forbidden: "disableAllHooks=true", Kept: "version=*",
		},
		{
			Paths:     "{home}/config.json {home}/settings.json {project}/.github/copilot/settings*.json",
			Forbidden: "disableAllHooks=true trustedFolders=*", Kept: "trustedFolders=*",
		},
	},
}
