package transcript

import (
	"bytes"
	"cmp"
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

// CurrentCall returns the first open call of the model's latest message.
func CurrentCall(path string) (call OpenCall, found bool) {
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
