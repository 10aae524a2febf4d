//go:build e2e

package e2e

import (
	"fmt"
	"strings"

	"example.com/hookkit/cmd/internal/testbed"
)

// A dialect is one maker's model API.
type dialect struct {
	toolResults string                      // where a request holds them, as a gjson path
	stream      func(s step, id int) string // the server-sent events of an answer
}

// dialects are found by the last element of a request's path.
var dialects = map[string]dialect{
	"messages":    {`messages.#.content|@flatten|#(type=="tool_result")#.content`, messagesStream},
	"responses":   {`input.#(type%"*_call_output")#.output`, responsesStream},
	"completions": {`messages.#(role=="tool")#.content`, completionsStream},

	geminiModel + ":streamGenerateContent": {`contents.#.parts|@flatten|#.functionResponse.response`, geminiStream},
}

// messagesStream speaks Anthropic's Messages.
func messagesStream(s step, id int) string {
	block := `{"type":"text","text":""}`
	delta, stop := `{"type":"text_delta","text":`+testbed.JSON(s.text)+`}`, "end_turn"
	if s.tool != "" {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, id, s.tool)
		delta, stop = `{"type":"input_json_delta","partial_json":`+testbed.JSON(s.input)+`}`, "tool_use"
	}
	message := fmt.Sprintf(`"message":{"id":"msg_%d","type":"message","role":"assistant","model":"scripted",`, id)
	return event("message_start", message+`"content":[],"usage":{"input_tokens":100,"output_tokens":1}}`) +
		event("content_block_start", `"index":0,"content_block":`+block) +
		event("content_block_delta", `"index":0,"delta":`+delta) +
		event("content_block_stop", `"index":0`) +
		event("message_delta", `"delta":{"stop_reason":"`+stop+`"},"usage":{"output_tokens":10}`) +
		event("message_stop")
}

// responsesStream speaks OpenAI's Responses.
func responsesStream(s step, id int) string {
	members := `"type":"message","role":"assistant",` +
		`"content":[{"type":"output_text","annotations":[],"text":` + testbed.JSON(s.text) + `}]`
	if s.tool != "" {
		kind, key := "function_call", "arguments"
		if s.freeForm {
			kind, key = "custom_tool_call", "input"
		}
		input := testbed.JSON(s.input)
		members = fmt.Sprintf(`"type":%q,"call_id":"call_%d","name":%q,%q:%s`, kind, id, s.tool, key, input)
	}
	item := fmt.Sprintf(`{"id":"item_%d","status":"completed",%s}`, id, members)
	response := fmt.Sprintf(`"response":{"id":"resp_%d","object":"response","created_at":1,"model":"scripted",`, id)
	return event("response.created", response+`"status":"in_progress","output":[]}`) +
		event("response.output_item.added", `"output_index":0,"item":`+item) +
		event("response.output_item.done", `"output_index":0,"item":`+item) +
		event("response.completed", response+`"status":"completed","output":[`+item+`],`+
			`"usage":{"input_tokens":100,"output_tokens":10,"total_tokens":110}}`)
}

// completionsStream speaks OpenAI's Chat Completions.
func completionsStream(s step, id int) string {
	delta, finish := `"content":`+testbed.JSON(s.text), "stop"
	if s.tool != "" {
		call := fmt.Sprintf(`{"name":%q,"arguments":%s}`, s.tool, testbed.JSON(s.input))
		delta = fmt.Sprintf(`"tool_calls":[{"index":0,"id":"call_%d","type":"function","function":%s}]`, id, call)
		finish = "tool_calls"
	}
	chunk := fmt.Sprintf(`{"id":"chat_%d","object":"chat.completion.chunk","created":1,"model":"scripted",`, id)
	return data(chunk+`"choices":[{"index":0,"delta":{"role":"assistant",`+delta+`},"finish_reason":null}]}`) +
		data(chunk+`"choices":[{"index":0,"delta":{},"finish_reason":"`+finish+`"}],`+
			`"usage":{"prompt_tokens":100,"completion_tokens":10,"total_tokens":110}}`) +
		data("[DONE]")
}

// geminiStream speaks Google's generateContent.
func geminiStream(s step, _ int) string {
	part := `{"text":` + testbed.JSON(s.text) + `}`
	if s.tool != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, s.tool, s.input)
	}
	return data(`{"candidates":[{"index":0,"finishReason":"STOP","content":{"role":"model","parts":[` + part + `]}}],` +
		`"usageMetadata":{"promptTokenCount":100,"candidatesTokenCount":10,"totalTokenCount":110}}`)
}

func data(payload string) string { return "data: " + payload + "\n\n" }

// event names its kind twice: to the stream, and in the payload.
func event(kind string, members ...string) string {
	members = append([]string{`"type":` + testbed.JSON(kind)}, members...)
	return "event: " + kind + "\n" + data("{"+strings.Join(members, ",")+"}")
}
