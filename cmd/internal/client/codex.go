package client

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit"
)

// Codex describes Codex.
var Codex = Client{
	Name:  "codex",
	Title: "Codex",

	// It takes Claude Code's block as it is, but runs a call that a hook asks about.
	Protocol: Protocol{
		Process: "codex",
		sent:    sentByCodex,
		read:    readCodex,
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
