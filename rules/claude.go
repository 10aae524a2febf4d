package rules

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/catalog/files"
	"example.com/hookkit/rules/internal/catalog/mcp"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// neutralCall translates Claude Code's tools, whose names the core does not know, and two that only
// other clients have: apply_patch, with the patch as its command, and Delete.
func neutralCall(event *hookkit.Event) tool.Call {
	t := event.Tool
	call := tool.Call{Name: t.Name, Source: t.Source(), Dir: path.Clean(absolute(event.CWD))}
	file := tool.FileOperation{Path: t.Path}
	call.Session = event.SessionID
	switch t.Name {
	case "Bash", "Monitor", "WebFetch":
		return call
	case "PowerShell":
		call.Language = tool.PowerShell
		return call
	case "Grep":
		call.Files, call.Arguments = searchedFiles(t), t.Input
		return call
	case "ExitWorktree":
		call.Source, call.Arguments = worktreeRemoval(gjson.Parse(t.Input)), t.Input
		return call
	case "apply_patch":
		call.Files, call.Doubt = files.ReadPatch(t.Command)
		return call
	case "Delete":
		file.Kind, file.Recursive = effect.Delete, true
	case "Read":
		file.Kind = effect.Print
	case "Edit", "MultiEdit", "NotebookEdit":
		file.Kind, file.Edits = effect.Edit, edits(gjson.Parse(t.Input))
	case "Write":
		content := gjson.Get(t.Input, "content")
		if file.Kind, file.Content = effect.Replace, content.Str; content.Raw == `""` {
			file.Kind = effect.Empty
		}
	default:
		call.Arguments = t.Input
		if name, isMCP := strings.CutPrefix(t.Name, "mcp__"); isMCP {
			server, name, _ := strings.Cut(name, "__")
			operation := mcp.New(server, name, t.Input)
			call.Operation, call.Source, call.Files = operation, operation.Source(), operation.Files()
		}
		if uploads := uploadedFiles(t); uploads != nil {
			call.Files, call.Doubt = append(call.Files, uploads...), errors.New("it sends files away")
		}
	}
	if file.Kind != effect.None && file.Path != "" {
		call.Files = []tool.FileOperation{file}
	}
	return call
}

// uploadedFiles returns the files that a tool sends away, by its name and the names of its arguments.
func uploadedFiles(t hookkit.Tool) (files []tool.FileOperation) {
	name := strings.ToLower(strings.ReplaceAll(t.Name, "_", ""))
	says := func(verb string) bool { return strings.Contains(name, verb) }
	if !word.Listed("Artifact SendUserFile Projects", t.Name) && !says("upload") && !says("attach") && !says("sendfile") {
		return nil
	}
	const keys = "path paths file files filepath filepaths localpath filename source attachments"
	for key, value := range gjson.Parse(t.Input).ForEach {
		for _, item := range value.Array() {
			file := cmp.Or(item.Str, item.Get("path").Str, item.Get("file_path").Str)
			if file != "" && word.Listed(keys, strings.ToLower(strings.ReplaceAll(key.Str, "_", ""))) {
				files = append(files, tool.FileOperation{Kind: effect.Copy, Path: file, Recursive: true})
			}
		}
	}
	return files
}

// asFileTool returns the call of Write or Edit that does what a section of a patch does, for a user's rule about those.
func asFileTool(operation tool.FileOperation, file string) hookkit.Tool {
	member := func(key, value string) string { return `"` + key + `":` + string(gjson.AppendJSONString(nil, value)) }
	if operation.Kind != effect.Edit {
		input := "{" + member("file_path", file) + "," + member("content", operation.Content) + "}"
		return hookkit.Tool{Name: "Write", Input: input}
	}
	var before, after []string
	for _, edit := range operation.Changes() {
		before, after = append(before, edit.Old), append(after, edit.New)
	}
	texts := member("old_string", strings.Join(before, "\n")) + "," + member("new_string", strings.Join(after, "\n"))
	return hookkit.Tool{Name: "Edit", Input: "{" + member("file_path", file) + "," + texts + "}"}
}

// worktreeRemoval returns the command that does what ExitWorktree is asked to, or "" if the worktree stays.
func worktreeRemoval(input gjson.Result) string {
	const here = `"$(git rev-parse --show-toplevel)"`
	switch {
	case input.Get("action").Str != "remove":
		return ""
	case input.Get("discard_changes").Bool():
		return "git worktree remove --force " + here
	}
	return "git worktree remove " + here
}

func searchedFiles(t hookkit.Tool) []tool.FileOperation {
	kind := effect.Print
	if word.Listed("count files_with_matches", gjson.Get(t.Input, "output_mode").Str) {
		kind = effect.Load
	}
	files := []tool.FileOperation{{Kind: kind, Path: cmp.Or(t.Path, "."), Searches: true}}
	if name := place.SecretAimedAt(gjson.Get(t.Input, "glob").Str); name != "" {
		files = append(files, tool.FileOperation{Kind: kind, Path: name})
	}
	return files
}

// withToolName names an MCP tool before a command that stands for it.
func withToolName(call tool.Call, part string) string {
	if call.Operation == nil || part == "" || strings.HasPrefix(part, call.Name) {
		return part
	}
	return call.Name + ": " + part
}

// isOpaqueTool reports whether a call names a tool that may write files, without saying which.
// What a subagent or a skill does arrives as calls of its own.
func isOpaqueTool(call tool.Call) bool {
	const writeNoFiles = `Bash Monitor PowerShell Read Glob LS LSP NotebookRead WebFetch WebSearch ToolSearch TodoRead
		TodoWrite Agent Task Skill SendMessage AskUserQuestion EnterPlanMode ExitPlanMode BashOutput KillShell
		TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate CronList ListMcpResourcesTool
		ReadMcpResourceTool StructuredOutput`
	if call.Operation != nil {
		return !call.Operation.OnlyLooks()
	}
	return call.Name != "" && call.Source == "" && call.Files == nil && !word.Listed(writeNoFiles, call.Name)
}

func edits(input gjson.Result) (list []tool.Edit) {
	entries := input.Get("edits").Array()
	if len(entries) == 0 {
		entries = []gjson.Result{input}
	}
	for _, e := range entries {
		list = append(list, tool.Edit{
			Old: e.Get("old_string").Str, New: cmp.Or(e.Get("new_string").Str, e.Get("new_source").Str),
			All: e.Get("replace_all").Bool(),
		})
	}
	return list
}
