package client

import (
	"cmp"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/scope"
)

// OpenCode describes OpenCode.
var OpenCode = Client{
	Name:  "opencode",
	Title: "OpenCode",
	Setup: &openCodeSetup,

	Protection: &openCodeProtection,

	// It has no command hooks. The payloads are those of the plugin below, which takes Claude Code's block.
	Protocol: Protocol{
		process: "opencode",
		sent:    sentByOpenCode,
		events:  "PreToolUse=tool.execute.before PostToolUse=tool.execute.after UserPromptSubmit=chat.message",
		read:    readOpenCode,
		result:  "output",
		spellAfter: func(r reply) string {
			return withMember(object("context", r.context, "systemMessage", r.warning), "output", r.result)
		},
		tools: []tool{
			{names: "bash", is: "Bash", args: "command description", dir: "workdir"},
			{names: "write", is: "Write", args: "file_path=filePath content"},
			{
				names: "edit", is: "Edit",
				args: "file_path=filePath old_string=oldString new_string=newString replace_all=replaceAll",
			},
			{names: "apply_patch patch", is: "apply_patch", args: "command=patchText"},
			{names: "read", is: "Read", args: "file_path=filePath"},
			{names: "grep", is: "Grep", args: "pattern path glob=include"},
			{names: "glob list", is: "Glob"},
			{names: "lsp", is: "LSP"},
			{names: "webfetch", is: "WebFetch"},
			{names: "websearch codesearch", is: "WebSearch"},
			{names: "todowrite todoread", is: "TodoWrite"},
			{names: "question", is: "AskUserQuestion"},
			{names: "task", is: "Agent"},
			{names: "skill", is: "Skill"},
		},
	},
}

// openCodePlugin starts the commands that install puts for $GUARD and $RECORDER. A guard that fails to run blocks.
const openCodePlugin = `// Hookkit's plugin for OpenCode. hookgen install writes it, and hookgen uninstall removes it.
import { spawnSync } from "node:child_process"
import { isAbsolute } from "node:path"

const guard = $GUARD
const recorder = $RECORDER
const recorded = [
  "session.idle", "session.error", "session.deleted",
  "permission.asked", "permission.replied", "question.asked", "question.replied", "question.rejected",
]

export const Hookkit = async ({ client, directory, worktree }) => {
  const told = new Set()
  // Only the full-screen interface has toasts, and opencode run has only stderr.
  const warn = (message) => {
    if (!message || told.has(message)) return
    told.add(message)
    console.error(message)
    client?.tui?.showToast({ body: { message, variant: "warning" } }).catch(() => {})
  }
  // Waiting keeps the events in order, and keeps OpenCode from exiting before the last is written.
  const start = ([program, ...args], hook_event_name, members) => {
    if (!program) return { status: 0 }
    const input = JSON.stringify({ hook_event_name, directory, worktree, ...members })
    return spawnSync(program, args, { input, encoding: "utf8", timeout: 10000, maxBuffer: Infinity })
  }
  return {
    "tool.execute.before": async (input, output) => {
      const { status, stdout, stderr, error, signal } = start(guard, "tool.execute.before", { input, output })
      if (status === 0) return warn(JSON.parse(stdout?.trim() || "{}").systemMessage)
      // A project names the program without a path, and must work for a teammate who lacks it.
      if (error?.code === "ENOENT" && !isAbsolute(guard[0])) return warn($UNGUARDED)
      const cause = error?.message ?? signal ?? "exit code " + status
      throw new Error(stderr?.trim() || "hook-guard could not check this call, so it is blocked: " + cause)
    },
    "tool.execute.after": async (input, output) => {
      const result = { output: output?.output, content: output?.content }
      const { stdout } = start(recorder, "tool.execute.after", { input, output: result })
      const said = JSON.parse(stdout?.trim() || "{}")
      Object.assign(output ?? {}, said.output)
      warn(said.systemMessage)
      if (!said.context || !output) return
      // The result of an MCP tool is a list of parts.
      if (output.content) output.content.push({ type: "text", text: said.context })
      else output.output += "\n\n" + said.context
    },
    "chat.message": async (input, output) => {
      const prompt = output.parts?.find((part) => part.type === "text")?.text
      start(recorder, "chat.message", { input, prompt })
    },
    event: async ({ event }) => {
      const isOfSession = event.properties?.sessionID ?? event.properties?.info
      if (isOfSession && recorded.includes(event.type)) start(recorder, "event", { event })
    },
  }
}
`

