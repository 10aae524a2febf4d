package hookkit

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxPayloadBytes = 16 << 20
	maxPayloadDepth = 1000
)

// ErrInvalid is the error for a payload that is not one JSON object.
var ErrInvalid = errors.New("the input is not a JSON object")

var (
	errTooLarge = errors.New("the input is over the limit of 16 MiB")
	errTooDeep  = errors.New("the input's JSON nesting is over the limit of 1,000")
)

// Parse reads one payload. Of duplicate keys the last counts, as in JavaScript.
func Parse(payload string) (*Event, error) {
	if len(payload) > maxPayloadBytes {
		return nil, errTooLarge
	}
	payload = strings.TrimPrefix(payload, "\uFEFF")
	event, reader := &Event{Raw: payload}, &jsonReader{rest: payload}
	isObject := reader.sees("{")
	reader.members(func(key string) { event.read(key, reader) })
	if !isObject || strings.Trim(reader.rest, jsonSpace) != "" {
		reader.fail(ErrInvalid)
	}
	if reader.err != nil {
		return nil, reader.err
	}
	return event, nil
}

func (e *Event) read(key string, value *jsonReader) {
	switch key {
	case "hook_event_name":
		e.Name = EventName(value.text())
	case "session_id":
		e.SessionID = value.text()
	case "prompt_id":
		e.PromptID = value.text()
	case "transcript_path":
		e.TranscriptPath = value.text()
	case "cwd":
		e.CWD = value.text()
	case "permission_mode":
		e.PermissionMode = value.text()
	case "agent_id":
		e.AgentID = value.text()
	case "tool_name":
		e.Tool.Name = value.text()
	case "tool_use_id":
		e.Tool.UseID = value.text()
	case "tool_input":
		e.Tool.readInput(value)
	case "prompt":
		e.Prompt = value.text()
	case "source":
		e.Source = value.text()
	case "reason":
		e.Reason = value.text()
	case "notification_type":
		e.NotificationType = value.text()
	case "message":
		e.Message = value.text()
	case "last_assistant_message":
		e.LastAssistantMessage = value.text()
	case "stop_hook_active":
		e.StopHookActive = value.raw() == "true"
	case "background_tasks":
		e.BackgroundTasks = countUnfinished(gjson.Parse(value.raw()))
	case "session_crons":
		e.ScheduledWakeUps = countUnfinished(gjson.Parse(value.raw()))
	case "error":
		e.Error = value.text()
	case "error_details":
		e.ErrorDetails = value.text()
	default:
		value.raw()
	}
}

func (t *Tool) readInput(value *jsonReader) {
	*t = Tool{Name: t.Name, UseID: t.UseID}
	t.Input = value.members(func(key string) {
		switch key {
		case "command":
			t.Command = value.text()
		case "description":
			t.Description = value.text()
		case "file_path", "notebook_path", "path":
			t.Path = value.text()
		case "url":
			t.URL = value.text()
		case "dangerouslyDisableSandbox":
			// The client also accepts the string "true".
			t.OutsideSandbox = gjson.Parse(value.raw()).Bool()
		default:
			value.raw()
		}
	})
}

func countUnfinished(list gjson.Result) int {
	if !list.IsArray() {
		return 0
	}
	count := 0
	for _, task := range list.Array() {
		switch task.Get("status").Str {
		case "completed", "failed", "killed", "stopped":
		default:
			count++
		}
	}
	return count
}
