package client

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/scope"
)

// Codex describes Codex.
var Codex = Client{
	Name:  "codex",
	Title: "Codex",
	Setup: &codexSetup,

	Protection: &codexProtection,

	// It takes Claude Code's block as it is, but runs a call that a hook asks about.
	Protocol: Protocol{
		process:    "codex",
		sent:       sentByCodex,
		read:       readCodex,
		result:     "tool_response",
		spellAfter: func(r reply) string { return refusingResult("PostToolUse", r) },
		tools: []tool{
			{names: "Bash", is: "Bash", args: "command description"},
			{names: "apply_patch", is: "apply_patch", args: "command"},
			{names: "view_image", is: "Read", args: "file_path=path"},
			{names: "list_dir", is: "Glob"},
			{names: "web_search", is: "WebSearch"},
			{names: "tool_search", is: "ToolSearch"},
			{names: "update_plan", is: "TodoWrite"},
			{names: "request_user_input", is: "AskUserQuestion"},
			{names: "spawn_agent send_input wait_agent resume_agent close_agent", is: "Agent"},
			{names: "list_mcp_resources list_mcp_resource_templates", is: "ListMcpResourcesTool"},
			{names: "read_mcp_resource", is: "ReadMcpResourceTool"},
		},
	},
}

func sentByCodex(payload members) bool {
	return payload.has("turn_id") || strings.HasPrefix(filepath.Base(payload["transcript_path"].Str), "rollout-")
}

// readCodex has to look for the project, since a shell call's own folder arrives as cwd.
func readCodex(payload members, event *hookkit.Event) string {
	event.PromptID = payload["turn_id"].Str
	return cmp.Or(startOfRollout(event.TranscriptPath), payload["workspace_cwd"].Str)
}

// startOfRollout returns the folder that a transcript's first line names, ahead of its long instructions.
func startOfRollout(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 8<<10))
	return gjson.GetBytes(head, "payload.cwd").Str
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

const codexTrust = "hooks.state.* projects.*.trust_level=*"

var codexProtection = scope.Protection{
	Files: []scope.ProtectedFile{
		{Paths: "{home}/hooks.json {project}/.codex/hooks.json", Ordered: true},
		{
			Paths:     "{home}/config.toml {project}/.codex/config.toml /etc/codex/*.toml",
			Forbidden: "features.hooks=false features.codex_hooks=false profiles.*.features.hooks=false " + codexTrust,
			Kept:      codexTrust,
		},
	},
	Programs: "codex",
	OffArguments: []string{
		"--disable hooks|codex_hooks", "features disable hooks|codex_hooks", "--ignore-user-config",
		"-c|--config *features.hooks=false|*features.codex_hooks=false|features=*hooks=false*|hooks.state*|hooks=*",
	},
}