// sentByOpenCode also takes the bare arguments of a handler, as another plugin may pass them on.
func sentByOpenCode(payload members) bool {
	return payload["input"].Get("sessionID").Exists() || openCodeEvent(payload)["properties"].IsObject()
}

func openCodeEvent(payload members) members {
	if payload["event"].IsObject() {
		return membersOf(payload["event"].Raw)
	}
	return payload
}

func readOpenCode(payload members, event *hookkit.Event) string {
	input, happened := payload["input"], openCodeEvent(payload)
	about := happened["properties"]
	event.SessionID = cmp.Or(input.Get("sessionID").Str, about.Get("sessionID").Str, about.Get("info.id").Str)
	if name := input.Get("tool").Str; name != "" {
		event.Name = cmp.Or(event.Name, hookkit.PreToolUse)
		args := cmp.Or(payload["output"].Get("args").Raw, input.Get("args").Raw)
		event.Tool = hookkit.Tool{Name: name, UseID: input.Get("callID").Str, Input: args}
	}
	switch happened["type"].Str {
	case "session.idle":
		event.Name = hookkit.Stop
	case "session.error":
		readOpenCodeError(about.Get("error"), event)
	case "session.deleted":
		event.Name = hookkit.SessionEnd
	case "permission.asked":
		event.Name, event.NotificationType = hookkit.Notification, permissionPrompt
		event.Message = about.Get("permission").Str + ": " + about.Get("patterns.0").Str
	case "question.asked":
		event.Name, event.NotificationType = hookkit.Notification, permissionPrompt
		event.Message = about.Get("questions.0.question").Str
	case "permission.replied", "question.replied", "question.rejected":
		if event.Name = hookkit.PostToolUse; about.Get("reply").Str == "reject" {
			event.Name = hookkit.PermissionDenied
		}
	}
	return payload["directory"].Str
}

func readOpenCodeError(failure gjson.Result, event *hookkit.Event) {
	kind, status := failure.Get("name").Str, failure.Get("data.statusCode").Int()
	switch {
	case kind == "MessageAbortedError":
		event.Name = hookkit.Interrupt
		return
	case status == 429:
		kind = "rate_limit"
	case status >= 500:
		kind = "server_error"
	}
	failTurn(event, kind, failure.Get("data.message").Str)
}

var openCodeSetup = Setup{
	Programs:    []string{"opencode"},
	Home:        Home{Variable: "XDG_CONFIG_HOME", Default: ".config", Below: "opencode"},
	UserFile:    "{home}/plugins/hookkit.js",
	ProjectFile: "{project}/.opencode/plugins/hookkit.js",
	Form:        Script,
	Plugin:      openCodePlugin,

	Trial: `{"hook_event_name": "tool.execute.before", "directory": $CWD, "worktree": $CWD,
		"input": {"tool": "bash", "sessionID": $SESSION}, "output": {"args": {"command": $COMMAND}}}`,
}

var openCodeProtection = scope.Protection{
	Files: []scope.ProtectedFile{
		{Paths: "{home}/plugins/*.js {home}/plugins/*.ts {home}/plugin/*.js {home}/plugin/*.ts"},
		{Paths: "{project}/.opencode/plugins/*.js {project}/.opencode/plugins/*.ts"},
		{Paths: "{project}/.opencode/plugin/*.js {project}/.opencode/plugin/*.ts"},
	},
	Programs: "opencode opencode-ai", OffArguments: []string{"--pure"}, OffVariables: "OPENCODE_PURE",
}
