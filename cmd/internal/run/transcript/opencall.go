package transcript

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

// An OpenCall is a tool call that has no result yet.
type OpenCall struct {
	Tool string
	// Subject is its command, path or the like, with any secrets in clear.
	Subject string
	Since   time.Time
}

// CurrentCall returns the call that a session is in. While it waits for subagents, that is the latest of their calls.
func CurrentCall(path string) (OpenCall, bool) {
	call, found := firstOpenCall(path)
	if call.Tool == "Agent" || call.Tool == "Task" {
		for _, file := range withSubagents(path)[1:] {
			if info, err := os.Stat(file); err != nil || info.ModTime().Before(call.Since) {
				continue
			}
			if inner, open := firstOpenCall(file); open && inner.Since.After(call.Since) {
				call = inner
			}
		}
	}
	return call, found
}

// firstOpenCall looks only at the model's latest message, since a killed client leaves calls open for good.
func firstOpenCall(path string) (call OpenCall, found bool) {
	var message string
	var answered []string
	for _, text := range slices.Backward(bytes.Split(tail(path), []byte("\n"))) {
		line := gjson.ParseBytes(text)
		switch line.Get("type").Str {
		case "user":
			results := line.Get(`message.content.#(type=="tool_result")#.tool_use_id`).Array()
			if isPrompt := len(results) == 0 && !line.Get("isMeta").Bool(); isPrompt {
				return call, found
			}
			for _, id := range results {
				answered = append(answered, id.Str)
			}
		case "assistant":
			id := line.Get("message.id").Str
			if message = cmp.Or(message, id); id != message {
				return call, found
			}
			for _, use := range slices.Backward(line.Get(`message.content.#(type=="tool_use")#`).Array()) {
				if !slices.Contains(answered, use.Get("id").Str) {
					subject := use.Get("input.[command,file_path,url,pattern,query,description].0").Str
					call, found = OpenCall{use.Get("name").Str, subject, line.Get("timestamp").Time()}, true
				}
			}
		}
	}
	return call, found
}
