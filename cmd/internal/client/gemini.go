package client

import (
	"path/filepath"
	"strings"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/scope"
)

// Gemini describes Gemini CLI.
var Gemini = Client{
	Name:  "gemini",
	Title: "Gemini CLI",
	Setup: &geminiSetup,

	Protection: &geminiProtection,

	// JSON on stdout overrules the exit code, and an ask hangs under -p.
	Protocol: Protocol{
		process:    "gemini node MainThread",
		sent:       sentByGemini,
		events:     "PreToolUse=BeforeTool PostToolUse=AfterTool UserPromptSubmit=BeforeAgent Stop=AfterAgent",
		read:       readGemini,
		spell:      spellForGemini,
		decides:    "decision",
		result:     "tool_response.llmContent",
		spellAfter: func(r reply) string { return refusingResult("AfterTool", r) },
		tools: []tool{
			{names: "run_shell_command", is: "Bash", args: "command description", dir: "dir_path"},
			{names: "write_file", is: "Write", args: "file_path content"},
			{names: "replace", is: "Edit", args: "file_path old_string new_string replace_all=allow_multiple"},
			{names: "read_file", is: "Read", args: "file_path=file_path|absolute_path"},
			{
				names: "grep_search search_file_content", is: "Grep",
				args: "pattern path=dir_path glob=include_pattern|include",
			},
			{names: "glob list_directory", is: "Glob"},
			{names: "web_fetch", is: "WebFetch"},
			{names: "google_web_search get_internal_docs", is: "WebSearch"},
			{names: "write_todos update_topic", is: "TodoWrite"},
			{names: "ask_user", is: "AskUserQuestion"},
			{names: "invoke_agent complete_task", is: "Agent"},
			{names: "activate_skill", is: "Skill"},
			{names: "enter_plan_mode", is: "EnterPlanMode"},
			{names: "exit_plan_mode", is: "ExitPlanMode"},
			{names: "list_mcp_resources", is: "ListMcpResourcesTool"},
			{names: "read_mcp_resource", is: "ReadMcpResourceTool"},
		},
	},
}

// sentByGemini tells its session events from Copilot's by the transcript.
func sentByGemini(payload members) bool {
	const ownEvents = `BeforeTool AfterTool BeforeAgent AfterAgent
		BeforeModel AfterModel BeforeToolSelection PreCompress`
	isChat := payload.has("timestamp") && filepath.Base(filepath.Dir(payload["transcript_path"].Str)) == "chats"
	return listed(ownEvents, payload["hook_event_name"].Str) || isChat
}

func readGemini(payload members, event *hookkit.Event) string {
	event.LastAssistantMessage = payload["prompt_response"].Str
	if event.NotificationType == "ToolPermission" {
		event.NotificationType = permissionPrompt
		event.Message = strings.TrimSuffix(event.Message+": "+payload["details"].Get("command").Str, ": ")
	}
	if mcp := payload["mcp_context"]; mcp.Get("server_name").Exists() {
		event.Tool.Name = "mcp__" + mcp.Get("server_name").Str + "__" + mcp.Get("tool_name").Str
	}
	if event.Tool.Name == "read_many_files" {
		event.Tool = overPaths("cat", payload["tool_input"].Get("include"))
	}
	return event.CWD
}

func spellForGemini(r reply) string {
	return object("decision", r.decision, "reason", r.reason, "systemMessage", r.warning)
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

var geminiProtection = scope.Protection{
	Files: []scope.ProtectedFile{
		{
			Paths:     "{home}/settings.json {project}/.gemini/settings.json /etc/gemini-cli/*.json",
			Forbidden: "hooksConfig.enabled=false hooksConfig.disabled=*hook-* hooksConfig.disabled=*hookkit*",
		},
		{Paths: "{home}/trustedFolders.json $GEMINI_CLI_TRUSTED_FOLDERS_PATH", Whole: true},
	},
}
